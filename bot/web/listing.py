"""The searchable, paged lists of a repository's page. Each keeps its state in the address."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from flask import request, url_for

Row = TypeVar("Row")

PER_PAGE = 20
PREFIXES = {"genes": "", "failures": "failure_", "cases": "case_"}
PARAMETERS = ("days", *(prefix + name for prefix in PREFIXES.values() for name in ("q", "state", "page")))


@dataclass(frozen=True)
class Listing(Generic[Row]):
    name: str
    rows: Sequence[Row]
    """Those of this page."""
    states: Counter[str]
    query: str
    state: str
    page: int
    pages: int

    @classmethod
    def of(
        cls, name: str, rows: Sequence[Row], state_of: Callable[[Row], str], text_of: Callable[[Row], str]
    ) -> "Listing[Row]":
        prefix = PREFIXES[name]
        query, state = request.args.get(f"{prefix}q", "").strip(), request.args.get(f"{prefix}state", "")
        found = [r for r in rows if state in ("", state_of(r)) and query.casefold() in text_of(r).casefold()]
        pages = max(1, math.ceil(len(found) / PER_PAGE))
        page = min(max(1, request.args.get(f"{prefix}page", 1, type=int)), pages)
        shown = found[(page - 1) * PER_PAGE : page * PER_PAGE]
        return cls(name, shown, Counter(map(state_of, rows)), query, state, page, pages)

    @property
    def prefix(self) -> str:
        return PREFIXES[self.name]

    def link(self, state: str, page: int | None = None) -> str:
        return here(**{f"{self.prefix}state": state, f"{self.prefix}page": page}) + f"#{self.name}"

    @property
    def others(self) -> dict[str, str]:
        """What a new search has to carry along."""
        return {k: v for k, v in _given().items() if k not in (f"{self.prefix}q", f"{self.prefix}page")}


def here(**changes: object) -> str:
    """This page's address, with the period, searches and filters as they are but for these changes."""
    values = {name: value for name, value in (_given() | changes).items() if value}
    return url_for(request.endpoint or "", **(request.view_args or {}), **values)  # type: ignore[arg-type]


def _given() -> dict[str, str]:
    return {name: request.args[name] for name in PARAMETERS if name in request.args}
