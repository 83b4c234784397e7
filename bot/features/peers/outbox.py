"""Messages that wait to be sent to a peer, by a job that holds no repository's lock."""

import logging
from collections.abc import Iterator, Sequence
from http import HTTPStatus

from bot.drivers.app.services import MINUTE, Services
from bot.features.peers.catalogue import KEPT, Catalogue
from bot.kernel.memory.assets import Record
from bot.network.assets import Addressed, Report, Revocation
from bot.network.client import Call
from bot.network.envelope import MESSAGE_BYTES, Kind, Refused
from bot.network.keys import node_of
from bot.queue import Job, Later
from bot.settings import Peer

log = logging.getLogger(__name__)

SECONDS, RETRY_SECONDS = 10, MINUTE
BATCH_BYTES, BATCH_ASSETS = MESSAGE_BYTES // 2, 1000
URGENCY: tuple[Kind, ...] = ("revoke", "report", "publish")
HOPELESS = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def put(services: Services, peer: Peer, kind: Kind, assets: Sequence[Addressed]) -> None:
    """Queue messages for a peer. A gene is queued by its address, so a withdrawn one is never sent."""
    if assets:
        waiting = {a.address: None if kind == "publish" else a.model_dump(mode="json") for a in assets}
        services.cache.set_fields(_key(peer, kind), waiting, KEPT)
        services.jobs.put(Job("outbox", 0, 0, {"key": peer.key}))


def send(services: Services, key: str) -> None:
    for peer in (peer for peer in services.settings.evo_peers if peer.key == key):
        if services.cache.get(down(peer)):
            raise Later(RETRY_SECONDS, "the peer did not answer a moment ago")
        for kind in URGENCY:
            waiting = services.cache.fields(_key(peer, kind))
            for batch in _batches(services, kind, waiting):
                _deliver(services, peer, kind, list(filter(None, batch.values())))
                for address in batch:
                    if services.cache.field(_key(peer, kind), address) == waiting[address]:
                        services.cache.delete_field(_key(peer, kind), address)


def down(peer: Peer) -> str:
    """Return the Redis key that marks the peer as down."""
    return f"peers:{peer.key}:down"


def _key(peer: Peer, kind: Kind) -> str:
    return f"peers:{peer.key}:outbox:{kind}"


def _batches(
    services: Services, kind: Kind, waiting: dict[str, object]
) -> Iterator[dict[str, Record | None]]:
    batch: dict[str, Record | None] = {}
    size, published, model = 0, Catalogue(services.cache), Report if kind == "report" else Revocation
    for address, value in waiting.items():
        asset = published.get(address) if kind == "publish" else model.model_validate(value)
        length = len(asset.model_dump_json().encode()) if asset else 0
        if batch and (size + length > BATCH_BYTES or len(batch) == BATCH_ASSETS):
            yield batch
            batch, size = {}, 0
        batch[address], size = asset, size + length
    if batch:
        yield batch


def _deliver(services: Services, peer: Peer, kind: Kind, assets: Sequence[Record]) -> None:
    try:
        if assets:
            Call(node_of(services.settings), peer, kind, assets, SECONDS).wait()
    except Refused as refusal:
        log.warning("%s to the peer %s failed: %s", kind, peer.key[:12], refusal)
        if refusal.status not in HOPELESS:
            services.cache.set(down(peer), True, RETRY_SECONDS - 1)
            raise Later(RETRY_SECONDS, str(refusal)) from refusal
