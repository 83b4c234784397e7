"""Requests to one GitHub: credentials, redirects, pages, and errors that say what to do next."""

import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import httpx
from githubkit import GitHubCore, UnauthAuthStrategy
from githubkit.exception import RequestError, RequestFailed

from bot.github.allowance import Allowance
from bot.github.errors import (
    Forbidden,
    GitHubError,
    Gone,
    NotFound,
    RateLimited,
    Rejected,
    Unauthorized,
    Unavailable,
)

PUBLIC_API = "https://api.github.com"
VERSION = "2022-11-28"  # The next one drops `merge_commit_sha`.
TIMEOUT = httpx.Timeout(30, connect=10)
MAX_REDIRECTS = 5
REFUSALS = {401: Unauthorized, 403: Forbidden, 404: NotFound, 410: Gone}
GRAPHQL_REFUSALS = {"FORBIDDEN": Forbidden, "NOT_FOUND": NotFound}

Json = dict[str, Any]


def web_url(api_url: str) -> str:
    """Where people browse the GitHub that has this API."""
    url = api_url.rstrip("/")
    return url.removesuffix("/api/v3") if url.endswith("/api/v3") else url.replace("://api.", "://", 1)


@cache
def certificates() -> ssl.SSLContext:
    """Slow to load. A worker that calls this before it forks saves each job the time."""
    return httpx.create_ssl_context()


class Credentials:
    """A fixed token, or none. An App's credentials also renew themselves."""

    def __init__(self, token: str = "") -> None:
        self._token = token

    def token(self) -> str:
        return self._token

    @property
    def is_young(self) -> bool:
        """Whether the token is so new that some of GitHub's servers may not know it yet."""
        return False

    def recover(self, refusal: httpx.Response, attempt: int) -> bool:
        """Whether a request that drew this 401, 403 or 404 is worth sending again."""
        return False


@dataclass(frozen=True)
class RateLimit:
    remaining: int
    limit: int
    reset: float
    """When the allowance is renewed, in epoch seconds."""


class Connection(GitHubCore[UnauthAuthStrategy]):
    """A client that stays open. It holds no credentials, so an App and its repositories share one."""

    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        super().__init__(
            base_url=self.url,
            user_agent="evo-bot",
            timeout=TIMEOUT,
            ssl_verify=certificates(),
            follow_redirects=False,
            http_cache=False,
            auto_retry=False,
        )

    @cached_property
    def _client(self) -> httpx.Client:
        return self._create_sync_client()

    @contextmanager
    def get_sync_client(self) -> Iterator[httpx.Client]:
        yield self._client

    def close(self) -> None:
        self._client.close()

    def _check_rate_limit(self, response: object) -> None:
        """Left to `Api`: githubkit misses some limits, and fails on a `Retry-After` that is a date."""

    @property
    def graphql_url(self) -> str:
        return f"{self.url.removesuffix('/v3')}/graphql"

    def owns(self, url: httpx.URL) -> bool:
        """Whether credentials may be sent there."""
        base = self.config.base_url
        return (url.scheme, url.netloc) == (base.scheme, base.netloc) and url.path.startswith(base.path)


