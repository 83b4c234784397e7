"""What the playground remembers, in GitHub's words."""

import itertools
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from bot.playground.bare import Bare, Signature

Json = dict[str, Any]

# One sequence for everything, so that an id of the wrong kind never matches by luck.
new_id = itertools.count(1001).__next__


class Refused(Exception):
    """An error response."""

    def __init__(self, status: int, message: str, *errors: Json, headers: dict[str, str] | None = None):
        super().__init__(message, *errors)
        self.status, self.message, self.errors, self.headers = status, message, errors, headers or {}


def not_found() -> Refused:
    return Refused(404, "Not Found")


def invalid(resource: str, message: str) -> Refused:
    return Refused(422, "Validation Failed", {"resource": resource, "code": "custom", "message": message})


class Clock:
    """The dates on commits, runs and pull requests. Credentials expire by the real time."""

    def __init__(self) -> None:
        self._offset = timedelta()

    def now(self) -> datetime:
        return datetime.now(UTC) + self._offset

    def set(self, moment: datetime | None) -> None:
        """Keep ticking from `moment`, or from the real time."""
        self._offset = moment - datetime.now(UTC) if moment else timedelta()

    def advance(self, **duration: float) -> None:
        self._offset += timedelta(**duration)


@dataclass(eq=False, kw_only=True)
class Record:
    id: int = field(default_factory=new_id)
    created_at: datetime = field(repr=False)


@dataclass(eq=False)
class Account(Record):
    site: str = field(repr=False)
    login: str
    type: str

    def signature(self, date: datetime) -> Signature:
        return Signature(self.login, f"{self.id}+{self.login}@users.noreply.github.com", date)


@dataclass(eq=False)
class App(Record):
    slug: str
    owner: Account
    bot: Account
    permissions: dict[str, str]
    events: list[str]
    hook_url: str = ""
    secret: str = field(default="", repr=False)
    pem: str = field(default="", repr=False)
    public_key: Any = field(default=None, repr=False)

    @property
    def client_id(self) -> str:
        return f"Iv23li{self.id:014}"


@dataclass
class Quota:
    limit: int = 5000
    used: int = 0
    reset: int = 0
    writes: list[tuple[float, bool]] = field(default_factory=list)
    """When each was made, and whether it created content."""


@dataclass(eq=False)
class Installation(Record):
    app: App
    account: Account
    permissions: dict[str, str]
    repositories: list["Repo"] = field(default_factory=list, repr=False)
    suspended_at: datetime | None = None
    quota: Quota = field(default_factory=Quota)


@dataclass(eq=False)
class Token:
    """A person's token, or with `installation` an App's."""

    account: Account
    quota: Quota = field(default_factory=Quota)
    installation: Installation | None = None
    permissions: dict[str, str] = field(default_factory=dict)
    repository_ids: set[int] | None = None
    expires: float = float("inf")
    usable_from: float = 0
    """Until then, GitHub's servers have not all heard of it."""
    runs_in: "Repo | None" = None
    """A workflow run's token reads this one repository."""
    fine_grained: bool = False
    """Such a personal token cannot be given the Checks permission."""

    def covers(self, repo: "Repo") -> bool:
        if self.runs_in:
            return repo is self.runs_in
        installed = self.installation is not None and repo in self.installation.repositories
        return installed and (self.repository_ids is None or repo.id in self.repository_ids)


@dataclass(eq=False)
class Reaction(Record):
    user: Account
    content: str


@dataclass(eq=False)
class Comment(Record):
    user: Account = field(repr=False)
    body: str
    updated_at: datetime = field(repr=False)
    reactions: list[Reaction] = field(default_factory=list, repr=False)


@dataclass(eq=False)
class IssueEvent(Record):
    event: str
    actor: Account
    label: str | None = None


@dataclass(eq=False)
class ReviewComment(Record):
    path: str
    line: int
    body: str
    start_line: int | None = None


@dataclass(eq=False)
class Review(Record):
    user: Account
    state: str
    body: str
    commit_id: str
    comments: list[ReviewComment]


@dataclass(eq=False, kw_only=True)
class Issue(Record):
    repo: "Repo" = field(repr=False)
    number: int
    user: Account = field(repr=False)
    title: str
    body: str | None
    updated_at: datetime = field(repr=False)
    edited_at: datetime | None = field(default=None, repr=False)
    state: str = "open"
    closed_at: datetime | None = field(default=None, repr=False)
    labels: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    events: list[IssueEvent] = field(default_factory=list, repr=False)


