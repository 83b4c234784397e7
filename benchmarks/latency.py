"""From the delivery that says CI is red to the open pull request, against a bare script.

    python -m benchmarks.latency [--rounds 9] [--capsules 1000 100000] [--round-trip MS]

The script only fetches, applies a patch, commits, pushes and opens the pull request, in a checkout that
it already has. Both run against the same playground in alternating rounds, with warm caches. It also
measures a worker's memory and the start-up of two commands. Needs Linux. Exits 1 if a target is missed.
"""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from bot.drivers.app.services import now
from bot.kernel import learning
from bot.kernel.memory.events import Learned
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.log import json_hash
from bot.kernel.memory.store import Draft, Store
from bot.playground import harness, samples
from bot.playground.project import Project
from bot.playground.seed import seed, vouched
from bot.playground.state import Pull

PATIENCE = 1800
CONFIG = "limits: {mutations_per_hour: 1000}\n"
FILES = samples.CODE | samples.workflow("pull_request") | {".github/evo.yml": CONFIG}


def others(count: int) -> Iterator[Learned]:
    """Genes for failures of their own. They are renamed copies of one, since learning each is slow."""
    with TemporaryDirectory() as empty:
        draft = Draft(Store(FolderBackend(Path(empty)), now).read(), now())
        learning.learn(draft, vouched())
    first = next(event for _, event in draft.events if isinstance(event, Learned))
    assert first.analysis
    for number in range(count):
        name = json_hash(number)
        cause = first.analysis.causes[0]
        causes = (cause.replace(fingerprint=name[: len(cause.fingerprint)]),)
        yield first.replace(
            gene=name[:10],
            capsule=first.capsule.replace(id=name[:12], patch=name[: len(first.capsule.patch)]),
            analysis=first.analysis.replace(causes=causes, wordings=(name,)),
        )


def turn_red(playground: harness.Playground, project: Project, branch: str) -> Pull:
    project.commit(samples.BROKEN, f"Add settings on {branch}", branch=branch)
    pull = project.open_pull(branch)
    playground.wait(lambda: project.conclusions(branch) == {"failure"} and playground.hub.idle)
    return pull


def by_evo(playground: harness.Playground, project: Project, branch: str) -> tuple[float, int]:
    """The seconds until the pull request is open, and the API requests until it is ready."""
    log = playground.hub.requests
    with playground.hub.webhooks.held() as events:
        red = turn_red(playground, project, branch)
        events[:] = [
            event for event in events if event.name == "workflow_run" and event.action == "completed"
        ]
        first, started = len(log), time.perf_counter()
    while not any(each.method == "POST" and each.path.endswith("/pulls") for each in log[first:]):
        if time.perf_counter() - started > PATIENCE:
            sys.exit("Evo opened no pull request")
        time.sleep(0.002)
    seconds = time.perf_counter() - started
    playground.settle(PATIENCE)
    requests = sum(not request.git for request in log[first:])
    if project.bot_pulls[-1].draft:
        sys.exit("Evo's pull request did not become ready")
    project.close(red)
    playground.settle(PATIENCE)
    return seconds, requests


def by_script(playground: harness.Playground, project: Project, branch: str, checkout: Path) -> float:
    def git(*arguments: str, stdin: str = "") -> None:
        identity = ("-c", "user.name=Script", "-c", "user.email=script@example.com")
        subprocess.run(
            ["git", *identity, *arguments],
            cwd=checkout,
            input=stdin,
            text=True,
            check=True,
            capture_output=True,
        )

    if not checkout.exists():
        checkout.mkdir()
        git("clone", project.clone_url, ".")
    patch, headers = vouched().change.diff, {"Authorization": f"Bearer {project.token}"}
    with playground.hub.webhooks.held() as events, httpx.Client(headers=headers, trust_env=False) as client:
        red = turn_red(playground, project, branch)
        started = time.perf_counter()
        git("fetch", "origin", branch)
        git("checkout", "--detach", "FETCH_HEAD")
        git("apply", stdin=patch)
        git("commit", "-am", "Fix it")
        git("push", "origin", f"HEAD:refs/heads/{branch}-fix")
        fields = {"title": "Fix it", "head": f"{branch}-fix", "base": "main", "draft": True}
        client.post(
            f"{playground.hub.api_url}/repos/{project.repo.full_name}/pulls", json=fields
        ).raise_for_status()
        seconds = time.perf_counter() - started
        playground.wait(lambda: playground.hub.idle)
        project.close(red)
        events.clear()
    return seconds


def megabytes(pid: int) -> Iterator[float]:
    """The peak resident set of a process, and of each one below it."""
    with suppress(OSError):
        yield from (
            int(kb) / 1024 for kb in re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
        )
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            yield from megabytes(int(child))


def peak_during(work: Callable[[], object], pid: int) -> float:
    with ThreadPoolExecutor() as pool:
        running, peak = pool.submit(work), 0.0
        while wait([running], 0.02).not_done:
            peak = max(peak, *megabytes(pid))
        running.result()
    return peak


def start_up(*arguments: str, stdin: str = "") -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "bot", *arguments], input=stdin, text=True, capture_output=True, check=True
        )
        return time.perf_counter() - started

    return median(once() for _ in range(9))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--capsules", type=int, nargs=2, default=[1000, 100_000])
    parser.add_argument("--round-trip", type=int, default=0, metavar="MS", help="added to every request")
    options = parser.parse_args()
    with harness.playground({"EVO_SWEEP_SECONDS": "86400"}) as playground:
        playground.hub.faults.round_trip = options.round_trip / 1000
        projects = [playground.project(FILES) for _ in options.capsules]
        for project, count in zip(projects, options.capsules, strict=True):
            seed(project, [vouched()], others(count - 1))

        def one_round(number: int) -> tuple[tuple[float, int], tuple[float, int], float]:
            small, large = (by_evo(playground, project, f"red-{number}") for project in projects)
            return (
                small,
                large,
                by_script(playground, projects[1], f"bare-{number}", playground.hub.home / "checkout"),
            )

        # The first round reads the stores whole, so it takes the most memory, and it warms the caches.
        assert playground.evo.process
        peak = peak_during(lambda: one_round(0), playground.evo.process.pid)
        rounds = [one_round(number + 1) for number in range(options.rounds)]
    small, large = (median(each[side][0] for each in rounds) for side in (0, 1))
    bare = median(each[2] for each in rounds)
    print(
        f"Medians: {small:.3f} s and {large:.3f} s with {options.capsules} capsules; the script {bare:.3f} s"
    )
    figures = [
        ("against the bare script", large / bare, 2),
        ("against the smaller store", large / small, 1.5),
        ("API requests until it is ready", max(each[1][1] for each in rounds), 20),
        ("MB in the largest process", peak, 250),
        ("s for evo --help", start_up("--help"), 0.4),
        ("s for evo signals", start_up("signals", "-", stdin=f"AttributeError: {samples.ERROR}\n"), 0.4),
    ]
    for name, value, most in figures:
        print(f"{value:8.2f}  {name} (at most {most}){'' if value <= most else '  MISSED'}")
    sys.exit(any(value > most for _, value, most in figures))


if __name__ == "__main__":
    main()
