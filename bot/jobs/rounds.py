"""Decides which repositories need a sweep: those that have changed, and those whose turn has come.

A round costs an installation one request for each hundred repositories, and two searches.
"""

import logging
import time
import zlib
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta

from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, MINUTE, Services, now
from bot.github import Forbidden, NotFound, Rejected
from bot.jobs.webhook_jobs import is_read
from bot.kernel.memory.log import json_hash
from bot.queue import Cache, Job

log = logging.getLogger(__name__)

SEEN, DUE = "round:seen", "round:due"
"""By repository: how it looked and since when, and the time of its next sweep."""
KEPT = 3 * DAY
LONGEST_WAIT = 50 * MINUTE
"""Between two sweeps of a repository that has unfinished work."""
OVERLAP = timedelta(minutes=30)
"""GitHub's search and its list of deliveries both run late."""


def tick(services: Services) -> None:
    for installation in services.app.installations():
        if not installation.suspended:
            services.jobs.put(Job("round", installation.id, 0))
    services.jobs.put(Job("redeliver", 0, 0))


def redeliver(services: Services) -> None:
    started, last = now(), services.cache.get("resent")
    services.app.resend_missed(is_read, datetime.fromisoformat(last) - OVERLAP if last else None)
    services.cache.set("resent", started.isoformat(), KEPT)


def welcome(services: Services, installation: int) -> None:
    with suppress(Forbidden, NotFound):
        for info in services.app.repositories(installation):
            if not info.archived:
                services.jobs.put(Job("backfill", installation, info.id))


def run(services: Services, installation: int) -> None:
    """Queue a sweep of each repository that needs one. The last fifth of the limit is left to events."""
    try:
        listed = [info for info in services.app.repositories(installation) if not info.archived]
    except (Forbidden, NotFound):  # It has been suspended or removed since the tick.
        return
    limit = services.app.rate_limit(installation)
    if not listed or (limit and limit.remaining < limit.limit / 5):
        return
    cache, started = services.cache.of(installation), time.time()
    seen, due = cache.fields(SEEN), cache.fields(DUE)
    threads = _changed_threads(services, installation, listed[0].owner)
    for info in listed:
        key = str(info.id)
        before = seen.pop(key, {})
        look = {"entry": json_hash([str(value) for value in asdict(info).values()])}
        look["thread"] = threads.get(info.full_name) or before.get("thread", "")
        changed = look.items() - before.items()
        if changed or due.get(key, 0) <= started:
            since = started if changed else before["since"]
            # The longer nothing changes, the less often unfinished work is looked at.
            wait = min((started - since) / 2, LONGEST_WAIT) - services.settings.evo_sweep_seconds
            cache.set_field(DUE, key, started + wait, KEPT)
            services.jobs.put(Job("sweep", installation, info.id))
            cache.set_field(SEEN, key, look | {"since": since}, KEPT)
    for gone in seen:
        forget(cache, int(gone))
    cache.set_fields(SEEN, {}, KEPT)
    cache.set("round:at", now().isoformat(), KEPT)


def rest(ctx: Context) -> None:
    """Unless it changes, sweep this repository only once a day."""
    ctx.cache.set_field(DUE, str(ctx.info.id), next_daily_sweep(ctx.info.id), KEPT)


def next_daily_sweep(repository: int) -> float:
    """Each repository has its own time of day, which spreads the load."""
    return time.time() + (zlib.crc32(str(repository).encode()) - time.time()) % DAY


def forget(cache: Cache, repository: int) -> None:
    cache.delete_field(SEEN, str(repository))
    cache.delete_field(DUE, str(repository))


def _changed_threads(services: Services, installation: int, owner: str) -> dict[str, str]:
    """A comment or a label changes nothing in the list of repositories."""
    last = services.cache.of(installation).get("round:at")
    since = (datetime.fromisoformat(last) if last else now()) - OVERLAP
    try:
        return services.app.changed_threads(installation, owner, since)
    except (Forbidden, NotFound, Rejected) as error:
        log.warning("cannot search for new comments, so one with no delivery may wait a day: %s", error)
        return {}
