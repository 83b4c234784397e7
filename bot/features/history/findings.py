"""The failures, fixes, flakes and reverts found in part of a repository's history."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby

from bot.features.history.reverts import Revert
from bot.features.history.sources import Sources
from bot.features.history.track import LONG_AGO, Result, Streak
from bot.github import Pull
from bot.kernel.change import Change, Tree
from bot.kernel.memory.assets import Flake, Proof
from bot.kernel.memory.memory import label
from bot.kernel.signals.failure import Failure


@dataclass(frozen=True)
class Episode:
    """One failure on one branch, with the change that ended it or the reason why none is known."""

    failure: Failure
    branch: str
    reds: tuple[Result, ...]
    checks: tuple[str, ...]
    pull: Pull | None = None
    change: Change = field(default_factory=Change)
    reason: str = ""
    proof: Proof = "verified"
    landed: str = ""
    """The commit that brought the change to the default branch, or to one in `learn_from`."""
    proven: datetime = LONG_AGO
    """When the change was first both green and on that branch."""
    tree: Tree | None = field(default=None, compare=False)
    """The files as they were last red."""

    @property
    def causes(self) -> frozenset[str]:
        return frozenset(signal.fingerprint for signal in self.failure.signals)


@dataclass
class Findings:
    episodes: list[Episode] = field(default_factory=list)
    flakes: list[Flake] = field(default_factory=list)
    reverts: list[Revert] = field(default_factory=list)
    waiting: bool = False
    """Whether CI still runs a check that was red."""

    def add(self, other: "Findings") -> None:
        self.episodes += other.episodes
        self.flakes += other.flakes
        self.reverts += other.reverts
        self.waiting |= other.waiting


def episodes_in(sources: Sources, streak: Streak, branch: str) -> Iterator[tuple[Episode, Episode | None]]:
    """Split a check's run of red results by failure, and pair each failure with the next."""
    reds = (red for red in streak.reds if not sources.only_aggregates(red))
    groups = [tuple(group) for _, group in groupby(reds, lambda red: sources.failure(red).fingerprint)]
    episodes = [
        Episode(
            sources.failure(reds[-1]),
            branch,
            reds,
            (reds[0].check.name,),
            tree=sources.clone.tree(commit) if (commit := sources.commit(reds[-1].sha)) else None,
        )
        for reds in groups
    ]
    return zip(episodes, [*episodes[1:], None], strict=False)


def folded(episodes: Iterable[Episode]) -> list[Episode]:
    """Merge the episodes of matrix jobs that failed alike and were fixed alike."""
    alike: dict[tuple[str, str, str], Episode] = {}
    for episode in episodes:
        first = alike.setdefault(
            key := (episode.failure.fingerprint, episode.reds[-1].sha, episode.reason), episode
        )
        alike[key] = replace(first, checks=tuple(sorted({*first.checks, *episode.checks})))
    return list(alike.values())


def flake(red: Result, failure: Failure) -> Flake:
    summary = label(failure.signals[0]) if failure.signals else ""
    return Flake(check=red.check.name[:200], commit=red.sha, at=red.ended, summary=summary)
