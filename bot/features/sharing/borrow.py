"""A failure with no gene here looks in the installation's other repositories."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bot.drivers.app.cases.subject import Subject
from bot.drivers.app.context import Context, now
from bot.features.sharing import index, merges, sources
from bot.kernel import copies, selector, sharing
from bot.kernel.change import Tree
from bot.kernel.memory.assets import CaseRecord, Gene, Origin
from bot.kernel.memory.store import Draft
from bot.kernel.rewrite import propose
from bot.kernel.selector import Match
from bot.kernel.signals.failure import Failure

MOST_SOURCES, MOST_GENES = 5, 3


def borrow(ctx: Context, subject: Subject, case: CaseRecord, failure: Failure, *, trusted: bool) -> bool:
    """Copy the best gene that gives a fix, if there is one. With `trusted`, only from a trusted source."""
    wanted = {signal.fingerprint for signal in failure.signals if signal.kind != "infra"}
    here = ctx.memory.answering(wanted)
    parties = {
        entry.party.id: entry.party
        for entry in index.look_up(ctx, subject, wanted)
        if set().union(*entry.patches.values()) - _known(here, entry.party.id)
    }
    ranked = sorted((not ctx.config.trusts(party.name), party.id) for party in parties.values())
    for distrusted, repository in ranked[:MOST_SOURCES]:
        if not (trusted and distrusted) and (source := sources.source(ctx, repository)):
            for gene in _fitting(ctx, source, case, failure, wanted, _known(here, repository)):
                if ctx.write("Borrow a gene", partial(take, ctx, source=source, gene=gene)):
                    return True
    return False


def take(
    ctx: Context, draft: Draft, source: Context, gene: Gene, lineage: tuple[str, ...] = ()
) -> Gene | None:
    """Copy a gene into quarantine. One that is damaged, or that this repository may not keep, is left."""
    origin = Origin(repository=source.info.full_name, repository_id=source.info.id, lineage=lineage)
    with sources.excused():
        return copies.copy(draft, gene, source.memory.evidence, origin, ctx.secrets)
    return None


def _known(genes: list[Gene], repository: int) -> set[str]:
    """The patches that are not worth fetching from that repository."""
    source = Origin(repository_id=repository)
    return {capsule.patch for gene in genes if copies.covers(gene, source) for capsule in gene.capsules}


def _fitting(
    ctx: Context, source: Context, case: CaseRecord, failure: Failure, wanted: set[str], known: set[str]
) -> Iterator[Gene]:
    with sources.excused():
        tree = ctx.clone.tree(case.floor)
        offered = filter(None, map(sharing.offered, source.memory.answering(wanted)))
        ranking = selector.rank((Match.of(gene, wanted) for gene in offered), now(), case.id)
        for scored in ranking.order[:MOST_GENES]:
            parts = _parts(ctx, source, scored.gene, known)
            yield from (part for part in parts if _gives_a_fix(source, part, failure, tree))


def _parts(ctx: Context, source: Context, gene: Gene, known: set[str]) -> Iterator[Gene]:
    """Capsules that GitHub confirms come apart from the rest, which would keep them waiting for a writer."""
    new = [capsule for capsule in gene.capsules if capsule.patch not in known]
    trusted = new if ctx.config.trusts(source.info.full_name) else []
    merged = [c for c in trusted if merges.confirmed(source, c, source.memory.evidence(c.evidence))]
    rest = [capsule for capsule in new if capsule not in merged]
    return filter(None, (sharing.holding(gene, merged), sharing.holding(gene, rest)))


def _gives_a_fix(source: Context, gene: Gene, failure: Failure, tree: Tree) -> bool:
    answers = {cause.fingerprint for cause in gene.causes}
    narrowed = replace(failure, signals=tuple(s for s in failure.signals if s.fingerprint in answers))
    return bool(propose(source.memory.lesson(gene), source.memory.examples(gene), narrowed, tree).candidates)
