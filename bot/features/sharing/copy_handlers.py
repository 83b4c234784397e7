"""The jobs that a gene's origin queues in the repositories that hold copies of it."""

from bot.drivers.app import notes, routing
from bot.drivers.app.cases import closing
from bot.drivers.app.context import Context
from bot.kernel import copies
from bot.kernel.memory.assets import Gene, Origin
from bot.kernel.memory.cases import CaseRecord


def turn(ctx: Context, key: str) -> None:
    """Retry a subject that was waiting for a canary slot. If it needs no fix now, the slot is freed."""
    ctx.cache.delete_field(ctx.key("waiting"), key)
    routing.subject(ctx, key)


def recall(ctx: Context, origin: int, gene: str, node: str = "") -> None:
    """Revoke the copies of a gene that its origin revoked, and close their fixes.

    Only the origin's own job queues this. Its reason is not copied, since the origin may be private by now.
    """
    source = Origin(repository_id=origin, gene=gene, node=node)
    ctx.write("Revoke a copy", lambda draft: copies.revoke(draft, source, "it was revoked at its origin"))
    for copy in (*copies.of(ctx.memory, source), *copies.echoes(ctx.memory, source)):
        closing.recall(ctx, copy.id, f"gene {copy.id} was revoked at its origin")
        for case in ctx.memory.cases.values():
            if copy.id in case.genes:
                _warn(ctx, copy, case)


def _warn(ctx: Context, gene: Gene, case: CaseRecord) -> None:
    """Warn on a revoked gene's merged fix, or withdraw its shown diff."""
    text = notes.render("installation/recalled.md", gene=gene, case=case)
    if case.result in ("merged", "applied") and case.pull:
        notes.say(ctx, case.pull, f"recalled-{gene.id}", text)
    elif case.result == "suggested" and ctx.memory.cases_of(case.subject)[-1] == case:
        if case.thread:
            notes.say(ctx, case.thread, case.subject, text, first=False)
        else:
            notes.withdraw(ctx, case.subject, text)
