"""Reads a repository's past from GitHub, the clone and the evidence kept in Redis."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache
from itertools import islice

from bot.drivers.app.failures import aggregates
from bot.features.history.kept import Kept
from bot.features.history.track import Result
from bot.git import Clone
from bot.github import Check, Checks, NotFound, Rejected, Repo, Run
from bot.kernel.config import Config
from bot.kernel.signals import read_log
from bot.kernel.signals.failure import Failure

MOST_RUNS = 10_000


class Sources:
    """Cached, read-only access to a repository's past. The clone must have been synced."""

    def __init__(
        self,
        repo: Repo,
        clone: Clone,
        config: Config,
        read: Callable[[Check], Failure],
        kept: Kept | None = None,
    ) -> None:
        self.repo, self.clone, self.config, self.kept = repo, clone, config, kept
        self.read = cache(read)
        self.checks = cache(self._checks)
        self.commit = cache(self._commit)

    @property
    def branches(self) -> list[str]:
        """Return the branches that Evo learns from: the default one, and those in `learn_from`."""
        named = dict.fromkeys([self.repo.info.default_branch, *self.config.learn_from])
        return [branch for branch in named if branch in self.clone.heads]

    def runs(
        self,
        branch: str,
        repository: int | None,
        since: datetime | None = None,
        until: datetime | None = None,
        most: int = MOST_RUNS,
    ) -> list[Run]:
        """Return the workflow runs that tested a branch, oldest first.

        `repository` is needed because a fork's branch may have the same name as ours.
        """
        runs = islice(self.repo.actions.runs(branch=branch, since=since, until=until), most)
        tests = (run for run in runs if run.is_test(self.repo.info.default_branch))
        tests = (run for run in tests if run.head_repository == repository)
        wanted = (run for run in tests if not run.matches(self.config.ignore_checks))
        return sorted(wanted, key=lambda run: run.id)

    def on(self, branch: str, repository: int | None) -> Callable[[str], Checks]:
        return lambda sha: self.checks(sha).on(branch, repository)

    def has_other_ci(self, sha: str) -> bool:
        return any(check.run is None for check in self.checks(sha).current)

    def failure(self, red: Result) -> Failure:
        if not red.check.id and self.kept and (log := self.kept.log(red.sha, red.check.name)) is not None:
            return read_log(log, matchers=self.config.matchers)
        return self.read(red.check)

    def only_aggregates(self, red: Result) -> bool:
        siblings = [c for c in self.checks(red.sha).red if c.run and c.run_id == red.check.run_id]
        return len(siblings) > 1 and aggregates(red.check, {check: self.read(check) for check in siblings})

    def _checks(self, sha: str) -> Checks:
        with suppress(NotFound, Rejected):  # GitHub has dropped the commit.
            if (checks := self.repo.checks(sha)).current or checks.runs:
                return checks.without(self.config.ignore_checks)
        return self.kept.checks(sha) if self.kept else Checks(sha)

    def _commit(self, sha: str) -> str | None:
        """Fetch the commit, or else recreate it from its kept files."""
        if self.clone.fetch_commit(sha):
            return sha
        return self.kept.rebuild(self.clone, sha) if self.kept else None
