"""Follows a branch's failures from one look at its checks to the next."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from bot.drivers.app.subject import Subject, key_of
from bot.github import Check, Checks, State
from bot.kernel.memory.failures import Ending, FailureRecord, short
from bot.kernel.memory.memory import label
from bot.kernel.signals.failure import Failure

MOST_SIGNALS, MOST_COMMITS = 10, 30


def follow(
    known: Sequence[FailureRecord],
    subject: Subject,
    checks: Checks,
    red: Mapping[Check, Failure],
    now: datetime,
) -> list[FailureRecord]:
    """The subject's failures that were not over, and any new ones, as they stand after these checks.

    `red` may hold results that a second run has replaced, so that a flake counts even if it was never seen.
    """
    records = {each.id: each for each in known if not each.ending}
    showing: dict[str, list[Check]] = {}
    for check, failure in sorted(red.items(), key=lambda pair: pair[0].completed_at or now):
        if any(_was_counted(each, check, checks.sha) and _is_same(each, check, failure) for each in known):
            continue
        record = next((each for each in records.values() if _is_same(each, check, failure)), None)
        record = record or _begun(subject, check, failure, now)
        signals = dict.fromkeys((*record.signals, *(signal.fingerprint for signal in failure.signals)))
        records[record.id] = record.replace(
            signals=tuple(signals)[:MOST_SIGNALS],
            checks=sorted({*record.checks, check.name}),
            workflows=sorted({*record.workflows, *([check.run.workflow] if check.run else [])}),
            pull=subject.thread or record.pull,
        )
        showing.setdefault(record.id, []).append(check)
    for name, shown in showing.items():
        records[name] = _with_time_lost(records[name], checks, shown)
    return [_ended(each, checks, red, now) for each in records.values()]


def _was_counted(record: FailureRecord, check: Check, sha: str) -> bool:
    """Whether this result belongs to a failure that is over."""
    is_there = check.name in record.checks and _commit_of(check, sha) in record.commits
    return is_there and record.ended is not None and (check.completed_at or record.ended) <= record.ended


def _is_same(record: FailureRecord, check: Check, failure: Failure) -> bool:
    if bool(record.unfixable) != bool(failure.unfixable):
        return False
    if record.signals and failure.signals:
        return any(signal.fingerprint in record.signals for signal in failure.signals)
    return check.name in record.checks


def _begun(subject: Subject, check: Check, failure: Failure, now: datetime) -> FailureRecord:
    return FailureRecord(
        id=f"{subject.key} {check.id}",
        subject=subject.key,
        branch=subject.target,
        base=key_of(subject.probe) if subject.probed else "",
        error=label(failure.signals[0]) if failure.signals else f"{check.name} fails",
        url=check.url,
        unfixable=failure.unfixable or "",
        started=check.completed_at or now,
    )


def _with_time_lost(record: FailureRecord, checks: Checks, shown: Sequence[Check]) -> FailureRecord:
    """Each commit's sum is made afresh, so a second look adds nothing."""
    replaced = (c for c in checks.earlier if c.state is State.RED and c.name in record.checks)
    seconds = {short(checks.sha): 0}
    for check in {*shown, *replaced}:
        commit, start, end = _commit_of(check, checks.sha), check.started_at, check.completed_at
        ran = (end - start).total_seconds() if start and end and end >= record.started else 0
        seconds[commit] = seconds.get(commit, 0) + max(0, round(ran))
    seconds = {commit: max(lost, record.commits.get(commit, 0)) for commit, lost in seconds.items()}
    commits = list((record.commits | seconds).items())
    dropped = sum(lost for _, lost in commits[:-MOST_COMMITS])
    return record.replace(commits=dict(commits[-MOST_COMMITS:]), older_seconds=record.older_seconds + dropped)


def _ended(
    record: FailureRecord, checks: Checks, red: Mapping[Check, Failure], now: datetime
) -> FailureRecord:
    """A failure is over once each of its checks passes, or fails with other errors in the code."""
    results = [check for check in checks.current if check.name in record.checks]

    def is_clear(check: Check) -> bool:
        failure = red.get(check)
        has_other_errors = failure and not failure.unfixable and not _is_same(record, check, failure)
        return check.state is State.GREEN or bool(has_other_errors)

    is_renamed = not results and _workflows_pass(record, checks)
    judged = [check for check in results if check.state is not State.SKIPPED]
    if not (is_renamed or (judged and all(map(is_clear, judged)))):
        return record
    ending: Ending = "flaked" if short(checks.sha) in record.commits else "fixed"
    ends = (check.completed_at for check in judged if check.completed_at)
    return record.replace(ending=ending, ended=max(ends, default=now))


def _workflows_pass(record: FailureRecord, checks: Checks) -> bool:
    passed = {run.workflow for run in checks.runs if run.state is State.GREEN}
    return bool(record.workflows) and passed.issuperset(record.workflows)


def _commit_of(check: Check, head: str) -> str:
    """A workflow that path filters have skipped since last failed on an earlier commit."""
    return short(check.run.sha if check.run and check.run.sha else head)
