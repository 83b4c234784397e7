"""After each job, tell the rest of the installation what has changed here. This asks GitHub nothing."""

from contextlib import suppress

from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.features.sharing import copy_reports, index, inheritance
from bot.features.sharing.sources import party
from bot.git import RefusedError
from bot.git.store_backend import BRANCH as STORE
from bot.kernel import sharing
from bot.kernel.config import ConfigError
from bot.kernel.memory.log import BrokenStore, json_hash
from bot.queue import Cache, Priority


def exchange(ctx: Context) -> None:
    with suppress(ConfigError, BrokenStore, RefusedError):  # The job has said so already.
        known = _list_genes(ctx)
        if known:
            _report_copies(ctx, known)
        parent = inheritance.parent_of(ctx)
        if parent and ctx.cache.add(ctx.key(f"parent:{parent}"), True, DAY):
            ctx.enqueue("inherit", Priority.BACKGROUND)


def withdraw(cache: Cache, repository: int) -> None:
    """Remove the index entries and reports of a repository that has left the installation."""
    index.withdraw(cache, repository)
    copy_reports.withdraw(cache, repository)


def _list_genes(ctx: Context) -> list[str]:
    """List this repository's genes in the index, and return the ids of its copies.

    Everything is written again each day, before Redis lets it expire.
    """
    today, last = now().date().isoformat(), ctx.cache.get(ctx.key("exchanged"), {})
    stamp = json_hash([today, ctx.heads.get(STORE), party(ctx).model_dump(), ctx.config.enabled])
    if last.get("stamp") == stamp:
        return list(last["copies"])
    index.publish(ctx, renew=last.get("day") != today)
    genes = [(gene.id, gene.state, bool(sharing.home(gene))) for gene in ctx.memory.genes.values()]
    states = json_hash([today, party(ctx).model_dump(), [[name, state] for name, state, _ in genes]])
    if states != last.get("states") and (ctx.memory.rollouts or ctx.cache.fields(ctx.key("copies"))):
        ctx.enqueue("copies", Priority.RED_DEFAULT_BRANCH)
    copies = [name for name, _, is_copy in genes if is_copy]
    ctx.cache.set(
        ctx.key("exchanged"), {"stamp": stamp, "day": today, "states": states, "copies": copies}, DAY
    )
    return copies


def _report_copies(ctx: Context, names: list[str]) -> None:
    branches = {name: sha for name, sha in ctx.heads.items() if name.startswith("evo/")}
    stamp = json_hash([ctx.cache.get(ctx.key("exchanged")), branches, ctx.cache.fields(ctx.key("waiting"))])
    if ctx.cache.get(ctx.key("reported")) != stamp:
        copy_reports.report(ctx, names)
        ctx.cache.set(ctx.key("reported"), stamp, DAY)
