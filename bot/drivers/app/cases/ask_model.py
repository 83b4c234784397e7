"""Has the model write a round, pays for it, and keeps CI's word on it for the next."""

from dataclasses import replace

from bot.agent import Attempt, Model, Outcome, Refused, Result, ServerFault, Task, Usage, solve
from bot.drivers import genome
from bot.drivers.app import model_health, notes
from bot.drivers.app.cases import closing, govern
from bot.drivers.app.cases.stack import Level, first_red
from bot.drivers.app.context import Context
from bot.drivers.app.failures import Red
from bot.drivers.app.services import now
from bot.drivers.app.subject import Declined, Subject
from bot.drivers.model_briefing import brief, errors_of, shown_diff
from bot.drivers.model_context import EXAMPLE_CHARACTERS, build_task
from bot.kernel import gate, splices
from bot.kernel.change import Change
from bot.kernel.genes.drafts import drafted
from bot.kernel.memory.cases import CaseRecord, Cost
from bot.kernel.memory.events import Attempted, Event, Spent
from bot.kernel.memory.growth import ModelAttempt
from bot.kernel.memory.progress import MODEL, Judgement, Progress
from bot.kernel.repair import Mutation, NeedsApproval, Policy, Problem, RunTool, Skipped, screen
from bot.kernel.signals.failure import Failure
from bot.sources import fixer


def is_allowed(ctx: Context, subject: Subject, case: CaseRecord, problem: Problem) -> bool:
    """Unasked, only a cycle gets the model, and a red default branch once for the same failure."""
    if case.request.kind:
        return case.request.kind == "fix"
    if case.work.passed:
        return bool(case.model.goals)
    if not (subject.is_default_branch and ctx.settings.has_model and problem.causes) or case.work.seen_on:
        return False
    for earlier in reversed(ctx.memory.cases_of(subject.key)):
        had_its_turn = earlier.cost.steps or not earlier.source
        if earlier.id != case.id and had_its_turn and problem.causes & set(earlier.signals):
            never_asked = not earlier.cost.steps and earlier.base != case.base
            return earlier.result in ("merged", "superseded") or never_asked
    return True


def ask(
    ctx: Context, subject: Subject, case: CaseRecord, level: Level, policy: Policy
) -> tuple[CaseRecord, Mutation | RunTool]:
    """The model's answer, and the case with its cost. One that has had to wait is not paid for twice."""
    shown, tool_run = case.work.shown, case.work.tool_run
    if shown and shown.edits and shown.digest == case.request.approved:
        return case, _mutation(case, splices.loads(shown.edits, level.problem.tree), case.model.title)
    if tool_run and tool_run.by_model:
        return case, fixer.run(tool_run.name, level.problem)
    if (model := Model.configured(ctx.settings)) is None:
        raise Declined("no known fix applies, and no model is configured", case=case)
    outage = model_health.outage_for(ctx, case)
    if outage and now() < outage.retry:
        raise _held(ctx, subject, outage)
    govern.admit(ctx, subject, case, (), by_model=True, pushes=not subject.barred(ctx))
    case = case.with_work(waits_for="step").replace(
        model=case.model.replace(phase="test" if _needs_proof(ctx, subject, case) else "fix"),
        signals=case.signals or sorted(level.red.fingerprints),
    )
    if not (ctx.wrote or outage):
        case = closing.save(ctx, case)  # Nothing is spent unless the store can take the bill.
    task = _task(ctx, subject, case, level, policy)
    result = solve(task, ctx.clone.tree(level.sha), model)
    if outage and result.usage.tokens and isinstance(result.server_fault, Refused):
        raise _refused_again(ctx, _pay(ctx, case, result), result.server_fault)
    if result.server_fault:
        raise _postponed(ctx, subject, case, result.server_fault, result.usage.tokens)
    model_health.answered(ctx, case)
    case = _pay(ctx, case, result)
    model_health.withdraw_notice(ctx)
    if result.outcome is Outcome.FIXER and result.fixer in task.fixers and not result.change:
        return case, fixer.run(result.fixer, level.problem)
    if not result.change:
        raise _declined(ctx, case, result)
    if drafts := drafted(result.gene, level.problem, result.change, task.secrets):
        ctx.record(f"Case {case.id}: keep the model's rules", *drafts)
    return case, _mutation(case, result.change, result.title)


