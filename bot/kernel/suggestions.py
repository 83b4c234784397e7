"""A change as review suggestions. Each replaces a run of lines that the pull request's diff shows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.kernel.change import Change, FileChange, lines_of
from bot.kernel.diffing import LinearMatcher

MOST_SUGGESTIONS, MOST_LINES = 10, 100
HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
NOT_KEPT = re.compile("[\r\0\ufeff\ud800-\udfff]|[^\n]\\Z")
"""What a comment cannot carry exactly: other line ends, bytes that are not text, a last line with no end."""


@dataclass(frozen=True)
class Suggestion:
    path: str
    first: int
    last: int
    """The lines that it replaces, counted from 1."""
    text: str


def is_small(change: Change) -> bool:
    """Whether it edits only a few lines of files that exist, and nothing else."""
    return change.lines <= MOST_LINES and all(f.before and f.after and not f.mode for f in change)


def suggestions_for(change: Change, patches: Mapping[str, str]) -> list[Suggestion]:
    """Return all of the change, or nothing, since part of a fix may break the code.

    `patches` holds the pull request's hunks for each file.
    """
    found = (
        [_in_file(file, _shown(patches.get(file.path, ""))) for file in change] if is_small(change) else []
    )
    whole = [suggestion for each in found for suggestion in each]
    return whole if all(found) and len(whole) <= MOST_SUGGESTIONS else []


def _shown(patch: str) -> list[range]:
    """The rows of the new file that each hunk shows, counted from 0."""
    return [range(int(start) - 1, int(start) - 1 + int(count or 1)) for start, count in HUNK.findall(patch)]


def _in_file(file: FileChange, hunks: Sequence[range]) -> list[Suggestion]:
    old, new = lines_of(file.before), lines_of(file.after)
    spans: list[tuple[int, int, int, int]] = []
    for tag, a, b, c, d in LinearMatcher(old, new).get_opcodes():
        if tag == "equal":
            continue
        # An insertion needs a line to stand on, and blank lines alone would read as a deletion.
        wider = ((a - up, b + down, c - up, d + down) for up, down in ((0, 0), (1, 0), (0, 1), (1, 1)))
        span = next((each for each in wider if _fits(each, old, new, hunks)), None)
        if span and spans and span[0] < spans[-1][1]:  # GitHub takes one suggestion for a line.
            earlier = spans.pop()
            span = (earlier[0], span[1], earlier[2], span[3])
        if span is None:
            return []
        spans.append(span)
    return [Suggestion(file.path, a + 1, b, "".join(new[c:d])) for a, b, c, d in spans]


def _fits(span: tuple[int, int, int, int], old: list[str], new: list[str], hunks: Sequence[range]) -> bool:
    a, b, c, d = span
    is_shown = a < b and any(a in hunk and b - 1 in hunk for hunk in hunks)
    before, after = "".join(old[a:b]), "".join(new[c:d])
    return is_shown and not after.isspace() and not (NOT_KEPT.search(before) or NOT_KEPT.search(after))
