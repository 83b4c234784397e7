"""Runs one job, and logs and counts how it went."""

import logging
import time
from collections.abc import Callable

from rq.job import Job as RQJob

from bot import logs
from bot.kernel.errors import EvoError
from bot.queue import Job, Jobs, Later, Metrics
from bot.queue.jobs import job_of

log = logging.getLogger(__name__)

Handler = Callable[[Job], None]


class JobFailed(Exception):
    """Tells RQ to try again. RQ stores the exception, so this one holds only the redacted reason."""


def attempt(stored: RQJob, handler: Handler, jobs: Jobs, redact: Callable[[str], str]) -> None:
    job, started, metrics = job_of(stored), time.monotonic(), Metrics(jobs.redis)
    if stored.enqueued_at:
        metrics.observe("job_wait", max(0, time.time() - stored.enqueued_at.timestamp()))
    outcome = "done"
    with logs.scope(job=job.kind, installation=job.installation, repository=job.repository):
        if delivery := stored.meta.get("delivery"):
            logs.bind(delivery=delivery)
        try:
            handler(job)
        except Later as later:
            outcome = "postponed"
            jobs.put(job, later.seconds)
            log.info("job postponed by %.0f s: %s", later.seconds, later.reason)
        except Exception as error:
            outcome = "retried" if stored.should_retry else "failed"
            expected = isinstance(error, EvoError)
            reason = redact(str(error) if expected else f"{type(error).__name__}: {error}")
            level = logging.WARNING if stored.should_retry else logging.ERROR
            log.log(level, "job %s: %s", outcome, reason, exc_info=not expected)
            stored.meta["error"] = " ".join(reason.split())[:500]
            stored.save_meta()
            raise JobFailed(stored.meta["error"]) from None
        else:
            jobs.forget_failures(job.installation, job)
            log.info("job done in %.3f s", time.monotonic() - started)
        finally:
            metrics.count("jobs", kind=job.kind, outcome=outcome)
            metrics.observe("job", time.monotonic() - started, kind=job.kind)
