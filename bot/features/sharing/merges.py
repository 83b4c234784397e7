"""Whether a capsule's patch really was merged. Any writer can forge a store, so only GitHub is asked."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from bot.drivers.app.services import DAY
from bot.drivers.app.view import RepoView
from bot.git import TooLargeError
from bot.github import NotFound, Pull
from bot.kernel.change import Change, FileChange
from bot.kernel.memory.assets import Capsule
from bot.kernel.memory.evidence import Evidence
from bot.kernel.rewrite import attribute
from bot.kernel.survival import survives

MOST_COMMITS, MOST_FORCED, MOST_VERSIONS = 50, 10, 5
MOST_ABOVE = 1_000_000


def confirmed(source: RepoView, capsule: Capsule, evidence: Evidence) -> bool:
    """Whether the capsule's patch reached the default branch as stored, and is still there."""
    clone, commit = source.clone, capsule.origin.commit
    if not (source.tip and len(commit) >= 40 and clone.is_ancestor(commit, source.tip)):
        return False
    key = source.key(f"merged:{commit}:{capsule.evidence}")
    if not source.cache.get(key):
        if not _was_merged(source, capsule, evidence):
            return False
        source.cache.set(key, True, 30 * DAY)
    return not survives(attribute(evidence.change, evidence.failure).reversed(), clone.tree(source.tip))


def _was_merged(source: RepoView, capsule: Capsule, evidence: Evidence) -> bool:
    """Whether the capsule's commit is on the default branch's first-parent line, with its patch.

    A commit inside a pull request does not count: what it held may have gone before the review.
    """
    clone, commit = source.clone, capsule.origin.commit
    above = clone.log(str(source.tip), since=commit, first_parent=True, limit=MOST_ABOVE)
    is_on_the_line = above[-1].parents[:1] == (commit,) if above else commit == source.tip
    if not is_on_the_line or not survives(evidence.change, clone.tree(commit)):
        return False
    pulls = [p for p in _pulls(source, capsule) if p.merged and p.base_ref == source.info.default_branch]
    pull = next((pull for pull in pulls if pull.merge_commit == commit), None)
    if pulls and not pull:
        return False
    commits = [each.sha for each in clone.log(commit, first_parent=True, limit=MOST_COMMITS)]
    commits[1:1] = _proposed(source, pull) if pull else ()
    return all(_is_real(source, file, evidence, commits) for file in evidence.change)


def _pulls(source: RepoView, capsule: Capsule) -> list[Pull]:
    pulls = source.repo.pulls.of_commit(capsule.origin.commit)
    if not pulls and capsule.origin.pull:  # That listing misses those from forks.
        with suppress(NotFound):
            return [source.repo.pulls.get(capsule.origin.pull)]
    return pulls


def _proposed(source: RepoView, pull: Pull) -> Iterator[str]:
    """The commits that a pull request has held. Its red one need never have reached the default branch."""
    if head := source.clone.fetch_pull(pull.number):
        yield from (commit.sha for commit in source.clone.log(head, first_parent=True, limit=MOST_COMMITS))
    for push in source.repo.pulls.force_pushes(pull.number)[-MOST_FORCED:]:
        if push.before and source.clone.fetch_commit(push.before):
            yield push.before


def _is_real(source: RepoView, file: FileChange, evidence: Evidence, commits: list[str]) -> bool:
    """Whether the repository really had both versions of the file. Rules are learned from all of both."""
    trees = [source.clone.tree(sha) for sha in commits]
    entry = source.clone.objects.find(trees[0].sha, file.path)
    if file.mode and not (entry and entry.mode == file.mode):
        return False
    with suppress(TooLargeError):
        versions = list(dict.fromkeys(tree.read(file.path) for tree in trees))
        if file.before in versions and file.after in versions:
            return True
        # The store keeps a long file in part, and any file without its secrets.
        pairs = product(versions[:MOST_VERSIONS], versions[:2])
        changes = (Change((replace(file, before=before, after=after),)) for before, after in pairs)
        return any(file in Evidence.of(each, evidence.failure, (), source.secrets).change for each in changes)
    return False
