from collections.abc import Iterable

from flask import Blueprint, Flask, Response, request
from redis import Redis, RedisError
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from bot.settings import Settings
from bot.web import dashboard, metrics, webhook
from bot.web.admin import Admin


def create_app(
    settings: Settings, redis: Redis, jobs_for: webhook.Hints, blueprints: Iterable[Blueprint] = ()
) -> Flask:
    """Each of the further `blueprints` guards its own routes."""
    app = Flask("bot.web", static_folder=None)
    app.config["PROVIDE_AUTOMATIC_OPTIONS"] = False
    app.config["MAX_CONTENT_LENGTH"] = webhook.MAX_BYTES
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    admin = Admin(settings, redis)
    app.register_blueprint(webhook.blueprint(settings.webhook_secret, redis, jobs_for))
    app.register_blueprint(metrics.blueprint(admin, redis))
    app.register_blueprint(dashboard.blueprint(admin, redis, paused=settings.evo_paused))
    for blueprint in blueprints:
        app.register_blueprint(blueprint)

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
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    return Response(f"{error.description}\n", error.code, headers, mimetype="text/plain")


def _unavailable(_: RedisError) -> Response:
    return Response("Redis is not available.\n", 503, {"Retry-After": "10"}, mimetype="text/plain")
