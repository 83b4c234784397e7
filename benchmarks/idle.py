"""What an installation costs while nothing happens in it, and how soon a lost delivery is made good.

    python -m benchmarks.idle [--repositories 100 1000]

The real `evo serve` watches one installation of private repositories, last changed a week ago. Every
tenth has a store. After the first sweep, whatever Evo keeps for a day or less is expired, and so are all
the repositories' ETags, which may not outlive a token. An hour is then twelve rounds, with each due time
brought five minutes nearer before each. Last, a command and a push are made with no delivery at all.
Exits 1 on a missed target.
"""

import argparse
import json
import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from bot.jobs.rounds import DUE, KEPT, next_daily_sweep
from bot.playground import harness, samples
from bot.playground.project import Project
from bot.playground.seed import seed, vouched
from bot.queue import Cache, Jobs
from bot.queue.jobs import job_of

ROUND_SECONDS, ROUNDS_AN_HOUR = 300, 12
MOST_OF_THE_LIMIT, MOST_REQUESTS_EACH = 0.05, 0.5


def hourly_limit(repositories: int) -> int:
    return min(12_500, 5000 + 50 * repositories) if repositories > 20 else 5000


def populate(playground: harness.Playground, repositories: int) -> list[Project]:
    playground.hub.clock.set(datetime.now(UTC) - timedelta(days=7))
    with playground.hub.webhooks.held() as events:
        projects = [
            playground.project(samples.CODE, name=f"service-{number}", owner="acme", private=True)
            for number in range(repositories)
        ]
        for project in projects[::10]:
            seed(project, [vouched()])
        events.clear()
    playground.hub.clock.set(None)
    return projects


def expire_a_day(playground: harness.Playground) -> None:
    redis = playground.evo.redis
    for key in redis.scan_iter("evo:scratch:*"):
        daily = 0 <= redis.ttl(key) <= 86_400 or key.endswith(b":housekeeping")
        repositorys_answer = b":github:" in key and b":0:github:" not in key
        if (daily or repositorys_answer) and not key.endswith(b":tick"):
            redis.delete(key)


def skip_waiting_sweeps(jobs: Jobs) -> None:
    """Leave repositories as an empty sweep would. Those that fall due then have the dearer, first sweep."""
    for queue in jobs.queues.values():
        for stored in queue.jobs:
            if (job := job_of(stored)).kind == "sweep":
                stored.delete()
                due = next_daily_sweep(job.repository)
                Cache(jobs.redis, job.installation).set_field(DUE, str(job.repository), due, KEPT)


def run(repositories: int, quick: bool) -> dict[str, float]:
    with harness.playground({"EVO_SWEEP_SECONDS": "86400"}, serve=False) as playground:
        hub, projects = playground.hub, populate(playground, repositories)
        installation = playground.installation(projects[0])
        quota = installation.quota
        quota.limit = hourly_limit(repositories)
        playground.evo.start()
        cache = Cache(playground.evo.redis, installation.id)
        playground.wait(lambda: cache.get("round:at"), "the first round", 600)
        if quick:
            skip_waiting_sweeps(Jobs(cache.redis))
        playground.settle(3600)
        first, clones = quota.used, len({pack.parents[2] for pack in playground.evo.home.rglob("*.pack")})

        def next_round() -> None:
            cache.set_fields(DUE, {key: at - ROUND_SECONDS for key, at in cache.fields(DUE).items()}, KEPT)
            playground.evo.sweep()
            playground.settle(600)

        def minutes_until(done: Callable[[], object]) -> int:
            minutes = 0
            while minutes < 120 and not done():
                next_round()
                minutes += ROUND_SECONDS // 60
            return minutes

        quota.used = 0  # The first sweep may have reached the last fifth of the limit.
        next_round()
        expire_a_day(playground)
        quota.used, start = 0, len(hub.requests)
        for _ in range(ROUNDS_AN_HOUR):
            next_round()
        counted, made = quota.used, hub.requests[start:]

        asked, pushed = projects[1], projects[10]
        with hub.webhooks.held() as events:
            issue = asked.open_issue("Hello")
            next_round()
            asked.comment(issue, "/evo genes")
            command = minutes_until(lambda: asked.bot_comments(issue))
            pushed.commit(samples.BROKEN | samples.workflow("push"))
            playground.wait(lambda: hub.idle)
            push = minutes_until(lambda: pushed.bot_pulls)
            events.clear()
        return {
            "repositories": repositories,
            "counted in the first sweep": first,
            "cloned": clones,
            "swept in the hour": len({request.repository for request in made} - {None}),
            "requests in the hour, git included": len(made),
            "counted in the hour": counted,
            "share of the hourly limit": round(counted / quota.limit, 4),
            "requests for each repository in a round": round(len(made) / ROUNDS_AN_HOUR / repositories, 3),
            "minutes to answer a lost command": command,
            "minutes to fix a lost push": push,
        }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repositories", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--quick", action="store_true", help="cut the first sweep of all repositories short")
    options, missed = parser.parse_args(), False
    for repositories in options.repositories:
        result = run(repositories, options.quick)
        print(json.dumps(result, indent=2), flush=True)
        missed |= (
            result["share of the hourly limit"] >= MOST_OF_THE_LIMIT
            or result["requests for each repository in a round"] > MOST_REQUESTS_EACH
            or max(result["minutes to answer a lost command"], result["minutes to fix a lost push"]) > 60
        )
    sys.exit(missed)


if __name__ == "__main__":
    main()
