"""How a tool's output is described: a rule spots one line, and may read the lines around it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from typing import Any, Self

from bot.kernel.signals.failure import Kind
from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import Frame

FATAL_WARNINGS = "fatal-warnings"
"""The code of a line which says that the step failed for its warnings."""


class Rank(IntEnum):
    """How sure it is that a line is why the check failed."""

    NOISE = auto()
    """Looks like an error, and is none."""
    EXIT = auto()
    """Says that something failed, but not why."""
    SETTING = auto()
    """Says where it failed, as a Dockerfile's line does. Listed after the cause."""
    WARNING = auto()
    HINT = auto()
    """Has the words of a complaint."""
    STATED = auto()
    """Is marked as an error."""
    TRACE = auto()
    """An exception or a fault that a passing test may also have logged."""
    TOOL = auto()
    """A diagnostic in a known form."""
    TEST = auto()
    """A test runner's own account of a failed test."""
    FATAL = auto()
    """Explains whatever else went wrong, as a full disk does."""


@dataclass(frozen=True)
class Finding:
    """One report of a cause. `lines` are those that a reader needs to find it again."""

    tool: str
    rank: Rank
    at: int
    lines: frozenset[int]
    message: str
    code: str | None = None
    kind: Kind = "code"
    frames: tuple[Frame, ...] = ()
    """Nearest first."""
    identity: str | None = None
    """What tells this cause from others, where that is not the code and the message."""
    symbols: tuple[str, ...] = ()
    statement: str | None = None
    """The source line that failed, where the log shows it."""
    span: frozenset[int] = frozenset()
    """Lines that belong to this report without being needed, such as the rest of a stack."""
    first_line: "Finding | None" = None
    """The report as it reads without the later lines that complete its message."""

    def using(self, lines: Iterable[int] = (), **changes: Any) -> Self:
        return replace(self, lines=self.lines.union(lines), **changes)

    def extended(self, lines: Iterable[int], **changes: Any) -> Self:
        """This report, with its message completed from `lines`."""
        return self.using(lines, first_line=self, **changes)

    def spanning(self, span: Iterable[int], lines: Iterable[int]) -> Self:
        """This report takes up `span`, and needs only `lines`."""
        return replace(self, span=self.span.union(span), lines=frozenset(lines))


Reader = Callable[[Finding, Log], Finding | None]


@dataclass(frozen=True)
class Rule:
    """`pattern` is RE2, matched from the first word of a line.

    Its groups `message`, `code`, `file`, `line` and `symbol` fill the finding, and a `severity` that starts
    with "warn" makes it a warning. `identity` is a template over the groups. `read` completes the finding
    from the lines around it, or declines and leaves the line to later rules.
    """

    tool: str
    pattern: str
    rank: Rank = Rank.TOOL
    kind: Kind = "code"
    code: str | None = None
    identity: str | None = None
    read: Reader | None = None


def first(
    lines: Iterable[tuple[int, str]], pattern: str, until: str | None = None
) -> tuple[int, re.Match[str]] | None:
    """The first of these lines to match from its first word, unless one matches `until` before it."""
    for index, text in lines:
        if found := re.match(pattern, text.lstrip()):
            return index, found
        if until and re.match(until, text.lstrip()):
            break
    return None


def paragraph(lines: Iterable[tuple[int, str]], until: str = "$") -> dict[int, str]:
    """The stripped lines that have text, up to one that matches `until` once there are any."""
    taken: dict[int, str] = {}
    for index, text in lines:
        if (taken or text) and re.match(until, text.lstrip()):
            break
        if text:
            taken[index] = text.strip()
    return taken


def opening(lines: Iterable[tuple[int, str]], count: int, until: str = "$") -> dict[int, str]:
    """The first few lines of that paragraph."""
    return dict(list(paragraph(lines, until).items())[:count])


def beneath(count: int, until: str = "$") -> Reader:
    """A reader for a heading that is no part of the message under it."""

    def read(finding: Finding, log: Log) -> Finding:
        said = opening(log.after(finding.at, count + 2), count, until)
        return finding.using(said, message=" ".join(said.values()) or finding.message)

    return read


def continued(count: int, until: str = "$") -> Reader:
    """A reader for a heading whose message follows in the next few lines."""

    def read(finding: Finding, log: Log) -> Finding:
        rest = opening(log.after(finding.at, 2 * count + 1), count, until)
        return finding.using(rest, message=" ".join([finding.message, *rest.values()]))

    return read
