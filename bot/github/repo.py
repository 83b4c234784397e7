"""One repository, through a token that an App or a person holds."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from urllib.parse import quote

from bot.github.actions import Actions
from bot.github.api import PUBLIC_API, Api, Connection, Credentials, RateLimit
from bot.github.branches import Branches
from bot.github.checks import Checks, Run
from bot.github.errors import NotFound, Rejected, TooLarge, Unavailable
from bot.github.issues import Comments, Issues
from bot.github.pulls import Pulls
from bot.github.values import RepoInfo
from bot.kernel.change import decode
from bot.kernel.errors import EvoError

LEVELS = ("", "read", "write", "admin")
OWNER = re.compile(r"\w[\w-]*", re.ASCII)
FULL_NAME = re.compile(rf"{OWNER.pattern}/(?!\.\.?$)[\w.-]+", re.ASCII)


def grants(permissions: Mapping[str, str], name: str, level: str) -> bool:
    return permissions.get(name) in LEVELS[LEVELS.index(level) :]


def checked_name(typed: str) -> str:
    if not FULL_NAME.fullmatch(full_name := typed.strip()):
        raise EvoError(f"{typed!r} is not a repository's name: write it as OWNER/NAME")
    return full_name


class Repo:
    def __init__(self, api: Api, info: RepoInfo, permissions: Mapping[str, str]) -> None:
        self._api = api
        self._path = f"/repos/{info.full_name}"
        self.info = info
        self.permissions = permissions
        self.pulls = Pulls(api, info)
        self.issues = Issues(api, info)
        self.comments = Comments(api, info)
        self.actions = Actions(api, info)
        self.branches = Branches(api, info)

    @property
    def token(self) -> str:
        """For git. Ask again for each command: an App's token is renewed before it expires."""
        return self._api.credentials.token()

    @property
    def has_young_token(self) -> bool:
        """While it has, a refusal may only mean that GitHub's servers do not all know the token yet."""
        return self._api.credentials.is_young

    @property
    def rate_limit(self) -> RateLimit | None:
        """As of the last answer. `None` where GitHub sets no limit."""
        return self._api.rate_limit

    def can(self, permission: str, level: str = "write") -> bool:
        """Whether the installation has accepted that permission. A personal token reports none."""
        return grants(self.permissions, permission, level)

    def checks(self, sha: str, runs: Sequence[Run] | None = None, *, statuses: bool = True) -> Checks:
        """What CI says of a commit, without the workflow runs that are no tests of it."""
        checks = self.actions.checks(sha, runs, statuses=statuses)
        return checks.where(lambda run: run.is_test(self.info.default_branch))

    def file(self, path: str, ref: str | None = None) -> str | None:
        """A file's text, by default on the default branch."""
        try:
            found = self._api.get(f"{self._path}/contents/{quote(path)}", ref=ref)
        except NotFound:
            return None
        if not isinstance(found, dict) or found["type"] != "file":
            return None
        if found["encoding"] != "base64":
            raise TooLarge(f"{path} in {self.info.full_name} is larger than 1 MB")
        return decode(base64.b64decode(found["content"]))

    def paths(self) -> list[str]:
        """Every file of the default branch. Unlike a 404 for one of them, this shows what is absent."""
        try:
            tree = self._api.get(f"{self._path}/git/trees/{quote(self.info.default_branch)}", recursive=1)
        except Rejected:  # The repository is empty.
            return []
        except NotFound as error:
            if self.has_young_token:
                raise Unavailable(f"GitHub may not know the new token yet. {error}") from error
            return []
        return [entry["path"] for entry in tree["tree"] if entry["type"] == "blob"]

    def listed_file(self, path: str) -> str:
        """The text of one of the `paths`."""
        if (text := self.file(path)) is None:
            raise Unavailable(f"GitHub lists {path} in {self.info.full_name}, but did not serve it")
        return text

    def may_write(self, login: str) -> bool:
        if not login:
            return False
        try:
            answer = self._api.get(f"{self._path}/collaborators/{quote(login, safe='')}/permission")
        except NotFound:
            return False
        return answer["permission"] in ("admin", "write")


class Person:
    """GitHub through a personal token."""

    def __init__(self, token: str, api_url: str = PUBLIC_API) -> None:
        if not re.fullmatch(r"[!-~]*", token := token.strip()):
            raise EvoError("The GitHub token holds spaces or characters that no token has")
        self._api = Api(Connection(api_url), Credentials(token))

    def repo(self, full_name: str) -> Repo:
        full_name = checked_name(full_name)
        try:
            return Repo(self._api, RepoInfo.read(self._api.get(f"/repos/{full_name}")), {})
        except NotFound:
            raise NotFound(f"{full_name} does not exist, or the token cannot see it") from None

    def repositories(self, owner: str) -> list[RepoInfo]:
        """Those of an organisation or a user that the token can see."""
        if not OWNER.fullmatch(owner := owner.strip()):
            raise EvoError(f"{owner!r} is not the name of a user or an organisation")
        with suppress(NotFound):
            return self._list(f"/orgs/{owner}/repos")
        try:
            public = self._list(f"/users/{owner}/repos")
        except NotFound:
            raise NotFound(f"GitHub has no user or organisation named {owner}") from None
        return public + [info for info in self._private() if info.owner.lower() == owner.lower()]

    def _private(self) -> Iterator[RepoInfo]:
        if self._api.credentials.token():
            yield from (info for info in self._list("/user/repos", visibility="private") if info.private)

    def _list(self, path: str, **query: str) -> list[RepoInfo]:
        return list(map(RepoInfo.read, self._api.pages(path, **query)))
