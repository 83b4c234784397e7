"""What `evo run` adds to a green check. Usage: python benchmarks/run_overhead.py, inside a repository."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

RUNS, TARGET_SECONDS = 30, 0.2


def seconds(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def main() -> int:
    evo = str(Path(sys.executable).with_name("evo"))
    added = sorted(seconds(evo, "run", "--", "true") - seconds("true") for _ in range(RUNS))
    median = statistics.median(added)
    print(f"added over {RUNS} runs: median {median:.3f} s, least {added[0]:.3f} s, most {added[-1]:.3f} s")
    return int(median >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
