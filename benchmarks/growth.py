"""How the cost of `evo learn` and `evo replay` grows with their input: `python -m benchmarks.growth`.

Each job runs at one size and at ten times that size, as real commands in real repositories. The cost is
CPU time, with git's, and the least of three runs. It exits 1 if a ratio is over its limit.
"""

import argparse
import hashlib
import json
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.drivers.local.checkout import open_store
from bot.kernel import learning
from bot.kernel.change import Change, FileChange
from bot.kernel.signals import read_log

RUNS = 3
MISSING_PACKAGE = "Error: Cannot find module 'p7'\nRequire stack:\n- /home/runner/work/a/a/index.js\n"
Texts = Mapping[str, str]


def removed(name: str) -> str:
    return f"app.py:4: in <module>\nE   AttributeError: module 'depot' has no attribute '{name}'\n"


def program(name: str, functions: int) -> str:
    body = "def step_{0}(rows):\n    kept = [row for row in rows if row.size < {0}]\n    return {1}\n"
    steps = (body.format(n, "kept" if n % 100 else f"depot.{name}(kept)") for n in range(functions))
    return f"import depot\n\n\nFIRST = depot.{name}([])\n\n\n" + "\n\n".join(steps)


def npm_project(packages: int, major: int) -> Texts:
    """Three entries in ten change with `major`."""
    entries = {}
    for n in range(packages):
        version = f"{n % 9 + (major if n % 10 < 3 else 1)}.0.0"
        entries[f"node_modules/p{n}"] = {
            "version": version,
            "resolved": f"https://packages.example.invalid/p{n}/-/p{n}-{version}.tgz",
            "integrity": "sha512-" + hashlib.sha512(f"{n} {version}".encode()).hexdigest(),
            "license": "MIT",
            "engines": {"node": ">=14"},
        }
    lock = json.dumps({"lockfileVersion": 3, "packages": entries}, indent=2)
    return {"package.json": json.dumps({"dependencies": {"p7": f"^{major}.0.0"}}), "package-lock.json": lock}


def repository(folder: Path, red: Texts, green: Texts, history: int = 0) -> None:
    """Make a repository that is at its red commit, with the fix on the branch `fix`."""
    commits = [("main", {"notes.txt": f"{n}\n"}) for n in range(history)] + [("main", red), ("fix", green)]
    stream = ""
    for number, (branch, files) in enumerate(commits, 1):
        stream += (
            f"commit refs/heads/{branch}\nmark :{number}\ncommitter a <a@example.invalid> {number} +0000\n"
        )
        stream += "data 0\n" + (f"from :{number - 1}\n" if number > 1 else "")
        stream += "".join(
            f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()
        )
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, text=True, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)


def seconds(folder: Path, *args: str) -> float:
    """The CPU time of one command, which starts with no cache."""
    shutil.rmtree(folder / "home", ignore_errors=True)
    command = [sys.executable, "-m", "bot", *args, "--log", "../log", "--store", "../store"]
    environment = {**os.environ, "EVO_HOME": str(folder / "home")}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder / "project", env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def learn_and_replay(log: str, red: Texts, green: Texts, history: int = 0) -> dict[str, float]:
    with TemporaryDirectory() as name:
        repository((folder := Path(name)) / "project", red, green, history)
        (folder / "log").write_text(log)
        learned = []
        for _ in range(RUNS):
            shutil.rmtree(folder / "store", ignore_errors=True)
            learned.append(seconds(folder, "learn", "fix"))
        return {
            "learn": min(learned),
            "replay": min(seconds(folder, "replay", "--dry-run") for _ in range(RUNS)),
        }


def lock_file(packages: int) -> dict[str, float]:
    return learn_and_replay(MISSING_PACKAGE, npm_project(packages, 1), npm_project(packages, 3))


def source_file(functions: int, history: int = 0) -> dict[str, float]:
    red, green = ({"app.py": program(name, functions)} for name in ("Crate", "Box"))
    return learn_and_replay(removed("Crate"), red, green, history)


def first_replay(fixes: int) -> dict[str, float]:
    """Replay on a machine that has never read this store, whose fixes are to files of 10 kB."""
    with TemporaryDirectory() as name:
        repository((folder := Path(name)) / "project", {"app.py": program("Crate0", 20)}, {})
        (folder / "log").write_text(removed("Crate0"))
        store = open_store(folder / "store")
        for n in range(fixes):
            change = Change((FileChange("app.py", program(f"Crate{n}", 100), program(f"Box{n}", 100)),))
            fix = learning.Fix(change, read_log(removed(f"Crate{n}")), f"case-{n}", "vouched", vouched=True)
            store.write("Learn a fix", partial(learning.learn, fix=fix))
        return {"first replay": min(seconds(folder, "replay", "--dry-run") for _ in range(RUNS))}


JOBS: dict[str, tuple[Callable[[int], dict[str, float]], int, float]] = {
    "packages in the lock file": (lock_file, 450, 10),
    "functions in the source file": (source_file, 400, 10),
    "commits of history": (partial(source_file, 20), 2000, 1.5),
    "fixes in the store": (first_replay, 49, 10),
}
"""Each job with its smaller size, and the most that ten times that size may multiply its cost by."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="", metavar="WORD", help="run the jobs with this word in their name"
    )
    only, is_over = parser.parse_args().only, False
    for name, (job, size, limit) in (each for each in JOBS.items() if only in each[0]):
        small, large = job(size), job(10 * size)
        for step in small:
            ratio = large[step] / small[step]
            is_over |= ratio > limit
            print(
                f"{size:,} to {10 * size:,} {name}, {step}: "
                f"{small[step]:.2f} s to {large[step]:.2f} s, x{ratio:.1f}"
            )
    return int(is_over)


if __name__ == "__main__":
    sys.exit(main())
