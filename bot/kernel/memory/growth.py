"""The records of the model's attempts, the genome's generations and the cycles."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, NonNegativeFloat, NonNegativeInt

from bot.kernel.genome import Genome
from bot.kernel.memory.assets import Id, Line, Record, Result, Text
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.progress import Judgement


class ModelAttempt(Record):
    case: Id
    number: NonNegativeInt
    generation: NonNegativeInt
    judgement: Judgement
    strategy: Line = ""
    failure: Text = ""
    reflect: bool = False
    """The model asked for its genome to be revised."""
    steps: NonNegativeInt = 0
    tokens: NonNegativeInt = 0
    seconds: NonNegativeFloat = 0


class Generation(Record):
    genome: Genome
    parent: NonNegativeInt | None
    by: Literal["default", "person", "model", "rollback"]
    reason: Line
    restores: NonNegativeInt | None = None
    """For a rollback, the generation whose words it brings back."""

    @property
    def number(self) -> int:
        return self.genome.generation


Uncertainty = Literal["low", "medium", "high"]
Mode = Literal["replay", "implement", "hand_over", "nothing"]
Lines = Annotated[tuple[Line, ...], Field(max_length=50)]


class Decision(Record):
    diagnosis: Text
    chosen_change: Text = ""
    rationale: Text = ""
    uncertainty: Uncertainty = "low"
    mode: Mode = "nothing"
    target_files: Lines = ()
    follow_ups: Lines = ()


CycleOutcome = Literal["started", "proposed", "refused", "nothing", "failed"] | Result
"""In the App, a cycle that made a change ends as its case does."""


class JournalEntry(Record):
    """One cycle. If it makes a change, that is a case with the same id."""

    id: Id
    at: AwareDatetime
    objective: Text = ""
    decision: Decision
    outcome: CycleOutcome
    reason: Text = ""
    recommended: Annotated[tuple[NonNegativeInt, ...], Field(max_length=10)] = ()
    """Open issues that a writer may want to label."""
    patch: Line = ""
    sketch: Annotated[tuple[NonNegativeInt, ...], Field(max_length=64)] = ()
    """Hashes from the patch, by which a variation on it is recognised."""
    turn: NonNegativeInt = 0
    turns: NonNegativeInt = 0
    """This was cycle `turn` of a local run of `turns`. The App leaves both at zero."""

    def following(self, case: CaseRecord) -> "JournalEntry":
        if self.turns or self.outcome == "refused":
            return self
        outcome = {"open": "started", "ready": "proposed"}.get(case.result, case.result)
        return self.model_copy(update={"outcome": outcome, "reason": case.reason})
