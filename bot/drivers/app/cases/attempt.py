"""One climb of the ladder for a case: replay, then a fixer, then the model."""

from bot.drivers.app import notes
from bot.drivers.app.cases import ask_model, closing, fixer, govern, propose, report
from bot.drivers.app.cases.govern import Held
from bot.drivers.app.cases.subject import Declined, Subject
from bot.drivers.app.context import Context, now
from bot.drivers.app.failures import Red
from bot.features.peers.fetch import fetch
from bot.features.peers.peer_reputation import weigher
from bot.features.sharing import trust
from bot.features.sharing.borrow import borrow
from bot.kernel import ladder
from bot.kernel.ladder import Mutation, Search
from bot.kernel.memory.assets import CaseRecord
from bot.queue import Priority


def attempt(ctx: Context, subject: Subject, case: CaseRecord, red: Red, *, after: str = "") -> None:
    """Take the next step, or end a begun case that has none. `after` says how its last attempt did."""
    try:
        _climb(ctx, subject, case, red)
    except Held as held:
        if case.asked and case.id not in ctx.memory.cases:
            closing.save(ctx, case)  # Nothing else would remember that a writer asked.
        if subject.issue:
            notes.say(ctx, subject.issue, subject.key, report.status(case.but(reason=str(held))))
        raise
    except Declined as declined:
        stop(ctx, case, declined, after)
        raise


def stop(ctx: Context, case: CaseRecord, declined: Declined, after: str = "") -> None:
    known = ctx.memory.cases.get(case.id)
    if known and known.ended:
        return
    if known and known.at > case.at:  # The model was paid on the way.
        case = known
    if case.green and case.floor not in (case.base, case.proof):
        _restore(ctx, case, "; ".join(filter(None, (after, declined.reason))))
    elif known or case.branch in ctx.clone.heads:
        closing.end(ctx, case, declined.result, "; ".join(filter(None, (after, declined.reason))))
    else:
        govern.leave(ctx, case.subject)


def _restore(ctx: Context, case: CaseRecord, why: str) -> None:
    """A revision that came to nothing leaves the validated fix standing, to be marked ready again."""
    if (head := ctx.clone.heads[case.branch]) != case.floor:
        ctx.clone.push(case.branch, case.floor, head)
    notes.say(ctx, case.pull or 0, f"unrevised-{case.steps}", notes.render("unrevised.md", reason=why))
    digest, title = ctx.clone.change(case.base, case.floor).digest, ctx.clone.show(case.floor).subject
    patches = (*(patch for patch in case.patches if patch != digest), digest)
    closing.save(ctx, case.but(result="open", owed=False, goals=(), patches=patches, title=title))
    ctx.enqueue("subject", Priority.COMMAND, key=case.subject)


def search(ctx: Context, subject: Subject, case: CaseRecord, red: Red) -> Search:
    if subject.pull and subject.pull.from_fork and not ctx.clone.lookup(case.floor):
        ctx.clone.fetch_pull(subject.pull.number)
    if not ctx.clone.lookup(case.floor):
        raise Declined("its head has moved on", "superseded")
    only = ctx.memory.find(case.only) if case.only else None
    tree, reputation = ctx.clone.tree(case.floor), weigher(ctx)
    return ladder.climb(
        red.failure,
        tree,
        ctx.memory,
        now=now(),
        seed=case.id,
        only=only,
        asked=bool(case.asked),
        weight=lambda gene: trust.weight(ctx, gene) * reputation(gene),
    )


def _climb(ctx: Context, subject: Subject, case: CaseRecord, red: Red) -> None:
    if ctx.config.mode == "observe":
        raise Declined("this repository has set Evo to observe only", "superseded")
    reasons: list[str] = []
    if red and case.floor in (case.base, case.proof) and (case.source != "model" or case.phase == "test"):
        found = search(ctx, subject, case, red)
        mutation, reasons = _first_allowed(ctx, case, found)
        wanting = not case.only and (mutation is None or mutation.quarantined)
        if wanting and borrow(ctx, subject, case, red.failure, trusted=mutation is not None):
            found = search(ctx, subject, case, red)
            mutation, reasons = _first_allowed(ctx, case, found)
        if not (mutation or case.only) and fetch(ctx, subject, case, red.failure):
            found = search(ctx, subject, case, red)
            mutation, reasons = _first_allowed(ctx, case, found)
        if mutation:
            return propose.propose(ctx, subject, case.but(phase="fix"), mutation, red)
        genes = [scored.gene for scored in found.ranking.order]
        names = ladder.fixers_for(red.failure, genes, ctx.config)
        if names and not case.fixer and fixer.is_possible(ctx, subject):
            return fixer.dispatch(ctx, subject, case.but(phase="fix"), names[0])
    if case.asked == "fix" or (not case.asked and _merits_the_model(ctx, subject, case, red)):
        return ask_model.ask_model(ctx, subject, case, red)
    raise Declined("; ".join(reasons) or "no known fix applies")


def _first_allowed(ctx: Context, case: CaseRecord, found: Search) -> tuple[Mutation | None, list[str]]:
    """A fix that only edits a workflow without leave is still worth a comment."""
    reasons = list(found.declined) if found.mutations else [found.reason]
    for mutation in found.mutations:
        if mutation.change.digest in case.patches:
            reasons.append("every known fix has been tried")
        elif case.asked == "fix" and trust.is_passed_over(ctx, case, mutation):
            reasons.append("a gene from elsewhere has a fix, which no writer has approved")
        elif (refusal := propose.refusal(ctx, mutation)) and refusal.rule != "workflow":
            reasons.append(f"the gate refused a fix: {refusal.reason}")
        else:
            return mutation, []
    return None, list(dict.fromkeys(reasons))


def _merits_the_model(ctx: Context, subject: Subject, case: CaseRecord, red: Red) -> bool:
    """Unasked, only a red default branch does, and only once for the same failure."""
    if (
        subject.priority is not Priority.RED_DEFAULT_BRANCH
        or not ctx.settings.has_model
        or not red.fingerprints
    ):
        return False
    for earlier in reversed(ctx.memory.cases_of(subject.key)):
        if (
            earlier.id != case.id
            and (earlier.steps or not earlier.source)
            and set(earlier.signals) & red.fingerprints
        ):
            unasked = not earlier.steps and earlier.base != case.base
            return earlier.result in ("merged", "superseded") or unasked
    return True
