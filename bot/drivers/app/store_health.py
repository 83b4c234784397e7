"""Evo writes nothing in a repository whose memory it cannot trust."""

from itertools import islice

from bot.drivers.app.context import Context
from bot.drivers.app.forked_store import quarantine_copied_genes
from bot.drivers.app.services import DAY
from bot.git.store_backend import BRANCH as STORE
from bot.kernel.memory import upkeep
from bot.kernel.memory.log import BrokenStore

MEND = "Restore the branch, or run `evo store purge` and push it to start a new chain."


def verify(ctx: Context) -> None:
    """Check the whole store. After a fault, every job does so until it is mended."""
    if faults := upkeep.verify(ctx.store, derived=False):
        ctx.cache.set(ctx.key("damaged"), True, 30 * DAY)
        raise BrokenStore(faults[0])
    ctx.cache.delete(ctx.key("damaged"))


def require_intact_store(ctx: Context) -> None:
    """With its store lost, Evo would offer again what people have rejected."""
    try:
        ctx.memory = ctx.store.read()
        if ctx.cache.get(ctx.key("damaged")):
            verify(ctx)
    except BrokenStore as fault:
        raise BrokenStore(f"{fault}. {MEND}") from fault
    quarantine_copied_genes(ctx)
    if STORE not in ctx.heads and not ctx.cache.get(ctx.key("new")):
        if any(pull.author.login == ctx.login for pull in islice(ctx.repo.pulls.find("all"), 300)):
            raise BrokenStore(
                f"the branch {STORE} is missing, though Evo has opened pull requests here. {MEND}"
            )
        ctx.cache.set(ctx.key("new"), True, DAY)
