"""Follows each check along a branch, and notices where it turns from red to green."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.github import Check, Checks, Run, State
from bot.github.checks import UNFINISHED

MOST_REDS = 4
"""Of a longer run of red commits, only the last are read: each costs a log."""
MOST_RUNNING = 10
"""A check that is unfinished this many commits later is not waited for. Some never finish."""

LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Result:
    sha: str
    check: Check

    @property
    def started(self) -> datetime:
        return self.check.started_at or self.check.completed_at or LONG_AGO

    @property
    def ended(self) -> datetime:
        return self.check.completed_at or self.started


@dataclass(frozen=True)
class Streak:
    """One check's consecutive red results, and the green one that ended them, if any did."""

    reds: tuple[Result, ...]
    green: Result | None = None


def result_of(checks: Checks, name: str) -> Result | None:
    state = checks.states.get(name)
    found = (check for check in checks.current if check.name == name and check.state is state)
    return next((Result(checks.sha, check) for check in found), None)


def flakes_of(checks: Checks) -> list[Result]:
    """The red result of each check that has also been green on this commit."""
    reds = (c for c in (*checks.earlier, *checks.current) if c.state is State.RED and c.name in checks.flaky)
    return list({check.name: Result(checks.sha, check) for check in reds}.values())


class Track:
    """Follows checks over commits given oldest first, fetching checks only where a run was not green."""

    def __init__(
        self, checks: Callable[[str], Checks], runs: Iterable[Run], head: str, *, ask_always: bool
    ) -> None:
        """Set `ask_always` for CI outside Actions, whose results are not among the `runs`."""
        self._checks, self._head, self._ask_always = checks, head, ask_always
        self._doubtful: dict[str, bool] = {}
        for run in runs:
            doubt = run.state not in (State.GREEN, State.SKIPPED) or run.attempt > 1
            self._doubtful[run.sha] = self._doubtful.get(run.sha, False) or doubt
        self._reds: dict[str, tuple[Result, ...]] = {}
        self._running: set[str] = set()
        self._awaited: set[str] = set()
        self._order: list[str] = []
        self._newest: str | None = None

    @property
    def waiting(self) -> bool:
        """Whether a check that was red is still running on a later commit."""
        return bool(self._awaited)

    @property
    def unfixed(self) -> list[Streak]:
        return [Streak(reds) for reds in self._reds.values()]

    @property
    def cursor(self) -> str | None:
        """The commit to start from next time, so as to miss nothing."""
        running = self._running.intersection(self._order[-MOST_RUNNING:])
        needed = {self._newest, *running, *self._awaited, *(reds[0].sha for reds in self._reds.values())}
        return next((sha for sha in self._order if sha in needed), None)

    def advance(self, sha: str) -> tuple[list[Streak], list[Result]]:
        """Take the next commit, and return the red streaks that it ends and its flakes."""
        self._order.append(sha)
        worth_asking = self._ask_always or self._doubtful.get(sha) or (self._reds and sha in self._doubtful)
        checks = self._checks(sha) if worth_asking else Checks(sha)
        if checks.current or sha in self._doubtful:
            self._newest = sha
        if {*checks.states.values(), *(run.state for run in checks.runs)}.intersection(UNFINISHED):
            self._running.add(sha)
        for name in checks.flaky:
            self._reds.pop(name, None)
        results = (result_of(checks, name) for name in checks.states if name not in checks.flaky)
        ended = [streak for result in results if result and (streak := self._follow(result))]
        self._await(checks)
        return ended, flakes_of(checks)

    def _follow(self, result: Result) -> Streak | None:
        name = result.check.name
        if result.check.state is State.RED:
            self._reds[name] = (*self._reds.get(name, ()), result)[-MOST_REDS:]
        elif result.check.state is State.GREEN and name in self._reds:
            return Streak(self._reds.pop(name), result)
        return None

    def _await(self, checks: Checks) -> None:
        """Mark the red checks that are still running on this commit.

        The fix may be in this commit, so a later green one must not get the credit. Other CI often leaves a
        replaced commit pending for good, so it counts only at the head.
        """
        running = {run.workflow for run in checks.runs if run.state is State.PENDING}
        for name, reds in list(self._reds.items()):
            run = reds[-1].check.run
            pending = run.workflow in running if run else checks.states.get(name) is State.PENDING
            if pending and reds[-1].sha != checks.sha and (run or checks.sha == self._head):
                self._awaited.add(self._reds.pop(name)[0].sha)
