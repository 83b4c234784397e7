"""One repository as it stands, for code that only reads it."""

from functools import cache, cached_property, partial

from bot.drivers.app.services import MINUTE, Services, now
from bot.drivers.app.signing import SigningClone
from bot.git import BranchBackend, Clone, Identity, clone_path
from bot.github import Repo
from bot.kernel.config import PATH, Config, find, load_config
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.store import Store
from bot.kernel.signals.matcher import Matcher


class RepoView:
    """Each part is fetched when it is first needed."""

    def __init__(self, services: Services, installation: int, repo: Repo) -> None:
        self.repo, self.info = repo, repo.info
        self.settings, self.secrets = services.settings, services.settings.secrets
        self.cache = services.cache.of(installation)
        self.checks = cache(repo.checks)
        """What CI says of a commit. A job asks once, since any news brings another job."""
        self._app, self._installation = services.app, installation
        self._path = clone_path(self.settings.evo_home, installation, repo.info.id)

    def close(self) -> None:
        if "clone" in vars(self):
            self.clone.close()

    @cached_property
    def clone(self) -> Clone:
        clone = SigningClone(self._path, self.repo)
        clone.sync()
        return clone

    @property
    def tip(self) -> str | None:
        """The default branch's head. An empty repository has none."""
        return self.clone.heads.get(self.info.default_branch)

    @cached_property
    def config(self) -> Config:
        key = f"organisation:{self.info.owner}"
        if (shared := self.cache.get(key)) is None:
            shared = self._app.organisation_file(self._installation, self.info.owner, PATH) or ""
            self.cache.set(key, shared, 10 * MINUTE)
        own = find(partial(self.clone.read, self.tip)) if self.tip else None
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

    @cached_property
    def _store(self) -> Store:
        return Store(BranchBackend(self.clone, self.author), now, self._path / "derived", guarded=True)
