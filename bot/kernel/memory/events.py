"""The entries of the log. A change to these is a change of the store's format."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, NonNegativeInt

from bot.kernel.genome import Genome
from bot.kernel.memory.assets import (
    Analysis,
    Capsule,
    Constraints,
    Flake,
    Hash,
    Id,
    Line,
    Origin,
    Outcome,
    Record,
    Rejection,
    State,
    Text,
)
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.failures import FailureRecord
from bot.kernel.memory.growth import Generation, JournalEntry, ModelAttempt


class Learned(Record):
    """A capsule joins a gene, or starts a new one."""

    type: Literal["learned"] = "learned"
    gene: Id
    capsule: Capsule
    summary: Line
    strategy: Text = ""
    fixer: Line | None = None
    constraints: Constraints = Constraints()
    copied_from: Origin | None = None
    """Set for a gene from elsewhere, which starts in quarantine."""
    analysis: Analysis | None = None
    revives: bool = False
    """A person taught this patch again, which lifts its revocation. The revoked gene stays revoked."""


class Validated(Record):
    type: Literal["validated"] = "validated"
    gene: Id
    outcome: Outcome


class Moved(Record):
    type: Literal["moved"] = "moved"
    gene: Id
    state: State
    reason: Line
    patches: tuple[Hash, ...] = ()
    """On a revocation, the gene's patches. They stay revoked even if their evidence is purged."""


class Joined(Record):
    """A gene is merged into another that answers the same signals."""

    type: Literal["joined"] = "joined"
    gene: Id
    into: Id


class Forgot(Record):
    """A person dropped one capsule from its gene."""

    type: Literal["forgot"] = "forgot"
    gene: Id
    capsule: Id


class Drafted(Record):
    """A gene in YAML that a model handed in, and that reproduced its patch."""

    type: Literal["drafted"] = "drafted"
    patch: Hash
    text: Text


class Settled(Record):
    type: Literal["settled"] = "settled"
    case: CaseRecord


class Failed(Record):
    """A failure as it stands. It replaces the record with the same id."""

    type: Literal["failed"] = "failed"
    failure: FailureRecord


class Rejected(Record):
    type: Literal["rejected"] = "rejected"
    rejection: Rejection


class Flaked(Record):
    type: Literal["flaked"] = "flaked"
    flake: Flake


class Spent(Record):
    type: Literal["spent"] = "spent"
    case: Id
    tokens: NonNegativeInt


class Paused(Record):
    type: Literal["paused"] = "paused"
    reason: Line


class Resumed(Record):
    type: Literal["resumed"] = "resumed"
    reason: Line


class Purged(Record):
    """The first event of a log that a purge wrote in place of another."""

    type: Literal["purged"] = "purged"
    removed: tuple[Line, ...]


class Attempted(Record):
    type: Literal["attempted"] = "attempted"
    attempt: ModelAttempt


class Mutated(Record):
    type: Literal["mutated"] = "mutated"
    generation: Generation


class Reflected(Record):
    """The model reviewed the genome, and left it as it was."""

    type: Literal["reflected"] = "reflected"
    reason: Line


class Journaled(Record):
    type: Literal["journaled"] = "journaled"
    entry: JournalEntry


class Backfilled(Record):
    """How far the reading of a repository's history has come."""

    type: Literal["backfilled"] = "backfilled"
    since: AwareDatetime
    through: AwareDatetime
    cursors: dict[Line, Line] = Field(default_factory=dict)
    """For each branch, the commit from which its checks have to be followed again."""
    done: NonNegativeInt = 0
    total: NonNegativeInt = 0
    learned: NonNegativeInt = 0
    finished: bool = False


class RolledOut(Record):
    """How far a gene may go in the installation, and where that is tracked."""

    type: Literal["rolled_out"] = "rolled_out"
    gene: Id
    canaries: dict[Id, AwareDatetime] = Field(default_factory=dict)
    """The aliases of the repositories that may try it as a candidate, and since when."""
    thread: NonNegativeInt | None = None
    asked: AwareDatetime | None = None


class Inherited(Record):
    type: Literal["inherited"] = "inherited"
    at: AwareDatetime
    asked: Line
    """The parent, as the template or the configuration named it."""
    lineage: Annotated[tuple[Line, ...], Field(min_length=1, max_length=100)]
    genome: Genome | None = None
    """The parent's genome, which is not used until a writer adopts it."""


class Forked(Record):
    """The store was copied from another repository. Its genes start again in quarantine."""

    type: Literal["forked"] = "forked"
    parent: Line
    genes: tuple[Id, ...] = ()
    cases: tuple[Id, ...] = ()
    """The parent's open cases, which are dropped."""


Event = Annotated[
    Learned
    | Validated
    | Moved
    | Joined
    | Forgot
    | Drafted
    | Settled
    | Failed
    | Rejected
    | Flaked
    | Spent
    | Paused
    | Resumed
    | Purged
    | Backfilled
    | RolledOut
    | Inherited
    | Forked
    | Attempted
    | Mutated
    | Reflected
    | Journaled,
    Field(discriminator="type"),
]
