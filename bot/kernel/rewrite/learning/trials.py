"""Finds the hunks that a check needs, by running it without the others."""

from collections.abc import Callable
from dataclasses import dataclass
from posixpath import basename

from bot.kernel.change import Change
from bot.kernel.lockfiles import is_lock_file
from bot.kernel.rewrite.clues import words_of
from bot.kernel.rewrite.learning.attribution import isolate
from bot.kernel.rewrite.learning.hunks import Hunk, assemble, cut
from bot.kernel.rewrite.places import MANIFESTS
from bot.kernel.signals.failure import Failure

MOST_RUNS = 24


@dataclass(frozen=True)
class Needed:
    change: Change
    minimal: bool
    """False if the runs were used up before every hunk had been tried."""


def needed(change: Change, failure: Failure, passes: Callable[[Change], bool]) -> Needed:
    """Shrink a change that makes a red check pass. Whatever is returned was seen to pass."""
    known = {change.exact_digest: True, Change().exact_digest: False}
    runs: dict[str, bool] = {}

    def suffices(part: Change) -> bool:
        if (digest := part.exact_digest) not in known | runs:
            runs[digest] = passes(part)
        return (known | runs)[digest]

    hunks = kept = cut(change)
    # The hunks that the log points at are most often the answer, which spares nearly all of the runs.
    if suffices(assemble(change, guess := isolate(change, failure).hunks)):
        kept = [hunk for hunk in hunks if hunk in guess]
    size = len(kept)
    while size > 1:
        size = (size + 1) // 2
        for group in [set(kept[at : at + size]) for at in range(0, len(kept), size)]:
            if len(runs) >= MOST_RUNS:
                return Needed(assemble(change, kept), minimal=False)
            if suffices(assemble(change, rest := [hunk for hunk in kept if hunk not in group])):
                kept = rest
    named = words_of(symbol for signal in failure.signals for symbol in signal.symbols)
    whole = assemble(change, [hunk for hunk in hunks if hunk in kept or _belongs(hunk, kept, named)])
    return Needed(whole if suffices(whole) else assemble(change, kept), minimal=True)


def _belongs(hunk: Hunk, kept: list[Hunk], named: frozenset[str]) -> bool:
    """Whether a hunk that the check can do without is still part of the fix.

    It repeats a needed edit to a name that the failure gives, imports what an edit uses, removes an import
    that the edit leaves unused, or is the lock file of an edited manifest.
    """
    if is_lock_file(hunk.path):
        return any(basename(other.path) in MANIFESTS for other in kept)
    return any(
        (hunk.gone & named and (hunk.gone, hunk.come) == (other.gone, other.come))
        or (
            hunk.path == other.path
            and not hunk.is_shared
            and (hunk.withdraws & other.gone or hunk.provides & other.words)
        )
        for other in kept
    )
