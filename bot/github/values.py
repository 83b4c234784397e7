"""What GitHub holds, as frozen values. Each reads only the fields that Evo uses, and allows for nulls."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from bot.github.api import Json


def moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def stamp(when: datetime | None) -> str | None:
    return when.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if when else None


@dataclass(frozen=True)
class User:
    login: str
    is_bot: bool = False

    @classmethod
    def read(cls, data: Json | None) -> Self:
        """A deleted account has no login, so nobody can pass for it."""
        return cls(data["login"], data.get("type") == "Bot") if data else cls("")


@dataclass(frozen=True)
class Identity:
    """How the App appears as an author."""

    slug: str
    login: str
    email: str


@dataclass(frozen=True)
class Registration:
    slug: str
    name: str
    url: str
    permissions: Mapping[str, str]
    events: tuple[str, ...]

    @classmethod
    def read(cls, data: Json) -> Self:
        return cls(data["slug"], data["name"], data["html_url"], data["permissions"], tuple(data["events"]))


@dataclass(frozen=True)
class Installation:
    id: int
    account: str
    suspended: bool
    permissions: Mapping[str, str]
    url: str

    @classmethod
    def read(cls, data: Json) -> Self:
        account = data.get("account") or {}
        return cls(
            id=data["id"],
            account=account.get("login") or account.get("slug", ""),
            suspended=bool(data.get("suspended_at")),
            permissions=data["permissions"],
            url=data["html_url"],
        )


@dataclass(frozen=True)
class Delivery:
    id: int
    guid: str
    event: str
    status: str
    status_code: int
    at: datetime
    action: str | None = None

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status_code < 300

    @classmethod
    def read(cls, data: Json) -> Self:
        at = datetime.fromisoformat(data["delivered_at"])
        code = data["status_code"] or 0
        return cls(data["id"], data["guid"], data["event"], data["status"], code, at, data.get("action"))


@dataclass(frozen=True)
class RepoInfo:
    id: int
    full_name: str
    private: bool
    default_branch: str
    archived: bool
    clone_url: str
    url: str
    template: str | None
    """The full name of the repository that it was made from. Listings leave it out."""
    parent: str | None = None
    """The same for the repository that it is a fork of."""
    created_at: datetime | None = None
    pushed_at: datetime | None = None
    open_threads: int = 0
    """Issues and pull requests."""
    node_id: str = ""

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]

    @classmethod
    def read(cls, data: Json) -> Self:
        return cls(
            id=data["id"],
            full_name=data["full_name"],
            private=data["private"],
            default_branch=data["default_branch"],
            archived=bool(data.get("archived") or data.get("disabled")),
            clone_url=data["clone_url"],
            url=data["html_url"],
            template=(data.get("template_repository") or {}).get("full_name"),
            parent=(data.get("parent") or {}).get("full_name"),
            created_at=moment(data.get("created_at")),
            pushed_at=moment(data.get("pushed_at")),
            open_threads=data.get("open_issues_count", 0),
            node_id=data.get("node_id", ""),
        )


@dataclass(frozen=True)
class Pull:
    number: int
    node_id: str
    title: str
    body: str
    state: str
    draft: bool
    author: User
    head_ref: str
    head_sha: str
    head_repository: int | None
    base_ref: str
    base_sha: str
    from_fork: bool
    merge_commit: str | None
    """Set only once merged: until then GitHub names a throwaway test merge."""
    merged_by: User | None
    """Listings leave it out."""
    labels: tuple[str, ...]
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None
    merged_at: datetime | None
    url: str

    @property
    def open(self) -> bool:
        return self.state == "open"

    @property
    def merged(self) -> bool:
        return self.merged_at is not None

    @classmethod
    def read(cls, data: Json) -> Self:
        head, base = data["head"], data["base"]
        head_repository = (head.get("repo") or {}).get("id")
        return cls(
            number=data["number"],
            node_id=data["node_id"],
            title=data["title"],
            body=data.get("body") or "",
            state=data["state"],
            draft=bool(data.get("draft")),
            author=User.read(data.get("user")),
            head_ref=head["ref"],
            head_sha=head["sha"],
            head_repository=head_repository,
            base_ref=base["ref"],
            base_sha=base["sha"],
            from_fork=head_repository != base["repo"]["id"],
            merge_commit=data.get("merge_commit_sha") if data.get("merged_at") else None,
            merged_by=User.read(data["merged_by"]) if data.get("merged_by") else None,
            labels=tuple(label["name"] for label in data.get("labels", ())),
            created_at=datetime.fromisoformat(data["created_at"]),
            updated_at=datetime.fromisoformat(data["updated_at"]),
            closed_at=moment(data.get("closed_at")),
            merged_at=moment(data.get("merged_at")),
            url=data["html_url"],
        )


@dataclass(frozen=True)
class ForcePush:
    """Either commit is `None` once GitHub has dropped it."""

    before: str | None
    after: str | None
    at: datetime


@dataclass(frozen=True)
class Review:
    id: int
    author: User
    state: str
    """approved, changes_requested, commented, dismissed or pending."""
    body: str
    commit: str | None
    submitted_at: datetime | None

    @classmethod
    def read(cls, data: Json) -> Self:
        return cls(
            id=data["id"],
            author=User.read(data.get("user")),
            state=data["state"].lower(),
            body=data.get("body") or "",
            commit=data.get("commit_id"),
            submitted_at=moment(data.get("submitted_at")),
        )


@dataclass(frozen=True)
class ReviewComment:
    id: int
    review: int | None
    author: User
    body: str
    path: str
    line: int | None

    @classmethod
    def read(cls, data: Json) -> Self:
        return cls(
            id=data["id"],
            review=data.get("pull_request_review_id"),
            author=User.read(data.get("user")),
            body=data.get("body") or "",
            path=data["path"],
            line=data.get("line") or data.get("original_line"),
        )


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    state: str
    author: User
    labels: tuple[str, ...]
    is_pull: bool
    closed_by: User | None
    created_at: datetime
    updated_at: datetime
    url: str

    @property
    def open(self) -> bool:
        return self.state == "open"

    @classmethod
    def read(cls, data: Json) -> Self:
        return cls(
            number=data["number"],
            title=data["title"],
            body=data.get("body") or "",
            state=data["state"],
            author=User.read(data.get("user")),
            labels=tuple(label["name"] for label in data.get("labels", ())),
            is_pull=bool(data.get("pull_request")),
            closed_by=User.read(data["closed_by"]) if data.get("closed_by") else None,
            created_at=datetime.fromisoformat(data["created_at"]),
            updated_at=datetime.fromisoformat(data["updated_at"]),
            url=data["html_url"],
        )


@dataclass(frozen=True)
class IssueEvent:
    id: int
    kind: str
    """labeled, unlabeled, renamed, closed, ready_for_review and so on."""
    actor: User
    label: str | None
    at: datetime

    @classmethod
    def read(cls, data: Json) -> Self:
        label, at = (data.get("label") or {}).get("name"), datetime.fromisoformat(data["created_at"])
        return cls(data["id"], data["event"], User.read(data.get("actor")), label, at)


@dataclass(frozen=True)
class Comment:
    id: int
    issue: int
    author: User
    body: str
    created_at: datetime
    updated_at: datetime
    url: str

    @property
    def edited(self) -> bool:
        return self.updated_at != self.created_at

    @classmethod
    def read(cls, data: Json) -> Self:
        return cls(
            id=data["id"],
            issue=int(data["issue_url"].rpartition("/")[2]),
            author=User.read(data.get("user")),
            body=data.get("body") or "",
            created_at=datetime.fromisoformat(data["created_at"]),
            updated_at=datetime.fromisoformat(data["updated_at"]),
            url=data["html_url"],
        )


@dataclass(frozen=True)
class Annotation:
    path: str
    line: int | None
    level: str
    title: str
    message: str

    @classmethod
    def read(cls, data: Json) -> Self:
        level, title, message = (data.get(key) or "" for key in ("annotation_level", "title", "message"))
        return cls(data["path"], data.get("start_line"), level, title, message)
