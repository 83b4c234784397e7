"""Verifies and tidies a repository's store."""

from collections import defaultdict

from bot.agent import Model
from bot.drivers import genome
from bot.drivers.app import store_health
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.features.history import backfill
from bot.git.store_backend import BRANCH as STORE
from bot.kernel import learning, lifecycle
from bot.kernel.memory import upkeep
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.events import Joined
from bot.kernel.memory.store import Draft


def is_due(ctx: Context) -> bool:
    """Whether the day or the store has changed since the last housekeeping."""
    state = {"day": now().date().isoformat(), "store": ctx.heads.get(STORE)}
    return STORE in ctx.heads and ctx.cache.get(ctx.key("housekeeping")) != state


def housekeeping(ctx: Context) -> None:
    """Verify the whole store once a day, and tidy its genes whenever it has changed."""
    if STORE not in ctx.heads:
        return
    today = now().date().isoformat()
    last = ctx.cache.get(ctx.key("housekeeping"), {})
    if last.get("day") != today:
        store_health.verify(ctx)
        upkeep.rebuild(ctx.store)
        backfill.resume(ctx)
    if last != {"day": today, "store": ctx.heads[STORE]}:
        ctx.write("Tidy the genes", tidy)
        genome.evolve(ctx.store, ctx.config, Model.configured(ctx.settings), ctx.secrets)
        ctx.cache.set(ctx.key("housekeeping"), {"day": today, "store": ctx.heads[STORE]}, 2 * DAY)


def tidy(draft: Draft) -> None:
    """Merge the genes that now answer the same signals, and archive the unused."""
    alike: dict[tuple[bool, frozenset[str]], list[Gene]] = defaultdict(list)
    for gene in draft.memory.genes.values():
        if gene.state in ("candidate", "promoted") and gene.causes and not (gene.advice or gene.copied_from):
            alike[gene.tied, frozenset(cause.fingerprint for cause in gene.causes)].append(gene)
    for first, *others in alike.values():
        draft.record(*(Joined(gene=other.id, into=first.id) for other in others))
    for gene in draft.memory.genes.values():
        if lifecycle.next_state(gene, draft.now):
            learning.review(draft, gene.id)
