"""A repository's commits and closed pull requests, in date order."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import partial
from itertools import accumulate, takewhile

from bot.features.history.branches import BranchWalk
from bot.features.history.findings import Findings
from bot.features.history.pulls import of_pull
from bot.features.history.sources import Sources
from bot.github import Repo

DAYS = 90
"""How long GitHub keeps logs, unless a repository has chosen otherwise."""
MOST_COMMITS = 20_000
RESERVE = 0.5
"""The share of the rate limit that is left to other work."""


def rest_needed(repo: Repo) -> float:
    """Return the seconds to wait for the rate limit before reading more history."""
    limit = repo.rate_limit
    if limit is None or limit.remaining > RESERVE * limit.limit:
        return 0
    return max(0, limit.reset - time.time() + 1)


class Timeline:
    def __init__(
        self,
        sources: Sources,
        since: datetime,
        *,
        resume: Mapping[str, str] | None = None,
        unmerged: bool = False,
    ) -> None:
        """`resume` takes the `cursors` of a timeline that stopped at `since`."""
        self._sources, self._walks = sources, dict[str, BranchWalk]()
        items: list[tuple[datetime, Callable[[], Findings]]] = []
        for pull in takewhile(lambda pull: pull.updated_at >= since, sources.repo.pulls.find("closed")):
            if (
                pull.closed_at
                and pull.closed_at >= since
                and pull.base_ref in sources.branches
                and (pull.merged or unmerged)
            ):
                items.append((pull.closed_at, partial(of_pull, sources, pull)))
        items.reverse()
        for branch in sources.branches:
            items += self._commits(branch, since, (resume or {}).get(branch))
        self._items = deque(sorted(items, key=lambda item: item[0]))

    def __len__(self) -> int:
        return len(self._items)

    @property
    def next_moment(self) -> datetime | None:
        return self._items[0][0] if self._items else None

    @property
    def cursors(self) -> dict[str, str]:
        return {branch: cursor for branch, walk in self._walks.items() if (cursor := walk.track.cursor)}

    def advance(self) -> Findings:
        """Read all the items with the next timestamp, so that a date is enough to resume from."""
        moment, findings = self.next_moment, Findings()
        while self._items and self.next_moment == moment:
            findings.add(self._items.popleft()[1]())
        return findings

    def unfixed(self) -> Findings:
        findings = Findings()
        for walk in self._walks.values():
            findings.add(walk.unfixed())
        return findings

    def _commits(
        self, branch: str, since: datetime, cursor: str | None
    ) -> list[tuple[datetime, Callable[[], Findings]]]:
        sources, clone = self._sources, self._sources.clone
        line = clone.log(clone.heads[branch], first_parent=True, limit=MOST_COMMITS)[::-1]
        # A rebase can leave a commit dated before its parent.
        dated = list(zip(accumulate((commit.time for commit in line), max), line, strict=True))
        earlier = [commit for moment, commit in dated if moment < since]
        start = next((index for index, commit in enumerate(earlier) if commit.sha == cursor), -1)
        oldest = min([since, *(commit.time for commit in earlier[start:])])
        runs = sources.runs(branch, sources.repo.info.id, oldest - timedelta(days=1))
        walk = self._walks[branch] = BranchWalk(sources, branch, runs)
        for commit in earlier[start:]:
            walk.track.advance(commit.sha)
        return [(moment, partial(walk.advance, commit)) for moment, commit in dated[len(earlier) :]]
