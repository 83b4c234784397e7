"""How a hint is described: a pattern spots the message, and a function makes the edit at its place."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from posixpath import commonpath

from bot.kernel.change import Change, FileChange, Tree, lines_of
from bot.kernel.rewrite.places import resolve
from bot.kernel.signals.failure import Report
from bot.kernel.syntax import language_of, literals
from bot.kernel.syntax.lines import BOM, Splice, bare

_LONGEST_LINE = 2000
"""No person writes a longer one, and patterns would be slow on it."""


@dataclass(frozen=True)
class Remedy:
    """What one report asks for."""

    title: str
    splices: tuple[Splice, ...] = ()
    """Against the file as the check saw it."""
    then: Callable[[Tree], Change] | None = None
    """An edit that needs no line numbers. It is made once all splices are in."""


@dataclass(frozen=True)
class Site:
    """The place of a report in a file of the repository."""

    report: Report
    said: re.Match[str]
    """The hint's pattern, as it matched."""
    path: str
    text: str
    number: int
    """The line, counted from 1. A report about a whole file is at line 1."""
    tree: Tree
    packages: Tree | None = None

    @property
    def lines(self) -> list[str]:
        return _lines(self.text)[0]

    @property
    def line(self) -> str:
        return self.lines[self.number - 1]

    @property
    def column(self) -> int | None:
        """Counted from 0."""
        return self.report.column - 1 if self.report.column else None

    @cached_property
    def language(self) -> str:
        return language_of(self.path).name

    @property
    def is_current(self) -> bool:
        """Whether the file has this line, and it reads as any quotation of it in the log does.

        CI may have checked a merge with the base, in which lines have moved.
        """
        if not 0 < self.number <= len(self.lines) or len(self.line) > _LONGEST_LINE:
            return False
        quoted = re.search(rf"(?m)^ *{self.number} [|│] (?:[/|] )?(.*)", self.report.text)
        pieces = re.split(r"\.\.\.|…", quoted[1]) if quoted else []
        return all("".join(piece.split()) in "".join(self.line.split()) for piece in pieces)

    def splits_a_word(self, column: int) -> bool:
        return column > 0 and bool(re.fullmatch(r"\w\w", self.line[column - 1 : column + 1]))

    def offset(self, column: int = 0, number: int | None = None) -> int:
        return _lines(self.text)[1][(number or self.number) - 1] + column

    def nearest(self, paths: Iterable[str]) -> list[str]:
        """Those that share the most folders with this file come first."""
        return sorted(paths, key=lambda path: -len(commonpath([path, self.path])))

    def literal_at(self, column: int) -> tuple[str, int, int] | None:
        """The comment or string that this column of the line lies inside."""
        at = self.offset(column)
        return next((each for each in _literals(self.path, self.text) if each[1] < at < each[2]), None)

    def find(self, pattern: str) -> re.Match[str] | None:
        """The match on this line that touches the reported column, or else the only one."""
        found = list(re.finditer(pattern, self.line))
        there = [
            each for each in found if self.column is not None and each.start() <= self.column <= each.end()
        ]
        return there[-1] if there else found[0] if len(found) == 1 else None

    def replace(self, title: str, span: tuple[int, int], new: str, number: int | None = None) -> Remedy:
        """Replace these columns of the line."""
        return Remedy(title, (Splice(self.offset(span[0], number), self.offset(span[1], number), new),))

    def replace_lines(self, title: str, first: int, count: int, new: Iterable[str] = ()) -> Remedy:
        text = "".join(f"{line}\n" for line in new)
        return Remedy(title, (Splice(self.offset(0, first), self.offset(0, first + count), text),))

    def rewrite(self, title: str, edit: Callable[[str], str | None], other: str | None = None) -> Remedy:
        """Pass the whole file, or the `other` one, through `edit`."""
        path = other or self.path

        def change(tree: Tree) -> Change:
            before = tree.read(path) or ""
            after = edit(before)
            return Change() if after in (None, before) else Change((FileChange(path, before, after),))

        return Remedy(title, then=change)


Place = tuple[str, int]


def reported_place(report: Report, said: re.Match[str], tree: Tree) -> Iterable[Place]:
    path = report.file and resolve(report.file, tree.paths())
    return [(path, report.line or 1)] if path else []


@dataclass(frozen=True)
class Hint:
    """`pattern` is searched for in "tool code: message". `remedy` returns `None` if the line does not fit.

    It may also raise `Unsure`, whose reason people then read.
    """

    pattern: str
    remedy: Callable[[Site], Remedy | None]
    places: Callable[[Report, re.Match[str], Tree], Iterable[Place]] = reported_place


def word(name: str) -> str:
    """A pattern for this name, but not as a part of a longer one."""
    return rf"(?<![\w$]){re.escape(name)}(?![\w$])"


@lru_cache(maxsize=8)
def _lines(text: str) -> tuple[list[str], list[int]]:
    """The lines without their ends, and where each starts."""
    lengths = map(len, lines_of(text.removeprefix(BOM)))
    return bare(text), list(accumulate(lengths, initial=int(text.startswith(BOM))))


_literals = lru_cache(maxsize=8)(literals)
