"""Chooses the next step of a repair. Nothing else puts a mutation through the gate."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.kernel import gate
from bot.kernel.change import Edited
from bot.kernel.memory.progress import Progress, Round
from bot.kernel.repair.offers import AskModel, FixSource, Mutation, Offer, RunTool, Skipped
from bot.kernel.repair.policy import Policy
from bot.kernel.repair.problem import Problem
from bot.kernel.repair.steps import Ask, NeedsApproval, Run, Step, Stop, Try
from bot.kernel.signals.failure import Failure
from bot.kernel.signals.merging import together


def next_step(problem: Problem, progress: Progress, sources: Sequence[FixSource], policy: Policy) -> Step:
    """Take the first offer that may be tried. At a dead end, look again at the last round that was kept."""
    progress = progress.replace(pending=None)
    step = _first_usable(problem, progress, sources, policy)
    if isinstance(step, Try | Run) or not progress.kept or problem.previous is None:
        return step
    *earlier, last = progress.kept
    if last.provisional:
        without = progress.replace(kept=earlier, blamed=_with(progress.blamed, *last.genes))
        step = next_step(problem.previous, without, sources, policy)
        return replace(step, reasons=(f"a fix brought a new error ({last.title})", *step.reasons))
    if isinstance(step, Stop) and not progress.set_aside:
        without = progress.replace(kept=earlier, set_aside=(last.patch,))
        rival = _first_usable(problem.previous, without, sources, policy)
        if isinstance(rival, Try) and _is_rival(rival, last):
            return rival
    return step


def screen(
    problem: Problem, progress: Progress, mutation: Mutation, policy: Policy
) -> Try | NeedsApproval | Skipped:
    """Decide whether one mutation may be tried, whoever made it."""
    whole = problem.kept.then(mutation.change)
    if not mutation.change or not whole:
        return Skipped(f"{mutation.tool or 'the fix'} changed nothing")
    if whole.digest in progress.tried and whole.digest not in progress.set_aside:
        return Skipped("every known fix has been tried")
    if objection := _objection(problem, {mutation.change.digest, whole.digest}) or policy.veto(mutation):
        return Skipped(objection)
    refusal = next(_refusals(problem, mutation, policy), None)
    if refusal and refusal.rule != "workflow":
        return Skipped(f"the gate refused a fix: {refusal.reason}")
    progress = progress.replace(
        pending=_round(mutation, whole.digest), tried=_with(progress.tried, whole.digest)
    )
    if reason := refusal.reason if refusal else policy.approval(mutation):
        return NeedsApproval(
            problem=problem, progress=progress, mutation=mutation, reason=reason, approvable=not refusal
        )
    return Try(problem=problem, progress=progress, mutation=mutation)


def survey(problem: Problem, progress: Progress, sources: Sequence[FixSource], policy: Policy) -> list[str]:
    """What every source offers, or why it has nothing, in the order in which they are asked."""
    lines = []
    for offer in (offer for source in sources for offer in source.offers(problem)):
        match _step_for(problem, progress, offer, policy):
            case Skipped(reason):
                lines.append(reason)
            case Try(mutation=found) | Run(tool=found):
                lines.append(f"{found.source} has a fix: {found.title}")
            case NeedsApproval(mutation=mutation, reason=reason):
                lines.append(f"{mutation.source} has a fix for a person to read: {reason}")
    return list(dict.fromkeys(lines))


def _first_usable(problem: Problem, progress: Progress, sources: Sequence[FixSource], policy: Policy) -> Step:
    """A new fix goes first, then one that was set aside, then one that needs approval, then the model."""
    if obstacle := _obstacle(problem, progress):
        return Stop(problem=problem, progress=progress, reasons=(obstacle,))
    reasons: dict[str, None] = {}
    fallbacks: list[Step] = []
    for offer in (offer for source in sources for offer in source.offers(problem)):
        step = _step_for(problem, progress, offer, policy)
        if isinstance(step, Skipped):
            reasons[step.reason] = None
        elif isinstance(step, Run) or (isinstance(step, Try) and not _was_set_aside(step)):
            return replace(step, reasons=tuple(reasons))
        else:
            fallbacks.append(step)
    fallbacks.append(Stop(problem=problem, progress=progress))
    best = min(fallbacks, key=lambda step: (Try, NeedsApproval, Ask, Stop).index(type(step)))
    return replace(best, reasons=tuple(reasons))


def _obstacle(problem: Problem, progress: Progress) -> str | None:
    if len(progress.kept) >= (most := problem.config.limits.rounds_per_case):
        return f"the checks are still red after {most} rounds of fixes"
    return problem.failure.unfixable


def _step_for(problem: Problem, progress: Progress, offer: Offer, policy: Policy) -> Step | Skipped:
    match offer:
        case Mutation():
            return screen(problem, progress, offer, policy)
        case RunTool():
            run = f"{offer.name} {problem.kept.digest[:16]} {offer.folder[-200:]}"
            if run in progress.tried:
                return Skipped(f"{offer.name} has been run already")
            if obstacle := policy.cannot_run(offer):
                return Skipped(f"{offer.name} was not run: {obstacle}")
            return Run(problem=problem, progress=progress.replace(tried=(*progress.tried, run)), tool=offer)
        case AskModel():
            return Ask(problem=problem, progress=progress)
    return offer


def _objection(problem: Problem, digests: Iterable[str]) -> str | None:
    for digest in digests:
        if rejection := problem.rejection(digest):
            return rejection.reason
        if revocation := problem.memory.revocations.get(digest):
            return f"this patch was revoked with gene {revocation.gene}"
    return None


def _refusals(problem: Problem, mutation: Mutation, policy: Policy) -> Iterator[gate.Refusal]:
    """Judge each gene's share under that gene's limits, and then all the rounds as one."""
    for share in mutation.shares:
        yield from gate.beyond_limits(share.change, share.gene.constraints)
    whole = problem.kept.then(mutation.change)
    failure = together(list(_failures(problem)))
    dead_code = any(gate.DEAD_CODE.search(signal.message) for signal in failure.signals)
    yield from gate.undoing(whole, problem.under_review, dead_code=dead_code)
    yield from _harms(problem, mutation)
    yield from gate.mocked_failures(mutation.change, problem.failure, problem.tree)
    if policy.new_behaviour and not mutation.by_model:
        yield from gate.changed_expectations(mutation.change, problem.failure)
    if refusal := gate.judge(
        whole,
        problem.config,
        workflows=policy.workflows,
        secrets=policy.secrets,
        failure=failure,
        new_behaviour=policy.new_behaviour,
    ):
        yield refusal


def _harms(problem: Problem, mutation: Mutation) -> Iterator[gate.Refusal]:
    """What a linter asks for can break the program, and the linter's check would not show it."""
    said = "\n".join(signal.message for signal in problem.failure.signals)
    # A hook that fixes files does not say what it found.
    if gate.DEAD_CODE.search(said) or mutation.tool in ("pre-commit", "ruff-check"):
        yield from gate.needed_imports(mutation.change, Edited(problem.tree, mutation.change))
    if gate.MISSPELT.search(said) and mutation.tool in (None, "codespell", "pre-commit"):
        yield from () if mutation.by_model else gate.respelt_names(mutation.change)


def _failures(problem: Problem) -> Iterator[Failure]:
    """Those of this round and of every round before it."""
    yield from problem.failures
    if problem.previous:
        yield from _failures(problem.previous)


def _round(mutation: Mutation, patch: str) -> Round:
    return Round(
        source=mutation.source,
        title=mutation.title,
        explanation=mutation.explanation,
        patch=patch,
        aims=tuple(sorted(mutation.aims)),
        genes={share.gene.id: tuple(sorted(share.aims)) for share in mutation.shares},
        how=", ".join(dict.fromkeys(share.how for share in mutation.shares if share.how)),
        tool=mutation.tool,
        unfinished=mutation.unfinished,
    )


def _was_set_aside(step: Try) -> bool:
    return step.progress.rounds[-1].patch in step.progress.set_aside


def _is_rival(step: Try, kept: Round) -> bool:
    """Whether it is another answer to the same error, which might leave nothing red."""
    return not _was_set_aside(step) and bool(step.mutation.aims & set(kept.aims)) and not kept.tool


def _with(items: Sequence[str], *more: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*items, *more)))
