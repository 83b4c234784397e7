"""What a log says went wrong."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

Kind = Literal["code", "config", "infra"]
Part = Literal["pypi", "npm", "language", "image", "action"]
Error = tuple[str, str | None]
"""A cause, and a file in which it is reported."""


@dataclass(frozen=True)
class Signal:
    """One cause, however many places report it."""

    tool: str
    code: str | None
    message: str
    file: str | None = None
    line: int | None = None
    kind: Kind = "code"
    fingerprint: str = ""
    """Equal for the same cause in any repository, and for no other cause."""
    symbols: tuple[str, ...] = ()
    """The names, packages and versions that the message singles out."""
    sites: tuple[tuple[str, int | None], ...] = ()
    """Every file and line of the repository that the log gives for this cause, nearest first."""
    in_dependency: bool = False
    aliases: tuple[str, ...] = ()
    """The fingerprint of the message's first line alone, where a stored gene may have kept no more."""


@dataclass(frozen=True)
class Report:
    """One diagnostic as its tool printed it. A signal gathers all the reports of one cause."""

    cause: str
    """The signal's fingerprint."""
    tool: str
    code: str | None
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    """Counted from 1, as the tool counts."""
    text: str = ""
    """Its lines of the log, with the quoted source, notes and suggestions beneath them."""


@dataclass(frozen=True)
class Versioned:
    """Something that a job ran with, and its version."""

    part: Part
    name: str
    version: str


@dataclass(frozen=True)
class Environment:
    os: str | None = None
    image: str | None = None
    languages: tuple[str, ...] = ()
    """Such as `python 3.12`."""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.os, self.image, *self.languages)))


@dataclass(frozen=True)
class Failure:
    """The signals of one red check, best first. All of its text is redacted."""

    kind: Kind
    fingerprint: str
    excerpt: str
    signals: tuple[Signal, ...]
    evidence: str
    """The log lines that the signals came from. Reading them again gives the same signals."""
    environment: Environment = field(default_factory=Environment)
    printed_diff: str | None = None
    """The unified diff that a formatter printed, if the log holds one."""
    reports: tuple[Report, ...] = ()
    tests_run: int | None = None
    """How many tests passed or failed, where the log counts them. Skipped tests are not among them."""
    versions: tuple[Versioned, ...] = ()
    obstacle: str | None = None
    """What stands in the way of any patch, apart from infrastructure."""

    @property
    def unfixable(self) -> str | None:
        """Why no patch can fix this failure, if none can."""
        if self.obstacle:
            return f"no patch can fix this failure: {self.obstacle}"
        return "the failure is one of infrastructure, which no patch fixes" if self.kind == "infra" else None

    @property
    def errors(self) -> set[Error]:
        causes = {signal.fingerprint for signal in self.signals}
        reported = {(each.cause, each.file) for each in self.reports if each.file and each.cause in causes}
        return reported | {(signal.fingerprint, signal.file) for signal in self.signals}

    def without(self, errors: Collection[Error]) -> "Failure":
        """What is left to fix when these are someone else's. A cause stays for its other files."""
        reports = tuple(each for each in self.reports if (each.cause, each.file) not in errors)
        elsewhere = {each.cause: each for each in reversed(reports) if each.file}
        signals = []
        for signal in self.signals:
            cause = signal.fingerprint
            first = elsewhere.get(cause) if (cause, signal.file) in errors else signal
            if first:
                sites = tuple(site for site in signal.sites if (cause, site[0]) not in errors)
                signals.append(replace(signal, file=first.file, line=first.line, sites=sites))
        theirs = {file for _, file in errors if file} - {file for each in signals for file, _ in each.sites}
        diff = None if any(file in (self.printed_diff or "") for file in theirs) else self.printed_diff
        return replace(self, signals=tuple(signals), reports=reports, printed_diff=diff)