def record_judgement(ctx: Context, case: CaseRecord, judgement: Judgement, after: Red) -> None:
    """Keep how the model's last round did, for its next one and for the genome. Once for each round."""
    last, earlier = case.progress.pending, ctx.memory.attempts_of(case.id)
    if last and last.source == MODEL and case.cost.steps > sum(attempt.steps for attempt in earlier):
        failure = "\n".join(errors_of(_by_name(after)))
        attempted = _attempted(ctx, case, judgement, case.model.strategy, failure)
        ctx.record(f"Case {case.id}: an attempt is {judgement}", attempted)
        _evolve(ctx)


def _mutation(case: CaseRecord, change: Change, title: str) -> Mutation:
    explanation = f"A model wrote it. {case.model.strategy}".strip()
    title = title or "Fix the failing checks"
    return Mutation(change, MODEL, title, explanation, unfinished=bool(case.model.goals))


def _task(ctx: Context, subject: Subject, case: CaseRecord, level: Level, policy: Policy) -> Task:
    def refusal(change: Change) -> str | None:
        screened = screen(level.problem, Progress(), _mutation(case, change, ""), policy)
        if isinstance(screened, Skipped):
            return screened.reason if level.problem.kept.then(change) and change else None
        return screened.reason if isinstance(screened, NeedsApproval) and not screened.approvable else None

    secrets = (*ctx.secrets, ctx.repo.token)
    tried = [Attempt(a.strategy, a.judgement, a.failure) for a in ctx.memory.attempts_of(case.id)]
    head = ctx.clone.heads.get(case.branch, level.sha)
    if tried and head != level.sha and case.source == MODEL:
        diff = shown_diff(
            ctx.clone.change(level.sha, head), level.problem.failure, secrets, EXAMPLE_CHARACTERS
        )
        tried[-1] = replace(tried[-1], kept=False, diff=diff)
    red = level.red or first_red(ctx, subject, case)
    task = Task(
        objective=case.request.objective or "Make the failing checks pass.",
        title=subject.pull.title if subject.pull else "",
        hint=case.request.hint,
        phase=case.model.phase,
        attempts=tried,
        goals=case.model.goals,
        instructions=ctx.clone.tree(ctx.tip or case.base),
        gate=refusal,
        secrets=secrets,
    )
    # A log that was pasted into an issue has no check, and is in the objective already.
    task = brief(task, level.problem, _by_name(red) if any(red.names) else {})
    used = Usage(input_tokens=case.cost.tokens, steps=case.cost.steps, seconds=case.cost.seconds)
    task = build_task(task, ctx.memory, ctx.config, now(), red.distinct, used)
    usable = [name for name in task.fixers if not policy.cannot_run(fixer.run(name, level.problem))]
    return replace(task, fixers=usable)


def _by_name(red: Red) -> dict[str, Failure]:
    return {check.name: failure for check, failure in red.failures.items()}


def _needs_proof(ctx: Context, subject: Subject, case: CaseRecord) -> bool:
    """A test must come first, wherever a branch can be pushed for CI to run it on."""
    is_first = case.parent_sha == case.base and not (case.progress.kept or ctx.memory.attempts_of(case.id))
    return bool(subject.issue) and is_first and ctx.config.mode == "pull_request"


