"""RQ's forking worker, set up to run Evo's jobs and nothing else."""

import logging
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count

import rq
from redis import Redis, RedisError
from redis.client import Pipeline
from rq import worker_registration
from rq.executions import Execution
from rq.job import Job as RQJob
from rq.serializers import JSONSerializer

from bot.queue import Jobs
from bot.queue.jobs import HEARTBEAT_SECONDS
from bot.queue.queues import NAMES, FairQueue
from bot.worker.attempt import Handler, attempt
from bot.worker.supervisor import end_with_parent

log = logging.getLogger(__name__)

WORKER_TTL = 20
"""RQ waits for a job 15 seconds less than this, and then sends a heartbeat."""


def work(jobs: Jobs, handler: Handler, redact: Callable[[str], str]) -> None:
    """Run jobs until asked to stop. If Redis is lost, the supervisor starts another worker, which waits."""
    worker = os.getpid()

    def perform(stored: RQJob) -> None:
        end_with_parent(worker, signal.SIGKILL)  # With no worker's heartbeat, the job is handed on.
        attempt(stored, handler, jobs, redact)

    # `attempt` logs a job's exception itself.
    logging.getLogger("rq.worker").addFilter(lambda record: not hasattr(record, "job_id"))
    await_redis(jobs.redis)
    # RQ lengthens the timeout of new connections only, and this one's would end each wait for a job.
    jobs.redis.connection_pool.disconnect()
    jobs.redis.connection_pool.reset()
    try:
        Worker(
            NAMES,
            connection=jobs.redis,
            job_class=job_class(perform),
            queue_class=FairQueue,
            serializer=JSONSerializer,
            worker_ttl=WORKER_TTL,
            job_monitoring_interval=1,
        ).work(logging_level="WARNING")
    except RedisError as error:
        log.warning("a worker lost Redis: %s", error)


def job_class(perform: Callable[[RQJob], None]) -> type[RQJob]:
    """Jobs that always call `perform`, so that whoever can write to Redis still cannot name code to run."""

    class FixedJob(RQJob):
        success_callback = failure_callback = stopped_callback = None

        def perform(self) -> None:
            perform(self)

        def send_webhooks(self, *_: object, **__: object) -> None:
            """Nor can they name an address to call."""

    return FixedJob


class Worker(rq.Worker):
    """RQ's worker, made to stop promptly and to outlive a restart or a wipe of Redis."""

    def subscribe(self) -> None:
        """Listen for none of RQ's remote commands. Their thread can hold up a stop for a minute."""

    def get_heartbeat_ttl(self, job: RQJob, working_time: float = 0) -> int:
        """RQ would let a dead worker hold its repository for over a minute."""
        return HEARTBEAT_SECONDS

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        if pipeline is None and not self.connection.sismember(self.redis_workers_keys, self.key):
            self.connection.hset(self.key, mapping=self.serialize())
            worker_registration.register(self)
        super().heartbeat(timeout, pipeline)

    def maintain_heartbeats(self, job: RQJob, execution: Execution) -> None:
        with suppress(RedisError):  # While Redis is away, nobody else can take the repository either.
            if not RQJob.exists(job.id, self.connection):  # A wipe has freed its repository.
                self.kill_horse()
            super().maintain_heartbeats(job, execution)


def await_redis(redis: Redis) -> None:
    for tries in count():
        try:
            redis.ping()
        except RedisError as error:
            if tries % 120 == 0:
                log.warning("waiting for Redis: %s", error)
            time.sleep(0.25)
        else:
            return
