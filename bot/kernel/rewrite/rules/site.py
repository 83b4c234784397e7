"""A place where a rule could apply."""

from dataclasses import dataclass

from bot.kernel.syntax.imports import Import
from bot.kernel.syntax.lines import Splice


class Unsure(Exception):
    """The rules would fix a file only in part, or by a guess. The message says why."""


@dataclass(frozen=True)
class Site:
    splice: Splice
    lines: range
    """The lines of its statement, any of which a log may name."""
    owner: frozenset[str] = frozenset()
    """What it belongs to: the receiver of a method, the function of a keyword, the key of a setting."""
    common: bool = False
    """Whether the same words could mean something else here, so that its owner must be known."""
    shape: frozenset[str] = frozenset()
    """What its call is given: a `<sequence>`, a `<number>`, `<several>` values, or a name."""
    signature: str = ""
    """How many values its call is given by position, and which by keyword."""
    imports: tuple[tuple[Import, Import | None], ...] = ()
    """The imports that the new text goes through, each with the one that the old text did."""
    marked: tuple[Splice, ...] = ()
    """The same edit, with marks around each expression that may need brackets."""
    obliged: bool = False
    """Its import is being replaced, so it must change too."""
    doubt: str = ""
    """Why the new text would not mean here what it meant to the teacher."""

    def changes(self, text: str) -> bool:
        return text[self.splice.start : self.splice.end] != self.splice.text
