"""From a fix to rules, and from rules and files to an edit."""

from bot.kernel.rewrite.learning.attribution import answered, attribute, isolate
from bot.kernel.rewrite.learning.pooling import learn
from bot.kernel.rewrite.learning.trials import Needed, needed
from bot.kernel.rewrite.lesson import Example, Lesson
from bot.kernel.rewrite.printed import printed
from bot.kernel.rewrite.proposal import Candidate, Proposals, propose

VERSION = 27
"""Raised when the same examples would give another lesson, so that cached ones are derived again."""

__all__ = [
    "VERSION",
    "Candidate",
    "Example",
    "Lesson",
    "Needed",
    "Proposals",
    "answered",
    "attribute",
    "isolate",
    "learn",
    "needed",
    "printed",
    "propose",
]
