"""Teaches a real fix, and replays it in another repository: `python -m benchmarks.replay_transfer CLONES`.

`further_fixes.jsonl` names the fixes by repository, commit and path. They were picked from public history by
pattern, and each log is model-written in the failing tool's style. CLONES holds `owner+name/repo` for each.
`same` is what the maintainers committed, spaces aside; `different` may be a valid fix too.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benchmarks.replay_cases import replayed, taught
from bot.git import Repository
from bot.kernel.memory.memory import Memory


def load(row: dict[str, Any], clones: Path) -> dict[str, Any]:
    with Repository.find(clones / row["repo"].replace("/", "+") / "repo") as clone:
        before, after = (clone.read(row[side], row["path"]) for side in ("parent", "commit"))
    return row | {"before": {row["path"]: before}, "after": {row["path"]: after}}


def outcome(memory: Memory, target: dict[str, Any]) -> str:
    if (tree := replayed(memory, target)) is None:
        return "declined"
    ours, theirs = ("".join(side.get(target["path"], "").split()) for side in (tree, target["after"]))
    return "same" if ours == theirs else "different"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--fixes", type=Path, default=Path(__file__).with_name("further_fixes.jsonl"))
    parser.add_argument("--family", action="append", help="score only this family (repeatable)")
    args = parser.parse_args()
    families = defaultdict(list)
    for row in map(json.loads, args.fixes.read_text().splitlines()):
        if not args.family or row["family"] in args.family:
            families[row["family"]].append(load(row, args.clones))
    total: Counter[str] = Counter()
    for family, fixes in sorted(families.items()):
        counts: Counter[str] = Counter()
        for teacher in fixes:
            with taught(teacher) as memory:
                counts.update(outcome(memory, each) for each in fixes if each["repo"] != teacher["repo"])
        print(f"{family:<20}{dict(counts)}")
        total += counts
    print(f"{'all':<20}{dict(total)}")


if __name__ == "__main__":
    main()
