"""The tests in a file, as their runner would collect them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from bot.kernel.gate.source import (
    Source,
    block_end,
    closing,
    enclosing,
    indent,
    line_end,
    line_start,
    rest_of_line,
)

TEST_FILE = re.compile(
    r"(?i:(?:^|/)(?:tests?|test[-_]?data|testing|specs?|__tests__|e2e)/|(?:^|[/._-])(?:conf)?(?:tests?|specs?)[._-][^/]*$)"
    r"|(?:Tests?|IT|Spec)\.\w+$|(?:^|/)Test[A-Z][^/]*$|\.bats$"
    r"|(?:^|/)check(?:[_-]\w+)?\.\w+$"
)
COLLECTED = {
    "python": r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests)\.py$",
    "script": r"[.-](?:test|spec|cy)\.\w+$|(?:^|/)__tests__/",
    "go": r"(?:^|/)[^_./][^/]*_test\.go$",
    "java": r"(?:^|/)Test\w*\.\w+$|(?:Tests?|TestCase|IT)\.\w+$",
    "ruby": r"_(?:spec|test)\.rb$|(?:^|/)test_[^/]*$",
    "shell": r"\.bats$",
}
HEADERS = {
    "python": r"^ *+(?:async +)?def +(?P<name>test\w*)\s*(?=\()",
    "script": r"(?<![\w.$])(?:Deno\.|t\.)?[xf]?(?:it|test|specify)"
    r"(?:\.(?:skip|only|todo|each|for|concurrent|serial|failing|fails|fixme|skipIf|runIf))*(?=\s*\(|\")",
    "go": r"^func +(?:\([^)\n]*\) *)?(?P<name>(?:Test|Fuzz|Example)(?![a-z])\w*)(?=\()",
    "rust": r"#\[(?:\w+::)*(?:test|rstest|test_case)\b[^{;]{0,2000}?\bfn +(?P<name>\w+)",
    "java": r"(?:@(?:\w+\.)*(?:Parameterized|Repeated)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)"
    r"(?s:.{0,2000}?)\b(?:void|fun|function|Task) +(?P<name>\w+|`[^`\n]+`)"
    r"|\b(?:void|func|function) +(?P<plain>test\w*)|^TEST(?:_[FP])?\((?P<macro>[^)\n]*)",
    "ruby": r"^ *+(?:def +(?P<name>test_\w*)|[xf]?(?:it|specify|scenario|test|example)\b(?= *[({\"]| +do))",
    "shell": r"^ *+(?:@test +(?=\")|(?:function +)?(?P<name>test\w*) *\(\))",
}
MARKER = re.compile(r" *+(?:@|#\[|\[\w|[)\]])")
HIDDEN = re.compile(r"@(?:pytest\.)?fixture|@property|\bprivate\b")
CLASS = re.compile(r" *+class +(\w+)\s*(\([^)]*)?")
NEVER = re.compile(
    r"\b(?:if|while)\W{1,4}(?:[Ff]alse|0|None|nil|null|not True|(?<=!)true)\s*(?:[:){]|&&|and\b|$)"
    r"|\bif TYPE_CHECKING|\bunless true\b|\bfor \w+ in (?:\[\]|\(\)|range\(0\))"
    r"|\bfalse (?:&&|\{)|(?:&&|\band) +[Ff]alse\W*$|\bif .*\b(\w+) != \1\b *\{"
)
HOLDS_STILL = re.compile(r"\s*+(?:pass\b|\.\.\.|[a-z]?\"+|end\b|return\b|[{}();])")


@dataclass(frozen=True, eq=False)
class Test:
    source: Source
    name: str
    start: int
    """Where its first decorator or annotation is."""
    body: int
    end: int
    scope: tuple[str, ...] = ()
    collected: bool = True

    @property
    def code(self) -> str:
        return self.source.code[self.start : self.end]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.source.bare[self.body : self.end]))

    @property
    def empty(self) -> bool:
        return not HOLDS_STILL.sub("", self.source.code[self.body : self.end]).strip()


def is_test(path: str) -> bool:
    """Whether a file is a test, or lies among tests as their fixture."""
    return bool(TEST_FILE.search(path))


def holds_tests(source: Source) -> bool:
    """Rust keeps its tests beside the code."""
    return source.language == "rust" or (source.language in HEADERS and is_test(source.path))


def tests_in(source: Source) -> list[Test]:
    """Leaves out those that cannot run: shadowed by a namesake, nested in a function or in dead code."""
    found: dict[object, Test] = {}
    for test in _declared(source) if holds_tests(source) else ():
        shadows = source.language == "python" or test.name.startswith("test_")
        found[(test.scope, test.name) if shadows else test.start] = test
    return list(found.values())


def _declared(source: Source) -> Iterator[Test]:
    code = source.code
    named_well = bool(re.search(COLLECTED.get(source.language, ""), source.path))
    for header in re.finditer(HEADERS[source.language], code, re.MULTILINE):
        outer = list(enclosing(code, header.start()))
        lines = [rest_of_line(code, start) for start in outer]
        if any(NEVER.search(line) or (source.language == "python" and "def " in line) for line in lines):
            continue
        first = _first_marker(code, header.start())
        classes = [found for start in outer if (found := CLASS.match(code, start))]
        body, end = _extent(source, header.end())
        yield Test(
            source,
            name=header[header.lastgroup] if header.lastgroup else _title(source, header.end(), body),
            start=first,
            body=body,
            end=end,
            scope=tuple(found[1] for found in classes),
            collected=named_well
            and not HIDDEN.search(code, first, header.end())
            and (source.language != "python" or all(map(_is_suite, classes))),
        )


def _is_suite(header: re.Match[str]) -> bool:
    """pytest passes over a plain class that has a constructor."""
    inherits = (header[2] or "(").strip() not in ("(", "(object")
    return inherits or (header[1].startswith("Test") and not _constructed(header.string, header.start()))


@lru_cache(maxsize=4)
def _constructed(code: str, start: int) -> bool:
    found = re.compile(r"def __init__\(").finditer(code, start, block_end(code, start))
    return any(next(enclosing(code, each.start()), None) == start for each in found)


def _extent(source: Source, offset: int) -> tuple[int, int]:
    """Where the body starts and where the test ends."""
    code = source.code
    if source.language == "python":
        return code.find(":", closing(code, offset)) + 1 or offset, block_end(code, offset)
    if source.language == "ruby":
        opening = re.compile(r"\{|\bdo\b|$", re.MULTILINE).search(code, offset)
        return opening.end() if opening else offset, block_end(code, offset)
    if source.language == "script":
        end = closing(code, offset)
        end = closing(code, end) if code[end : end + 1] == "(" else end
        opening = re.compile(r"=>|\bfunction\b[^{]*").search(code, offset, end)
        return opening.end() if opening else end, end
    opening = re.compile(r"\{").search(code, offset, offset + 2000)
    return (opening.end(), closing(code, opening.start())) if opening else (offset, line_end(code, offset))


def _title(source: Source, start: int, end: int) -> str:
    """The last string before the body: a table of cases may come first."""
    strings = list(re.compile(r'"+').finditer(source.code, start, end + 1))
    return source.text[strings[-1].start() + 1 : strings[-1].end() - 1] if strings else "(unnamed)"


def _first_marker(code: str, offset: int) -> int:
    level, start = indent(code, offset), line_start(code, offset)
    if code[start:offset].strip() and not MARKER.match(code, start):
        return offset
    above = start
    while above:
        above = line_start(code, above - 1)
        line = rest_of_line(code, above)
        if not line.strip() or indent(code, above) > level:
            continue
        if indent(code, above) != level or not MARKER.match(line):
            break
        start = start if line.strip()[0] in ")]" else above
    return start
