"""Check runs, commit statuses and workflow runs, read into one vocabulary."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from fnmatch import fnmatchcase
from itertools import product
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Self

from bot.github.api import Json
from bot.github.values import moment

TEST_EVENTS = frozenset({"push", "pull_request", "merge_group"})
"""Other runs (schedule, issues, pull_request_target...) sit on a commit without being tests of it."""
NIGHTLY_EVENTS = frozenset({"schedule", "workflow_dispatch"})
"""These test the default branch as the world changes around it."""


class State(StrEnum):
    """Where several checks share a name, the state listed first speaks for them."""

    RED = "red"
    WAITING = "waiting"
    """On a person: an approval or a protected environment."""
    PENDING = "pending"
    UNKNOWN = "unknown"
    GREEN = "green"
    CANCELLED = "cancelled"
    SKIPPED = "skipped"


UNFINISHED = (State.PENDING, State.WAITING)
QUEUED = ("queued", "requested", "pending")
CONCLUSIONS = {
    "success": State.GREEN,
    "failure": State.RED,
    "timed_out": State.RED,
    "neutral": State.SKIPPED,
    "skipped": State.SKIPPED,
    "cancelled": State.CANCELLED,
    "stale": State.CANCELLED,
    "action_required": State.WAITING,
}
STATUSES = {"success": State.GREEN, "failure": State.RED, "error": State.RED, "pending": State.PENDING}


def _state(data: Json) -> State:
    if data["status"] == "completed":
        return CONCLUSIONS.get(data["conclusion"], State.UNKNOWN)
    return State.WAITING if data["status"] in ("waiting", "action_required") else State.PENDING


def matches(names: Iterable[str], patterns: Collection[str]) -> bool:
    # Equality as well, since a matrix job's own name may hold brackets.
    pairs = product(map(str.lower, names), map(str.lower, patterns))
    return any(name == pattern or fnmatchcase(name, pattern) for name, pattern in pairs)


@dataclass(frozen=True)
class Run:
    """A workflow run, at its latest attempt."""

    id: int
    workflow: str
    """The stem of the workflow's file. Its display name can change with every run."""
    state: State
    name: str = ""
    title: str = ""
    event: str = "push"
    attempt: int = 1
    queued: bool = False
    sha: str = ""
    branch: str | None = None
    head_repository: int | None = None
    head_owner: str | None = None
    suite: int | None = None
    pulls: tuple[int, ...] = ()
    """Open pull requests only, and none from a fork."""
    created_at: datetime | None = None
    started_at: datetime | None = None
    updated_at: datetime | None = None
    url: str = ""

    @property
    def is_nightly(self) -> bool:
        return self.event in NIGHTLY_EVENTS

    def is_test(self, default_branch: str) -> bool:
        """Whether its result says something about its commit. Evo's own workflows only do its errands."""
        if self.is_nightly:
            return self.branch == default_branch and not self.workflow.startswith("evo-")
        return self.event in TEST_EVENTS

    def matches(self, patterns: Collection[str]) -> bool:
        """Whether the patterns take in every job of this workflow."""
        return matches((f"{self.workflow} / ", f"{self.name} / "), patterns)

    @classmethod
    def read(cls, data: Json) -> Self:
        head = data.get("head_repository") or {}
        return cls(
            id=data["id"],
            workflow=PurePosixPath(data["path"].partition("@")[0]).stem,
            state=_state(data),
            name=data.get("name") or "",
            title=data.get("display_title") or "",
            event=data["event"],
            attempt=data.get("run_attempt") or 1,
            queued=data["status"] in QUEUED,
            sha=data["head_sha"],
            branch=data.get("head_branch"),
            head_repository=head.get("id"),
            head_owner=(head.get("owner") or {}).get("login"),
            suite=data.get("check_suite_id"),
            pulls=tuple(pull["number"] for pull in data.get("pull_requests") or ()),
            created_at=moment(data.get("created_at")),
            started_at=moment(data.get("run_started_at")),
            updated_at=moment(data.get("updated_at")),
            url=data["html_url"],
        )


