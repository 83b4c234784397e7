"""What the engine tells a driver to do next."""

from dataclasses import dataclass

from bot.kernel.memory.progress import Progress
from bot.kernel.repair.offers import Mutation, RunTool
from bot.kernel.repair.problem import Problem


@dataclass(frozen=True, kw_only=True)
class _Step:
    problem: Problem
    """What the step builds on. It is an earlier round's if the last one has been taken back."""
    progress: Progress
    """Replaces the driver's, once the driver takes the step."""
    reasons: tuple[str, ...] = ()
    """Why each offer before this one was passed over."""


@dataclass(frozen=True, kw_only=True)
class Try(_Step):
    """Apply the mutation, run the checks, and call `judge`."""

    mutation: Mutation


@dataclass(frozen=True, kw_only=True)
class NeedsApproval(_Step):
    """Show the mutation to a person, and do not try it."""

    mutation: Mutation
    reason: str
    approvable: bool = True
    """False if only a person can apply it, as with a workflow that Evo may not edit."""


@dataclass(frozen=True, kw_only=True)
class Run(_Step):
    """Run the tool, and pass the mutation that it makes to `screen`."""

    tool: RunTool


@dataclass(frozen=True, kw_only=True)
class Ask(_Step):
    """Ask the model, and pass its mutation to `screen`."""


@dataclass(frozen=True, kw_only=True)
class Stop(_Step):
    """Nothing is left to try. Any rounds in `progress.kept` did fix their own errors."""

    @property
    def reason(self) -> str:
        return "; ".join(self.reasons) or "no known fix applies"


Step = Try | NeedsApproval | Run | Ask | Stop
