"""What a repository does when the origin of one of its copies calls."""

from bot.drivers.app import notes, routing
from bot.drivers.app.cases import closing
from bot.drivers.app.context import Context
from bot.kernel import copies
from bot.kernel.memory.assets import Gene, Origin
from bot.kernel.memory.cases import CaseRecord


def turn(ctx: Context, key: str) -> None:
    """The subject may have its fix now. If it no longer wants one, its place goes to the next."""
    ctx.cache.delete_field(ctx.key("waiting"), key)
    routing.subject(ctx, key)


def recall(ctx: Context, origin: int, gene: str, node: str = "") -> None:
    """Only the origin's own job queues this. The reason stays there, since it may be private by now."""
    source = Origin(repository_id=origin, gene=gene, node=node)
    ctx.write("Revoke a copy", lambda draft: copies.revoke(draft, source, "it was revoked at its origin"))
    for copy in (*copies.of(ctx.memory, source), *copies.echoes(ctx.memory, source)):
        closing.recall(ctx, copy.id, f"gene {copy.id} was revoked at its origin")
        for case in ctx.memory.cases.values():
            if copy.id in case.genes:
                _warn(ctx, copy, case)


def _warn(ctx: Context, gene: Gene, case: CaseRecord) -> None:
    """A merged fix may have to be undone, and a diff that was only shown should not be taken now."""
    text = notes.render("installation/recalled.md", gene=gene, case=case)
    if case.result in ("merged", "applied") and case.pull:
        notes.say(ctx, case.pull, f"recalled-{gene.id}", text)
    elif case.result == "suggested" and ctx.memory.cases_of(case.subject)[-1] == case:
        if case.thread:
            notes.say(ctx, case.thread, case.subject, text, first=False)
        else:
            notes.withdraw(ctx, case.subject, text)
