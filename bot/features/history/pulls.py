"""The failures of a closed pull request, and the steps in it that fixed them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice, pairwise

from bot.features.history import fix
from bot.features.history.base import Base
from bot.features.history.findings import Episode, Findings, episodes_in, flake, folded
from bot.features.history.reverts import Revert, suspect
from bot.features.history.sources import Sources
from bot.features.history.track import LONG_AGO, Result, Streak, Track
from bot.git import TooLargeError
from bot.github import Pull, Run
from bot.kernel.change import Change
from bot.kernel.learning import NotLearned
from bot.kernel.signals.failure import Failure

MOST_HEADS = 20
BEFORE_OPENING = timedelta(days=14)
"""A branch is often red, and fixed, before anyone opens its pull request."""
AFTER_CLOSING = timedelta(minutes=5)


def of_pull(sources: Sources, pull: Pull, *, vouched: bool = False) -> Findings:
    """Find a pull request's failures and fixes. With `vouched`, a fix needs no green CI or merge."""
    base = Base.before_merge(sources, pull)
    return _Walk(sources, pull, base, vouched).findings() if base else Findings()


def advice(sources: Sources, pull: Pull) -> list[Episode]:
    """Return a merged pull request's whole change as an unproven fix, which only guides the model."""
    clone, base = sources.clone, Base.before_merge(sources, pull)
    if pull.merge_commit and base and (fork := base.fork(pull.head_sha)):
        with suppress(TooLargeError):
            work = Episode(Failure("code", "", "", (), ""), pull.head_ref, (), (), pull, proof="unproven")
            return [replace(work, change=clone.change(fork, pull.head_sha), landed=pull.merge_commit)]
    return []


