"""What became of each failure, and the sums. The dashboard, the metrics and the store's README use these."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from statistics import median
from typing import Literal, Self

from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.failures import FailureRecord, short
from bot.kernel.memory.memory import Memory

Outcome = Literal["evo", "people", "unfixable", "waiting", "reverted", "inherited", "closed", "open"]
OUTCOMES: dict[Outcome, str] = {
    "evo": "Fixed by Evo and kept",
    "people": "Fixed by people",
    "unfixable": "Not fixable by a patch",
    "waiting": "Fix waits for a person",
    "reverted": "Fixed by Evo, then reverted",
    "inherited": "Came from the base branch",
    "closed": "Closed while red",
    "open": "Still red",
}
NEVER = datetime.max.replace(tzinfo=UTC)
LANDED = ("merged", "applied", "reverted")


@dataclass(frozen=True)
class Counted:
    """A failure with its one outcome."""

    failure: FailureRecord
    outcome: Outcome
    case: CaseRecord | None = None
    """The case that decided the outcome, or else its latest."""
    rejected: bool = False
    """A person closed a fix of it."""
    wait: int | None = None
    """The seconds from when CI failed until it first passed a fix of Evo's."""

    @property
    def day(self) -> date:
        return self.failure.started.astimezone(UTC).date()

    @property
    def source(self) -> str:
        return (self.case and self.case.source) or "unknown"


@dataclass
class Tally:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    sources: Counter[str] = field(default_factory=Counter)
    """The failures that Evo fixed and that stayed fixed, by the source of the fix."""
    waits: dict[str, list[int]] = field(default_factory=dict)
    """Each time to green, by the source of the fix."""
    rejected: int = 0
    flakes: int = 0
    seconds_lost: int = 0
    tokens: int = 0
    tokens_saved: int = 0

    @classmethod
    def total(cls, parts: Iterable["Tally"]) -> Self:
        total = cls()
        for part in parts:
            total.outcomes.update(part.outcomes)
            total.sources.update(part.sources)
            for source, waits in part.waits.items():
                total.waits.setdefault(source, []).extend(waits)
            total.rejected += part.rejected
            total.flakes += part.flakes
            total.seconds_lost += part.seconds_lost
            total.tokens += part.tokens
            total.tokens_saved += part.tokens_saved
        return total

    def add(self, counted: Counted) -> None:
        self.outcomes[counted.outcome] += 1
        self.rejected += counted.rejected
        self.flakes += counted.failure.ending == "flaked" and counted.outcome == "unfixable"
        self.seconds_lost += counted.failure.seconds_lost
        if counted.outcome == "evo":
            self.sources[counted.source] += 1
        if counted.wait is not None:
            self.waits.setdefault(counted.source, []).append(counted.wait)

    @property
    def seen(self) -> int:
        return self.outcomes.total()

    @property
    def wait(self) -> float | None:
        """The median time to green."""
        waits = [wait for each in self.waits.values() for wait in each]
        return median(waits) if waits else None

    def percent(self, part: int) -> int | None:
        """Return `part` as a whole percentage of the failures seen: 0 only for none, and 100 only for all."""
        if not self.seen:
            return None
        nearest = (200 * part + self.seen) // (2 * self.seen)
        return min(max(nearest, int(part > 0)), 100 - (part < self.seen))


def by_day(counted: Iterable[Counted], memory: Memory) -> dict[date, Tally]:
    """Sum the failures by the UTC day on which each began, whenever its outcome came."""
    days: dict[date, Tally] = defaultdict(Tally)
    credited = set()
    for each in counted:
        days[each.day].add(each)
        if each.case and each.outcome == "evo" and each.case.id not in credited:
            credited.add(each.case.id)
            days[each.day].tokens_saved += each.case.cost.tokens_saved
    for day, spending in memory.spending.items():
        days[date.fromisoformat(day)].tokens = spending.tokens
    return dict(days)


