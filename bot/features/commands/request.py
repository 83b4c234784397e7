"""One command, and what the thread that it was given on is about."""

from dataclasses import dataclass
from functools import cached_property

from bot.drivers.app import notes
from bot.drivers.app import subject as subjects
from bot.drivers.app.cases import branch
from bot.drivers.app.context import Context
from bot.drivers.app.subject import Declined, Subject
from bot.github import Comment, Issue, Pull
from bot.kernel.commands import Command
from bot.kernel.memory.cases import CaseRecord


@dataclass
class Request:
    ctx: Context
    comment: Comment
    command: Command
    seen: str | None
    """The issue's text as the event showed it."""
    status: str | None = None
    """Set by a command whose answer is the state of a case: the name of that case's comment."""

    @cached_property
    def issue(self) -> Issue:
        return self.ctx.repo.issues.get(self.comment.issue)

    @cached_property
    def pull(self) -> Pull | None:
        return self.ctx.repo.pulls.get(self.issue.number) if self.issue.is_pull else None

    @cached_property
    def subject(self) -> Subject:
        """Return the branch or issue that the command is about.

        On Evo's own threads, the one that they serve.
        """
        ctx = self.ctx
        if self.pull and (own := branch.of_pull(ctx, self.pull)):
            found = subjects.subject_of(ctx, own)
        elif self.pull:
            found = subjects.of_pull(ctx, self.pull)
        elif self.issue.author.login == ctx.login:
            found = subjects.find(ctx, next(iter(notes.names(self.issue.body)), ""))
        else:
            found = subjects.of_issue(ctx, self.issue.number) if self.issue.open else None
        if found is None:
            raise Declined("nothing that is open belongs to this thread")
        return found

    @property
    def case(self) -> CaseRecord | None:
        return branch.case_of(self.ctx, self.subject.key)

    @property
    def text(self) -> str:
        """The issue as the writer saw it."""
        if self.seen is not None:
            return self.seen
        if (
            edited := self.ctx.repo.issues.edited_at(self.issue.number)
        ) and edited >= self.comment.created_at:
            raise Declined("the issue was edited after the command; give it again")
        return f"{self.issue.title}\n\n{self.issue.body}"
