import hashlib
import time
from dataclasses import dataclass
from typing import cast

from redis import Redis

from bot.queue.cache import Cache
from bot.queue.job import Job

INDEX = "evo:queue:failed"
KEPT = 200
KEPT_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class FailedJob:
    job: Job
    error: str
    tries: int
    at: float


class Failures:
    """Jobs that used up their tries. One stays listed for a week, or until a twin succeeds."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def count(self, job: Job) -> int:
        """Notes one more failure in a row. Twins share the count, so fresh hints cannot hide a fault."""
        pipeline = self._redis.pipeline()
        pipeline.incr(_tries(job))
        pipeline.expire(_tries(job), 24 * 3600)
        return int(pipeline.execute()[0])

    def record(self, job: Job, error: str, tries: int) -> None:
        # A job and its error may quote a private repository, so they live and go with their installation.
        details, at = [job.key, error, tries], time.time()
        Cache(self._redis, job.installation).set(f"failed:{_name(job)}", details, KEPT_SECONDS)
        pipeline = self._redis.pipeline()
        pipeline.delete(_tries(job))
        pipeline.zadd(INDEX, {_name(job): at})
        pipeline.zremrangebyrank(INDEX, 0, -KEPT - 1)
        pipeline.execute()

    def forget(self, job: Job) -> None:
        pipeline = self._redis.pipeline()
        pipeline.delete(_tries(job))
        pipeline.zrem(INDEX, _name(job))
        pipeline.execute()

    def newest(self) -> list[FailedJob]:
        found = []
        for name, at in cast(list[tuple[bytes, float]], self._redis.zrevrange(INDEX, 0, -1, withscores=True)):
            cache = Cache(self._redis, int(name.partition(b":")[0]))
            if details := cache.get(f"failed:{name.decode()}"):
                key, error, tries = details
                found.append(FailedJob(Job.from_key(key), error, tries, at))
        return found


def _name(job: Job) -> str:
    return f"{job.installation}:{hashlib.sha256(job.key.encode()).hexdigest()[:32]}"


def _tries(job: Job) -> str:
    return f"evo:queue:tries:{_name(job)}"
