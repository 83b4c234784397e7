"""Fixers: commands that a repository declares, run on its own runners. Evo sends only a name."""

from datetime import timedelta

from bot.drivers.app.cases import closing, govern, propose
from bot.drivers.app.cases.subject import Declined, Subject
from bot.drivers.app.context import Context, now
from bot.drivers.app.failures import Red
from bot.git import ConflictError, TooLargeError
from bot.github import Run, State
from bot.kernel.ladder import Mutation
from bot.kernel.memory.assets import CaseRecord

WORKFLOW = "evo-fixer.yml"
ARTIFACT, PATCH = "evo-fixer", "fixer.patch"
SKEW = timedelta(minutes=1)


def is_possible(ctx: Context, subject: Subject) -> bool:
    """The workflow runs the subject's code, so a fork's never gets there."""
    shipped = ctx.tip and ctx.clone.read(ctx.tip, f".github/workflows/{WORKFLOW}")
    return bool(shipped) and ctx.repo.can("actions") and not subject.barred(ctx)


def dispatch(ctx: Context, subject: Subject, case: CaseRecord, name: str) -> None:
    if name not in ctx.config.fixers:
        raise Declined(f"the repository declares no fixer {name!r}")
    govern.admit(ctx, subject, case, ())
    case = closing.save(ctx, case.but(fixer=name, dispatched=now()))
    ctx.enqueue("subject", subject.priority, 2 * SKEW.total_seconds(), key=subject.key)
    _start(ctx, case)


def collect(ctx: Context, subject: Subject, case: CaseRecord, red: Red) -> None:
    """Take the fixer's diff through the gate, once its run has ended."""
    waited = now() - (case.dispatched or now())
    run = _run(ctx, case)
    if run is None or run.state in (State.PENDING, State.WAITING):
        if waited.total_seconds() > ctx.settings.evo_deadline_seconds and not (run and run.queued):
            raise Declined(f"the fixer {case.fixer} did not finish in time", "unverified")
        if run is None and waited > SKEW:
            _start(ctx, case)  # The first request was lost.
        return
    patch = (ctx.repo.actions.artifact(run.id, ARTIFACT) or {}).get(PATCH, b"")
    if not patch.strip():
        raise Declined(
            f"the fixer {case.fixer} {'changed nothing' if run.state is State.GREEN else 'failed'}"
        )
    try:
        change = ctx.clone.patched(case.floor, patch)
    except (ConflictError, TooLargeError) as error:
        raise Declined(f"the diff from the fixer {case.fixer} is of no use: {error}") from error
    mutation = Mutation(change, "fixer", title=f"Run {case.fixer}", strategy=case.strategy, fixer=case.fixer)
    propose.propose(ctx, subject, case, mutation, red)


def _ticket(case: CaseRecord) -> str:
    return f"{case.id}.{case.attempts}.{case.floor[:7]}"


def _start(ctx: Context, case: CaseRecord) -> None:
    inputs = {"fixer": case.fixer or "", "commit": case.floor, "ticket": _ticket(case)}
    ctx.repo.actions.dispatch(WORKFLOW, ctx.info.default_branch, inputs)


def _run(ctx: Context, case: CaseRecord) -> Run | None:
    runs = ctx.repo.actions.runs(
        workflow=WORKFLOW,
        event="workflow_dispatch",
        branch=ctx.info.default_branch,
        since=(case.dispatched or now()) - SKEW,
    )
    return next((run for run in runs if run.title.endswith(f" {_ticket(case)}")), None)
