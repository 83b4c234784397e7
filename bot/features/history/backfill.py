"""Learns from the history that GitHub still holds, oldest first, a batch at a time. It opens nothing."""

import time
from collections.abc import Iterator
from datetime import timedelta

from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY
from bot.features.history import solidify
from bot.features.history.findings import Findings
from bot.features.history.sources import Sources
from bot.features.history.teacher import Teacher
from bot.features.history.timeline import DAYS, Timeline, rest_needed
from bot.kernel.memory.events import Backfilled
from bot.kernel.memory.store import Draft, Store
from bot.queue import Later, Priority

BATCH_SECONDS = 20.0
"""A batch is one commit to the store, and the longest that a backfill keeps other jobs waiting."""


def batches(
    sources: Sources, store: Store, teacher: Teacher, days: int, *, again: bool = False
) -> Iterator[Backfilled]:
    """Run a backfill from its saved position, and yield its progress after each batch."""
    started, last = store.clock().replace(microsecond=0), store.read().backfill
    since = started - timedelta(days=days)
    if last is None or (last.finished and (again or since < last.since)):
        last = Backfilled(since=since, through=since)
    elif last.finished:
        last = Backfilled(since=last.since, through=last.through)
    timeline = Timeline(sources, last.through, resume=last.cursors)
    progress = last.model_copy(update={"total": last.done + len(timeline)})
    while True:
        findings, done = _read_batch(timeline, sources)
        update = {
            "through": timeline.next_moment or started,
            "cursors": timeline.cursors,
            "done": progress.done + done,
            "finished": not timeline,
        }
        progress = _keep(store, teacher, sources, findings, progress.model_copy(update=update))
        yield progress
        if progress.finished:
            return


def start(ctx: Context) -> Backfilled | None:
    """Queues a backfill of the whole history, or the rest of one. Returns how far the last one came."""
    ctx.enqueue("backfill", Priority.BACKGROUND, again=True)
    return ctx.memory.backfill


def resume(ctx: Context) -> None:
    """Queue the next batch of an unfinished backfill, in case Redis has lost its job."""
    if (last := ctx.memory.backfill) and not last.finished:
        ctx.enqueue("backfill", Priority.BACKGROUND)


def step(ctx: Context, *, again: bool = False) -> Backfilled | None:
    """Read one batch, and queue the next as another job so that red checks can go first."""
    last, read = ctx.memory.backfill, ctx.key("backfilled")
    finished = last.finished if last else ctx.cache.get(read)
    if not ctx.tip or (finished and not again):
        return last
    if seconds := rest_needed(ctx.repo):
        raise Later(seconds, "backfill leaves the rest of the rate limit to other work")
    progress = next(batches(solidify.sources_of(ctx), ctx.store, solidify.teacher_of(ctx), DAYS, again=again))
    ctx.memory = ctx.store.read()
    if progress.finished:
        ctx.cache.set(read, True, 30 * DAY)
    else:
        ctx.enqueue("backfill", Priority.BACKGROUND)
    return progress


def _read_batch(timeline: Timeline, sources: Sources) -> tuple[Findings, int]:
    findings, left, end = Findings(), len(timeline), time.monotonic() + BATCH_SECONDS
    while timeline:
        findings.add(timeline.advance())
        if time.monotonic() >= end or rest_needed(sources.repo):
            break
    return findings, left - len(timeline)


def _keep(
    store: Store, teacher: Teacher, sources: Sources, findings: Findings, progress: Backfilled
) -> Backfilled:
    """Store a batch's lessons and its progress in one commit, so neither is lost without the other."""
    tip = sources.clone.tree(sources.clone.heads[sources.branches[0]])

    def decide(draft: Draft) -> Backfilled:
        learned = len(teacher.teach(draft, findings, tip).learned)
        event = progress.model_copy(update={"learned": progress.learned + learned})
        # A history that was read in one go and taught nothing is not worth a commit, or a new branch.
        if draft.events or not all(each.finished for each in (event, draft.memory.backfill) if each):
            draft.record(event)
        return event

    return store.write("Learn from history", decide)
