"""What a job works with: the deployment's services, and one repository as it stands."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Self, TypeVar

from redis import Redis

from bot.drivers.app.signing import SigningClone
from bot.git import BranchBackend, Clone, Identity, clone_path
from bot.git.store_backend import BRANCH
from bot.github import App, Repo
from bot.kernel.config import PATH, Config, load_config
from bot.kernel.memory.events import Event
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.store import Draft, Store
from bot.kernel.signals.matcher import Matcher
from bot.queue import Cache, Job, Jobs, Metrics, Priority
from bot.settings import Settings

MINUTE, HOUR, DAY = 60, 3600, 86_400

T = TypeVar("T")


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Services:
    settings: Settings
    app: App
    jobs: Jobs
    cache: Cache
    metrics: Metrics

    @classmethod
    def of(cls, settings: Settings, redis: Redis) -> Self:
        cache = Cache(redis)
        app = App(settings.app_id or 0, settings.private_key, settings.github_api_url, cache)
        return cls(settings, app, Jobs(redis), cache, Metrics(redis))


class Context:
    """Each part is fetched when it is first needed. Use it in a `with` block."""

    def __init__(self, services: Services, installation: int, repo: Repo) -> None:
        self.services, self.installation, self.repo = services, installation, repo
        self.settings, self.info = services.settings, repo.info
        self.secrets = services.settings.secrets
        self.cache = services.cache.of(installation)
        self.wrote = False
        self.others: dict[int, Context] = {}
        """The installation's other repositories that this job has opened to read."""
        self._path = clone_path(self.settings.evo_home, installation, repo.info.id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in (self, *self.others.values()):
            if "clone" in vars(each):
                each.clone.close()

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
            shared = self.services.app.organisation_file(self.installation, self.info.owner, PATH) or ""
            self.cache.set(key, shared, 10 * MINUTE)
        return load_config(self.clone.read(self.tip, PATH) if self.tip else None, shared)

    @cached_property
    def author(self) -> Identity:
        identity = self.services.app.identity
        return Identity(identity.login, identity.email)

    @property
    def login(self) -> str:
        return self.author.name

    @cached_property
    def store(self) -> Store:
        return Store(BranchBackend(self.clone, self.author), now, self._path / "derived", guarded=True)

    @cached_property
    def memory(self) -> Memory:
        return self.store.read()

    @property
    def matchers(self) -> tuple[Matcher, ...]:
        return (*self.config.matchers, *self.memory.genome.matchers)

    def write(self, message: str, decide: Callable[[Draft], T]) -> T:
        before = self.clone.heads.get(BRANCH)
        result = self.store.write(message, decide)
        self.memory = self.store.read()
        self.wrote |= self.clone.heads.get(BRANCH) != before
        return result

    def record(self, message: str, *events: Event) -> None:
        self.write(message, lambda draft: draft.record(*events))

    def key(self, name: str) -> str:
        """A key in `scratch` that belongs to this repository."""
        return f"{self.info.id}:{name}"

    def enqueue(self, kind: str, priority: Priority, delay: float = 0, **args: Any) -> None:
        self.services.jobs.put(Job(kind, self.installation, self.info.id, args, priority), delay)