@dataclass(frozen=True)
class Check:
    name: str
    """`workflow / job`, `app / check` or a status's context: the same on every commit and for every event."""
    state: State
    title: str = ""
    """The name without its workflow or app, as branch rules spell it."""
    id: int = 0
    url: str = ""
    run: Run | None = None
    attempt: int = 1
    queued: bool = False
    started_at: datetime | None = None
    completed_at: datetime | None = None
    has_log: bool = False
    annotations: int = 0
    output: str = ""
    allowed_to_fail: bool = False
    """It failed with `continue-on-error`, and counts as skipped."""

    @property
    def run_id(self) -> int | None:
        return self.run.id if self.run else None

    @property
    def event(self) -> str | None:
        return self.run.event if self.run else None

    def matches(self, patterns: Collection[str]) -> bool:
        shown = [f"{self.run.name} / {self.title}"] if self.run else []
        return matches((self.name, self.title, *shown), patterns)

    @classmethod
    def read(cls, data: Json, run: Run | None, attempt: int) -> Self:
        app, output = (data.get("app") or {}).get("slug", "check"), data.get("output") or {}
        return cls(
            name=f"{run.workflow if run else app} / {data['name']}",
            state=_state(data),
            title=data["name"],
            id=data["id"],
            url=data.get("html_url") or data.get("details_url") or "",
            run=run,
            attempt=attempt,
            queued=data["status"] in QUEUED,
            started_at=moment(data.get("started_at")),
            completed_at=moment(data.get("completed_at")),
            has_log=app == "github-actions",
            annotations=output.get("annotations_count") or 0,
            output="\n".join(filter(None, map(output.get, ("title", "summary", "text")))),
        )

    @classmethod
    def read_status(cls, data: Json) -> Self:
        state = STATUSES.get(data["state"], State.UNKNOWN)
        return cls(
            name=data["context"],
            state=state,
            title=data["context"],
            id=data["id"],
            url=data.get("target_url") or "",
            started_at=moment(data.get("created_at")),
            completed_at=None if state is State.PENDING else moment(data.get("updated_at")),
            output=data.get("description") or "",
        )


