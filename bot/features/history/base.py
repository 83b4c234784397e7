"""What the base branch did while a pull request was open."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Self

from bot.features.history.sources import Sources
from bot.features.history.track import LONG_AGO, Result, result_of
from bot.git import Commit
from bot.github import Pull, State

MOST_COMMITS = 1000
MOST_ASKED = 5
"""How many commits are asked for a check's result, since path filters may have skipped the nearest."""


class Base:
    def __init__(self, sources: Sources, branch: str, sha: str) -> None:
        self.sha, self._sources = sha, sources
        self._checks = sources.on(branch, sources.repo.info.id)
        self._line = partial(sources.clone.log, first_parent=True)

    @classmethod
    def before_merge(cls, sources: Sources, pull: Pull) -> Self | None:
        """Return the base as it was before the merge, or `None` if a commit cannot be fetched.

        After the merge, the base may hold the pull request's own commits.
        """
        clone = sources.clone
        if not clone.lookup(pull.head_sha) and clone.fetch_pull(pull.number) != pull.head_sha:
            return None
        sha = clone.heads.get(pull.base_ref)
        if pull.merge_commit:
            if not clone.fetch_commit(pull.merge_commit):
                return None
            parents = clone.show(pull.merge_commit).parents
            pushed_as_is = pull.merge_commit == pull.head_sha or not parents
            sha = clone.lookup(pull.base_sha) if pushed_as_is else parents[0]
        return cls(sources, pull.base_ref, sha) if sha else None

    def fork(self, head: str) -> str | None:
        commit = self._sources.commit(head)
        return self._sources.clone.merge_base(commit, self.sha) if commit else None

    def is_red(self, name: str) -> bool:
        latest = next(self._results(name, self._line(self.sha, limit=MOST_ASKED)), None)
        return latest is not None and latest.check.state is State.RED

    def recovered(self, red: Result, green: Result) -> bool:
        """Whether the check went from red to green here between those two results of the pull request."""
        name, results = red.check.name, list(self._between(red, green))
        if not results or results[0].check.state is State.RED:
            return False
        rerun = (name in self._checks(each.sha).flaky and each.ended > red.started for each in results)
        return any(each.check.state is State.RED for each in results) or any(rerun)

    def _between(self, red: Result, green: Result) -> Iterator[Result]:
        """Yield the base's results for the check, newest first, from the time of `green` back to `red`."""
        # A push is tested as it is; a pull request, merged with the base of that moment.
        fork, met = self.fork(red.sha), LONG_AGO if red.check.event == "push" else red.started
        line = [
            commit for commit in self._down_past(fork) if commit.time <= green.started or commit.sha == fork
        ]
        start = next((index for index, c in enumerate(line) if c.sha == fork or c.time < met), len(line))
        yield from self._results(red.check.name, line[:start][:MOST_ASKED])
        for result in self._results(red.check.name, line[start:][:MOST_ASKED]):
            yield result
            # A commit can be pushed long after its date. The start of its check says when it came.
            if result.started < met or result.sha == fork or met == LONG_AGO:
                return

    def _down_past(self, fork: str | None) -> list[Commit]:
        """The base's commits since the fork, and a few more. Older ones may not have been fetched."""
        above = self._line(self.sha, since=fork, limit=MOST_COMMITS)
        below = above[-1].parents[:1] if above else (self.sha,)
        return [*above, *(commit for sha in below for commit in self._line(sha, limit=MOST_ASKED))]

    def _results(self, name: str, commits: Iterable[Commit]) -> Iterator[Result]:
        results = (result_of(self._checks(commit.sha), name) for commit in commits)
        return (result for result in results if result and result.check.state in (State.RED, State.GREEN))
