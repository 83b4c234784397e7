"""A fork starts with a copy of its parent's store. Those genes are another repository's."""

from datetime import datetime, timedelta

from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY
from bot.git.store_backend import BRANCH as STORE
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.events import Forked


def quarantine_copied_genes(ctx: Context) -> None:
    """A repository that was made from a template with all its branches has such a copy too."""
    parent, head, key = ctx.info.parent or ctx.info.template, ctx.heads.get(STORE), ctx.key("unforked")
    if not (parent and head and ctx.info.created_at) or ctx.cache.get(key) == head:
        return
    made = ctx.info.created_at + timedelta(seconds=1)  # GitHub rounds it down.
    genes = tuple(gene.id for gene in ctx.memory.genes.values() if _is_copied(gene, ctx.info.id, made))
    cases = tuple(c.id for c in ctx.memory.cases.values() if c.opened < ctx.info.created_at and not c.ended)
    if genes or cases:
        ctx.record("Quarantine the parent's genes", Forked(parent=parent, genes=genes, cases=cases))
    ctx.cache.set(key, ctx.heads[STORE], DAY)


def _is_copied(gene: Gene, repository: int, made: datetime) -> bool:
    if not gene.learned or gene.state == "revoked" or gene.in_quarantine:
        return False
    homes = {capsule.origin.repository_id for capsule in gene.capsules if not capsule.copied}
    return repository not in homes and (gene.history[0].at < made or any(homes))
