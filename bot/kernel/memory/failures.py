"""The record of a failure, whether or not Evo had a fix for it."""

from typing import Literal

from pydantic import AwareDatetime, NonNegativeInt

from bot.kernel.memory.assets import Id, Line, Passage, Phrase, Record

Ending = Literal["fixed", "flaked", "closed"]
"""It was gone on a later commit, it passed on the same commit, or its branch or check went while red."""


class FailureRecord(Record):
    """One error on one branch, from when CI first showed it. Other jobs and pushes may show it again."""

    id: Line
    """Its subject, a space, and what tells it from the subject's other failures."""
    subject: Id
    branch: Phrase = ""
    pull: NonNegativeInt | None = None
    base: Line = ""
    """The subject of the branch that its pull request is against."""

    error: Phrase
    signals: tuple[Line, ...] = ()
    """The fingerprints of its errors, best first."""
    checks: tuple[Phrase, ...] = ()
    workflows: tuple[Phrase, ...] = ()
    """The names of the workflow files of those checks that ran in Actions, without their endings."""
    url: Phrase = ""
    """The page of the check that first showed it."""
    unfixable: Phrase = ""
    """Why no patch can fix it, if none can."""
    reason: Passage = ""
    """Why Evo offered no fix, when it last looked."""

    started: AwareDatetime
    ended: AwareDatetime | None = None
    ending: Ending | None = None
    commits: dict[Line, NonNegativeInt] = {}  # noqa: RUF012 (pydantic copies it)
    """The latest commits that showed it, shortened, each with the seconds that its failed jobs ran."""
    older_seconds: NonNegativeInt = 0
    """The same for the commits that are no longer listed."""

    @property
    def seconds_lost(self) -> int:
        return self.older_seconds + sum(self.commits.values())


def short(commit: str) -> str:
    return commit[:12]
