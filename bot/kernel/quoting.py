"""A change as people may be shown it: without the secrets that stand in its files."""

import re
from collections.abc import Iterator, Sequence

from bot.kernel.change import Change, FileChange, lines_of
from bot.kernel.redact import MARK, redact


def masked_lines(change: Change, secrets: Sequence[str]) -> dict[str, str]:
    """Each line of the diff that holds such a secret, and what to show in its place.

    Whole files are redacted, since a hunk may hold only the middle of a secret. What the change itself
    brings is never hidden, as a writer must be able to read all that they approve.
    """
    masked = {line: shown for file in change for line, shown in _in_file(file, secrets)}
    removed = {line for file in change for line in file.removed if line in masked}
    if values := {value for line in removed for value in _hidden(line, masked[line]) if value}:
        longest_first = sorted(values, key=len, reverse=True)
        moved = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
        added = (line for file in change for line in file.added if moved.search(line))
        masked = {line: moved.sub(MARK, line) for line in added} | masked
    return masked


def quoted_diff(change: Change, secrets: Sequence[str]) -> str:
    masked = masked_lines(change, secrets)
    # The diff gives a line end to a last line that has none.
    ended = {line.removesuffix("\n"): shown.removesuffix("\n") for line, shown in masked.items()}
    return "\n".join(line[:1] + ended.get(line[1:], line[1:]) for line in change.diff.split("\n"))


def _in_file(file: FileChange, secrets: Sequence[str]) -> Iterator[tuple[str, str]]:
    in_diff = {line[1:] for line in file.hunks}
    redacted = redact(file.before or "", secrets, path=file.path)
    for line, shown in zip(lines_of(file.before), lines_of(redacted), strict=False):
        if line != shown and line in in_diff:
            yield line, shown


def _hidden(line: str, shown: str) -> Iterator[str]:
    """The texts that the marks in `shown` stand for."""
    first, *between, last = shown.rstrip().split(MARK)
    rest = line.rstrip().removeprefix(first).removesuffix(last)
    for text in filter(None, between):
        value, _, rest = rest.partition(text)
        yield value
    yield rest
