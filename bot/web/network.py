"""POST /network/...: what the listed peers may ask and tell. Anyone else learns nothing."""

import json
import logging
from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import islice

from flask import Blueprint, Response, request
from redis import Redis

from bot.features.peers import inbox
from bot.features.peers.catalogue import Catalogue, size_of
from bot.network.assets import Query, Report, Revocation, SentGene
from bot.network.envelope import FRESH, MESSAGE_BYTES, NODE_HEADER, Envelope, Kind, Refused, receive, seal
from bot.network.keys import node_of
from bot.queue import Cache
from bot.settings import Settings
from bot.web.webhook import discard_body

log = logging.getLogger(__name__)

REQUESTS_A_MINUTE = 300
MOST_GENES = 5


def blueprint(settings: Settings, redis: Redis) -> Blueprint:
    """With no peers it has no routes, and no key is made."""
    routes = Blueprint("network", __name__)
    if not settings.evo_peers:
        return routes
    node, cache, listed = node_of(settings), Cache(redis), {peer.key for peer in settings.evo_peers}

    @routes.post("/network/<any(publish, fetch, report, revoke):kind>")
    def exchange(kind: Kind) -> Response:
        sender, now = request.headers.get(NODE_HEADER, ""), datetime.now(UTC)
        if sender not in listed:
            discard_body()
            return _text(f"{NODE_HEADER} does not name a peer of this deployment.", HTTPStatus.FORBIDDEN)
        try:
            envelope = receive(_read(), kind, sender=sender, recipient=node.key, now=now)
            _admit(cache, envelope)
            if kind != "fetch":
                _keep(cache, envelope)
                return _text("Accepted.", HTTPStatus.ACCEPTED)
            genes = [] if settings.evo_paused else list(_answers(cache, envelope))
        except Refused as refusal:
            log.warning("refused an envelope in the name of the peer %s: %s", sender[:12], refusal)
            return _text(f"The envelope is refused: {refusal}.", refusal.status)
        answer = seal(node, "answer", genes, now, to=sender, nonce=envelope.nonce)
        return Response(json.dumps(answer, ensure_ascii=False), mimetype="application/json")

    return routes


def _read() -> bytes:
    if (request.content_length or 0) <= MESSAGE_BYTES:
        request.max_content_length = MESSAGE_BYTES + 1  # A chunked body is cut there.
        if len(body := request.get_data(cache=False)) <= MESSAGE_BYTES:
            return body
    discard_body()
    raise Refused(f"it is larger than {MESSAGE_BYTES // 10**6} MB", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def _admit(cache: Cache, envelope: Envelope) -> None:
    """A nonce is remembered for as long as its envelope could pass for fresh."""
    if not cache.add(f"peers:{envelope.sender}:nonce:{envelope.nonce}", True, 2 * FRESH.total_seconds() + 1):
        raise Refused("it is replayed: this node has seen it before", HTTPStatus.CONFLICT)
    if cache.hit(f"peers:{envelope.sender}:requests", 60) > REQUESTS_A_MINUTE:
        raise Refused(f"a peer may send {REQUESTS_A_MINUTE} a minute", HTTPStatus.TOO_MANY_REQUESTS)


def _keep(cache: Cache, envelope: Envelope) -> None:
    box = inbox.Inbox(cache, envelope.sender)
    match envelope.kind:
        case "publish":
            inbox.wake(cache, box.publish(envelope.holding(SentGene)))
        case "report":
            box.report(envelope.holding(Report))
        case "revoke":
            box.revoke(envelope.holding(Revocation))


def _answers(cache: Cache, envelope: Envelope) -> Iterator[SentGene]:
    wanted, size = {signal for query in envelope.holding(Query) for signal in query.signals}, 0
    for gene in islice(Catalogue(cache).answering(wanted), MOST_GENES):
        if (size := size + size_of(gene)) <= MESSAGE_BYTES // 2:
            yield gene


def _text(line: str, status: int) -> Response:
    return Response(f"{line}\n", status, mimetype="text/plain")
