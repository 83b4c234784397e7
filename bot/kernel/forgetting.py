"""Drops one capsule from its gene."""

from bot.kernel.errors import EvoError
from bot.kernel.memory.events import Forgot
from bot.kernel.memory.store import Draft

SHORTEST_PREFIX = 4


def forget(draft: Draft, name: str) -> tuple[Forgot, int]:
    """Forget the capsule whose id is, or starts with, `name`. Also returns how many its gene has left."""
    name = name.strip().lower()
    capsules = [(gene, capsule.id) for gene in draft.memory.genes.values() for capsule in gene.capsules]
    found = [each for each in capsules if each[1] == name] or [
        each for each in capsules if len(name) >= SHORTEST_PREFIX and each[1].startswith(name)
    ]
    if len(found) > 1:
        raise EvoError(f"several capsules start with {name[:40]!r}")
    if not found:
        raise EvoError(f"there is no capsule {name[:40]!r}; `evo show ID` lists a gene's capsules")
    gene, capsule = found[0]
    draft.record(event := Forgot(gene=gene.id, capsule=capsule))
    return event, len(gene.capsules) - 1
