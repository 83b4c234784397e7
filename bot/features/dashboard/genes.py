"""Copies a store's genes into Redis, for the dashboard's catalogue and each gene's page."""

import hashlib
import time

from bot.features.dashboard.published import KEPT_SECONDS, GenePage, GeneRow, replays
from bot.kernel.errors import EvoError
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.store import DERIVATION
from bot.queue import Cache

RULES_SECONDS = 0.5
"""How long one call spends on deriving rules. Genes that it does not reach get theirs in later calls."""
PATCH_CHARACTERS = 6000
BATCH = 200


def _row(gene: Gene) -> GeneRow:
    state = "advice" if gene.advice and gene.state == "candidate" else gene.state
    answers = "\n".join(cause.label for cause in gene.causes)
    used = gene.last_used.timestamp()
    return GeneRow(gene.id, state, gene.summary, replays(gene).count("success"), gene.failures, used, answers)


def publish_genes(own: Cache, key: str, memory: Memory) -> list[GeneRow]:
    """Writes the pages that changed, newest gene first, holding only a batch of genes at a time."""
    published, names, rows = own.fields(key + "stamps"), list(memory.genes)[::-1], []
    allowance = RULES_SECONDS
    for start in range(0, len(names), BATCH):
        pages, stamps = {}, {}
        for name in names[start : start + BATCH]:
            rows.append(_row(gene := memory.genes[name]))
            stamp, before = _stamp(gene), published.pop(name, None)
            if before != stamp and allowance > 0:
                started = time.monotonic()
                pages[name], stamps[name] = _page(memory, gene), stamp
                allowance -= time.monotonic() - started
            elif before not in (stamp, f"{stamp} unfinished"):
                pages[name], stamps[name] = GenePage(gene=gene), f"{stamp} unfinished"
        values = {name: page.model_dump(mode="json", exclude_defaults=True) for name, page in pages.items()}
        own.set_fields(key + "pages", values, KEPT_SECONDS)
        own.set_fields(key + "stamps", stamps, KEPT_SECONDS)
    for gone in published:  # Joined to another gene, or purged.
        own.delete_field(key + "pages", gone)
        own.delete_field(key + "stamps", gone)
    return rows


def _stamp(gene: Gene) -> str:
    return hashlib.sha256(f"{DERIVATION} {gene.model_dump_json()}".encode()).hexdigest()[:16]


def _page(memory: Memory, gene: Gene) -> GenePage:
    try:
        rules = [] if gene.advice else memory.lesson(gene).describe()
        patch = memory.evidence(gene.capsules[-1].evidence).change.diff if gene.capsules else ""
    except EvoError as error:
        return GenePage(gene=gene, rules=[], fault=str(error))
    if len(patch) > PATCH_CHARACTERS:
        patch = patch[:PATCH_CHARACTERS] + "\n…"
    return GenePage(gene=gene, rules=[_printable(rule) for rule in rules], patch=_printable(patch))


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
