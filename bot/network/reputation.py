"""Scores a peer by how its genes did here. Nothing that it says of itself counts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from functools import cache

from bot.kernel.memory.assets import Gene, Record

REMEMBERED = timedelta(days=90)
"""How long an outcome counts. After that, a muted peer gets another chance."""
MUTE_AFTER, MUTE_BELOW = 3, 1 / 3


class Reputation(Record):
    successes: int = 0
    failures: int = 0
    """Failed validations and rejections."""

    def __add__(self, other: "Reputation") -> "Reputation":
        return Reputation(successes=self.successes + other.successes, failures=self.failures + other.failures)

    @property
    def weight(self) -> float:
        """Return the factor for the peer's genes' scores: one half at first, and 0 if it is muted."""
        rate = (self.successes + 1) / (self.successes + self.failures + 2)
        return 0.0 if self.failures >= MUTE_AFTER and rate < MUTE_BELOW else rate


def sender_of(gene: Gene) -> str:
    """The node that a gene came from, or nothing for one of this deployment's."""
    return gene.copied_from.node if gene.copied_from else ""


def earned(gene: Gene, now: datetime) -> Reputation:
    results = [o.result for o in gene.outcomes if not o.repository and now - o.at < REMEMBERED]
    return Reputation(successes=results.count("success"), failures=len(results) - results.count("success"))


def reputations(genes: Iterable[Gene], now: datetime) -> dict[str, Reputation]:
    """Return the reputation of each node that sent any of these genes."""
    found: dict[str, Reputation] = defaultdict(Reputation)
    for gene in filter(sender_of, genes):
        found[sender_of(gene)] += earned(gene, now)
    return dict(found)


def weigher(known: Callable[[], Mapping[str, Reputation]]) -> Callable[[Gene], float]:
    """Return a function that gives a gene's weight. `known` is called only for a peer's gene, and once."""
    once = cache(known)
    return lambda gene: once().get(node, Reputation()).weight if (node := sender_of(gene)) else 1.0
