"""Keeps red commits and their logs in Redis, since force pushes remove commits and logs expire."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from bot.git import Clone, TooLargeError
from bot.git.repository import SUBMODULE
from bot.git.store_backend import EVO
from bot.github import Check, Checks, State
from bot.kernel.change import encode
from bot.kernel.signals.failure import Failure
from bot.queue import Cache

SECONDS = 30 * 86_400
MOST_CHARACTERS = 1_000_000


class Kept:
    """For each red commit: the log lines of its checks, and its files that differ from the base."""

    def __init__(self, cache: Cache, repository: int) -> None:
        self._scratch, self._prefix = cache, f"{repository}:red"

    def add(self, clone: Clone, sha: str, base: str, failures: Mapping[Check, Failure]) -> None:
        for check, failure in failures.items():
            started = check.started_at and check.started_at.isoformat()
            result = {"log": failure.evidence, "url": check.url, "started": started}
            self._scratch.set_field(f"{self._prefix}:checks:{sha}", check.name, result, SECONDS)
        for branch in (branch for branch, head in clone.heads.items() if head == sha != base):
            self._scratch.set_field(f"{self._prefix}:heads:{branch}", sha, True, SECONDS)
        if self._scratch.get(key := f"{self._prefix}:files:{sha}") is None:
            self._scratch.set(key, _difference(clone, sha, base), SECONDS)

    def drop(self, sha: str, name: str) -> None:
        self._scratch.delete_field(f"{self._prefix}:checks:{sha}", name)

    def heads(self, branch: str) -> list[str]:
        return list(self._scratch.fields(f"{self._prefix}:heads:{branch}"))

    def log(self, sha: str, name: str) -> str | None:
        result = self._scratch.field(f"{self._prefix}:checks:{sha}", name)
        return str(result["log"]) if result else None

    def checks(self, sha: str) -> Checks:
        def check(name: str, result: Any) -> Check:
            started = result["started"] and datetime.fromisoformat(result["started"])
            return Check(name, State.RED, url=result["url"], started_at=started)

        results = self._scratch.fields(f"{self._prefix}:checks:{sha}")
        return Checks(sha, tuple(check(name, result) for name, result in results.items()))

    def rebuild(self, clone: Clone, sha: str) -> str | None:
        """Recreate a vanished commit from its kept files, on the same fork point."""
        kept = self._scratch.get(f"{self._prefix}:files:{sha}")
        if not kept or not clone.lookup(kept["fork"]):
            return None
        files = {path: file and (file[0], encode(file[1])) for path, file in kept["files"].items()}
        return clone.write(kept["fork"], files, f"Stand in for {sha}", EVO)


def _difference(clone: Clone, sha: str, base: str) -> dict[str, Any]:
    with suppress(TooLargeError):
        if clone.fetch_commit(sha) and (fork := clone.merge_base(sha, base)):
            tree, change = clone.tree(sha), clone.change(fork, sha)
            if sum(len(file.after or "") for file in change) <= MOST_CHARACTERS:
                files = {
                    file.path: None if file.after is None else (tree.mode(file.path), file.after)
                    for file in change
                    if file.mode != SUBMODULE
                }
                return {"fork": fork, "files": files}
    return {}
