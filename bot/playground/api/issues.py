"""Issues, labels, comments and reactions. Pull requests are issues too."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from flask import request

from bot.playground import issues, pulls
from bot.playground.api import access
from bot.playground.api.routing import Call, Routes, asked, body, moment, optional, page, required, since
from bot.playground.hub import Hub
from bot.playground.shapes import threads
from bot.playground.state import (
    Comment,
    Issue,
    Json,
    Pull,
    Reaction,
    Refused,
    Token,
    invalid,
    new_id,
    not_found,
)

routes = Routes(__name__)
READ, WRITE = "issues|pull_requests:read", "issues|pull_requests:write"
T = TypeVar("T", bound=Issue)


def selected(records: Sequence[T]) -> list[T]:
    """Filtered by `state`, and ordered by `sort` and `direction`."""
    state = request.args.get("state", "open")
    kept = [record for record in records if state in ("all", record.state)]
    if request.args.get("sort") == "updated":
        kept.sort(key=lambda record: record.updated_at)
    return kept if request.args.get("direction") == "asc" else kept[::-1]


def edit(call: Call, issue: Issue) -> None:
    if issue.user is not call.sender and not access.has_role(call.token, call.repo, "write"):
        raise Refused(403, "Must have write access to this repository.")
    state = optional("state", str)
    if state not in (None, "open", "closed"):
        raise invalid("Issue", "state must be open or closed")
    issues.edit(call.hub, issue, call.sender, optional("title", str), optional("body", str))
    if state == "closed":
        issues.close(call.hub, issue, call.sender)
    elif state and isinstance(issue, Pull):
        pulls.reopen(call.hub, issue, call.sender)
    elif state:
        issues.reopen(call.hub, issue, call.sender)


def _label_names(given: list[object]) -> list[str]:
    return [str(label.get("name") if isinstance(label, dict) else label) for label in given]


def _comment(call: Call, number: int) -> tuple[Issue, Comment]:
    for issue in call.repo.issues:
        for comment in issue.comments:
            if comment.id == number:
                return issue, comment
    raise not_found()


@routes.for_anyone("GET /search/issues")
def search(hub: Hub, token: Token | None) -> object:
    """Understands `user:`, `is:` and `updated:>=`, and needs all three."""
    terms = dict(term.partition(":")[::2] for term in request.args.get("q", "").split())
    if terms.keys() != {"user", "is", "updated"} or terms["is"] not in ("issue", "pull-request"):
        raise Refused(422, "Query must include 'is:issue' or 'is:pull-request'")
    pulls_wanted, oldest = terms["is"] == "pull-request", moment(terms["updated"].removeprefix(">="))
    needed = "pull_requests" if pulls_wanted else "issues"
    permitted = not (token and token.installation) or needed in token.permissions
    found = [
        issue
        for repo in list(hub.repos.values())
        for issue in repo.issues
        if repo.owner.login == terms["user"]
        and (not repo.private or (permitted and access.sees(token, repo)))
        and isinstance(issue, Pull) == pulls_wanted
        and issue.updated_at >= oldest
    ]
    found.sort(key=lambda issue: issue.updated_at, reverse=True)
    return page(found, lambda issue: threads.issue(issue) | {"score": 1}, "items", incomplete_results=False)


@routes.for_repo("GET /issues", "issues:read")
def list_issues(call: Call) -> object:
    labels = set(filter(None, request.args.get("labels", "").split(",")))
    found = [
        issue
        for issue in selected(call.repo.issues)
        if labels <= set(issue.labels) and asked("creator", issue.user.login) and since(issue.updated_at)
    ]
    return page(found, threads.issue)


@routes.for_repo("POST /issues", "issues:write", role="read")
def create_issue(call: Call) -> object:
    may_label = access.has_role(call.token, call.repo, "triage")  # otherwise labels are silently dropped
    labels = _label_names(optional("labels", list) or []) if may_label else []
    issue = issues.open_issue(
        call.hub, call.repo, call.sender, required("title", str), optional("body", str), labels
    )
    return threads.issue(issue), 201


@routes.for_repo("GET /issues/<int:number>", "issues:read")
def get_issue(call: Call, number: int) -> Json:
    return threads.issue(call.issue(number))


@routes.for_repo("PATCH /issues/<int:number>", WRITE, role="read")
def update_issue(call: Call, number: int) -> Json:
    edit(call, call.issue(number))
    return threads.issue(call.issue(number))


@routes.for_repo("GET /issues/<int:number>/events", READ)
def list_events(call: Call, number: int) -> object:
    return page(call.issue(number).events, partial(threads.issue_event, call.repo))


@routes.for_repo("GET /labels", READ)
def list_all_labels(call: Call) -> object:
    return page(list(call.repo.labels), partial(threads.label, call.repo))


@routes.for_repo("POST /labels", WRITE)
def create_label(call: Call) -> object:
    name = required("name", str)
    if name in call.repo.labels:
        raise Refused(
            422, "Validation Failed", {"resource": "Label", "code": "already_exists", "field": "name"}
        )
    call.repo.labels[name] = new_id()
    return threads.label(call.repo, name), 201


@routes.for_repo("GET /issues/<int:number>/labels", READ)
def list_labels(call: Call, number: int) -> object:
    return page(call.issue(number).labels, partial(threads.label, call.repo))


@routes.for_repo("POST /issues/<int:number>/labels", WRITE, role="triage")
def add_labels(call: Call, number: int) -> object:
    given = body() if isinstance(body(), list) else required("labels", list)
    issues.add_labels(call.hub, call.issue(number), call.sender, _label_names(given))
    return list_labels(call, number)


@routes.for_repo("DELETE /issues/<int:number>/labels/<path:name>", WRITE, role="triage")
def remove_label(call: Call, number: int, name: str) -> object:
    if name not in call.issue(number).labels:
        raise Refused(404, "Label does not exist")
    issues.remove_label(call.hub, call.issue(number), call.sender, name)
    return list_labels(call, number)


@routes.for_repo("GET /issues/<int:number>/comments", READ)
def list_comments(call: Call, number: int) -> object:
    issue = call.issue(number)
    return page([each for each in issue.comments if since(each.updated_at)], partial(threads.comment, issue))


@routes.for_repo("GET /issues/comments", READ)
def list_all_comments(call: Call) -> object:
    found = [(issue, each) for issue in call.repo.issues for each in issue.comments if since(each.updated_at)]
    found.sort(key=lambda pair: pair[1].id, reverse=request.args.get("direction") == "desc")
    return page(found, lambda pair: threads.comment(*pair))


@routes.for_repo("POST /issues/<int:number>/comments", WRITE, role="read")
def create_comment(call: Call, number: int) -> object:
    issue = call.issue(number)
    return threads.comment(
        issue, issues.add_comment(call.hub, issue, call.sender, required("body", str))
    ), 201


@routes.for_repo("GET /issues/comments/<int:number>", READ)
def get_comment(call: Call, number: int) -> Json:
    return threads.comment(*_comment(call, number))


@routes.for_repo("PATCH /issues/comments/<int:number>", WRITE)
def update_comment(call: Call, number: int) -> Json:
    issue, comment = _comment(call, number)
    issues.edit_comment(call.hub, issue, comment, call.sender, required("body", str))
    return threads.comment(issue, comment)


@routes.for_repo("POST /issues/comments/<int:number>/reactions", "issues:write", role="read")
def react(call: Call, number: int) -> object:
    reactions, content = _comment(call, number)[1].reactions, required("content", str)
    if content not in threads.REACTIONS:
        raise invalid("Reaction", "content is not included in the list")
    for reaction in reactions:
        if (reaction.user, reaction.content) == (call.sender, content):
            return threads.reaction(reaction)
    reactions.append(Reaction(call.sender, content, created_at=call.hub.clock.now()))
    return threads.reaction(reactions[-1]), 201
