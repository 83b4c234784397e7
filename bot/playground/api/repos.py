"""A repository, its people, branches, commits and files."""

from functools import partial

from flask import Response, request

from bot.playground import refs
from bot.playground.api.routing import Call, Routes, asked, page
from bot.playground.shapes import accounts, commits
from bot.playground.state import Json, Refused, not_found

routes = Routes(__name__)


@routes.for_repo("GET", "metadata:read")
def get_repository(call: Call) -> Json:
    return accounts.full_repository(call.repo)


@routes.for_repo("GET /collaborators/<login>/permission", "metadata:read", role="write")
def get_permission(call: Call, login: str) -> Json:
    account = call.hub.accounts.get(login)
    if not account:
        raise Refused(404, f"{login} is not a user")
    role = "none" if account.type == "Bot" else call.repo.role(account)
    return {
        "permission": {"maintain": "write", "triage": "read"}.get(role, role),
        "role_name": role,
        "user": accounts.user(account) | {"role_name": role},
    }


@routes.for_repo("GET /branches", "contents:read")
def list_branches(call: Call) -> object:
    shapes = (commits.short_branch(call.repo, name) | _protection(call, name) for name in call.repo.branches)
    return page([shape for shape in shapes if asked("protected", str(shape["protected"]).lower())], dict)


def _protection(call: Call, name: str) -> Json:
    """A ruleset also makes a branch count as protected."""
    return {"protected": name in call.repo.protected or bool(refs.rules(call.repo, name))}


@routes.for_repo("GET /branches/<path:name>", "contents:read")
def get_branch(call: Call, name: str) -> Json:
    if name not in call.repo.branches:
        raise Refused(404, "Branch not found")
    return commits.branch(call.repo, name) | _protection(call, name)


@routes.for_repo("GET /rules/branches/<path:name>", "metadata:read")
def list_rules(call: Call, name: str) -> object:
    return page(refs.rules(call.repo, name), dict)


@routes.for_repo("GET /commits", "contents:read")
def list_commits(call: Call) -> object:
    tip = call.commit(request.args.get("sha", call.repo.default_branch))
    return page(call.repo.git.log(tip)[::-1], partial(commits.commit, call.repo))


@routes.for_repo("GET /commits/<path:name>", "contents:read")
def get_commit(call: Call, name: str) -> Json:
    return commits.commit(call.repo, call.repo.git.commit(call.commit(name)))


@routes.for_repo("GET /contents", "contents:read")
@routes.for_repo("GET /contents/", "contents:read")
@routes.for_repo("GET /contents/<path:path>", "contents:read")
def get_content(call: Call, path: str = "") -> object:
    repo, name, path = call.repo, request.args.get("ref", call.repo.default_branch), path.strip("/")
    sha = repo.resolve(name)
    if not sha:
        raise Refused(
            404, f"No commit found for the ref {name}" if repo.refs else "This repository is empty."
        )
    folder, _, leaf = path.rpartition("/")
    entry = next((entry for entry in repo.git.entries(f"{sha}:{folder}") if entry.path == leaf), None)
    if entry and entry.type == "blob":
        data = repo.git.run("cat-file", "blob", entry.sha)
        raw = "raw" in request.headers.get("Accept", "")
        return Response(data, mimetype="text/plain") if raw else commits.file_content(repo, path, entry, data)
    if path and not entry:
        raise not_found()
    children = repo.git.entries(f"{sha}:{path}")[:1000]
    return [commits.listed_content(repo, f"{path}/{child.path}".lstrip("/"), child) for child in children]
