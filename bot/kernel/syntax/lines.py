"""Line diffs, and edits that keep a file's line ends and final newline."""

from bisect import bisect_left
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from bot.kernel.change import lines_of
from bot.kernel.diffing import LinearMatcher

BOM = "\ufeff"


class Block(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


class Splice(NamedTuple):
    """Text that takes the place of `start:end`."""

    start: int
    end: int
    text: str


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Block]:
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[-1 - i] != new[-1 - i]), most - head)
    matcher = LinearMatcher(old[head : len(old) - tail], new[head : len(new) - tail])
    return [Block(*(head + i for i in span)) for tag, *span in matcher.get_opcodes() if tag != "equal"]


def followed(lines: Collection[int], old: str, new: str) -> set[int]:
    """Where these lines of `old` are in `new`, counted from 1. Those that changed are left out."""
    blocks = differences(bare(old), bare(new)) if lines else []
    starts = [block.start for block in blocks]
    above = (
        (line, blocks[at - 1] if (at := bisect_left(starts, line)) else Block(0, 0, 0, 0)) for line in lines
    )
    return {line + block.new_end - block.end for line, block in above if line > block.end}


def bare(text: str | None) -> list[str]:
    """Lines without their ends."""
    return [line.rstrip("\r\n") for line in lines_of(text and text.removeprefix(BOM))]


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def line_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The whole lines that hold `start:end`, with the last one's line end."""
    return max(text.rfind("\n", 0, start) + 1, text.startswith(BOM)), text.find("\n", end) + 1 or len(text)


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """New text takes the file's line ends. An overlapping splice is left out."""
    newline, pieces, at = newline_of(text), [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        if start >= at:
            unended = start == len(text) and new.endswith("\n") and text and not text.endswith("\n")
            lead = "\n" if unended and at < start else ""
            pieces += [text[at:start], (lead + new).replace("\r\n", "\n").replace("\n", newline)]
            at = end
    result = "".join(pieces) + text[at:]
    return result.removesuffix(newline) if text and not text.endswith("\n") else result


def with_lines(text: str, edits: Iterable[tuple[int, int, Sequence[str]]]) -> str:
    """Replace ranges of lines, counted from 0, with bare lines."""
    offsets = [int(text.startswith(BOM))]
    for line in lines_of(text.removeprefix(BOM)):
        offsets.append(offsets[-1] + len(line))
    return spliced(
        text, (Splice(offsets[a], offsets[b], "".join(f"{line}\n" for line in new)) for a, b, new in edits)
    )
