"""The store's files for people and for other programs. They follow from the log, and not from the clock."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from bot.kernel.memory.assets import Capsule, Gene
from bot.kernel.memory.backend import Snapshot
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.tally import OUTCOMES, Tally, by_day, count
from bot.kernel.text import Templates

GENES = "genes.json"
PATHS = (GENES, "capsules.json", "README.md", "JOURNAL.md")
LISTED = 200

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


def render(memory: Memory, derivation: str) -> dict[str, bytes]:
    genes, cases = list(memory.genes.values()), list(memory.cases.values())
    capsules = (capsule_json(gene, capsule) for gene in genes for capsule in gene.capsules)
    days = by_day(count(memory.failures.values(), cases), memory)
    months = groupby(sorted(days), key=lambda day: f"{day:%Y-%m}")
    pages = {
        "derivation": derivation,
        "memory": memory,
        "genes": sorted(genes, key=lambda gene: (gene.state == "revoked", -gene.successes))[:LISTED],
        "states": Counter(gene.state for gene in genes),
        "tally": Tally.total(days.values()),
        "outcomes": OUTCOMES,
        "months": [(month, Tally.total(map(days.__getitem__, its))) for month, its in months][-12:],
        "latest": sorted(cases, key=lambda case: case.at, reverse=True)[:LISTED],
    }
    texts = (
        _listing("genes", map(gene_json, genes), derivation),
        _listing("capsules", capsules, derivation),
        templates.render("README.md", **pages),
        templates.render("JOURNAL.md", **pages),
    )
    return {path: text.encode(errors="replace") for path, text in zip(PATHS, texts, strict=True)}


def is_older(snapshot: Snapshot, derivation: str) -> bool:
    """Whether another version of Evo wrote the projections. The next write replaces them."""
    writer = re.match(rb'{"derived_by":"([\d.]+)"', snapshot.read(GENES) or b"")
    return writer is not None and writer[1].decode() != derivation


def _listing(name: str, items: Iterable[dict[str, Any]], derivation: str) -> str:
    """Write a JSON list with one item a line, so that a commit's diff shows what changed."""
    lines = ",\n".join(json.dumps(item, separators=(",", ":")) for item in items)
    return f'{{"derived_by":"{derivation}","{name}":[\n{lines}\n]}}\n'
