"""What a case is about: a red branch, a pull request from a fork, an issue, a cycle, or a hold to lift."""

import re
from contextlib import suppress
from dataclasses import dataclass

from bot.drivers.app import failures
from bot.drivers.app.services import now
from bot.drivers.app.view import RepoView
from bot.git import TooLargeError
from bot.git.store_backend import BRANCH as STORE
from bot.github import Checks, Gone, NotFound, Pull
from bot.kernel.change import Change, FileChange, encode
from bot.kernel.memory.assets import Result
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.log import sha256
from bot.queue import Priority

CYCLE = "cycle"
LIFT = "lift"
MOST_REVIEWED = 1000


class Declined(Exception):
    """Evo does nothing here. It keeps quiet about the reason unless someone asks."""

    def __init__(self, reason: str, result: Result = "withdrawn", case: CaseRecord | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.result: Result = result
        """How a case that has already begun ends."""
        self.case = case
        """The case as it stood, if that is further than the caller knows."""


@dataclass(frozen=True)
class Subject:
    key: str
    sha: str
    """The commit to build on."""
    target: str
    """The branch that a finished fix goes to."""
    probe: str
    """The branch that the draft goes against, so that the same workflows run."""
    priority: Priority
    pull: Pull | None = None
    issue: int | None = None

    @property
    def thread(self) -> int | None:
        return self.pull.number if self.pull else self.issue

    @property
    def is_repair(self) -> bool:
        return self.key.startswith(("fix-", "fork-"))

    @property
    def is_default_branch(self) -> bool:
        return self.priority is Priority.RED_DEFAULT_BRANCH

    @property
    def probed(self) -> bool:
        """Whether its draft carries someone's unreviewed commits."""
        return self.probe != self.target

    @property
    def branches(self) -> set[str]:
        """Those that a fix will be merged into."""
        return {self.target, self.probe}

    @property
    def updater(self) -> str | None:
        """The bot that rebases its branch, if any does."""
        author = self.pull.author.login if self.pull else ""
        for bot in ("dependabot", "renovate"):
            if author == f"{bot}[bot]" or self.target.startswith(f"{bot}/"):
                return bot.title()
        return None

    def case(self, **fields: object) -> CaseRecord:
        """A new case, named after the commit unless `fields` say otherwise."""
        return CaseRecord(
            id=f"{self.key}-{self.sha[:7]}",
            subject=self.key,
            result="open",
            opened=now(),
            at=now(),
            thread=self.thread,
            base=self.sha,
        ).replace(**fields)

    def checks(self, ctx: RepoView, sha: str | None = None) -> Checks:
        """The same commit may be red on a branch and green on the default one, or the reverse."""
        sha = sha or self.sha
        if not (self.probed or self.pull):
            return failures.standing(ctx, self.target, sha)
        branch, owner = (
            (self.pull.head_ref, self.pull.head_repository) if self.pull else (self.target, ctx.info.id)
        )
        return failures.checks_on(ctx, sha, branch).on(branch, owner)

    def has_commit(self, ctx: RepoView, sha: str) -> bool:
        """Whether the commit is in the clone. A fork's is fetched."""
        if self.pull and self.pull.from_fork and not ctx.clone.lookup(sha):
            ctx.clone.fetch_pull(self.pull.number)
        return bool(ctx.clone.lookup(sha))

    def fork_point(self, ctx: RepoView, sha: str | None = None) -> str | None:
        """The commit at which the branch left its base."""
        base, sha = ctx.clone.heads.get(self.probe), sha or self.sha
        return ctx.clone.merge_base(base, sha) if self.probed and base and self.has_commit(ctx, sha) else None

    def under_review(self, ctx: RepoView, sha: str | None = None) -> Change:
        """What the branch has changed since then. Of a huge change, the files that fit, one by one."""
        if not (fork := self.fork_point(ctx, sha := sha or self.sha)):
            return Change()
        with suppress(TooLargeError):
            return ctx.clone.change(fork, sha)
        old, new = ctx.clone.tree(fork), ctx.clone.tree(sha)
        paths = sorted(ctx.clone.changed(fork, sha), key=lambda path: path.count("/"))[:MOST_REVIEWED]
        files = (FileChange(path, old.read(path), new.read(path)) for path in paths)
        return Change(tuple(file for file in files if file.before != file.after))

    def barred(self, ctx: RepoView) -> str | None:
        """Why no branch of Evo's may be built on this: it would run with the repository's secrets."""
        if self.pull and self.pull.from_fork:
            return "Evo does not push a fork's commits to this repository"
        if self.updater == "Dependabot" and not ctx.config.allow_dependabot:
            return "Evo builds on Dependabot's branches only with allow_dependabot"
        return None


def is_evos(branch: str) -> bool:
    return branch == STORE or branch.startswith("evo/")


def key_of(branch: str) -> str:
    """A branch is one subject with or without a pull request, so opening one starts no second case."""
    slug = re.sub(r"[^A-Za-z0-9_-]+", "-", branch)[:40].strip("-")
    return f"fix-{branch}" if slug == branch else f"fix-{slug}-{sha256(encode(branch))[:4]}"


def of_branch(ctx: RepoView, branch: str) -> Subject | None:
    sha, default = ctx.clone.heads.get(branch), ctx.info.default_branch
    if sha is None or is_evos(branch) or branch.startswith("gh-readonly-queue/"):
        return None
    if branch == default:
        return Subject(key_of(branch), sha, branch, branch, Priority.RED_DEFAULT_BRANCH)
    was_closed = False
    for pull in ctx.repo.pulls.from_branch(branch):
        if pull.open:
            return of_pull(ctx, pull)
        was_closed |= pull.head_sha == sha
    if was_closed:
        return None
    probe = branch if branch in ctx.config.learn_from else default
    return Subject(key_of(branch), sha, branch, probe, Priority.RED_PULL_REQUEST)


def of_pull(ctx: RepoView, pull: Pull) -> Subject | None:
    if not pull.open:
        return None
    if pull.from_fork:
        return Subject(
            f"fork-{pull.number}", pull.head_sha, "", pull.base_ref, Priority.RED_PULL_REQUEST, pull
        )
    if pull.head_ref == ctx.info.default_branch:
        return of_branch(ctx, pull.head_ref)
    if is_evos(pull.head_ref) or not (sha := ctx.clone.heads.get(pull.head_ref)):
        return None
    return Subject(key_of(pull.head_ref), sha, pull.head_ref, pull.base_ref, Priority.RED_PULL_REQUEST, pull)


def of_issue(ctx: RepoView, number: int) -> Subject | None:
    default = ctx.info.default_branch
    return (
        Subject(f"issue-{number}", ctx.tip, default, default, Priority.ISSUE, issue=number)
        if ctx.tip
        else None
    )


def find(ctx: RepoView, key: str) -> Subject | None:
    """The subject as it stands now, or `None` if it is closed or gone."""
    kind, _, name = key.partition("-")
    default = ctx.info.default_branch
    if key in (CYCLE, LIFT):
        return Subject(key, ctx.tip, default, default, Priority.CYCLE) if ctx.tip else None
    if kind == "issue" and name.isdecimal():
        with suppress(Gone, NotFound):  # It was deleted, or moved to another repository.
            return of_issue(ctx, int(name)) if ctx.repo.issues.get(int(name)).open else None
        return None
    if kind == "fork" and name.isdecimal():
        return of_pull(ctx, ctx.repo.pulls.get(int(name)))
    return next((of_branch(ctx, branch) for branch in ctx.clone.heads if key_of(branch) == key), None)


def subject_of(ctx: RepoView, case: CaseRecord) -> Subject | None:
    """A case's subject. One that served a pull request has none once that is closed."""
    subject = find(ctx, case.subject)
    return subject if subject and (case.thread is None or case.thread == subject.thread) else None
