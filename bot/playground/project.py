"""One repository, as the people who work on it act on it and see it."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Concatenate, ParamSpec, TypeVar

from bot.playground import issues, merges, pulls, refs, reviews
from bot.playground.bare import ZERO
from bot.playground.hub import Hub, Request
from bot.playground.state import (
    Account,
    Check,
    Comment,
    Issue,
    Json,
    Pull,
    Repo,
    Review,
    ReviewComment,
    Ruleset,
    Suite,
)

MAINTAINER = "maintainer"
Files = Mapping[str, str | bytes | None]
P = ParamSpec("P")
T = TypeVar("T")


def _locked(method: Callable[Concatenate["Project", P], T]) -> Callable[Concatenate["Project", P], T]:
    def locked(project: "Project", /, *arguments: P.args, **options: P.kwargs) -> T:
        with project.repo.lock:
            return method(project, *arguments, **options)

    return locked


class Project:
    """Acts as one person, with no check of their role. Records are live: read a field again for news."""

    def __init__(self, hub: Hub, repo: Repo, login: str = MAINTAINER) -> None:
        self.hub, self.repo, self.user = hub, repo, hub.account(login)

    def by(self, login: str, role: str | None = None) -> "Project":
        """The same repository, as someone else. `role` is read, triage, write, maintain or admin."""
        if role:
            self.repo.roles[login] = role
        return Project(self.hub, self.repo, login)

    @property
    def token(self) -> str:
        return self.hub.personal_token(self.user.login)

    @property
    def clone_url(self) -> str:
        """With this person's credentials in it."""
        return f"{self.repo.html_url}.git".replace("://", f"://{self.user.login}:{self.token}@")

    @_locked
    def commit(
        self,
        files: Files,
        message: str = "Change files",
        *,
        branch: str | None = None,
        start: str | None = None,
        amend: bool = False,
        push: bool = True,
        signed: bool = False,
    ) -> str:
        """Commit on top of `start`, else of the branch, else of the default branch. None deletes a file."""
        git, branches = self.repo.git, self.repo.branches
        branch = branch or self.repo.default_branch
        parent = self.head(start) if start else branches.get(branch) or branches.get(self.repo.default_branch)
        author = self.user.signature(self.hub.clock.now())
        sha = git.commit_files(parent, files, message, author)
        if amend and parent:
            sha = git.write_commit(git.commit(sha).tree, git.commit(parent).parents, message, author, author)
        if signed:
            self.repo.signed.add(sha)
        if push:
            self.push(branch, sha)
        return sha

    @_locked
    def push(self, branch: str, revision: str | None) -> None:
        """Create or move the branch, by force if need be. None deletes it."""
        refs.move(
            self.hub, self.repo, self.user, f"refs/heads/{branch}", self.head(revision) if revision else ZERO
        )

    def fork(self, login: str) -> "Project":
        owner = self.hub.account(login)
        fork = self.hub.create_repo(
            owner, self.repo.name, default_branch=self.repo.default_branch, parent=self.repo
        )
        project = Project(self.hub, fork, login)
        for branch, sha in self.repo.branches.items():
            project.push(branch, sha)
        return project

    def open_pull(
        self,
        head: str,
        title: str = "Change files",
        body: str | None = None,
        *,
        base: str = "",
        draft: bool = False,
    ) -> Pull:
        """From a fork, this opens it in the parent."""
        repo = self.repo.parent or self.repo
        with repo.lock:
            return pulls.open_pull(
                self.hub,
                repo,
                self.user,
                head_repo=self.repo,
                head=head,
                base=base or repo.default_branch,
                title=title,
                body=body,
                draft=draft,
            )

    @_locked
    def merge(self, pull: Pull, method: str = "merge") -> str:
        return merges.merge(self.hub, pull, self.user, method)

    @_locked
    def ready(self, pull: Pull) -> None:
        pulls.set_draft(self.hub, pull, self.user, draft=False)

    @_locked
    def review(
        self, pull: Pull, state: str, body: str = "", remarks: Sequence[tuple[str, int, str]] = ()
    ) -> Review:
        """APPROVED, CHANGES_REQUESTED or COMMENTED. A remark is a path, a line and a text."""
        comments = [ReviewComment(*remark, created_at=self.hub.clock.now()) for remark in remarks]
        return pulls.review(self.hub, pull, self.user, state, body, comments)

    def commit_suggestions(self, pull: Pull, review: Review) -> str:
        """Commit a review's suggestions as one batch. This must be the repository that holds the branch."""
        files = reviews.suggested_files(pull, review)
        return self.commit(files, "Apply suggestions from code review", branch=pull.head)

    @_locked
    def open_issue(self, title: str, body: str | None = None, labels: Sequence[str] = ()) -> Issue:
        return issues.open_issue(self.hub, self.repo, self.user, title, body, list(labels))

    @_locked
    def edit(self, issue: Issue, *, title: str | None = None, body: str | None = None) -> None:
        issues.edit(self.hub, issue, self.user, title, body)

    @_locked
    def label(self, issue: Issue, *names: str) -> None:
        issues.add_labels(self.hub, issue, self.user, list(names))

    @_locked
    def comment(self, issue: Issue, body: str) -> Comment:
        return issues.add_comment(self.hub, issue, self.user, body)

    @_locked
    def close(self, issue: Issue) -> None:
        issues.close(self.hub, issue, self.user)

    @_locked
    def report_check(
        self,
        /,
        revision: str,
        name: str,
        conclusion: str | None,
        annotations: Sequence[Json] = (),
        **output: str,
    ) -> Check:
        """A check run by CI other than Actions: no log, only a `title`, `summary` and `text`."""
        sha, now, reports = self.head(revision), self.hub.clock.now(), self.hub.reports
        app = self.hub.ci_app("other-ci")
        suite = next((suite for suite in self.repo.suites if (suite.app, suite.sha) == (app, sha)), None)
        if not suite:
            branch = next((branch for branch, tip in self.repo.branches.items() if tip == sha), None)
            suite = Suite(app, self.repo, self.repo, branch, sha, now, created_at=now)
            self.repo.suites.append(suite)
        check = reports.open_check(suite, name)
        check.output, check.annotations = dict(output), list(annotations)
        reports.start_check(check)
        if conclusion:
            reports.finish_check(check, conclusion)
            reports.finish_suite(suite)
        return check

    @_locked
    def report_status(self, revision: str, context: str, state: str, description: str | None = None) -> None:
        self.hub.reports.set_status(self.repo, self.user, self.head(revision), context, state, description)

    @_locked
    def rerun(self, revision: str) -> None:
        sha = self.head(revision)
        for run in self.repo.runs:
            if (run.suite.sha, run.suite.conclusion) == (sha, "failure"):
                self.hub.actions.rerun_failed(run)

    @_locked
    def run_nightly(self) -> None:
        self.hub.actions.night_falls(self.repo, self.user)

    @contextmanager
    def ci_held(self) -> Iterator[None]:
        """Runs that start inside the block stay queued until it ends."""
        self.hub.actions.hold(self.repo)
        try:
            yield
        finally:
            self.hub.actions.release(self.repo)

    def add_ruleset(self, branches: str, *rules: str, checks: Sequence[str] = (), approvals: int = 0) -> None:
        """Rules by type, such as creation or required_signatures, and what a merge requires."""
        listed: list[Json] = [{"type": rule} for rule in rules]
        if approvals:
            listed.append(
                {"type": "pull_request", "parameters": {"required_approving_review_count": approvals}}
            )
        if checks:
            contexts = [{"context": name} for name in checks]
            parameters = {"required_status_checks": contexts, "strict_required_status_checks_policy": False}
            listed.append({"type": "required_status_checks", "parameters": parameters})
        self.repo.rulesets.append(Ruleset(branches, listed))

    def head(self, revision: str) -> str:
        sha = self.repo.resolve(revision)
        if not sha:
            raise LookupError(f"{self.repo} has no {revision}")
        return sha

    def read(self, path: str, revision: str = "") -> str | None:
        content = self.repo.git.read(revision or self.repo.default_branch, path)
        return None if content is None else content.decode()

    def checks(self, revision: str) -> list[Check]:
        sha = self.head(revision)
        return [check for suite in self.repo.suites if suite.sha == sha for check in suite.latest]

    def conclusions(self, revision: str) -> set[str | None]:
        return {check.conclusion for check in self.checks(revision)}

    @property
    def bot_pulls(self) -> list[Pull]:
        return [pull for pull in self.repo.pulls if _is_bot(pull.user)]

    @property
    def bot_issues(self) -> list[Issue]:
        return [issue for issue in self.repo.issues if _is_bot(issue.user) and not isinstance(issue, Pull)]

    @property
    def bot_branches(self) -> list[str]:
        return [branch for branch in self.repo.branches if branch.startswith("evo/")]

    @property
    def bot_requests(self) -> list[Request]:
        """API requests, without git's."""
        mine = (request for request in self.hub.requests if request.repository == self.repo.full_name)
        return [request for request in mine if not request.git and str(request.login).endswith("[bot]")]

    def bot_comments(self, issue: Issue) -> list[str]:
        return [comment.body for comment in issue.comments if _is_bot(comment.user)]

    @property
    def genes(self) -> list[Json]:
        return self._projection("genes")

    @property
    def capsules(self) -> list[Json]:
        return self._projection("capsules")

    @property
    def events(self) -> list[Json]:
        lines = (self.read("events.jsonl", "evolution") or "").splitlines()
        return [json.loads(line)["event"] for line in lines]

    @property
    def cases(self) -> list[Json]:
        """Each recorded case as it last stood, oldest first."""
        recorded = (event["case"] for event in self.events if event["type"] == "settled")
        return list({case["id"]: case for case in recorded}.values())

    def _projection(self, name: str) -> list[Json]:
        text = self.read(f"{name}.json", "evolution")
        return list(json.loads(text)[name]) if text else []


def _is_bot(account: Account) -> bool:
    return account.type == "Bot"
