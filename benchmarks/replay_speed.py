"""Finding genes among many, and applying one in a large repository: `python -m benchmarks.replay_speed`."""

import argparse
import os
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.drivers.local.checkout import now, open_store
from bot.git import WorkTree
from bot.kernel import learning
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.memory.store import Draft
from bot.kernel.repair import Mutation, Problem
from bot.kernel.signals import read_log
from bot.kernel.signals.failure import Failure
from bot.sources import replay

FILLER = "".join(
    f"def step_{n}(rows):\n    return [row * {n} for row in rows if row]\n\n\n" for n in range(25)
)


def failure(number: int) -> Failure:
    return read_log(
        f"p0/m0.py:1: in <module>\nE   AttributeError: 'Pot' object has no attribute 'old_{number}_way'\n"
    )


def teach(draft: Draft, genes: int) -> None:
    for number in range(genes):
        change = Change((FileChange("p0/m0.py", f"pot.old_{number}_way()\n", f"pot.new_{number}_way()\n"),))
        learning.learn(
            draft, learning.Fix(change, failure(number), f"case-{number}", "vouched", vouched=True)
        )


def repository(root: Path, files: int, affected: int) -> WorkTree:
    for number in range(files):
        path = root / f"p{number // 100}/m{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(("jar.old_0_way(1)\n" if number % (files // affected) == 0 else "") + FILLER)
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=root, check=True)
    return WorkTree(root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=10_000)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--affected", type=int, default=50, help="how many of the files need the fix")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        store = open_store(Path(folder, "store"))
        store.write("Learn", lambda draft: teach(draft, args.genes))
        memory, times = store.read(), []
        for number in range(0, args.genes, max(args.genes // 50, 1)):
            red, small = failure(number), Files({"p0/m0.py": f"jar.old_{number}_way(1)\n"})
            start = time.perf_counter()
            assert isinstance(
                next(replay.offers(Problem((red,), small, memory, Config(), now(), ""))), Mutation
            )
            times.append(1000 * (time.perf_counter() - start))
        print(f"{args.genes:,} genes: median {statistics.median(times):.1f} ms, most {max(times):.1f} ms")

        tree = repository(Path(folder, "repository"), args.files, args.affected)
        start, used = time.perf_counter(), sum(os.times()[:4])
        change = next(replay.offers(Problem((failure(0),), tree, memory, Config(), now(), ""))).change
        tree.apply(change)
        took, used = time.perf_counter() - start, sum(os.times()[:4]) - used
        print(f"{len(change.files)} of {args.files:,} files edited in {took:.2f} s ({used:.2f} s of CPU)")


if __name__ == "__main__":
    main()
