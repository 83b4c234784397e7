"""Each diagnostic of a failure in full, for the sources that do what a log says."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import islice
from posixpath import basename

from bot.kernel.redact import redact
from bot.kernel.signals.causes import MAX_MESSAGE, Cause
from bot.kernel.signals.failure import Report
from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import Frame, frame, relative
from bot.kernel.signals.rule import Finding, Rank

MAX_REPORTS = 200
_LINES_BENEATH = 30
_MAX_TEXT = 2500


def reports(
    causes: Sequence[Cause], findings: Sequence[Finding], log: Log, root: str | None
) -> tuple[Report, ...]:
    starts = sorted(
        finding.at for finding in findings if finding.rank >= Rank.STATED or finding.rank == Rank.WARNING
    )
    found = (
        report
        for cause in causes
        for finding in cause.findings
        for report in _reports_of(cause, finding, _text(finding, starts, log), root)
    )
    return tuple(dict.fromkeys(islice(found, MAX_REPORTS)))


def _reports_of(cause: Cause, finding: Finding, text: str, root: str | None) -> Iterator[Report]:
    """A stack is one report, at its nearest own frame. A list of files is one for each."""
    own = [place for place in finding.frames if place.owner == "repository"]
    places: Sequence[Frame | None] = own[:1] if any(place.line for place in own) else own
    text, message = redact(text), redact(finding.message)[:MAX_MESSAGE]
    for place in places or [None]:
        file = frame(relative(redact(place.file), root)).file if place else None
        line = place.line if place else None
        column = _column(text, file, line) if file and line else None
        yield Report(
            cause.fingerprint, finding.tool, finding.code, message, file, line, column, text[:_MAX_TEXT]
        )


def _text(finding: Finding, starts: Sequence[int], log: Log) -> str:
    """The report's own lines, and what follows them up to the next report."""
    later = bisect(starts, max(finding.lines))
    room = min([_LINES_BENEATH, *(start - finding.at - 1 for start in starts[later : later + 1])])
    indexes = {*finding.lines, *(index for index, _ in log.after(finding.at, room))}
    return "\n".join(log[index] for index in sorted(indexes))


def _column(text: str, file: str, line: int) -> int | None:
    after_name = rf"{re.escape(basename(file))}(?::\[?|\(){line}[:,](\d{{1,6}})\b"
    found = re.search(rf"{after_name}|^ *{line}:(\d{{1,6}}) ", text, re.MULTILINE)
    return int(found[1] or found[2]) if found else None
