"""Git over HTTP. Git serves fetches; pushes are read here, so that every ref passes GitHub's checks."""

import gzip
import io
import subprocess
import time
from collections.abc import Iterator

from flask import Blueprint, Response, g, request

from bot.playground import refs
from bot.playground.api import access
from bot.playground.api.routing import Call, current_hub, with_faults
from bot.playground.bare import ZERO
from bot.playground.refs import Rejection
from bot.playground.state import Refused, Repo, Token

routes = Blueprint("git", __name__)
FLUSH = b"0000"
CAPABILITIES = "report-status delete-refs side-band-64k ofs-delta object-format=sha1"
FETCH, PUSH = "git-upload-pack", "git-receive-pack"


@routes.errorhandler(Refused)
def refuse(refusal: Refused) -> Response:
    challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'} if refusal.status == 401 else {}
    return Response(refusal.message, refusal.status, challenge | refusal.headers, mimetype="text/plain")


def _admit(owner: str, name: str, service: str) -> Call:
    hub = current_hub()
    token, repo = access.bearer(hub), hub.names.get(f"{owner}/{name.removesuffix('.git')}".lower())
    if token and token.installation and request.authorization and request.authorization.type != "basic":
        raise Refused(401, "Invalid username or token.")
    if not repo or not access.sees(token, repo) or (token and token.usable_from > time.time()):
        raise Refused(404 if token else 401, "Repository not found.")
    g.repo = repo
    if token:
        g.account = token.account
    try:
        access.authorise(token, repo, "contents:write" if service == PUSH else "contents:read")
    except Refused as refusal:
        if token and not repo.archived:
            raise Refused(
                403, f"Permission to {repo.full_name}.git denied to {token.account.login}."
            ) from refusal
        raise
    return Call(hub, repo, token or Token(hub.account("ghost")))


def _packet(data: bytes) -> bytes:
    return b"%04x%s" % (len(data) + 4, data)


def _packets(stream: io.BytesIO) -> Iterator[str]:
    while size := int(stream.read(4), 16):
        yield stream.read(size - 4).decode().rstrip("\n")


def _sent() -> bytes:
    return gzip.decompress(request.get_data()) if request.content_encoding == "gzip" else request.get_data()


def _upload(repo: Repo, *options: str, data: bytes = b"") -> bytes:
    protocol = request.headers.get("Git-Protocol", "")
    try:
        return repo.git.run(
            "upload-pack", "--stateless-rpc", *options, str(repo.git.path), data=data, GIT_PROTOCOL=protocol
        )
    except subprocess.CalledProcessError as error:
        return bytes(error.stdout)  # it holds the error packet that the client shows


@routes.get("/<owner>/<name>/info/refs")
def advertise(owner: str, name: str) -> Response:
    service = request.args.get("service", "")
    if service not in (FETCH, PUSH):
        raise Refused(403, "Please upgrade your git client.")
    repo = _admit(owner, name, service).repo
    if service == FETCH:
        listing = with_faults(lambda: _upload(repo, "--advertise-refs"))
    else:
        lines = [f"{sha} {ref}" for ref, sha in sorted(repo.refs.copy().items())] or [
            f"{ZERO} capabilities^{{}}"
        ]
        lines[0] += f"\0{CAPABILITIES}"
        listing = b"".join(_packet(f"{line}\n".encode()) for line in lines) + FLUSH
    greeting = _packet(f"# service={service}\n".encode()) + FLUSH
    return Response(greeting + listing, content_type=f"application/x-{service}-advertisement")


@routes.post(f"/<owner>/<name>/{FETCH}")
def fetch(owner: str, name: str) -> Response:
    pack = _upload(_admit(owner, name, FETCH).repo, data=_sent())
    return Response(pack, content_type=f"application/x-{FETCH}-result")


@routes.post(f"/<owner>/<name>/{PUSH}")
def push(owner: str, name: str) -> Response:
    call = _admit(owner, name, PUSH)
    stream = io.BytesIO(_sent())
    commands = [
        line.partition("\0")[0].split() for line in _packets(stream) if not line.startswith("shallow ")
    ]
    if pack := stream.read():
        call.repo.git.run("unpack-objects", "-q", data=pack)
    with call.repo.lock:
        results = with_faults(lambda: {ref: _update(call, old, new, ref) for old, new, ref in commands})
    return Response(_report(results) if commands else b"", content_type=f"application/x-{PUSH}-result")


def _update(call: Call, old: str, new: str, ref: str) -> Rejection | None:
    current = call.repo.refs.get(ref, ZERO)
    if current != old and not ref.startswith("refs/pull/"):
        problem = "reference already exists" if old == ZERO else f"is at {current} but expected {old}"
        return Rejection(f"cannot lock ref '{ref}': {problem}")
    if new != ZERO and not call.repo.git.resolve(new):
        return Rejection("missing necessary objects")
    rejection = refs.rejection(call.repo, call.token, ref, new)
    if not rejection:
        refs.move(call.hub, call.repo, call.sender, ref, new)
    return rejection


def _report(results: dict[str, Rejection | None]) -> bytes:
    lines = ["unpack ok", *(f"ng {ref} {no.reason}" if no else f"ok {ref}" for ref, no in results.items())]
    status = b"".join(_packet(f"{line}\n".encode()) for line in lines) + FLUSH
    remarks = [_packet(f"\2{no.remote}\n".encode()) for no in results.values() if no and no.remote]
    return b"".join(remarks) + _packet(b"\1" + status) + FLUSH
