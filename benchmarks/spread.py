"""One upstream change breaks an organisation's repositories, and a person fixes one of them.

    python -m benchmarks.spread [--repositories 40] [--workers 2]

The repositories trust one another. Each uses `collections.Mapping`, which Python 3.10 removed, in code of
its own: no two share a module, and there are thirteen ways of using the name. The real server runs against
the playground, with no model. Counting starts at the merge. Exits 1 if under nine in ten get a green fix,
or if that takes over 30 API requests a repository.
"""

import argparse
import sys
import time
from collections import Counter
from itertools import cycle, product

from bot.playground import harness, samples
from bot.playground.project import Project

OWNER, TARGET, MOST_REQUESTS = "acme", 0.9, 30
PATIENCE, LONGEST_PAUSE = 1800, 35
NAMES = [
    f"{one}_{other}"
    for other, one in product(
        ("api", "sync", "export", "audit", "cache", "jobs", "admin", "rules"),
        ("billing", "search", "mail", "stock", "users", "orders", "maps"),
    )
]

# Each defines `is_NAME(value)`, which is true of a dict and false of a number.
USES = {
    "a test in a return": """\
import collections


def is_NAME(NAME):
    return isinstance(NAME, collections.Mapping)
""",
    "a tuple of types": """\
import collections
import os

NESTED = (list, collections.Mapping, os.PathLike)


def is_NAME(item):
    return isinstance(item, NESTED)
""",
    "a base class": """\
import collections


class Frozen(collections.Mapping):
    def __init__(self, NAME):
        self._NAME = dict(NAME)

    def __getitem__(self, key):
        return self._NAME[key]

    def __iter__(self):
        return iter(self._NAME)

    def __len__(self):
        return len(self._NAME)


def is_NAME(data):
    return hasattr(data, "keys") and len(Frozen(data)) > 0
""",
    "an annotation": """\
import collections


def is_NAME(record: collections.Mapping, strict: bool = False) -> bool:
    return hasattr(record, "items")
""",
    "issubclass": """\
import sys
import collections


def is_NAME(thing):
    kind = type(thing)
    if not issubclass(kind, collections.Mapping):
        print("not a mapping:", kind, file=sys.stderr)
        return False
    return True
""",
    "beside other uses of the module": """\
import collections

Seen = collections.namedtuple("Seen", "NAME count")
tally = collections.Counter()


def is_NAME(entry):
    tally[isinstance(entry, collections.Mapping)] += 1
    return Seen(isinstance(entry, collections.Mapping), len(tally)).NAME
""",
    "a comprehension": """\
import collections
import itertools


def is_NAME(*parts):
    flat = itertools.chain(parts)
    return bool([part for part in flat if isinstance(part, collections.Mapping) and part])
""",
    "a call over several lines": """\
import collections


def is_NAME(payload):
    return isinstance(
        payload,
        collections.Mapping,  # not only dict
    )
""",
    "an import inside a function": """\
def is_NAME(options):
    import collections

    return options is not None and isinstance(options, collections.Mapping)
""",
    "a decorator's argument": """\
import collections
from functools import singledispatch


@singledispatch
def is_NAME(value):
    return False


@is_NAME.register(collections.Mapping)
def _(value):
    return True
""",
    "tabs and CRLF": """\
import json, collections

def is_NAME(x):
\tif isinstance(x,collections.Mapping):
\t\treturn bool(json.dumps(x))
\treturn False
""".replace("\n", "\r\n"),
    "an aliased module": """\
import collections as containers


def is_NAME(node):
    return isinstance(node, containers.Mapping)
""",
    "a from-import": """\
from collections import Mapping, OrderedDict


def is_NAME(section):
    return isinstance(section, Mapping) and bool(OrderedDict(section))
""",
}
TEST = """\
import unittest

from MODULE import is_NAME


class Kinds(unittest.TestCase):
    def test_a_dict_and_a_number(self):
        self.assertEqual((is_NAME({"a": 1}), is_NAME(7)), (True, False))
"""
COMMON = samples.workflow() | {".github/evo.yml": f"trust: [{OWNER}/*]\n"}


def files_of(name: str, use: str, packaged: bool) -> dict[str, str]:
    module = f"{name}.kinds" if packaged else name
    files = {f"{module.replace('.', '/')}.py": USES[use], f"test_{name}.py": TEST.replace("MODULE", module)}
    package = {f"{name}/__init__.py": ""} if packaged else {}
    return COMMON | package | {path: text.replace("NAME", name) for path, text in files.items()}


def is_healed(project: Project) -> bool:
    replayed = {case.get("pull") for case in project.cases if case.get("source") == "replay"}
    return any(
        pull.state == "open" and not pull.draft and project.conclusions(pull.head_sha) == {"success"}
        for pull in project.bot_pulls
        if pull.number in replayed
    )


def measure(playground: harness.Playground, size: int) -> bool:
    hub = playground.hub
    origin = playground.project(COMMON | samples.BROKEN, name="origin", owner=OWNER)
    others = [
        (use, playground.project(files_of(name, use, number % 2 == 1), name=name, owner=OWNER))
        for number, (name, use) in enumerate(zip(NAMES[: size - 1], cycle(USES)))
    ]
    origin.commit(samples.FIX, "Use collections.abc.Mapping", branch="fix")
    pull = origin.open_pull("fix", "Use collections.abc.Mapping")
    playground.settle(PATIENCE)
    if any(project.conclusions("main") != {"failure"} or project.bot_pulls for _, project in others):
        sys.exit("a repository was not red, or had a fix, before the merge")

    requests, runs, started = len(hub.requests), hub.ci_runs, time.monotonic()
    origin.merge(pull, "squash")
    ready: dict[str, float] = {}

    def finished() -> bool:
        for _, project in others:
            if any(not each.draft for each in project.bot_pulls):
                ready.setdefault(project.repo.name, time.monotonic() - started)
        return hub.idle and playground.evo.idle(LONGEST_PAUSE) and hub.idle

    playground.wait(lambda: origin.genes, "the gene", PATIENCE)
    playground.wait(finished, "the spread", PATIENCE)
    playground.settle(PATIENCE, LONGEST_PAUSE)

    healed = [project for _, project in others if is_healed(project)]
    missed = Counter(use for use, project in others if project not in healed)
    made = Counter(request.git for request in hub.requests[requests:])
    times = sorted(ready.values()) or [0]
    print(f"green fixes by replay  {len(healed)} of {len(others)} other repositories")
    print(f"pull requests opened   {sum(len(project.bot_pulls) for _, project in others)}")
    print(f"first, last ready      {times[0]:.0f} s, {times[-1]:.0f} s after the merge")
    print(f"API requests           {made[False]} ({made[False] / len(others):.0f} a repository)")
    print(f"git requests           {made[True]}")
    print(f"CI runs                {hub.ci_runs - runs}")
    print(f"the gene               {origin.genes[0]['state']}, {origin.genes[0]['successes']} successes")
    for use, count in missed.items():
        print(f"missed                 {count} with {use}")
    return len(healed) >= TARGET * size and made[False] <= MOST_REQUESTS * size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--repositories", type=int, default=40, choices=range(2, len(NAMES) + 2), metavar="N")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    with harness.playground({"EVO_WORKERS": str(options.workers), "EVO_SWEEP_SECONDS": "3600"}) as playground:
        met = measure(playground, options.repositories)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
