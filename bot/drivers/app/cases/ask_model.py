"""The ladder's last rung: the model writes a change, and CI's word on it is fed back."""

from collections.abc import Sequence
from dataclasses import replace

from bot.agent import Attempt, Model, Outcome, Result, Task, Usage, solve
from bot.drivers import genome
from bot.drivers.app import notes
from bot.drivers.app.cases import closing, fixer, govern, propose
from bot.drivers.app.cases.subject import Declined, Subject
from bot.drivers.app.context import Context, now
from bot.drivers.app.failures import Red
from bot.drivers.model_context import build_task
from bot.kernel import gate
from bot.kernel.change import Change
from bot.kernel.ladder import Mutation
from bot.kernel.memory.assets import CaseRecord
from bot.kernel.memory.events import Attempted, Event, Spent
from bot.kernel.memory.growth import ModelAttempt
from bot.kernel.progress import Judgement
from bot.kernel.signals.failure import Failure


def ask_model(ctx: Context, subject: Subject, case: CaseRecord, red: Red) -> None:
    if (model := Model.configured(ctx.settings)) is None:
        raise Declined("no known fix applies, and no model is configured")
    govern.admit(ctx, subject, case, (), pushes=not subject.barred(ctx))
    start = _start(ctx, case)
    case = case.but(
        phase="test" if _needs_proof(ctx, subject, case) else "fix",
        signals=case.signals or sorted(red.fingerprints),
    )
    if not ctx.wrote:
        case = closing.save(ctx, case)  # Nothing is spent unless the store can take the bill.
    result = solve(_task(ctx, subject, case, red, start), ctx.clone.tree(start), model)
    case = _pay(ctx, case, result)
    if result.outcome is Outcome.FIXER and fixer.is_possible(ctx, subject) and not result.change:
        return fixer.dispatch(ctx, subject, case, result.fixer)
    if not result.change:
        raise _declined(ctx, case, result)
    if case.phase == "test" and not all(map(gate.is_test, result.change.paths)):
        case = case.but(phase="fix")
    change = ctx.clone.change(case.floor, start).then(result.change)
    if change.digest in case.patches or not change:
        raise Declined("the model came back to a change that has already failed")
    mutation = Mutation(change, "model", title=result.title, strategy=result.strategy)
    return propose.propose(ctx, subject, case, mutation, red)


def judged(ctx: Context, case: CaseRecord, judgement: Judgement, after: Sequence[Failure] = ()) -> None:
    """Keep how the model's last attempt did, for its next one and for the genome. Once for each attempt."""
    earlier = ctx.memory.attempts_of(case.id)
    if case.source == "model" and case.steps > sum(attempt.steps for attempt in earlier):
        failure = "\n".join(each.excerpt for each in after)
        ctx.record(f"Case {case.id}: an attempt is {judgement}", _attempted(ctx, case, judgement, failure))
        _evolve(ctx)


def _task(ctx: Context, subject: Subject, case: CaseRecord, red: Red, start: str) -> Task:
    def refusal(change: Change) -> str | None:
        refused = propose.refusal(ctx, Mutation(change, "model"))
        return refused.reason if refused else None

    tried = [Attempt(a.strategy, a.judgement, a.failure) for a in ctx.memory.attempts_of(case.id)]
    if tried and start != (head := ctx.clone.heads.get(case.branch, start)):
        tried[-1] = replace(tried[-1], kept=False, diff=ctx.clone.change(case.floor, head).diff[:6000])
    task = Task(
        objective=case.objective or "Make the failing checks pass.",
        failures=[failure.excerpt for failure in red.distinct[:5]] if subject.is_repair or case.proof else (),
        hint=case.hint,
        phase=case.phase,
        attempts=tried,
        goals=case.goals,
        instructions=ctx.clone.tree(ctx.tip or case.base),
        gate=refusal,
        secrets=(*ctx.secrets, ctx.repo.token),
    )
    used = Usage(input_tokens=case.tokens, steps=case.steps, seconds=case.seconds)
    task = build_task(task, ctx.memory, ctx.config, now(), red.distinct, used)
    return task if fixer.is_possible(ctx, subject) else replace(task, fixers=())


def _start(ctx: Context, case: CaseRecord) -> str:
    """Progress is built on. Any other attempt is set aside."""
    last = ctx.memory.attempts_of(case.id)[-1:]
    onward = case.source == "model" and any(attempt.judgement is Judgement.PROGRESS for attempt in last)
    return ctx.clone.heads.get(case.branch, case.floor) if onward else case.floor


def _needs_proof(ctx: Context, subject: Subject, case: CaseRecord) -> bool:
    """A test must come first, wherever a branch can be pushed for CI to run it on."""
    first = bool(subject.issue) and case.floor == case.base and not ctx.memory.attempts_of(case.id)
    return first and ctx.config.mode == "pull_request"


def _pay(ctx: Context, case: CaseRecord, result: Result) -> CaseRecord:
    """Spending is in the store before anything else can go wrong."""
    usage = result.usage
    case = case.but(
        tokens=case.tokens + usage.tokens,
        steps=case.steps + usage.steps,
        seconds=case.seconds + round(usage.seconds),
        strategy=result.strategy,
        goals=result.goals[:20],
        reflect=result.reflect,
    )
    events: list[Event] = [Spent(case=case.id, tokens=usage.tokens)] if usage.tokens else []
    if result.outcome is Outcome.GAVE_UP:
        events.append(_attempted(ctx, case.but(strategy=result.reason), Judgement.STAGNANT, ""))
    ctx.services.metrics.count("tokens", usage.tokens)
    return closing.save(ctx, case, *events)


def _declined(ctx: Context, case: CaseRecord, result: Result) -> Declined:
    if result.outcome in (Outcome.BUDGET, Outcome.BILLING) and not (case.asked or case.pull):
        text = notes.render("unfunded.md", reason=result.reason)
        notes.announce(ctx, "budget", "Evo cannot ask the model", text, f"{result.outcome} {now():%Y-%m}")
    _evolve(ctx)
    if result.outcome is Outcome.PLAN:
        return Declined(result.reason, "handed_over")
    unable = result.outcome in (Outcome.BUDGET, Outcome.BILLING, Outcome.FAULT)
    return Declined(result.reason or "the model made no change", "unverified" if unable else "withdrawn")


def _attempted(ctx: Context, case: CaseRecord, judgement: Judgement, failure: str) -> Attempted:
    earlier = ctx.memory.attempts_of(case.id)
    attempt = ModelAttempt(
        case=case.id,
        number=len(earlier) + 1,
        generation=ctx.memory.genome.generation,
        judgement=judgement,
        strategy=case.strategy[:500],
        failure=failure[:2000],
        reflect=case.reflect,
        steps=max(case.steps - sum(each.steps for each in earlier), 0),
        tokens=max(case.tokens - sum(each.tokens for each in earlier), 0),
    )
    return Attempted(attempt=attempt)


def _evolve(ctx: Context) -> None:
    if genome.evolve(ctx.store, ctx.config, Model.configured(ctx.settings), ctx.secrets):
        ctx.memory = ctx.store.read()
