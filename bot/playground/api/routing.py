"""What all endpoints share: credentials, faults, quotas, bodies and pages."""

import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar, cast
from urllib.parse import urlencode

from flask import Blueprint, Response, current_app, g, request

from bot.playground.api import access
from bot.playground.hub import Hub
from bot.playground.state import Account, Issue, Json, Pull, Record, Refused, Repo, Token, not_found

PREFIX = "/api/v3"
VERSION = "2022-11-28"
PAGE, MAX_PAGE = 30, 100

T = TypeVar("T")
R = TypeVar("R", bound=Record)
Handler = Callable[..., object]


@dataclass(frozen=True)
class Call:
    """An authorised request about one repository."""

    hub: Hub
    repo: Repo
    token: Token

    @property
    def sender(self) -> Account:
        return self.token.account

    def issue(self, number: int) -> Issue:
        if not 0 < number <= len(self.repo.issues):
            raise not_found()
        return self.repo.issues[number - 1]

    def pull(self, number: int) -> Pull:
        pull = self.issue(number)
        if not isinstance(pull, Pull):
            raise not_found()
        return pull

    def commit(self, name: str) -> str:
        if not self.repo.refs:
            raise Refused(409, "Git Repository is empty.")
        sha = self.repo.resolve(name)
        if not sha:
            raise Refused(422, f"No commit found for SHA: {name}")
        return sha


class Routes(Blueprint):
    """Each decorator takes "METHOD /path". A handler returns JSON, JSON and a status, or a response."""

    def __init__(self, module: str) -> None:
        super().__init__(module.rpartition(".")[2], module)

    def for_app(self, route: str) -> Callable[[Handler], Handler]:
        """The handler gets the hub, and the App that signed the JWT."""

        def view(handler: Handler, **arguments: Any) -> object:
            app = access.signing_app(current_hub())
            g.account = app.bot
            access.pace(current_hub().app_quotas[app.id])
            return with_faults(lambda: handler(current_hub(), app, **arguments))

        return self._add(route, [""], view)

    def for_anyone(self, route: str) -> Callable[[Handler], Handler]:
        """The handler gets the hub, and the token if there is one."""

        def view(handler: Handler, **arguments: Any) -> object:
            token = identify()
            return with_faults(lambda: handler(current_hub(), token, **arguments))

        return self._add(route, [""], view)

    def for_repo(self, route: str, permission: str, role: str | None = None) -> Callable[[Handler], Handler]:
        """The path goes on from the repository's, by name or by id. The handler gets a `Call`."""

        def view(handler: Handler, **arguments: Any) -> object:
            hub, token = current_hub(), identify()
            named = f"{arguments.pop('owner', '')}/{arguments.pop('repo', '')}".lower()
            repo = hub.repos.get(arguments.pop("repo_id", 0)) or hub.names.get(named)
            if not repo:
                raise not_found()
            g.repo = repo
            access.authorise(token, repo, permission, role)
            if named not in ("/", repo.full_name.lower()):
                location = {"Location": f"{_stable_url()}?{request.query_string.decode()}".rstrip("?")}
                raise Refused(301 if request.method == "GET" else 307, "Moved Permanently", headers=location)
            with repo.lock:
                call = Call(hub, repo, token or Token(hub.account("ghost")))
                return with_faults(lambda: handler(call, **arguments))

        return self._add(route, ["/repos/<owner>/<repo>", "/repositories/<int:repo_id>"], view)

    def _add(self, route: str, stems: list[str], view: Callable[..., object]) -> Callable[[Handler], Handler]:
        method, _, path = route.partition(" ")

        def register(handler: Handler) -> Handler:
            def answer(**arguments: Any) -> Response:
                return respond(view(handler, **arguments))

            for stem in stems:
                self.add_url_rule(PREFIX + stem + path, route, answer, methods=[method])
            return handler

        return register


def current_hub() -> Hub:
    return cast(Hub, current_app.config["HUB"])


