"""The few operations that have no REST form, recognised by name. Their arguments must be variables."""

import re
from collections.abc import Callable

from flask import Blueprint, Response, g

from bot.playground import pulls
from bot.playground.api import access, git_data
from bot.playground.api.routing import Call, current_hub, identify, optional, required, respond, with_faults
from bot.playground.bare import ZERO
from bot.playground.shapes.accounts import node_id, stamp
from bot.playground.state import Json, Pull, Refused, Repo, Token, not_found

routes = Blueprint("graphql", __name__)
ERROR_TYPES = {403: "FORBIDDEN", 404: "NOT_FOUND"}


@routes.post("/api/graphql")
def execute() -> Response:
    token, query = identify(), required("query", str)
    if not token:
        raise Refused(401, "This endpoint requires you to be authenticated.")
    variables = optional("variables", dict) or {}
    arguments = {name: variables.get(variable) for name, variable in re.findall(r"(\w+): *\$(\w+)", query)}
    if isinstance(whole := arguments.get("input"), dict):  # A mutation's whole input may be one variable.
        arguments |= whole
    return with_faults(lambda: respond(_answer(token, query, arguments)))


def _answer(token: Token, query: str, arguments: Json) -> Json:
    name = next((name for name in OPERATIONS if name in query), None)
    if not name:
        return {"errors": [{"message": "The playground does not implement this operation"}]}
    try:
        return {"data": OPERATIONS[name](token, name, arguments)}
    except Refused as refusal:
        error = {"type": ERROR_TYPES.get(refusal.status, "UNPROCESSABLE"), "message": refusal.message}
        return {"data": None, "errors": [error]}


def _call(token: Token, repo: Repo | None, permission: str) -> Call:
    if not repo:
        raise not_found()
    g.repo = repo
    access.authorise(token, repo, permission)
    return Call(current_hub(), repo, token)


def _named(arguments: Json) -> Repo | None:
    return current_hub().names.get(f"{arguments.get('owner')}/{arguments.get('name')}".lower())


def _pull(node: object) -> Pull:
    for repo in list(current_hub().repos.values()):
        for pull in repo.pulls:
            if node_id(pull) == node:
                return pull
    raise not_found()


def _set_draft(token: Token, name: str, arguments: Json) -> Json:
    pull = _pull(arguments.get("pullRequestId"))
    call = _call(token, pull.repo, "pull_requests:write")
    with pull.repo.lock:
        pulls.set_draft(call.hub, pull, call.sender, name == "convertPullRequestToDraft")
    return {name: {"pullRequest": {"isDraft": pull.draft}}}


def _update_refs(token: Token, name: str, arguments: Json) -> Json:
    repos = {node_id(repo): repo for repo in list(current_hub().repos.values())}
    call = _call(token, repos.get(arguments.get("repositoryId", "")), "contents:write")
    with call.repo.lock:
        for update in arguments.get("refUpdates") or []:
            ref, new = update["name"], update["afterOid"]
            old = call.repo.refs.get(ref, ZERO)
            if update.get("beforeOid", old) != old:
                raise Refused(422, f"Expected {ref} to be at {update['beforeOid']}, but it is at {old}")
            if (
                ZERO not in (old, new)
                and not update.get("force")
                and call.repo.git.merge_base(old, new) != old
            ):
                raise Refused(422, "Update is not a fast forward")
            git_data.update(call, ref, new if new == ZERO else call.commit(new))
    return {name: {"clientMutationId": None}}


def _last_edited(token: Token, name: str, arguments: Json) -> Json:
    issue = _call(token, _named(arguments), "issues:read").issue(arguments.get("number") or 0)
    if isinstance(issue, Pull):
        raise not_found()
    return {"repository": {"issue": {name: stamp(issue.edited_at)}}}


def _force_pushes(token: Token, name: str, arguments: Json) -> Json:
    pull = _call(token, _named(arguments), "pull_requests:read").pull(arguments.get("number") or 0)

    def commit(sha: str) -> Json | None:
        return None if pull.repo.git.attempt("cat-file", "-e", sha) is None else {"oid": sha}

    nodes = [
        {"createdAt": stamp(at), "beforeCommit": commit(before), "afterCommit": commit(after)}
        for before, after, at in pull.force_pushes
    ]
    return {"repository": {"pullRequest": {"timelineItems": {"nodes": nodes}}}}


OPERATIONS: dict[str, Callable[[Token, str, Json], Json]] = {
    "markPullRequestReadyForReview": _set_draft,
    "convertPullRequestToDraft": _set_draft,
    "updateRefs": _update_refs,
    "lastEditedAt": _last_edited,
    "HEAD_REF_FORCE_PUSHED_EVENT": _force_pushes,
}
