"""Reports how copies of peers' genes did, and revokes them when their origin does."""

from bot.drivers.app.context import Context
from bot.features.peers import outbox
from bot.features.peers.catalogue import KEPT
from bot.features.peers.inbox import Inbox
from bot.features.sharing.copy_handlers import recall
from bot.kernel.memory.assets import Gene
from bot.network.assets import Addressed, Report
from bot.settings import Peer


def apply_revocations(ctx: Context, peer: Peer) -> None:
    """Revoke the copies of genes that the peer has revoked.

    The copies are registered first, so that a revocation arriving a moment later still wakes this job.
    """
    inbox, held = Inbox(ctx.cache, peer.key), _held(ctx, peer)
    if held:
        inbox.hold(ctx.installation, ctx.info.id, held)
    for source in filter(inbox.is_revoked, held):
        done = ctx.key(f"recalled:{peer.key}:{source.address}")
        if not ctx.cache.get(done) or any(gene.state != "revoked" for gene in held[source]):
            recall(ctx, source.repository_id, source.gene, peer.key)
            ctx.cache.set(done, True, 10 * KEPT)


def report(ctx: Context, peer: Peer) -> None:
    """Tell the peer each copy's latest result, with no repository, case or log."""
    told, reports = ctx.cache.get(key := ctx.key(f"reported:{peer.key}"), {}), []
    for source, genes in {} if ctx.info.private else _held(ctx, peer).items():
        outcomes = sorted(
            (o for gene in genes for o in gene.outcomes if not o.repository), key=lambda o: o.at
        )
        if outcomes and source.repository_id:
            passed = outcomes[-1].result == "success"
            reports.append(Report(**dict(source), result="success" if passed else "failure"))
    outbox.put(
        ctx.services, peer, "report", [each for each in reports if told.get(each.address) != each.result]
    )
    ctx.cache.set(key, {each.address: each.result for each in reports}, KEPT)


def _held(ctx: Context, peer: Peer) -> dict[Addressed, list[Gene]]:
    held: dict[Addressed, list[Gene]] = {}
    for gene in ctx.memory.genes.values():
        if (source := gene.copied_from) and source.node == peer.key:
            address = Addressed.model_construct(gene=source.gene, repository_id=source.repository_id)
            held.setdefault(address, []).append(gene)
    return held
