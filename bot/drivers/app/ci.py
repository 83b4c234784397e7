"""What CI says of a repository's commits, read with few requests."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

from pydantic import TypeAdapter

from bot.drivers.app.services import DAY, MINUTE
from bot.github import Checks, Repo, Run, State
from bot.github.actions import PAGE
from bot.github.checks import UNFINISHED
from bot.kernel.memory.log import json_hash
from bot.queue import Cache

_CHECKS = TypeAdapter(Checks)


class Ci:
    """A job asks each question once, since any news brings another job.

    Where Actions is the only CI, a commit's checks change only with its workflow runs, so they are kept
    between jobs. Other CI makes itself known by a webhook, in any `thorough` reading, or within an hour.
    """

    def __init__(self, repo: Repo, shared: Cache) -> None:
        self._repo, self._shared = repo, shared
        self._only_actions = f"{repo.info.id}:only-actions"
        self._thorough: dict[str, Checks] = {}
        self._brief = cache(self._read_briefly)
        self.latest_runs = cache(lambda branch: list(islice(repo.actions.runs(branch=branch), PAGE)))
        """One page of a branch's runs, newest first."""
        self.push_runs = cache(self._push_runs)
        """The latest runs that pushes to a branch have started."""

    def checks(self, sha: str, branch: str | None = None) -> Checks:
        """Given a branch, the runs of others may be left out."""
        if sha in self._thorough or not self._shared.get(self._only_actions):
            return self.thorough(sha)
        return self._brief(sha, branch)

    def thorough(self, sha: str) -> Checks:
        """Asks GitHub for everything. Only such a reading may prove a fix."""
        if sha not in self._thorough:
            self._thorough[sha] = checks = self._repo.checks(sha)
            if any(check.run is None for check in checks.current):
                self._shared.set(self._only_actions, False, 30 * DAY)
            else:
                self._shared.add(self._only_actions, True, 60 * MINUTE)
                self._keep(checks, checks.runs)
        return self._thorough[sha]

    def _read_briefly(self, sha: str, branch: str | None) -> Checks:
        runs = self._runs_of(sha, branch)
        if not runs:
            return Checks(sha)
        if kept := self._shared.get(self._key(sha, runs)):
            return _CHECKS.validate_python(kept)
        checks = self._repo.checks(sha, runs, statuses=False)
        if any(check.run is None for check in checks.current):
            return self.thorough(sha)
        self._keep(checks, runs)
        return checks

    def _keep(self, checks: Checks, runs: Sequence[Run]) -> None:
        """Not while a listing may be behind, nor with a report's text, which nobody has redacted."""
        every = (*checks.current, *checks.earlier)
        reported = {check.run_id for check in every if check.state not in UNFINISHED}
        is_over = all(run.state not in UNFINISHED and run.id in reported for run in checks.runs)
        if runs and is_over and not any(check.output or check.state is State.PENDING for check in every):
            self._shared.set(self._key(checks.sha, runs), _CHECKS.dump_python(checks, mode="json"), DAY)

    def _key(self, sha: str, runs: Sequence[Run]) -> str:
        marks = sorted([run.id, run.attempt, run.state, str(run.updated_at)] for run in runs)
        return f"{self._repo.info.id}:checks:{sha}:{json_hash(marks)[:16]}"

    def _runs_of(self, sha: str, branch: str | None) -> list[Run]:
        """A branch's page holds all of a commit's runs there if it reaches back to an earlier commit."""
        if branch:
            page = self.latest_runs(branch)
            runs = [run for run in page if run.sha == sha]
            is_past = runs and page[-1].sha != sha and page[-1].head_repository == runs[-1].head_repository
            if len(page) < PAGE or is_past:
                return runs
        return self._repo.actions.runs_of(sha)

    def _push_runs(self, branch: str) -> list[Run]:
        if len(page := self.latest_runs(branch)) == PAGE and any(run.event != "push" for run in page):
            return list(islice(self._repo.actions.runs(branch=branch, event="push"), PAGE))
        return [run for run in page if run.event == "push"]
