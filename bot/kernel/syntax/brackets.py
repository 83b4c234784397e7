"""Puts brackets around new expressions that their neighbours would otherwise pull apart.

No table of precedence is needed: an expression holds together exactly if the parser makes one node of it.
"""

import re
from itertools import pairwise

from bot.kernel.syntax.languages import Language
from bot.kernel.syntax.module import module_of
from bot.kernel.syntax.tree import Span

OPEN, CLOSE = "\ud800", "\ud801"
"""Marks that no decoded file holds."""

_MARK = re.compile(f"[{OPEN}{CLOSE}]")


def unmarked(text: str) -> str:
    return _MARK.sub("", text)


def bracketed(marked: str, language: Language) -> str:
    """The text without its marks, and with brackets for those that are needed. Without a grammar, all are."""
    while OPEN in marked:
        tree = module_of(unmarked(marked), language).tree
        characters = list(marked)
        for (first, last), where in _innermost(marked):
            holds = tree is not None and where in tree.kinds
            characters[first], characters[last] = ("", "") if holds else ("(", ")")
        marked, before = "".join(characters), marked
        if marked == before:
            break
    return unmarked(marked)


def _innermost(marked: str) -> list[tuple[Span, Span]]:
    """Each pair of marks with none between them, and where its text lies once the marks are gone."""
    marks = [found.start() for found in _MARK.finditer(marked)]
    return [
        ((first, last), (first - count, last - count - 1))
        for count, (first, last) in enumerate(pairwise(marks))
        if (marked[first], marked[last]) == (OPEN, CLOSE)
    ]
