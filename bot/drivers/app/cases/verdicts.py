"""Whether CI has passed a case's branch, and how long to wait for it."""

from datetime import timedelta
from functools import partial

from bot.drivers.app import failures, inherited
from bot.drivers.app.services import now
from bot.drivers.app.subject import Subject
from bot.drivers.app.view import RepoView
from bot.github import Checks, State, Verdict, verdict
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.workflows import Workflow

LONGEST_WAIT = timedelta(days=3)
"""Even time in a queue, or before an approval, runs out."""


def verdict_on(
    ctx: RepoView, subject: Subject, case: CaseRecord, checks: Checks, before: Checks
) -> tuple[Verdict, float]:
    """The verdict, and the seconds until the deadline, which runs from the last job to start."""
    spans = [c.completed_at - c.started_at for c in before.current if c.started_at and c.completed_at]
    allowed = max(timedelta(seconds=ctx.settings.evo_deadline_seconds), 3 * max(spans, default=timedelta()))
    pushed = ctx.clone.show(checks.sha).time
    started = max([pushed, *(check.started_at for check in checks.current if check.started_at)])
    # Only fail-fast excuses a check with no result before. One that the base does not run must pass.
    hidden = {check.run.workflow for check in before.red if check.run}
    unseen = (check.name for check in checks.current if not check.run or check.run.workflow not in hidden)
    absent = {check.title for check in before.current} - {check.title for check in checks.current}
    required = ctx.repo.branches.rules(subject.probe).required_checks if absent else ()
    excused = {*case.work.unproved, *(check.name for check in checks.current if check.allowed_to_fail)}
    targets = [name for name in case.checks if name not in excused] or set(case.checks) - {
        *case.work.unproved
    }
    form = [c for c in checks.current if c.name in failures.about_form(ctx, checks) - set(case.checks)]
    judge = partial(
        verdict,
        checks,
        now=now(),
        quiet=ctx.settings.evo_quiet_seconds,
        ignore=[check.name for check in form],
        expected=absent.intersection(required),
        targets=targets,
        before=dict.fromkeys(unseen, State.GREEN) | before.states,
    )
    result = judge()
    deadline = pushed + LONGEST_WAIT if result.held else started + allowed
    left = (deadline - now()).total_seconds()
    return (result, left + 1) if left > 0 or result.wait else (judge(expired=True), 0)


def leaves_only_the_bases(
    ctx: RepoView, subject: Subject, case: CaseRecord, checks: Checks, before: Checks, result: Verdict
) -> bool:
    """Whether a pull request's own errors are gone from checks that its base keeps red.

    An error that the base has gained since does not count, as it may stop a job before the fix is reached.
    """
    names = {check.name for check in result.failures}
    has_run = all(checks.states.get(name) in (State.RED, State.GREEN) for name in case.checks)
    if not (names and has_run and subject.is_repair and subject.probed):
        return False
    left = failures.read(ctx, checks.red).only(names)
    is_read = left.names == names and all(each.signals for each in left.failures.values())
    if not is_read or inherited.own(ctx, subject, left):
        return False
    was, fork = failures.read(ctx, before.red), subject.fork_point(ctx, case.base)
    at_fork = failures.read(ctx, failures.standing(ctx, subject.probe, fork, names).red if fork else ())
    # A writer's command takes on the base's errors too, and a round that aims at those has to end them.
    own, aims = inherited.own(ctx, subject, was), case.progress.pending.aims if case.progress.pending else ()
    is_own = bool(own) and own.fingerprints.issuperset(aims)
    return is_own and left.fingerprints <= was.fingerprints | at_fork.fingerprints


def unprovable(ctx: RepoView, case: CaseRecord, checks: Checks, before: Checks) -> list[str]:
    """The targets that failed in a nightly run, and that do not run on a pull request."""
    runs = {check.name: check.run for check in before.red if check.run and check.run.is_nightly}
    tree = ctx.clone.tree(checks.sha)
    return [
        name
        for name in case.checks
        if name in runs
        and (
            checks.states.get(name) is State.SKIPPED
            or not Workflow.named(tree, runs[name].workflow).runs_on_a_fix
        )
    ]
