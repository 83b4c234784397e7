"""Scores the genome's generations. The scoring is fixed here, where no genome can redefine it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.growth import Generation
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.progress import Judgement

TRIAL_CASES = 5
BASELINE_CASES = 20
WORTH = {
    "merged": 1,
    "applied": 1,
    "handed_over": 0,
    "partial": 0,
    "withdrawn": 0,
    "rejected": -0.5,
    "reverted": -1,
}
"""The score of each result. An unmerged fix has none, and a rejected one is worse than no fix."""


@dataclass(frozen=True)
class Trial:
    scores: Sequence[float]
    baseline: float

    @property
    def running(self) -> bool:
        return len(self.scores) < TRIAL_CASES

    @property
    def lost(self) -> bool:
        return not self.running and fmean(self.scores) < self.baseline

    def __str__(self) -> str:
        if self.running:
            return f"on trial, after {len(self.scores)} of {TRIAL_CASES} cases"
        return f"fitness {fmean(self.scores):.2f} in its trial, against its parent's {self.baseline:.2f}"


def scores(memory: Memory, generation: int) -> list[float]:
    """The worth of each ended case whose last attempt this generation steered, oldest first."""
    steered = {attempt.case: attempt.generation for attempt in memory.attempts.values()}
    cases = (memory.cases.get(case) for case, by in steered.items() if by == generation)
    return [WORTH[case.result] for case in cases if case and _counts(case)]


def trial(memory: Memory) -> Trial | None:
    """The present generation's trial. There is none without an ancestor that was measured."""
    present = memory.generation
    if present.by == "rollback":
        return None
    ancestor = present.parent
    while ancestor is not None:
        if measured := scores(memory, ancestor):
            return Trial(scores(memory, present.number)[:TRIAL_CASES], fmean(measured[-BASELINE_CASES:]))
        ancestor = _before(memory.generation_at(ancestor))
    return None


def cause_to_reflect(memory: Memory) -> str | None:
    """Return why the model should revise its genome now, or `None`.

    Its last revision finishes its trial first, or a bad one could escape by being replaced.
    """
    if memory.generation.by == "model" and (running := trial(memory)) and running.running:
        return None
    attempts = list(memory.unreflected.values())
    stagnant = sum(attempt.judgement is Judgement.STAGNANT for attempt in attempts)
    if stagnant >= memory.genome.stagnation_threshold:
        return f"{stagnant} stagnant attempt{'s' * (stagnant != 1)}"
    return "the model's own request" if any(attempt.reflect for attempt in attempts) else None


def _counts(case: CaseRecord) -> bool:
    # A local cycle starts from green, so its passing check says nothing of what the change is worth.
    return case.result in WORTH and (case.subject, case.result) != ("cycle", "applied")


def _before(generation: Generation) -> int | None:
    earlier = generation.restores if generation.by == "rollback" else generation.parent
    return earlier if earlier is not None and earlier < generation.number else None
