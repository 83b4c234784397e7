"""The commands that change what Evo knows or may do: `learn`, `revoke`, `pause`, `resume` and `backfill`."""

from bot.drivers.app import genes, notes
from bot.drivers.app.cases import closing, govern
from bot.drivers.app.subject import Declined
from bot.features.commands import installation
from bot.features.commands.request import Request
from bot.features.history import backfill as history
from bot.features.history import solidify
from bot.kernel import learning
from bot.kernel.memory.events import Paused, Resumed
from bot.kernel.text import Markdown


def learn(request: Request) -> Markdown:
    if request.pull is None:
        raise Declined("give it on the pull request that holds the fix")
    return notes.render("commands/learned.md", genes=solidify.merged(request.ctx, request.pull, vouched=True))


def revoke(request: Request) -> Markdown:
    ctx = request.ctx
    gene, reason = genes.find(ctx, request.command.argument), f"{request.comment.author.login} revoked it"
    ctx.write(
        "Revoke a gene",
        lambda draft: learning.move(draft, draft.memory.gene(gene.id) or gene, "revoked", reason),
    )
    closed = closing.recall(ctx, gene.id, f"gene {gene.id} was revoked")
    merged = [
        case.pull
        for case in ctx.memory.cases.values()
        if gene.id in case.genes and case.result in ("merged", "applied")
    ]
    tracked = installation.track_revocation(request, gene)
    return notes.render(
        "commands/revoked.md", gene=gene, closed=closed, merged=list(filter(None, merged)), tracked=tracked
    )


def pause(request: Request) -> Markdown:
    if not request.ctx.memory.paused:
        request.ctx.record("Pause", Paused(reason=f"{request.comment.author.login} asked for it"))
    return notes.render("commands/paused.md", paused=True)


def resume(request: Request) -> Markdown:
    """End a pause, including the one that follows a run of failures."""
    request.ctx.record("Resume", Resumed(reason=f"{request.comment.author.login} asked for it"))
    govern.release(request.ctx)
    return notes.render("commands/paused.md", paused=False)


def backfill(request: Request) -> Markdown:
    history.start(request.ctx)
    return notes.render("commands/backfill.md")
