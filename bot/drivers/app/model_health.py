"""Waits out a model that gives no reply, and says so when that lasts."""

from contextlib import suppress
from datetime import datetime, timedelta

from pydantic import BaseModel

from bot.agent import ServerFault
from bot.drivers.app import notes
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.github import Gone
from bot.kernel.memory.cases import CaseRecord
from bot.queue import Cache

NAME = "model-outage"
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=30), timedelta(minutes=15)
LONGEST_RETRY_AFTER = timedelta(hours=6)
LASTING = timedelta(minutes=30)


class Outage(BaseModel, frozen=True):
    """The faults since the model last answered."""

    since: datetime
    last: datetime
    failures: int
    reason: str
    retry: datetime


def outage(cache: Cache, key: str = NAME) -> Outage | None:
    """Given the App's own cache, this is the outage of the whole deployment."""
    return Outage.model_validate(kept) if (kept := cache.get(key)) else None


def outage_for(ctx: Context, case: CaseRecord) -> Outage | None:
    """Each case waits by itself, since a server may refuse one request and take the rest."""
    return outage(ctx.cache, _key(ctx, case))


def failed(ctx: Context, case: CaseRecord, fault: ServerFault) -> Outage:
    _extend(ctx.services.cache, NAME, fault)
    ctx.services.metrics.count("model_faults")
    return _extend(ctx.cache, _key(ctx, case), fault)


def tell_if_lasting(ctx: Context, found: Outage, fault: ServerFault) -> None:
    """A fault that needs a person is told once it repeats, and any other after half an hour."""
    if found.last - found.since >= LASTING or (found.failures > 1 and not fault.passing):
        text = notes.render("model_outage.md", reason=found.reason, since=f"{found.since:%Y-%m-%d %H:%M}")
        with suppress(Gone):  # The repository has no issues.
            notes.announce(ctx, NAME, "Evo cannot reach the model", text, found.since.isoformat())


def answered(ctx: Context, case: CaseRecord) -> None:
    ctx.services.cache.delete(NAME)
    ctx.cache.delete(_key(ctx, case))


def withdraw_notice(ctx: Context) -> None:
    notes.withdraw(ctx, NAME, notes.render("mended.md"))


def _extend(cache: Cache, key: str, fault: ServerFault) -> Outage:
    earlier, at = outage(cache, key), now()
    failures = earlier.failures if earlier else 0
    backoff = min(FIRST_WAIT * 2 ** min(failures, 10), LONGEST_WAIT)
    wait = max(backoff, min(timedelta(seconds=fault.retry_after), LONGEST_RETRY_AFTER))
    since = earlier.since if earlier else at
    found = Outage(since=since, last=at, failures=failures + 1, reason=str(fault), retry=at + wait)
    cache.set(key, found.model_dump(mode="json"), DAY)
    return found


def _key(ctx: Context, case: CaseRecord) -> str:
    return ctx.key(f"{NAME}:{case.id}")
