"""Copies what the dashboard shows into Redis, since the web server shares no disk with the workers."""

import hashlib
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime
from heapq import nlargest

from bot.features.dashboard.published import INDEX, Day, GenePage, GeneRow, Overview, prefix, summary
from bot.kernel.errors import EvoError
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord, CaseRequest, Work
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.store import DERIVATION
from bot.queue import Cache

KEPT_SECONDS = 30 * 24 * 3600
RULES_SECONDS = 0.5
"""How long one call spends on deriving rules. Genes that it does not reach get theirs in later calls."""
LATEST_CASES = 15
PATCH_CHARACTERS = 6000
BATCH = 200


def publish(
    cache: Cache,
    installation: int,
    repository: int,
    name: str,
    memory: Memory,
    open_cases: Iterable[CaseRecord] | None = None,
    url: str = "",
) -> None:
    """`url` is the repository's page, for links. Without `open_cases`, those last published stay."""
    own, key = cache.of(installation), prefix(repository)
    rows = _publish_genes(own, key, memory)
    if open_cases is None:
        before = summary(own, repository)
        open_cases = [case for case in before.open_cases if not _has_ended(case, memory)] if before else []
    ended = (case for case in memory.cases.values() if case.ended)
    overview = Overview(
        installation=installation,
        repository=repository,
        name=name,
        url=url,
        at=datetime.now(UTC),
        paused=memory.paused and memory.paused.reason,
        days=_days(memory),
        states=Counter(row.state for row in rows),
        open_cases=[_brief(case) for case in open_cases],
        latest_cases=[_brief(case) for case in nlargest(LATEST_CASES, ended, key=lambda case: case.at)],
    )
    own.set(key + "genes", rows, KEPT_SECONDS)
    own.set(key + "summary", overview.model_dump(mode="json", exclude_defaults=True), KEPT_SECONDS)
    cache.of(0).set_field(INDEX, str(repository), installation, KEPT_SECONDS)


def withdraw(cache: Cache, installation: int, repository: int) -> None:
    cache.of(installation).drop(prefix(repository))


def _has_ended(case: CaseRecord, memory: Memory) -> bool:
    stored = memory.cases.get(case.id)
    return stored is not None and stored.ended and stored.at >= case.at


def _days(memory: Memory) -> dict[date, Day]:
    days: dict[date, Day] = defaultdict(Day)
    for case in memory.cases.values():
        if case.green:
            day = days[case.green.astimezone(UTC).date()]
            waits = day.replay_waits if case.source == "replay" else day.other_waits
            waits.append(max(0, round((case.green - case.opened).total_seconds())))
            day.tokens_saved += case.cost.tokens_saved
        day = days[case.at.astimezone(UTC).date()]
        day.merged += case.result in ("merged", "applied")
        day.rejected += case.result == "rejected"
        day.reverted += case.result == "reverted"
    for name, spending in memory.spending.items():
        days[date.fromisoformat(name)].tokens = spending.tokens
    return days


def _brief(case: CaseRecord) -> CaseRecord:
    return case.replace(reason=case.reason[:300], signals=(), request=CaseRequest(), work=Work())


def _row(gene: Gene) -> GeneRow:
    state = "advice" if gene.advice and gene.state == "candidate" else gene.state
    return GeneRow(gene.id, state, gene.summary, gene.successes, gene.failures, gene.last_used.timestamp())


def _publish_genes(own: Cache, key: str, memory: Memory) -> list[GeneRow]:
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
