"""The GitHub App itself: who it is, where it is installed, and what it failed to receive."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import islice, takewhile
from urllib.parse import quote, urlsplit

from bot.github.api import PUBLIC_API, Api, Connection, web_url
from bot.github.credentials import AppKey, InstallationToken, Sealed, TokenCache
from bot.github.errors import NotFound, Rejected
from bot.github.repo import Repo
from bot.github.values import Delivery, Identity, Installation, Registration, RepoInfo

DAY = 86_400
RESEND_WINDOW = timedelta(days=3)
MAX_SCANNED = 10_000
MAX_WHILE_DOWN = 100
REFUSED = (400, 413)
"""The server saw such a delivery, and would refuse it again."""


class App:
    """Makes no request until it is used. Give each process its own, and all of them one cache."""

    def __init__(
        self, app_id: int | str, private_key: str, api_url: str = PUBLIC_API, cache: TokenCache | None = None
    ) -> None:
        self._connection = Connection(api_url)
        self._api = Api(self._connection, AppKey(str(app_id), private_key))
        self._cache = Sealed(cache, f"{api_url} {app_id} {private_key}")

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

    def repo(self, installation: int, repository: int) -> Repo:
        """Raises `NotFound` once the App has lost it, and `Forbidden` while the installation is suspended."""
        try:
            token = InstallationToken(self._api, self._cache, installation, repository)
            api = Api(self._connection, token)
            return Repo(api, RepoInfo.read(api.get(f"/repositories/{repository}")), token.permissions)
        except Rejected as error:
            raise NotFound(f"Installation {installation} does not include repository {repository}") from error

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
            return None
        try:
            return self.repo(installation, info.id)
        except NotFound:
            return Repo(lister, info, {})

    def organisation_file(self, installation: int, owner: str, path: str) -> str | None:
        """A file of the owner's `.github` repository. A `.yml` file is also found as `.yaml`."""
        if not (repo := self.organisation_repo(installation, owner)):
            return None
        text = repo.file(path)
        return repo.file(path.replace(".yml", ".yaml")) if text is None else text

    def webhook_url(self) -> str:
        return str(self._api.get("/app/hook/config").get("url") or "")

    def set_webhook_secret(self, secret: str) -> None:
        self._api.patch("/app/hook/config", secret=secret)

    def deliveries(self) -> Iterator[Delivery]:
        """Newest first."""
        return map(Delivery.read, self._api.pages("/app/hook/deliveries"))

    def resend_missed(self, since: datetime | None = None) -> int:
        """Asks again for deliveries that never arrived, oldest first, and returns how many.

        It looks back to `since`, and beyond to the start of an outage that was under way then.
        """
        oldest = datetime.now(UTC) - RESEND_WINDOW

        def in_reach(found: Delivery) -> bool:
            return found.at >= oldest and not (since and found.at < since and found.succeeded)

        recent = list(takewhile(in_reach, islice(self.deliveries(), MAX_SCANNED)))
        arrived = {found.guid for found in recent if found.succeeded or found.status_code in REFUSED}
        missed = list({found.guid: found for found in reversed(recent) if found.guid not in arrived}.values())
        still_down = recent and recent[0].guid not in arrived
        resent = 0
        for delivery in missed[:MAX_WHILE_DOWN] if still_down else missed:
            with suppress(Rejected, NotFound):  # It has just become too old.
                self._api.post(f"/app/hook/deliveries/{delivery.id}/attempts")
                resent += 1
        return resent

    def _lister(self, installation: int) -> Api:
        return Api(self._connection, InstallationToken(self._api, self._cache, installation, None))
