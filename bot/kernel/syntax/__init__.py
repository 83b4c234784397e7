"""What source files say: their tokens, scopes and imports, and whether they parse."""

from bot.kernel.syntax.editing import with_import, without_import
from bot.kernel.syntax.imports import Import
from bot.kernel.syntax.languages import language_of
from bot.kernel.syntax.module import Module, literals, parse, parses, still_parses
from bot.kernel.syntax.project import Project

__all__ = [
    "Import",
    "Module",
    "Project",
    "language_of",
    "literals",
    "parse",
    "parses",
    "still_parses",
    "with_import",
    "without_import",
]
