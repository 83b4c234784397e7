"""When a gene is promoted, revoked or archived, and why."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import pairwise, takewhile

from bot.kernel.memory.assets import Gene, Outcome, State, Transition

LEGAL: Mapping[State, tuple[State, ...]] = {
    "quarantined": ("candidate", "revoked", "archived"),
    "candidate": ("promoted", "quarantined", "revoked", "archived"),
    "promoted": ("candidate", "revoked", "archived"),
    "archived": ("candidate", "quarantined", "revoked"),
    "revoked": (),
}

PROMOTE_AFTER, PROMOTE_LARGE_AFTER = 3, 5
LARGE_FILES, LARGE_LINES = 5, 100
REVOKE_AFTER = 2
RATE_WINDOW, RATE_NEEDS, RATE_FLOOR = 10, 4, 0.5
DISUSE = timedelta(days=180)
CANARIES = 3

Step = tuple[State, str]


def next_state(gene: Gene, now: datetime) -> Transition | None:
    """The transition that the gene's evidence calls for. A revert or a command revokes it without this."""
    if gene.state == "revoked":
        return None
    step = _failing(gene) or (_revived(gene) if gene.state == "archived" else _moved(gene, now))
    return Transition(state=step[0], reason=step[1], at=now) if step else None


def transitions(gene: Gene, now: datetime) -> Iterator[Transition]:
    """Every transition that is due, in order: one success can both revive a gene and promote it."""
    while transition := next_state(gene, now):
        yield transition
        gene = gene.moved(transition)


def successes_needed(gene: Gene) -> int:
    large = any(capsule.files > LARGE_FILES or capsule.lines > LARGE_LINES for capsule in gene.capsules)
    return PROMOTE_LARGE_AFTER if large else PROMOTE_AFTER


def allowance(gene: Gene) -> int | None:
    """How many of a gene's fixes may await CI at once, or `None` for any number.

    An unproven or faltering gene gets only as many as would revoke it by failing.
    """
    if gene.state == "revoked":
        return 0
    if (streak := _streak(gene)) or not gene.successes:
        return max(REVOKE_AFTER - streak, 0)
    return None if gene.state == "promoted" else CANARIES


def _counted(gene: Gene) -> list[Outcome]:
    """Return the outcomes that can revoke a gene: the trusted ones since a person last brought it back."""
    returns = [later.at for earlier, later in pairwise(gene.history) if earlier.state == "revoked"]
    return [o for o in gene.outcomes if o.binding and all(o.at >= moment for moment in returns)]


def _streak(gene: Gene) -> int:
    validations = (o.result for o in reversed(_counted(gene)) if o.result != "rejected")
    return len(list(takewhile("failure".__eq__, validations)))


def _failing(gene: Gene) -> Step | None:
    if (streak := _streak(gene)) >= REVOKE_AFTER:
        return "revoked", f"{streak} validations failed in a row"
    recent = [outcome.result for outcome in _counted(gene)][-RATE_WINDOW:]
    if len(recent) >= RATE_NEEDS and (good := recent.count("success")) < RATE_FLOOR * len(recent):
        return "revoked", f"its success rate fell to {good} of the last {len(recent)}"
    return None


def _revived(gene: Gene) -> Step | None:
    if gene.last_used <= gene.history[-1].at:
        return None
    return "quarantined" if gene.in_quarantine else "candidate", "new evidence arrived"


def _moved(gene: Gene, now: datetime) -> Step | None:
    here = [outcome.result for outcome in gene.outcomes if not outcome.repository]
    proven = len({(o.repository, o.case) for o in gene.outcomes if o.result == "success"})
    enough = proven >= successes_needed(gene)
    if now - gene.last_used >= DISUSE:
        return "archived", f"unused for {(now - gene.last_used).days} days"
    if gene.state == "quarantined":
        return ("candidate", "it passed this repository's checks") if "success" in here else None
    if gene.copied_from and "rejected" in here and "success" not in here:
        back: State = "candidate" if gene.state == "promoted" else "quarantined"
        return back, "a rejection took back its only success here"
    if gene.state == "candidate":
        return ("promoted", f"{proven} verified successes in different cases") if enough else None
    if not enough and any(o.result == "rejected" and o.at >= gene.history[-1].at for o in gene.outcomes):
        return "candidate", f"a rejection took back a success, leaving {proven}"
    return None
