"""The job of a gene's origin: record how its copies did, assign canary slots, and pass on revocations."""

from collections.abc import Mapping, Sequence

from bot.drivers.app.cases import closing
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, MINUTE
from bot.features.sharing import copy_reports, rollout_throttle, sources, tracking
from bot.kernel import learning, rollout, sharing
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.events import RolledOut
from bot.kernel.memory.store import Draft
from bot.kernel.rollout import Standing
from bot.queue import Job, Priority

PUSHES_A_MINUTE = 6
"""GitHub's recommended limit. Past it, a promoted gene's outcomes wait, to share a commit."""


def step(ctx: Context) -> None:
    held = copy_reports.read(ctx, "copies")
    live = [name for name in held if ctx.memory.genes[name].state != "revoked"]
    busy = ctx.cache.hits(ctx.key("heard"), MINUTE) >= PUSHES_A_MINUTE
    due = [name for name in live if not (busy and _can_wait(ctx.memory.genes[name], held[name]))]
    if due != live:
        ctx.enqueue("copies", Priority.BACKGROUND, MINUTE / PUSHES_A_MINUTE)
    if ctx.write("Hear from other repositories", lambda draft: _hear(ctx, draft, due, held)):
        ctx.cache.hit(ctx.key("heard"), MINUTE)
    for name, reports in held.items():
        gene = ctx.memory.genes[name]
        if gene.state == "revoked":
            closing.recall(ctx, name, f"gene {name} was revoked: {gene.history[-1].reason}")
        for standing in reports:
            _answer(ctx, gene, standing)
    tracking.update(ctx, held)


def _can_wait(gene: Gene, reports: Sequence[Standing]) -> bool:
    return gene.state == "promoted" and all(o.result == "success" for each in reports for o in each.outcomes)


def _hear(ctx: Context, draft: Draft, names: Sequence[str], held: Mapping[str, Sequence[Standing]]) -> bool:
    here = sources.party(ctx)
    for name in names:
        readers = {sources.alias(ctx, s.party.id): s for s in held[name] if not sharing.barred(here, s.party)}
        gene = draft.memory.find(name)
        outcomes = (
            outcome
            for alias, standing in readers.items()
            for outcome in rollout.news(
                gene, standing, here, alias, trusted=ctx.config.trusts(standing.party.name)
            )
        )
        for outcome in sorted(outcomes, key=lambda outcome: outcome.at):
            learning.credit(draft, name, outcome.model_copy(update={"at": draft.now}))
        if draft.memory.find(name).state == "candidate":
            last = draft.memory.rollout(name)
            if (places := rollout.canaries(last.canaries, readers, draft.now)) != last.canaries:
                draft.record(RolledOut(**dict(last) | {"canaries": places}))
    return bool(draft.events)


def _answer(ctx: Context, gene: Gene, standing: Standing) -> None:
    holder, put = standing.party.id, ctx.services.jobs.put
    if gene.state == "revoked" and not standing.revoked:
        args = {"origin": ctx.info.id, "gene": standing.gene}
        put(Job("recall", ctx.installation, holder, args, Priority.RED_DEFAULT_BRANCH))
        return
    places = ctx.memory.rollout(gene.id).canaries
    due = (
        gene.state != "candidate" or sources.alias(ctx, holder) in places or rollout.is_stalled(gene, places)
    )
    keys = standing.waiting if due else ()
    if gene.state == "promoted" and ctx.cache.add(ctx.key(f"promoted:{gene.id}:{holder}"), True, 30 * DAY):
        keys += standing.shown
    for key in keys:
        job = Job("turn", ctx.installation, holder, {"key": key}, Priority.RED_PULL_REQUEST)
        put(job, rollout_throttle.turn(ctx.cache, holder, key))
