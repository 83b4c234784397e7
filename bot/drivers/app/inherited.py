"""Tells a pull request's own failures from those of its base, which are fixed there, once."""

from datetime import timedelta

from bot.drivers.app import failures
from bot.drivers.app.failures import Red
from bot.drivers.app.services import now
from bot.drivers.app.subject import Subject
from bot.drivers.app.view import RepoView
from bot.github import Checks, State
from bot.kernel.repair.places import predates

BASE_PATIENCE = timedelta(minutes=30)
WITNESSES = 50

Mark = tuple[str, str, str | None]
"""A check, an error in it, and the error's file."""


def own(ctx: RepoView, subject: Subject, red: Red) -> Red:
    """Without the errors that the base has or had, in the same check and file."""
    on_base = (failures.read(ctx, checks.red).only(red.names) for checks in _base_checks(ctx, subject, red))
    inherited = {mark for each in on_base for mark in _marks(each)}
    left = {}
    for check, failure in red.failures.items():
        rest = failure.without({(cause, file) for name, cause, file in inherited if name == check.name})
        if rest.signals or not inherited:
            left[check] = rest
    return Red(left)


def is_undecided(ctx: RepoView, subject: Subject, red: Red) -> bool:
    """Whether the same checks are still running on the base."""
    workflows = {name.partition(" / ")[0] for name in red.names}
    for checks in _base_checks(ctx, subject, red):
        runs = (run for run in checks.runs if run.state is State.PENDING and run.workflow in workflows)
        jobs = (job for job in checks.current if job.state is State.PENDING and job.name in red.names)
        starts = [*(run.created_at for run in runs), *(job.started_at for job in jobs)]
        if any(since and now() - since < BASE_PATIENCE for since in starts):
            return True
    return False


def lies_in_base(ctx: RepoView, subject: Subject, red: Red) -> bool:
    """Whether the faulty lines are the base's, though its own checks have not shown that.

    Where they passed on the base, this pull request may be the cause after all. That takes a second witness.
    """
    if not (results := _base_checks(ctx, subject, red)):
        return False
    judged = (checks.states.get(name) in (State.RED, State.GREEN) for checks in results for name in red.names)
    others = (case for case in ctx.memory.cases.latest(WITNESSES) if case.subject != subject.key)
    seconded = (not case.ended and red.fingerprints <= set(case.signals) for case in others)
    return (not any(judged) or any(seconded)) and predates(red.failure, subject.under_review(ctx))


def is_outdated(ctx: RepoView, subject: Subject, red: Red) -> bool:
    """Whether the base has changed the files at fault since CI merged with it, and so may be mended."""
    tip, started = ctx.clone.heads[subject.probe], min(check.started_at or now() for check in red.failures)
    then = next((c.sha for c in ctx.clone.log(tip, first_parent=True, limit=50) if c.time <= started), None)
    if then is None:
        return True
    files = {file for signal in red.failure.signals for file, _ in signal.sites}
    changed = ctx.clone.changed(then, tip)
    return any(not files or any(f"/{path}".endswith(f"/{file}") for file in files) for path in changed)


def _base_checks(ctx: RepoView, subject: Subject, red: Red) -> list[Checks]:
    if not (red and subject.probed and subject.probe in ctx.clone.heads):
        return []
    return [failures.standing(ctx, subject.probe, sha, red.names) for sha in _bases(ctx, subject, red)]


def _bases(ctx: RepoView, subject: Subject, red: Red) -> list[str]:
    """The base's head, the head that CI merged with, and the commit that the branch grew from."""
    tip, fork = ctx.clone.heads[subject.probe], subject.fork_point(ctx)
    if fork in (tip, None):
        return [tip]
    started = min(check.started_at or now() for check in red.failures)
    then = next((c.sha for c in ctx.clone.log(tip, since=fork, first_parent=True) if c.time < started), fork)
    return [sha for sha in dict.fromkeys((tip, then, fork)) if sha]


def _marks(red: Red) -> set[Mark]:
    return {(check.name, *error) for check, failure in red.failures.items() for error in failure.errors}
