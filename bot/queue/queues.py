"""RQ's queues: two for each priority, and the order in which workers read them."""

from collections.abc import Iterable
from itertools import count
from typing import Any, ClassVar

import rq
from redis import Redis
from rq.job import Job as RQJob
from rq.serializers import JSONSerializer

from bot.queue.job import Priority

ROTATE_EVERY = 4


def queue_name(priority: Priority, *, backlog: bool = False) -> str:
    """A backlog takes the rest of an installation's burst, so that other installations pass it."""
    return priority.name.lower().replace("_", "-") + ("-backlog" if backlog else "")


NAMES = [queue_name(priority, backlog=backlog) for priority in Priority for backlog in (False, True)]


def open_queues(redis: Redis) -> dict[str, rq.Queue]:
    """Every queue by name, most urgent first."""
    return {name: rq.Queue(name, connection=redis, serializer=JSONSerializer) for name in NAMES}


class FairQueue(rq.Queue):
    """Takes the most urgent job, but every fourth one from the next queue in rotation, so none starves."""

    _taken = count(1)
    _next_in_rotation: ClassVar[int] = 0

    @classmethod
    def dequeue_any(
        cls, queues: Iterable[rq.Queue], *args: Any, **options: Any
    ) -> tuple[RQJob, rq.Queue] | None:
        ordered, rotating = list(queues), next(cls._taken) % ROTATE_EVERY == 0
        start = cls._next_in_rotation if rotating else 0
        found = super().dequeue_any(ordered[start:] + ordered[:start], *args, **options)
        if found and rotating:
            cls._next_in_rotation = NAMES.index(found[1].name) + 1
        return found
