"""Published genes in Redis, ours or a peer's. The web server reads and writes them, so this stays light."""

import time
from collections.abc import Collection, Iterable, Iterator
from http import HTTPStatus
from typing import Any

from bot.network.assets import SentGene
from bot.network.envelope import Refused
from bot.queue import Cache

KEPT = 3 * 86_400
"""Whatever is published is published again each day."""
PEER_MB, PEER_GENES = 50, 5000


class Catalogue:
    def __init__(self, cache: Cache, peer: str = "") -> None:
        """Open a peer's catalogue, or this deployment's own if `peer` is empty."""
        self._scratch, self._peer = cache.of(0), peer
        self._index = f"peers:{peer}:genes"

    def add(self, genes: Iterable[SentGene]) -> None:
        entries, new = self._entries(), {gene.address: gene for gene in genes}
        fresh: dict[str, dict[str, Any]] = {
            address: {"signals": gene.signals, "size": size_of(gene), "until": time.time() + KEPT}
            for address, gene in new.items()
        }
        sizes = [entry["size"] for entry in (entries | fresh).values()]
        if self._peer and (sum(sizes) > PEER_MB * 10**6 or len(sizes) > PEER_GENES):
            reason = f"a peer may publish at most {PEER_GENES:,} genes and {PEER_MB} MB here"
            raise Refused(reason, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        for address, gene in new.items():
            self._scratch.set(f"{self._index}:{address}", gene.model_dump(mode="json"), KEPT)
        self._scratch.set_fields(self._index, fresh, KEPT)

    def remove(self, addresses: Iterable[str]) -> None:
        for address in addresses:
            self._scratch.delete_field(self._index, address)
            self._scratch.delete(f"{self._index}:{address}")

    def get(self, address: str) -> SentGene | None:
        found = self._scratch.get(f"{self._index}:{address}")
        return SentGene.model_validate(found) if found else None

    def addresses(self) -> list[str]:
        return list(self._entries())

    def answering(self, fingerprints: Collection[str]) -> Iterator[SentGene]:
        """Yield the genes that answer these signals, those that answer the most first."""
        shared = {address: len({*e["signals"]} & {*fingerprints}) for address, e in self._entries().items()}
        best = sorted(filter(shared.get, shared), key=lambda address: (-shared[address], address))
        return filter(None, map(self.get, best))

    def _entries(self) -> dict[str, dict[str, Any]]:
        entries, now = self._scratch.fields(self._index), time.time()
        self.remove(address for address, entry in entries.items() if entry["until"] < now)
        return {address: entry for address, entry in entries.items() if entry["until"] >= now}


def size_of(gene: SentGene) -> int:
    return len(gene.model_dump_json().encode())
