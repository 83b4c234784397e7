"""Brings two copies of a store together, after each has gained events that the other lacks."""

from collections import Counter
from collections.abc import Iterator

from bot.kernel import cycle, learning, lifecycle
from bot.kernel.memory import events, log
from bot.kernel.memory.backend import Snapshot
from bot.kernel.memory.events import Event
from bot.kernel.memory.log import Entry, Position
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.store import Draft, check_format
from bot.kernel.memory.tables import connect
from bot.kernel.memory.upkeep import rests_on


def has_own_purge(ours: Snapshot, theirs: Snapshot) -> bool:
    """Whether `ours` was purged after the two parted."""
    return any(isinstance(entry.event, events.Purged) for entry in _missing(ours, theirs))


def replayed(other: Snapshot, *, onto: Snapshot) -> dict[str, bytes]:
    """The files that add to `onto` the events which only `other` has. What was purged stays out."""
    if not (missing := list(_missing(other, onto))):
        return {}
    purged = {
        name for e in log.history(onto) if isinstance(e.event, events.Purged) for name in e.event.removed
    }
    source, draft = Memory(connect(), other), Draft(Memory(connect(), onto), missing[0].at)
    end = draft.memory.follow(Position())
    cases: dict[str, str] = {}
    for entry in missing:
        if _is_outdated(entry.event, draft.memory, purged):
            continue
        draft.memory.new_blobs.update({name: source.blob(name) for name in rests_on(entry.event, source)})
        draft.now = entry.at
        draft.record(_renumbered(entry.event, draft.memory, cases))
    for name in sorted({event.gene for _, event in draft.events if isinstance(event, events.Validated)}):
        if draft.memory.gene(name):
            learning.review(draft, name)
    return draft.files(onto, end) if draft.events else {}


def _missing(ours: Snapshot, theirs: Snapshot) -> Iterator[Entry]:
    """Yield the events that only `ours` has. A replay or a purge changes hashes, so content is compared."""
    check_format(ours)
    check_format(theirs)
    there = Counter(map(_identity, log.history(theirs)))
    for entry in log.history(ours):
        there[key := _identity(entry)] -= 1
        if there[key] < 0:
            yield entry


def _identity(entry: Entry) -> tuple[float, str]:
    return entry.at.timestamp(), entry.event.model_dump_json()


def _is_outdated(event: Event, memory: Memory, purged: set[str]) -> bool:
    """Whether the other side has already recorded the event's fact, or overruled it."""
    match event:
        case events.Learned():
            gene = memory.gene(event.gene)
            held = [capsule.id for capsule in gene.capsules] if gene else []
            return event.capsule.id in {*purged, *held}
        case events.Moved() if gene := memory.gene(event.gene):
            return event.state not in lifecycle.LEGAL[gene.state] and not event.patches
        case events.Rejected():
            return event.rejection.patch in memory.rejections
    return isinstance(event, events.Purged)


def _renumbered(event: Event, memory: Memory, cases: dict[str, str]) -> Event:
    """Give a cycle or a generation a new number if the other side has used its own.

    `cases` collects the new ids.
    """
    match event:
        case events.Journaled(entry=entry):
            if entry.id not in cases:
                taken = entry.id in memory.journal and memory.journal[entry.id].at != entry.at
                cases[entry.id] = cycle.next_id(memory) if taken else entry.id
            return events.Journaled(entry=entry.model_copy(update={"id": cases[entry.id]}))
        case events.Settled(case=case) if case.id in cases:
            return events.Settled(case=case.model_copy(update={"id": cases[case.id]}))
        case events.Attempted(attempt=attempt) if attempt.case in cases:
            return events.Attempted(attempt=attempt.model_copy(update={"case": cases[attempt.case]}))
        case events.Mutated(generation=generation) if generation.number <= memory.generation.number:
            last = memory.generation.number
            genome = generation.genome.model_copy(update={"generation": last + 1})
            return events.Mutated(generation=generation.model_copy(update={"genome": genome, "parent": last}))
    return event
