"""A red branch or pull request: detect its failure, and start a case if a fix is wanted."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from bot.drivers.app import failures, notes
from bot.drivers.app.cases import branch, closing
from bot.drivers.app.cases import subject as subjects
from bot.drivers.app.cases.attempt import attempt
from bot.drivers.app.cases.govern import Held
from bot.drivers.app.cases.subject import Declined, Subject
from bot.drivers.app.context import Context, now
from bot.drivers.app.failures import Red
from bot.github import Checks, State, verdict
from bot.kernel.memory.assets import CaseRecord

MEMORY_OF_FAILURE = timedelta(days=30)
SETTLED = ("merged", "applied", "rejected", "expired", "reverted")
MOST_ROUNDS = 5
"""A commit that stays red gets another case when there is something new to try, but not for ever."""
BASE_PATIENCE = timedelta(minutes=30)


def repair(ctx: Context, subject: Subject, checks: Checks, **asked: Any) -> None:
    """`asked` holds the case's fields that a writer's command sets."""
    red = failures.read(ctx, failures.settled_red(checks))
    if not red:
        _withdraw_suggestion(ctx, subject, checks)
        raise Declined("no check has failed on its latest commit")
    if not asked.get("asked") and failures.rerun_once(ctx, red):
        raise Held("the failure looks like a flake, so Evo has run it again")
    if red.failure.kind == "infra":
        raise Declined("the failure is one of infrastructure, which no patch fixes")
    rounds = [earlier for earlier in ctx.memory.cases_of(subject.key) if earlier.base == subject.sha]
    case = subject.case(id=f"{subject.key}-{subject.sha[:7]}{len(rounds) or ''}").but(**asked)
    if not case.asked:
        if rounds and (len(rounds) >= MOST_ROUNDS or rounds[-1].result in SETTLED):
            raise Declined(rounds[-1].reason or f"its fix was {rounds[-1].result}")
        case = _exclude_earlier_attempts(ctx, subject, case, red)
        red = _own(ctx, subject, red)
    attempt(ctx, subject, case, red)


def _exclude_earlier_attempts(ctx: Context, subject: Subject, case: CaseRecord, red: Red) -> CaseRecord:
    """A new commit is no reason to offer again what has failed here, or what nobody wanted."""
    if subject.pull and subject.pull.draft:
        raise Declined("it is a draft")
    learned = [capsule.at for gene in ctx.memory.answering(red.fingerprints) for capsule in gene.capsules]
    for earlier in ctx.memory.cases_of(subject.key):
        if earlier.base == case.base and earlier.result != "superseded" and not earlier.quarantined:
            case = case.but(patches=(*case.patches, *earlier.patches)[-9:], fixer=case.fixer or earlier.fixer)
        if now() - earlier.at > MEMORY_OF_FAILURE or not red.fingerprints & set(earlier.signals):
            continue
        if earlier.result in ("rejected", "expired") and not any(at > earlier.at for at in learned):
            raise Declined(f"its fix in pull request {earlier.pull} was {earlier.result}")
        if earlier.result in ("withdrawn", "unverified") and earlier.base != case.base:
            case = case.but(patches=(*case.patches, *earlier.patches)[-9:])
    return case


def _own(ctx: Context, subject: Subject, red: Red) -> Red:
    """Without the failures that the base has or had, in the same check and file. Those are fixed there."""
    if not subject.probed or subject.probe not in ctx.clone.heads:
        return red
    names = {check.name for check in red.failures}
    inherited: set[tuple[str, str, str | None]] = set()
    for sha in _bases(ctx, subject, red):
        checks = failures.standing(ctx, subject.probe, sha, names)
        if _is_undecided(ctx, checks, names):
            ctx.enqueue("subject", subject.priority, max(ctx.settings.evo_quiet_seconds, 1), key=subject.key)
            raise Held(f"the same checks are still running on {subject.probe}")
        inherited |= _marks(failures.read(ctx, (check for check in checks.red if check.name in names)))
    own = {
        check: replace(failure, signals=signals)
        for check, failure in red.failures.items()
        if (
            signals := tuple(
                s for s in failure.signals if (check.name, s.fingerprint, s.file) not in inherited
            )
        )
    }
    if own or not inherited:
        return Red(own) if inherited else red
    raise Declined(_point_to_the_base(ctx, subject, red))


def _bases(ctx: Context, subject: Subject, red: Red) -> list[str]:
    """The base's head, the head that CI merged with, and the commit that the branch grew from."""
    tip = ctx.clone.heads[subject.probe]
    if subject.pull and subject.pull.from_fork and not ctx.clone.lookup(subject.sha):
        ctx.clone.fetch_pull(subject.pull.number)
    fork = ctx.clone.merge_base(tip, subject.sha) if ctx.clone.lookup(subject.sha) else None
    if fork in (tip, None):
        return [tip]
    started = min(check.started_at or now() for check in red.failures)
    then = next((c.sha for c in ctx.clone.log(tip, since=fork, first_parent=True) if c.time < started), fork)
    return [sha for sha in dict.fromkeys((tip, then, fork)) if sha]


def _is_undecided(ctx: Context, checks: Checks, names: set[str]) -> bool:
    workflows = {name.partition(" / ")[0] for name in names}
    running = [
        run.created_at for run in checks.runs if run.state is State.PENDING and run.workflow in workflows
    ]
    running += [
        check.started_at for check in checks.current if check.state is State.PENDING and check.name in names
    ]
    return any(since and now() - since < BASE_PATIENCE for since in running)


def _marks(red: Red) -> set[tuple[str, str, str | None]]:
    return {
        (check.name, s.fingerprint, s.file)
        for check, failure in red.failures.items()
        for s in failure.signals
    }


def _point_to_the_base(ctx: Context, subject: Subject, red: Red) -> str:
    key = subjects.key_of(subject.probe)
    fix = branch.case_of(ctx, key)
    if fix and fix.result == "ready" and subject.thread and red.fingerprints & set(fix.signals):
        notes.say(ctx, subject.thread, subject.key, notes.render("inherited.md", base=subject.probe, fix=fix))
    return f"the failure comes from {subject.probe}, so it is fixed there"


def _withdraw_suggestion(ctx: Context, subject: Subject, checks: Checks) -> None:
    for last in ctx.memory.cases_of(subject.key)[-1:]:
        standing = last.result == "suggested" or (last.result == "handed_over" and not last.pull)
        if standing and verdict(checks, now=now()).state == "green":
            if not last.thread:
                notes.withdraw(ctx, subject.key, notes.render("passing.md", branch=subject.target))
            closing.end(ctx, last, "superseded", "the checks pass now")
