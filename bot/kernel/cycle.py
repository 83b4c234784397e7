"""What a cycle looks at, and the rules that keep it from making the same change for ever."""

import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from bot.kernel.change import Change
from bot.kernel.memory.growth import Decision, JournalEntry
from bot.kernel.memory.memory import Memory

RECENT = 20
SKETCH = 64
RUT = 3
"""After this many changes in a row to the same files, the next one must be elsewhere."""
OFFERED = ("proposed", "suggested", "merged", "applied")
FRUITLESS = ("withdrawn", "partial", "unverified", "expired", "handed_over")
REJECTED = ("rejected", "reverted")
FILLER = frozenset({"a", "an", "and", "by", "for", "from", "in", "it", "of", "on", "the", "to", "with"})


@dataclass(frozen=True)
class Observation:
    goal: str = ""
    objective: str = ""
    issues: Sequence[str] = ()
    """Only those that a writer has labelled. The text of any other never reaches the model."""
    commits: Sequence[str] = ()
    recurring: Sequence[str] = ()
    flaky: Sequence[str] = ()
    failures: Sequence[str] = ()
    warnings: Sequence[str] = ()
    journal: Sequence[str] = ()
    pages: Sequence[str] = ()


def next_id(memory: Memory) -> str:
    """Return the next cycle's id, which is the same for two schedulers that read the same store."""
    return f"cycle-{len(memory.journal) + 1:07}"


def last(memory: Memory) -> JournalEntry | None:
    return next(iter(memory.journal.latest(1)), None)


def is_due(memory: Memory, every: timedelta, now: datetime) -> bool:
    entry = last(memory)
    return entry is None or now - entry.at >= every


def settled(decision: Decision) -> Decision:
    """Turn a change that the model is very unsure of into a plan."""
    unsure = decision.mode == "implement" and decision.uncertainty == "high"
    return decision.model_copy(update={"mode": "hand_over"}) if unsure else decision


def repeated_idea(memory: Memory, entry: JournalEntry) -> str | None:
    """Why a decision is too like an earlier one. Judged before any token is spent on the change."""
    decision = entry.decision
    if decision.mode not in ("implement", "hand_over"):
        return None
    words, files = _words(decision.chosen_change), set(decision.target_files)
    # Taking up a plan is what the plan is for, so only another plan can repeat one.
    earlier = [
        e for e in _precedents(memory, entry) if e.outcome != "handed_over" or decision.mode == "hand_over"
    ]
    for other in earlier:
        enough = 0.5 if files & set(other.decision.target_files) else 0.7
        if _likeness(words, _words(other.decision.chosen_change)) >= enough:
            return _too_like(other)
    in_rut = [files <= set(other.decision.target_files) for other in earlier[:RUT]] == [True] * RUT
    if files and in_rut and not entry.objective:
        return f"the last {RUT} cycles were all about {', '.join(sorted(files))}"
    return None


def repeated_patch(memory: Memory, change: Change, entry: JournalEntry) -> str | None:
    """Why a cycle's patch is too like an earlier one, however differently it was described."""
    if change.digest in memory.rejections:
        return "a maintainer has rejected this patch"
    marks = set(_sketch(change))
    for other in _precedents(memory, entry):
        if entry.decision.mode == "replay" and other.outcome in ("merged", "applied"):
            continue  # A fix that was kept is welcome again when its warning returns.
        if other.patch == change.digest or _resemblance(marks, set(other.sketch)) >= 0.7:
            return _too_like(other)
    return None


def with_patch(entry: JournalEntry, change: Change) -> JournalEntry:
    return entry.model_copy(update={"patch": change.digest, "sketch": _sketch(change)})


def _sketch(change: Change) -> tuple[int, ...]:
    """The smallest hashes of the pairs of words that a patch adds and removes, with all numbers alike."""
    pairs = (
        f"{sign}{first} {second}"
        for file in change
        for sign, lines in (("+", file.added), ("-", file.removed))
        for line in lines
        for first, second in pairwise(["", *re.findall(r"\w+|\S", re.sub(r"\d+", "0", line))])
    )
    marks = {zlib.crc32(text.encode(errors="replace")) for text in (*pairs, *change.paths)}
    return tuple(sorted(marks)[:SKETCH])


def _precedents(memory: Memory, entry: JournalEntry) -> Iterator[JournalEntry]:
    """Yield the earlier cycles that this one may not repeat, newest first.

    A rejected one always counts. One that came to nothing does not if a person gave the objective.
    """
    counted = OFFERED if entry.objective else OFFERED + FRUITLESS
    for age, other in enumerate(reversed(list(memory.journal.values()))):
        if other.id != entry.id and other.outcome in REJECTED + (counted if age < RECENT else ()):
            yield other


def _too_like(entry: JournalEntry) -> str:
    return (
        f"it is too like {entry.id} ({entry.outcome.replace('_', ' ')}): {entry.decision.chosen_change[:200]}"
    )


def _words(text: str) -> set[str]:
    found = re.findall(r"\w+", re.sub(r"\d+", "0", text.lower()))
    return {word.removesuffix("s") for word in found if word not in FILLER}


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _resemblance(one: Collection[int], other: Collection[int]) -> float:
    """Estimates the overlap of two patches from their sketches (bottom-k MinHash)."""
    sample = sorted({*one, *other})[:SKETCH]
    return sum(mark in one and mark in other for mark in sample) / (len(sample) or 1)
