"""What a driver allows, on top of the repository's settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.kernel.repair.offers import Mutation, RunTool


def _if_quarantined(mutation: Mutation) -> str | None:
    return next((f"gene {gene.id} is quarantined" for gene in mutation.quarantined), None)


@dataclass(frozen=True)
class Policy:
    """Each function returns the reason for its objection, or `None`."""

    secrets: Sequence[str] = ()
    workflows: bool = True
    """Whether a fix may edit workflows. If not, such a fix is still shown."""
    new_behaviour: bool = False
    """A person asked for a change of behaviour, so the model may change what tests expect."""
    veto: Callable[[Mutation], str | None] = lambda mutation: None
    approval: Callable[[Mutation], str | None] = _if_quarantined
    """Why a person must read the diff before it is tried."""
    cannot_run: Callable[[RunTool], str | None] = lambda tool: "no tool can be run here"
