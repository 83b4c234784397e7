"""Genes, capsules and the other records that a store holds."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt

Id = Annotated[str, Field(pattern=r"^[\w.-]{1,100}$")]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Line = Annotated[str, Field(max_length=500)]
Text = Annotated[str, Field(max_length=20_000)]

State = Literal["quarantined", "candidate", "promoted", "revoked", "archived"]
Proof = Literal["verified", "vouched", "unproven"]
Score = Literal["success", "failure", "rejected"]
Source = Annotated[str, Field(max_length=50)]
"""`person`, or the name of a source of fixes."""

BUILT_IN, WRITTEN = "builtin.", "written."
"""How the ids of genes that were not learned begin. A store keeps only their record."""

PRIOR: dict[Proof, float] = {"verified": 0.8, "vouched": 0.5, "unproven": 0.2}


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: object) -> Self:
        """A copy with these fields changed and validated."""
        return self.model_validate({**dict(self), **changes})


class Origin(Record):
    """Where a fix was made."""

    repository: Line = ""
    repository_id: NonNegativeInt = 0
    pull: NonNegativeInt | None = None
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")] = ""
    """The commit that holds the fix on the default branch."""
    node: Line = ""
    """The public key of the deployment that it came from, if that is another one."""
    gene: Line = ""
    """For a copy, the gene's id where it came from."""
    lineage: Annotated[tuple[Line, ...], Field(max_length=100)] = ()
    """For an inherited copy, the repositories that handed it down, oldest first."""
    successes: NonNegativeInt = 0
    failures: NonNegativeInt = 0
    """For a copy, the gene's record there when it was copied. It is shown, and decides nothing."""


class Constraints(Record):
    """Limits that a gene puts on its own replays, on top of the repository's."""

    files: NonNegativeInt | None = None
    lines: NonNegativeInt | None = None
    forbidden_paths: tuple[Line, ...] = ()


class Capsule(Record):
    """One fix of one failure. The patch, the files and the log lines lie in its evidence."""

    id: Id
    case: Id
    at: AwareDatetime
    evidence: Hash
    patch: Hash
    proof: Proof
    vouched: bool = False
    """A user named this as the fix. If a check then passed too, `proof` says verified."""
    minimal: bool = False
    """Runs of the check showed which hunks are needed, and its evidence holds only those."""
    source: Source = "person"
    origin: Origin = Origin()
    environment: Line = ""
    checks: tuple[Line, ...] = ()
    files: NonNegativeInt = 0
    lines: NonNegativeInt = 0
    tokens: NonNegativeInt = 0
    copied: bool = False
    """It was copied from another store."""
    approved: bool = False
    """It is a copy's diff that a writer approved and CI passed. Earlier capsules are not replayed."""
    taught_by: Annotated[tuple[Hash, ...], Field(max_length=100)] = ()
    """For a copy from a private repository: the evidence there that gave this diff, none of which is kept."""

    @property
    def by_evo(self) -> bool:
        return self.source != "person"


class Outcome(Record):
    """How a gene did in one case. A rejection is a person closing a fix that had passed or not."""

    case: Id
    at: AwareDatetime
    result: Score
    environment: Line = ""
    repository: Line = ""
    """Set when the outcome was reported by another repository, which holds a copy of the gene."""
    pull: NonNegativeInt | None = None
    binding: bool = True
    """False if that repository is not trusted here. It then has no part in revoking the gene."""


class Cause(Record):
    """A signal that a gene answers. Derived from its capsules' evidence."""

    fingerprint: str
    label: str


class Analysis(Record):
    """What a capsule's evidence shows. The log keeps it, so that opening a store parses no source file."""

    version: str
    """Names the code that made it. One from other code is made again from the evidence."""
    causes: tuple[Cause, ...] = ()
    tied: bool = False
    isolated: bool = False
    wordings: tuple[str, ...] = ()
    """The search keys of the messages that it can answer whatever they name."""


class Transition(Record):
    state: State
    reason: Line
    at: AwareDatetime


