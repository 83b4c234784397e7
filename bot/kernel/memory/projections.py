"""The store's files for people and for other programs. They follow from the log, and not from the clock."""

import json
import re
from collections import Counter
from itertools import groupby
from typing import Any

from bot.kernel.memory.assets import Capsule, Gene
from bot.kernel.memory.backend import MAX_FILE_BYTES, Snapshot
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.tally import OUTCOMES, Tally, by_day, count
from bot.kernel.text import Templates

GENES, CAPSULES = "genes.json", "capsules.json"
PAGES = ("README.md", "JOURNAL.md")
PATHS = (GENES, CAPSULES, *PAGES)
LISTED = 200
LISTING_BYTES = MAX_FILE_BYTES - 100
"""This leaves room for a listing's last line."""

templates = Templates(__package__)


def gene_json(gene: Gene) -> dict[str, Any]:
    return {
        "id": gene.id,
        "state": gene.state,
        "summary": gene.summary,
        "successes": gene.successes,
        "failures": gene.failures,
        "rejections": gene.rejections,
        "reason": gene.history[-1].reason,
        "advice": gene.advice,
        "signals": [cause.fingerprint for cause in gene.causes],
        "capsules": [capsule.id for capsule in gene.capsules],
    }


def capsule_json(gene: Gene, capsule: Capsule) -> dict[str, Any]:
    fields = capsule.model_dump(mode="json")
    return {**fields, "gene": gene.id, "confidence": round(gene.confidence(capsule), 2)}


class Listing:
    """A JSON list with one item a line, so that a commit's diff shows what changed.

    It ends before the file would be too large for Evo to read back, and counts the items left out.
    """

    def __init__(self, name: str, derivation: str) -> None:
        self._data = bytearray(f'{{"derived_by":"{derivation}","{name}":[\n'.encode())
        self._separator, self._omitted = b"", 0

    def add(self, item: dict[str, Any]) -> None:
        line = b"" if self._omitted else self._separator + json.dumps(item, separators=(",", ":")).encode()
        if line and len(self._data) + len(line) <= LISTING_BYTES:
            self._data += line
            self._separator = b",\n"
        else:
            self._omitted += 1

    def __bytes__(self) -> bytes:
        ending = f'\n],"omitted":{self._omitted}}}\n' if self._omitted else "\n]}\n"
        return b"".join((self._data, ending.encode()))


def render(memory: Memory, derivation: str) -> dict[str, bytes]:
    """Return each projection. Genes are read one at a time, as a large store would fill the memory."""
    genes, capsules = Listing("genes", derivation), Listing("capsules", derivation)
    states, ranks = Counter[str](), {}
    for gene in memory.genes.values():
        genes.add(gene_json(gene))
        for capsule in gene.capsules:
            capsules.add(capsule_json(gene, capsule))
        states[gene.state] += 1
        ranks[gene.id] = gene.state == "revoked", -gene.successes
    cases = list(memory.cases.values())
    days = by_day(count(memory.failures.values(), cases), memory)
    months = groupby(sorted(days), key=lambda day: f"{day:%Y-%m}")
    values = {
        "derivation": derivation,
        "memory": memory,
        "genes": [memory.genes[name] for name in sorted(ranks, key=ranks.__getitem__)[:LISTED]],
        "states": states,
        "tally": Tally.total(days.values()),
        "outcomes": OUTCOMES,
        "months": [(month, Tally.total(map(days.__getitem__, its))) for month, its in months][-12:],
        "latest": sorted(cases, key=lambda case: case.at, reverse=True)[:LISTED],
    }
    pages = {name: templates.render(name, **values).encode(errors="replace") for name in PAGES}
    return {GENES: bytes(genes), CAPSULES: bytes(capsules), **pages}


def is_older(snapshot: Snapshot, derivation: str) -> bool:
    """Whether another version of Evo wrote the projections. The next write replaces them."""
    writer = re.match(rb'{"derived_by":"([\d.]+)"', snapshot.read(GENES) or b"")
    return writer is not None and writer[1].decode() != derivation
