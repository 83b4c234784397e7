"""A repository's overview as it lies in Redis, and how the dashboard reads it."""

from datetime import date, datetime
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord
from bot.queue import Cache

INDEX = "overviews"
"""Each repository's installation, by id. Names stay under the installation, and go with it."""


class Day(BaseModel):
    replay_waits: list[int] = []
    """For each replay that turned green on this day, the seconds that it took."""
    other_waits: list[int] = []
    merged: int = 0
    rejected: int = 0
    reverted: int = 0
    tokens: int = 0
    tokens_saved: int = 0


class Overview(BaseModel):
    installation: int
    repository: int
    name: str
    url: str
    at: datetime
    paused: str | None
    days: dict[date, Day]
    states: dict[str, int]
    open_cases: list[CaseRecord]
    latest_cases: list[CaseRecord]


class GeneRow(NamedTuple):
    id: str
    state: str
    summary: str
    successes: int
    failures: int
    last_used: float


class GenePage(BaseModel):
    gene: Gene
    rules: list[str] | None = None
    """None until they are derived."""
    patch: str = ""
    fault: str = ""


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


def gene_page(cache: Cache, overview: Overview, gene: str) -> GenePage | None:
    page = cache.of(overview.installation).field(prefix(overview.repository) + "pages", gene)
    return GenePage.model_validate(page) if page else None


def summary(own: Cache, repository: int) -> Overview | None:
    try:
        return Overview.model_validate(own.get(prefix(repository) + "summary"))
    except ValidationError:  # Absent, or written by another version; the next sweep replaces it.
        return None
