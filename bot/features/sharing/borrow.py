"""Looks for a fix in the installation's other repositories."""

from collections.abc import Iterator
from functools import partial

from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.drivers.app.subject import Subject
from bot.drivers.app.view import RepoView
from bot.features.sharing import index, merges, sources
from bot.kernel import copies, selector, sharing
from bot.kernel.change import Change
from bot.kernel.memory.assets import Gene, Origin
from bot.kernel.memory.evidence import Evidence
from bot.kernel.memory.memory import TEACHERS
from bot.kernel.memory.store import Draft
from bot.kernel.repair import Problem
from bot.kernel.selector import Match
from bot.sources.replay import first_fix

MOST_SOURCES, MOST_GENES = 5, 3


def borrow(ctx: Context, subject: Subject, problem: Problem, *, trusted: bool) -> bool:
    """Copy the best gene that gives a fix, if there is one. With `trusted`, only from a trusted source."""
    wanted = set(problem.causes)
    here = ctx.memory.answering(wanted)
    parties = {
        entry.party.id: entry.party
        for entry in index.look_up(ctx, subject, wanted)
        if set().union(*entry.patches.values()) - _known(here, entry.party.id)
    }
    ranked = sorted((not ctx.config.trusts(party.name), party.id) for party in parties.values())
    for distrusted, repository in ranked[:MOST_SOURCES]:
        if not (trusted and distrusted) and (source := sources.source(ctx, repository)):
            for gene, change in _fitting(ctx, source, problem, _known(here, repository)):
                keep = partial(take, ctx, source=source, gene=gene)
                if source.info.private:
                    applied = Evidence.of(change, problem.failure, ctx.matchers, ctx.secrets)
                    keep = partial(_take_reference, ctx, source=source, gene=gene, applied=applied)
                if ctx.write("Borrow a gene", keep):
                    return True
    return False


def take(
    ctx: Context, draft: Draft, source: RepoView, gene: Gene, lineage: tuple[str, ...] = ()
) -> Gene | None:
    """Copy a gene into quarantine. Return `None` if it is damaged or may not be kept here."""
    origin = Origin(repository=source.info.full_name, repository_id=source.info.id, lineage=lineage)
    with sources.excused():
        return copies.copy(draft, gene, source.memory.evidence, origin, ctx.secrets)
    return None


def _take_reference(
    ctx: Context, draft: Draft, source: RepoView, gene: Gene, applied: Evidence
) -> Gene | None:
    """Copy a private gene as the diff that it makes here. This store may be made public one day."""
    origin = Origin(repository=source.info.full_name, repository_id=source.info.id, gene=gene.id)
    is_revoked = any(copy.state == "revoked" for copy in copies.of(draft.memory, origin))
    if is_revoked or any(copies.covers(held, origin) for held in draft.memory.holding(applied.change.digest)):
        return None
    teachers = tuple(dict.fromkeys(capsule.evidence for capsule in gene.teachers))[-TEACHERS:]
    capsule = gene.teachers[-1].replace(taught_by=teachers, environment="", checks=())
    reference = gene.replace(capsules=(capsule,), summary="", fixer=None)
    with sources.excused():
        return copies.copy(draft, reference, lambda name: applied, origin, ctx.secrets)
    return None


def _known(genes: list[Gene], repository: int) -> set[str]:
    """Return the digests of the patches that need not be copied from that repository."""
    source = Origin(repository_id=repository)
    return {capsule.patch for gene in genes if copies.covers(gene, source) for capsule in gene.capsules}


def _fitting(
    ctx: Context, source: RepoView, problem: Problem, known: set[str]
) -> Iterator[tuple[Gene, Change]]:
    with sources.excused():
        offered = filter(None, map(sharing.offered, source.memory.answering(problem.causes)))
        ranking = selector.rank((Match.of(gene, problem.causes) for gene in offered), now(), problem.seed)
        for scored in ranking.order[:MOST_GENES]:
            for part in _parts(ctx, source, scored.gene, known):
                if change := first_fix(source.memory.examples(part), problem):
                    yield part, change


def _parts(ctx: Context, source: RepoView, gene: Gene, known: set[str]) -> Iterator[Gene]:
    """Split a gene's new capsules into those that GitHub confirms and those that need approval."""
    new = [capsule for capsule in gene.capsules if capsule.patch not in known]
    trusted = new if ctx.config.trusts(source.info.full_name) else []
    merged = [c for c in trusted if merges.confirmed(source, c, source.memory.evidence(c.evidence))]
    rest = [capsule for capsule in new if capsule not in merged]
    return filter(None, (sharing.holding(gene, merged), sharing.holding(gene, rest)))
