"""Finds the failures of the default branch or one in `learn_from`, and the pushes that fixed them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from bot.features.history import fix
from bot.features.history.findings import Episode, Findings, episodes_in, flake, folded
from bot.features.history.pulls import of_pull
from bot.features.history.reverts import suspect
from bot.features.history.sources import Sources
from bot.features.history.track import Result, Streak, Track
from bot.git import Commit, TooLargeError
from bot.github import Run
from bot.kernel.change import Change
from bot.kernel.learning import NotLearned


class BranchWalk:
    """Finds failures and fixes in a branch's first-parent commits, which it takes oldest first."""

    def __init__(self, sources: Sources, branch: str, runs: Sequence[Run]) -> None:
        self._sources, self._clone, self._branch = sources, sources.clone, branch
        recent = self._clone.log(self._clone.heads[branch], first_parent=True, limit=1 if runs else 5)
        other_ci = any(sources.has_other_ci(commit.sha) for commit in recent)
        self.track = Track(sources.on(branch, sources.repo.info.id), runs, recent[0].sha, ask_always=other_ci)

    def advance(self, commit: Commit, is_new: Callable[[Result], bool] = lambda green: True) -> Findings:
        streaks, flaky = self.track.advance(commit.sha)
        findings = Findings(flakes=[flake(red, self._sources.failure(red)) for red in flaky])
        for parent in commit.parents[:1]:
            findings.reverts += suspect(
                self._sources, commit.sha[:7], commit.time, parent, commit.sha, [commit.message]
            )
        if streaks := [streak for streak in streaks if streak.green and is_new(streak.green)]:
            findings.episodes += self._fixed(streaks, commit.sha)
        return findings

    def unfixed(self) -> Findings:
        episodes = (
            replace(episode, reason=f"{episode.checks[0]} did not turn green")
            for streak in self.track.unfixed
            for episode, _ in episodes_in(self._sources, streak, self._branch)
        )
        return Findings(folded(episodes))

    def _fixed(self, streaks: list[Streak], sha: str) -> list[Episode]:
        pull = next((p for p in self._sources.repo.pulls.of_commit(sha) if p.merge_commit == sha), None)
        steps = of_pull(self._sources, pull).episodes if pull else []
        episodes = folded(
            self._judged(replace(episode, pull=None if following else pull), streak.green, following)
            for streak in streaks
            if streak.green
            for episode, following in episodes_in(self._sources, streak, self._branch)
        )
        return [_narrowed(episode, steps) for episode in episodes]

    def _judged(self, episode: Episode, green: Result, following: Episode | None) -> Episode:
        end = following.reds[0].sha if following else green.sha
        try:
            change = self._clone.change(episode.reds[-1].sha, end)
            if following:
                fix.require_cure(change, episode.failure, following.failure)
                change = fix.surviving(change, episode.failure, self._clone.tree(green.sha))
            attempts = [self._clone.change(old.sha, new.sha) for old, new in pairwise(episode.reds)]
        except (NotLearned, TooLargeError) as refusal:
            return replace(episode, reason=str(refusal))
        return replace(episode, change=fix.with_attempts(change, attempts), landed=end, proven=green.ended)


def _narrowed(episode: Episode, steps: list[Episode]) -> Episode:
    """Replace a merge's whole change with the step inside its pull request that made the same fix."""

    def removed(change: Change) -> set[tuple[str, str]]:
        return {(file.path, line) for file in change for line in file.removed}

    for step in steps:
        if (
            step.landed == episode.landed
            and step.causes & episode.causes
            and removed(step.change) <= removed(episode.change)
        ):
            return replace(
                episode, change=step.change, failure=step.failure, proven=max(step.proven, episode.proven)
            )
    return episode
