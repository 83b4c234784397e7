"""Queues what is due, and recovers lost jobs. Each worker machine runs one, and any one is enough."""

import logging
import time
from contextlib import suppress

from redis import RedisError
from rq.job import JobStatus
from rq.rate_limit import RateLimitRegistry
from rq.scheduler import RQScheduler
from rq.serializers import JSONSerializer

from bot.queue import Cache, Job, Jobs
from bot.queue.queues import NAMES
from bot.worker.worker import await_redis

log = logging.getLogger(__name__)

TICK = Job("tick", 0, 0)
POLL_SECONDS, RECOVER_SECONDS = 0.25, 5


def run(jobs: Jobs, sweep_seconds: float) -> None:
    cache, scheduler, recover_at = Cache(jobs.redis), Scheduler(jobs), 0.0
    await_redis(jobs.redis)
    cache.delete("tick")
    while True:
        with suppress(RedisError):
            # The mark is in Redis, so all machines keep one rhythm, and a wipe brings a tick at once.
            if cache.add("tick", True, sweep_seconds):
                jobs.put(TICK)
            scheduler.queue_due_jobs()
            if time.monotonic() >= recover_at:
                scheduler.recover()
                recover_at = time.monotonic() + RECOVER_SECONDS
        time.sleep(POLL_SECONDS)
        await_redis(jobs.redis)


class Scheduler:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._queues = jobs, list(jobs.queues.values())
        self._rq = RQScheduler(NAMES, jobs.redis, logging_level=logging.WARNING, serializer=JSONSerializer)
        self._missing: set[str] = set()

    def queue_due_jobs(self) -> None:
        """Run RQ's scheduler once. Its lock is given back, so a machine that dies delays no other."""
        due = [name for queue in self._queues for name in queue.scheduled_job_registry.get_jobs_to_schedule()]
        if not due:
            return
        try:
            self._rq.acquire_locks()
            self._rq.enqueue_scheduled_jobs()
        finally:
            self._rq.release_locks()
        for stored in self._jobs.fetch(due):
            self._jobs.prioritise(stored)

    def recover(self) -> None:
        """Free every repository that is held by a job which nobody will finish."""
        for queue in self._queues:
            if queue.started_job_registry.get_expired_job_ids():
                log.warning("a worker stopped answering in the middle of a job")
                queue.started_job_registry.cleanup()
        admitted: set[str] = set()
        for limit in RateLimitRegistry.all(self._jobs.redis):
            limit.cleanup()
            admitted.update(limit.get_allowed_job_ids())
        self._requeue_lost(admitted)

    def _requeue_lost(self, admitted: set[str]) -> None:
        """RQ loses a job if Redis's reply never reaches the worker that took it.

        Any job is briefly in no list while it changes hands, so only one that is missing twice is lost.
        """
        missing = admitted.difference(
            *(queue.get_job_ids() for queue in self._queues),
            *(queue.started_job_registry.get_job_ids(cleanup=False) for queue in self._queues),
        )
        lost, self._missing = missing & self._missing, missing - self._missing
        for stored in self._jobs.fetch(lost):
            if Cache(self._jobs.redis).add(f"requeued:{stored.id}", True, 2 * RECOVER_SECONDS):
                log.warning("a job was lost on its way to a worker, and is queued again")
                stored.set_status(JobStatus.QUEUED)
                self._jobs.queues[stored.origin].push_job_id(stored.id, at_front=True)
