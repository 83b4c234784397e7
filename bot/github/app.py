"""The GitHub App itself: who it is, where it is installed, and what it failed to receive."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import islice, takewhile
from urllib.parse import quote, urlsplit

from bot.github.allowance import Allowance
from bot.github.api import PUBLIC_API, Api, Connection, Json, RateLimit, web_url
from bot.github.credentials import LISTING, SEARCHING, AppKey, InstallationToken
from bot.github.errors import Forbidden, NotFound, Rejected, Unavailable
from bot.github.repo import Repo
from bot.github.sealed import Sealed, SharedCache
from bot.github.values import Delivery, Identity, Installation, Registration, RepoInfo

DAY = 86_400
RESEND_WINDOW = timedelta(days=3)
MAX_SCANNED = 10_000
MAX_WHILE_DOWN = 100
MAX_SEARCHED = 1000
"""GitHub gives no more results."""
REFUSED = (400, 413)
"""The server saw such a delivery, and would refuse it again."""


class App:
    """Makes no request until it is used. Give each process its own, and all of them one cache."""

    def __init__(
        self, app_id: int | str, private_key: str, api_url: str = PUBLIC_API, cache: SharedCache | None = None
    ) -> None:
        self._connection = Connection(api_url)
        self._shared, self._secret = cache, f"{api_url} {app_id} {private_key}"
        self._cache = Sealed(cache, self._secret)
        self._api = Api(self._connection, AppKey(str(app_id), private_key), self._allowance(0, 0))
        self._listers: dict[int, Api] = {}

    def close(self) -> None:
        self._connection.close()

    def registration(self) -> Registration:
        return Registration.read(self._api.get("/app"))

    @cached_property
    def identity(self) -> Identity:
        if known := self._cache.get("identity"):
            return Identity(**known)
        slug = self.registration().slug
        login = f"{slug}[bot]"
        # A JWT may not read users, and a private GitHub answers no anonymous request.
        installation = next((found for found in self.installations() if not found.suspended), None)
        if not installation:
            raise NotFound(f"The App {slug} is not installed anywhere")
        user = self._lister(installation.id).get(f"/users/{quote(login)}")
        host = urlsplit(web_url(self._connection.url)).hostname
        identity = Identity(slug, login, f"{user['id']}+{login}@users.noreply.{host}")
        self._cache.set("identity", asdict(identity), DAY)
        return identity

    def installations(self) -> Iterator[Installation]:
        return map(Installation.read, self._api.pages("/app/installations"))

    def installation_of(self, full_name: str) -> Installation:
        return Installation.read(self._api.get(f"/repos/{quote(full_name)}/installation"))

    def repositories(self, installation: int) -> Iterator[RepoInfo]:
        return map(
            RepoInfo.read, self._lister(installation).pages("/installation/repositories", "repositories")
        )

    def rate_limit(self, installation: int) -> RateLimit | None:
        """As of the last listing of its repositories. `None` where GitHub sets no limit."""
        return self._lister(installation).rate_limit

    def changed_threads(self, installation: int, owner: str, since: datetime) -> dict[str, str]:
        """By repository, a mark of the newest change to an issue or a pull request since then."""
        api = self._installation_api(installation, {"permissions": SEARCHING})
        marks: dict[str, str] = {}
        for kind in ("issue", "pull-request"):
            query = f"user:{owner} is:{kind} updated:>={since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
            for thread in islice(api.pages("/search/issues", "items", q=query, sort="updated"), MAX_SEARCHED):
                name = "/".join(thread["repository_url"].split("/")[-2:])
                mark = f"{thread['updated_at']} {thread['number']} {thread['comments']}"
                marks[name] = max(mark, marks.get(name, ""))
        return marks

    def repo(self, installation: int, repository: int) -> Repo:
        """Raises `NotFound` once the App has lost it, and `Forbidden` while the installation is suspended.

        Only a refusal to issue a token shows either. A token that is refused may just be too new.
        """
        try:
            token = InstallationToken(self._api, self._cache, installation, {"repository_ids": [repository]})
            api = Api(self._connection, token, self._allowance(installation, repository))
            if info := _own_repository(api, token, repository):
                return Repo(api, info, token.permissions)
            was_young = token.is_young
            if was_young:  # Only to hear whether access is lost. The first token goes on ageing.
                self._api.post(
                    f"/app/installations/{installation}/access_tokens", repository_ids=[repository]
                )
            else:
                token.renew()
        except Rejected as error:
            raise NotFound(f"Installation {installation} does not include repository {repository}") from error
        if not was_young and (info := _own_repository(api, token, repository)):
            return Repo(api, info, token.permissions)
        raise Unavailable(f"GitHub does not accept its new token for repository {repository} yet")

    def repo_named(self, installation: int, full_name: str) -> Repo | None:
        """Another repository of the same installation."""
        with suppress(NotFound):
            found = self._lister(installation).get(f"/repos/{quote(full_name)}")
            return self.repo(installation, found["id"])
        return None

    def organisation_repo(self, installation: int, owner: str) -> Repo | None:
        """The owner's `.github` repository, if that is public or the App is installed on it."""
        lister = self._lister(installation)
        try:
            info = RepoInfo.read(lister.get(f"/repos/{quote(owner)}/.github"))
        except NotFound:
            if lister.credentials.is_young and self._is_installed_on(f"{owner}/.github"):
                raise Unavailable(f"GitHub does not show {owner}/.github to its new token yet") from None
            return None
        try:
            return self.repo(installation, info.id)
        except NotFound:
            return Repo(lister, info, {})

    def organisation_file(self, installation: int, owner: str, path: str) -> str | None:
        """A file of the owner's `.github` repository. A `.yml` file is also found as `.yaml`."""
        if not (repo := self.organisation_repo(installation, owner)):
            return None
        found = {path, path.replace(".yml", ".yaml")}.intersection(repo.paths())
        return repo.listed_file(path if path in found else found.pop()) if found else None

    def webhook_url(self) -> str:
        return str(self._api.get("/app/hook/config").get("url") or "")

    def set_webhook_secret(self, secret: str) -> None:
        self._api.patch("/app/hook/config", secret=secret)

    def deliveries(self) -> Iterator[Delivery]:
        """Newest first."""
        return map(Delivery.read, self._api.pages("/app/hook/deliveries"))

    def resend_missed(self, wanted: Callable[[str, str | None], bool], since: datetime | None = None) -> int:
        """Ask again for deliveries that never arrived, oldest first, and return how many.

        `wanted` is given an event and its action.
        It looks back to `since`, and beyond to the start of an outage that was under way then.
        """
        oldest = datetime.now(UTC) - RESEND_WINDOW

        def in_reach(found: Delivery) -> bool:
            return found.at >= oldest and not (since and found.at < since and found.succeeded)

        recent = list(takewhile(in_reach, islice(self.deliveries(), MAX_SCANNED)))
        arrived = {found.guid for found in recent if found.succeeded or found.status_code in REFUSED}
        lost = (each for each in reversed(recent) if each.guid not in arrived)
        missed = list({each.guid: each for each in lost if wanted(each.event, each.action)}.values())
        still_down = missed and recent[0].guid not in arrived
        resent = 0
        for delivery in missed[:MAX_WHILE_DOWN] if still_down else missed:
            with suppress(Rejected, NotFound):  # It has just become too old.
                self._api.post(f"/app/hook/deliveries/{delivery.id}/attempts")
                resent += 1
        return resent

    def _lister(self, installation: int) -> Api:
        if installation not in self._listers:
            self._listers[installation] = self._installation_api(installation, {"permissions": LISTING})
        return self._listers[installation]

    def _installation_api(self, installation: int, scope: Json) -> Api:
        token = InstallationToken(self._api, self._cache, installation, scope)
        return Api(self._connection, token, self._allowance(installation, 0))

    def _is_installed_on(self, full_name: str) -> bool:
        with suppress(NotFound):
            self.installation_of(full_name)
            return True
        return False

    def _allowance(self, installation: int, repository: int) -> Allowance | None:
        """Answers are kept among their repository's keys, so that they go when it does."""
        if self._shared is None:
            return None
        cache = self._shared.of(installation)
        return Allowance(cache, Sealed(cache, self._secret, f"{repository}:"))


def _own_repository(api: Api, token: InstallationToken, repository: int) -> RepoInfo | None:
    """An old name redirects, unless another repository has taken it."""
    with suppress(Forbidden, NotFound):
        info = RepoInfo.read(api.get(f"/repos/{token.repository}"))
        return info if info.id == repository else None
    return None
