"""One repository as it stands, for code that only reads it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial

from bot.drivers.app.ci import Ci
from bot.drivers.app.services import DAY, MINUTE, Services, now
from bot.drivers.app.signing import SigningClone
from bot.git import BranchBackend, Identity, clone_path
from bot.git.store_backend import BRANCH as STORE
from bot.github import Repo
from bot.kernel.config import PATH, PATHS, Config, find, load_config
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.store import Store
from bot.kernel.signals.matcher import Matcher


class RepoView:
    """Each part is fetched when it is first needed."""

    def __init__(self, services: Services, installation: int, repo: Repo) -> None:
        self.repo, self.info = repo, repo.info
        self.settings, self.secrets = services.settings, services.settings.secrets
        self.cache = services.cache.of(installation)
        self.ci = Ci(repo, self.cache)
        self._app, self._installation = services.app, installation
        self._path = clone_path(self.settings.evo_home, installation, repo.info.id)

    def close(self) -> None:
        if "_local" in vars(self):
            self._local.close()

    @cached_property
    def clone(self) -> SigningClone:
        self._local.sync()
        vars(self).pop("config", None)  # It may have been read before there was a clone.
        return self._local

    @contextmanager
    def fetching(self) -> Iterator[None]:
        """Bring the clone up to date while the block runs. The block may use only the API."""
        with ThreadPoolExecutor(1) as pool:
            fetched = pool.submit(lambda: self.clone)
            yield
            fetched.result()

    @property
    def is_cloned(self) -> bool:
        """Whether this machine holds the repository. If not, only `clone` and a store download it."""
        return "clone" in vars(self) or self._local.has_fetched

    @property
    def heads(self) -> dict[str, str]:
        """Where each branch is."""
        return self.clone.heads if self.is_cloned else self._listed_heads

    @property
    def tip(self) -> str | None:
        """The default branch's head. An empty repository has none."""
        return self.heads.get(self.info.default_branch)

    @cached_property
    def config(self) -> Config:
        key = f"organisation:{self.info.owner}"
        if (shared := self.cache.get(key)) is None:
            shared = self._app.organisation_file(self._installation, self.info.owner, PATH) or ""
            self.cache.set(key, shared, 10 * MINUTE)
        own = self._own_settings(self.tip) if self.tip else None
        return self.settings.applied_to(load_config(own, shared))

    @cached_property
    def own_config(self) -> Config:
        """The repository's settings without its organisation's."""
        return load_config(find(partial(self.clone.read, self.tip)) if self.tip else None)

    def has_public_organisation_settings(self) -> bool:
        shared = self._app.organisation_repo(self._installation, self.info.owner)
        return shared is not None and not shared.info.private

    @cached_property
    def author(self) -> Identity:
        return Identity(self._app.identity.login, self._app.identity.email)

    @property
    def login(self) -> str:
        return self.author.name

    @cached_property
    def memory(self) -> Memory:
        return self._store.read()

    @property
    def matchers(self) -> tuple[Matcher, ...]:
        return (*self.config.matchers, *self.memory.genome.matchers)

    def key(self, name: str) -> str:
        """A key in `cache` that belongs to this repository."""
        return f"{self.info.id}:{name}"

    def _own_settings(self, tip: str) -> str | None:
        if self.is_cloned:
            return find(partial(self.clone.read, tip))
        commit, text = self.cache.get(self.key("settings"), (None, None))
        if commit != tip:
            text = find(lambda path: self.repo.file(path, tip) if path in PATHS else None)
        self.cache.set(self.key("settings"), (tip, text), 3 * DAY)
        return text if isinstance(text, str) else None

    @cached_property
    def _local(self) -> SigningClone:
        return SigningClone(self._path, self.repo)

    @cached_property
    def _listed_heads(self) -> dict[str, str]:
        return self._local.list_heads()

    @cached_property
    def _store(self) -> Store:
        clone = self.clone if STORE in self.heads else self._local
        return Store(BranchBackend(clone, self.author), now, self._path / "derived", guarded=True)
