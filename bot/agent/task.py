"""What the agent is asked, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from bot.agent.budget import Budget, Usage
from bot.agent.faults import ServerFault
from bot.kernel.change import Change, Files, Tree
from bot.kernel.genome import Genome
from bot.kernel.memory.progress import Judgement


@dataclass(frozen=True)
class Attempt:
    """An earlier try at the same objective, and what the checks made of it."""

    strategy: str
    judgement: Judgement
    failure: str = ""
    diff: str = ""
    kept: bool = True
    """Whether its edits are in the tree that the model now sees."""


@dataclass(frozen=True)
class NearMiss:
    """A remembered fix that resembles the task, and that replay did not settle it with."""

    summary: str
    diff: str = ""


@dataclass(frozen=True)
class Task:
    objective: str
    failures: Sequence[str] = ()
    title: str = ""
    """The title of the pull request that fails."""
    under_review: str = ""
    """The diff that the branch is there to make, which no fix may undo."""
    versions: str = ""
    since_green: str = ""
    """What has changed since the check last passed."""
    hint: str = ""
    """What a writer said: the argument of a command, or a review."""
    phase: Literal["fix", "test"] = "fix"
    attempts: Sequence[Attempt] = ()
    goals: Sequence[str] = ()
    """The sub-goals that an earlier attempt left, in order."""
    near_misses: Sequence[NearMiss] = ()
    genome: Genome = field(default_factory=Genome)
    fixers: Sequence[str] = ()
    instructions: Tree = field(default_factory=lambda: Files({}))
    """The default branch: no other may supply `AGENTS.md` or a skill."""
    recall: Callable[[str], str] | None = None
    gate: Callable[[Change], str | None] | None = None
    """Why the edits so far would be refused, so that the model can still change course."""
    secrets: Sequence[str] = field(default=(), repr=False)
    budget: Budget = field(default_factory=Budget)


class Outcome(StrEnum):
    CHANGE = "change"
    FIXER = "fixer"
    PLAN = "plan"
    GAVE_UP = "gave up"
    BUDGET = "budget"
    BILLING = "billing"
    FAULT = "fault"


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    reason: str = ""
    """For people: the plan that was handed over, or why there is no change."""
    change: Change = field(default_factory=Change)
    """Empty unless the outcome is a change, or a fixer that is to run on top of one."""
    title: str = ""
    strategy: str = ""
    goals: tuple[str, ...] = ()
    fixer: str = ""
    gene: str = ""
    """The YAML that the model handed in with its change, unchecked."""
    reflect: bool = False
    usage: Usage = field(default_factory=Usage)
    server_fault: ServerFault | None = None
    """Set if the server stopped the attempt, so that the model has not had its turn."""
