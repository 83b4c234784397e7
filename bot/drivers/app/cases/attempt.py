"""Drives the repair engine: takes its next step for a case, or ends the case when there is none."""

from collections.abc import Sequence
from dataclasses import replace

from bot import sources
from bot.drivers.app import notes
from bot.drivers.app.cases import ask_model, closing, direct, fixer, giving_up, report
from bot.drivers.app.cases.govern import Held
from bot.drivers.app.cases.policy import policy_of
from bot.drivers.app.cases.propose import propose
from bot.drivers.app.cases.stack import Stack, stack_of
from bot.drivers.app.context import Context
from bot.drivers.app.failures import Red
from bot.drivers.app.subject import Declined, Subject
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.repair import (
    Ask,
    FixSource,
    NeedsApproval,
    Policy,
    Run,
    RunTool,
    Skipped,
    Step,
    Stop,
    Try,
    next_step,
    screen,
)
from bot.sources import hold, model


def attempt(
    ctx: Context, subject: Subject, case: CaseRecord, red: Red | None = None, *, after: str = ""
) -> None:
    """`red` is what fails, if the caller has read it. `after` says how the last round did."""
    try:
        _take_step(ctx, subject, case, red, is_first=not after)
    except Held as held:
        if case.asked and case.id not in ctx.memory.cases:
            closing.save(ctx, case)  # Nothing else would remember that a writer asked.
        if subject.issue:
            waiting = case.replace(reason=str(held))
            notes.say(ctx, subject.issue, subject.key, report.status(waiting))
        raise
    except Declined as declined:
        giving_up.stop(ctx, subject, declined.case or case, declined, after)
        raise


def _take_step(ctx: Context, subject: Subject, case: CaseRecord, red: Red | None, *, is_first: bool) -> None:
    """Go on until there is something to wait for: CI, a tool's run, or a writer."""
    if ctx.config.mode == "observe":
        raise Declined("this repository has set Evo to observe only", "superseded")
    stack, policy = stack_of(ctx, subject, case, red), policy_of(ctx, subject, case)
    passed_over: list[str] = []
    while True:
        step = _choose(ctx, subject, case, stack, policy)
        level = stack[len(step.progress.kept)]
        if isinstance(step, Try | NeedsApproval):
            return propose(ctx, subject, case, step, stack)
        if isinstance(step, Stop):
            reason = "; ".join([*passed_over, step.reason]) if is_first else "Evo has no other fix to try"
            raise Declined(reason, case=case.with_work(progress=step.progress))
        if isinstance(step, Ask):
            case, answer = ask_model.ask(ctx, subject, case.with_work(progress=step.progress), level, policy)
        else:
            answer = step.tool
        if isinstance(answer, RunTool):
            result = fixer.run(ctx, subject, case, answer, level.sha, by_model=isinstance(step, Ask))
            if result is None:
                return None
        else:
            result = answer
        case = case.with_work(progress=step.progress, tool_run=None)
        screened = (
            result if isinstance(result, Skipped) else screen(step.problem, step.progress, result, policy)
        )
        if not isinstance(screened, Skipped):
            return propose(ctx, subject, case, screened, stack)
        if isinstance(step, Ask):  # It would only answer the same again.
            raise Declined(screened.reason, case=case)
        passed_over.append(screened.reason)


def _choose(ctx: Context, subject: Subject, case: CaseRecord, stack: Stack, policy: Policy) -> Step:
    """The engine's step. Where memory has nothing to push, features may first add a gene to it."""
    problem = replace(stack[len(case.progress.kept)].problem, memory=ctx.memory)
    ordered = sources.preferring(ctx.config.auto_apply if direct.is_wanted(ctx, subject, case) else ())
    known: Sequence[FixSource] = [hold.Lifting(ordered)] if problem.lift else ordered
    allowed: Sequence[FixSource] = (
        *(known if problem.failures else ()),
        *([model] if ask_model.is_allowed(ctx, subject, case, problem) else []),
    )
    step = next_step(problem, case.progress, allowed, policy)
    for feature in ctx.features if problem.causes and not case.request.only else ():
        if isinstance(step, Try | Run):
            break
        if feature.lend(ctx, subject, problem, has_untrusted=isinstance(step, NeedsApproval)):
            step = next_step(replace(problem, memory=ctx.memory), case.progress, allowed, policy)
    return step
