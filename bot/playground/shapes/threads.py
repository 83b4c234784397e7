"""Issues, pull requests and what people say on them."""

from bot.playground.shapes.accounts import identity, repository, stamp, user
from bot.playground.state import (
    Account,
    Comment,
    Issue,
    IssueEvent,
    Json,
    Pull,
    Reaction,
    Repo,
    Review,
    ReviewComment,
)

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


def _association(repo: Repo, account: Account) -> str:
    """Readers are collaborators too: this is no permission."""
    if account is repo.owner:
        return "OWNER"
    return "COLLABORATOR" if account.login in repo.roles else "NONE"


def _hrefs(**urls: str) -> Json:
    return {name: {"href": url} for name, url in urls.items()}


def _tally(url: str, reactions: list[Reaction]) -> Json:
    counts = {name: sum(reaction.content == name for reaction in reactions) for name in REACTIONS}
    return {"url": f"{url}/reactions", "total_count": len(reactions), **counts}


def _page(record: Issue) -> str:
    return f"{record.repo.html_url}/{'pull' if isinstance(record, Pull) else 'issues'}/{record.number}"


def label(repo: Repo, name: str) -> Json:
    return {
        "id": repo.labels[name],
        "node_id": f"Label_{repo.labels[name]}",
        "url": f"{repo.url}/labels/{repo.labels[name]}",
        "name": name,
        "description": None,
        "color": "ededed",
        "default": False,
        "archived_by": None,
        "archived_at": None,
    }


def _thread(record: Issue) -> Json:
    return {
        **identity(record),
        "html_url": _page(record),
        "comments_url": f"{record.repo.url}/issues/{record.number}/comments",
        "number": record.number,
        "state": record.state,
        "locked": False,
        "title": record.title,
        "body": record.body,
        "user": user(record.user),
        "author_association": _association(record.repo, record.user),
        "labels": [label(record.repo, name) for name in record.labels],
        "updated_at": stamp(record.updated_at),
        "closed_at": stamp(record.closed_at),
        "assignees": [],
        **dict.fromkeys(["assignee", "milestone", "active_lock_reason"]),
    }


def issue(record: Issue) -> Json:
    url = f"{record.repo.url}/issues/{record.number}"
    shape = _thread(record) | {
        "url": url,
        "repository_url": record.repo.url,
        "labels_url": f"{url}/labels",
        "events_url": f"{url}/events",
        "comments": len(record.comments),
        "reactions": _tally(url, []),
        "closed_by": next(
            (user(each.actor) for each in reversed(record.events) if each.event == "closed"), None
        ),
    }
    if isinstance(record, Pull):
        shape["id"] = record.id + 10**9  # a pull request's issue has an id of its own
        shape["node_id"] = f"Issue_{shape['id']}"
        shape |= {"draft": record.draft, "pull_request": _pull_links(record)}
    return shape


def _pull_links(record: Pull) -> Json:
    return {
        "url": f"{record.repo.url}/pulls/{record.number}",
        "html_url": _page(record),
        "diff_url": f"{_page(record)}.diff",
        "patch_url": f"{_page(record)}.patch",
        "merged_at": stamp(record.closed_at) if record.merged else None,
    }


def _end(repo: Repo, branch: str, sha: str) -> Json:
    return {
        "label": f"{repo.owner.login}:{branch}",
        "ref": branch,
        "sha": sha,
        "user": user(repo.owner),
        "repo": repository(repo),
    }


def listed_pull(record: Pull) -> Json:
    """As lists give it: with `merged_at` but no `merged`."""
    repo = record.repo
    url = f"{repo.url}/pulls/{record.number}"
    related = {
        "issue": f"{repo.url}/issues/{record.number}",
        "comments": f"{repo.url}/issues/{record.number}/comments",
        "commits": f"{url}/commits",
        "review_comments": f"{url}/comments",
        "review_comment": f"{repo.url}/pulls/comments",
        "statuses": f"{repo.url}/statuses/{record.head_sha}",
    }
    return {
        **_thread(record),
        **_pull_links(record),
        **{f"{name}_url": address for name, address in related.items()},
        "_links": _hrefs(self=url, html=_page(record), **related),
        "head": _end(record.head_repo, record.head, record.head_sha),
        "base": _end(repo, record.base, record.base_sha),
        "draft": record.draft,
        "merge_commit_sha": record.merge_commit_sha,
        "auto_merge": None,
        "requested_reviewers": [],
        "requested_teams": [],
    }


def pull(record: Pull, *, computed: bool = False) -> Json:
    """Only a GET of an open pull request has `mergeable` computed."""
    mergeable = record.merge_commit_sha is not None if computed and record.state == "open" else None
    return listed_pull(record) | {
        "merged": record.merged,
        "merged_by": user(record.merged_by) if record.merged_by else None,
        "mergeable": mergeable,
        "mergeable_state": {None: "unknown", True: "clean", False: "dirty"}[mergeable],
        "maintainer_can_modify": False,
        "comments": len(record.comments),
        "review_comments": sum(len(review.comments) for review in record.reviews),
        "commits": record.commits,
        "additions": sum(added for added, _, _ in record.lines),
        "deletions": sum(deleted for _, deleted, _ in record.lines),
        "changed_files": len(record.lines),
    }


def comment(thread: Issue, record: Comment) -> Json:
    url = f"{thread.repo.url}/issues/comments/{record.id}"
    return {
        **identity(record),
        "url": url,
        "html_url": f"{_page(thread)}#issuecomment-{record.id}",
        "issue_url": f"{thread.repo.url}/issues/{thread.number}",
        "body": record.body,
        "user": user(record.user),
        "author_association": _association(thread.repo, record.user),
        "updated_at": stamp(record.updated_at),
        "reactions": _tally(url, record.reactions),
        "performed_via_github_app": None,
    }


def reaction(record: Reaction) -> Json:
    return {**identity(record), "user": user(record.user), "content": record.content}


def issue_event(repo: Repo, record: IssueEvent) -> Json:
    return {
        **identity(record),
        **({"label": {"name": record.label, "color": "ededed"}} if record.label else {}),
        **dict.fromkeys(["commit_id", "commit_url", "performed_via_github_app"]),
        "url": f"{repo.url}/issues/events/{record.id}",
        "actor": user(record.actor),
        "event": record.event,
    }


def _on_pull(thread: Pull, record: Review, anchor: str) -> Json:
    url, page = f"{thread.repo.url}/pulls/{thread.number}", f"{_page(thread)}#{anchor}"
    return {
        "user": user(record.user),
        "author_association": _association(thread.repo, record.user),
        "commit_id": record.commit_id,
        "html_url": page,
        "pull_request_url": url,
        "_links": _hrefs(self=url, html=page, pull_request=url),
    }


def review(thread: Pull, record: Review) -> Json:
    shape = identity(record) | _on_pull(thread, record, f"pullrequestreview-{record.id}")
    shape["submitted_at"] = shape.pop("created_at")
    return shape | {"body": record.body, "state": record.state}


def review_comment(thread: Pull, parent: Review, record: ReviewComment) -> Json:
    return {
        **identity(record),
        **_on_pull(thread, parent, f"discussion_r{record.id}"),
        "url": f"{thread.repo.url}/pulls/comments/{record.id}",
        "pull_request_review_id": parent.id,
        "original_commit_id": parent.commit_id,
        "diff_hunk": "",
        "path": record.path,
        "line": record.line,
        "side": "RIGHT",
        **({"start_line": record.start_line, "start_side": "RIGHT"} if record.start_line else {}),
        "body": record.body,
        "updated_at": stamp(record.created_at),
    }
