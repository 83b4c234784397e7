"""Looks for a fix among the peers' genes."""

import logging
from collections.abc import Iterable, Sequence
from itertools import islice

from bot.drivers.app.context import Context
from bot.drivers.app.services import MINUTE, now
from bot.drivers.app.subject import Subject
from bot.features.peers import inbox, outbox, peer_reputation
from bot.features.peers.inbox import Inbox
from bot.kernel.learning import NotLearned
from bot.kernel.memory.log import json_hash
from bot.kernel.repair import Problem
from bot.kernel.rewrite import Example
from bot.network.assets import MOST_SIGNALS, Query, SentGene
from bot.network.client import Call
from bot.network.envelope import Refused
from bot.network.keys import node_of
from bot.network.packing import unpack
from bot.network.reputation import Reputation
from bot.queue import Job
from bot.settings import Peer
from bot.sources.replay import first_fix

log = logging.getLogger(__name__)

SECONDS = 3
"""How long to wait for all the peers together."""
ASK_AGAIN = 10 * MINUTE
MOST_GENES = 5


def fetch(ctx: Context, subject: Subject, problem: Problem) -> bool:
    """Copy into quarantine one gene that gives a fix, from the peer with the best reputation that has one."""
    wanted = [signal.fingerprint for signal in problem.failure.signals if signal.kind != "infra"][
        :MOST_SIGNALS
    ]
    peers = _unmuted(ctx) if ctx.settings.evo_peers and wanted else []
    if not peers:
        return False
    if subject.is_repair:
        job = Job("subject", ctx.installation, ctx.info.id, {"key": subject.key}, subject.priority)
        inbox.await_gene(ctx.cache, wanted, job)
    if _take_one(ctx, peers, wanted, problem):
        return True
    return _take_one(ctx, [] if ctx.info.private else _ask(ctx, peers, wanted), wanted, problem)


def _unmuted(ctx: Context) -> list[Peer]:
    known = peer_reputation.reputations(ctx)
    weights = {peer: known.get(peer.key, Reputation()).weight for peer in ctx.settings.evo_peers}
    return sorted(filter(weights.get, weights), key=lambda peer: -weights[peer])


def _ask(ctx: Context, peers: Sequence[Peer], wanted: Sequence[str]) -> list[Peer]:
    """Query the peers, and return those that had genes for these signals."""
    cache, query, calls, helpful = ctx.services.cache, Query(signals=tuple(sorted(wanted))), [], []
    for peer in peers:
        asked = f"peers:{peer.key}:asked:{json_hash(query.signals)}"
        if not cache.get(asked) and not cache.get(outbox.down(peer)):
            calls.append((asked, Call(node_of(ctx.settings), peer, "fetch", [query], SECONDS)))
    for asked, call in calls:
        try:
            if Inbox(cache, call.peer.key).publish(call.genes()):
                helpful.append(call.peer)
            cache.set(asked, True, ASK_AGAIN)
        except Refused as refusal:
            log.warning("fetch from the peer %s failed: %s", call.peer.key[:12], refusal)
            cache.set(outbox.down(call.peer), True, outbox.RETRY_SECONDS)
    return helpful


def _take_one(ctx: Context, peers: Iterable[Peer], wanted: Sequence[str], problem: Problem) -> bool:
    return any(
        _take(ctx, peer, gene, problem)
        for peer in peers
        for gene in islice(Inbox(ctx.cache, peer.key).genes.answering(wanted), MOST_GENES)
    )


def _take(ctx: Context, peer: Peer, gene: SentGene, problem: Problem) -> bool:
    """Copy a peer's gene if it gives a fix, with only its proven patches.

    Its strategy is dropped: a writer approves a diff, and not text that would steer the model.
    """
    proved = tuple(capsule for capsule in gene.capsules if capsule.proof != "unproven")
    try:
        arrival = unpack(
            gene.model_copy(update={"capsules": proved, "strategy": "", "fixer": None}), peer.key, now()
        )
        examples = [Example(each.change, each.failure) for each in reversed(arrival.evidence.values())]
        if first_fix(examples, problem):
            return ctx.write("Take a peer's gene", lambda draft: arrival.keep(draft, ctx.secrets)) is not None
    except (Refused, NotLearned) as refusal:
        log.info("passed over a gene of the peer %s: %s", peer.key[:12], refusal)
    return False