def identify() -> Token | None:
    """Check what GitHub checks of every API request, and count it against its quota."""
    if not request.headers.get("User-Agent"):
        raise Refused(403, "Request forbidden by administrative rules. Please send a User-Agent header.")
    if request.headers.get("X-GitHub-Api-Version", VERSION) != VERSION:
        raise Refused(400, f"The playground speaks only API version {VERSION}.")
    token = access.bearer(current_hub())
    if token:
        g.account = token.account
        if request.path.startswith(PREFIX) and "/search/" not in request.path:  # as GraphQL, counted apart
            g.quota = token.quota
            access.spend(token.quota)
            if token.installation:
                access.pace(token.quota)
    return token


def with_faults(work: Callable[[], T]) -> T:
    by_app = "account" in g and g.account.type == "Bot"
    fault = current_hub().faults.strike(f"{request.method} {request.path}") if by_app else None
    if not fault:
        return work()
    if fault.after_write:
        work()
    raise fault.response()


def respond(result: object) -> Response:
    if isinstance(result, Response):
        return result
    content, status = result if isinstance(result, tuple) else (result, 200)
    return Response(None if content is None else json.dumps(content), status, mimetype="application/json")


def body() -> Any:
    try:
        return json.loads(request.get_data() or b"{}")
    except ValueError as error:
        raise Refused(400, "Problems parsing JSON") from error


def optional(name: str, kind: type[T]) -> T | None:
    sent = body()
    value = sent.get(name) if isinstance(sent, dict) else None
    if value is not None and not isinstance(value, kind):
        raise Refused(422, f"Invalid request.\n\nFor 'properties/{name}', {value!r} is of the wrong type.")
    return value


def required(name: str, kind: type[T]) -> T:
    value = optional(name, kind)
    if value is None:
        raise Refused(422, f'Invalid request.\n\n"{name}" wasn\'t supplied.')
    return value


def by_id(records: Sequence[R], number: int) -> R:
    found = next((record for record in records if record.id == number), None)
    if not found:
        raise not_found()
    return found


def visible(records: Sequence[R]) -> list[R]:
    """Without those that are too new for a listing to show. Each can be read by its number at once."""
    hub = current_hub()
    if not (hub.faults.listing_lag and "account" in g and g.account.type == "Bot"):
        return list(records)
    newest = hub.clock.now() - timedelta(seconds=hub.faults.listing_lag)
    return [record for record in records if record.created_at <= newest]


def asked(name: str, value: object) -> bool:
    """Whether the value passes the query's filter of that name, if there is one."""
    return request.args.get(name, str(value)) == str(value)


def moment(text: str) -> datetime:
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError as error:
        raise Refused(422, f"{text!r} is not an ISO 8601 date") from error
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def since(updated: datetime) -> bool:
    return "since" not in request.args or updated >= moment(request.args["since"])


def page(
    items: Sequence[T], shape: Callable[[T], Json], key: str = "", *, by: str = "page", **beside: object
) -> Response:
    """One page of the items: a list, or with `key` an object that holds it."""
    size = max(1, min(request.args.get("per_page", PAGE, int), MAX_PAGE))
    number = max(1, request.args.get(by, 1, int))
    shown = [shape(item) for item in items[(number - 1) * size : number * size]]
    response = respond({"total_count": len(items), key: shown, **beside} if key else shown)
    if number * size < len(items):
        link = functools.partial(_link, by)
        response.headers["Link"] = f"{link('next', number + 1)}, {link('last', -(-len(items) // size))}"
    return response


def _link(parameter: str, relation: str, number: int) -> str:
    return f'<{_stable_url()}?{urlencode({**request.args, parameter: number})}>; rel="{relation}"'


def _stable_url() -> str:
    """The request's address, with its repository by id."""
    path = request.path.removeprefix(PREFIX)
    if path.startswith("/repos/"):
        path = "/".join([f"/repositories/{g.repo.id}", *path.split("/")[4:]])
    return current_hub().api_url + path
