"""Git's objects and refs through REST: the way to a commit that GitHub signs."""

import base64
import binascii
import subprocess
import tempfile

from flask import request

from bot.playground import refs
from bot.playground.api.routing import Call, Routes, optional, required
from bot.playground.bare import ZERO
from bot.playground.shapes import commits
from bot.playground.state import Json, Refused, not_found

routes = Routes(__name__)


def update(call: Call, ref: str, sha: str) -> None:
    if rejection := refs.rejection(call.repo, call.token, ref, sha):
        raise Refused(422, f"{rejection.reason}\n\n{rejection.remote}".strip())
    refs.move(call.hub, call.repo, call.sender, ref, sha)


@routes.for_repo("GET /git/ref/<path:name>", "contents:read")
def get_ref(call: Call, name: str) -> Json:
    if f"refs/{name}" not in call.repo.refs:
        raise not_found()
    return commits.ref(call.repo, f"refs/{name}")


@routes.for_repo("GET /git/matching-refs/<path:prefix>", "contents:read")
def list_refs(call: Call, prefix: str) -> list[Json]:
    _require_history(call)
    return [commits.ref(call.repo, ref) for ref in sorted(call.repo.refs) if ref.startswith(f"refs/{prefix}")]


@routes.for_repo("DELETE /git/refs/<path:name>", "contents:write")
def delete_ref(call: Call, name: str) -> object:
    if f"refs/{name}" not in call.repo.refs:
        raise Refused(422, "Reference does not exist")
    update(call, f"refs/{name}", ZERO)
    return None, 204


@routes.for_repo("POST /git/blobs", "contents:write")
def create_blob(call: Call) -> object:
    _require_history(call)
    text = required("content", str)
    try:
        content = base64.b64decode(text) if optional("encoding", str) == "base64" else text.encode()
    except binascii.Error as error:
        raise Refused(422, "content is not valid Base64") from error
    sha = call.repo.git.write_blob(content)
    return {"sha": sha, "url": f"{call.repo.url}/git/blobs/{sha}"}, 201


@routes.for_repo("GET /git/trees/<path:sha>", "contents:read")
def get_tree(call: Call, sha: str) -> Json:
    _require_history(call)
    entries = call.repo.git.entries(sha, *(("-r", "-t") if "recursive" in request.args else ()))
    if not entries:
        raise not_found()
    listed = [{"path": each.path, "mode": each.mode, "type": each.type, "sha": each.sha} for each in entries]
    return {"sha": sha, "url": f"{call.repo.url}/git/trees/{sha}", "truncated": False, "tree": listed}


@routes.for_repo("POST /git/trees", "contents:write")
def create_tree(call: Call) -> object:
    _require_history(call)
    git, base = call.repo.git, optional("base_tree", str)

    def row(entry: Json) -> str:
        if "content" in entry and "sha" in entry:
            raise Refused(422, "Must supply either tree.sha or tree.content")
        sha = git.write_blob(entry["content"].encode()) if "content" in entry else entry["sha"]
        return f"{entry['mode'] if sha else 0} {sha or ZERO}\t{entry['path']}\0"

    try:
        rows = list(map(row, required("tree", list)))
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            git.run("read-tree", *(["--end-of-options", base] if base else ["--empty"]), data=b"", **index)
            git.run("update-index", "-z", "--index-info", data="".join(rows).encode(), **index)
            sha = git.text("write-tree", data=b"", **index)
    except (KeyError, TypeError, subprocess.CalledProcessError) as error:
        raise Refused(422, "Invalid tree info") from error
    return get_tree(call, sha), 201


@routes.for_repo("GET /git/commits/<sha>", "contents:read")
def get_commit(call: Call, sha: str) -> Json:
    return commits.git_commit(call.repo, call.repo.git.commit(call.commit(sha)))


@routes.for_repo("POST /git/commits", "contents:write")
def create_commit(call: Call) -> object:
    git, tree, now = call.repo.git, required("tree", str), call.hub.clock.now()
    if not git.entries(tree):
        raise Refused(422, "Tree SHA does not exist")
    parents = [call.commit(parent) for parent in optional("parents", list) or []]
    github = call.hub.account("web-flow").signature(now)
    sha = git.write_commit(tree, parents, required("message", str), call.sender.signature(now), github)
    if call.token.installation and not (optional("author", dict) or optional("committer", dict)):
        call.repo.signed.add(sha)
    return get_commit(call, sha), 201


def _require_history(call: Call) -> None:
    if not call.repo.refs:
        raise Refused(409, "Git Repository is empty.")
