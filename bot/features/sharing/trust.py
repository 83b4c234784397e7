"""What lets a quarantined gene's fix be pushed: a writer's approval of the diff, or trust in its source."""

from bot.drivers.app.context import Context, Trust
from bot.drivers.app.services import DAY
from bot.drivers.app.view import RepoView
from bot.features.sharing import merges, sources
from bot.kernel import copies, rollout, sharing
from bot.kernel.change import Change
from bot.kernel.memory.assets import Capsule, Gene
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.evidence import Evidence
from bot.kernel.signals.failure import Failure


def decide(ctx: Context, gene: Gene) -> Trust:
    if doubt := _doubt(ctx, gene):
        return Trust(granted=False, doubt=doubt)
    ctx.cache.set(ctx.key(f"confirmed:{gene.id}"), True, 7 * DAY)
    return Trust(granted=True)


def weight(ctx: Context, gene: Gene) -> float:
    """Halve the score of a quarantined gene that `trust` does not name, so that trusted ones go first."""
    return 0.5 if gene.in_quarantine and ctx.config.trust and not is_named(ctx, gene) else 1.0


def passed(ctx: Context, case: CaseRecord, name: str, change: Change, failure: Failure) -> None:
    """Limit a gene that passed on a writer's approval to the diff that they read."""
    gene = ctx.memory.gene(name)
    if (
        gene
        and gene.in_quarantine
        and not ctx.cache.get(ctx.key(f"confirmed:{gene.id}"))
        and _doubt(ctx, gene)
    ):
        evidence = Evidence.of(change, failure, ctx.matchers, ctx.secrets)
        ctx.write("Keep the diff that a writer approved", lambda d: copies.narrow(d, gene, case.id, evidence))


def is_named(ctx: Context, gene: Gene) -> bool:
    """Whether `trust` matches the source's name as it was when copied. That alone allows nothing."""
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
        if all(_was_merged(ctx, source, original, capsule) for capsule in gene.capsules if capsule.copied):
            return None
    return "comes from a trusted repository, but GitHub does not show that its patch was merged there"


def _trusted(ctx: Context, repository: int | None) -> RepoView | None:
    source = sources.source(ctx, repository) if repository and ctx.config.trust else None
    return source if source and ctx.config.trusts(source.info.full_name) else None


def _was_merged(ctx: Context, source: RepoView, original: Gene, capsule: Capsule) -> bool:
    """Whether GitHub confirms the capsule in the repository that made it, which must be trusted too."""
    if capsule.taught_by:
        held = [each for each in original.capsules if each.evidence in capsule.taught_by]
        merged = {c.evidence for c in held if merges.confirmed(source, c, source.memory.evidence(c.evidence))}
        return merged == set(capsule.taught_by)
    where = _trusted(ctx, capsule.origin.repository_id or source.info.id)
    return where is not None and merges.confirmed(where, capsule, ctx.memory.evidence(capsule.evidence))
