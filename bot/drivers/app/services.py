"""What every job of a deployment shares: its settings, GitHub, the queue and the clock."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from redis import Redis

from bot.github import App
from bot.queue import Cache, Jobs, Metrics
from bot.settings import Settings

MINUTE, HOUR, DAY = 60, 3600, 86_400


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
