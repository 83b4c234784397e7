"""Views of a file without its comments or strings, and its blocks and brackets. It need not parse."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from bot.kernel.syntax import literals

SUFFIXES = {
    "python": ".py .pyi",
    "script": ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte",
    "go": ".go",
    "rust": ".rs",
    "java": ".java .kt .kts .groovy .gradle .scala .cs .php .swift .c .h .cc .cpp .hpp",
    "ruby": ".rb .rake",
    "shell": ".sh .bash .zsh .bats",
    "json": ".json .jsonc .json5",
    "xml": ".xml",
}
LANGUAGES = {suffix: language for language, suffixes in SUFFIXES.items() for suffix in suffixes.split()}

DELIMITED = re.compile(r"""(?s)^[a-zA-Z]{0,2}("{3}|'{3}|["'`])(.*)\1$""")
INSIDE_A_STRING = str.maketrans('"', "\u201d", "\\")
"""Escapes depend on the quotes around them, which formatters change."""
BRACKET = re.compile(r"[()\[\]{}]")
LINE = re.compile(r"^( *+)(\S.*)", re.MULTILINE)
WIDTH = 1000
LONG_LINE = re.compile(rf"^.{{{WIDTH},}}", re.MULTILINE)
REACH = 50_000
"""How far to look for a closing bracket, so that a file of opening ones is not read once for each."""


@dataclass(frozen=True)
class Source:
    """Views of one file. They have the same length, so an offset means the same in each."""

    path: str
    raw: str | None

    @cached_property
    def text(self) -> str:
        """Long lines are generated, not written, and are wrapped so that no pattern is slow on them."""
        plain = (self.raw or "").removeprefix("\ufeff").replace("\r\n", "\n").replace("\t", "    ")
        return LONG_LINE.sub(lambda line: "\n".join(re.findall(f".{{1,{WIDTH}}}", line[0])), plain)

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @cached_property
    def language(self) -> str:
        shell = re.match(r"#!.*\b(?:ba|z|da)?sh\b", self.text)
        return LANGUAGES.get(PurePosixPath(self.path).suffix.lower(), "shell" if shell else "text")

    @cached_property
    def bare(self) -> str:
        """Comments are blanked."""
        return self._with_strings(str)

    @cached_property
    def code(self) -> str:
        """Comments are blanked, and each string is one unbroken run of quotes."""
        return self._with_strings(lambda string: '"' * len(string))

    def plain(self, start: int = 0, end: int | None = None) -> str:
        """Some of the file without comments, with each string in plain double quotes and none inside it."""

        def string(run: re.Match[str]) -> str:
            quoted = self.text[start + run.start() : start + run.end()]
            inside = DELIMITED.sub(r"\2", quoted)
            return '"' + re.sub(r"\n\s*", "\n", inside).translate(INSIDE_A_STRING) + '"'

        text = re.sub(r'"+', string, self.code[start:end]).replace("\\\n", " ")
        # JavaScript's formatters take the quotes off an object's keys.
        return re.sub(r'([{,]\s*)"([\w$]+)"(?=\s*:)', r"\1\2", text) if self.language == "script" else text

    def comments(self) -> list[str]:
        return [self.text[start:end] for kind, start, end in self._literals if kind == "comment"]

    @cached_property
    def _literals(self) -> Sequence[tuple[str, int, int]]:
        return literals(self.path, self.text)

    def _with_strings(self, shown: Callable[[str], str]) -> str:
        pieces, done = [], 0
        for kind, start, end in self._literals:
            pieces += [self.text[done:start], (_blank if kind == "comment" else shown)(self.text[start:end])]
            done = end
        return "".join(pieces) + self.text[done:]


Versions = Sequence[tuple[Source, Source]]
"""Each file of a change, before and after."""


def gained(versions: Versions, find: Callable[[Source], Counter[str]]) -> Iterator[tuple[str, str]]:
    """What the change as a whole has more of, and a file where. Moving something gains nothing."""
    found = [(new.path, find(old), find(new)) for old, new in versions]
    net: Counter[str] = Counter()
    for _, before, after in found:
        net.update(after)
        net.subtract(before)
    for thing in +net:
        yield thing, next(path for path, before, after in found if after[thing] > before[thing])


def gaining(versions: Versions, pattern: re.Pattern[str]) -> Iterator[str]:
    """A file where code matches more often, if the change as a whole has more matches."""
    found = gained(versions, lambda source: Counter(matches=len(pattern.findall(source.code))))
    return (path for _, path in found)


def closing(code: str, start: int) -> int:
    """The offset just past the bracket that closes the one at `start`, or else the end of its line."""
    depth = 0
    for bracket in BRACKET.finditer(code, start, start + REACH):
        depth += 1 if bracket[0] in "([{" else -1
        if depth <= 0:
            return bracket.end()
    return line_end(code, start)


def line_start(code: str, offset: int) -> int:
    return code.rfind("\n", 0, offset) + 1


def line_end(code: str, offset: int) -> int:
    end = code.find("\n", offset)
    return len(code) if end < 0 else end


def rest_of_line(code: str, offset: int) -> str:
    return code[offset : line_end(code, offset)]


def indent(code: str, offset: int) -> int:
    line = LINE.match(code, line_start(code, offset))
    return len(line[1]) if line else 0


def block_end(code: str, offset: int) -> int:
    """The end of the lines that are indented under the one at `offset`."""
    level, end = indent(code, offset), line_end(code, offset)
    for line in LINE.finditer(code, end):
        if len(line[1]) <= level and line[2][0] not in ")]":
            break
        end = line.end()
    return end


def enclosing(code: str, offset: int, floor: int = 0) -> Iterator[int]:
    """Where each line starts that the one at `offset` is indented under, innermost first."""
    parents, start = _parents(code), line_start(code, offset)
    while (start := parents.get(start, -1)) >= floor:
        yield start


@lru_cache(maxsize=4)
def _parents(code: str) -> dict[int, int]:
    parents, open_lines = {}, [(-1, -1)]
    for line in LINE.finditer(code):
        level = len(line[1]) + (line[2][0] in ")]")
        while open_lines[-1][0] >= level:
            open_lines.pop()
        parents[line.start()] = open_lines[-1][1]
        open_lines.append((level, line.start()))
    return parents


def arguments(code: str, start: int) -> list[tuple[int, int]]:
    """The span of each item between the bracket at `start` and its partner."""
    end, depth, cuts = closing(code, start) - 1, 0, [start]
    for mark in re.compile(r"[()\[\]{},]").finditer(code, start + 1, end):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and not depth:
            cuts.append(mark.start())
    spans = zip((cut + 1 for cut in cuts), [*cuts[1:], end], strict=True)
    return [(first, last) for first, last in spans if code[first:last].strip()]


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
