"""The dashboard's numbers and its chart, from the repositories' days."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

from bot.features.dashboard.published import Day, Overview

Days = list[tuple[date, Day]]


def days_of(overviews: Iterable[Overview], since: date, today: date) -> Days:
    return [(day, of) for each in overviews for day, of in each.days.items() if since <= day <= today]


@dataclass(frozen=True)
class Totals:
    fixed: int
    replayed: int
    wait: float | None
    replay_wait: float | None
    other_wait: float | None
    merged: int
    rejected: int
    reverted: int
    tokens: int
    tokens_saved: int

    @classmethod
    def of(cls, dated: Days) -> "Totals":
        days = [day for _, day in dated]
        replays = [wait for day in days for wait in day.replay_waits]
        others = [wait for day in days for wait in day.other_waits]
        return cls(
            fixed=len(replays) + len(others),
            replayed=len(replays),
            wait=_median(replays + others),
            replay_wait=_median(replays),
            other_wait=_median(others),
            merged=sum(day.merged for day in days),
            rejected=sum(day.rejected for day in days),
            reverted=sum(day.reverted for day in days),
            tokens=sum(day.tokens for day in days),
            tokens_saved=sum(day.tokens_saved for day in days),
        )

    @property
    def share(self) -> float | None:
        """The percentage fixed by replay."""
        return 100 * self.replayed / self.fixed if self.fixed else None


@dataclass(frozen=True)
class Column:
    """One day, week or month. `x` is its middle, in percent of the chart's width."""

    label: str
    x: float
    totals: Totals


@dataclass(frozen=True)
class Chart:
    unit: str
    columns: list[Column]

    @classmethod
    def of(cls, days: Days, today: date) -> "Chart | None":
        fixes = [(day, of) for day, of in days if of.replay_waits or of.other_waits]
        if not fixes:
            return None
        first = min(today - timedelta(days=6), *(day for day, _ in fixes))
        span = (today - first).days
        unit, start_of, pattern = _unit(span)
        grouped: dict[date, Days] = defaultdict(list)
        for day, of in fixes:
            grouped[start_of(day)].append((day, of))
        starts = sorted({start_of(first + timedelta(days=offset)) for offset in range(span + 1)})[-60:]
        columns = [
            Column(
                start.strftime(pattern), round(100 * (i + 0.5) / len(starts), 2), Totals.of(grouped[start])
            )
            for i, start in enumerate(starts)
        ]
        return cls(unit, columns) if any(column.totals.fixed for column in columns) else None

    @property
    def points(self) -> list[tuple[float, float]]:
        """In percent, with y downward. A period with no fix has no share, and so no point."""
        shares = [(column.x, column.totals.share) for column in self.columns]
        return [(x, round(100 - share, 2)) for x, share in shares if share is not None]

    @property
    def peak(self) -> int:
        return max(column.totals.fixed for column in self.columns)

    @property
    def labelled(self) -> list[Column]:
        """At most seven, evenly spaced and counted back from the newest."""
        return self.columns[:: -((len(self.columns) + 6) // 7)]


def _unit(span: int) -> tuple[str, Callable[[date], date], str]:
    if span <= 31:
        return "day", lambda day: day, "%-d %b"
    if span <= 210:
        return "week", lambda day: day - timedelta(days=day.weekday()), "%-d %b"
    return "month", lambda day: day.replace(day=1), "%b %Y"


def _median(values: list[int]) -> float | None:
    return median(values) if values else None
