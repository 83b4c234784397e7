"""What becomes of a case that has no step left: it falls back, reports its progress, or is withdrawn."""

from bot.drivers.app import notes
from bot.drivers.app.cases import branch, closing, direct, govern
from bot.drivers.app.cases.stack import red_on
from bot.drivers.app.context import Context
from bot.drivers.app.subject import Declined, Subject
from bot.kernel.memory.cases import CaseRecord, Leftover
from bot.kernel.memory.memory import label
from bot.queue import Priority

MOST_LEFTOVERS = 10


def stop(ctx: Context, subject: Subject, case: CaseRecord, declined: Declined, after: str = "") -> None:
    known = ctx.memory.cases.get(case.id)
    if known and known.ended:
        return
    if known and known.cost.steps > case.cost.steps:  # The model was paid on the way.
        case = case.replace(cost=known.cost, model=known.model)
    reason = "; ".join(filter(None, (after, declined.reason)))
    if case.onto:
        direct.stop(ctx, subject, case.with_work(tool_run=None), after or reason)
        return
    case = case.with_work(progress=case.progress.settled(), tool_run=None, shown=None)
    is_pushed = case.branch in ctx.clone.heads
    if case.work.passed and is_pushed:
        _fall_back(ctx, case, reason)
    elif case.progress.kept and is_pushed and declined.result in ("withdrawn", "unverified"):
        _report_progress(ctx, subject, case, declined.reason)
    elif known or is_pushed:
        closing.end(ctx, case.with_work(waits_for="step"), declined.result, reason)
    else:
        govern.leave(ctx, case.subject)


def _fall_back(ctx: Context, case: CaseRecord, why: str) -> None:
    """Go back to the work that CI has passed, to be marked ready."""
    if (head := ctx.clone.heads[case.branch]) != case.parent_sha:
        ctx.clone.push(case.branch, case.parent_sha, head)
    if case.green:
        notes.say(
            ctx, case.pull or 0, f"unrevised-{case.cost.steps}", notes.render("unrevised.md", reason=why)
        )
        case = case.replace(model=case.model.replace(goals=()))
    progress = case.progress.replace(kept=())
    case = case.with_work(waits_for="checks", progress=progress, seal="").offering(progress)
    closing.save(ctx, case.replace(result="open", checks=case.work.passed_checks))
    ctx.enqueue("subject", Priority.COMMAND, key=case.subject)


def _report_progress(ctx: Context, subject: Subject, case: CaseRecord, why: str) -> None:
    """Show the rounds that did fix their errors, with what is still red."""
    top = branch.kept_commits(ctx, case)[-1]
    red = red_on(ctx, subject, case, top)
    errors = [
        Leftover(fingerprint=s.fingerprint, label=label(s), files=tuple(dict(s.sites))[:MOST_LEFTOVERS])
        for s in red.failure.signals
    ]
    silent = [
        Leftover(fingerprint="", label=f"{c.name} fails") for c, f in red.failures.items() if not f.signals
    ]
    case = case.offering(case.progress).with_work(
        waits_for="step", leftovers=[*errors, *silent][:MOST_LEFTOVERS]
    )
    closing.end(ctx, case, "partial", why, ctx.clone.change(case.base, top))