@dataclass(frozen=True)
class Checks:
    """Everything that CI has said about one commit."""

    sha: str
    current: tuple[Check, ...] = ()
    runs: tuple[Run, ...] = ()
    earlier: tuple[Check, ...] = ()
    """Results that a later attempt on the same commit has replaced."""

    @property
    def red(self) -> tuple[Check, ...]:
        return tuple(check for check in self.current if check.state is State.RED)

    @property
    def states(self) -> dict[str, State]:
        """By name. A job that runs for both a push and its pull request has one name and two checks."""
        ranked = sorted(self.current, key=lambda check: list(State).index(check.state), reverse=True)
        return dict(sorted({check.name: check.state for check in ranked}.items()))

    @property
    def flaky(self) -> frozenset[str]:
        """The names that have been both red and green on this commit, with nothing else changed."""
        results: dict[object, set[State]] = defaultdict(set)
        latest = {_slot(check): check for check in self.current}
        for check in self.earlier:
            # A night that is red after a green one is news: something outside the commit has changed.
            is_news = check.state is State.GREEN and check.run and check.run.is_nightly
            if not is_news or check.run_id == latest.get(_slot(check), check).run_id:
                results[_slot(check)].add(check.state)
        opposite = {State.GREEN: State.RED, State.RED: State.GREEN}
        return frozenset(c.name for c in self.current if opposite.get(c.state) in results[_slot(c)])

    def on(self, branch: str, repository: int | None) -> "Checks":
        """Without the runs of other branches. A fork's branch may have the same name as ours."""
        return self.where(lambda run: (run.branch, run.head_repository) == (branch, repository))

    def where(self, wanted: Callable[[Run], bool]) -> "Checks":
        """Without the other workflow runs and their jobs. Checks from outside Actions stay."""
        current, earlier = (
            tuple(check for check in checks if not check.run or wanted(check.run))
            for checks in (self.current, self.earlier)
        )
        return Checks(self.sha, current, tuple(filter(wanted, self.runs)), earlier)

    def excusing(self, may_fail: Callable[[Check], bool]) -> "Checks":
        """With the red jobs that are allowed to fail counted as skipped."""
        current = (
            replace(c, state=State.SKIPPED, allowed_to_fail=True)
            if c.state is State.RED and may_fail(c)
            else c
            for c in self.current
        )
        return replace(self, current=tuple(current))

    def without(self, patterns: Collection[str]) -> "Checks":
        """Without the ignored checks, and the runs whose state only those checks explain."""
        ignored = [check for check in self.current if check.matches(patterns)]
        explained = {(check.run_id, check.state) for check in ignored}
        return Checks(
            self.sha,
            tuple(check for check in self.current if not check.matches(patterns)),
            tuple(r for r in self.runs if not r.matches(patterns) and (r.id, r.state) not in explained),
            tuple(check for check in self.earlier if not check.matches(patterns)),
        )

    @classmethod
    def read(
        cls,
        sha: str,
        check_runs: Iterable[Json],
        statuses: Iterable[Json],
        runs: Collection[Run],
        attempts: Mapping[int, int],
    ) -> "Checks":
        """`attempts` gives the attempt of each job in a run that had several."""
        suites = {run.suite: run for run in runs}
        slots: dict[object, list[Check]] = defaultdict(list)
        for data in check_runs:
            run = suites.get((data.get("check_suite") or {}).get("id", 0))
            check = Check.read(data, run, attempts.get(data["id"]) or _attempt_by_time(data, run))
            slots[_slot(check)].append(check)
        current, earlier = list(map(Check.read_status, statuses)), []
        for checks in slots.values():
            latest = _latest(checks)
            current += latest
            earlier += [check for check in checks if check not in latest]
        newest = {
            (r.workflow, r.event, r.branch, r.head_repository): r for r in sorted(runs, key=attrgetter("id"))
        }
        live = tuple(run for run in runs if run.state is State.PENDING or run in newest.values())
        found = cls(sha, tuple(sorted(current, key=lambda c: (c.name, c.id))), live, tuple(earlier))
        return found.excusing(_failed_in_a_green_run)


def _failed_in_a_green_run(check: Check) -> bool:
    """A check with output is a report that a step has made, and no job."""
    run = check.run
    return run is not None and run.state is State.GREEN and check.attempt == run.attempt and not check.output


def _attempt_by_time(data: Json, run: Run | None) -> int:
    """For a check that no listing of jobs holds, such as a test report that a step made."""
    started = moment(data.get("started_at"))
    if not run or (started and run.started_at and started < run.started_at):
        return 1
    return run.attempt


def _slot(check: Check) -> tuple[object, ...]:
    """Checks in one slot are tries at the same thing."""
    run = check.run
    if run is None:
        return (check.name,)
    return check.name, "nightly" if run.is_nightly else run.event, run.branch, run.head_repository


def _latest(tries: list[Check]) -> list[Check]:
    """The newest try that says anything. Jobs of one attempt may share a name, and then all of them count."""

    def order(check: Check) -> tuple[int, int]:
        return (check.run.id, check.attempt) if check.run else (check.id, 0)

    telling = [check for check in tries if check.state not in (State.SKIPPED, State.CANCELLED)]
    newest = max(map(order, telling or tries))
    return [_rerunning(check) for check in tries if order(check) == newest]


def _rerunning(check: Check) -> Check:
    """A failed job is pending again as soon as its run restarts, before its new check exists."""
    run = check.run
    if run and check.state is State.RED and check.attempt < run.attempt and run.state in UNFINISHED:
        return replace(check, state=State.PENDING, queued=True, completed_at=None)
    return check
