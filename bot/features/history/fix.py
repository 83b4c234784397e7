"""Which lines, of all that changed between a red commit and a green one, count as the fix."""

from collections.abc import Sequence

from bot.git import Repository
from bot.kernel.change import Change, Tree
from bot.kernel.learning import NotLearned
from bot.kernel.rewrite import answered, attribute
from bot.kernel.signals.failure import Failure
from bot.kernel.survival import survives


def step(repository: Repository, red: str, green: str, base: str, failure: Failure) -> Change:
    """What the author did between two heads of a branch, without what came from `base` meanwhile."""
    fork = repository.merge_base(green, base)
    if fork is None or repository.is_ancestor(fork, red):
        return repository.change(red, green)
    rebased, conflicts = repository.merge(red, fork)
    clean = set(repository.changed(rebased, green)) - set(conflicts)
    change = repository.change(rebased, green, only=clean)
    blamed = {path for signal in failure.signals for path, _ in signal.sites}
    if conflicts and (blamed & set(conflicts) or not answered(change, failure)):
        raise NotLearned(f"the fix cannot be told apart from a conflict with the base in {conflicts[0]}")
    return change


def with_attempts(change: Change, attempts: Sequence[Change]) -> Change:
    """Extend a fix back over the failed attempts that it corrects, which come oldest first."""
    for attempt in reversed(attempts):
        undone = {(file.path, line) for file in change for line in file.removed if line.strip()}
        befores = {file.path: file.before for file in change}
        corrected = (
            file
            for file in attempt
            if file.after == befores.get(file.path) and any((file.path, a) in undone for a in file.added)
        )
        change = Change(tuple(corrected)).then(change)
    return change


def require_cure(change: Change, failure: Failure, following: Failure) -> None:
    """Raise `NotLearned` unless the change answers errors that are gone from the next failure."""
    aimed_at = {signal.fingerprint for signal in answered(change, failure)}
    if not aimed_at or aimed_at & {signal.fingerprint for signal in following.signals}:
        raise NotLearned("another failure took its place, and no change clearly ended it")


def surviving(change: Change, failure: Failure, tree: Tree) -> Change:
    """The change if `tree` still holds it, or else the part of it that answers the failure."""
    if not change:
        raise NotLearned("the check turned green with no change of the author's")
    if survives(change, tree):
        return change
    if survives(part := attribute(change, failure), tree):
        return part
    raise NotLearned("the fix was undone or rewritten before the merge")
