"""Reports how copied genes did to their origins. Reports derive from the store, so Redis may lose them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from bot.drivers.app.cases import branch
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.features.sharing.sources import party
from bot.features.sharing.trust import is_named
from bot.kernel import sharing
from bot.kernel.memory.assets import Gene, Outcome
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.rollout import SILENCE, Stage, Standing
from bot.queue import Cache, Job, Priority

KEPT = 7 * DAY
MOST = 20
STAGES: Mapping[str, Stage] = {
    "suggested": "shown",
    "open": "testing",
    "ready": "passed",
    "merged": "merged",
    "applied": "merged",
    "withdrawn": "failed",
    "rejected": "rejected",
    "reverted": "reverted",
}


def report(ctx: Context, names: Sequence[str]) -> None:
    """Report on the copies with these ids, once for each original gene."""
    held: dict[tuple[int, str], list[Gene]] = defaultdict(list)
    for gene in filter(None, map(ctx.memory.gene, names)):
        if (origin := sharing.home(gene)) and gene.copied_from:
            held[origin, gene.copied_from.gene].append(gene)
    cases = dict(ctx.memory.cases) | {case.id: case for case in branch.open_cases(ctx)} if held else {}
    for (origin, name), genes in held.items():
        post(ctx, origin, "copies", _standing(ctx, name, genes, cases))
    ctx.cache.set(ctx.key("origins"), list(held), KEPT)


def post(ctx: Context, origin: int, box: str, standing: Standing) -> None:
    """Save a report, and wake the origin if it has changed.

    After a wipe of Redis, the origin reads it on its own first job instead.
    """
    key, field = f"{origin}:{box}", f"{standing.party.id}:{standing.gene}"
    last, new = ctx.cache.field(key, field, {}), standing.model_dump(mode="json")
    ctx.cache.set_field(key, field, new, KEPT)
    if last | {"at": None} != new | {"at": None} and ctx.cache.get(f"{origin}:listed") is not None:
        ctx.services.jobs.put(Job("copies", ctx.installation, origin, {}, Priority.RED_PULL_REQUEST))


def read(ctx: Context, box: str) -> dict[str, list[Standing]]:
    """Return the reports by the gene's present id, which changes if it is merged into another."""
    found: dict[str, list[Standing]] = defaultdict(list)
    for standing in map(Standing.model_validate, ctx.cache.fields(ctx.key(box)).values()):
        if (box == "offers" or now() - standing.at < SILENCE) and (gene := ctx.memory.gene(standing.gene)):
            found[gene.id].append(standing)
    return found


def withdraw(cache: Cache, repository: int) -> None:
    for origin, gene in cache.get(f"{repository}:origins", []):
        cache.delete_field(f"{origin}:copies", f"{repository}:{gene}")


def _standing(ctx: Context, name: str, genes: list[Gene], cases: Mapping[str, CaseRecord]) -> Standing:
    ids = {gene.id for gene in genes}
    used = sorted(
        (c for c in cases.values() if ids & {*c.genes, *c.progress.blamed}), key=lambda case: case.at
    )
    # Where Evo is turned off, no turn is taken, and a canary's place would stay blocked.
    line = ctx.cache.fields(ctx.key("waiting")) if ctx.config.enabled else {}
    waiting = [key for key, gene in line.items() if gene in ids]
    latest = {case.subject: case for case in used}
    shown = [key for key, case in latest.items() if case.awaits_approval]
    revoked = [gene.history[-1].at for gene in genes if gene.state == "revoked"]
    pulls = [(case, case.pull) for case in used if case.pull and revoked and ids & {*case.genes}]
    return Standing(
        party=party(ctx),
        gene=name,
        at=now(),
        stage="waiting" if waiting else _stage(used[-1], ids) if used else "skipped",
        note=used[-1].reason[:200] if used else "",
        pull=used[-1].pull if used else None,
        waiting=tuple(sorted(waiting)),
        shown=tuple(shown[-MOST:]) if is_named(ctx, genes[0]) else (),
        outcomes=_outcomes(genes, cases),
        revoked=len(revoked) == len(genes),
        closed=tuple(pull for c, pull in pulls if c.result == "superseded" and c.at >= min(revoked))[-MOST:],
        merged=tuple(pull for c, pull in pulls if c.result in ("merged", "applied"))[-MOST:],
    )


def _stage(case: CaseRecord, ids: set[str]) -> Stage:
    passed = case.result in ("ready", "merged", "applied") and ids & {*case.genes}
    return "failed" if ids & {*case.progress.blamed} and not passed else STAGES.get(case.result, "skipped")


def _outcomes(genes: list[Gene], cases: Mapping[str, CaseRecord]) -> tuple[Outcome, ...]:
    """Return the outcomes of replays in this repository, with a revert counted as a rejection."""
    own = (o for gene in genes for o in gene.outcomes if not o.repository and o.case in cases)
    return tuple(
        o.model_copy(update={"result": "rejected"}) if cases[o.case].result == "reverted" else o
        for o in sorted(own, key=lambda outcome: outcome.at)[-MOST:]
    )
