"""Which lines, of all that changed between a red commit and a green one, count as the fix."""

from collections.abc import Sequence

from bot.git import Repository
from bot.kernel.change import Change, FileChange, Tree, lines_of
from bot.kernel.diffing import LinearMatcher
from bot.kernel.learning import NotLearned
from bot.kernel.rewrite import answered, attribute
from bot.kernel.signals.failure import Failure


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
    """A fix that corrects failed attempts, oldest first, starts from the code as it was before them."""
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
    """After a change that left the check red, only a tie to signals that then vanished shows a fix."""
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


def survives(change: Change, tree: Tree) -> bool:
    """Judged by content, since a squash or a rebase leaves no ancestry."""
    return all(_holds(file, tree.read(file.path)) for file in change)


def _holds(file: FileChange, text: str | None) -> bool:
    if text == file.after or text is None or file.after is None:
        return text == file.after
    before, after, now = lines_of(file.before), lines_of(file.after), lines_of(text)
    since = _edits(after, now)
    for removed, added in _edits(before, after):
        gone = {before[row] for row in removed if before[row].strip()} - {after[row] for row in added}
        for lost, new in since:
            if any(row in added and after[row].strip() for row in lost):
                return False
            near = lost.start <= added.stop + 1 and added.start <= lost.stop + 1
            if near and gone & {now[row] for row in new}:
                return False
    return True


def _edits(old: list[str], new: list[str]) -> list[tuple[range, range]]:
    opcodes = LinearMatcher(old, new).get_opcodes()
    return [(range(a, b), range(c, d)) for tag, a, b, c, d in opcodes if tag != "equal"]
