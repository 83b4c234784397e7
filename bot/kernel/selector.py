"""Which of the genes that answer a failure to try first."""

import math
import random
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.kernel.memory.assets import PRIOR, Gene

WEIGHTS = {
    "match": 0.35,
    "success": 0.35,
    "confidence": 0.12,
    "reuse": 0.06,
    "diversity": 0.05,
    "recency": 0.07,
}
EXPLORATION = 0.15
HALF_LIFE = timedelta(days=60)
FADING = 0.8
"""What an outcome weighs beside the one after it, so that a long record cannot hide a bad week."""


@dataclass(frozen=True)
class Match:
    gene: Gene
    strength: float = 1.0
    """From 0 to 1: how well the gene's signals and the failure's agree."""
    weight: float = 1.0
    """Scales the whole score, as a peer's reputation does. 0 mutes the gene."""

    @classmethod
    def of(cls, gene: Gene, fingerprints: Collection[str], weight: float = 1.0) -> "Match":
        """Score how well a gene fits a failure: 1 if their signals are the same, and 0 if they share none."""
        answers, wanted = {cause.fingerprint for cause in gene.causes}, set(fingerprints)
        return cls(gene, 2 * len(answers & wanted) / (len(answers) + len(wanted) or 1), weight)


@dataclass(frozen=True)
class Scored:
    gene: Gene
    factors: dict[str, float]
    """Each from 0 to 1, named as in `WEIGHTS`."""
    weight: float = 1.0

    @property
    def score(self) -> float:
        return self.weight * sum(WEIGHTS[name] * value for name, value in self.factors.items())

    @property
    def breakdown(self) -> str:
        shown = self.factors if self.weight == 1 else self.factors | {"reputation": self.weight}
        return ", ".join(f"{name} {value:.2f}" for name, value in shown.items())


@dataclass(frozen=True)
class Excluded:
    gene: Gene
    reason: str


@dataclass(frozen=True)
class Ranking:
    order: tuple[Scored, ...]
    excluded: tuple[Excluded, ...] = ()
    explored: bool = False
    """Whether a runner-up goes first in this case."""

    @property
    def reason(self) -> str:
        if not self.order:
            return "no gene that matches may be replayed" if self.excluded else "no gene matches"
        if self.explored:
            return f"a runner-up goes first, as in {EXPLORATION:.0%} of cases"
        return "the best score goes first" if len(self.order) > 1 else "one gene matches"


def rank(matches: Iterable[Match], now: datetime, seed: str, *, asked: bool = False) -> Ranking:
    """Order the genes best first, with quarantined ones last. The same `seed` gives the same order.

    `asked` is for a person's command, which also reaches archived genes and those with no tie to their
    failure, and never tries a runner-up first.
    """
    verdicts = [(match, _barred(match, asked)) for match in matches]
    order = sorted(
        (_score(match, now) for match, barred in verdicts if not barred),
        key=lambda scored: (scored.gene.in_quarantine, -scored.score, scored.gene.id),
    )
    dice = random.Random(seed)
    trusted = sum(not scored.gene.in_quarantine for scored in order)
    explored = not asked and trusted > 1 and dice.random() < EXPLORATION
    if explored:
        order.insert(0, order.pop(dice.randrange(1, trusted)))
    excluded = (Excluded(match.gene, barred) for match, barred in verdicts if barred)
    return Ranking(tuple(order), tuple(excluded), explored)


def _barred(match: Match, asked: bool) -> str | None:
    gene = match.gene
    if gene.state == "revoked" or (gene.state == "archived" and not asked):
        return f"{gene.state}: {gene.history[-1].reason}"
    if gene.advice:
        fault = "nothing proves it" if gene.unproven else "its fix cannot be told from the rest of its commit"
        return f"{fault}, so it is only advice for the model"
    if match.weight <= 0:
        return "the peer that it came from is muted"
    vouched = any(capsule.vouched or capsule.proof == "vouched" for capsule in gene.capsules)
    # A verified fix is credited with its own case, which says nothing about coincidence.
    taught = {capsule.case for capsule in gene.capsules}
    replayed = any(o.result == "success" and o.case not in taught for o in gene.outcomes)
    if not (gene.tied or asked or vouched or replayed):
        return "its patch has no tie to the failure, so green may have been a coincidence"
    return None


def _score(match: Match, now: datetime) -> Scored:
    gene = match.gene
    proven = [o.environment for o in gene.outcomes if o.result == "success"]
    environments = {*proven, *(capsule.environment for capsule in gene.capsules)} - {""}
    factors = {
        "match": match.strength,
        "success": _success_rate(gene),
        "confidence": max(map(gene.confidence, gene.capsules), default=PRIOR["vouched"]),
        "reuse": min(math.log1p(gene.successes) / math.log1p(20), 1.0),
        "diversity": min(len(environments) / 4, 1.0),
        "recency": math.pow(0.5, max((now - gene.last_used) / HALF_LIFE, 0)),
    }
    return Scored(gene, factors, match.weight)


def _success_rate(gene: Gene) -> float:
    """Return the success rate, with recent outcomes weighing more. It starts at one half."""
    good = total = 0.0
    for outcome in gene.outcomes:
        good, total = FADING * good + (outcome.result == "success"), FADING * total + 1
    return (good + 1) / (total + 2)
