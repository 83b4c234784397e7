"""Whether Evo may push a fix now, and if not, why and until when."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import chain, takewhile

from bot.kernel.config import Limits
from bot.kernel.lifecycle import allowance
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)
RECHECK = timedelta(minutes=5)
"""The wait when no clock says when a hold ends."""

PASSED = ("ready", "merged", "applied")


@dataclass(frozen=True)
class Request:
    """A mutation that is about to be pushed."""

    replay: bool = True
    """False for the model's work."""
    genes: tuple[Gene, ...] = ()
    attempts: int = 0
    """Mutations that this case has pushed to no avail."""
    opens_pull: bool = True
    bot_commits: int = 0
    """Commits in a row by any bot at the tip of the branch that is red."""
    asked: bool = False
    """Whether a writer's command or label started it."""
    ahead: int = 0
    """Cases of a higher priority that wait on a `queued` hold."""


@dataclass(frozen=True)
class Activity:
    """What Evo has been doing in one repository."""

    mutations: tuple[datetime, ...] = ()
    """When each was pushed. Only the last hour's matter."""
    open_pulls: int = 0
    validating: Mapping[str, int] = field(default_factory=dict)
    """For each gene, how many of its fixes await CI in other cases."""
    cases: tuple[CaseRecord, ...] = ()
    promoted: datetime | None = None
    paused: str | None = None
    resumed: datetime | None = None
    spent: float = 0.0
    """The share of today's token budget that is gone."""


@dataclass(frozen=True)
class Hold:
    rule: str
    """The key under `limits` that decided, or `paused` or `gene`."""
    reason: str
    retry: datetime | None
    """When to ask again. `None` if waiting cannot help, so the case should end."""

    @property
    def queued(self) -> bool:
        """Whether the case waits for room that others want too, and so has a place in the line."""
        return self.retry is not None and self.rule in ("mutations_per_hour", "open_pull_requests")


@dataclass(frozen=True)
class Pace:
    factor: int = 1
    """Divides the hourly limit, and multiplies the time between cycles."""
    reason: str = ""


def admit(request: Request, activity: Activity, limits: Limits, now: datetime) -> Hold | None:
    holds = chain(
        _exhausted(request, limits),
        _resting(request, activity, limits, now),
        _on_trial(request, activity, now),
        _full(request, activity, limits, now),
    )
    return next(holds, None)


def pace(cases: Sequence[CaseRecord], now: datetime, spent: float = 0.0) -> Pace:
    """Return how much to slow down. Failures, rejections and heavy spending each halve the speed."""
    today = [case.result for case in cases if now - case.at < DAY]
    week = [case.result for case in cases if now - case.at < WEEK]
    failed, passed = today.count("withdrawn"), sum(result in PASSED for result in today)
    refused, kept = week.count("rejected") + week.count("reverted"), week.count("merged")
    signs = {
        f"{failed} of {failed + passed} fixes failed in the last day": failed >= 3 and failed > passed,
        f"{refused} fixes were closed or reverted in the last week": refused >= 2 and 2 * refused > kept,
        f"{spent:.0%} of today's token budget is spent": spent >= 0.8,
    }
    reasons = [reason for reason, seen in signs.items() if seen]
    return Pace(2 ** len(reasons), "; ".join(reasons))


def _exhausted(request: Request, limits: Limits) -> Iterator[Hold]:
    if request.attempts >= limits.attempts_per_case:
        yield Hold("attempts_per_case", f"this case has used all its attempts ({request.attempts})", None)
    if request.bot_commits >= limits.consecutive_bot_commits:
        reason = f"the branch ends in {request.bot_commits} commits by bots, so a person should look first"
        yield Hold("consecutive_bot_commits", reason, None)
    if not limits.mutations_per_hour:
        yield Hold("mutations_per_hour", "limits.mutations_per_hour is 0", None)
    if request.opens_pull and not limits.open_pull_requests:
        yield Hold("open_pull_requests", "limits.open_pull_requests is 0", None)


def _resting(request: Request, activity: Activity, limits: Limits, now: datetime) -> Iterator[Hold]:
    if activity.paused is not None:
        yield Hold("paused", f"Evo is paused here: {activity.paused}", now + RECHECK)
    run = _failed_run(activity)
    if not request.asked and (excess := len(run) - limits.failures_before_pause) >= 0:
        until = run[0] + min(HOUR * 2 ** min(excess, 5), DAY)
        if now < until:
            yield Hold("failures_before_pause", f"the last {len(run)} fixes failed, so Evo is resting", until)
    if not request.replay and activity.promoted:
        until = activity.promoted + timedelta(minutes=limits.cooling_minutes)
        if now < until:
            yield Hold("cooling_minutes", "a gene was just promoted, and the model waits", until)


def _failed_run(activity: Activity) -> list[datetime]:
    """When each case was withdrawn since the last that passed or the last `/evo resume`, latest first."""
    since = (case for case in activity.cases if not activity.resumed or case.at > activity.resumed)
    judged = [
        (case.green or case.at, True) if case.result in PASSED else (case.at, False)
        for case in since
        if case.result in (*PASSED, "withdrawn")
    ]
    return [at for at, _ in takewhile(lambda verdict: not verdict[1], sorted(judged, reverse=True))]


def _on_trial(request: Request, activity: Activity, now: datetime) -> Iterator[Hold]:
    for gene in request.genes:
        allowed, waiting = allowance(gene), activity.validating.get(gene.id, 0)
        if allowed == 0:
            yield Hold("gene", f"gene {gene.id} is no longer in use", None)
        elif allowed is not None and waiting >= allowed:
            yield Hold("gene", f"gene {gene.id} has yet to pass in {waiting} other cases", now + RECHECK)


def _full(request: Request, activity: Activity, limits: Limits, now: datetime) -> Iterator[Hold]:
    line = f", and {request.ahead} more urgent cases go first" if request.ahead else ""
    if request.opens_pull and activity.open_pulls + request.ahead >= limits.open_pull_requests:
        reason = f"Evo has {activity.open_pulls} of {limits.open_pull_requests} pull requests open{line}"
        yield Hold("open_pull_requests", reason, now + RECHECK)
    slowed = Pace() if request.asked else pace(activity.cases, now, 0 if request.replay else activity.spent)
    hourly = max(limits.mutations_per_hour // slowed.factor, 1)
    recent = sorted(at for at in activity.mutations if now - at < HOUR)
    if len(recent) + request.ahead >= hourly:
        why = f" (slowed down: {slowed.reason})" if slowed.reason else ""
        retry = recent[-hourly] + HOUR if len(recent) >= hourly else now + RECHECK
        yield Hold(
            "mutations_per_hour", f"Evo pushed {len(recent)} of {hourly} fixes an hour{why}{line}", retry
        )
