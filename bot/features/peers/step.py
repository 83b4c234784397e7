"""The job that syncs a repository with the peers. It works from the store, so Redis may be wiped."""

from contextlib import suppress

from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.features.peers import copy_handlers, origin, peer_reputation
from bot.features.peers.catalogue import Catalogue
from bot.git import RefusedError
from bot.git.store_backend import BRANCH as STORE
from bot.kernel.config import ConfigError
from bot.kernel.memory.log import BrokenStore, json_hash
from bot.queue import Cache, Priority


def notice(ctx: Context) -> None:
    """Queue the sync if anything has changed, and withdraw at once what may no longer be published."""
    if not ctx.settings.evo_peers:
        return
    publishing, store = False, None
    with suppress(ConfigError, BrokenStore, RefusedError):  # The job has said so already.
        publishing, store = origin.is_publishing(ctx), ctx.heads.get(STORE)
    stamp = [_epoch(ctx), publishing, store]
    if stamp != ctx.cache.get(ctx.key("peers:noticed")):
        if not publishing:
            origin.withdraw(ctx.cache, ctx.info.id)
            ctx.cache.delete(ctx.key("published"))
        if store:
            ctx.enqueue("peers", Priority.CYCLE)
        ctx.cache.set(ctx.key("peers:noticed"), stamp, DAY)


def step(ctx: Context) -> None:
    for peer in ctx.settings.evo_peers:
        copy_handlers.apply_revocations(ctx, peer)
        copy_handlers.report(ctx, peer)
    peer_reputation.share(ctx)
    origin.publish(ctx, everything=ctx.cache.get(ctx.key("peers:epoch")) != _epoch(ctx))
    ctx.cache.set(ctx.key("peers:epoch"), _epoch(ctx), DAY)
    origin.record_peer_outcomes(ctx)


def forget(cache: Cache, installation: int, repository: int) -> None:
    """Remove the data of a repository that has left, or of a whole installation if `repository` is 0."""
    peer_reputation.withdraw(cache.of(installation), repository)
    for each in {int(address.partition("/")[0]) for address in Catalogue(cache).addresses()}:
        if repository in (0, each) and cache.of(0).get(f"peers:publisher:{each}") == installation:
            origin.withdraw(cache, each)


def _epoch(ctx: Context) -> str:
    """Return a stamp that changes each day, and when the list of peers does."""
    return json_hash([now().date().isoformat(), [peer.key for peer in ctx.settings.evo_peers]])
