"""A repository's overview as it lies in Redis, and how the dashboard reads it."""

from datetime import date, datetime
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from bot.kernel.memory.assets import Gene, Score
from bot.kernel.memory.tally import Outcome, Tally
from bot.queue import Cache

INDEX = "overviews"
"""Each repository's installation, by id. Names stay under the installation, and go with it."""
SUMMARY = "figures"
KEPT_SECONDS = 30 * 24 * 3600


class CaseRow(BaseModel):
    id: str
    title: str
    result: str
    at: datetime
    reason: str = ""
    source: str = ""
    thread: int | None = None
    pull: int | None = None
    approval: str = ""
    """The command that approves its fix, while it waits for one."""


class FailureRow(BaseModel):
    error: str
    outcome: Outcome
    started: datetime
    why: str
    """What stood in Evo's way, or what became of its fix, in a sentence."""
    next_step: str = ""
    reason: str = ""
    """All that Evo said of it."""
    branch: str = ""
    pull: int | None = None
    url: str = ""
    case: CaseRow | None = None


class Recurrence(BaseModel):
    """The failures that share their first error."""

    fingerprint: str
    example: FailureRow
    days: dict[date, tuple[int, int]]
    """How many began on each day, and the seconds of CI that they cost."""


class Overview(BaseModel):
    installation: int
    repository: int
    name: str
    url: str
    at: datetime
    paused: str | None = None
    stopped: str | None = None
    days: dict[date, Tally] = {}
    genes: int = 0
    open_cases: list[CaseRow] = []
    """Also those that have ended with a diff that can still be approved."""
    latest: list[FailureRow] = []
    recurrences: list[Recurrence] = []


class GeneRow(NamedTuple):
    id: str
    state: str
    summary: str
    successes: int
    failures: int
    last_used: float
    answers: str = ""
    """Every error that it answers, for searching."""


class GenePage(BaseModel):
    gene: Gene
    rules: list[str] | None = None
    """None until they are derived."""
    patch: str = ""
    fault: str = ""


class ModelOutage(BaseModel):
    """What the pages need of `model_health.Outage`. Importing that would load the agent in the web server."""

    since: datetime
    failures: int
    reason: str


def model_outage(cache: Cache) -> ModelOutage | None:
    return ModelOutage.model_validate(kept) if (kept := cache.of(0).get("model-outage")) else None


def is_lesson(gene: Gene, case: str) -> bool:
    """Whether the gene learned from this case, and so was not what fixed it."""
    return any(each.case == case and each.source != "replay" for each in gene.capsules)


def replays(gene: Gene) -> list[Score]:
    """How each use of the gene ended."""
    return [
        each.result for each in gene.outcomes if each.result != "success" or not is_lesson(gene, each.case)
    ]


def urgency(outcome: Outcome) -> int:
    """Of the failures with one error, a page gives the newest of the most urgent as its example."""
    return {"waiting": 2, "open": 1, "inherited": -1}.get(outcome, 0)


def prefix(repository: int) -> str:
    return f"overview:{repository}:"


def overviews(cache: Cache) -> list[Overview]:
    listed = cache.of(0).fields(INDEX).items()
    found = (summary(cache.of(installation), int(repository)) for repository, installation in listed)
    return sorted(filter(None, found), key=lambda overview: overview.name.lower())


def overview_of(cache: Cache, repository: int) -> Overview | None:
    return summary(cache.of(cache.of(0).field(INDEX, str(repository), 0)), repository)


def gene_rows(cache: Cache, overview: Overview) -> list[GeneRow]:
    rows = cache.of(overview.installation).get(prefix(overview.repository) + "genes", [])
    return [GeneRow(*row) for row in rows]


def failure_rows(cache: Cache, overview: Overview) -> list[FailureRow]:
    rows = cache.of(overview.installation).get(prefix(overview.repository) + "failures", [])
    return [FailureRow.model_validate(row) for row in rows]


def case_rows(cache: Cache, overview: Overview) -> list[CaseRow]:
    rows = cache.of(overview.installation).get(prefix(overview.repository) + "cases", [])
    return [CaseRow.model_validate(row) for row in rows]


def gene_page(cache: Cache, overview: Overview, gene: str) -> GenePage | None:
    page = cache.of(overview.installation).field(prefix(overview.repository) + "pages", gene)
    return GenePage.model_validate(page) if page else None


def summary(own: Cache, repository: int) -> Overview | None:
    try:
        return Overview.model_validate(own.get(prefix(repository) + SUMMARY))
    except ValidationError:  # Absent, or written by another version; the next sweep replaces it.
        return None
