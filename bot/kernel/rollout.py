"""Decides which repositories may try a gene first, and how their reports count at its origin."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime

from bot.kernel.lifecycle import CANARIES
from bot.kernel.memory.assets import Gene, Outcome, Record
from bot.kernel.memory.log import json_hash
from bot.kernel.sharing import Party, barred

Stage = Literal[
    "queued", "skipped", "waiting", "shown", "testing", "passed", "merged", "failed", "rejected", "reverted"
]  # fmt: skip
TRIED: tuple[Stage, ...] = ("testing", "passed", "merged", "failed", "rejected", "reverted")
SILENCE = timedelta(days=3)
"""A repository that has not reported for this long has left."""


class Standing(Record):
    """One repository's report on one gene of another."""

    party: Party
    gene: str
    """The id at the origin."""
    at: AwareDatetime
    stage: Stage = "skipped"
    note: str = ""
    pull: int | None = None
    waiting: tuple[str, ...] = ()
    """The subjects that wait for a place among the canaries."""
    shown: tuple[str, ...] = ()
    """The subjects that trust the origin, and were only shown a diff."""
    outcomes: tuple[Outcome, ...] = ()
    revoked: bool = False
    closed: tuple[int, ...] = ()
    merged: tuple[int, ...] = ()
    """With `closed`, the pull requests that its revocation affects."""


def canaries(
    places: Mapping[str, datetime], standings: Mapping[str, Standing], now: datetime
) -> dict[str, datetime]:
    """Return the aliases of the repositories that may try a candidate gene, each with its start time.

    A repository loses its slot only if it never got a verdict.
    """

    def keeps(alias: str) -> bool:
        if (standing := standings.get(alias)) is None:
            return now - places[alias] < SILENCE
        return bool(standing.waiting or standing.outcomes or standing.stage in TRIED)

    kept = {alias: since for alias, since in places.items() if keeps(alias)}
    line = sorted((s.at, alias) for alias, s in standings.items() if s.waiting and alias not in kept)
    return kept | {alias: now for _, alias in line[: max(CANARIES - len(kept), 0)]}


def is_stalled(gene: Gene, places: Collection[str]) -> bool:
    """Whether every canary has its verdict and the gene is still not promoted."""
    judged = {outcome.case.partition("-")[0] for outcome in gene.outcomes if outcome.repository}
    return gene.state == "candidate" and len(judged & set(places)) >= CANARIES


def news(gene: Gene, standing: Standing, origin: Party, alias: str, *, trusted: bool) -> list[Outcome]:
    """Return a copy's outcomes that the origin has not recorded, without what its readers may not know.

    A writer can make any check fail. So only the latest outcome of an untrusted repository counts, and it
    cannot revoke the gene.
    """
    named = not barred(standing.party, origin)
    latest = {
        f"{alias}-{json_hash(outcome.case)[:10]}" if trusted else alias: outcome
        for outcome in standing.outcomes
    }
    said = {outcome.case: outcome.result for outcome in gene.outcomes}
    return [
        Outcome(
            case=case,
            at=outcome.at,
            result=outcome.result,
            repository=standing.party.name if named else f"private-{alias}",
            environment=outcome.environment if named else "",
            pull=outcome.pull if named else None,
            binding=trusted,
        )
        for case, outcome in latest.items()
        if said.get(case) != outcome.result
    ]
