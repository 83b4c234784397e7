"""Finds edits to what tests expect: their assertions, the values that they hold, and their snapshots."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from posixpath import dirname

from bot.kernel.gate.assertions import Assertion, assertions, statement_end
from bot.kernel.gate.meaning import Meaning, literals, tokens
from bot.kernel.gate.reported import Gone
from bot.kernel.gate.source import Source, arguments
from bot.kernel.gate.suite import HEADERS, is_test

SNAPSHOT = re.compile(
    r"(?i)(?:^|/)_*(?:snapshots?|goldens?|expected|baselines?)_*/"
    r"|\.(?:snap|ambr|golden|expected|stderr|stdout)$|\.(?:approved|verified)\.\w+$"
)
NOT_DATA = re.compile(
    r"(?i)(?:requirements|constraints|dockerfile|compose|readme|makefile|cmakelists|package|config"
    r"|environment)"
    r"[^/]*$|\.(?:toml|cfg|ini|lock|mod|sum|gradle|csproj)$|requirements/"
)
DOCTEST = re.compile(r"(?m)^ *>>> .*\n(?: *\.\.\. .*\n)*((?: *+(?!>>>|\"\"\"|'''|```)\S.*\n)+)")
ASSIGNMENT = re.compile(
    r"(?m)^ *+(?:(?:const|let|var|val|final|static|private|mut|[\w<>\[\]]+(?= \w+ =)) )*"
    r"(?:self\.)?(\w+)(?:: [^=\n]{1,80})? ?[:+-]?=(?![=>])"
)
EXPECTED = re.compile(r"(?i)expect|^want|golden|toleran|threshold|^exp_")
TABLE = re.compile(r"(?:parametrize|parameterized\.expand|\.each|@ValueSource|@CsvSource)(?=\()")
IMPORTS = re.compile(r"(?m)^ *+(?:import \([^)]*|(?:import|from|use|package)\b.*|.*\brequire\(.*|\} from .*)")
NOT_VALUES = re.compile(
    r'(?m)^ *+"[^"]*" *$(?=\n *+[\w@])|\b(?:it|test|describe|context|patch|mock|setattr)(?:\(\s*| )"[^"]*"'
)
"""Docstrings, the titles of tests, and the paths of what they mock."""


@dataclass(frozen=True)
class Stretch:
    """One test, or the code around the tests of a file."""

    source: Source
    start: int
    end: int
    imports: frozenset[str] = frozenset()

    @cached_property
    def assertions(self) -> list[Assertion]:
        return list(assertions(self.source, self.start, self.end))

    @property
    def modules(self) -> frozenset[str]:
        return self.imports or imported(self.source)

    @cached_property
    def assignments(self) -> Counter[str]:
        return Counter(found[1] for found in _assignments(self.source.code, self.start, self.end))

    @property
    def values(self) -> Counter[str]:
        """The literals outside its assertions."""
        text = NOT_VALUES.sub("", IMPORTS.sub("", self.source.plain(self.start, self.end)))
        found = literals(tokens(text))
        found.subtract(word for each in self.assertions for word in each.literals.elements())
        return +found

    def givens(self, used: set[str]) -> Iterator[Assertion]:
        """Values that assertions rest on: rows of a table of cases, and data in variables that are `used`."""
        code = self.source.code
        for table in TABLE.finditer(code, self.start, self.end):
            lists = [at for span in arguments(code, table.end()) if (at := _opening(code, *span))]
            for row in arguments(code, lists[-1]) if lists else ():
                yield _given(self.source, "", *row)
        for found in _assignments(code, self.start, self.end):
            last = statement_end(code, found.end())
            is_data = not re.search(r"[\w>]\(", code[found.end() : last])
            if EXPECTED.search(found[1]) or (found[1] in used and is_data):
                yield _given(self.source, found[1], found.end(), last)


@lru_cache(maxsize=8)
def imported(*sources: Source) -> frozenset[str]:
    return frozenset(
        word for each in sources for word in re.findall(r"\w+", " ".join(IMPORTS.findall(each.bare)))
    )


def _assignments(code: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """A keyword argument on a line of its own is none."""
    for found in ASSIGNMENT.finditer(code, start, end):
        if not code[max(found.start() - 200, 0) : found.start()].rstrip().endswith(("(", ",")):
            yield found


def _opening(code: str, start: int, end: int) -> int | None:
    found = re.compile(r"\s*(?:\w+ *= *)?[\[({]").match(code, start, end)
    return found.end() - 1 if found else None


def _given(source: Source, name: str, start: int, end: int) -> Assertion:
    text = " ".join(source.bare[start:end].split())
    return Assertion(
        f"{name} = {text}" if name else text, Meaning("given", (tokens(source.plain(start, end)),))
    )


def replaced_value(old: Counter[str], new: Counter[str], gone: Gone) -> str | None:
    """A value that gave way to another of its type. Values may come or go as a function's arguments do."""
    came = {_type(word) for word in new - old}
    lost = (
        word
        for word in old - new
        if gone.isdisjoint(re.findall(r"[\w.]+", word)[-1:] + re.findall(r"\w+", word)[:1])
    )
    return next((word for word in lost if _type(word) in came), None)


def _type(word: str) -> str:
    return "string" if word[0] == '"' else "number" if word[0].isdigit() else "boolean"


def changed_data(old: Source, new: Source) -> str | None:
    """How a file's snapshot, test data or doctests have changed."""
    if old.raw is None or old.text == new.text:
        return None
    if SNAPSHOT.search(old.path) and (old.language not in HEADERS or is_test(old.path)):
        is_formatting = old.language in HEADERS and tokens(old.plain()) == tokens(new.plain())
        return None if is_formatting else "changes a snapshot"
    among_tests = is_test(f"{dirname(old.path)}/") and not old.path.startswith(".")
    if among_tests and old.language not in HEADERS and not NOT_DATA.search(old.path):
        return None if _content(old) == _content(new) else "changes the data of a test"
    shown = [Counter(tuple(output.split()) for output in DOCTEST.findall(each.text)) for each in (old, new)]
    skips = new.text.count("doctest: +") > old.text.count("doctest: +")
    return "changes what a doctest expects" if shown[0] - shown[1] or skips else None


def _content(source: Source) -> list[str]:
    """What a formatter leaves as it is."""
    if source.name.endswith((".json", ".yml", ".yaml")):
        return re.findall(r"[^\s\"',:\[\]{}]+|[:\[\]{}]", source.text)
    return [line.rstrip() for line in source.text.rstrip().splitlines()]
