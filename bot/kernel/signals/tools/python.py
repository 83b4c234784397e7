"""Python's tracebacks and warnings, bare or as unittest reports them."""

import re
from collections.abc import Sequence

from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import PATH, Frame, frame, nearest
from bot.kernel.signals.rule import Finding, Rank, Rule, first, paragraph

FRAME = r'File "([^"]+)", line (\d+)'
RAISED = r"(?!File$)(?:[\w<>]+\.)*([A-Z_]\w*|error|timeout|gaierror)(?::\s*(.*)|$)"
_LOGGED = r".*\b(?:ERROR|WARNING|CRITICAL)\b|Exception (?:ignored|in thread)|Internal Server Error|\.{2}"
_TEST_HEADING = r"(?:ERROR|FAIL): (?:\S+ \(|\w+(?:\.\w+)+(?:$|\()|test\w*(?:$|\())"
_CAPTURED = r"-+ Captured "
_NOT_IN_MODULE = (
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'"),
    re.compile(r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"),
)
_NO_ATTRIBUTE = re.compile(r"'(\w+)' object has no attribute '(\w+)'")


def raised(finding: Finding, name: str, message: str, statement: str | None) -> Finding:
    """The one form that an exception takes, whichever runner printed it."""
    finding = finding.using(code=name, message=message or name, statement=statement)
    for pattern in _NOT_IN_MODULE:
        # One name that a module has lost, however the code reaches for it.
        if found := pattern.match(message):
            return finding.using(identity=f"{found['module']} lacks {found['name']}")
    # Before 3.7, Python left the module out of the message.
    lost = re.fullmatch(r"cannot import name '?(\w+)'?", message)
    if lost and (source := re.match(r"from (\w[\w.]*) import", statement or "")):
        return finding.using(identity=f"{source[1]} lacks {lost[1]}")
    if found := _NO_ATTRIBUTE.match(message):
        owner, attribute = found.groups()
        # Any subclass may lack `assertEquals` or `isAlive`, while it matters who lacks `append`.
        distinctive = re.search(r"[a-z][A-Z_]", attribute) and owner[0].isupper() and owner != "NoneType"
        if distinctive or "test" in owner.lower():
            return finding.using(identity=f"{name} {attribute}", symbols=(attribute,))
    return finding


def is_handled(log: Log, index: int) -> bool:
    return (
        first(log.after(index, 4), "During handling of the above exception", until=r"\w+\b(?![./:])")
        is not None
    )


def _traceback(finding: Finding, log: Log) -> Finding | None:
    depth = _indent(log[finding.at])
    frames = [(finding.at, finding.frames[0])]
    for index, text in log.after(finding.at, 400):
        body = text.lstrip(" |")
        if found := re.match(FRAME, body):
            frames.append((index, frame(*found.groups())))
        elif body and (_indent(text) < depth or (_indent(text) == depth and re.match(r"[\w.]+(:|$)", body))):
            found = re.match(RAISED, body)
            return _reported(finding, log, nearest(frames[::-1]), index, found) if found else None
    return None


def _reported(
    finding: Finding, log: Log, frames: Sequence[tuple[int, Frame]], end: int, exception: re.Match[str]
) -> Finding:
    span = range(finding.at, end + 1)
    if is_handled(log, end):
        return finding.using(span, rank=Rank.NOISE)
    source = frames[0][0] + 1
    statement = log[source].strip(" |") if source < end else None
    lines = {end, source, *(index for index, _ in frames)}
    finding = finding.using(at=end, frames=tuple(place for _, place in frames)).spanning(span, lines)
    if test := first(log.before(span.start, 200), _TEST_HEADING, until=r"Ran \d+ test"):
        finding = finding.using([test[0]], tool="unittest", rank=Rank.TEST)
    elif logged := first(log.before(span.start, 2), _LOGGED) or first(log.before(span.start, 200), _CAPTURED):
        finding = finding.using([logged[0]], rank=Rank.STATED)
    finding = raised(finding, exception[1], exception[2] or "", statement)
    # It only says that another program failed, and that program has said why.
    return finding.using(rank=Rank.HINT) if finding.code == "CalledProcessError" else finding


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" |"))


def _crash(finding: Finding, log: Log) -> Finding:
    """The interpreter lists each thread's frames, innermost first."""
    thread = first(log.after(finding.at, 300), "Current thread ")
    listed = paragraph(log.after(thread[0], 100)) if thread else {}
    places = ((index, re.match(FRAME, text)) for index, text in listed.items())
    frames = nearest([(index, frame(*found.groups())) for index, found in places if found])
    lines = [*(thread[:1] if thread else ()), *(index for index, _ in frames)]
    return finding.using(lines, frames=tuple(place for _, place in frames))


def _warning(finding: Finding, log: Log) -> Finding:
    return raised(finding, finding.code or "", finding.message, None)


def _doctest(finding: Finding, log: Log) -> Finding | None:
    example = dict(log.after(finding.at, 6))
    if next(iter(example.values()), "").strip() != "Failed example:":
        return None
    message = " ".join(text.strip() for text in example.values())
    return finding.using(example, message=message)


RULES = (
    Rule("python", r".*Fatal Python error: (?P<message>.+)", Rank.TEST, code="crash", read=_crash),
    Rule("doctest", r'File "(?P<file>[^"]+)", line (?P<line>\d+), in [\w.]+$', Rank.TEST, read=_doctest),
    Rule("python", r'(?:\| +)*File "(?P<file>[^"]+)", line (?P<line>\d+)', Rank.TRACE, read=_traceback),
    Rule(
        "python",
        rf"(?P<file>{PATH}|<[^>]+>):(?P<line>\d+): (?P<code>\w*Warning): (?P<message>.+)",
        Rank.WARNING,
        read=_warning,
    ),
)
