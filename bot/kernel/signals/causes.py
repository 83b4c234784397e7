"""From all that a log reports, the causes of the failure."""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from bot.kernel.signals import fingerprint
from bot.kernel.signals.failure import Signal
from bot.kernel.signals.kinds import is_infra, kind_of
from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import PATH, frame
from bot.kernel.signals.rule import FATAL_WARNINGS, Finding, Rank, first

MAX_CAUSES = 20
MAX_GUESSES = 5
MAX_MESSAGE = 500
_NEARBY = 60
_LONG_BEFORE = 200
_PROBE = re.compile(r"\b(?:conftest|_configtest)\.(?:c|cpp|o)\b|CMake(?:Tmp|Scratch)\b|/meson-private/")
_BUILT = r"Successfully (?:installed|built) |-- Configuring done"
_WORDS = re.compile(r"(?!##\[|travis_|section_|shell: ).*[^\W\d]")


@dataclass(frozen=True)
class Cause:
    fingerprint: str
    findings: Sequence[Finding]

    def signal(self) -> Signal:
        best = self.findings[0]
        frames = [frame for finding in self.findings for frame in finding.frames]
        own = [frame for frame in frames if frame.owner == "repository"]
        innermost = [finding.frames[0] for finding in self.findings if finding.frames]
        place = next(iter(own or frames), None)
        return Signal(
            tool=best.tool,
            code=best.code,
            message=best.message[:MAX_MESSAGE],
            file=place.file if place else None,
            line=place.line if place else None,
            kind=kind_of(best),
            fingerprint=self.fingerprint,
            symbols=fingerprint.symbols(best),
            sites=tuple(dict.fromkeys((frame.file, frame.line) for frame in own)),
            in_dependency=bool(innermost) and all(frame.owner != "repository" for frame in innermost),
            aliases=(fingerprint.of_finding(best.first_line),) if best.first_line else (),
        )

    @property
    def is_wrapper(self) -> bool:
        """Whether it only says where another cause struck, as Docker does of a failed instruction."""
        return self.findings[0].rank == Rank.SETTING


def errors(findings: Sequence[Finding], log: Log) -> list[Cause]:
    """The surest reports win. Less sure ones are mostly their echoes, or the chatter of passing tests."""
    findings = [finding for finding in findings if not _is_probe(finding, log)]
    ranked = {rank: [finding for finding in findings if finding.rank == rank] for rank in Rank}
    stated = [finding for finding in findings if finding.rank in (Rank.TRACE, Rank.STATED)]
    ends = ranked[Rank.EXIT] or ranked[Rank.SETTING]
    chosen = (
        _diagnosed(ranked, log)
        or (ranked[Rank.WARNING] if any(end.code == FATAL_WARNINGS for end in ends) else [])
        or sorted(_latest(stated, log), key=lambda finding: -finding.rank)
        or _guesses(_latest(ranked[Rank.HINT], log), ends, findings, log)
    )
    return _group([*chosen, *ranked[Rank.SETTING][:1]])[:MAX_CAUSES] or warnings(findings, log)


def _is_probe(finding: Finding, log: Log) -> bool:
    """Builds compile small programs to see what the system has, and go on whether or not they fail."""
    if finding.tool not in ("gcc", "ld", "msvc"):
        return False
    return bool(_PROBE.search(log[finding.at]) or first(log.after(finding.at, 30), _BUILT))


def _diagnosed(ranked: Mapping[Rank, Sequence[Finding]], log: Log) -> list[Finding]:
    if ranked[Rank.TEST]:
        # Only Python shows whether an exception ended a program, or was merely logged.
        uncaught = [trace for trace in ranked[Rank.TRACE] if trace.tool == "python"]
        return [*ranked[Rank.FATAL], *ranked[Rank.TEST], *ranked[Rank.TOOL], *_latest(uncaught, log)]
    if not ranked[Rank.TOOL]:
        return [*ranked[Rank.FATAL]]
    start = ranked[Rank.TOOL][0].at
    # A fault of the network comes just before the errors that it causes.
    faults = [trace for trace in ranked[Rank.TRACE] if 0 < start - trace.at < 10 and is_infra(trace.message)]
    stacks = _latest([trace for trace in ranked[Rank.TRACE] if trace.frames], log)
    return [*ranked[Rank.FATAL], *faults[-1:], *ranked[Rank.TOOL], *stacks]


def _guesses(
    hints: list[Finding], ends: Sequence[Finding], findings: Sequence[Finding], log: Log
) -> list[Finding]:
    """A step that went on long after its last complaint did not stop for it."""
    if not ends or (hints and ends[0].at - hints[-1].at < _LONG_BEFORE):
        return hints
    return _last_words(ends[0], findings, log)


def warnings(findings: Sequence[Finding], log: Log) -> list[Cause]:
    return _group([finding for finding in findings if finding.rank == Rank.WARNING])[:MAX_CAUSES]


def _group(findings: Sequence[Finding]) -> list[Cause]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(fingerprint.of_finding(finding), []).append(finding)
    return [Cause(key, group) for key, group in groups.items()]


def _latest(findings: Sequence[Finding], log: Log) -> list[Finding]:
    steps = groupby(findings, key=lambda finding: bisect(log.gaps, finding.at))
    return [finding for _, step in steps for finding in _last_burst(list(step))]


def _last_burst(findings: Sequence[Finding]) -> list[Finding]:
    """The last burst of reports, since a step ends soon after its cause. Of a long burst, both ends."""
    start = len(findings) - 1
    while start > 0 and findings[start].at - max(findings[start - 1].lines) < _NEARBY:
        start -= 1
    burst = _group(findings[start:])
    if len(burst) > MAX_GUESSES:
        burst = [*burst[:2], *burst[2 - MAX_GUESSES :]]
    return [finding for cause in burst for finding in cause.findings]


def _last_words(end: Finding, findings: Sequence[Finding], log: Log) -> list[Finding]:
    """Where nothing reads like an error, what the step said last is the best account, or else its command."""
    known = {index for finding in findings for index in finding.lines}
    before = dict(log.before(end.at, 20))
    said = [index for index, text in before.items() if index not in known and _WORDS.match(text)][:2]
    files = tuple(frame(log[index]) for index in reversed(said) if re.fullmatch(PATH, log[index].strip()))
    if len(said) > len(files):
        message = " ".join(log[index].strip() for index in reversed(said))
        return [end.using(said, at=said[0], message=message, frames=files)]
    warned = [finding for finding in findings if finding.rank == Rank.WARNING and finding.at in before]
    if warned and not said:
        return warned
    end = end.using(said, frames=files)
    if command := first(before.items(), r"(?:##\[group\]Run|\$|\++) (.+)"):
        return [end.using([command[0]], message=f"{command[1][1]}: {end.message}")]
    return [end]
