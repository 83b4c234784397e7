"""What Evo has done in a repository, in numbers."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from bot.kernel.memory.memory import Memory


@dataclass(frozen=True)
class Tally:
    fixed: int
    """Cases in which CI passed one of Evo's fixes."""
    replayed: int
    months: dict[str, tuple[int, int]]
    """Those two numbers, for each of the last twelve months that had a fix."""
    minutes_to_green: float
    results: Counter[str]
    tokens: int
    tokens_saved: int

    @classmethod
    def of(cls, memory: Memory) -> "Tally":
        cases = list(memory.cases.values())
        fixed = [(case.green, case) for case in cases if case.green]
        every = Counter(f"{green:%Y-%m}" for green, _ in fixed)
        replays = Counter(f"{green:%Y-%m}" for green, case in fixed if case.source == "replay")
        waits = [(green - case.opened).total_seconds() / 60 for green, case in fixed]
        return cls(
            fixed=len(fixed),
            replayed=replays.total(),
            months={month: (every[month], replays[month]) for month in sorted(every)[-12:]},
            minutes_to_green=round(median(waits or [0]), 1),
            results=Counter(case.result for case in cases),
            tokens=sum(day.tokens for day in memory.spending.values()),
            tokens_saved=sum(case.cost.tokens_saved for _, case in fixed),
        )
