"""Many cases at once, while everything that can go wrong does.

    python -m benchmarks.chaos [--repositories 20] [--cases 200] [--seed 1]

`evo web` and two `evo worker` processes, each with a folder of its own, share one Redis. Workers are
killed, Redis is restarted and once wiped, and some of its replies are lost. Deliveries are dropped,
doubled and shuffled. The playground answers with 5xx and rate limits, also after doing the write, refuses
each new token for a while, and refuses some pull requests with a passing 422. The seed fixes the faults and
what the maintainers do; the interleaving is the machine's. Needs redis-server. Exits 1 on any fault.
"""

import argparse
import json
import os
import random
import re
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from redis import RedisError

from bot.drivers.app.notes import names
from bot.git import BranchBackend, Repository
from bot.kernel.memory import upkeep
from bot.kernel.memory.store import Store
from bot.playground import harness, samples
from bot.playground.faults import Faults
from bot.playground.lossy_redis import lossy_redis
from bot.playground.project import Project
from bot.playground.seed import seed, vouched
from bot.playground.state import Pull
from bot.queue import Jobs, connect

CONFIG = "limits: {mutations_per_hour: 1000, open_pull_requests: 1000}\n"
CHECK = "for file in *.py; do python -S $file; done"
WRONG = "import collections\n\n{name} = isinstance({number}, collections.Mapping)\n"
LESSON = {"clock.py": "import time\n\nstart = time.clock()\n"}
LEARNED = {"clock.py": "import time\n\nstart = time.perf_counter()\n"}


class Service:
    """A process group that is killed whole, as when its machine dies."""

    def __init__(self, command: list[str], environment: dict[str, str], folder: Path) -> None:
        folder.mkdir()
        self._command, self._environment, self.folder = command, environment, folder
        self.start()

    def start(self) -> None:
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                self._command,
                env=self._environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


class LostReplies:
    """Chooses the replies of Redis to lose. One that hands a job to a worker does the most harm."""

    def __init__(self, seed: int) -> None:
        self._dice, self.counts = random.Random(seed), Counter[str]()

    def __call__(self, reply: bytes) -> bool:
        has_job = bool(re.match(rb"\*2\r\n\$\d+\r\nrq:queue:[^\r]+\r\n\$\d+\r\n\d", reply))
        lost = self._dice.random() < (0.02 if has_job else 0.001)
        self.counts["Redis replies lost"] += lost
        self.counts["of those with a job"] += lost and has_job
        return lost


@dataclass
class Cluster:
    redis: Service
    workers: list[Service]
    jobs: Jobs

    def upheavals(self, dice: random.Random, kills: int) -> list[tuple[str, Service]]:
        planned = [("worker killed", dice.choice(self.workers)) for _ in range(kills)]
        planned += [("Redis restarted", self.redis), ("Redis wiped", self.redis)]
        return dice.sample(planned, len(planned))


@contextmanager
def cluster(playground: harness.Playground, sweep: int, lose: LostReplies) -> Iterator[Cluster]:
    home = playground.evo.home
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"unix://{home}/redis/r.sock"
    shared = {"PORT": str(port), "EVO_WORKERS": "1", "EVO_SWEEP_SECONDS": str(sweep)}
    redis = ["redis-server", "--port", "0", "--unixsocket", "r.sock", "--appendonly", "yes", "--save", ""]
    commands = {"redis": redis} | {
        name: [sys.executable, "-m", "bot", name.rstrip("12")] for name in ("web", "worker1", "worker2")
    }
    with ExitStack() as stack:
        services = {}
        for name, command in commands.items():
            environment = playground.evo.environment | shared | {"EVO_HOME": str(home / name / "state")}
            services[name] = Service(command, environment, home / name)
            stack.callback(services[name].kill)
            if name == "redis":
                shared["REDIS_URL"] = stack.enter_context(lossy_redis(home / "redis/r.sock", lose))
        playground.evo.app.hook_url = f"http://127.0.0.1:{port}/webhook"
        jobs = Jobs(connect(url))
        playground.wait(lambda: _workers(jobs) == 2, "the workers to start", 120)
        yield Cluster(services["redis"], [services["worker1"], services["worker2"]], jobs)


def _workers(jobs: Jobs) -> int:
    with suppress(RedisError):
        return jobs.counts().workers
    return 0


def upheave(what: str, service: Service) -> None:
    service.kill()
    if what == "Redis wiped":
        for file in service.folder.glob("appendonlydir/*"):
            file.unlink()
    service.start()


