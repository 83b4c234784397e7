from collections.abc import Iterable

from flask import Blueprint, Flask, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from redis import Redis, RedisError
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from bot.settings import Settings
from bot.web import dashboard, metrics, webhook
from bot.web.admin import Admin
from bot.web.wording import FILTERS

SET_UP = (
    "The GitHub App is registered, so this link is closed. "
    "Install the App from its settings on GitHub, and run `evo doctor` to check the result."
)


def create_app(
    settings: Settings, redis: Redis, jobs_for: webhook.Hints, blueprints: Iterable[Blueprint] = ()
) -> Flask:
    """Each of the further `blueprints` guards its own routes."""
    app = Flask("bot.web", static_folder=None)
    app.config["PROVIDE_AUTOMATIC_OPTIONS"] = False
    app.config["MAX_CONTENT_LENGTH"] = webhook.MAX_BYTES
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    admin = Admin(settings, redis)
    app.jinja_env.filters.update(FILTERS)
    app.register_blueprint(webhook.blueprint(settings.webhook_secret, redis, jobs_for))
    app.register_blueprint(metrics.blueprint(admin, redis))
    app.register_blueprint(dashboard.blueprint(admin, redis, paused=settings.evo_paused))
    for blueprint in blueprints:
        app.register_blueprint(blueprint)

    @app.get("/")
    def root() -> ResponseReturnValue:
        return redirect("/setup" if "setup" in app.blueprints and not settings.has_app else "/dashboard")

    @app.get("/healthz")
    def healthz() -> dict[str, object]:
        """200 while this process serves. Restarting it would not bring Redis back."""
        try:
            return {"status": "ok", "redis": bool(redis.ping())}
        except RedisError:
            return {"status": "degraded", "redis": False}

    app.register_error_handler(HTTPException, _refuse)
    app.register_error_handler(RedisError, _unavailable)
    return app


def _refuse(error: HTTPException) -> Response:
    if isinstance(error, MethodNotAllowed) and request.path not in ("/webhook", "/healthz"):
        error = NotFound()
    headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    title, reason = error.name.capitalize(), error.description or ""
    if isinstance(error, NotFound) and request.path in ("/setup", "/setup/done"):
        title, reason = "Setup is finished", SET_UP
    elif reason == NotFound.description:
        reason = "There is no page at this address."
    return _problem(title, reason, error.code or 500, headers)


def _unavailable(_: RedisError) -> Response:
    reason = "Redis is not available. The pages come back when it does, and `evo doctor` checks it."
    return _problem("Not available", reason, 503, {"Retry-After": "10"})


def _problem(title: str, reason: str, status: int, headers: dict[str, str]) -> Response:
    """A page for a browser, and one line for a program."""
    if "text/html" not in request.headers.get("Accept", ""):
        return Response(f"{reason}\n", status, headers, mimetype="text/plain")
    page = render_template("problem.html", title=title, reason=reason)
    return Response(page, status, headers | dashboard.HEADERS)