class Api:
    """A connection and the credentials to use on it. Only a request that was refused is ever repeated."""

    def __init__(
        self, connection: Connection, credentials: Credentials, allowance: Allowance | None = None
    ) -> None:
        self._allowance = allowance
        self.connection = connection
        self.credentials = credentials
        self.rate_limit: RateLimit | None = None

    def get(self, path: str, **query: object) -> Any:
        return _json(self._follow("GET", self._url(path, query)))

    def post(self, path: str, **body: object) -> Any:
        return _json(self._follow("POST", self._url(path), _given(body)))

    def patch(self, path: str, **body: object) -> Any:
        return _json(self._follow("PATCH", self._url(path), _given(body)))

    def pages(self, path: str, key: str = "", /, **query: object) -> Iterator[Json]:
        """The items of a listing, fetched as they are consumed. Some listings wrap them in `key`."""
        url = self._url(path, {"per_page": 100, **query})
        while True:
            response = self._follow("GET", url)
            yield from _json(response)[key] if key else _json(response)
            if "next" not in response.links:
                return
            url = self._on_api(response.url.join(response.links["next"]["url"]))

    def graphql(self, query: str, **variables: object) -> Any:
        url = httpx.URL(self.connection.graphql_url)
        response = self._follow("POST", url, {"query": query, "variables": variables})
        answer = _json(response)
        if not answer.get("errors"):
            return answer["data"]
        error = answer["errors"][0]
        if error.get("type") in ("RATE_LIMITED", "RATE_LIMIT"):
            raise RateLimited(_wait(response) or 60)
        raise GRAPHQL_REFUSALS.get(error.get("type"), Rejected)(f"GitHub refused: {error.get('message')}")

    def download(self, path: str) -> Iterator[bytes]:
        """A file in chunks. Its storage host gets no credentials."""
        with closing(self._follow("GET", self._url(path), download=True)) as response:
            try:
                yield from response.iter_bytes()
            except httpx.HTTPError as error:
                raise Unavailable(f"GitHub broke off the download of {path}") from error

    def _url(self, path: str, query: Mapping[str, object] | None = None) -> httpx.URL:
        return httpx.URL(self.connection.url + path, params=_given(query or {}))

    def _on_api(self, url: httpx.URL) -> httpx.URL:
        if not self.connection.owns(url):
            raise GitHubError(f"{self.connection.url} pointed at {url.host}: check GITHUB_API_URL")
        return url

    def _follow(
        self, method: str, url: httpx.URL, body: Json | None = None, *, download: bool = False
    ) -> httpx.Response:
        """Follows redirects by hand, since httpx would turn a redirected POST into a GET."""
        for _ in range(MAX_REDIRECTS):
            if download and not self.connection.owns(url):
                response = self._send(method, url, body, {}, stream=True)
            else:
                response = self._authorised(method, url, body, stream=download)
            if method != "GET" and self.credentials.is_young and _denies_access(response):
                raise Unavailable(f"GitHub may not know the new token yet. {_refusal(response)}")
            if response.is_error:
                raise _refusal(response)
            if not response.has_redirect_location:
                return response
            response.read()
            url = url.join(response.headers["location"])
            url = url if download else self._on_api(url)
        raise GitHubError(f"GitHub kept redirecting {method} {url.path}")

    def _authorised(self, method: str, url: httpx.URL, body: Json | None, *, stream: bool) -> httpx.Response:
        if not self._allowance or stream:
            return self._with_token(method, url, body, {}, stream=stream)
        if method != "GET":
            if not str((body or {}).get("query", "")).lstrip().startswith(("query", "{")):  # GraphQL reads.
                self._allowance.admit_write(url, method)
            return self._with_token(method, url, body, {})
        known = self._allowance.recall(url)
        response = self._with_token(
            method, url, None, {"If-None-Match": known.headers["etag"]} if known else {}
        )
        if known and response.status_code == 304:
            response = known
        if response.status_code == 200:
            self._allowance.keep(url, response)
        return response

    def _with_token(
        self, method: str, url: httpx.URL, body: Json | None, headers: dict[str, str], *, stream: bool = False
    ) -> httpx.Response:
        attempt, headers = 0, headers | {"X-GitHub-Api-Version": VERSION}
        while True:
            if token := self.credentials.token():
                headers["Authorization"] = f"Bearer {token}"
            response = self._send(method, url, body, headers, stream=stream)
            self.rate_limit = _rate_limit(response.headers) or self.rate_limit
            refused = response.status_code in (401, 403, 404) and not _wait(response)
            if not (refused and self.credentials.recover(response, attempt)):
                return response
            attempt += 1

    def _send(
        self, method: str, url: httpx.URL, body: Json | None, headers: dict[str, str], *, stream: bool
    ) -> httpx.Response:
        try:
            return self.connection.request(
                method, url, json=body, headers=headers, stream=stream
            ).raw_response
        except RequestFailed as failure:
            return failure.response.raw_response
        except RequestError as error:
            # Only the kind of fault: its text may quote a header or a signed address.
            raise Unavailable(f"Cannot reach GitHub at {url.host} ({type(error.exc).__name__})") from None


def _given(values: Mapping[str, object]) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def _json(response: httpx.Response) -> Any:
    try:
        return response.json() if response.content else None
    except ValueError:
        raise Unavailable(f"{response.url.host} did not answer with JSON: check GITHUB_API_URL") from None


def _rate_limit(headers: httpx.Headers) -> RateLimit | None:
    """Enterprise Server may send none, and GraphQL is counted apart."""
    values = [headers.get(f"x-ratelimit-{name}", "") for name in ("remaining", "limit", "reset")]
    if headers.get("x-ratelimit-resource", "core") == "core" and all(map(str.isdecimal, values)):
        return RateLimit(*map(int, values))
    return None


def _wait(response: httpx.Response) -> float | None:
    """How long a refusal asks us to stay away, if it is a rate limit at all."""
    after, reset = response.headers.get("retry-after", ""), response.headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return max(1, int(after))
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(1, int(reset) - time.time())
    return 60 if after or response.status_code == 429 or "rate limit" in _message(response).lower() else None


def _message(response: httpx.Response) -> str:
    try:
        answer = response.json()
        errors = [e.get("message") or e if isinstance(e, dict) else e for e in answer.get("errors") or ()]
        return " ".join("; ".join(map(str, [answer["message"], *errors])).split())[:500]
    except (ValueError, KeyError, AttributeError):
        return response.reason_phrase


def _denies_access(response: httpx.Response) -> bool:
    status = response.status_code
    return status == 404 or (status == 403 and "not accessible by integration" in _message(response))


def _refusal(response: httpx.Response) -> GitHubError:
    status, request = response.status_code, response.request
    if status in (403, 429) and (seconds := _wait(response)):
        return RateLimited(seconds)
    text = f"GitHub answered {status} to {request.method} {request.url.path}: {_message(response)}"
    if status == 403 and (needed := response.headers.get("x-accepted-github-permissions")):
        text += f" (it needs {needed})"
    return Unavailable(text) if status >= 500 or status == 408 else REFUSALS.get(status, Rejected)(text)
