"""Runs one job: finds its flow, gives it a context, and says what stops it."""

import logging
from collections.abc import Callable
from contextlib import closing

from redis import Redis

from bot.drivers.app import issue, notes, routing
from bot.drivers.app.cases.govern import Held
from bot.drivers.app.context import Context
from bot.drivers.app.services import Services
from bot.drivers.app.store_health import require_intact_store
from bot.drivers.app.subject import Declined
from bot.features import commands, holds
from bot.features.cycle import app as cycle
from bot.features.cycle.plugin import Cycle
from bot.features.dashboard import counting, overview
from bot.features.history import backfill
from bot.features.history.plugin import History
from bot.features.housekeeping import housekeeping
from bot.features.peers import outbox
from bot.features.peers import step as peers
from bot.features.peers.plugin import Peers
from bot.features.sharing import copy_handlers, exchange, inheritance, origin, spread
from bot.features.sharing.plugin import Sharing
from bot.git import LeaseLostError, RefusedError
from bot.github import Forbidden, NotFound, RateLimited
from bot.jobs import clone_eviction, rounds, sweep
from bot.kernel.config import ConfigError
from bot.kernel.memory.log import BrokenStore
from bot.queue import Job, Later, Priority
from bot.settings import Settings

log = logging.getLogger(__name__)

FEATURES = (History(), Cycle(), Sharing(), Peers(), holds.Holds(), counting.Counting())
"""In the order in which a case asks them."""


FLOWS: dict[str, Callable[..., object]] = {
    "backfill": backfill.step,
    "branch": routing.branch,
    "comment": commands.answer,
    "commit": routing.commit,
    "copies": origin.step,
    "cycle": cycle.scheduled,
    "housekeeping": housekeeping,
    "inherit": inheritance.inherit,
    "issue": issue.labelled,
    "lift": holds.lift,
    "offer": spread.offered,
    "overview": overview.refresh,
    "peers": peers.step,
    "pull": routing.pull,
    "pushed": routing.pushed,
    "recall": copy_handlers.recall,
    "subject": routing.subject,
    "sweep": sweep.sweep,
    "turn": copy_handlers.turn,
}


def run(job: Job, settings: Settings, redis: Redis) -> None:
    services = Services.of(settings, redis)
    try:
        with closing(services.app):
            if job.kind in ("uninstall", "forget"):
                _forget(services, job.installation, job.repository)
            elif settings.evo_paused:
                if job.kind not in ("tick", "round", "redeliver"):
                    raise Later(settings.evo_sweep_seconds, "EVO_PAUSED is set")
            elif job.kind == "tick":
                rounds.tick(services)
            elif job.kind == "redeliver":
                rounds.redeliver(services)
            elif job.kind == "outbox":
                outbox.send(services, **job.args)
            elif job.repository:
                _in_repository(services, job)
            elif job.kind == "welcome":
                rounds.welcome(services, job.installation)
            else:
                rounds.run(services, job.installation)
    except RateLimited as limit:
        raise Later(limit.seconds, "GitHub's rate limit is reached") from limit
    except LeaseLostError as race:
        raise Later(1, str(race)) from race


def _in_repository(services: Services, job: Job) -> None:
    try:
        repo = services.app.repo(job.installation, job.repository)
    except NotFound:
        return _forget(services, job.installation, job.repository)
    except Forbidden:  # The installation is suspended.
        return None
    if repo.info.archived:
        return None
    with Context(services, job.installation, repo, FEATURES) as ctx:
        try:
            _perform(ctx, job)
        except (Declined, Held) as decision:
            log.info("declined: %s", decision)
        except (ConfigError, BrokenStore, RefusedError) as problem:
            log.warning("stopped: %s", problem)
            unwritable = isinstance(problem, RefusedError) and "clone" in vars(ctx)
            notes.complain(ctx, notes.REFUSAL if unwritable else notes.TROUBLE, str(problem))
            overview.refresh_stopped(ctx)
        exchange.exchange(ctx)
        peers.notice(ctx)
    return None


def _perform(ctx: Context, job: Job) -> None:
    """A command, or another repository's offer, is answered whatever state this one is in."""
    if job.kind == "branch":
        routing.read_ahead(ctx, **job.args)
    if job.kind not in ("comment", "offer"):
        if ctx.config.enabled and job.kind != "sweep":
            _ = ctx.clone  # A job that may write takes its settings from git, where no 404 can hide them.
        if not ctx.config.enabled:
            rounds.rest(ctx)
            overview.hide(ctx)
            return
        require_intact_store(ctx)
    before = dict(ctx.heads)
    FLOWS[job.kind](ctx, **job.args)
    if job.kind == "sweep":
        counting.swept(ctx)
        overview.refresh(ctx)
    elif ctx.settings.evo_admin_token and ctx.heads != before:
        ctx.enqueue("overview", Priority.BACKGROUND, 1)
    if ctx.wrote and ctx.cache.get(ctx.key(notes.REFUSAL)):
        notes.mended(ctx, notes.REFUSAL)
    if job.kind == "pushed" and ctx.cache.get(ctx.key(notes.TROUBLE)):
        ctx.enqueue("sweep", Priority.BACKGROUND)


def _forget(services: Services, installation: int, repository: int) -> None:
    clone_eviction.forget_everywhere(services.cache, services.settings.evo_home, installation, repository)
    overview.withdraw(services.cache, installation, repository)
    exchange.withdraw(services.cache.of(installation), repository)
    peers.forget(services.cache, installation, repository)
    services.cache.of(installation).drop(f"{repository}:" if repository else "")
    rounds.forget(services.cache.of(installation), repository)
    if not repository:
        services.jobs.forget_failures(installation)
