"""From a log to a failure: clean it, find the step, scan it, choose the causes, quote them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bot.kernel.redact import MARK, redact
from bot.kernel.signals import causes, counting, diffs, environment, fingerprint, paths, quoting, steps
from bot.kernel.signals.causes import Cause
from bot.kernel.signals.failure import Failure, Versioned
from bot.kernel.signals.log import GAP, Log, clean
from bot.kernel.signals.obstacles import REPORTS_ON_OTHERS, obstacle
from bot.kernel.signals.reports import reports
from bot.kernel.signals.rule import Finding, Rank, Rule
from bot.kernel.signals.scan import scan
from bot.kernel.signals.versions import versions

if TYPE_CHECKING:  # pydantic is slow to import, and most logs are read with no matcher
    from bot.kernel.signals.matcher import Matcher

Choice = Callable[[Sequence[Finding], Log], list[Cause]]
_ROUNDS = 8
_BRIEF = 40
_BACKGROUND = 1000


def read_log(
    text: str | Iterable[str],
    *,
    secrets: Iterable[str] = (),
    matchers: Iterable["Matcher"] = (),
    root: str | None = None,
) -> Failure:
    """Read a failed check's log, whole or in pieces. `root` is the folder in which it ran, if known."""
    rules = [matcher.rule for matcher in matchers]
    lines = clean(text, tuple(secrets))
    log = Log(steps.failing(lines))
    findings = scan(log, rules)
    if len(log.lines) > _BRIEF or any(finding.rank >= Rank.TOOL for finding in findings):
        return _failure(lines, log, findings, rules, causes.errors, root)
    # A step that fails with few words, or none, may be passing on the result of an earlier one.
    whole, own = Log(steps.output(lines)), set(log.lines)
    earlier = [each for each in scan(whole, rules) if whole.lines[each.at] not in own]
    if steps.is_silent(log.lines) and (sure := [each for each in earlier if each.rank >= Rank.TOOL]):
        return _failure(lines, whole, sure, rules, causes.errors, root)
    return _with_background(_failure(lines, log, findings, rules, causes.errors, root), earlier, whole)


def read_warnings(
    text: str | Iterable[str],
    *,
    secrets: Iterable[str] = (),
    matchers: Iterable["Matcher"] = (),
    root: str | None = None,
) -> Failure:
    """Read the warnings of a green log. Each has the fingerprint that it would have as an error."""
    rules = [matcher.rule for matcher in matchers]
    lines = clean(text, tuple(secrets))
    log = Log(steps.output(lines))
    return _failure(lines, log, scan(log, rules), rules, causes.warnings, root)


def count_tests(text: str | Iterable[str]) -> int | None:
    """How many tests passed or failed in a log, red or green. `None` if it does not say."""
    return counting.tests_run(clean(text))


def read_versions(text: str | Iterable[str], *, secrets: Iterable[str] = ()) -> tuple[Versioned, ...]:
    """The packages, languages, image and actions of a log, red or green."""
    return versions(clean(text, tuple(secrets)))


def read_report(
    title: str | None,
    text: str | None,
    annotations: Iterable[Mapping[str, Any]] = (),
    *,
    secrets: Iterable[str] = (),
    matchers: Iterable["Matcher"] = (),
) -> Failure:
    """Read a check that has no log, from its output and its annotations as GitHub's API gives them."""
    parts = [*filter(None, map(_as_diagnostic, annotations)), text or ""]
    secrets, matchers = tuple(secrets), tuple(matchers)
    failure = read_log(f"\n{GAP}\n".join(parts), secrets=secrets, matchers=matchers)
    summary = (title or text or "").strip()
    if failure.signals or not summary:
        return failure
    return read_log(
        f"##[error]{summary}\n{text if title and text else ''}", secrets=secrets, matchers=matchers
    )


def _with_background(failure: Failure, earlier: Sequence[Finding], log: Log) -> Failure:
    """The excerpt's spare room goes to the errors of steps that passed. They are no signals."""
    errors = [finding for finding in earlier if finding.rank >= Rank.STATED]
    if errors and failure.obstacle == REPORTS_ON_OTHERS:
        # It reports on an earlier step of its own, which a patch may fix.
        failure = replace(failure, obstacle=None, kind=failure.signals[0].kind if failure.signals else "code")
    room = min(_BACKGROUND, quoting.EXCERPT_CHARACTERS - len(f"\n{GAP}\n{failure.excerpt}"))
    if not failure.signals or not errors or room <= 0:
        return failure
    firsts = [cause.findings[0] for cause in causes.errors(errors, log)]
    background = quoting.lines_of(firsts[-3:], log, room)
    return replace(failure, excerpt=f"\n{GAP}\n".join(filter(None, (background, failure.excerpt))))


def _as_diagnostic(annotation: Mapping[str, Any]) -> str | None:
    level = {"failure": "error", "warning": "warning"}.get(annotation.get("annotation_level") or "failure")
    path, message = annotation.get("path"), annotation.get("message") or annotation.get("title")
    if not level or not message:
        return None
    # Actions files what has no place under ".github".
    if not path or path == ".github":
        return f"##[{level}]{message}"
    return f"{path}:{annotation.get('start_line') or 1}: {level}: {message}"


def _failure(
    lines: Sequence[str],
    log: Log,
    findings: Sequence[Finding],
    rules: Sequence[Rule],
    choose: Choice,
    root: str | None,
) -> Failure:
    root = paths.workspace(lines) or root
    chosen = choose(findings, log)
    where, heading = environment.describe(lines)
    evidence = quoting.evidence(chosen, log, heading if chosen else [], root)
    evidence, settled = _settle(evidence, rules, choose)
    signals = tuple(cause.signal() for cause in settled)
    excerpt = quoting.excerpt(chosen, findings, log)
    diff = diffs.printed(log.lines, root)
    kind = signals[0].kind if signals else "code"
    blocked = (
        obstacle([cause.findings[0] for cause in settled], log, lines) if choose is causes.errors else None
    )
    own = [cause for cause in settled if not cause.is_wrapper] or settled
    return Failure(
        kind="config" if blocked and kind == "code" else kind,
        fingerprint=fingerprint.of_failure((cause.fingerprint for cause in own), excerpt),
        excerpt=excerpt,
        signals=signals,
        evidence=evidence,
        environment=where,
        # A masked diff would write the mask into the file.
        printed_diff=diff if diff and redact(diff) == diff and MARK not in diff else None,
        reports=reports(_renamed(chosen, settled), findings, log, root),
        tests_run=counting.tests_run(lines),
        versions=versions(lines),
        obstacle=blocked,
    )


def _renamed(chosen: Sequence[Cause], settled: Sequence[Cause]) -> Sequence[Cause]:
    """The full log's causes under their final fingerprints, which redaction may have changed."""
    if len(chosen) != len(settled) or {c.fingerprint for c in chosen} == {c.fingerprint for c in settled}:
        return chosen
    return [replace(old, fingerprint=new.fingerprint) for old, new in zip(chosen, settled, strict=True)]


def _settle(evidence: str, rules: Sequence[Rule], choose: Choice) -> tuple[str, list[Cause]]:
    """Signals come from the evidence alone, read until it no longer changes.

    So they are redacted as it is, and a store that keeps only the evidence gets the same ones back.
    """
    for _ in range(_ROUNDS):
        lines = clean(evidence)
        log = Log(steps.failing(lines))
        chosen = choose(scan(log, rules), log)
        heading = environment.describe(lines)[1] if chosen else []
        previous, evidence = evidence, quoting.evidence(chosen, log, heading)
        if evidence == previous:
            break
    return evidence, chosen
