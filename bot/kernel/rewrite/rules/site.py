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
    """What it belongs to: the receiver of a method, the function of a keyword, the key of a value."""
    common: bool = False
    """Whether the same words could well mean something else here, so that its owner must be known."""
    foreign: bool = False
    """Whether it is a member of an imported module, or of the file's own class, that shares the name."""
    shape: frozenset[str] = frozenset()
    """What its call is given: a `<sequence>`, a `<number>`, `<several>` values, or a name."""
    imports: tuple[tuple[Import, Import | None], ...] = ()
    """The imports that the new text goes through, each with the one that the old text did."""