def _pay(ctx: Context, case: CaseRecord, result: Result) -> CaseRecord:
    """Spending is in the store before anything else can go wrong."""
    usage, spent = result.usage, case.cost
    is_test = (
        case.model.phase == "test" and bool(result.change) and all(map(gate.is_test, result.change.paths))
    )
    case = case.replace(
        cost=Cost(
            tokens=spent.tokens + usage.tokens,
            steps=spent.steps + usage.steps,
            seconds=spent.seconds + round(usage.seconds),
        ),
        model=case.model.replace(
            phase="test" if is_test else "fix",
            title=result.title,
            strategy=result.strategy,
            goals=result.goals[:20],
            reflect=result.reflect,
        ),
    )
    events: list[Event] = [Spent(case=case.id, tokens=usage.tokens)] if usage.tokens else []
    if result.outcome is Outcome.GAVE_UP:
        events.append(_attempted(ctx, case, Judgement.STAGNANT, result.reason, ""))
    ctx.services.metrics.count("tokens", usage.tokens)
    return closing.save(ctx, case, *events)


def _postponed(
    ctx: Context, subject: Subject, case: CaseRecord, fault: ServerFault, tokens: int
) -> govern.Held | Declined:
    """The case keeps its attempt, its steps and its minutes. Only tokens that were spent count."""
    if tokens or case.id not in ctx.memory.cases:
        case = case.replace(cost=case.cost.replace(tokens=case.cost.tokens + tokens))
        case = closing.save(ctx, case, *([Spent(case=case.id, tokens=tokens)] if tokens else []))
        ctx.services.metrics.count("tokens", tokens)
    outage = model_health.failed(ctx, case, fault)
    if case.asked and not fault.passing:  # Whoever asked is told now, and can ask again.
        return Declined(str(fault), "unverified", case)
    model_health.tell_if_lasting(ctx, outage, fault)
    return _held(ctx, subject, outage)


def _refused_again(ctx: Context, case: CaseRecord, fault: Refused) -> Declined:
    """Work that the server refuses midway would be paid for again at each try."""
    if not case.asked:
        model_health.tell_if_lasting(ctx, model_health.failed(ctx, case, fault), fault)
    return Declined(str(fault), "unverified", case)


def _held(ctx: Context, subject: Subject, outage: model_health.Outage) -> govern.Held:
    ctx.enqueue("subject", subject.priority, (outage.retry - now()).total_seconds() + 1, key=subject.key)
    return govern.Held(f"it is waiting for the model. {outage.reason.rstrip('.')}")


def _declined(ctx: Context, case: CaseRecord, result: Result) -> Declined:
    if result.outcome is Outcome.BUDGET and not (case.asked or case.pull):
        text = notes.render("unfunded.md", reason=result.reason)
        notes.announce(ctx, "budget", "Evo cannot ask the model", text, f"{result.outcome} {now():%Y-%m}")
    _evolve(ctx)
    if result.outcome is Outcome.PLAN:
        return Declined(result.reason, "handed_over", case)
    unable = result.outcome in (Outcome.BUDGET, Outcome.FAULT)
    return Declined(
        result.reason or "the model made no change", "unverified" if unable else "withdrawn", case
    )


def _attempted(
    ctx: Context, case: CaseRecord, judgement: Judgement, strategy: str, failure: str
) -> Attempted:
    earlier = ctx.memory.attempts_of(case.id)
    attempt = ModelAttempt(
        case=case.id,
        number=len(earlier) + 1,
        generation=ctx.memory.genome.generation,
        judgement=judgement,
        strategy=strategy[:500],
        failure=failure[:2000],
        reflect=case.model.reflect,
        steps=max(case.cost.steps - sum(each.steps for each in earlier), 0),
        tokens=max(case.cost.tokens - sum(each.tokens for each in earlier), 0),
    )
    return Attempted(attempt=attempt)


def _evolve(ctx: Context) -> None:
    if genome.evolve(ctx.store, ctx.config, Model.configured(ctx.settings), ctx.secrets):
        ctx.memory = ctx.store.read()
