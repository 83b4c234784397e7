"""How a case ends: it is told, recorded with what its genes earned, and cleared away."""

from contextlib import suppress

from bot.drivers.app import notes
from bot.drivers.app.cases import branch, govern, report
from bot.drivers.app.cases.stack import first_red
from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.drivers.app.subject import Subject, subject_of
from bot.git import LeaseLostError, RefusedError
from bot.github import Pull, Rejected, State
from bot.kernel import learning
from bot.kernel.change import Change
from bot.kernel.memory import events
from bot.kernel.memory.assets import Outcome, Rejection, Result, Score
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.evidence import Evidence
from bot.kernel.memory.store import Draft
from bot.kernel.redact import redact


def end(ctx: Context, case: CaseRecord, result: Result, reason: str, change: Change | None = None) -> None:
    """Recording comes before closing, so a closed pull request with no record was closed by a person."""
    pull = pull_of(ctx, case)
    case = case.replace(result=result, reason=redact(reason, ctx.secrets), pull=pull.number if pull else None)
    report.tell(ctx, case, change)
    case = save(ctx, case)
    ctx.services.metrics.count("cases", result=result)
    clear(ctx, case, pull)


def save(
    ctx: Context, case: CaseRecord, *also: events.Event, log: str = "", environment: str = ""
) -> CaseRecord:
    """Write the case to the store, with the outcomes that its state implies."""
    case = case.replace(at=now(), commit=ctx.clone.heads.get(case.branch, case.commit))

    def settle(draft: Draft) -> None:
        draft.record(*also, events.Settled(case=case))
        for gene, result in _outcomes(draft, case).items():
            outcome = Outcome(
                case=case.id, at=draft.now, result=result, pull=case.pull, environment=environment[:200]
            )
            learning.credit(draft, gene, outcome)
        if case.result in ("rejected", "reverted") and case.patch:
            evidence = draft.keep(Evidence(Change(), log)) if log else None
            rejection = Rejection(
                patch=case.patch,
                case=case.id,
                pull=case.pull,
                evidence=evidence,
                undone=case.result == "reverted",
            )
            draft.record(events.Rejected(rejection=rejection))

    ctx.write(f"Case {case.id}: {case.result}", settle)
    return case


def closed(ctx: Context, case: CaseRecord, pull: Pull) -> None:
    """Someone else merged or closed Evo's pull request. Closing a fix that is still needed rejects it."""
    case = case.replace(pull=pull.number, opened=pull.created_at)
    if pull.merged:
        return end(ctx, case, "merged", "")
    subject = subject_of(ctx, case)
    if subject is None or pull.base_ref not in ctx.clone.heads:
        return end(ctx, case, "superseded", "what it was for is closed")
    if is_fixed(ctx, subject, case):
        return end(ctx, case, "superseded", "the failure was fixed elsewhere")
    case = case.replace(result="rejected", reason="a person closed it, so Evo will not offer it again")
    report.tell(ctx, case)
    case = save(ctx, case, log=first_red(ctx, subject, case).failure.evidence)
    ctx.services.metrics.count("cases", result="rejected")
    return clear(ctx, case, pull)


def catch_up(ctx: Context, pull: Pull) -> None:
    """Record the end of one of Evo's closed pull requests, unless that is done."""
    known = ctx.memory.cases.get(pull.head_ref.removeprefix("evo/"))
    if pull.open or (known and known.ended and not (known.result == "handed_over" and known.pull)):
        return
    if case := branch.of_pull(ctx, pull):
        closed(ctx, case, pull)


def clear(ctx: Context, case: CaseRecord, pull: Pull | None) -> None:
    """Close the pull request and delete the branch, unless a person has pushed there."""
    head = ctx.clone.heads.get(case.branch)
    if pull and pull.open and case.result != "applied":
        notes.say(ctx, pull.number, case.subject, report.status(case))
    if head and branch.is_ours(ctx, head):
        if pull and pull.open:
            with suppress(Rejected):  # It has just been merged.
                ctx.repo.pulls.edit(pull.number, state="closed")
        with suppress(LeaseLostError, RefusedError):  # A rule may forbid deleting branches.
            ctx.clone.push(case.branch, None, head)
    govern.leave(ctx, case.subject)
    govern.release(ctx)


def recall(ctx: Context, gene: str, reason: str) -> list[int]:
    """Withdraw the open fixes of a revoked gene, and name their pull requests."""
    cases = [case for case in branch.open_cases(ctx) if gene in case.genes and not case.ended]
    for case in cases:
        end(ctx, case, "superseded", reason)
    return [pull for case in cases if (pull := ctx.memory.cases[case.id].pull)]


def pull_of(ctx: Context, case: CaseRecord) -> Pull | None:
    if case.onto or not (
        case.patch and (case.pull or case.branch in ctx.clone.heads or case.id in ctx.memory.cases)
    ):
        return None
    return next((p for p in ctx.repo.pulls.from_branch(case.branch) if p.author.login == ctx.login), None)


def is_fixed(ctx: Context, subject: Subject, case: CaseRecord) -> bool:
    """Whether the checks pass without the fix. Those from before a pull request showed it do not count."""
    if not (subject.is_repair and case.checks) or (case.work.seen_on and subject.sha == case.base):
        return False
    states = subject.checks(ctx).states
    return all(states.get(name) is State.GREEN for name in case.checks)


def _outcomes(draft: Draft, case: CaseRecord) -> dict[str, Score]:
    """Each gene has one outcome in a case. Green proves a gene only where something was red."""
    if case.result == "open":
        return {}
    outcomes = case.progress.outcomes(green=False)
    if case.proven and (case.result == "ready" or (case.result == "applied" and case.onto and case.green)):
        outcomes |= dict.fromkeys(case.genes, "success")
    if case.result in ("rejected", "reverted"):
        outcomes |= dict.fromkeys(case.genes, "rejected")
    # Another case on the same commit, as after `/evo retry`, is no new evidence.
    same = {other.id for other in draft.memory.cases_of(case.subject) if other.base == case.base}

    def is_new(name: str, score: Score) -> bool:
        gene = draft.memory.gene(name)
        said = {outcome.result for outcome in (gene.outcomes if gene else ()) if outcome.case in same}
        return not said if score == "failure" else score not in said

    return {name: score for name, score in sorted(outcomes.items()) if is_new(name, score)}
