"""One comment at the origin that says how a gene stands in each repository."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta

from bot.drivers.app import notes
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.features.sharing import copy_reports, sources
from bot.github import Forbidden, Gone, NotFound
from bot.kernel import sharing
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.log import json_hash
from bot.kernel.rollout import Standing
from bot.kernel.sharing import Party
from bot.kernel.text import Markdown
from bot.queue import Job, Priority

FOLLOWED = timedelta(days=7)
"""After this long, only a revocation changes the comment."""
MOST_ROWS = 150


def name_of(gene: Gene) -> str:
    return f"spread-{gene.id}"


def offer(ctx: Context, gene: Gene) -> None:
    """Ask every other repository to look for the gene's failure."""
    here = sources.party(ctx)
    for info in ctx.services.app.repositories(ctx.installation):
        if info.id != here.id:
            other = Party(id=info.id, name=info.full_name, private=info.private)
            note = "it is archived" if info.archived else sharing.barred(here, other)
            standing = Standing(
                party=other, gene=gene.id, at=now(), stage="skipped" if note else "queued", note=note or ""
            )
            copy_reports.post(ctx, here.id, "offers", standing)
            if not note:
                args = {"origin": here.id, "gene": gene.id, "signals": [c.fingerprint for c in gene.causes]}
                ctx.services.jobs.put(
                    Job("offer", ctx.installation, info.id, args, Priority.RED_PULL_REQUEST)
                )


def update(ctx: Context, held: Mapping[str, Sequence[Standing]]) -> None:
    """Update each gene's tracking comment. A revocation with no thread gets an issue, if it affects a fix."""
    offers = copy_reports.read(ctx, "offers")
    for gene in filter(None, map(ctx.memory.genes.get, {*held, *ctx.memory.rollouts})):
        last, reports = ctx.memory.rollout(gene.id), held.get(gene.id, ())
        if gene.state == "revoked":
            if reports and (last.thread or any(each.closed or each.merged for each in reports)):
                _tell(ctx, gene, last.thread, render(ctx, gene))
        elif last.thread and last.asked and now() - last.asked < FOLLOWED:
            if gene.id not in offers:  # Redis was wiped.
                offer(ctx, gene)
            _tell(ctx, gene, last.thread, render(ctx, gene))


def render(ctx: Context, gene: Gene) -> Markdown:
    here, rows = sources.party(ctx), _rows(ctx, gene)
    named = [row for row in rows if not sharing.barred(row.party, here)]
    hidden = [row for row in rows if sharing.barred(row.party, here)]
    return notes.render(
        "installation/revoked.md" if gene.state == "revoked" else "installation/spread.md",
        gene=gene,
        rows=named[:MOST_ROWS],
        more=len(named[MOST_ROWS:]),
        hidden=hidden,
        stages=Counter(row.stage for row in hidden),
        site=ctx.info.url.removesuffix(ctx.info.full_name),
    )


def _rows(ctx: Context, gene: Gene) -> list[Standing]:
    """Return one row for each repository: its copy's report, or else its answer to `/evo spread`."""
    rows = {row.party.id: row for row in copy_reports.read(ctx, "copies").get(gene.id, ())}
    for row in copy_reports.read(ctx, "offers").get(gene.id, ()) if gene.state != "revoked" else ():
        known = rows.get(row.party.id)
        if known is None or (known.stage, known.note) == ("skipped", ""):
            rows[row.party.id] = row
    return sorted(rows.values(), key=lambda row: (row.stage == "skipped", row.party.name.lower()))


def _tell(ctx: Context, gene: Gene, thread: int | None, text: Markdown) -> None:
    key, said = ctx.key(f"told:{gene.id}"), json_hash([thread, str(text)])
    if ctx.cache.get(key) != said:
        with suppress(Forbidden, Gone, NotFound):  # The thread is locked or gone, or there are no issues.
            if thread:
                notes.say(ctx, thread, name_of(gene), text)
            else:
                notes.announce(ctx, name_of(gene), f"Gene {gene.id} was revoked", text, gene.id)
        ctx.cache.set(key, said, 30 * DAY)
