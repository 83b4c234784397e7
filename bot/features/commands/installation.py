"""The commands that reach across the installation: `spread`, and parts of `revoke` and `apply`."""

from contextlib import suppress

from bot.drivers.app import notes
from bot.drivers.app.services import now
from bot.drivers.app.subject import Declined
from bot.features.commands.request import Request
from bot.features.sharing import copy_reports, inheritance, sources, tracking
from bot.github import Gone, NotFound
from bot.kernel import sharing
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.events import RolledOut
from bot.kernel.text import Markdown


def spread(request: Request) -> Markdown:
    ctx = request.ctx
    gene = ctx.memory.find(request.command.argument)
    if not sources.party(ctx).offers:
        raise Declined("this repository is private, and its configuration does not set share")
    if not sharing.offered(gene):
        why = f"is {gene.state}" if gene.state not in sharing.LIVE else "holds no fix that was proved here"
        raise Declined(f"gene {gene.id} {why}")
    tracking.offer(ctx, gene)
    if thread := _follow(request, gene):
        return notes.render("installation/tracked.md", gene=gene, thread=thread)
    request.status = tracking.name_of(gene)
    return tracking.render(ctx, gene)


def track_revocation(request: Request, gene: Gene) -> int | None:
    """The thread on which the revocation's reach will be listed, if the gene has copies."""
    if gene.id not in copy_reports.read(request.ctx, "copies"):
        return None
    return _follow(request, gene) or request.comment.issue


def adopt(request: Request) -> Markdown | None:
    """`/evo apply` on the issue that shows an inherited genome. On any other thread it gives `None`."""
    ctx, issue, last = request.ctx, request.issue, request.ctx.memory.inheritance
    if not (last and issue.author.login == ctx.login and inheritance.NAME in notes.names(issue.body)):
        return None
    if not last.genome or last.at.replace(microsecond=0) > request.comment.created_at:
        raise Declined("the inherited genome has changed since; read it again")
    reason = f"Inherited from {last.lineage[-1]}, and approved by {request.comment.author.login}."
    inheritance.adopt(ctx, last.genome, reason)
    ctx.repo.issues.edit(issue.number, state="closed")
    return notes.render("installation/adopted.md", generation=ctx.memory.genome.generation)


def _follow(request: Request, gene: Gene) -> int | None:
    """Track the gene on this thread. If another already tracks it, return that thread's number."""
    ctx, found = request.ctx, None
    last = ctx.memory.rollout(gene.id)
    with suppress(Gone, NotFound):
        found = last.thread if last.thread and notes.find(ctx, last.thread, tracking.name_of(gene)) else None
    news = {"thread": found or request.comment.issue, "asked": now()}
    ctx.record("Track a gene's copies", RolledOut(**dict(last) | news))
    return found
