"""The processes behind `evo serve`, `evo web` and `evo worker`."""

import gc
import logging
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from redis import RedisError

from bot import logs
from bot.kernel.errors import EvoError
from bot.kernel.redact import redact
from bot.network.keys import check_peers
from bot.queue import connect
from bot.settings import CREDENTIALS, Settings
from bot.web.server import Server, listen, url_of
from bot.worker.redis_server import private_redis
from bot.worker.supervisor import StopRequest, Supervisor

log = logging.getLogger(__name__)

CACHE_SECONDS = 120


def run(*, web: bool, workers: bool) -> None:
    """Runs until asked to stop. Redis starts first and stops last."""
    settings = Settings.load()
    _check(settings, web, workers)
    logs.configure(_redactor(settings))
    stop, beneath = StopRequest(), Supervisor()
    with ExitStack() as stack:
        listener = stack.enter_context(listen(settings.host, settings.port)) if web else None
        url = settings.redis_address or stack.enter_context(private_redis(settings.evo_home, beneath))
        while not stop:  # A second round starts when /setup has saved the credentials.
            logs.configure(_redactor(settings))
            with Supervisor() as children:
                if listener:
                    _start_web(children, settings, url, listener)
                if workers and settings.has_app:
                    _start_workers(children, settings, url, listener)
                while not stop and (settings.has_app or not (settings.evo_home / CREDENTIALS).exists()):
                    time.sleep(0.1)
                    beneath.revive()
                    children.revive()
            settings = settings if stop else Settings.load()
    log.info("stopped")


def _check(settings: Settings, web: bool, workers: bool) -> None:
    if not (web and workers) and not settings.redis_url:
        raise EvoError("REDIS_URL is not set; only `evo serve` can run without it")
    if web and settings.has_app and not settings.webhook_secret:
        raise EvoError("APP_ID is set but WEBHOOK_SECRET is not, so no delivery could be verified")
    if workers and settings.has_app and not settings.private_key:
        raise EvoError("APP_ID is set but neither PRIVATE_KEY nor PRIVATE_KEY_PATH is")
    if not (web and workers) and settings.evo_peers and not settings.evo_node_key:
        raise EvoError("EVO_PEERS is set but EVO_NODE_KEY is not, and every process must sign with one key")
    check_peers(settings)
    if not web and not settings.has_app:
        raise EvoError("APP_ID is not set; run `evo serve` once to register the App")


def _redactor(settings: Settings) -> Callable[[str], str]:
    return partial(redact, secrets=settings.secrets)


def _start_web(children: Supervisor, settings: Settings, url: str, listener: socket.socket) -> None:
    from bot.jobs.webhook_jobs import jobs_for
    from bot.web import network
    from bot.web.app import create_app

    blueprints = [network.blueprint(settings, connect(url))]
    base = settings.evo_public_url or url_of(listener)
    if not settings.has_app:
        from bot.web import setup

        token = setup.link_token(settings.evo_home)
        blueprints.append(setup.blueprint(settings, token))
        print(f"Evo has no GitHub App yet. Register one at {base}/setup?token={token}", flush=True)
    app = partial(create_app, settings, connect(url), jobs_for, blueprints)
    children.start("the web server", lambda: Server(listener, app).run())
    with logs.scope(url=url_of(listener)):
        log.info("listening")
    closed = "" if settings.evo_admin_token else ", once EVO_ADMIN_TOKEN is set"
    log.info("the dashboard is at %s/dashboard%s", base, closed)


def _start_workers(
    children: Supervisor, settings: Settings, url: str, listener: socket.socket | None
) -> None:
    from bot.jobs import dispatch
    from bot.jobs.clone_eviction import CloneFolder
    from bot.jobs.preload import preload
    from bot.queue import Cache, Jobs
    from bot.worker import scheduler, worker

    def work() -> None:
        if listener:
            listener.close()  # A worker that is ending a long job must not keep the port.
        redis = connect(url)
        worker.work(Jobs(redis), lambda job: dispatch.run(job, settings, redis), _redactor(settings))

    def keep_cache() -> None:
        cache = CloneFolder(Cache(connect(url)), settings.evo_home, settings.evo_cache_mb)
        while True:
            time.sleep(CACHE_SECONDS)
            with suppress(RedisError):
                cache.tidy()

    preload(settings)
    gc.freeze()  # A collection in a fork would otherwise copy every page that it visits.
    children.start("the scheduler", lambda: scheduler.run(Jobs(connect(url)), settings.evo_sweep_seconds))
    for _ in range(settings.evo_workers):
        children.start("a worker", work)
    children.start("the cache's keeper", keep_cache)
    log.info("workers started: %d", settings.evo_workers)
