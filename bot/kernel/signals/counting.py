"""How many tests ran, from the summaries that test runners print."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count, pairwise

_N = r"\d{1,9}"
_SUMMARIES = [
    re.compile(pattern)
    for pattern in (
        # pytest, Jest, Vitest and Cargo list each outcome with its number.
        rf"=* ?(?P<outcomes>(?:{_N} [a-z -]+,? )+|no tests ran )in [\d.]+ ?s",
        rf"Tests:? +(?P<outcomes>{_N} (?:passed|failed|skipped|todo).*)",
        r"test result: \w+\. (?P<outcomes>.*)",
        # Mocha, Node and TAP give each outcome a line.
        rf"(?P<total>{_N}) (?:passing \(\d+m?s?\)|failing)$",
        rf"[#\u2139] (?:pass|fail) +(?P<total>{_N})$",
        # Maven's lines for single classes go on to a time, and are left out.
        rf"(?:\[\w+\] )?Tests run: (?P<total>{_N}), Failures: \d+, Errors: \d+, Skipped: (?P<skipped>{_N})"
        r"(?:, Flakes: \d+)?$",
        # RSpec, ExUnit and Minitest
        rf"(?P<total>{_N}) (?:examples?|tests?|runs), (?:\d+ assertions, )?\d+ failures?(?:, \d+ errors)?"
        rf"(?:, (?P<skipped>{_N}) (?:pending|skip))?",
        # PHPUnit
        rf"(?:OK \(|Tests: )(?P<total>{_N})(?: tests?,|, Assertions)(?:.*Skipped: (?P<skipped>{_N}))?",
        # dotnet test
        rf"(?:Passed|Failed)! +- Failed:.*Skipped: +(?P<skipped>{_N}), Total: +(?P<total>{_N})",
        # CTest
        rf"\d+% tests passed, \d+ tests failed out of (?P<total>{_N})",
        # go test -v
        r"--- (?:PASS|FAIL): (?P<one>\S+)",
        rf"Ran (?P<total>{_N}) tests? in [\d.]+s(?P<unittest>)",
    )
]
_ANY = re.compile(
    r" *+(?:\d+(?:%| [efprtsx])|=+ (?:\d|no|RUN)|[#\u2139] [pf]|(?:\[\w+\] )?Tests|no tests|test result|OK"
    r"|Passed!|Failed!|--- [PF]|Ran |run-last)"
)
"""Passes over most lines quickly."""
_RAN = re.compile(rf"({_N}) (?:passed|failed|xfailed|xpassed)\b")
_FAILED = re.compile(r"[1-9]\d* (?:failed|failures?)\b|Failures: [1-9]|\nFAILED")


@dataclass(frozen=True)
class _Run:
    tests: int
    failed: bool


def tests_run(lines: Sequence[str]) -> int | None:
    """The tests that passed or failed, over all runs in the log. `None` if no runner counts them."""
    runs = list(_runs(lines))
    # A script may run a failed suite again, which adds no tests.
    repeated = sum(run.tests for run, later in pairwise(runs) if run.failed and run.tests == later.tests)
    # unittest counts a module that it could not import as a test.
    unloaded = sum(line.startswith("ERROR: ") and "unittest.loader._FailedTest" in line for line in lines)
    return max(sum(run.tests for run in runs) - repeated - unloaded, 0) if runs else None


def _runs(lines: Sequence[str]) -> Iterator[_Run]:
    is_rerun = go_is_verbose = False
    for index in compress(count(), map(_ANY.match, lines)):
        line = lines[index]
        is_rerun |= line.startswith("run-last-failure: rerun")
        go_is_verbose |= line.startswith("=== RUN")
        text = line.strip()
        if not (found := next(filter(None, (summary.match(text) for summary in _SUMMARIES)), None)):
            continue
        groups = found.groupdict()
        if "unittest" in groups:
            text = "\n".join(lines[index : index + 3])
            groups["skipped"] = "".join(re.findall(rf"(?:skipped|SKIP)=({_N})", text)[:1])
        if not is_rerun and (go_is_verbose or "one" not in groups):
            yield _Run(_count(groups), failed=bool(_FAILED.search(text)))
        is_rerun = False


def _count(groups: dict[str, str]) -> int:
    if "outcomes" in groups:
        return sum(map(int, _RAN.findall(groups["outcomes"])))
    return max(0, int(groups.get("total") or 1) - int(groups.get("skipped") or 0))
