"""Keeps one peer's messages in Redis until the repositories that they concern have read them."""

from collections.abc import Iterable, Sequence
from http import HTTPStatus
from typing import Any

from bot.features.peers.catalogue import KEPT, Catalogue
from bot.network.assets import Addressed, Report, Revocation, SentGene
from bot.network.envelope import Refused
from bot.queue import Cache, Job, Jobs, Priority

MOST_REVOKED, REVOKED_FOR = 50_000, 30 * 86_400


class Inbox:
    def __init__(self, cache: Cache, peer: str) -> None:
        self._scratch, self._jobs, self._prefix = cache.of(0), Jobs(cache.redis), f"peers:{peer}"
        self.genes = Catalogue(cache, peer)

    def publish(self, genes: Sequence[SentGene]) -> list[SentGene]:
        """Add the genes to the peer's catalogue, except those that it has revoked."""
        live = [gene for gene in genes if not self.is_revoked(gene)]
        self.genes.add(live)
        return live

    def revoke(self, revocations: Sequence[Revocation]) -> None:
        """Record the peer's revocations of its own genes, and wake the repositories that hold copies."""
        known = self._scratch.fields(f"{self._prefix}:revoked")
        new = {each.address: True for each in revocations if each.address not in known}
        if len(known) + len(new) > MOST_REVOKED:
            reason = f"a peer may revoke at most {MOST_REVOKED:,} genes here"
            raise Refused(reason, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        self._scratch.set_fields(f"{self._prefix}:revoked", new, REVOKED_FOR)
        self.genes.remove(new)
        holders = self._scratch.fields(f"{self._prefix}:holders") if new else {}
        for repository, (installation, held) in holders.items():
            if new.keys() & held:
                self._jobs.put(Job("peers", installation, int(repository), {}, Priority.RED_DEFAULT_BRANCH))

    def report(self, reports: Sequence[Report]) -> None:
        """Record the peer's results for genes that are published here, and drop the rest."""
        published = set(Catalogue(self._scratch).addresses())
        for each in (report for report in reports if report.address in published):
            self._scratch.set_field(
                f"{self._prefix}:reports:{each.repository_id}", each.gene, each.result, KEPT
            )
            if installation := self._scratch.get(f"peers:publisher:{each.repository_id}"):
                self._jobs.put(Job("peers", installation, each.repository_id))

    def is_revoked(self, gene: Addressed) -> bool:
        return bool(self._scratch.field(f"{self._prefix}:revoked", gene.address))

    def reports(self, repository: int) -> dict[str, Any]:
        """The latest result of each gene."""
        return self._scratch.fields(f"{self._prefix}:reports:{repository}")

    def hold(self, installation: int, repository: int, genes: Iterable[Addressed]) -> None:
        """Have the repository woken when one of these is revoked."""
        held = [installation, [gene.address for gene in genes]]
        self._scratch.set_field(f"{self._prefix}:holders", str(repository), held, KEPT)


def await_gene(cache: Cache, fingerprints: Iterable[str], job: Job) -> None:
    """Have the job run when a peer publishes a gene for one of these signals."""
    for fingerprint in fingerprints:
        cache.of(0).set_field(f"peers:red:{fingerprint}", job.key, job.priority, KEPT)


def wake(cache: Cache, genes: Iterable[SentGene]) -> None:
    for fingerprint in {fingerprint for gene in genes for fingerprint in gene.signals}:
        for key, priority in cache.of(0).fields(f"peers:red:{fingerprint}").items():
            cache.of(0).delete_field(f"peers:red:{fingerprint}", key)
            Jobs(cache.redis).put(Job.from_key(key, Priority(priority)))
