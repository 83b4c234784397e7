"""What lets a quarantined gene's fix be pushed: a writer's approval of the diff, or trust in its source."""

from contextlib import suppress

from bot.drivers.app import notes
from bot.drivers.app.cases import report
from bot.drivers.app.context import DAY, Context
from bot.features.sharing import merges, sources
from bot.github import Gone
from bot.kernel import copies, rollout, sharing
from bot.kernel.ladder import Mutation
from bot.kernel.memory.assets import Capsule, CaseRecord, Gene
from bot.kernel.memory.evidence import Evidence
from bot.kernel.memory.store import Draft
from bot.kernel.signals.failure import Failure


def obstacle(ctx: Context, case: CaseRecord, mutation: Mutation) -> str | None:
    for gene in mutation.quarantined:
        doubt = _doubt(ctx, gene)
        if doubt is None:
            ctx.cache.set(ctx.key(f"confirmed:{gene.id}"), True, 7 * DAY)
        elif _has_rival(ctx, gene) and case.only != gene.id:
            return (
                f"gene {gene.id} {doubt}. Others answer this failure too, so name it: /evo replay {gene.id}"
            )
        elif case.approved != mutation.change.digest:
            return f"gene {gene.id} {doubt}, and its branch would run with this repository's secrets"
    return None


def is_passed_over(ctx: Context, case: CaseRecord, mutation: Mutation) -> bool:
    """A writer who has been shown a diff and asks for a fix instead wants the model."""
    shown = (c.patches[-1:] for c in ctx.memory.cases_of(case.subject) if c.result == "suggested")
    return bool(mutation.quarantined) and ctx.settings.has_model and (mutation.change.digest,) in shown


def weight(ctx: Context, gene: Gene) -> float:
    """Of two quarantined genes, the one that may need no approval goes first."""
    return 0.5 if gene.in_quarantine and ctx.config.trust and not is_named(ctx, gene) else 1.0


def passed(ctx: Context, case: CaseRecord, failure: Failure) -> None:
    """A gene that a writer approved leaves quarantine as the diff that they read, and no more than that."""
    genes = [gene for name in case.genes if (gene := ctx.memory.gene(name)) and gene.in_quarantine]
    if genes and not case.thread:
        with suppress(Gone):  # The repository has no issues.
            notes.withdraw(ctx, case.subject, report.status(case))
    unconfirmed = (gene for gene in genes if not ctx.cache.get(ctx.key(f"confirmed:{gene.id}")))
    if approved := [gene for gene in unconfirmed if _doubt(ctx, gene)]:  # Redis may have been wiped.
        change = ctx.clone.change(case.floor, ctx.clone.heads[case.branch])
        evidence = Evidence.of(change, failure, ctx.matchers, ctx.secrets)

        def narrow(draft: Draft) -> None:
            for gene in approved:
                copies.narrow(draft, gene, case.id, evidence)

        ctx.write("Keep the diff that a writer approved", narrow)


def is_named(ctx: Context, gene: Gene) -> bool:
    """Whether `trust` matches the name that its source had. That alone allows nothing."""
    return bool(gene.copied_from and sharing.home(gene) and ctx.config.trusts(gene.copied_from.repository))


def _doubt(ctx: Context, gene: Gene) -> str | None:
    """Why trust does not cover the gene. Its source is found by id, and judged by its present name."""
    source = _trusted(ctx, sharing.home(gene))
    if source is None or gene.copied_from is None:
        return "comes from elsewhere"
    with sources.excused():
        original = source.memory.gene(gene.copied_from.gene)
        if original is None or original.state not in sharing.LIVE:
            return "is no longer in use where it comes from"
        if rollout.is_stalled(original, source.memory.rollout(original.id).canaries):
            return "was not promoted by its canaries"
        if all(_was_merged(ctx, source, capsule) for capsule in gene.capsules if capsule.copied):
            return None
    return "comes from a trusted repository, but GitHub does not show that its patch was merged there"


def _trusted(ctx: Context, repository: int | None) -> Context | None:
    source = sources.source(ctx, repository) if repository and ctx.config.trust else None
    return source if source and ctx.config.trusts(source.info.full_name) else None


def _was_merged(ctx: Context, source: Context, capsule: Capsule) -> bool:
    """An inherited fix may have been merged further up, and then that repository must be trusted too."""
    where = _trusted(ctx, capsule.origin.repository_id or source.info.id)
    return where is not None and merges.confirmed(where, capsule, ctx.memory.evidence(capsule.evidence))


def _has_rival(ctx: Context, gene: Gene) -> bool:
    """Then the diff in the comment may have changed while the writer was reading it."""
    others = ctx.memory.answering(cause.fingerprint for cause in gene.causes)
    return any(
        o.copied_from and o.id != gene.id and o.state not in sharing.LIVE and not o.advice for o in others
    )
