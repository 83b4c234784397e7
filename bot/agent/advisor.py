"""Where the model only advises: on a cycle's change, on open issues, and on the genome's next generation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field

from bot.agent.attempt import stopped
from bot.agent.budget import Spent, Usage
from bot.agent.faults import ModelFault
from bot.agent.loop import Desk, Tool, converse
from bot.agent.model import Model
from bot.agent.prompt import render, system_prompt
from bot.agent.task import Outcome, Task
from bot.agent.tools import READING, Ask
from bot.kernel.change import Files, Tree
from bot.kernel.cycle import Observation
from bot.kernel.genome import MUTABLE, Genome, apply_patch
from bot.kernel.memory.growth import Decision, ModelAttempt, Uncertainty

T = TypeVar("T")


@dataclass(frozen=True)
class Advice(Generic[T]):
    """Without a value, `outcome` and `reason` say what stopped the model."""

    value: T | None
    usage: Usage
    reason: str = ""
    outcome: Outcome | None = None


class Decide(Tool[Decision]):
    """Give this cycle's decision, and end."""

    diagnosis: str
    """What most holds the repository back from its goal, and the evidence."""
    mode: Literal["implement", "hand_over", "nothing"]
    chosen_change: str = ""
    """One bounded change, in a sentence."""
    rationale: str = ""
    """Why a maintainer would merge and keep it."""
    uncertainty: Uncertainty = "medium"
    target_files: list[str] = Field(default=[], max_length=50)
    follow_ups: list[str] = Field(default=[], max_length=20)
    """What should come next. For a hand-over, the steps of the plan."""

    def run(self, desk: Desk) -> Decision:
        change = desk.line(self.chosen_change, 500)
        return Decision(
            diagnosis=desk.line(self.diagnosis, 1000),
            chosen_change=change,
            rationale=desk.line(self.rationale, 1000),
            uncertainty=self.uncertainty,
            mode=self.mode if change else "nothing",
            target_files=tuple(desk.line(path, 300) for path in self.target_files),
            follow_ups=tuple(desk.line(step, 400) for step in self.follow_ups),
        )


class Recommend(Tool[set[int]]):
    """Name up to three issues, and end."""

    issues: list[int] = Field(max_length=3)

    def run(self, desk: Desk) -> set[int]:
        return set(self.issues)


@dataclass(frozen=True)
class Proposal:
    genome: Genome | None
    reason: str


class PatchGenome(Tool[Proposal]):
    """Propose the next generation, and end."""

    patch: list[dict[str, Any]]
    """RFC 6902 operations, such as {"op": "add", "path": "/strategies/-", "value": "..."}."""
    reason: str

    def run(self, desk: Desk) -> Proposal:
        genome = apply_patch(desk.task.genome, self.patch, desk.task.secrets)
        return Proposal(genome, desk.line(self.reason, 400))


class KeepGenome(Tool[Proposal]):
    """End with no change, because the genome is not the cause."""

    reason: str

    def run(self, desk: Desk) -> Proposal:
        return Proposal(None, desk.line(self.reason, 400))


def decide(observation: Observation, task: Task, tree: Tree, model: Model) -> Advice[Decision]:
    """The model can read the repository here, and cannot edit it."""
    desk = Desk.of(task, tree, model)
    prompt = render("cycle", desk, seen=observation)
    return _consult(desk, system_prompt(desk), prompt, (*READING, Ask, Decide), Decision)


def triage(titles: Mapping[int, str], task: Task, model: Model) -> Advice[tuple[int, ...]]:
    desk = Desk.of(task, Files({}), model)
    listing = "\n".join(f"{number}: {title}" for number, title in titles.items())
    advice = _consult(desk, render("triage", desk), listing, (Recommend,), set)
    return Advice(tuple(number for number in titles if number in (advice.value or ())), advice.usage)


def reflect(
    attempts: Sequence[ModelAttempt], lineage: Sequence[str], task: Task, model: Model
) -> Advice[Proposal]:
    desk = Desk.of(task, Files({}), model)
    history = render("history", desk, attempts=attempts, lineage=lineage)
    return _consult(
        desk, render("reflect", desk, mutable=MUTABLE), history, (PatchGenome, KeepGenome), Proposal
    )


def _consult(desk: Desk, system: str, user: str, tools: Sequence[type[Tool[Any]]], end: type[T]) -> Advice[T]:
    try:
        return Advice(converse(desk, desk.conversation(system, user), tools, end), desk.meter.usage)
    except (Spent, ModelFault) as error:
        result = stopped(error)
        return Advice(None, desk.meter.usage, result.reason, result.outcome)
