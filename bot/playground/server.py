"""Serves a hub on loopback: GitHub on one port, and its file storage on another."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from bot.playground.api import (
    actions,
    apps,
    checks,
    git_data,
    graphql,
    issues,
    manifests,
    pulls,
    repos,
    smart_http,
)
from bot.playground.api.routing import current_hub, respond
from bot.playground.hub import Hub, Request
from bot.playground.state import Refused

LOOPBACK = "127.0.0.1"


@contextmanager
def serve(home: Path) -> Iterator[Hub]:
    """A running GitHub with nothing on it yet. Its files go in `home`."""
    site, storage = _site(), _storage()
    with ExitStack() as stack:
        hub = Hub(home, stack.enter_context(_listening(site)), stack.enter_context(_listening(storage)))
        site.config["HUB"] = storage.config["HUB"] = hub
        stack.callback(hub.webhooks.stop)
        stack.callback(hub.actions.stop)
        yield hub


class _Quiet(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log(self, type: str, message: str, *args: object) -> None:
        """The hub keeps the request log."""


@contextmanager
def _listening(app: Flask) -> Iterator[str]:
    server = make_server(LOOPBACK, 0, app, threaded=True, request_handler=_Quiet)
    threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
    try:
        yield f"http://{LOOPBACK}:{server.port}"
    finally:
        server.shutdown()


def _site() -> Flask:
    app = Flask(__name__, static_folder=None)
    for module in (actions, apps, checks, git_data, graphql, issues, manifests, pulls, repos, smart_http):
        app.register_blueprint(module.routes)
    app.register_error_handler(Refused, _refuse)
    app.register_error_handler(HTTPException, lambda error: _refuse(Refused(error.code, error.name)))
    app.before_request(_travel)
    app.after_request(_finish)
    return app


def _travel() -> None:
    if seconds := current_hub().faults.round_trip:
        time.sleep(seconds)


def _refuse(refusal: Refused) -> Response:
    details = {"errors": refusal.errors} if refusal.errors else {}
    response = respond(
        ({"message": refusal.message, **details, "status": str(refusal.status)}, refusal.status)
    )
    response.headers.update(refusal.headers)
    return response


def _finish(response: Response) -> Response:
    if request.method == "GET" and response.status_code == 200 and response.is_json:
        response.add_etag(weak=True)
        response.make_conditional(request)
    if quota := g.get("quota"):
        quota.used -= response.status_code == 304
        figures = {"Limit": quota.limit, "Remaining": quota.limit - quota.used, "Used": quota.used}
        for name, value in (figures | {"Reset": quota.reset, "Resource": "core"}).items():
            response.headers[f"X-RateLimit-{name}"] = str(value)
    login, repository = g.account.login if "account" in g else None, g.repo.full_name if "repo" in g else None
    path, git = request.full_path.removesuffix("?"), request.blueprint == "git"
    current_hub().requests.append(Request(request.method, path, response.status_code, login, repository, git))
    return response


def _storage() -> Flask:
    app = Flask(__name__, static_folder=None)
    app.before_request(_travel)

    @app.get("/<key>")
    def download(key: str) -> Response:
        expires, content = current_hub().downloads.get(key, (0, b""))
        if "Authorization" in request.headers or expires < time.time():
            return Response("Server failed to authenticate the request.", 403)
        return Response(content, mimetype="text/plain")

    return app
