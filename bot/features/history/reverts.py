"""Recognises reverts by their message and confirms them by their diff. GitHub has no event for one."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from bot.drivers.app.cases.branch import TRAILER
from bot.features.history.sources import Sources
from bot.git import Clone, TooLargeError
from bot.github import NotFound, Rejected
from bot.kernel.change import Change, Tree
from bot.kernel.memory.assets import Capsule
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.progress import Round
from bot.kernel.rewrite import attribute
from bot.kernel.survival import survives

_WORD = re.compile(r"\b(revert|roll(ed|ing|s)?[ -]?back|back(ed|ing|s)?[ -]?out|undo)", re.IGNORECASE)
_PULL = re.compile(
    r"\breverts? (?:(?:[\w.-]+/[\w.-]+)?|\".*\()#(\d{1,9})\b|\brevert-(\d{1,9})-", re.IGNORECASE
)
_COMMIT = re.compile(r"\bThis reverts commit ([0-9a-f]{7,64})\b")


@dataclass(frozen=True)
class Revert:
    """A merged change whose words say that it takes something back."""

    name: str
    at: datetime
    pulls: frozenset[int]
    commits: tuple[str, ...]
    undone: str
    """The digest of the patch that it is the exact inverse of."""
    before: Tree
    after: Tree
    clone: Clone

    def takes_back(self, capsule: Capsule, memory: Memory, now: Tree) -> bool:
        """Whether this revert removed the capsule's fix, and the fix is still absent from `now`."""
        named = capsule.origin.pull in self.pulls or capsule.origin.commit.startswith(self.commits)
        if not named and capsule.patch != self.undone:
            return False
        evidence = memory.evidence(capsule.evidence)
        fix = attribute(evidence.change, evidence.failure)
        return survives(fix, self.before) and not survives(fix, self.after) and not survives(fix, now)

    def rounds_undone(self, case: CaseRecord, now: Tree) -> list[Round]:
        """Return the rounds of a case that this revert removed.

        A tool's fix has no capsule, so its commits are read. Reverting the whole feature that a fix was part
        of does not count.
        """
        clone = self.clone
        if not (case.pull in self.pulls or case.id in self._cases or case.patch == self.undone):
            return []
        if not (clone.fetch_commit(case.commit) and clone.lookup(case.base)):
            return []

        def is_undone(old: str, new: str) -> bool:
            fix = clone.change(old, new)
            is_gone = not survives(fix, self.after) and not survives(fix, now)
            return survives(fix, self.before) and survives(fix.reversed(), self.after) and is_gone

        if is_undone(case.base, case.commit):
            return list(case.rounds)
        steps = zip(reversed(case.rounds), clone.log(case.commit, since=case.base), strict=False)
        return [each for each, commit in steps if is_undone(commit.parents[0], commit.sha)]

    @cached_property
    def _cases(self) -> set[str]:
        """Return the ids of the cases that wrote the reverted commits."""
        commits = map(self.clone.show, filter(None, map(self.clone.lookup, self.commits)))
        return {commit.trailers.get(TRAILER, "").partition(" ")[0] for commit in commits}


def suspect(
    sources: Sources, name: str, at: datetime, before: str, after: str, texts: Iterable[str]
) -> list[Revert]:
    text = "\n".join(line[:500] for each in texts for line in each.splitlines())
    if not _WORD.search(text):
        return []
    clone, undone = sources.clone, Change()
    with suppress(TooLargeError):
        undone = clone.change(after, before)
    pulls = {int(one or other) for one, other in _PULL.findall(text)}
    commits = tuple(_COMMIT.findall(text)[:10])
    for sha in filter(None, map(clone.lookup, commits)):
        with suppress(NotFound, Rejected):
            pulls |= {pull.number for pull in sources.repo.pulls.of_commit(sha) if pull.merged}
    return [
        Revert(
            name, at, frozenset(pulls), commits, undone.digest, clone.tree(before), clone.tree(after), clone
        )
    ]
