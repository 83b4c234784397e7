"""Titles that say what a change does, for sources that know only its diff."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq

from bot.kernel.change import Change, FileChange, lines_of
from bot.kernel.diffing import LinearMatcher

LONGEST = 72
TOKEN = re.compile(r"[\w.]+|\s+|.")
IMPORT = re.compile(r"\s*(?:import|from \S+ import|use) ")
LAYOUT = str.maketrans("'", '"', " \t\r\n,;()")


def title_of(change: Change) -> str | None:
    """Name a change of layout, or one replacement, whatever imports come with it. Otherwise give `None`."""
    if all(_bare(file.before) == _bare(file.after) for file in change):
        return f"Reformat {files_of(change.paths)}"
    swaps = {swap for file in change for swap in _swaps(file)}
    swaps = {swap for swap in swaps if not swap[2]} or swaps
    if len(swaps) != 1:
        return None
    [(old, new, _)] = swaps
    title = f"Replace {old} with {new}"
    return title if old and new and "\n" not in title and len(title) <= LONGEST else None


def files_of(paths: Sequence[str]) -> str:
    return paths[0].rpartition("/")[2] if len(paths) == 1 else f"{len(paths)} files"


def joined(first: str, others: list[str]) -> str:
    """One title for several fixes. It names them all if they fit."""
    title = ", and ".join([first, *(each[:1].lower() + each[1:] for each in others)])
    if not others or len(title) <= LONGEST:
        return title
    return f"{first}, and {len(others)} more fix{'es' * (len(others) > 1)}"


def _bare(text: str | None) -> str | None:
    return None if text is None else text.translate(LAYOUT)


def _swaps(file: FileChange) -> Iterator[tuple[str, str, bool]]:
    """What each edit removes and adds, and whether it edits only imports."""
    old, new = lines_of(file.before), lines_of(file.after)
    for tag, a, b, c, d in LinearMatcher(old, new).get_opcodes():
        if tag != "equal":
            is_import = all(IMPORT.match(line) or line.isspace() for line in (*old[a:b], *new[c:d]))
            whole = [("".join(old[a:b]), "".join(new[c:d]))]
            for before, after in zip(old[a:b], new[c:d], strict=True) if b - a == d - c else whole:
                yield *_difference(before, after), is_import


def _difference(before: str, after: str) -> tuple[str, str]:
    """The two texts without the words that they start and end with alike."""
    old, new = TOKEN.findall(before), TOKEN.findall(after)
    for _ in ("the start", "the end"):
        same = len(list(takewhile(bool, map(eq, old, new))))
        old, new = old[same:][::-1], new[same:][::-1]
    return "".join(old).strip(), "".join(new).strip()
