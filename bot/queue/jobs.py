"""Puts jobs on RQ's queues, and reports on them."""

import math
import time
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

import rq
from redis import Redis
from rq.job import Job as RQJob
from rq.job import JobStatus
from rq.rate_limit import RateLimit, RateLimitRegistry
from rq.serializers import JSONSerializer

from bot import logs
from bot.queue.cache import Cache
from bot.queue.job import Job, Priority
from bot.queue.queues import NAMES, open_queues, queue_name

HOUR, DAY = 3600, 86_400
BACKOFF_SECONDS = (1, 4, 15, 60, 240)
TIMEOUT_SECONDS = 2 * HOUR
HEARTBEAT_SECONDS = 15
"""A worker that has been silent for this long counts as dead."""
BURST = 20
"""An installation's jobs of one priority go to the backlog once it has queued this many in a minute."""
WAITING = (JobStatus.QUEUED, JobStatus.RATE_LIMITED)


@dataclass(frozen=True)
class Counts:
    ready: int
    running: int
    delayed: int
    workers: int


@dataclass(frozen=True)
class FailedJob:
    job: Job
    error: str
    tries: int
    at: float


def job_of(stored: RQJob) -> Job:
    key, priority = stored.args
    return Job.from_key(key, Priority(priority))


class Jobs:
    def __init__(self, redis: Redis, backoff: tuple[int, ...] = BACKOFF_SECONDS) -> None:
        self.redis = redis
        self.queues = open_queues(redis)
        self._backoff = backoff

    def put(self, job: Job, delay: float = 0) -> None:
        """Queue a job, unless a twin will run as soon. Ready and delayed twins never absorb each other."""
        due = math.ceil(time.time() + delay) if delay > 0 else 0  # RQ schedules in whole seconds.
        cache = Cache(self.redis, job.installation)
        marker = f"twin:{job.digest}:{job.priority:d}" if due else f"twin:{job.digest}"
        rank = due or int(job.priority)
        twin, twins_rank = cache.get(marker, (None, None))
        if twin and self._field(twin, "status") in ((JobStatus.SCHEDULED,) if due else WAITING):
            if twins_rank <= rank:
                return
            self._delete([twin])
        backlog = cache.hit(f"queued:{job.priority:d}", 60) > BURST
        queue = self.queues[queue_name(job.priority, backlog=backlog)]
        stored = self._create(queue, job)
        if due:
            queue.schedule_job(stored, datetime.fromtimestamp(due, UTC))
        else:
            self.prioritise(queue.enqueue_job(stored))
        cache.set(marker, (stored.id, rank), max(delay, 0) + HOUR)

    def prioritise(self, stored: RQJob) -> None:
        """Keep a job from waiting behind less urgent ones of its repository.

        RQ admits a repository's jobs oldest first. So an urgent job is backdated, and the job that is
        already admitted moves up to the urgent one's queue.
        """
        if stored.get_status(refresh=False) != JobStatus.RATE_LIMITED:
            return
        limit = RateLimitRegistry.from_job(stored)
        head_start = (Priority.BACKGROUND - job_of(stored).priority) * DAY
        pipeline = self.redis.pipeline(transaction=False)
        pipeline.zadd(limit.rate_limited_key, {stored.id: time.time() - head_start}, xx=True)
        pipeline.zrange(limit.allowed_key, 0, -1)
        slower = NAMES[NAMES.index(stored.origin) + 1 :]
        for admitted in map(bytes.decode, pipeline.execute()[-1]):
            is_slower = self._field(admitted, "origin") in slower
            if is_slower and any(self.queues[name].remove(admitted) for name in slower):
                self.queues[stored.origin].push_job_id(admitted)

    def fetch(self, ids: Iterable[str]) -> list[RQJob]:
        """The jobs with those ids that still exist."""
        return list(filter(None, RQJob.fetch_many(ids, self.redis, JSONSerializer)))

    def counts(self) -> Counts:
        queues, alive = self.queues.values(), time.time() - HEARTBEAT_SECONDS
        held_back = sum(limit.get_rate_limited_job_count() for limit in RateLimitRegistry.all(self.redis))
        heartbeats = [worker.last_heartbeat for worker in rq.Worker.all(self.redis)]
        return Counts(
            ready=held_back + sum(queue.count for queue in queues),
            running=sum(queue.started_job_registry.get_job_count(cleanup=False) for queue in queues),
            delayed=sum(queue.scheduled_job_registry.get_job_count(cleanup=False) for queue in queues),
            workers=sum(beat.timestamp() > alive for beat in heartbeats if beat),
        )

    def idle(self, soon: float = 3) -> bool:
        """Whether no job is ready, running, or due within `soon` seconds."""
        limits = RateLimitRegistry.all(self.redis)
        snapshot = self.redis.pipeline()
        snapshot.smembers(RateLimitRegistry.rl_keys_key)
        for limit in limits:
            snapshot.exists(limit.allowed_key, limit.rate_limited_key)
        for queue in self.queues.values():
            snapshot.zcount(queue.scheduled_job_registry.key, 0, math.ceil(time.time() + soon))
        keys, *busy = snapshot.execute()
        return not any(busy) and keys <= {limit.key.encode() for limit in limits}

    def failed(self) -> list[FailedJob]:
        """The jobs that used up their tries, newest first. Twins are listed once."""
        newest: dict[str, FailedJob] = {}
        for failure in sorted(map(_failure, self.fetch(self._failed_ids())), key=lambda each: -each.at):
            newest.setdefault(failure.job.key, failure)
        return list(newest.values())

    def forget_failures(self, installation: int, job: Job | None = None) -> None:
        """Remove the failed twins of `job`, or without one all of the installation's failed jobs."""
        prefix = f"{installation}-{job.digest if job else ''}"
        self._delete([name for name in self._failed_ids() if name.startswith(prefix)])

    def _create(self, queue: rq.Queue, job: Job) -> RQJob:
        return queue.create_job(
            f"evo.{job.kind}",
            args=(job.key, int(job.priority)),
            job_id=f"{job.installation}-{job.digest}-{uuid.uuid4().hex[:12]}",
            description=f"{job.kind} in installation {job.installation}, repository {job.repository}",
            meta={"delivery": logs.context().get("delivery", ""), "tries": len(self._backoff) + 1},
            rate_limit=RateLimit(f"repository-{job.repository}" if job.repository else job.digest, 1),
            retry=rq.Retry(len(self._backoff), self._backoff) if self._backoff else None,
            timeout=TIMEOUT_SECONDS,
            result_ttl=0,
            failure_ttl=7 * DAY,
        )

    def _field(self, job_id: str, name: str) -> str | None:
        """Much cheaper than fetching the job, which matters while GitHub waits for an answer."""
        value = self.redis.hget(RQJob.key_for(job_id), name)
        return value.decode() if isinstance(value, bytes) else None

    def _delete(self, ids: list[str]) -> None:
        for stored in self.fetch(ids):
            stored.delete()

    def _failed_ids(self) -> Iterator[str]:
        pipeline = self.redis.pipeline()
        for queue in self.queues.values():
            pipeline.zrange(queue.failed_job_registry.key, 0, -1)
        return (name.decode() for names in pipeline.execute() for name in names)


def _failure(stored: RQJob) -> FailedJob:
    error = stored.meta.get("error", "its process was killed")
    at = stored.ended_at or stored.created_at
    return FailedJob(job_of(stored), error, stored.meta["tries"], at.timestamp())
