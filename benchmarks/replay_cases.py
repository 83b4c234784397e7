"""Scores a file of replay cases: `python -m benchmarks.replay_cases CASES.jsonl`.

Each line has an `id`, a `teacher` (`log`, `before`, `after`) and a `target` (`log`, `before`, `after`).
Trees are `{path: text}`; the target's `after` is null where the right answer is to decline,
and its `also` may list other right answers.
"""

import argparse
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.drivers.local.checkout import now, open_store
from bot.kernel import learning
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.progress import Progress
from bot.kernel.repair import Policy, Problem, Try, next_step
from bot.kernel.signals import read_log
from bot.sources import printed, replay


def difference(before: Mapping[str, str], after: Mapping[str, str]) -> Change:
    files = (FileChange(path, before.get(path), after.get(path)) for path in sorted({*before, *after}))
    return Change(tuple(file for file in files if file.before != file.after))


@contextmanager
def taught(teacher: Mapping[str, Any]) -> Iterator[Memory]:
    """The memory of a store that has learned only this fix."""
    change = difference(teacher["before"], teacher["after"])
    fix = learning.Fix(change, read_log(teacher["log"]), "teacher", "vouched", vouched=True)
    with TemporaryDirectory() as folder:
        store = open_store(Path(folder, "store"))
        with suppress(learning.NotLearned):
            store.write("Learn a fix", lambda draft: learning.learn(draft, fix))
        yield store.read()


def replayed(memory: Memory, target: Mapping[str, Any]) -> dict[str, str] | None:
    """The target's tree after the best fix, or None if there is none."""
    problem = Problem((read_log(target["log"]),), Files(target["before"]), memory, Config(), now(), seed="")
    step = next_step(problem, Progress(), (replay, printed), Policy())
    if not isinstance(step, Try):
        return None
    tree = target["before"] | {file.path: file.after for file in step.mutation.change}
    return {path: text for path, text in tree.items() if text is not None}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    cases = [json.loads(line) for line in parser.parse_args().cases.read_text().splitlines()]
    right = rash = 0
    for case in cases:
        with taught(case["teacher"]) as memory:
            result = replayed(memory, target := case["target"])
        if result in [target["after"], *target.get("also", ())]:
            right += 1
        else:
            rash += result is not None
            print(f"{'declined' if result is None else 'wrong'}: {case['id']}")
    print(f"{right} of {len(cases)} right; {rash} edited wrongly")


if __name__ == "__main__":
    main()
