"""Where errors are reported, and how those places relate to what a change wrote."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from bot.kernel.change import Change, FileChange, lines_of
from bot.kernel.diffing import LinearMatcher
from bot.kernel.gate.paths import is_code
from bot.kernel.signals.failure import Failure, Signal

PROSE = (".md", ".rst", ".adoc")


@dataclass(frozen=True)
class Place:
    """One report of one error."""

    cause: str
    file: str | None = None
    line: int | None = None
    outside: bool = False
    """It has no file because it lies wholly in a dependency, and not because the log gives none."""


@dataclass(frozen=True)
class Block:
    """Lines of a file, counted from 1, and the lines that they became."""

    old: range
    new: range
    edited: bool


def places(failures: Iterable[Failure]) -> set[Place]:
    """Every report in these failures. A failure with no signal counts as one error."""
    found = set()
    for failure in (failure for failure in failures if not failure.unfixable):
        found |= set() if failure.signals else {Place(failure.fingerprint)}
        for signal in failure.signals:
            own = {Place(signal.fingerprint, *site) for site in signal.sites}
            found |= own or {Place(signal.fingerprint, outside=signal.in_dependency)}
    return found


class Edits:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._blocks = cache(_blocks)

    def remains(self, place: Place, reported: Collection[Place]) -> bool:
        """Whether an error from before the change is still reported, wherever its line has moved."""
        same = [other for other in reported if other.cause == place.cause]
        if place.file is None or any(other.file is None and not other.outside for other in same):
            return bool(same)
        lines = {other.line for other in same if other.file == place.file}
        if place.line is None or None in lines:
            return bool(lines)
        file = self._file(place.file)
        block = next((b for b in self._blocks(file) if place.line in b.old), None) if file else None
        if block is None:
            return place.line in lines
        if block.edited:
            return any(line in block.new for line in lines)
        return block.new[block.old.index(place.line)] in lines

    def wrote(self, signal: Signal) -> bool:
        """Whether an error from after the change lies in what the change wrote."""
        named = _words(" ".join(signal.symbols))
        if not signal.sites:
            return any(named & (_words(file.after) - _words(file.before)) for file in self._change)
        path, line = signal.sites[0]
        if (file := self._file(path)) is None or line is None:
            return False
        block = next((b for b in self._blocks(file) if b.edited and line in b.new), None)
        removed = _words("".join(file.removed)) - _words("".join(file.added))
        if block is None:
            return bool(named & removed)
        # A second error on the same line names words that were there already.
        old, new = _words(_text(file.before, block.old)), _words(_text(file.after, block.new))
        return bool(named & (new - old | removed)) or not named & new

    def covers(self, path: str, line: int | None) -> bool:
        """Whether the change wrote this line, or with no line, any of the file."""
        file = self._file(path)
        return file is not None and any(b.edited and (not line or line in b.new) for b in self._blocks(file))

    def _file(self, path: str) -> FileChange | None:
        """A tool may give paths from the folder that it ran in."""
        return next((file for file in self._change if f"/{file.path}".endswith(f"/{path}")), None)


def predates(failure: Failure, review: Change) -> bool:
    """Whether a change can be seen to have no part in any of these errors.

    It must edit only code and prose, write none of the lines that they name, and touch none of their names.
    """
    if not failure.signals or not all(is_code(path) or path.endswith(PROSE) for path in review.paths):
        return False
    edits = Edits(review)
    touched = _words(
        "".join(line for file in review if is_code(file.path) for line in file.added + file.removed)
    )
    touched |= {PurePosixPath(file.path).stem for file in review if None in (file.before, file.after)}
    return not any(
        touched & _words(" ".join(signal.symbols)) or any(edits.covers(*site) for site in signal.sites)
        for signal in failure.signals
    )


def _blocks(file: FileChange) -> list[Block]:
    opcodes = LinearMatcher(lines_of(file.before), lines_of(file.after)).get_opcodes()
    return [Block(range(a + 1, b + 1), range(c + 1, d + 1), tag != "equal") for tag, a, b, c, d in opcodes]


def _text(text: str | None, lines: range) -> str:
    return "".join(lines_of(text)[lines.start - 1 : lines.stop - 1])


def _words(text: str | None) -> set[str]:
    return set(re.findall(r"\w+", text or ""))
