"""The hash chain: `events.jsonl`, and the sealed segments before it."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import Any

import rfc8785
from pydantic import AwareDatetime, ValidationError

from bot.kernel.errors import EvoError
from bot.kernel.memory.assets import Record
from bot.kernel.memory.backend import Snapshot
from bot.kernel.memory.events import Event

LOG = "events.jsonl"
SEGMENT_BYTES = 500_000


class BrokenStore(EvoError):
    """The store is not what Evo wrote."""


class Entry(Record):
    at: AwareDatetime
    event: Event
    previous: str
    hash: str


class Position(Record):
    """A place in the chain, with enough to tell whether what came before it has changed."""

    segment: int = 1
    offset: int = 0
    digest: str = hashlib.sha256().hexdigest()
    head: str = ""
    first: str = ""


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def json_hash(value: Any) -> str:
    return sha256(rfc8785.dumps(value))


def segment_path(number: int) -> str:
    return f"segments/{number:06}.jsonl"


def files_from(snapshot: Snapshot, segment: int = 1) -> Iterator[tuple[int, str, bytes]]:
    """The log's files in order, each with the number that it has or will have once sealed."""
    before = snapshot.read(segment_path(segment - 1)) or b""
    for number in count(segment):
        sealed = snapshot.read(segment_path(number))
        if sealed is None:
            tail = snapshot.read(LOG) or b""
            # A writer that died while rotating a folder's log leaves the tail in the segment too.
            yield number, LOG, b"" if before.startswith(tail) else tail
            return
        yield number, segment_path(number), sealed
        before = sealed


def holds(snapshot: Snapshot, position: Position) -> bool:
    """Whether the log up to `position` is unchanged."""
    if position.segment > 1 and snapshot.read(segment_path(position.segment - 1)) is None:
        return False
    _, _, data = next(files_from(snapshot, position.segment))
    return sha256(data[: position.offset]) == position.digest


def read(snapshot: Snapshot, start: Position) -> Iterator[tuple[list[Entry], Position]]:
    """Yield each file's entries after `start`, and where they end. Each is checked against the one before."""
    head, first = start.head, start.first
    for number, path, data in files_from(snapshot, start.segment):
        entries, offset = [], start.offset if number == start.segment else 0
        for row, line in enumerate(data[offset:].splitlines(), data.count(b"\n", 0, offset) + 1):
            if line.strip():
                entries.append(entry := _checked(line, head, f"{path}, line {row}"))
                head, first = entry.hash, first or entry.hash
        yield entries, Position(segment=number, offset=len(data), digest=sha256(data), head=head, first=first)


def history(snapshot: Snapshot) -> Iterator[Entry]:
    """Yield every entry, checked, from the start."""
    for entries, _ in read(snapshot, Position()):
        yield from entries


def salvage(snapshot: Snapshot) -> Iterator[Entry]:
    """Every entry that can still be read, whether or not the chain holds."""
    for _, _, data in files_from(snapshot):
        for line in data.splitlines():
            try:
                yield Entry.model_validate_json(line)
            except ValidationError:
                continue


def append(snapshot: Snapshot, end: Position, events: Sequence[tuple[datetime, Event]]) -> dict[str, bytes]:
    """The files that change when `events` follow the chain's end."""
    files, segment, head = {}, end.segment, end.head
    tail = next(files_from(snapshot, segment))[2][: end.offset]
    current = bytearray(tail if tail.endswith(b"\n") or not tail else tail + b"\n")
    for at, event in events:
        body: dict[str, Any] = {"at": at.isoformat(), "event": _written(event), "previous": head}
        head = json_hash(body)
        line = rfc8785.dumps({**body, "hash": head}) + b"\n"
        Entry.model_validate_json(line)  # One line that could not be read back would close the store.
        if current and len(current) + len(line) > SEGMENT_BYTES:
            files[segment_path(segment)] = bytes(current)
            current, segment = bytearray(), segment + 1
        current += line
    return {**files, LOG: bytes(current)}


def _written(event: Event) -> dict[str, Any]:
    return {"type": event.type, **event.model_dump(mode="json", exclude_defaults=True)}


def _checked(line: bytes, previous: str, place: str) -> Entry:
    try:
        entry = Entry.model_validate_json(line)
        computed = json_hash({key: value for key, value in json.loads(line).items() if key != "hash"})
    except ValueError as error:
        raise BrokenStore(f"the store is damaged: {place} is not an event") from error
    if computed != entry.hash:
        raise BrokenStore(f"the store is damaged: {place} does not match its hash")
    if entry.previous != previous:
        raise BrokenStore(f"the store is damaged: {place} does not follow the event before it")
    return entry
