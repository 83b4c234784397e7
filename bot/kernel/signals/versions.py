"""The versions that a job ran with, from what runners and installers print."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, takewhile

from packaging.utils import canonicalize_name

from bot.kernel.redact import redact
from bot.kernel.signals.failure import Part, Versioned

MAX_VERSIONS = 3000
_NAME = r"(?P<name>[A-Za-z0-9][\w.-]{0,80}?)"
_NPM_NAME = r"(?P<name>(?:@[\w.-]{1,80}/)?[a-z0-9][\w.-]{0,80})"
_VERSION = r"(?P<version>\d+\.\d[\w.+!]{0,30})"
_SEMVER = r"(?P<version>\d+\.\d+\.\d+(?:-[\w.]{1,30})?)"
_LINES: dict[Part, tuple[str, ...]] = {
    "pypi": (
        rf" *(?:Downloading|Using cached) (?:\S*/)?{_NAME}-{_VERSION}(?:-\S+\.whl|\.tar\.gz|\.zip) ",
        rf"Requirement already satisfied: {_NAME}(?:[<>=!~\[]\S*)? in .* \({_VERSION}\)$",
        rf"(?: \+ )?{_NAME}=={_VERSION}(?: \(from .*)?$",  # uv, and pip freeze
        rf" +[-•] (?:Installing|Updating|Downgrading) {_NAME} \((?:\S+ -> )?{_VERSION}\)",  # Poetry
    ),
    "npm": (
        rf"\+ {_NPM_NAME}[ @]{_SEMVER}(?: .*)?$",  # pnpm
        rf"(?:[├└]─[─┬]?|[+`]--) {_NPM_NAME}@{_SEMVER}",  # npm ls, and Yarn
        rf"add {_NPM_NAME} {_SEMVER}$",
        rf"npm (?:http|verb\w*) .*?/{_NPM_NAME}/-/[\w.-]+?-{_SEMVER}\.tgz",
    ),
    "action": (r"Download action repository '(?P<name>[\w./-]+)@(?P<version>[^']+' \(SHA:\w{7})",),
}
_LANGUAGES = {
    "python": r" *(?:Successfully set ?up CPython \(|platform \w+ -- Python |Using CPython |Python )",
    "node": r"(?:node: v|Node\.js v|Now using node v)",
    "go": r"go version go",
    "rust": r"rustc ",
    "java": r'(?:Java version: |(?:openjdk|java) version ")',
    "ruby": r"ruby ",
}
_PATTERNS = [(part, re.compile(pattern)) for part, patterns in _LINES.items() for pattern in patterns]
_LANGUAGE = re.compile("|".join(rf"{lead}(?P<{name}>\d+(?:\.\d+)+)" for name, lead in _LANGUAGES.items()))
_ANY = re.compile(
    r" *+(?:Down|Us|Req|Succ|Package |Version|[-+`•├└]|add |npm |platform|Python|[Nn]ode|Now|go v|ru|[Jj]ava"
    r"|openjdk|[\w.-]++(?:==| installed:))"
)
"""Passes over most lines quickly."""
_LISTS = re.compile(r" ?Successfully installed |\S+ installed: ")
_LISTED = re.compile(rf"[ ,]{_NAME}(?:-|==){_VERSION}(?=[ ,]|$)")
_TABLE = re.compile(r"Package +Version\b")
_ROW = re.compile(rf"{_NAME} +{_VERSION}(?: |$)")


def versions(lines: Sequence[str]) -> tuple[Versioned, ...]:
    """Each package, language, image and action once, at the last version that the log gives for it."""
    found = {(each.part, each.name): each for each in _stated(lines)}
    kept = list(found.values())[:MAX_VERSIONS]
    return tuple(each for each in kept if redact(text := f"{each.name} {each.version}") == text)


def _stated(lines: Sequence[str]) -> Iterator[Versioned]:
    for index in compress(count(), map(_ANY.match, lines)):
        if _TABLE.match(lines[index]):
            rows = (_ROW.match(lines[at]) for at in range(index + 2, len(lines)))
            yield from (_versioned("pypi", row) for row in takewhile(bool, rows) if row)
        else:
            yield from _in_line(lines[index], lines[index - 1].strip())


def _in_line(line: str, above: str) -> Iterator[Versioned]:
    if _LISTS.match(line):
        yield from (_versioned("pypi", found) for found in _LISTED.finditer(line))
    elif (found := _LANGUAGE.match(line)) and found.lastgroup:
        yield Versioned("language", found.lastgroup, found[found.lastgroup])
    elif found := re.fullmatch(r" *Version: ([\d.]{1,30})", line):
        if image := re.fullmatch(r"Image: ([\w.-]{1,60})", above):
            yield Versioned("image", "runner image", f"{image[1]} {found[1]}")
        elif action := re.search(r"Download immutable action package '([\w./-]+)@", above):
            yield Versioned("action", action[1], found[1])
    else:
        yield from (_versioned(part, found) for part, pattern in _PATTERNS if (found := pattern.match(line)))


def _versioned(part: Part, found: re.Match[str]) -> Versioned:
    name = canonicalize_name(found["name"]) if part == "pypi" else found["name"]
    return Versioned(part, name, found["version"].replace("' (SHA:", " at "))
