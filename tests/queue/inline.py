"""Runs queued jobs in the test's own process, through RQ's worker."""

from rq import SimpleWorker
from rq.serializers import JSONSerializer

from bot.kernel.errors import EvoError
from bot.queue import Jobs
from bot.queue.queues import NAMES
from bot.worker.attempt import attempt
from bot.worker.worker import job_class


def run_next(jobs, handler=lambda job: None, queue_class=None):
    """The job that ran, or None if none is ready."""
    ran = []

    def handle(job):
        ran.append(job)
        handler(job)

    worker = SimpleWorker(
        NAMES,
        connection=jobs.redis,
        serializer=JSONSerializer,
        job_class=job_class(lambda stored: attempt(stored, handle, jobs, str)),
        queue_class=queue_class,
    )
    options = {"connection": jobs.redis, "job_class": worker.job_class, "serializer": JSONSerializer}
    if found := worker.queue_class.dequeue_any(worker.queues, None, **options):
        worker.execute_job(*found)
    return ran[0] if ran else None


def drain(jobs, handler=lambda job: None):
    return list(iter(lambda: run_next(jobs, handler), None))


def fail(redis, job, error):
    """Leaves the job among the failed ones."""

    def raising(_):
        raise EvoError(error)

    jobs = Jobs(redis, backoff=())
    jobs.put(job)
    drain(jobs, raising)
