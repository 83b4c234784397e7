"""Publishes a repository's promoted genes, records how they did for peers, and sends revocations."""

import logging
from collections.abc import Iterator, Sequence
from datetime import timedelta

from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.features.peers import outbox
from bot.features.peers.catalogue import KEPT, Catalogue, size_of
from bot.features.peers.inbox import Inbox
from bot.kernel import learning
from bot.kernel.memory.assets import Gene, Outcome
from bot.kernel.memory.log import json_hash
from bot.kernel.memory.store import Draft
from bot.network.assets import Revocation, SentGene
from bot.network.packing import pack
from bot.queue import Cache

log = logging.getLogger(__name__)

GENE_BYTES = 1_000_000
ONE_VOICE_IN = timedelta(hours=1)
PUBLISHER_FOR = 180 * DAY


def is_publishing(ctx: Context) -> bool:
    return ctx.config.enabled and ctx.config.publish and not ctx.info.private


def publish(ctx: Context, everything: bool) -> None:
    """Send peers the genes and revocations that have changed, or all of them with `everything`."""
    cache, catalogue = ctx.services.cache, Catalogue(ctx.cache)
    own = [gene for gene in ctx.memory.genes.values() if not gene.copied_from]
    promoted = [gene for gene in own if gene.state == "promoted" and gene.teachers and is_publishing(ctx)]
    if is_publishing(ctx):
        cache.set(f"peers:publisher:{ctx.info.id}", ctx.installation, PUBLISHER_FOR)
    # One that has stopped publishing still revokes what it published before.
    owes = not ctx.info.private and cache.get(f"peers:publisher:{ctx.info.id}")
    revoked = _revoked_names(ctx, own) if owes else []
    state = {gene.id: json_hash([c.evidence for c in gene.teachers]) for gene in promoted}
    state |= dict.fromkeys(revoked, "revoked")
    told = {} if everything else ctx.cache.get(ctx.key("published"), {})
    withdraw(cache, ctx.info.id, but=[gene.id for gene in promoted])
    genes = list(_packed(ctx, [gene for gene in promoted if told.get(gene.id) != state[gene.id]]))
    catalogue.add(genes)
    revocations = [Revocation(gene=n, repository_id=ctx.info.id) for n in revoked if told.get(n) != "revoked"]
    for peer in ctx.settings.evo_peers:
        outbox.put(ctx.services, peer, "revoke", revocations)
        outbox.put(ctx.services, peer, "publish", genes)
    ctx.cache.set(ctx.key("published"), state, KEPT)


def withdraw(cache: Cache, repository: int, but: Sequence[str] = ()) -> None:
    catalogue, kept = Catalogue(cache), {f"{repository}/{name}" for name in but}
    catalogue.remove(a for a in catalogue.addresses() if a.startswith(f"{repository}/") and a not in kept)


def record_peer_outcomes(ctx: Context) -> None:
    """Record each peer's latest result for a gene. It affects selection, and cannot revoke."""
    voices = [
        (name, Outcome(case=voice, at=now(), result=result, repository=voice, binding=False))
        for peer in ctx.settings.evo_peers
        for name, result in Inbox(ctx.cache, peer.key).reports(ctx.info.id).items()
        if (voice := f"peer-{peer.key[:12]}")
    ]

    def credit(draft: Draft) -> None:
        for name, outcome in voices:
            if (gene := draft.memory.gene(name)) and _is_news(gene, outcome):
                learning.credit(draft, name, outcome)

    if voices:
        ctx.write("Hear from peers", credit)


def _is_news(gene: Gene, outcome: Outcome) -> bool:
    said = [each for each in gene.outcomes if each.case == outcome.case][-1:]
    return gene.state == "promoted" and all(
        last.result != outcome.result and outcome.at - last.at > ONE_VOICE_IN for last in said
    )


def _revoked_names(ctx: Context, own: Sequence[Gene]) -> list[str]:
    """Return the ids of revoked genes, with the former ids by which peers may know them."""
    names = [gene.id for gene in own if gene.state == "revoked"]
    return names + [former for former, name in ctx.memory.former_names().items() if name in names]


def _packed(ctx: Context, genes: Sequence[Gene]) -> Iterator[SentGene]:
    """Pack genes for peers, with no strategy or fixer, and as many of the newest capsules as fit."""
    place = {"repository": ctx.info.full_name, "repository_id": ctx.info.id, "strategy": "", "fixer": None}
    for gene in genes:
        sent = pack(ctx.memory, gene).model_copy(update=place)
        while sent.capsules and size_of(sent) > GENE_BYTES:
            sent = sent.model_copy(update={"capsules": sent.capsules[1:]})
        if sent.capsules:
            yield sent
        else:
            log.info("gene %s is not published: it is larger than %d MB", gene.id, GENE_BYTES // 10**6)
