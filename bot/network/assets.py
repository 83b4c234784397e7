"""What an envelope can hold. A change to these is a change of the protocol."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from bot.kernel.memory.assets import Id, Line, Proof, Record, Source, Text

MOST_SIGNALS = 50

Count = Annotated[int, Field(ge=0, lt=2**53)]
Fingerprints = Annotated[tuple[Id, ...], Field(max_length=MOST_SIGNALS)]


class Bytes(Record):
    """A file that is not UTF-8."""

    base64: str


class SentFile(Record):
    path: Annotated[str, Field(max_length=4096)]
    before: str | Bytes | None
    after: str | Bytes | None
    mode: Literal["100644", "100755"] | None = None


class SentCapsule(Record):
    patch: str
    """For people to read. It must be the diff of `files`."""
    log: Annotated[str, Field(max_length=100_000)]
    proof: Proof
    vouched: bool = False
    source: Source = "person"
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")] = ""
    environment: Line = ""
    checks: Annotated[tuple[Line, ...], Field(max_length=30)] = ()
    tokens: Count = 0
    matchers: Annotated[tuple[dict[str, JsonValue], ...], Field(max_length=50)] = ()
    files: Annotated[tuple[SentFile, ...], Field(max_length=100)]


class Addressed(Record):
    """Names a gene at its origin. Ids are unique only within a repository, so both are needed."""

    gene: Id
    repository_id: Count = 0

    @property
    def address(self) -> str:
        return f"{self.repository_id}/{self.gene}"


class SentGene(Addressed):
    type: Literal["gene"] = "gene"
    repository: Line = ""
    summary: Line
    signals: Fingerprints
    strategy: Text = ""
    fixer: Line | None = None
    capsules: Annotated[tuple[SentCapsule, ...], Field(min_length=1, max_length=24)]


class Query(Record):
    type: Literal["query"] = "query"
    signals: Fingerprints


class Report(Addressed):
    """How a copy of the recipient's gene did when it was last tried."""

    type: Literal["report"] = "report"
    result: Literal["success", "failure"]


class Revocation(Addressed):
    type: Literal["revocation"] = "revocation"


Asset = Annotated[SentGene | Query | Report | Revocation, Field(discriminator="type")]
