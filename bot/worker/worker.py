"""An RQ worker that takes its jobs from Evo's schedule.

RQ forks, times and watches each job. Its own queues cannot collapse twins, share turns between
installations or pass over a locked repository, so they stay empty. A worker that loses Redis ends, and
the one that the supervisor starts in its place waits for Redis to return.
"""

import logging
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from types import FrameType
from typing import Any, cast

import rq
from redis import Redis, RedisError
from rq.executions import Execution
from rq.job import Job as RQJob
from rq.serializers import JSONSerializer
from rq.worker import WorkerStatus

from bot.queue import Cache, Job, Jobs, Metrics
from bot.queue.jobs import LEASE_SECONDS, Run
from bot.worker.attempt import Handler, attempt
from bot.worker.supervisor import end_with_parent

log = logging.getLogger(__name__)

TICK = Job("tick", 0, 0)
TIMEOUT_SECONDS = 2 * 3600


class _Task(RQJob):
    """Reaches the job's process through the fork, so nothing in Redis names code to run."""

    run: Run
    work: Callable[[], None]

    def perform(self) -> None:
        self.work()


class Worker(rq.Worker):
    def __init__(
        self,
        redis: Redis,
        handler: Handler,
        *,
        redact: Callable[[str], str],
        sweep_seconds: float,
        jobs: Jobs | None = None,
    ) -> None:
        self._jobs = jobs or Jobs(redis)
        self._sweep_seconds = sweep_seconds
        self._attempt = partial(
            attempt, handler=handler, jobs=self._jobs, metrics=Metrics(redis), redact=redact
        )
        _await(redis)
        super().__init__(
            "evo",
            connection=redis,
            job_class=_Task,
            serializer=JSONSerializer,
            worker_ttl=int(LEASE_SECONDS),
            job_monitoring_interval=max(1, int(self._jobs.lease / 5)),
        )

    def bootstrap(self, *_: Any) -> None:
        """Unlike RQ's, adds no log handler and starts no thread, which a fork could deadlock."""
        self.log.setLevel(logging.WARNING)  # Or it calls each job a success, even one that will be retried.
        self.register_birth()  # type: ignore[no-untyped-call]
        Cache(self.connection).delete("tick")

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        """Stops between jobs. RQ would raise here, and could drop a job that was just taken."""
        self._stop_requested = True

    def dequeue_job_and_maintain_ttl(self, *_: Any) -> tuple[RQJob, rq.Queue] | None:
        self.set_state(WorkerStatus.IDLE)
        while not self._stop_requested:
            self.heartbeat()
            self._jobs.attend(self.name)
            self._tick()
            if run := self._jobs.take(wait=True):
                return self._task(run), self.queues[0]
        return None

    def main_work_horse(self, job: RQJob, queue: rq.Queue) -> None:
        # Only the worker renews the lock, so a job must not outlive it.
        end_with_parent(cast(int, self.pid), signal.SIGKILL)
        super().main_work_horse(job, queue)

    def maintain_heartbeats(self, job: RQJob, execution: Execution) -> None:
        with suppress(RedisError):  # While Redis is away, nobody else can take the repository either.
            if not self._jobs.renew(cast(_Task, job).run):
                self.kill_horse()
            self._jobs.attend(self.name)
            super().maintain_heartbeats(job, execution)

    def handle_work_horse_killed(self, job: RQJob, *_: Any) -> None:
        self._jobs.fail(cast(_Task, job).run, "its process was killed")

    def _tick(self) -> None:
        """The mark is in Redis, so all workers keep one rhythm, and a wipe brings the next tick at once."""
        if Cache(self.connection).add("tick", True, self._sweep_seconds):
            self._jobs.put(TICK)

    def _task(self, run: Run) -> _Task:
        task = self.queues[0].create_job(
            run.job.kind, job_id=run.id, timeout=TIMEOUT_SECONDS, result_ttl=0, failure_ttl=60
        )
        assert isinstance(task, _Task)
        task.run, task.work = run, partial(self._attempt, run)
        task.save()
        return task


def _await(redis: Redis) -> None:
    for tries in count():
        try:
            redis.ping()
        except RedisError as error:
            if tries % 120 == 0:
                log.warning("waiting for Redis: %s", error)
            time.sleep(0.25)
        else:
            return