class Maintainers:
    """They open red pull requests, teach one new fix in each repository, and deal with Evo's answers."""

    def __init__(self, playground: harness.Playground, repositories: int, dice: random.Random) -> None:
        self._dice = dice
        files = {"ok.py": "\n", ".github/evo.yml": CONFIG} | samples.workflow("pull_request", CHECK)
        self.projects = [
            playground.project(files, name=f"service-{n}", owner=f"team-{n % 4}") for n in range(repositories)
        ]
        for project in self.projects:
            seed(project, [vouched()])
        self.teaching = {project: self._open(project, "lesson", LESSON) for project in self.projects}
        self.waiting: list[tuple[Project, Pull]] = []
        self.opened: list[tuple[Project, Pull]] = []

    def break_something(self) -> None:
        number = len(self.opened)
        project, name = self.projects[number % len(self.projects)], f"part{number}"
        case = project, self._open(project, name, {f"{name}.py": WRONG.format(name=name, number=number)})
        self.opened.append(case)
        self.waiting.append(case)

    def respond(self) -> None:
        for project, pull in list(self.teaching.items()):
            if project.conclusions("lesson") == {"failure"} and pull.commits == 1:
                project.commit(LEARNED, "Use perf_counter", branch="lesson")
            elif project.conclusions("lesson") == {"success"}:
                project.merge(self.teaching.pop(project), "squash")
        for project, red in list(self.waiting):
            for fix in [pull for pull in project.bot_pulls if pull.base == red.head and not pull.draft][:1]:
                self.waiting.remove((project, red))
                choice = self._dice.choice(("merge", "merge", "apply", "apply", "abandon"))
                if choice == "merge":
                    project.merge(fix)
                elif choice == "apply" and project.bot_comments(red):
                    project.comment(red, "/evo apply")
                else:
                    project.close(red)

    @staticmethod
    def _open(project: Project, branch: str, files: dict[str, str]) -> Pull:
        project.commit(files, f"Add {branch}", branch=branch)
        return project.open_pull(branch)


def faults_in(project: Project, reds: list[Pull]) -> Iterator[str]:
    with Repository.find(project.repo.git.path) as repository:
        store = Store(BranchBackend(repository), project.hub.clock.now)
        yield from upkeep.verify(store)
        memory = store.read()
        cases, genes = list(memory.cases.values()), list(memory.genes.values())
    for red in reds:
        if (count := sum(pull.head.startswith(f"evo/fix-{red.head}-") for pull in project.bot_pulls)) != 1:
            yield f"#{red.number} got {count} pull requests"
        if [case.ended for case in cases if case.subject == f"fix-{red.head}"] != [True]:
            yield f"the case of #{red.number} has not ended"
    for thread in (*reds, *project.bot_pulls):
        said = Counter(name for comment in project.bot_comments(thread) for name in names(comment))
        yield from (
            f"#{thread.number} has {count} comments for {name}" for name, count in said.items() if count > 1
        )
    if [len(gene.capsules) for gene in genes if gene.state != "revoked"] != [1, 1]:
        yield f"it should hold two genes of one capsule each, and has {[gene.summary for gene in genes]}"
    yield from (f"the branch {branch} is left" for branch in project.bot_branches)
    yield from (f"#{pull.number} is still open" for pull in project.bot_pulls if pull.state == "open")
    yield from (f"it has the issue {issue.title!r}: {issue.body}" for issue in project.bot_issues)


def run(repositories: int, cases: int, seed: int, kills: int, patience: float) -> dict[str, object]:
    dice, lose, started = random.Random(seed), LostReplies(seed), time.monotonic()
    with (
        harness.playground(serve=False) as playground,
        cluster(playground, 3 * repositories, lose) as running,
    ):
        hub = playground.hub
        hub.faults = Faults(
            seed,
            errors=0.02,
            rate_limits=0.01,
            refusals=0.2,
            token_lag=7,
            dropped=0.1,
            doubled=0.1,
            shuffled=0.3,
        )
        people = Maintainers(playground, repositories, dice)
        upheavals = running.upheavals(dice, kills)
        done, every = Counter(what for what, _ in upheavals), cases / (len(upheavals) + 1)

        def faults() -> list[str]:
            reds = {
                project: [red for owner, red in people.opened if owner is project]
                for project in people.projects
            }
            return [
                f"{p.repo.full_name}: {fault}" for p in people.projects for fault in faults_in(p, reds[p])
            ]

        while time.monotonic() - started < patience:
            if len(people.opened) < cases and len(people.waiting) < 2 * repositories:
                people.break_something()
            if upheavals and len(people.opened) >= cases - every * len(upheavals):
                time.sleep(dice.random())
                upheave(*upheavals.pop())
            people.respond()
            busy = len(people.opened) < cases or people.waiting or people.teaching
            if not busy and not any(project.bot_branches for project in people.projects) and not faults():
                break
            time.sleep(0.2 if busy else 2)
        logs = "".join((worker.folder / "log").read_text() for worker in running.workers)
        return {
            "cases": len(people.opened),
            "repositories": repositories,
            "seconds": round(time.monotonic() - started),
            **done,
            **lose.counts,
            "pull requests refused": sum(
                request.status == 422 and request.path.endswith("/pulls") for request in hub.requests
            ),
            "failed requests": sum(
                request.status >= 500 or request.status in (403, 429) for request in hub.requests
            ),
            "deliveries sent again": sum(delivery.redelivery for delivery in hub.webhooks.deliveries),
            "errors logged": sorted(
                {json.loads(line)["message"] for line in logs.splitlines() if '"traceback"' in line}
            ),
            "faults": faults(),
        }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repositories", type=int, default=20)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument(
        "--patience", type=float, default=1800, help="seconds after which it stops and reports"
    )
    result = run(**vars(parser.parse_args()))
    print(json.dumps(result, indent=2))
    sys.exit(bool(result["faults"]))


if __name__ == "__main__":
    main()
