"""Checking a store, deriving its projections again, and starting it afresh without some evidence."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from bot.kernel.errors import EvoError
from bot.kernel.memory import log, projections
from bot.kernel.memory.backend import Snapshot
from bot.kernel.memory.events import Drafted, Event, Learned, Moved, Purged, Rejected
from bot.kernel.memory.evidence import manifest_of
from bot.kernel.memory.log import BrokenStore, Position
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.store import ATTEMPTS, DERIVATION, Draft, Store, check_format, check_ours
from bot.kernel.memory.tables import connect


@dataclass(frozen=True)
class Purge:
    removed: list[str]
    """The ids of the removed capsules."""
    revoked_again: list[str]
    """Genes whose revocation was among the damage."""
    in_doubt: list[str]
    """Live genes that a damaged event may have revoked, when nothing is left to tell."""


def verify(store: Store, *, derived: bool = True) -> list[str]:
    """Return every fault, reading the files with no cache. With `derived`, check the projections too."""
    snapshot = store.backend.snapshot()
    blank = Memory(connect(), snapshot)
    try:
        memory = _folded(snapshot)
        for entry in log.salvage(snapshot):
            for name in rests_on(entry.event, blank):
                blank.blob(name)
        for path in snapshot.paths():
            if path.startswith("evidence/"):
                blank.blob(path.removeprefix("evidence/").replace("/", ""))
    except BrokenStore as fault:
        return [str(fault)]
    stale = _stale(memory, snapshot) if derived and not projections.is_older(snapshot, DERIVATION) else {}
    return [f"{path} does not follow from the log: run `evo store rebuild`" for path in stale]


def rebuild(store: Store) -> list[str]:
    """Write the projections that are stale, and name them."""
    for _ in range(ATTEMPTS):
        snapshot = store.backend.snapshot()
        stale = _stale(_folded(snapshot), snapshot)
        if not stale or store.backend.commit(stale, "Rebuild the projections"):
            return list(stale)
    raise EvoError("other writers kept coming first; the store was not changed")


def purge(store: Store, names: Collection[str]) -> Purge:
    """Start a new chain without the named genes, capsules and evidence files, and without what is damaged.

    Rejections and revocations stay. A revocation whose event is damaged is restored from `genes.json`.
    """
    snapshot = store.backend.snapshot()
    check_ours(snapshot)
    old, unknown, removed = Memory(connect(), snapshot), set(names), []
    draft = Draft(Memory(connect(), snapshot), store.clock())
    kept = []
    for entry in log.salvage(snapshot):
        event = entry.event
        try:
            blobs = {name: old.blob(name) for name in rests_on(event, old)}
            named = {*blobs, *((event.gene, event.capsule.id) if isinstance(event, Learned) else ())} & {
                *names
            }
            unknown -= named
        except BrokenStore:
            named = {"damaged"}
        if not named:
            draft.memory.new_blobs.update(blobs)
            kept.append((entry.at, event))
        elif isinstance(event, Rejected):
            kept.append((entry.at, Rejected(rejection=event.rejection.model_copy(update={"evidence": None}))))
        elif isinstance(event, Learned):
            removed.append(event.capsule.id)
    if unknown:
        raise EvoError(f"the store has no gene, capsule or evidence {min(unknown)!r}; it was not changed")
    draft.record(Purged(removed=tuple(removed)))
    learned = {event.capsule.patch for _, event in kept if isinstance(event, Learned)}
    for draft.now, event in kept:
        # A model's rules may quote the code of a patch that was purged.
        if not isinstance(event, Drafted) or event.patch in learned:
            draft.record(event)
    listed = _listed_revocations(snapshot)
    revoked = (listed or {}) | {
        e.gene: e.reason for _, e in kept if isinstance(e, Moved) and e.state == "revoked"
    }
    live = [gene for gene in draft.memory.genes.values() if gene.state != "revoked"]
    revived = [gene for gene in live if gene.id in revoked]
    for gene in revived:
        patches = tuple(dict.fromkeys(capsule.patch for capsule in gene.capsules))
        draft.record(Moved(gene=gene.id, state="revoked", reason=revoked[gene.id], patches=patches))
    in_doubt = [gene.id for gene in live if gene.id not in revoked] if listed is None else []
    if not store.backend.commit(draft.files(snapshot, Position()), "Start a new chain", afresh=True):
        raise EvoError("another writer came first; the store was not changed")
    return Purge(removed, [gene.id for gene in revived], in_doubt)


def _listed_revocations(snapshot: Snapshot) -> dict[str, str] | None:
    """The reason for each revoked gene, as the last write listed them. `None` if that list is not whole."""
    try:
        listing = json.loads(snapshot.read(projections.GENES) or b"")
        revoked = {gene["id"]: gene["reason"] for gene in listing["genes"] if gene["state"] == "revoked"}
        return None if "omitted" in listing else revoked
    except (ValueError, LookupError, TypeError):
        return None


def _folded(snapshot: Snapshot) -> Memory:
    check_format(snapshot)
    memory = Memory(connect(), snapshot)
    memory.follow(Position())
    return memory


def _stale(memory: Memory, snapshot: Snapshot) -> dict[str, bytes]:
    if snapshot.read(log.LOG) is None:
        return {}
    fresh = projections.render(memory, DERIVATION)
    return {path: data for path, data in fresh.items() if snapshot.read(path) != data}


def rests_on(event: Event, memory: Memory) -> Iterator[str]:
    """The hashes of the evidence files that an event needs."""
    name = event.capsule.evidence if isinstance(event, Learned) else None
    name = event.rejection.evidence if isinstance(event, Rejected) else name
    if name:
        yield name
        yield from manifest_of(name, memory.blob).parts
