"""The dashboard's chart and its list of recurring errors, from the repositories' overviews."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from bot.features.dashboard.published import FailureRow, Overview, urgency
from bot.kernel.memory.tally import Tally

Days = list[tuple[date, Tally]]

SOURCES = {
    "Learned genes": ("replay",),
    "Built-in or written genes": ("builtin", "written"),
    "Tools": ("tool", "fixer", "action", "printed"),
    "The log and the code": ("log", "names", "siblings", "hold"),
    "The model": ("model",),
}
"""The sources of fixes, in as many groups as a chart can tell apart."""
OTHER = "Other"


def group_of(source: str) -> str:
    return next((group for group, sources in SOURCES.items() if source in sources), OTHER)


def by_group(tally: Tally) -> dict[str, int]:
    """Evo's kept fixes, for every group of sources."""
    groups = dict.fromkeys((*SOURCES, OTHER), 0)
    for source, number in tally.sources.items():
        groups[group_of(source)] += number
    return groups


def days_of(overviews: Iterable[Overview], since: date) -> Days:
    return [(day, tally) for each in overviews for day, tally in each.days.items() if since <= day]


def total_of(days: Days) -> Tally:
    return Tally.total(tally for _, tally in days)


@dataclass(frozen=True)
class Column:
    """One day, week or month. `x` is its middle, in percent of the chart's width."""

    label: str
    x: float
    tally: Tally


@dataclass(frozen=True)
class Chart:
    unit: str
    columns: list[Column]

    @classmethod
    def of(cls, days: Days, today: date) -> "Chart | None":
        red = [(day, tally) for day, tally in days if tally.seen]
        if not red:
            return None
        first = min(today - timedelta(days=6), *(day for day, _ in red))
        span = (max(today, *(day for day, _ in red)) - first).days
        unit, start_of, pattern = _unit(span)
        grouped: dict[date, Days] = defaultdict(list)
        for day, tally in red:
            grouped[start_of(day)].append((day, tally))
        starts = sorted({start_of(first + timedelta(days=offset)) for offset in range(span + 1)})[-60:]
        columns = [
            Column(start.strftime(pattern), round(100 * (i + 0.5) / len(starts), 2), total_of(grouped[start]))
            for i, start in enumerate(starts)
        ]
        return cls(unit, columns) if any(column.tally.seen for column in columns) else None

    @property
    def peak(self) -> int:
        return max(column.tally.seen for column in self.columns)

    @property
    def labelled(self) -> list[Column]:
        """At most seven, evenly spaced and counted back from the newest."""
        return self.columns[:: -((len(self.columns) + 6) // 7)]


@dataclass
class Recurring:
    """One error across repositories."""

    repository: Overview
    example: FailureRow
    seconds_lost: int = 0
    places: list[tuple[int, Overview]] = field(default_factory=list)
    """How often each repository had it."""

    @property
    def times(self) -> int:
        return sum(times for times, _ in self.places)


def recurring(overviews: Iterable[Overview], since: date) -> list[Recurring]:
    """The errors that came more than once, most frequent first."""
    errors: dict[str, Recurring] = {}
    for overview in overviews:
        for each in overview.recurrences:
            if days := [counts for day, counts in each.days.items() if since <= day]:
                error = errors.setdefault(each.fingerprint, Recurring(overview, each.example))
                error.places.append((sum(times for times, _ in days), overview))
                error.seconds_lost += sum(seconds for _, seconds in days)
                if _urgency(each.example) > _urgency(error.example):
                    error.repository, error.example = overview, each.example
    for error in errors.values():
        error.places.sort(key=lambda place: -place[0])
    repeated = (error for error in errors.values() if error.times > 1)
    return sorted(repeated, key=lambda error: (-error.times, -error.seconds_lost))


def _urgency(row: FailureRow) -> tuple[int, datetime]:
    return urgency(row.outcome), row.started


def _unit(span: int) -> tuple[str, Callable[[date], date], str]:
    if span <= 31:
        return "day", lambda day: day, "%-d %b"
    if span <= 210:
        return "week", lambda day: day - timedelta(days=day.weekday()), "%-d %b"
    return "month", lambda day: day.replace(day=1), "%b %Y"
