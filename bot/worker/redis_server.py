"""The Redis that `evo serve` runs when it is given none. Only its owner can reach it."""

import fcntl
import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from redis import RedisError

from bot.kernel.errors import EvoError
from bot.queue import connect
from bot.worker.supervisor import Supervisor

log = logging.getLogger(__name__)

START_SECONDS = 60


@contextmanager
def private_redis(home: Path, supervisor: Supervisor) -> Iterator[str]:
    """Yields the URL, which is also in `redis/url` under `home` for as long as it runs."""
    folder = home / "redis"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A socket's path holds about 100 bytes, which `home` may exceed.
    with (folder / "lock").open("w") as lock, TemporaryDirectory(prefix="evo-") as near, supervisor:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise EvoError(f"another `evo serve` uses {home}: stop it, or set EVO_HOME") from None
        address = f"{near}/redis.sock"
        if program := shutil.which("redis-server") or shutil.which("valkey-server"):
            supervisor.start("Redis", partial(_run_program, program, address, folder))
        else:
            log.warning("the queue is in memory: install redis-server or set REDIS_URL to keep it")
            supervisor.start("Redis", partial(_run_in_memory, address))
        url = f"unix://{quote(address)}"
        _await(url, supervisor, folder)
        (folder / "url").write_text(url)
        try:
            yield url
        finally:
            (folder / "url").unlink(missing_ok=True)


def _await(url: str, supervisor: Supervisor, folder: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    with connect(url) as redis:
        while supervisor.healthy() and time.monotonic() < deadline:
            try:
                redis.ping()
            except RedisError:
                time.sleep(0.01)
            else:
                return
    raise EvoError(f"Redis did not start: see {folder / 'log'}; deleting that folder loses no gene or case")


def _run_program(program: str, address: str, folder: Path) -> None:
    options = {
        "port": "0",
        "unixsocket": address,
        "unixsocketperm": "700",
        "dir": str(folder),
        "appendonly": "yes",
        "save": "",
        "logfile": "log",
        "loglevel": "warning",
    }
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    os.execv(program, [program, *words])


def _run_in_memory(address: str) -> None:
    from bot.worker.memory_redis import MemoryRedis

    Path(address).unlink(missing_ok=True)
    MemoryRedis(address).serve_forever()
