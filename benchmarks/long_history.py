"""What a first case costs in a repository with a long history and many branches, and in ten times that.

    python -m benchmarks.long_history [--commits 2000 20000]

Each commit rewrites one of 200 files with 2 kB that do not compress, and each hundredth has a branch that
was left behind. Evo starts with no clone. Exits 1 if the larger one costs over 1.5 times as much.
"""

import argparse
import random
import sys
import time
from collections.abc import Iterator

from benchmarks.latency import FILES, turn_red
from bot.playground import harness
from bot.playground.project import Project
from bot.playground.seed import seed, vouched

MOST = 1.5


def history(start: str, commits: int) -> Iterator[str]:
    """As a stream for `git fast-import`."""
    dice, first = random.Random(commits), int(time.time()) - 60 * commits

    def commit(ref: str, number: int, parent: str) -> str:
        return (
            f"commit {ref}\nmark :{number}\ncommitter A <a@example.com> {first + number} +0000\ndata 4\nEdit\n"
            f"from {parent}\nM 644 inline data/{number % 200}.txt\ndata 4000\n{dice.randbytes(2000).hex()}\n"
        )

    for number in range(1, commits + 1):
        yield commit("refs/imported/main", number, f":{number - 1}" if number > 1 else start)
        if number % 100 == 0:
            yield commit(f"refs/heads/old-{number}", commits + number, f":{number}")


def measure(playground: harness.Playground, commits: int) -> tuple[float, float]:
    """The seconds from the delivery to the open pull request, and the megabytes that Evo has fetched."""
    with playground.hub.webhooks.held() as events:
        project = playground.project(FILES)
        grow(project, commits)
        seed(project, [vouched()])
        turn_red(playground, project, "red")
        events[:] = [each for each in events if (each.name, each.action) == ("workflow_run", "completed")]
        started = time.perf_counter()
    playground.wait(lambda: project.bot_pulls, "the pull request", 900)
    seconds = time.perf_counter() - started
    playground.settle(900)
    if project.bot_pulls[0].draft:
        sys.exit("Evo's pull request did not become ready")
    packs = playground.evo.home.glob(f"state/repositories/*/{project.repo.id}/objects/pack/*.pack")
    return seconds, sum(pack.stat().st_size for pack in packs) / 1e6


def grow(project: Project, commits: int) -> None:
    git = project.repo.git
    git.run("fast-import", "--quiet", data="".join(history(project.head("main"), commits)).encode())
    rows = git.text("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads/").splitlines()
    project.repo.refs |= {ref: sha for ref, sha in map(str.split, rows)}
    project.push("main", "refs/imported/main")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--commits", type=int, nargs=2, default=[2000, 20_000])
    sizes = parser.parse_args().commits
    with harness.playground({"EVO_SWEEP_SECONDS": "86400"}) as playground:
        measure(playground, 100)  # The first job also asks who the App is.
        small, large = (measure(playground, commits) for commits in sizes)
    for commits, (seconds, megabytes) in zip(sizes, (small, large), strict=True):
        print(f"{commits:7,} commits  {seconds:6.2f} s to the pull request  {megabytes:5.2f} MB fetched")
    sys.exit(any(more > MOST * less for less, more in zip(small, large, strict=True)))


if __name__ == "__main__":
    main()
