"""Each worker machine looks after its own clones, as a job reaches only the machine that takes it."""

import time
from pathlib import Path

from bot.git import evict, forget
from bot.queue import Cache

KEY = "forgotten"
KEPT_SECONDS = 7 * 24 * 3600


def forget_everywhere(cache: Cache, home: Path, installation: int, repository: int) -> None:
    """Removes a clone here at once, and on the other machines when they next look. 0 is every repository."""
    forget(home, installation, repository or None)
    cache.of(0).set_field(KEY, f"{installation}:{repository}", time.time(), KEPT_SECONDS)


class CloneFolder:
    def __init__(self, cache: Cache, home: Path, megabytes: int) -> None:
        self._scratch, self._home, self._limit = cache.of(0), home, megabytes * 10**6
        self._done: dict[str, float] = {}

    def tidy(self) -> None:
        evict(self._home, self._limit)
        wanted = self._scratch.fields(KEY)
        for name, at in wanted.items() - self._done.items():
            installation, repository = map(int, name.split(":"))
            forget(self._home, installation, repository or None)
            if at < time.time() - KEPT_SECONDS:
                self._scratch.delete_field(KEY, name)
        self._done = wanted
