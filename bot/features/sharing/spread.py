"""A repository's answer to `/evo spread` in another: it looks for the failure, or says why it does not."""

from itertools import islice

from bot.drivers.app import failures, routing
from bot.drivers.app import subject as subjects
from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.drivers.app.store_health import require_intact_store
from bot.features.sharing import copy_reports, sources
from bot.git import RefusedError
from bot.kernel.config import ConfigError
from bot.kernel.memory.log import BrokenStore
from bot.kernel.rollout import Standing
from bot.kernel.sharing import Party

MOST_PULLS = 30


def offered(ctx: Context, origin: int, gene: str, signals: list[str]) -> None:
    """Look for the gene's failure, and report to its origin, even if Evo has stopped here."""
    party = Party(id=ctx.info.id, name=ctx.info.full_name, private=ctx.info.private)
    try:
        party = sources.party(ctx)
        note = _look(ctx, set(signals))
    except (ConfigError, BrokenStore, RefusedError):
        note = "Evo has stopped there"
    copy_reports.post(ctx, origin, "offers", Standing(party=party, gene=gene, at=now(), note=note[:200]))


def _look(ctx: Context, signals: set[str]) -> str:
    if not ctx.config.enabled or ctx.config.mode == "observe":
        return "Evo is turned off there, or only observes"
    require_intact_store(ctx)
    pulls = (pull for pull in islice(ctx.repo.pulls.find(), MOST_PULLS) if not pull.draft)
    found = (subjects.of_branch(ctx, ctx.info.default_branch), *(subjects.of_pull(ctx, p) for p in pulls))
    red = [s.key for s in found if s and failures.read(ctx, s.checks(ctx).red).fingerprints & signals]
    for key in red:
        routing.subject(ctx, key)
    if not red:
        return "it is not red with this failure"
    return str(ctx.cache.get(ctx.key(f"why:{red[0]}"), "it has another fix for this failure"))
