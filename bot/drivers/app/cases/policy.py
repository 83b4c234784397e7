"""What the App allows in a case, and what a writer has to read first."""

from functools import partial

from bot.drivers.app.cases import fixer, undone
from bot.drivers.app.context import Context, Trust
from bot.drivers.app.subject import Subject
from bot.kernel.gate.wishes import asks_for_new_behaviour
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.repair import Mutation, Policy


def policy_of(ctx: Context, subject: Subject, case: CaseRecord) -> Policy:
    return Policy(
        secrets=ctx.secrets,
        workflows=ctx.config.allow_workflow_edits and ctx.repo.can("workflows"),
        new_behaviour=bool(subject.issue) or asks_for_new_behaviour(case.request.hint),
        veto=partial(_veto, ctx, subject, case),
        approval=partial(_approval, ctx, subject, case),
        cannot_run=partial(fixer.obstacle, ctx, subject),
    )


def _veto(ctx: Context, subject: Subject, case: CaseRecord, mutation: Mutation) -> str | None:
    if not case.asked:
        return undone.objection(ctx, subject, mutation.change) or _repetition(ctx, case, mutation)
    shown = (earlier.patch for earlier in ctx.memory.cases_of(subject.key) if earlier.result == "suggested")
    # A writer who has been shown a diff, and asks for a fix instead, wants the model.
    wants_model = case.request.kind == "fix" and ctx.settings.has_model
    if wants_model and mutation.quarantined and mutation.change.digest in shown:
        return "a gene from elsewhere has a fix, which no writer has approved"
    return None


def _repetition(ctx: Context, case: CaseRecord, mutation: Mutation) -> str | None:
    """A fix that has been shown stands. Only a gene that was learned since may offer another."""
    for earlier in ctx.memory.cases_of(case.subject):
        is_whole = earlier.result == "suggested" or (
            earlier.result == "partial" and not earlier.work.leftovers
        )
        stands = (
            is_whole and earlier.base == case.base and earlier.id != case.id and not earlier.awaits_approval
        )
        is_news = any(capsule.at > earlier.at for gene in mutation.genes for capsule in gene.capsules)
        if stands and mutation.aims & set(earlier.signals) and not is_news:
            return "Evo has already shown a fix for this error"
    return None


def _approval(ctx: Context, subject: Subject, case: CaseRecord, mutation: Mutation) -> str | None:
    doubts = (
        f"{_named(g)} {trust.doubt}" for g in mutation.quarantined if not (trust := _trust(ctx, g)).granted
    )
    doubt = next(doubts, None) or (_unreviewed(ctx, subject, case) if mutation.by_model else None)
    if doubt is None or case.request.approved == mutation.change.exact_digest:
        return None
    return f"{doubt}, and its branch would run with this repository's secrets"


def _named(gene: Gene) -> str:
    """A copy's name, with its record at its origin where that is known."""
    home = gene.copied_from
    if not (home and (runs := home.successes + home.failures)):
        return f"gene {gene.id}"
    return f"gene {gene.id} (it passed {home.successes} of {runs} validations at its origin)"


def _trust(ctx: Context, gene: Gene) -> Trust:
    answers = (feature.trust(ctx, gene) for feature in ctx.features)
    return next(filter(None, answers), Trust(granted=False, doubt="comes from elsewhere"))


def _unreviewed(ctx: Context, subject: Subject, case: CaseRecord) -> str | None:
    """Why a model's code needs a reader, where it would otherwise be pushed."""
    if ctx.config.allow_unreviewed_model or ctx.config.mode == "suggest" or subject.barred(ctx):
        return None
    if case.request.by_outsider:
        return "a model wrote it from the words of someone without write access"
    return None if case.asked else "a model wrote it unasked"
