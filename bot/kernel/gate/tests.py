"""Changes that make a test suite demand less. Tests may be moved, renamed, reformatted and migrated."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from bot.kernel.gate.assertions import ASSERTION, Assertion, statement_end
from bot.kernel.gate.expectations import Stretch, changed_data, imported, replaced_value
from bot.kernel.gate.layout import is_only_formatted
from bot.kernel.gate.meaning import tokens
from bot.kernel.gate.refusal import Refusal, Rule, weakening
from bot.kernel.gate.reported import Gone
from bot.kernel.gate.source import (
    Source,
    Versions,
    block_end,
    enclosing,
    gained,
    gaining,
    line_start,
    rest_of_line,
)
from bot.kernel.gate.suite import COLLECTED, Test, holds_tests, tests_in

SKIP = re.compile(
    r"""
    # Python
      (?:@|\bmark\.|\b(?:pytest|unittest|self|this|ctx|t)\.)(?:skip(?:[Ii]f|Unless|Test)?|xfail)\b
    | (?<![\w.])(?:skip|xfail|pending)\( | importorskip\( | raise\ [\w.]*Skip
    | @[\w.]*(?:expectedFailure|nottest) | __test__\ *=\ *(?:False|0|None)
    | \.exitstatus\ *=(?!=) | pytest\.exit\( | ^\ *+del\ [tT]est | ^test_\w+\ *=\ *(?:None|lambda)
    # JavaScript and Ruby
    | \b(?:it|test|describe|context|suite)(?:\.\w+)*[.\[](?:skip|todo|fixme|fail(?:s|ing)?|runIf|")
    | (?:(?<![\w.])|RSpec\.)x(?:it|test|describe|context|specify)\b | \b(?:skip|todo|pending):\ *(?!false)\S
    | ^\ *+(?:skip|pending|omit)(?:\ *$|\ +(?:"|if\b|unless\b)) | ,\ *:(?:skip|pending)\b
    # Go and Rust
    | \.Skip(?:f|Now)?\(
    | \#!?\[(?:ignore|cfg\((?:any\(\)|(?i:false)|not\(test\)|all\(test)|cfg_attr\(.*\bignore)
    # Java and its kin
    | @(?:[\w.]+\.)?(?:Disabled|Ignore|Enabled(?:If|On|For))\w* | @Test\(.*\benabled\ *=\ *false
    | \b[aA]ssum(?:e[A-Z]|ing)\w*\( | \[Ignore | \bSkip\ *= | markTest(?:Skipped|Incomplete)
    | GTEST_SKIP | \bDISABLED_ | XCTSkip
    """,
    re.VERBOSE | re.MULTILINE,
)
SKIP_ALIAS = re.compile(r"\b(?:skip\w*|SkipTest|xfail|expectedFailure) as \w|\bgetattr\((?:pytest|unittest)")
FOCUS = re.compile(
    r"\b(?:it|test|describe|context|suite)(?:\.\w+)*\.only\b|\b(?:focus|only): *true|, *:focus\b"
    r"|(?<![\w.])f(?:it|describe|context) ?\(?\""
)
ALWAYS_SKIPPED = re.compile(
    r"(?i)skip_?if\(\s*(?:true|1)\b|skipUnless\(\s*False|(?:mark\.|@|unittest\.)skip\b"
)
EXPECTED_TO_FAIL = re.compile(r"#\[should_panic|@Test\(expected|@raises\(")
QUIT = r"\b(?:sys\.exit|os\._exit|process\.exit|os\.Exit|System\.exit|process::exit|exit|SystemExit)\(0?\)"
LEAVES = re.compile(
    rf"(?:^|[{{;:)]) *+(?:(?:return|continue|break|next)\b(?: +(?:-?[\w.\"]+|Ok\(\(\)\)"
    rf"|[\w.]+\([^()\n]*\)(?!\s*\.)))?|(?:raise )?{QUIT}|exit 0) *(?:[;}}]|$|(?:if|unless)\b)",
    re.MULTILINE,
)
FUNCTION = re.compile(
    r"\b(?:def|function|func|fn)\b|=>|->|\bnew \w|\|.*\| *\{|^ *+(?!if|for|while)\w+\(.*\) *\{"
)
RUNS_A_TEST = re.compile(r"\.Run\(|\b(?:it|test)\(")
ROW = re.compile(
    r'^ *+(?:"+: *)?\{.*(?:\},|\n +\w+:)|#\[(?:test_)?case|\[(?:InlineData|TestCase)', re.MULTILINE
)
HOOK = re.compile(
    r"(?m)^ *+(?:def (?=(?:load_tests|run|__call__|subTest|fail|assert[A-Z]\w*)\((?:self|\w*loader)"
    r"|load_tests|pytest_(?!addoption|configure|report_header))|(?=(?:load_tests|collect_ignore\w*) *\+?=))"
)
"""Functions and variables through which Python's test runners let a project decide what runs and passes."""
BUILD_TAG = re.compile(r"^//(?:go:build| \+build) ", re.MULTILINE)
TEST_MODULE = re.compile(r"#\[cfg\((?:all\()?test\b.*\s*(?:#.*\s*)*(?:pub\S* )?mod ")
ALIKE = 0.5
"""The share of its words that a renamed test must keep."""


def weakened_tests(versions: Versions, gone: Gone) -> Iterator[Refusal]:
    versions = [pair for pair in versions if not is_only_formatted(*pair)]
    olds = [test for before, _ in versions for test in tests_in(before)]
    news = [test for _, after in versions for test in tests_in(after)]
    partners = _partners(olds, news)
    kept = set(partners.values())
    moved = [each for test in news if test not in kept for each in _stretch(test).assertions]
    for old in olds:
        if (new := partners.get(old)) is None:
            yield weakening(f"deletes or renames away the test {old.name[:80]}", old.source.path)
            continue
        for rule, fault in _faults(old, new, moved, gone):
            yield _refusal(rule, f"{fault} the test {old.name[:80]}", new.source.path)
    yield from _around_tests(versions, olds, news, moved, gone)
    yield from _changed_data(versions)


def _changed_data(versions: Versions) -> Iterator[Refusal]:
    arrived = {new.text for old, new in versions if old.raw is None}
    for old, new in versions:
        if (fault := changed_data(old, new)) and not (new.raw is None and old.text in arrived):
            yield _refusal("expectation", fault, new.path)


def _refusal(rule: Rule, what: str, path: str) -> Refusal:
    if rule == "weakening":
        return weakening(what, path)
    return Refusal(rule, f"it changes what a test expects: it {what} in {path}", path)


def _stretch(test: Test) -> Stretch:
    return Stretch(test.source, test.start, test.end)


def _partners(olds: list[Test], news: list[Test]) -> dict[Test, Test]:
    """Pairs tests by place and name, then by name, then by what they say."""
    partners: dict[Test, Test] = {}
    keys: tuple[Callable[[Test], Hashable], ...] = (
        lambda test: (test.source.path, test.scope, test.name, test.words),
        lambda test: (test.source.path, test.scope, test.name),
        lambda test: test.name,
        lambda test: test.words,
    )
    for key in keys:
        taken = set(partners.values())
        free: dict[Hashable, list[Test]] = {}
        for new in reversed([test for test in news if test not in taken]):
            free.setdefault(key(new), []).append(new)
        partners |= {old: free[key(old)].pop() for old in olds if old not in partners and free.get(key(old))}
    taken = set(partners.values())
    left = [test for test in news if test not in taken]
    for old in [test for test in olds if test not in partners]:
        best = max(left, key=lambda new: _likeness(old, new), default=None)
        if best is None or _likeness(old, best) < ALIKE:
            break
        partners[old] = best
        left.remove(best)
    return partners


def _likeness(old: Test, new: Test) -> float:
    return 2 * len(old.words & new.words) / (len(old.words) + len(new.words) or 1)


def _faults(old: Test, new: Test, moved: list[Assertion], gone: Gone) -> Iterator[tuple[Rule, str]]:
    def gains(pattern: re.Pattern[str]) -> bool:
        return len(pattern.findall(new.code)) > len(pattern.findall(old.code))

    if old.collected and not new.collected:
        yield "weakening", "hides from the runner"
    if old.source.bare[old.start : old.end] == new.source.bare[new.start : new.end]:
        return
    faults = {
        "skips": gains(SKIP) or (gains(ALWAYS_SKIPPED) and "SkipTest" not in old.code),
        "returns early from": _exits(new) > _exits(old),
        "empties": new.empty and not old.empty,
        "expects failure from": gains(EXPECTED_TO_FAIL),
        "drops cases from": 0 < _rows(new) < _rows(old),
    }
    yield from (("weakening", fault) for fault, found in faults.items() if found)
    yield from _compared(_stretch(old), _stretch(new), moved, gone)


def _compared(old: Stretch, new: Stretch, moved: list[Assertion], gone: Gone) -> Iterator[tuple[Rule, str]]:
    """Each assertion must be kept in a form that demands the same, here or in a new test."""
    modules = old.modules | new.modules
    used = {word for each in old.assertions for side in each.meaning.operands for word in side}
    before, after = (Counter([*side.assertions, *side.givens(used)]) for side in (old, new))
    came = list((after - before).elements())
    for lost in (before - after).elements():
        heirs = (each for each in (*came, *moved, *after) if each.conditions <= lost.conditions)
        if heir := next(
            (each for each in heirs if lost.meaning.is_kept_by(each.meaning, modules, gone)), None
        ):
            came = [each for each in came if each is not heir]
        elif lost.meaning.relation != "given" and len(new.assertions) < len(old.assertions):
            yield "weakening", "removes or disarms an assertion of"
        else:
            yield "expectation", f"changes `{lost.text[:80]}` in"
    for name in sorted(used):
        if new.assignments[name] > old.assignments[name] > 0:
            yield "expectation", f"gives `{name}` another value in"
    if value := replaced_value(old.values, new.values, gone):
        yield "expectation", f"replaces the value `{value[:80]}` in"


def _exits(test: Test) -> int:
    """Ways out of a test that leave some of it unrun, without failing it first."""
    code, count = test.source.code, 0
    for way in LEAVES.finditer(code, max(test.body - 1, 0), test.end):
        first = line_start(code, way.end() - 1)
        outer = [at for at in enclosing(code, first, test.start) if at >= test.body]
        heads = [rest_of_line(code, at) for at in outer] + [code[max(first, test.body) : way.start()]]
        nested = any(FUNCTION.search(head) and not RUNS_A_TEST.search(head) for head in heads)
        failed = bool(outer) and ASSERTION.search(code, outer[0], way.start())
        count += (
            not nested and not failed and bool(re.compile(r"\w{4}|\w\(").search(code, way.end(), test.end))
        )
    return count


def _rows(test: Test) -> int:
    """How many cases a table-driven test lists in Go, Rust or Java."""
    return len(ROW.findall(test.code)) if test.source.language in ("go", "rust", "java") else 0


def _around_tests(
    versions: Versions, olds: list[Test], news: list[Test], moved: list[Assertion], gone: Gone
) -> Iterator[Refusal]:
    """What lies between the tests: fixtures, shared assertions, and markers on a class or a whole file."""
    tested = [(old, new) for old, new in versions if holds_tests(old) or holds_tests(new)]
    rests = [(_without(old, olds), _without(new, news)) for old, new in tested]
    for path in gaining(tested, FOCUS):
        yield weakening("runs only some of the tests", path)
    for path in gaining(rests, SKIP):
        yield weakening("skips tests", path)
    # Outside its tests, a Rust file is the product.
    support = [(old, new) for old, new in rests if old.language != "rust"]
    for path in gaining(support, re.compile(QUIT)):
        yield weakening("ends the test run early", path)
    for _, path in gained([pair for pair in tested if pair[1].language == "python"], _hooks):
        yield weakening("changes how tests are collected or run", path)
    scripts = [
        (_scripted(old), _scripted(new)) for old, new in versions if old.language == "python" and new.raw
    ]
    outside = [[Stretch(side, 0, len(side.code)) for side in pair] for pair in (*support, *scripts)]
    elsewhere = [*moved, *(each for _, new in outside for each in new.assertions)]
    whole = {new.path: imported(old, new) for old, new in versions}
    for was, now in outside:
        was = replace(was, imports=whole[now.source.path])
        for rule, fault in (
            _compared(was, now, elsewhere, gone) if now.source.text.strip() or was.assertions else ()
        ):
            yield _refusal(rule, f"{fault} the code around the tests", now.source.path)
    for path in gaining(tested, SKIP_ALIAS):
        yield weakening("skips tests under another name", path)
    may_have_moved = any(old.raw is None for old, _ in tested)
    for old, new in tested:
        if old.raw is not None and (how := _switched_off(old, new, may_have_moved)):
            yield weakening(how, new.path)


def _hooks(source: Source) -> Counter[str]:
    spans = ((hook.start(), block_end(source.code, hook.start())) for hook in HOOK.finditer(source.code))
    return Counter(" ".join(tokens(source.plain(*span))) for span in spans)


def _scripted(source: Source) -> Source:
    """The unindented assertions of a Python file, which make it a check when CI runs it."""
    starts = (found.start() for found in re.finditer(r"(?m)^assert\b", source.code))
    return Source(
        source.path, "".join(f"{source.text[at : statement_end(source.code, at)]}\n" for at in starts)
    )


def _switched_off(old: Source, new: Source, may_have_moved: bool) -> str | None:
    if not new.code.strip():
        named = old.language in COLLECTED and re.search(COLLECTED[old.language], old.path)
        return "deletes the tests" if named and old.code.strip() and not may_have_moved else None
    if BUILD_TAG.search(new.text) and not BUILD_TAG.search(old.text):
        return "puts a build tag on the tests"
    if "func TestMain(" in new.code and ".Run()" not in new.code:
        return "stops TestMain from running the tests"
    if TEST_MODULE.search(old.code) and not TEST_MODULE.search(new.code) and not may_have_moved:
        return "unhooks the test module"
    return None


def _without(source: Source, tests: list[Test]) -> Source:
    pieces, done = [], 0
    for test in sorted((test for test in tests if test.source is source), key=lambda test: test.start):
        pieces.append(source.text[done : test.start])
        done = max(done, test.end)
    return Source(source.path, "".join(pieces) + source.text[done:])