def count(failures: Iterable[FailureRecord], cases: Iterable[CaseRecord]) -> list[Counted]:
    """Give every failure its outcome, newest first. A case with no failure record counts as one."""
    index = _Index(failures)
    cases_of: dict[str, list[CaseRecord]] = defaultdict(list)
    for case in cases:
        if case.subject.startswith(("fix-", "fork-")):
            for failure in index.served_by(case) or [index.add(_implied_by(case))]:
                cases_of[failure.id].append(case)
    counted = (_counted(each, cases_of[each.id], index.is_inherited(each)) for each in index.failures)
    return sorted(counted, key=lambda each: each.failure.started, reverse=True)


class _Index:
    """Failures by their subject and a commit, and by their subject and an error."""

    def __init__(self, failures: Iterable[FailureRecord]) -> None:
        self.failures: list[FailureRecord] = []
        self._by: dict[tuple[str, str], list[FailureRecord]] = defaultdict(list)
        for failure in failures:
            self.add(failure)

    def add(self, failure: FailureRecord) -> FailureRecord:
        self.failures.append(failure)
        for key in (*failure.commits, *failure.signals):
            self._by[failure.subject, key].append(failure)
        return failure

    def served_by(self, case: CaseRecord) -> list[FailureRecord]:
        """Return the failures that a case aimed at: by commit and check, or else by error and time."""
        on_commit = self._by[case.subject, short(case.base)]
        aimed = [each for each in on_commit if set(each.checks) & set(case.checks)]
        if found := aimed or [each for each in on_commit if not (case.checks and each.checks)]:
            return [each for each in found if not each.unfixable] or found
        alike = self._showing(case.subject, case.signals)
        return [each for each in alike if each.started <= case.opened <= (each.ended or NEVER)]

    def is_inherited(self, failure: FailureRecord) -> bool:
        """Whether the base branch had the same error while this one lasted."""
        return any(
            max(other.started, failure.started) <= min(other.ended or NEVER, failure.ended or NEVER)
            for other in self._showing(failure.base, failure.signals)
        )

    def _showing(self, subject: str, signals: Iterable[str]) -> Iterable[FailureRecord]:
        return {each.id: each for signal in signals for each in self._by[subject, signal]}.values()


def _implied_by(case: CaseRecord) -> FailureRecord:
    """Make up the failure record of a case in an older store, which has cases only.

    Once the case has ended, the failure counts as closed, since it is not known to be red still.
    """
    return FailureRecord(
        id=f"{case.subject} {case.id}",
        subject=case.subject,
        pull=case.thread,
        error=case.title or case.subject,
        signals=case.signals,
        checks=case.checks,
        started=case.opened,
        ended=case.at if case.ended else None,
        ending="closed" if case.ended and not case.awaits_approval else None,
        commits={short(case.base or case.id): 0},
    )


def _counted(failure: FailureRecord, cases: Sequence[CaseRecord], is_inherited: bool) -> Counted:
    # A fix that was merged before CI had judged it counts once the failure is gone.
    untested = ("merged",) if failure.ending == "fixed" else ()
    landed = [case for case in cases if case.result in (LANDED if case.green else untested)]
    case = next(reversed(landed or cases), None)
    green = min((each.green for each in cases if each.green), default=None)
    return Counted(
        failure,
        _outcome(failure, case, bool(landed), is_inherited),
        case,
        rejected=any(each.result == "rejected" for each in cases),
        wait=max(0, round((green - failure.started).total_seconds())) if green else None,
    )


def _outcome(
    failure: FailureRecord, case: CaseRecord | None, has_landed: bool, is_inherited: bool
) -> Outcome:
    if case and has_landed:
        return "reverted" if case.result == "reverted" else "evo"
    if failure.unfixable or (failure.ending == "flaked" and not is_inherited):
        return "unfixable"
    if case and not failure.ending and (case.result in ("ready", "suggested") or case.awaits_approval):
        return "waiting"
    if is_inherited:
        return "inherited"
    if failure.ending:
        return "people" if failure.ending == "fixed" else "closed"
    return "open"
