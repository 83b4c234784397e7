"""Reading a store, and adding to it without losing another writer's events."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from bot.kernel.errors import EvoError
from bot.kernel.memory import log, projections
from bot.kernel.memory.backend import Snapshot, StoreBackend
from bot.kernel.memory.events import Event, Learned, Purged
from bot.kernel.memory.evidence import Evidence, blob_path
from bot.kernel.memory.log import BrokenStore, Position
from bot.kernel.memory.memory import ANALYSIS, Memory
from bot.kernel.memory.tables import Table, connect

FORMAT, FORMAT_FILE = 2, "store.json"
DERIVATION = f"{FORMAT}.{ANALYSIS}"
"""The version of the code that analyses evidence. What another version derived is stale."""
ATTEMPTS = 100

T = TypeVar("T")


class Draft:
    """Events that are about to be written, and the memory as it will then be."""

    def __init__(self, memory: Memory, now: datetime) -> None:
        self.memory, self.now = memory, now
        self.events: list[tuple[datetime, Event]] = []

    def record(self, *events: Event) -> None:
        for event in map(self._analysed, events):
            self.memory.apply(self.now, event)
            self.events.append((self.now, event))

    def _analysed(self, event: Event) -> Event:
        if not isinstance(event, Learned):
            return event
        return event.model_copy(update={"analysis": self.memory.analysis(event)})

    def keep(self, evidence: Evidence) -> str:
        name, blobs = evidence.blobs()
        self.memory.new_blobs.update(blobs)
        return name

    def files(self, snapshot: Snapshot, end: Position) -> dict[str, bytes]:
        """Return the files to write, in an order that leaves a folder valid if the writer dies midway."""
        return {
            FORMAT_FILE: json.dumps({"format": FORMAT}).encode() + b"\n",
            **{blob_path(name): data for name, data in self.memory.new_blobs.items()},
            **log.append(snapshot, end, self.events),
            **projections.render(self.memory, DERIVATION),
        }


class Store:
    def __init__(
        self,
        backend: StoreBackend,
        clock: Callable[[], datetime],
        cache: Path | None = None,
        *,
        guarded: bool = False,
    ) -> None:
        """`cache` is a folder for what is derived. A `guarded` store refuses a rewritten history."""
        self.backend, self.clock, self._guarded = backend, clock, guarded
        self._database = connect(cache and cache / f"memory-{DERIVATION}.sqlite")

    def read(self) -> Memory:
        return self._catch_up()[0]

    def write(self, message: str, decide: Callable[[Draft], T]) -> T:
        """Append what `decide` records, in one commit. It runs again, on newer memory, after a lost race."""
        for _ in range(ATTEMPTS):
            _, snapshot, end = self._catch_up()
            with closing(connect()) as copy:
                self._database.backup(copy)
                if _positions(copy).get("", Position()) != end:
                    continue
                draft = Draft(Memory(copy, snapshot), self.clock())
                result = decide(draft)
                if not draft.events or self.backend.commit(draft.files(snapshot, end), message):
                    return result
        raise EvoError(f"other writers came first {ATTEMPTS} times; the store was not changed")

    def record(self, message: str, *events: Event) -> None:
        self.write(message, lambda draft: draft.record(*events))

    def _catch_up(self) -> tuple[Memory, Snapshot, Position]:
        with self._database as database:
            database.execute("begin immediate")
            snapshot = self.backend.snapshot()
            check_format(snapshot)
            known = start = _positions(database).get("", Position())
            if not log.holds(snapshot, start):
                if self._guarded:
                    _require_purged(snapshot, known)
                start = Position()
                database.execute("delete from rows")
                database.execute("delete from links")
            memory = Memory(database, snapshot)
            if (end := memory.follow(start)) != known:
                _positions(database)[""] = end
        return memory, snapshot, end


def check_ours(snapshot: Snapshot) -> None:
    """Refuses what even a purge must leave alone: someone's own files, and a newer Evo's store."""
    if snapshot.read(FORMAT_FILE) is None and snapshot.read(log.LOG) is None:
        for path in projections.PATHS:
            if snapshot.read(path) is not None:
                raise BrokenStore(f"this is not one of Evo's stores, and Evo would overwrite its {path}")
    if (version := _format(snapshot) or 0) > FORMAT:
        raise BrokenStore(f"the store has format {version} and this Evo reads up to {FORMAT}: upgrade Evo")


def check_format(snapshot: Snapshot) -> None:
    check_ours(snapshot)
    if snapshot.read(FORMAT_FILE) is None:
        return
    if _format(snapshot) is None:
        raise BrokenStore(f"the store is damaged: {FORMAT_FILE} names no format")
    if snapshot.read(log.LOG) is None and snapshot.read(projections.GENES) is not None:
        raise BrokenStore(f"the store is damaged: {log.LOG} is missing")


def _format(snapshot: Snapshot) -> int | None:
    try:
        return int(json.loads(snapshot.read(FORMAT_FILE) or b"")["format"])
    except (ValueError, KeyError, TypeError):
        return None


def _positions(database: sqlite3.Connection) -> Table[Position]:
    return Table(database, "position", Position)


def _require_purged(snapshot: Snapshot, known: Position) -> None:
    """A purge is the one way to replace the log that was known."""
    first = next(log.history(snapshot), None)
    if not (first and isinstance(first.event, Purged) and first.hash != known.first):
        fault = "its history was rewritten" if first else "it is gone"
        raise BrokenStore(f"the store is not the one that Evo wrote: {fault}")
