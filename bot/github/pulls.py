"""A repository's pull requests."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime

from bot.github.api import Api
from bot.github.errors import DraftsUnavailable, Rejected
from bot.github.values import ForcePush, Issue, Pull, RepoInfo, Review, ReviewComment, User

LATEST, FRESH_SECONDS = 30, 20
READY = """
mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { pullRequest { isDraft } } }
"""
TO_DRAFT = """
mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { pullRequest { isDraft } } }
"""
FORCE_PUSHES = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    timelineItems(last: 100, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
      nodes { ... on HeadRefForcePushedEvent { createdAt beforeCommit { oid } afterCommit { oid } } }
    }
  } }
}
"""


class Pulls:
    def __init__(self, api: Api, info: RepoInfo) -> None:
        self._api = api
        self._info = info
        self._path = f"/repos/{info.full_name}"
        self._latest: list[Pull] = []
        self._stale_at = 0.0

    def get(self, number: int) -> Pull:
        return Pull.read(self._api.get(f"{self._path}/pulls/{number}"))

    def find(
        self, state: str = "open", *, head: str | None = None, base: str | None = None
    ) -> Iterator[Pull]:
        """Most recently updated first. `head` is a branch here, or `OWNER:BRANCH` for a fork's."""
        if head and ":" not in head:
            head = f"{self._info.owner}:{head}"
        query = {"state": state, "head": head, "base": base, "sort": "updated", "direction": "desc"}
        return map(Pull.read, self._api.pages(f"{self._path}/pulls", **query))

    def latest(self) -> list[Pull]:
        """Those that changed last, in any state. One answer serves until it is old, or this object writes."""
        if time.monotonic() >= self._stale_at:
            query = {"state": "all", "sort": "updated", "direction": "desc", "per_page": LATEST}
            self._latest = list(map(Pull.read, self._api.get(f"{self._path}/pulls", **query)))
            self._stale_at = time.monotonic() + FRESH_SECONDS
        return self._latest

    def from_branch(self, branch: str) -> Iterator[Pull]:
        """In any state, most recently updated first. Those among the latest cost no further request."""
        latest = self.latest()
        found = {pull.number: pull for pull in latest if pull.head_ref == branch and not pull.from_fork}
        yield from found.values()
        if len(latest) == LATEST:
            yield from (pull for pull in self.find("all", head=branch) if pull.number not in found)

    def of_commit(self, sha: str) -> list[Pull]:
        """Misses pull requests from forks: use `find` for those."""
        return list(map(Pull.read, self._api.pages(f"{self._path}/commits/{sha}/pulls")))

    def closed_by(self, number: int) -> User | None:
        return Issue.read(self._api.get(f"{self._path}/issues/{number}")).closed_by

    def force_pushes(self, number: int) -> list[ForcePush]:
        """The last hundred, oldest first."""
        owner, name = self._info.full_name.split("/")
        answer = self._api.graphql(FORCE_PUSHES, owner=owner, name=name, number=number)
        return [
            ForcePush(
                before=(node["beforeCommit"] or {}).get("oid"),
                after=(node["afterCommit"] or {}).get("oid"),
                at=datetime.fromisoformat(node["createdAt"]),
            )
            for node in answer["repository"]["pullRequest"]["timelineItems"]["nodes"]
        ]

    def open(self, *, head: str, base: str, title: str, body: str, draft: bool = True) -> Pull:
        """Opens a pull request, or returns the one already open between these branches, whoever wrote it."""
        fields = {"head": head, "base": base, "title": title, "body": body, "draft": draft}
        self._stale_at = 0
        try:
            return Pull.read(self._api.post(f"{self._path}/pulls", **fields))
        except Rejected as error:
            text = str(error).lower()
            if "already exists" in text and (existing := next(self.find(head=head, base=base), None)):
                return existing
            if draft and "draft pull request" in text:
                raise DraftsUnavailable(f"{self._info.full_name} cannot have draft pull requests") from error
            raise

    def edit(
        self,
        number: int,
        *,
        title: str | None = None,
        body: str | None = None,
        base: str | None = None,
        state: str | None = None,
    ) -> Pull:
        path, self._stale_at = f"{self._path}/pulls/{number}", 0
        return Pull.read(self._api.patch(path, title=title, body=body, base=base, state=state))

    def ready(self, pull: Pull) -> None:
        if pull.draft:
            self._stale_at = 0
            self._api.graphql(READY, id=pull.node_id)

    def to_draft(self, pull: Pull) -> None:
        if not pull.draft:
            self._stale_at = 0
            self._api.graphql(TO_DRAFT, id=pull.node_id)

    def reviews(self, number: int) -> list[Review]:
        return list(map(Review.read, self._api.pages(f"{self._path}/pulls/{number}/reviews")))

    def patches(self, number: int) -> dict[str, str]:
        """The hunks of each changed file. GitHub gives none for a binary file or a huge diff."""
        files = self._api.pages(f"{self._path}/pulls/{number}/files")
        return {file["filename"]: file.get("patch", "") for file in files}

    def review(
        self, number: int, commit: str, body: str, comments: Sequence[tuple[str, int, int, str]]
    ) -> None:
        """Comment on lines of `commit`. Each comment is a path, a first and a last line, and a text."""
        placed = [
            {"path": path, "line": last, "side": "RIGHT", "body": text}
            | ({"start_line": first, "start_side": "RIGHT"} if first < last else {})
            for path, first, last, text in comments
        ]
        path = f"{self._path}/pulls/{number}/reviews"
        self._api.post(path, commit_id=commit, event="COMMENT", body=body, comments=placed)

    def review_comments(self, number: int) -> list[ReviewComment]:
        return list(map(ReviewComment.read, self._api.pages(f"{self._path}/pulls/{number}/comments")))
