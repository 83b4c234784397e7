"""Which repositories have a gene for a signal, and which are red with it.

It lies in Redis and only says where to look. Each repository's jobs write its part again from its store.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY
from bot.drivers.app.subject import Subject
from bot.features.sharing.sources import party
from bot.kernel import sharing
from bot.kernel.memory.assets import Record
from bot.kernel.sharing import Party
from bot.queue import Cache, Job, Priority

KEPT = 7 * DAY
MOST_SIGNALS = 20


class Entry(Record):
    """What one repository has for one signal."""

    party: Party
    patches: dict[str, tuple[str, ...]]
    """The digests of the patches, by gene id."""


def publish(ctx: Context, *, renew: bool) -> None:
    """Index this repository's genes, and wake the repositories that are red with a newly listed signal."""
    here, patches = party(ctx), defaultdict[str, dict[str, tuple[str, ...]]](dict)
    genes = ctx.memory.genes.values() if here.offers and ctx.config.enabled else ()
    for gene in filter(None, map(sharing.offered, genes)):
        for cause in gene.causes:
            patches[cause.fingerprint][gene.id] = tuple(capsule.patch for capsule in gene.capsules)
    entries = {
        name: Entry(party=here, patches=each).model_dump(mode="json") for name, each in patches.items()
    }
    listed = ctx.cache.get(ctx.key("listed"), {})
    for fingerprint in listed.keys() - entries.keys():
        ctx.cache.delete_field(f"index:{fingerprint}", str(here.id))
    for fingerprint, entry in entries.items():
        changed = entry != listed.get(fingerprint)
        if changed or renew:
            ctx.cache.set_field(f"index:{fingerprint}", str(here.id), entry, KEPT)
        if changed:
            _revisit(ctx, here, fingerprint)
    ctx.cache.set(ctx.key("listed"), entries, KEPT)


def withdraw(cache: Cache, repository: int) -> None:
    for fingerprint in cache.get(f"{repository}:listed", {}):
        cache.delete_field(f"index:{fingerprint}", str(repository))


def look_up(ctx: Context, subject: Subject, fingerprints: Collection[str]) -> Iterator[Entry]:
    """Yield the other repositories that have a gene for these signals.

    The failure is registered first, so that a gene listed a moment later still wakes it.
    """
    here = party(ctx)
    for fingerprint in sorted(fingerprints)[:MOST_SIGNALS]:
        if subject.is_repair:
            word = [here.model_dump(), subject.key, subject.priority]
            ctx.cache.set_field(f"red:{fingerprint}", ctx.key(subject.key), word, KEPT)
        for entry in map(Entry.model_validate, ctx.cache.fields(f"index:{fingerprint}").values()):
            if entry.party.id != here.id and not sharing.barred(entry.party, here):
                yield entry


def _revisit(ctx: Context, here: Party, fingerprint: str) -> None:
    for field, (who, key, priority) in ctx.cache.fields(f"red:{fingerprint}").items():
        if (red := Party.model_validate(who)).id != here.id and not sharing.barred(here, red):
            ctx.cache.delete_field(f"red:{fingerprint}", field)
            ctx.services.jobs.put(Job("subject", ctx.installation, red.id, {"key": key}, Priority(priority)))
