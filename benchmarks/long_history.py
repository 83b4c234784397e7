"""What a first case costs in a repository with a long history and many branches, and in ten times that.

    python -m benchmarks.long_history [--commits 2000 20000] [--rounds 5]

Each commit rewrites one of 200 files with 2 kB that do not compress, and each hundredth has a branch that
was left behind. Each round starts with no clone. Exits 1 if the larger one costs over 1.5 times as much.
"""

import argparse
import random
import sys
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.latency import FILES, by_evo
from bot.git import clone_path, forget
from bot.playground import harness
from bot.playground.project import Project
from bot.playground.seed import seed, vouched

MOST = 1.5


def history(start: str, commits: int) -> Iterator[str]:
    """As a stream for `git fast-import`."""
    dice, first = random.Random(commits), int(time.time()) - 60 * commits

    def commit(ref: str, number: int, parent: str) -> str:
        return (
            f"commit {ref}\nmark :{number}\ncommitter A <a@example.com> {first + number} +0000\n"
            "data 5\nEdit\n"
            f"from {parent}\nM 644 inline data/{number % 200}.txt\ndata 4000\n{dice.randbytes(2000).hex()}\n"
        )

    for number in range(1, commits + 1):
        yield commit("refs/imported/main", number, f":{number - 1}" if number > 1 else start)
        if number % 100 == 0:
            yield commit(f"refs/heads/old-{number}", commits + number, f":{number}")


def grown(playground: harness.Playground, commits: int) -> Project:
    with playground.hub.webhooks.held() as events:
        project = playground.project(FILES)
        git = project.repo.git
        git.run("fast-import", "--quiet", data="".join(history(project.head("main"), commits)).encode())
        rows = git.text("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads/").splitlines()
        project.repo.refs |= dict(map(str.split, rows))
        project.push("main", "refs/imported/main")
        seed(project, [vouched()])
        events.clear()
    return project


def measure(playground: harness.Playground, project: Project, branch: str) -> tuple[float, float]:
    """The seconds from the delivery to the open pull request, and the megabytes that the case has fetched."""
    place = playground.evo.home / "state", playground.installation(project).id, project.repo.id
    forget(*place)
    seconds, _ = by_evo(playground, project, branch)
    return seconds, sum(pack.stat().st_size for pack in clone_path(*place).glob("objects/pack/*.pack")) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--commits", type=int, nargs=2, default=[2000, 20_000])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with harness.playground({"EVO_SWEEP_SECONDS": "86400"}) as playground:
        projects = [grown(playground, commits) for commits in options.commits]
        rounds = [[measure(playground, each, f"red-{n}") for each in projects] for n in range(options.rounds)]
    small, large = ([median(each[side][figure] for each in rounds) for figure in (0, 1)] for side in (0, 1))
    for commits, (seconds, megabytes) in zip(options.commits, (small, large), strict=True):
        print(f"{commits:7,} commits  {seconds:6.2f} s to the pull request  {megabytes:5.2f} MB fetched")
    sys.exit(any(more > MOST * less for less, more in zip(small, large, strict=True)))


if __name__ == "__main__":
    main()
