"""How far the repair of one failure has come. The App keeps this with its case while CI runs."""

from enum import StrEnum
from itertools import dropwhile
from typing import Self

from bot.kernel.memory.assets import Id, Line, Passage, Phrase, Record, Score

MODEL = "model"
"""The name of the model as a source of fixes."""


class Judgement(StrEnum):
    """What a round achieved, by the checks and never by the model's own account."""

    DONE = "DONE"
    PROGRESS = "PROGRESS"
    STAGNANT = "STAGNANT"
    BLOCKED = "BLOCKED"

    @property
    def reason(self) -> str:
        return {
            Judgement.DONE: "the checks pass",
            Judgement.PROGRESS: "the checks show fewer or different failures",
            Judgement.STAGNANT: "the checks fail as they did before",
            Judgement.BLOCKED: "what fails now is infrastructure, which no edit can fix",
        }[self]


class Round(Record):
    """One mutation, without its diff."""

    source: Line
    title: Phrase = ""
    explanation: Passage = ""
    patch: Line = ""
    """The digest of everything changed so far, this round included."""
    aims: tuple[Line, ...] = ()
    genes: dict[Id, tuple[Line, ...]] = {}  # noqa: RUF012 (pydantic copies it)
    """Each gene's own aims."""
    how: Phrase = ""
    tool: Line | None = None
    unfinished: bool = False
    provisional: bool = False
    """It wrote a new error, and stays only if a later round mends that without the model."""


class Progress(Record):
    kept: tuple[Round, ...] = ()
    """The rounds whose errors are gone, oldest first."""
    pending: Round | None = None
    """The round that the checks have yet to judge."""
    tried: tuple[Line, ...] = ()
    """The digests of patches, and the runs of tools, that are not to be repeated."""
    set_aside: tuple[Line, ...] = ()
    """Kept patches that made way for a rival. They return if it does no better."""
    seen: tuple[Line, ...] = ()
    """Digests of the sets of errors met so far. A return to one is a circle, not progress."""
    blamed: tuple[Id, ...] = ()

    @property
    def rounds(self) -> tuple[Round, ...]:
        return (*self.kept, self.pending) if self.pending else self.kept

    @property
    def genes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(gene for each in self.rounds for gene in each.genes))

    @property
    def patches(self) -> tuple[str, ...]:
        """The digests of the tried patches. Tool runs are left out, as they may differ on another commit."""
        return tuple(each for each in self.tried if " " not in each)

    def settled(self) -> Self:
        """Return the progress without its pending round and its trailing provisional ones."""
        kept = tuple(dropwhile(lambda each: each.provisional, reversed(self.kept)))[::-1]
        return self.replace(kept=kept, pending=None)

    def outcomes(self, *, green: bool) -> dict[str, Score]:
        """Each gene's one outcome. Only green checks give a success."""
        failures: dict[str, Score] = {gene: "failure" for gene in self.blamed if gene not in self.genes}
        return failures | dict.fromkeys(self.genes if green else (), "success")
