"""How many jobs run before an urgent one, with Evo's additions to RQ and without them.

    python -m benchmarks.queue_order [--burst 1000]

One installation has queued a burst of jobs, one in each repository. Needs redis-server.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import rq
from rq.rate_limit import RateLimitRegistry
from rq.serializers import JSONSerializer

from bot.queue import Job, Jobs, Priority, connect
from bot.queue.jobs import job_of
from bot.queue.queues import FairQueue
from bot.worker.redis_server import private_redis
from bot.worker.supervisor import Supervisor


@contextmanager
def plain_rq() -> Iterator[None]:
    with (
        patch.object(Jobs, "prioritise"),
        patch("bot.queue.jobs.BURST", float("inf")),
        patch.object(FairQueue, "dequeue_any", rq.Queue.dequeue_any),
    ):
        yield


def jobs_ahead(jobs: Jobs, burst: int, priority: Priority, late: Job) -> int:
    jobs.redis.flushall()
    for repository in range(1, burst + 1):
        jobs.put(Job("burst", 1, repository, {}, priority))
    jobs.put(late)
    ahead, queues = 0, jobs.queues.values()
    while found := FairQueue.dequeue_any(queues, None, connection=jobs.redis, serializer=JSONSerializer):
        if job_of(found[0]) == late:
            break
        RateLimitRegistry.from_job(found[0]).release_and_enqueue(found[0].id)
        ahead += 1
    return ahead


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--burst", type=int, default=1000)
    burst, red = parser.parse_args().burst, Priority.RED_DEFAULT_BRANCH
    situations = {
        "a red build in a repository of the burst": (Priority.BACKGROUND, Job("late", 1, burst, {}, red)),
        "another installation's red build": (red, Job("late", 2, burst + 1, {}, red)),
        "another installation's command": (red, Job("late", 2, burst + 1, {}, Priority.COMMAND)),
    }
    with TemporaryDirectory() as home, private_redis(Path(home), Supervisor()) as url:
        for name, (priority, late) in situations.items():
            for label, setting in (("RQ alone", plain_rq), ("Evo", nullcontext)):
                with setting():
                    print(f"{name}, {label}: {jobs_ahead(Jobs(connect(url)), burst, priority, late)}")


if __name__ == "__main__":
    main()
