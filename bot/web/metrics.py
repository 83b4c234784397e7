"""GET /metrics. The counts are in Redis, so any web process reports for the whole deployment."""

from collections.abc import Iterator
from datetime import date
from itertools import accumulate

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from redis import Redis

from bot.features.dashboard.published import overviews
from bot.kernel.memory.tally import OUTCOMES
from bot.queue import Cache, Jobs, Metrics
from bot.queue.metrics import BUCKETS
from bot.web.admin import CHALLENGE, Admin
from bot.web.figures import days_of, total_of


class _Deployment(Collector):
    def __init__(self, redis: Redis) -> None:
        self._jobs, self._metrics = Jobs(redis), Metrics(redis)
        self._cache = Cache(redis)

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
        yield from self._tallied()

    def _tallied(self) -> Iterator[Metric]:
        """The dashboard's figures for all time. They are gauges, since a failure's outcome can change."""
        every = overviews(self._cache)
        tally = total_of(days_of(every, date.min))
        failures = GaugeMetricFamily("evo_failures", "Failures seen, by outcome.", labels=["outcome"])
        for outcome in OUTCOMES:
            failures.add_metric([outcome], tally.outcomes[outcome])
        fixed = GaugeMetricFamily("evo_failures_fixed", "Fixed by Evo and kept.", labels=["source"])
        for source, number in sorted(tally.sources.items()):
            fixed.add_metric([source], number)
        waits = HistogramMetricFamily("evo_time_to_green_seconds", "From red to green.", labels=["source"])
        for source, seconds in sorted(tally.waits.items()):
            buckets = [(_label(bound), sum(s <= bound for s in seconds)) for bound in BUCKETS]
            waits.add_metric([source], buckets, sum(seconds))
        yield from (failures, fixed, waits)
        yield GaugeMetricFamily("evo_failures_rejected", "Failures whose fix was rejected.", tally.rejected)
        stopped = sum(bool(each.stopped) for each in every)
        yield GaugeMetricFamily("evo_repositories_stopped", "Repositories where Evo has stopped.", stopped)
        awaited = sum(bool(case.approval) for each in every for case in each.open_cases)
        yield GaugeMetricFamily("evo_approvals_awaited", "Fixes that await approval.", awaited)

    def _recorded(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}
        for (name, pairs), parts in sorted(self._metrics.read().items()):
            if name == "time_to_green":  # Left in Redis by a release that counted from the opening of a case.
                continue
            labels, counter = dict(pairs), "total" in parts
            full, kind = (f"evo_{name}", "counter") if counter else (f"evo_{name}_seconds", "histogram")
            family = families.setdefault(full, Metric(full, name.replace("_", " "), kind))
            if counter:
                family.add_sample(f"{full}_total", labels, parts["total"])
                continue
            totals = list(accumulate(parts.get(str(bound), 0) for bound in BUCKETS))
            for bound, total in zip(BUCKETS, totals, strict=True):
                family.add_sample(f"{full}_bucket", {**labels, "le": _label(bound)}, total)
            family.add_sample(f"{full}_count", labels, totals[-1])
            family.add_sample(f"{full}_sum", labels, parts.get("sum", 0))
        yield from families.values()


def _label(bound: float) -> str:
    return "+Inf" if bound == BUCKETS[-1] else str(float(bound))


def blueprint(admin: Admin, redis: Redis) -> Blueprint:
    routes = Blueprint("metrics", __name__)
    deployment = _Deployment(redis)

    @routes.get("/metrics")
    def metrics() -> Response:
        if not admin.is_present():
            return Response("Send EVO_ADMIN_TOKEN as a bearer token.\n", 401, CHALLENGE, "text/plain")
        return Response(generate_latest(deployment), content_type=CONTENT_TYPE_LATEST)

    return routes
