"""A rule about the version of a dependency, however a file spells it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from posixpath import basename
from typing import Literal, NamedTuple

from bot.kernel.rewrite.rules.site import Site, Unsure
from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.languages import language_of
from bot.kernel.syntax.lines import Splice, line_around
from bot.kernel.syntax.lists import insertion

REQUIREMENTS = "requirements"
"""Python's requirement strings read alike in every file that holds them, so they count as one language."""

_LIST = re.compile(r"(?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in|pip)$")
_PACKAGING = re.compile(r"(?:^|/)(?:setup\.(?:py|cfg)|pyproject\.toml|tox\.ini)$")
_NUMBER = r"\d+(?:\.\d+)*"
_CLAUSE = rf"(?:[<>=!~]=|[<>]) *{_NUMBER}[\w.*]*"
_NAME = r"(?P<name>[A-Za-z][\w.-]*+)(?:\[[\w, -]+\])?"
_SPEC = rf"(?P<spec>[~^>=]*v?{_NUMBER}(?:\.x)?)"
_SPECIFIED = re.compile(rf"(?<![\w./@$-]){_NAME} *(?P<spec>{_CLAUSE}(?: *, *{_CLAUSE})*)")
_BARE = re.compile(
    rf"""(?m)(?:^[ \t\ufeff]*|(?<=[\s\[,]["'])){_NAME}(?P<spec>)(?=["'] *[,\]\r\n]| *(?:[;#]|\r?$))"""
)
_HEADING = re.compile(r"(?m)^\[.*\]|\w+(?= *=(?: *[\[{]| *\r?$))")
_OTHERS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\w./-])(?P<name>[A-Za-z][\w./-]*+)[@:]{_SPEC}(?![\w.])",
        rf"""(?m)(?<![\w./@-])(?P<name>[@A-Za-z][\w./-]*+)["']? *[:=] *"""
        rf"""(?:\{{ *version *= *)?["']?{_SPEC}["']? *(?=[,}}#]|\r?$)""",
        rf"(?m)^[ \t]*(?:require )?(?P<name>[a-z][\w./-]*+) (?P<spec>v?{_NUMBER}(?:-[\w.-]+)?)(?: //.*)?\r?$",
        rf"""(?:/|dependencies\.)(?P<name>[\w-]+)(?:\.git|\])?\s*\n\s*"""
        rf"""(?:rev|version) *[:=] *["']?{_SPEC}(?![\w.])""",
    )
]


class Stated(NamedTuple):
    """A dependency as a file states it. The span is that of its version, which may be empty."""

    language: str
    name: str
    spec: str
    start: int
    end: int
    line: int


def holds_requirements(path: str) -> bool:
    return bool(_LIST.search(path) or _PACKAGING.search(path))


def stated(path: str, source: Source) -> list[Stated]:
    text, language = source.text, source.language
    packaging, listing = _PACKAGING.search(path), _LIST.search(path)
    found = []
    if packaging or not language.code:
        found += [(REQUIREMENTS, each) for each in _SPECIFIED.finditer(text)]
    if packaging or listing:
        found += [
            (REQUIREMENTS, m) for m in _BARE.finditer(text) if listing or _among_dependencies(text, m.start())
        ]
    if not language.code and not listing:
        found += [(language.name, each) for pattern in _OTHERS for each in pattern.finditer(text)]
    pins = {
        m.span("spec"): Stated(
            kind, _plain(m["name"]), m["spec"], *m.span("spec"), text.count("\n", 0, m.end("spec")) + 1
        )
        for kind, m in reversed(found)
        if m["name"] not in ("version", "rev")
        and not any(a <= m.start("name") < b for a, b in source.comments)
    }
    return sorted(pins.values(), key=lambda pin: pin.start)


def _among_dependencies(text: str, at: int) -> bool:
    headings = _HEADING.findall(text, 0, at)
    nearest = headings[-1:] + [each for each in headings if each.startswith("[")][-1:]
    return bool(re.search(r"(?i)requir|dep|extra", " ".join(nearest)))


def _plain(name: str) -> str:
    return name.lower().replace("_", "-")


def _version(spec: str) -> tuple[int, ...]:
    found = re.search(_NUMBER, spec)
    return tuple(int(part[:18]) for part in found[0].split(".")) if found else ()


def _below(low: tuple[int, ...], high: tuple[int, ...]) -> bool:
    return (*low, 0, 0, 0, 0)[:4] < (*high, 0, 0, 0, 0)[:4]


def _clauses(spec: str) -> list[str]:
    return [clause for clause in spec.replace(" ", "").split(",") if clause]


def _limits(spec: str) -> list[str]:
    return [clause for clause in _clauses(spec) if clause.startswith(("<", "!"))]


def _floor(spec: str) -> tuple[int, ...]:
    return max((_version(each) for each in _clauses(spec) if each not in _limits(spec)), default=())


