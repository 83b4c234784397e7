"""Finds the dependencies that a file states, however it spells them."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping
from posixpath import basename
from typing import NamedTuple

from packaging.markers import InvalidMarker, Marker, UndefinedComparison
from packaging.utils import canonicalize_name

from bot.kernel.rewrite.places import MANIFESTS
from bot.kernel.rewrite.rules.versions import NUMBER
from bot.kernel.rewrite.source import Source
from bot.kernel.signals.failure import Failure
from bot.kernel.syntax.languages import language_of

REQUIREMENTS = "requirements"
"""Python's requirement strings read alike in every file that holds them, so they count as one language."""

LIST = re.compile(r"(?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in|pip)$")
PACKAGING = re.compile(r"(?:^|/)(?:setup\.(?:py|cfg)|pyproject\.toml|tox\.ini)$")
_CLAUSE = rf"(?:===|[<>=!~]=|[<>]) *{NUMBER}(?:[\w.*+]|!(?=\d))*"
_NAME = r"(?P<name>[A-Za-z][\w.-]*+)(?:\[[\w, -]+\])?"
_SPEC = rf"(?P<spec>[~^>=]*v?{NUMBER}(?:\.x)?)"
_RANGE = rf"(?P<spec>[~^>=]*v?{NUMBER}(?:\.[x*])?(?:(?: *, *| +){_CLAUSE})*)"
_SPECIFIED = re.compile(rf"(?<![\w./@$-]){_NAME} *(?:\((?=[^)]*\)))?(?P<spec>{_CLAUSE}(?: *, *{_CLAUSE})*)")
_BARE = re.compile(
    rf"""(?m)(?:^[ \t\ufeff]*|(?<=[\s\[,]["'])){_NAME}(?P<spec>)(?=["'] *[,\]\r\n]| *(?:[;#]|\r?$))"""
)
_URLS = [
    re.compile(rf"(?<![\w./@-]){_NAME}(?P<spec>) *@ *[a-z+]+:"),
    re.compile(r"[#&]egg=(?P<name>[\w.-]+)(?P<spec>)"),
]
_MARKER = re.compile(
    r"""\)? *; *(?P<marker>(?:[ (]*[a-z_]+ *(?:[<>=!~]=|[<>]|(?:not )?in) *"""
    r"""(?P<q>\\?["'])[^"'\\]*(?P=q)[ )]*(?:and|or)?)+)"""
)
_CHECKSUM = re.compile(r"[^\n#]*?(?:\\\s+)?--hash[= ]|[\w.-]*@sha256:")
_HEADING = re.compile(r"(?m)^\[.*\]|\b\w++(?= *=(?: *[\[{]| *\r?$))")
_COMMIT = r"(?P<commit>[0-9a-f]{40})\b(?:(?P<gap>[\"']? *# *(?:[a-z]+[:=@] ?)?)(?P<spec>v?\d[\w.-]*))?"
_COMMITS = [
    re.compile(rf"(?<![\w./-])(?P<name>[A-Za-z][\w./-]*+)@{_COMMIT}"),
    re.compile(rf"""/(?P<name>[\w-]+)(?:\.git)?\s*\n\s*rev: *["']?{_COMMIT}"""),
]
_OTHERS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\w./-])(?P<name>[A-Za-z][\w./-]*+)[@:]{_SPEC}(?![\w.])",
        rf"""(?m)(?<![\w./@-])(?P<name>[@A-Za-z][\w./-]*+)["']? *[:=] *"""
        rf"""(?:\{{ *version *= *)?["']?{_RANGE}["']? *(?=[,}}#]|\r?$)""",
        rf"(?m)^[ \t]*(?:require )?(?P<name>[a-z][\w./-]*+) (?P<spec>v?{NUMBER}(?:-[\w.-]+)?)(?: //.*)?\r?$",
        rf"""(?:/|dependencies\.)(?P<name>[\w-]+)(?:\.git|\])?\s*\n\s*"""
        rf"""(?:rev|version) *[:=] *["']?{_SPEC}(?![\w.])""",
    )
]
_PLATFORMS = {
    "linux": ("linux", "Linux", "posix"),
    "macos": ("darwin", "Darwin", "posix"),
    "windows": ("win32", "Windows", "nt"),
}


