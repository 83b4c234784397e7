"""Each peer's reputation in one repository. It follows from the stores, so wiping Redis clears no record."""

from collections.abc import Callable

from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.features.peers.catalogue import KEPT
from bot.kernel.memory.assets import Gene
from bot.network import reputation
from bot.network.reputation import Reputation
from bot.queue import Cache

KEY = "reputations"


def reputations(ctx: Context) -> dict[str, Reputation]:
    """Return each peer's reputation, from outcomes here and in the installation's public repositories."""
    found = reputation.reputations(ctx.memory.genes.values(), now())
    for repository, shared in ctx.cache.fields(KEY).items():
        for node, earned in shared.items() if int(repository) != ctx.info.id else ():
            found[node] = found.get(node, Reputation()) + Reputation.model_validate(earned)
    return found


def weigher(ctx: Context) -> Callable[[Gene], float]:
    return reputation.weigher(lambda: reputations(ctx))


def share(ctx: Context) -> None:
    own = {} if ctx.info.private else reputation.reputations(ctx.memory.genes.values(), now())
    ctx.cache.set_field(KEY, str(ctx.info.id), {node: each.model_dump() for node, each in own.items()}, KEPT)


def withdraw(cache: Cache, repository: int) -> None:
    cache.delete_field(KEY, str(repository))
