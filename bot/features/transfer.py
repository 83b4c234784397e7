"""`evo export` and `evo import`: which genes leave a store, and what becomes of those that arrive."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.kernel.errors import EvoError
from bot.kernel.learning import NotLearned
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.store import Draft
from bot.network.packing import Arrival


@dataclass
class Imported:
    genes: list[Gene] = field(default_factory=list)
    repeats: int = 0
    """Genes that are here already, or were revoked here."""
    refusals: list[str] = field(default_factory=list)


def chosen(memory: Memory, names: Sequence[str]) -> list[Gene]:
    """The named genes, or else every learned one that is not revoked."""
    if not names:
        return [gene for gene in memory.genes.values() if gene.learned and gene.state != "revoked"]
    genes = {gene.id: gene for gene in map(memory.find, names)}
    if revoked := [gene.id for gene in genes.values() if gene.state == "revoked"]:
        raise EvoError(f"gene {revoked[0]} is revoked, so it cannot be exported")
    if declared := [gene.id for gene in genes.values() if not gene.learned]:
        raise EvoError(f"gene {declared[0]} was not learned: `evo show {declared[0]} --yaml` prints it")
    return list(genes.values())


def admit(draft: Draft, arrivals: Sequence[Arrival], secrets: Sequence[str]) -> Imported:
    result = Imported()
    for arrival in arrivals:
        try:
            if gene := arrival.keep(draft, secrets):
                result.genes.append(gene)
            else:
                result.repeats += 1
        except NotLearned as refusal:
            if all(capsule.patch in draft.memory.revocations for capsule in arrival.gene.capsules):
                result.repeats += 1
            else:
                result.refusals.append(f"gene {arrival.gene.id} may not be kept: {refusal}")
    return result