@dataclass(eq=False, kw_only=True)
class Pull(Issue):
    head_repo: "Repo" = field(repr=False)
    head: str
    base: str
    draft: bool
    head_sha: str = ""
    base_sha: str = ""  # as on GitHub, this lags behind the base branch
    fork_point: str = ""
    commits: int = 0
    lines: list[tuple[int, int, str]] = field(default_factory=list, repr=False)  # added, deleted, path
    merge_commit_sha: str | None = None
    merged_by: Account | None = field(default=None, repr=False)
    reviews: list[Review] = field(default_factory=list, repr=False)
    force_pushes: list[tuple[str, str, datetime]] = field(default_factory=list, repr=False)

    @property
    def merged(self) -> bool:
        return self.merged_by is not None


@dataclass(eq=False)
class Suite(Record):
    app: App = field(repr=False)
    repo: "Repo" = field(repr=False)
    head_repo: "Repo" = field(repr=False)
    branch: str | None
    sha: str
    updated_at: datetime = field(repr=False)
    status: str = "queued"
    conclusion: str | None = None
    checks: list["Check"] = field(default_factory=list)

    @property
    def latest(self) -> list["Check"]:
        return list({check.name: check for check in self.checks}.values())


@dataclass(eq=False)
class Check(Record):
    """A check run. Under Actions it is also the job, which shares its id."""

    suite: Suite = field(repr=False)
    name: str
    status: str = "queued"
    conclusion: str | None = None
    started_at: datetime | None = field(default=None, repr=False)
    completed_at: datetime | None = field(default=None, repr=False)
    output: Json = field(default_factory=dict)
    annotations: list[Json] = field(default_factory=list, repr=False)
    job: str = ""  # its key in the workflow file
    attempt: int = 1
    steps: list[Json] = field(default_factory=list, repr=False)
    log: str | None = field(default=None, repr=False)
    summary: str = field(default="", repr=False)  # what its steps wrote to $GITHUB_STEP_SUMMARY
    log_expired: bool = field(default=False, repr=False)
    may_fail: bool = field(default=False, repr=False)  # continue-on-error

    @property
    def counts_as(self) -> str | None:
        """Its conclusion as its run sees it."""
        return "success" if self.may_fail and self.conclusion == "failure" else self.conclusion


@dataclass(eq=False)
class Status(Record):
    sha: str
    context: str
    state: str
    description: str | None
    creator: Account


@dataclass(eq=False)
class Artifact(Record):
    name: str
    archive: bytes = field(repr=False)


@dataclass(eq=False)
class Run(Record):
    suite: Suite
    path: str
    definition: Json = field(repr=False)
    event: str
    actor: Account = field(repr=False)
    number: int
    checkout: str  # for a pull request, the test merge
    context: Json = field(repr=False)
    name: str
    title: str
    started_at: datetime = field(repr=False)
    attempt: int = 1
    artifacts: list[Artifact] = field(default_factory=list)


@dataclass
class Ruleset:
    branches: str
    rules: list[Json]
    id: int = field(default_factory=new_id)


@dataclass(eq=False)
class Repo(Record):
    owner: Account = field(repr=False)
    name: str
    git: Bare = field(repr=False)
    default_branch: str
    private: bool
    pushed_at: datetime
    archived: bool = False
    drafts: bool = True
    parent: "Repo | None" = None
    template: "Repo | None" = None
    is_template: bool = False
    roles: dict[str, str] = field(default_factory=dict)
    refs: dict[str, str] = field(default_factory=dict)
    rulesets: list[Ruleset] = field(default_factory=list)
    protected: dict[str, list[str]] = field(default_factory=dict)  # classic: branch -> required checks
    signed: set[str] = field(default_factory=set)
    labels: dict[str, int] = field(default_factory=dict)
    workflow_ids: dict[str, int] = field(default_factory=dict)
    issues: list[Issue] = field(default_factory=list)
    suites: list[Suite] = field(default_factory=list)
    statuses: list[Status] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    lock: threading.RLock = field(default_factory=threading.RLock)

    def __repr__(self) -> str:
        return self.full_name

    @property
    def full_name(self) -> str:
        return f"{self.owner.login}/{self.name}"

    @property
    def html_url(self) -> str:
        return f"{self.owner.site}/{self.full_name}"

    @property
    def url(self) -> str:
        return f"{self.owner.site}/api/v3/repos/{self.full_name}"

    @property
    def branches(self) -> dict[str, str]:
        heads = sorted(item for item in self.refs.copy().items() if item[0].startswith("refs/heads/"))
        return {ref.removeprefix("refs/heads/"): sha for ref, sha in heads}

    @property
    def pulls(self) -> list[Pull]:
        return [issue for issue in self.issues if isinstance(issue, Pull)]

    def resolve(self, name: str) -> str | None:
        named = (self.refs.get(prefix + name) for prefix in ("", "refs/", "refs/heads/", "refs/tags/"))
        return next(filter(None, named), None) or self.git.resolve(name)

    def role(self, account: Account) -> str:
        """admin, maintain, write, triage, read or none."""
        if account is self.owner:
            return "admin"
        return self.roles.get(account.login, "none" if self.private else "read")
