"""Says what a round achieved, from the checks alone. Nothing else blames a gene."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.kernel.change import Change
from bot.kernel.memory.log import json_hash
from bot.kernel.memory.progress import MODEL, Judgement, Progress, Round
from bot.kernel.repair.places import Edits, Place, places
from bot.kernel.signals.failure import Failure, Signal


@dataclass(frozen=True)
class Judged:
    judgement: Judgement
    progress: Progress
    kept: bool
    """Whether the next round builds on this one."""


def judge(
    progress: Progress,
    change: Change,
    before: Sequence[Failure],
    after: Sequence[Failure],
    *,
    broken: Sequence[Failure] = (),
    elsewhere: Sequence[Failure] = (),
    lost_tests: bool = False,
) -> Judged:
    """Judge the pending round, which made `change`.

    `broken` are the failures in `after` of checks that were green before it. `elsewhere` are failures that
    show without it, such as on a base that CI merges with. `lost_tests` says that the checks ran fewer tests
    than without it, so that passing proves nothing.
    """
    attempt = progress.pending
    assert attempt, "no round is pending"
    progress = progress.replace(pending=None)
    if not after and lost_tests:
        return Judged(Judgement.STAGNANT, progress, kept=False)
    if not after:
        return Judged(Judgement.DONE, progress.replace(kept=(*progress.kept, attempt)), kept=True)
    if all(failure.unfixable for failure in after):
        return Judged(Judgement.BLOCKED, progress, kept=False)

    edits, was, left = Edits(change), places(before), places(after)
    gone = {place.cause for place in was if not edits.remains(place, left)}
    idle = [gene for gene, aims in attempt.genes.items() if aims and gone.isdisjoint(aims)]
    eased = bool(gone & set(attempt.aims) if attempt.aims else gone)
    is_circle = _digest(left) in progress.seen and attempt.patch not in progress.set_aside
    if idle or (was and not attempt.unfinished and (not eased or is_circle)):
        return Judged(Judgement.STAGNANT, progress.replace(blamed=(*progress.blamed, *idle)), kept=False)

    known = {place.cause for place in was | places(elsewhere)}
    # A check that names no code may be judging the pull request's form.
    harmed = any(signal.sites for signal in _new(broken, known)) or any(map(edits.wrote, _new(after, known)))
    kept = attempt.model_copy(update={"provisional": _is_provisional(attempt, eased=eased, harmed=harmed)})
    progress = progress.replace(kept=(*progress.kept, kept), seen=(*progress.seen, _digest(was)))
    return Judged(Judgement.PROGRESS if eased else Judgement.STAGNANT, progress, kept=True)


def _is_provisional(attempt: Round, *, eased: bool, harmed: bool) -> bool:
    """The model may go on from an error that it wrote, if it has also fixed one."""
    return not (eased or attempt.unfinished) if attempt.source == MODEL else harmed


def _new(failures: Sequence[Failure], known: Collection[str]) -> list[Signal]:
    signals = (signal for failure in failures if not failure.unfixable for signal in failure.signals)
    return [signal for signal in signals if signal.fingerprint not in known]


def _digest(found: Collection[Place]) -> str:
    return json_hash(sorted(map(str, found)))[:12]
