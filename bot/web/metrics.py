"""GET /metrics. The counts are in Redis, so any web process reports for the whole deployment."""

from collections.abc import Iterator
from itertools import accumulate

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from redis import Redis

from bot.queue import Jobs, Metrics
from bot.queue.metrics import BUCKETS
from bot.web.admin import CHALLENGE, Admin


class _Deployment(Collector):
    def __init__(self, redis: Redis) -> None:
        self._jobs, self._metrics = Jobs(redis), Metrics(redis)

    def collect(self) -> Iterator[Metric]:
        counts = self._jobs.counts()
        queue = GaugeMetricFamily("evo_queue_jobs", "Jobs in each state.", labels=["state"])
        queue.add_metric(["ready"], counts.ready)
        queue.add_metric(["running"], counts.running)
        queue.add_metric(["delayed"], counts.delayed)
        queue.add_metric(["failed"], len(self._jobs.failed()))
        yield queue
        yield GaugeMetricFamily("evo_workers", "Workers that are alive.", counts.workers)
        yield from self._recorded()

    def _recorded(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}
        for (name, pairs), parts in sorted(self._metrics.read().items()):
            labels, counter = dict(pairs), "total" in parts
            full, kind = (f"evo_{name}", "counter") if counter else (f"evo_{name}_seconds", "histogram")
            family = families.setdefault(full, Metric(full, name.replace("_", " "), kind))
            if counter:
                family.add_sample(f"{full}_total", labels, parts["total"])
                continue
            totals = list(accumulate(parts.get(str(bound), 0) for bound in BUCKETS))
            for bound, total in zip(BUCKETS, totals, strict=True):
                limit = "+Inf" if bound == BUCKETS[-1] else str(float(bound))
                family.add_sample(f"{full}_bucket", {**labels, "le": limit}, total)
            family.add_sample(f"{full}_count", labels, totals[-1])
            family.add_sample(f"{full}_sum", labels, parts.get("sum", 0))
        yield from families.values()


def blueprint(admin: Admin, redis: Redis) -> Blueprint:
    routes = Blueprint("metrics", __name__)
    deployment = _Deployment(redis)

    @routes.get("/metrics")
    def metrics() -> Response:
        if not admin.is_present():
            return Response("Send EVO_ADMIN_TOKEN as a bearer token.\n", 401, CHALLENGE, "text/plain")
        return Response(generate_latest(deployment), content_type=CONTENT_TYPE_LATEST)

    return routes