@dataclass(frozen=True)
class Pin:
    language: str
    name: str
    spec: str
    was: str | None = field(default=None, compare=False)
    """None if the teacher added the dependency."""
    blamed: bool = False
    """Whether the failure names the old version, so that other versions are not at fault."""
    file: str = field(default="", compare=False)
    kind: Literal["pin"] = "pin"

    def __str__(self) -> str:
        if self._raises:
            return f"{self.name} is raised to {self.spec}"
        return f"{self.name} is held to {self.spec}" if self.spec else f"{self.name} is required"

    @property
    def word(self) -> str:
        return max(re.split(r"[-/]", self.name), key=len)

    @property
    def _raises(self) -> bool:
        return bool(self.was) and _below(_floor(self.was or ""), _floor(self.spec))

    @property
    def may_append(self) -> bool:
        """A limit matters even where the package only comes in through another."""
        return self.language == REQUIREMENTS and (self.was is None or bool(self._new_limits))

    @property
    def _new_limits(self) -> list[str]:
        if self._raises:
            return []
        return [limit for limit in _limits(self.spec) if limit not in _limits(self.was or "")]

    def stated_in(self, path: str, source: Source) -> list[Stated]:
        return [pin for pin in stated(path, source) if (pin.language, pin.name) == (self.language, self.name)]

    def sites(self, path: str, source: Source) -> Iterator[Site]:
        for pin in self.stated_in(path, source):
            if (spec := self._for(pin.spec)) != pin.spec:
                yield Site(Splice(pin.start, pin.end, spec), range(pin.line, pin.line + 1))

    def _for(self, spec: str) -> str:
        if _clauses(spec) == _clauses(self.was or ""):
            return self.spec
        if self._raises:
            return self._raised(spec)
        if _limits(self.spec) and self._new_limits:
            return self._limited(spec)
        if self.was is None and spec and _below(_floor(spec), _floor(self.spec)):
            return self._raised(spec)
        return spec or (self.spec if self.spec.startswith("==") else "")

    def _raised(self, spec: str) -> str:
        was, floor, wanted = _version(self.was or ""), _floor(spec), _floor(self.spec)
        if not spec or not _below(floor, wanted) or (self.blamed and floor[: len(was)] != was):
            return spec
        if len(_clauses(spec)) > 1 or _limits(spec):
            return self.spec
        number = ".".join(map(str, wanted))
        return re.sub(rf"{_NUMBER}.*", number, spec)

    def _limited(self, spec: str) -> str:
        limits = self._new_limits
        ceilings = [_version(each) for each in _clauses(spec) if each.startswith(("<", "==", "~="))]
        cap = min((_version(limit) for limit in limits if limit.startswith("<")), default=None)
        if cap and not _below(_floor(spec), cap):
            raise Unsure(f"{self.name}{spec} is required here, and holding it to {self.spec} would lower it")
        met = any(not _below(cap, ceiling) for ceiling in ceilings) if cap else spec.startswith("==")
        if met or set(limits) <= set(_clauses(spec)):
            return spec
        return ",".join([each for each in _clauses(spec) if not (cap and each.startswith("<"))] + limits)

    def homes(self, paths: Sequence[str]) -> list[str]:
        """The files that a new requirement could go in, best first."""
        usual = (basename(self.file), "requirements.txt", "pyproject.toml", "setup.py", "setup.cfg")
        ranked = [
            (usual.index(basename(p)), p != self.file, p.count("/"), p) for p in paths if basename(p) in usual
        ]
        lists = [path for path in paths if _LIST.search(path)]
        return [path for *_, path in sorted(ranked)] + (lists if len(lists) == 1 else [])

    def appended(self, path: str, text: str) -> Splice | None:
        entry = self.name + (self.spec if self.was is None else ",".join(self._new_limits))
        if _LIST.search(path):
            end = line_around(text, len(text.rstrip()), len(text.rstrip()))[1]
            return Splice(end, end, f"{entry}\n")
        if block := re.search(r"(?m)^install_requires *=[ \t]*\r?\n(?:([ \t]+)\S.*\n?)+", text):
            return Splice(block.end(), block.end(), f"{block[1]}{entry}\n")
        array = re.search(
            r"""\b(?<!-)(?:dependencies|install_requires) *= *\[((?:"[^"]*"|'[^']*'|[^\]"'])*+)\]""", text
        )
        if not array or not _PACKAGING.search(path) or language_of(path).name == "ini":
            return None
        items = [each.span() for each in re.compile(r""""[^"]*"|'[^']*'""").finditer(text, *array.span(1))]
        if not items:
            return Splice(array.start(1), array.start(1), f'"{entry}"')
        quote = text[items[-1][0]]
        return insertion(text, items, len(items), quote + entry + quote)
