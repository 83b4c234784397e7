"""Apps, their tokens and deliveries, and accounts."""

import secrets
import time
from datetime import UTC, datetime, timedelta

from flask import request

from bot.playground.api import access
from bot.playground.api.routing import Routes, by_id, optional, page
from bot.playground.hub import Hub
from bot.playground.shapes import accounts
from bot.playground.state import Account, App, Installation, Json, Refused, Token, not_found
from bot.playground.webhooks import Delivery

routes = Routes(__name__)
HOUR = 3600


def _installations(hub: Hub, app: App) -> list[Installation]:
    return [each for each in list(hub.installations.values()) if each.app is app]


def _deliveries(hub: Hub, app: App) -> list[Delivery]:
    oldest = hub.clock.now() - timedelta(days=3)
    return [
        each for each in hub.webhooks.deliveries[::-1] if each.event.app is app and each.created_at > oldest
    ]


def _account(hub: Hub, login: str) -> Account:
    if login not in hub.accounts:
        raise not_found()
    return hub.accounts[login]


def _person(token: Token | None) -> Account:
    if not token:
        raise Refused(401, "Requires authentication")
    if token.installation:
        raise Refused(403, "Resource not accessible by integration")
    return token.account


@routes.for_app("GET /app")
def get_app(hub: Hub, app: App) -> Json:
    return accounts.app(app) | {"installations_count": len(_installations(hub, app))}


@routes.for_app("GET /app/installations")
def list_installations(hub: Hub, app: App) -> object:
    return page(_installations(hub, app), accounts.installation)


@routes.for_app("GET /app/installations/<int:number>")
def get_installation(hub: Hub, app: App, number: int) -> Json:
    return accounts.installation(by_id(_installations(hub, app), number))


@routes.for_app("GET /repos/<owner>/<name>/installation")
def find_installation(hub: Hub, app: App, owner: str, name: str) -> Json:
    for installation in _installations(hub, app):
        if hub.names.get(f"{owner}/{name}".lower()) in installation.repositories:
            return accounts.installation(installation)
    raise not_found()


@routes.for_app("POST /app/installations/<int:number>/access_tokens")
def create_token(hub: Hub, app: App, number: int) -> object:
    installation = by_id(_installations(hub, app), number)
    if installation.suspended_at:
        raise Refused(403, "This installation has been suspended")
    granted, wanted = installation.permissions, optional("permissions", dict)
    for name, level in (wanted or {}).items():
        if level not in access.LEVELS[: access.LEVELS.index(granted.get(name)) + 1]:
            raise Refused(422, "The permissions requested are not granted to this installation.")
    permissions = {"metadata": "read", **(wanted or granted)}
    scope, expires = _scope(installation), time.time() + HOUR
    # Both forms are in use: forty characters, and some five hundred with dots and dashes.
    long = f"{app.id}_" + ".".join(secrets.token_urlsafe(size) for size in (27, 270, 84))
    secret = "ghs_" + (long if len(hub.tokens) % 2 else secrets.token_hex(18))
    hub.tokens[secret] = Token(app.bot, installation.quota, installation, permissions, scope, expires)
    answer: Json = {
        "token": secret,
        "expires_at": accounts.stamp(datetime.fromtimestamp(expires, UTC)),
        "permissions": permissions,
        "repository_selection": "selected",
    }
    if scope:
        hub.tokens[secret].usable_from = time.time() + hub.faults.token_lag
        answer["repositories"] = [accounts.repository(hub.repos[number]) for number in scope]
    return answer, 201


def _scope(installation: Installation) -> set[int] | None:
    wanted = (optional("repository_ids", list) or []) + (optional("repositories", list) or [])
    known = {key: repo.id for repo in installation.repositories for key in (repo.id, repo.name)}
    if not all(key in known for key in wanted):
        message = "There is at least one repository that does not exist or is not accessible to the parent"
        raise Refused(422, f"{message} installation.")
    return {known[key] for key in wanted} or None


@routes.for_app("GET /app/hook/config")
def get_hook(hub: Hub, app: App) -> Json:
    return {"url": app.hook_url, "content_type": "json", "secret": "********", "insecure_ssl": "0"}


@routes.for_app("GET /app/hook/deliveries")
def list_deliveries(hub: Hub, app: App) -> object:
    def shape(delivery: Delivery) -> Json:
        event, code = delivery.event, delivery.status_code
        failure = f"Invalid HTTP Response: {code}" if code else "failed to connect to host"
        return {
            "id": delivery.id,
            "guid": event.guid,
            "delivered_at": accounts.stamp(delivery.created_at),
            "redelivery": delivery.redelivery,
            "duration": 0.0,
            "status": "OK" if 200 <= code < 300 else failure,
            "status_code": code,
            "event": event.name,
            "action": event.action,
            "installation_id": event.installation_id,
            "repository_id": event.repository_id,
        }

    return page(_deliveries(hub, app), shape, by="cursor")


@routes.for_app("POST /app/hook/deliveries/<int:number>/attempts")
def redeliver(hub: Hub, app: App, number: int) -> object:
    hub.webhooks.send(by_id(_deliveries(hub, app), number).event, redelivery=True)
    return {}, 202


@routes.for_anyone("POST /app-manifests/<code>/conversions")
def convert_manifest(hub: Hub, token: Token | None, code: str) -> object:
    app = hub.manifest_codes.pop(code, None)
    if not app or hub.clock.now() - app.created_at > timedelta(hours=1):
        raise not_found()
    credentials = {"client_secret": secrets.token_hex(20), "webhook_secret": app.secret, "pem": app.pem}
    return accounts.app(app) | credentials, 201


@routes.for_anyone("GET /installation/repositories")
def list_installed(hub: Hub, token: Token | None) -> object:
    if not token or not token.installation:
        raise Refused(403, "You must authenticate with an installation access token.")
    return page(
        list(filter(token.covers, token.installation.repositories)), accounts.repository, "repositories"
    )


@routes.for_anyone("GET /user")
def get_self(hub: Hub, token: Token | None) -> Json:
    return accounts.profile(_person(token))


@routes.for_anyone("GET /users/<login>")
def get_user(hub: Hub, token: Token | None, login: str) -> Json:
    return accounts.profile(_account(hub, login))


@routes.for_anyone("GET /user/repos")
def list_own(hub: Hub, token: Token | None) -> object:
    person, wanted = _person(token), request.args.get("visibility")
    mine = [repo for repo in list(hub.repos.values()) if repo.owner is person or person.login in repo.roles]
    return page(
        [repo for repo in mine if wanted != ("public" if repo.private else "private")], accounts.repository
    )


@routes.for_anyone("GET /users/<login>/repos")
def list_public(hub: Hub, token: Token | None, login: str) -> object:
    owner = _account(hub, login)
    public = [repo for repo in list(hub.repos.values()) if repo.owner is owner and not repo.private]
    return page(public, accounts.repository)


@routes.for_anyone("GET /orgs/<login>/repos")
def list_organisation(hub: Hub, token: Token | None, login: str) -> object:
    owner = _account(hub, login)
    if owner.type != "Organization":
        raise not_found()
    visible = [repo for repo in list(hub.repos.values()) if repo.owner is owner and access.sees(token, repo)]
    return page(visible, accounts.repository)