class Stated(NamedTuple):
    """A dependency as a file states it. The span is that of its version or commit, and may be empty."""

    language: str
    name: str
    spec: str
    """For a commit, the version in the comment beside it."""
    start: int
    end: int
    line: int
    commit: str = ""
    gap: str = ""
    """What stands between a commit and its version."""
    marker: str = ""
    """The condition under which a Python requirement holds."""
    fixed_by: str = ""
    """What ties it to one build, so that its version cannot change alone: `a URL` or `a checksum`."""


def holds_requirements(path: str) -> bool:
    return bool(LIST.search(path) or PACKAGING.search(path))


def is_manifest(path: str) -> bool:
    return basename(path) in MANIFESTS or holds_requirements(path)


def stated(path: str, source: Source) -> list[Stated]:
    """The dependencies of a file, in order."""
    if not (found := list(_matches(path, text := source.text))):
        return []
    breaks = [match.end() for match in re.finditer("\n", text)]
    comments = [edge for span in source.comments for edge in span]
    pins: dict[int, Stated] = {}
    for language, match in found:
        in_comment = bisect(comments, match.start("name")) % 2 and not match[0].startswith("#egg")
        if match["name"] not in ("version", "rev") and not in_comment:
            pin = _stated(language, match, breaks)
            pins.setdefault(pin.start, pin)
    return [pins[at] for at in sorted(pins)]


def _matches(path: str, text: str) -> Iterator[tuple[str, re.Match[str]]]:
    language, packaging, listing = language_of(path), PACKAGING.search(path), LIST.search(path)
    if packaging or listing:
        yield from ((REQUIREMENTS, each) for pattern in _URLS for each in pattern.finditer(text))
    if packaging or not language.code:
        yield from ((REQUIREMENTS, each) for each in _SPECIFIED.finditer(text))
    if listing:
        yield from ((REQUIREMENTS, each) for each in _BARE.finditer(text))
    elif packaging:
        yield from ((REQUIREMENTS, each) for each in _among_dependencies(text))
    if not language.code and not listing:
        yield from (
            (language.name, each) for pattern in (*_COMMITS, *_OTHERS) for each in pattern.finditer(text)
        )


def _among_dependencies(text: str) -> Iterator[re.Match[str]]:
    """The bare names under a key or in a section that is about dependencies."""
    section = key = ""
    for match in sorted([*_HEADING.finditer(text), *_BARE.finditer(text)], key=re.Match.start):
        if match.re is _HEADING:
            section, key = match[0] if match[0].startswith("[") else section, match[0]
        elif re.search(r"(?i)requir|dep|extra", f"{section} {key}"):
            yield match


def _stated(language: str, match: re.Match[str], breaks: list[int]) -> Stated:
    text, groups = match.string, match.groupdict("")
    commit = groups.get("commit", "")
    start, end = (match.start("commit"), match.end()) if commit else match.span("spec")
    is_python = language == REQUIREMENTS
    marker = _MARKER.match(text, end) if is_python else None
    return Stated(
        language,
        canonicalize_name(match["name"]) if is_python else match["name"].lower().replace("_", "-"),
        groups["spec"],
        start,
        end,
        bisect(breaks, end) + 1,
        commit,
        groups.get("gap", ""),
        marker["marker"].replace("\\", "").replace("'", '"').strip() if marker else "",
        "a URL" if match.re in _URLS else "a checksum" if _CHECKSUM.match(text, end, end + 300) else "",
    )


def marker_values(failure: Failure) -> dict[str, str]:
    """The variables of requirement markers that the log gives for the run that failed."""
    values = {}
    told = "\n".join((*failure.environment.languages, failure.evidence))
    if python := re.search(r"(?i)\bpython[ /\\]?([23]\.\d+)", told):
        values["python_version"] = python[1]
    if platform := _PLATFORMS.get(failure.environment.os or ""):
        values.update(zip(("sys_platform", "platform_system", "os_name"), platform, strict=True))
    return values


def holds(marker: str, values: Mapping[str, str]) -> bool | None:
    """Whether a marker holds for these values, or None if they do not tell."""
    if not marker:
        return True
    variables = set(re.findall(r"[a-z_]+", re.sub(r'"[^"]*"', "", marker))) - {"and", "or", "not", "in"}
    try:
        return Marker(marker).evaluate(dict(values)) if variables <= values.keys() else None
    except (InvalidMarker, UndefinedComparison):
        return None
