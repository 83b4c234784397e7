"""When a borrowed fix may go out: among three canaries or after promotion, and within GitHub's limits."""

import time

from bot.drivers.app.cases.govern import Held
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, HOUR, MINUTE
from bot.drivers.app.subject import Declined, Subject
from bot.features.sharing import sources
from bot.kernel import sharing
from bot.kernel.lifecycle import CANARIES
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord
from bot.queue import Cache

BURST, BURST_SECONDS = 10, 30
SPELL, SPELL_SECONDS = 60, 20 * MINUTE
"""GitHub lets an installation create 80 things a minute and 500 an hour. A fix makes two."""


def admit(ctx: Context, subject: Subject, case: CaseRecord, genes: tuple[Gene, ...], *, pushes: bool) -> None:
    """Delay a borrowed fix until a canary slot is free and GitHub's limits allow it.

    Commands skip the wait.
    """
    borrowed = [gene for gene in genes if sharing.home(gene)]
    if case.asked or not borrowed:
        return
    for gene in borrowed:
        if pushes and not _has_place(ctx, gene):
            ctx.cache.set_field(ctx.key("waiting"), subject.key, gene.id, 30 * DAY)
            reason = f"gene {gene.id} is a candidate, which at most {CANARIES} repositories may try"
            # The origin calls back. A hold would also be looked at by every sweep, for weeks.
            raise Held(reason) if case.branch in ctx.clone.heads else Declined(reason)
    ctx.cache.delete_field(ctx.key("waiting"), subject.key)
    limit = ctx.repo.rate_limit
    scarce = limit.reset - time.time() if limit and limit.remaining < limit.limit / 5 else 0
    if (seconds := max(scarce, turn(ctx.cache, ctx.info.id, subject.key))) > 0:
        ctx.enqueue("subject", subject.priority, seconds, key=subject.key)
        raise Held("fixes from other repositories are paced, to stay within GitHub's limits")


def turn(cache: Cache, repository: int, subject: str) -> float:
    """Reserve a time for the subject's fix on the first call, and return the seconds until then."""
    key = f"{repository}:turn:{subject}"
    if (start := cache.get(key)) is None:
        start = int(time.time()) // BURST_SECONDS * BURST_SECONDS
        while True:
            if cache.hit(f"pace:spell:{start // SPELL_SECONDS}", DAY, key) > SPELL:
                start += SPELL_SECONDS - start % SPELL_SECONDS
            elif cache.hit(f"pace:burst:{start}", DAY, key) > BURST:
                start += BURST_SECONDS
            else:
                break
        cache.set(key, start, start - time.time() + HOUR)
    return max(float(start) - time.time(), 0)


def _has_place(ctx: Context, gene: Gene) -> bool:
    """Whether this repository may try the gene: it is promoted, or we hold a canary slot.

    The origin assigns the slots and keeps them in its store, so no race or wipe of Redis adds one.
    """
    if not gene.in_quarantine or gene.copied_from is None:
        return True
    if source := sources.source(ctx, gene.copied_from.repository_id):
        with sources.excused():
            original = source.memory.find(gene.copied_from.gene)
            places = source.memory.rollout(original.id).canaries
            return original.state == "promoted" or sources.alias(source, ctx.info.id) in places
    return False