class _Walk:
    def __init__(self, sources: Sources, pull: Pull, base: Base, vouched: bool) -> None:
        self._sources, self._clone = sources, sources.clone
        self._pull, self._base, self._vouched = pull, base, vouched
        self._checks = sources.on(pull.head_ref, pull.head_repository)
        self._commits = self._clone.log(pull.head_sha, since=base.sha, first_parent=True)
        self._teaches = pull.merged and pull.base_ref in sources.branches

    def findings(self) -> Findings:
        runs = self._runs()
        other_ci = self._sources.has_other_ci(self._pull.head_sha)
        track, streaks, flakes = Track(self._checks, runs, self._pull.head_sha, ask_always=other_ci), [], []
        for sha in self._heads(runs, other_ci):
            ended, flaky = track.advance(sha)
            streaks += ended
            flakes += [flake(red, self._sources.failure(red)) for red in flaky]
        episodes = (
            self._judged(episode, streak, following)
            for streak in streaks + track.unfixed
            if not self._repairs_the_base(streak)
            for episode, following in episodes_in(self._sources, streak, self._pull.head_ref)
        )
        return Findings(folded(episodes), flakes, list(self._reverts()), track.waiting)

    def _runs(self) -> list[Run]:
        pull = self._pull
        window = (pull.created_at - BEFORE_OPENING, pull.closed_at and pull.closed_at + AFTER_CLOSING)
        runs = self._sources.runs(pull.head_ref, pull.head_repository, *window, most=300)
        last = max((run.id for run in runs if run.sha == pull.head_sha), default=None)
        own = {commit.sha for commit in self._commits}
        runs = [run for run in runs if last is None or run.id <= last]
        if not (strays := [run for run in runs if run.sha not in own]):
            return runs
        # The branch's name may have served an earlier pull request, or have been cut from the base.
        earlier = self._sources.repo.pulls.find("closed", head=f"{strays[0].head_owner}:{pull.head_ref}")
        ends = {p.head_sha for p in islice(earlier, 100) if p.merged and p.number < pull.number}
        start = max((run.id for run in strays if run.sha in ends), default=0)
        on_base = {sha for sha in {run.sha for run in strays} if self._clone.is_ancestor(sha, self._base.sha)}
        return [run for run in runs if run.id > start and run.sha not in on_base]

    def _heads(self, runs: list[Run], other_ci: bool) -> list[str]:
        """Every commit that CI may have judged as the pull request's head, oldest first."""
        pull, kept = self._pull, self._sources.kept
        heads = list(dict.fromkeys(run.sha for run in reversed(runs)))[::-1]
        if other_ci:
            pushes = self._sources.repo.pulls.force_pushes(pull.number)
            replaced = [push.before for push in pushes if push.before]
            replaced += kept.heads(pull.head_ref) if kept and not pull.from_fork else []
            commits = [commit.sha for commit in reversed(self._commits)]
            heads = list(dict.fromkeys([*replaced[-MOST_HEADS:], *heads, *commits[-MOST_HEADS:]]))
            heads.sort(key=self._first_checked)
        return [*(sha for sha in heads if sha != pull.head_sha), pull.head_sha]

    def _first_checked(self, sha: str) -> datetime:
        return min((Result(sha, check).started for check in self._checks(sha).current), default=LONG_AGO)

    def _repairs_the_base(self, streak: Streak) -> bool:
        """Whether this is Evo's own fix of a red base, which is learned when the base turns green."""
        return self._pull.head_ref.startswith("evo/") and self._base.is_red(streak.reds[0].check.name)

    def _judged(self, episode: Episode, streak: Streak, following: Episode | None) -> Episode:
        pull = self._pull
        episode = replace(episode, pull=pull)
        doubt = self._doubt(episode, streak)
        end = following.reds[0].sha if following else streak.green.sha if streak.green else pull.head_sha
        still_red = not streak.green and streak.reds[-1].sha == pull.head_sha
        if doubt and (still_red or not self._vouched):
            return replace(episode, reason=doubt)
        try:
            change = self._step(episode, end)
            if following:
                fix.require_cure(change, episode.failure, following.failure)
            result = self._clone.tree(pull.merge_commit or pull.head_sha)
            change = fix.surviving(change, episode.failure, result)
        except (NotLearned, TooLargeError) as refusal:
            return replace(episode, reason=str(refusal))
        if not (self._teaches or self._vouched):
            return replace(episode, change=change, reason="it was not merged into a branch that teaches")
        return replace(
            episode,
            change=change,
            proof="verified" if self._teaches and not doubt else "vouched",
            landed=pull.merge_commit or "",
            proven=max(pull.merged_at or LONG_AGO, streak.green.ended if streak.green else LONG_AGO),
        )

    def _doubt(self, episode: Episode, streak: Streak) -> str | None:
        name = episode.checks[0]
        if streak.green is None:
            return f"{name} did not turn green"
        if self._base.recovered(episode.reds[-1], streak.green):
            return f"{name} turned green on {self._pull.base_ref} meanwhile, so this may be a coincidence"
        return None

    def _step(self, episode: Episode, end: str) -> Change:
        *reds, green = (self._sources.commit(sha) for sha in (*(red.sha for red in episode.reds), end))
        if not (reds[-1] and green):
            raise NotLearned("a force push took one of its commits away")
        change = fix.step(self._clone, reds[-1], green, self._base.sha, episode.failure)
        attempts = []
        for older, newer in pairwise(filter(None, reds)):
            try:
                attempts.append(fix.step(self._clone, older, newer, self._base.sha, episode.failure))
            except (NotLearned, TooLargeError):
                attempts.clear()
        return fix.with_attempts(change, attempts)

    def _reverts(self) -> Iterator[Revert]:
        pull = self._pull
        words = [pull.title, pull.body, pull.head_ref, *(commit.message for commit in self._commits)]
        if self._teaches and pull.merge_commit and pull.merged_at:
            fork = self._base.fork(pull.head_sha) or self._base.sha
            yield from suspect(self._sources, f"#{pull.number}", pull.merged_at, fork, pull.head_sha, words)