class Gene(Record):
    id: Id
    summary: Line
    history: tuple[Transition, ...]
    capsules: tuple[Capsule, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    causes: tuple[Cause, ...] = ()
    tied: bool = True
    """Whether a patch touches a file, symbol or package of its failure. If not, green may have been luck."""
    isolated: bool = True
    """Whether the fix of some capsule can be told from the rest of its commit."""
    strategy: Text = ""
    fixer: Line | None = None
    constraints: Constraints = Constraints()
    copied_from: Origin | None = None

    @classmethod
    def declared(cls, name: str, at: datetime) -> "Gene":
        """A built-in or written gene that has no record yet."""
        reason = "it is built in" if name.startswith(BUILT_IN) else "a repository wrote it"
        birth = Transition(state="candidate", reason=reason, at=at)
        return cls(id=name, summary=name.partition(".")[2], history=(birth,))

    @property
    def learned(self) -> bool:
        return not self.id.startswith((BUILT_IN, WRITTEN))

    @property
    def state(self) -> State:
        return self.history[-1].state

    @property
    def in_quarantine(self) -> bool:
        """Whether it is quarantined, or was when it was archived."""
        states = [step.state for step in self.history[-2:]]
        return self.state == "quarantined" or states == ["quarantined", "archived"]

    @property
    def successes(self) -> int:
        return sum(outcome.result == "success" for outcome in self.outcomes)

    @property
    def failures(self) -> int:
        return sum(outcome.result == "failure" for outcome in self.outcomes)

    @property
    def rejections(self) -> int:
        return sum(outcome.result == "rejected" for outcome in self.outcomes)

    @property
    def advice(self) -> bool:
        """Whether it is only shown to the model: nothing proves it, or its fix cannot be isolated."""
        return self.unproven or not (self.isolated or self.fixer or self.copied_from)

    @property
    def unproven(self) -> bool:
        return self.learned and all(capsule.proof == "unproven" for capsule in self.capsules)

    @property
    def teachers(self) -> tuple[Capsule, ...]:
        """The capsules that it replays, oldest first."""
        start = next((index for index, capsule in enumerate(self.capsules) if capsule.approved), 0)
        return tuple(capsule for capsule in self.capsules[start:] if capsule.proof != "unproven")

    @property
    def last_used(self) -> datetime:
        return max([self.history[0].at, *(c.at for c in self.capsules), *(o.at for o in self.outcomes)])

    def confidence(self, capsule: Capsule) -> float:
        """Return a capsule's confidence, from how it was proved and the gene's outcomes since."""
        later = [o.result for o in self.outcomes if o.at >= capsule.at and o.case != capsule.case]
        return (2 * PRIOR[capsule.proof] + later.count("success")) / (2 + len(later))

    def with_outcome(self, outcome: Outcome) -> "Gene":
        """Add an outcome. A success or a rejection replaces the earlier outcomes of its case."""
        replaced = (
            ("success", "rejected") if outcome.result == "failure" else ("success", "rejected", "failure")
        )
        kept = (o for o in self.outcomes if o.case != outcome.case or o.result not in replaced)
        return self.model_copy(update={"outcomes": (*kept, outcome)})

    def moved(self, transition: Transition) -> "Gene":
        return self.model_copy(update={"history": (*self.history, transition)})


Result = Literal[
    "open", "ready", "merged", "applied", "suggested", "partial", "handed_over",
    "withdrawn", "unverified", "rejected", "superseded", "expired", "reverted",
]  # fmt: skip


def _clipped(limit: int) -> BeforeValidator:
    return BeforeValidator(lambda text: str(text)[:limit].encode(errors="replace").decode())


Phrase = Annotated[str, _clipped(500)]
Passage = Annotated[str, _clipped(12_000)]


class Rejection(Record):
    """A fix that a person closed."""

    patch: Hash
    case: Id
    pull: NonNegativeInt | None = None
    evidence: Hash | None = None
    """The log lines of the failure that it was offered for."""
    undone: bool = False
    """It was not closed, but taken back after it had been applied."""

    @property
    def reason(self) -> str:
        where = f" in pull request {self.pull}" if self.pull else ""
        return f"someone undid this fix{where}" if self.undone else f"a person closed this fix{where}"


class Flake(Record):
    """A check that was red and then green on one commit."""

    check: Line
    commit: Line
    at: AwareDatetime
    summary: Line = ""


class Mark(Record):
    """When something last happened, and why."""

    reason: Line
    at: AwareDatetime


class Spending(Record):
    tokens: NonNegativeInt = 0
