"""Raises and limits a version specifier, keeping the clauses and the style that it has."""

import re
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from bot.kernel.rewrite.rules.site import Unsure

NUMBER = r"\d+(?:\.\d+)*"
_CLAUSE = re.compile(rf"(?P<operator>[<>=!~^]*)(?P<gap> *v?)(?P<version>{NUMBER}[\w.*+!-]*)")
_CAPS = ("<", "<=")
_LOWEST = Version("0.dev0")


class Clause(NamedTuple):
    operator: str
    gap: str
    number: str

    def __str__(self) -> str:
        return "".join(self)

    @property
    def version(self) -> Version:
        try:
            return Version(self.number)
        except InvalidVersion:  # A wildcard, or another ecosystem's suffix.
            return Version(".".join(part[:18] for part in re.findall(NUMBER, self.number)[0].split(".")))

    @property
    def is_wildcard(self) -> bool:
        return self.number.endswith((".*", ".x"))

    @property
    def is_limit(self) -> bool:
        return self.operator in (*_CAPS, "!=")

    @property
    def ceiling(self) -> tuple[Version, bool] | None:
        """The version at which it stops, and whether that one is still allowed."""
        release = self.version.release
        if self.operator == "~=" or (self.operator == "==" and self.is_wildcard):
            *same, last = release if self.is_wildcard else release[:-1] or release
            return Version(".".join(map(str, (*same, last + 1)))), False
        return (self.version, self.operator != "<") if self.operator in (*_CAPS, "==", "===") else None

    def excludes(self, version: Version) -> bool:
        """Whether this is a cap below that version, or an exclusion of it."""
        if self.operator == "!=":
            own = self.version.release
            return version.release[: len(own)] == own if self.is_wildcard else version == self.version
        return self.operator in _CAPS and (version, True) > (self.version, self.operator == "<=")

    def means(self, other: "Clause") -> bool:
        return (self.operator, self.version, self.is_wildcard) == (
            other.operator,
            other.version,
            other.is_wildcard,
        )


def clauses(spec: str) -> list[Clause]:
    found = _CLAUSE.finditer(spec)
    return [
        Clause(m["operator"], m["gap"] if m["operator"] else m["gap"].lstrip(), m["version"]) for m in found
    ]


def is_same(spec: str, other: str) -> bool:
    ours, theirs = clauses(spec), clauses(other)
    return len(ours) == len(theirs) and all(any(map(clause.means, theirs)) for clause in ours)


def floor(spec: str) -> Version:
    return max((clause.version for clause in clauses(spec) if not clause.is_limit), default=_LOWEST)


def ceiling(spec: str) -> tuple[Version, bool] | None:
    return min(filter(None, (clause.ceiling for clause in clauses(spec))), default=None)


def caps(spec: str) -> list[Clause]:
    return [clause for clause in clauses(spec) if clause.operator in _CAPS]


def new_limits(was: str, spec: str) -> list[Clause]:
    """The caps and exclusions of `spec` that forbid something which `was` allowed."""
    old = ceiling(was)
    limits = (
        clause for clause in clauses(spec) if clause.is_limit and not any(map(clause.means, clauses(was)))
    )
    return [clause for clause in limits if not (old and clause.ceiling and clause.ceiling >= old)]


def lifted(spec: str, was: str, wanted: str) -> str:
    """`spec` with the caps of `wanted`, if it has the very cap that gave way to those."""
    old = [cap for cap in caps(was) if not any(map(cap.means, caps(wanted)))]
    kept = [clause for clause in clauses(spec) if not any(map(clause.means, old))]
    return spec if len(kept) == len(clauses(spec)) else _joined([*kept, *caps(wanted)], spec)


def raised(name: str, spec: str, wanted: str) -> str:
    """`spec` from the lowest version that `wanted` allows, with its own caps and exclusions."""
    least = max(
        (clause for clause in clauses(wanted) if not clause.is_limit), key=lambda clause: clause.version
    )
    if floor(spec) >= least.version:
        return spec
    if any(cap.excludes(least.version) for cap in caps(spec)):
        raise Unsure(f"{name} is held to {spec} here, and the fix needs {least.number}")
    own = clauses(spec)
    at = next((at for at, clause in enumerate(own) if not clause.is_limit), None)
    limits = [clause for clause in own if clause.is_limit]
    lowest = _moved(own[at] if at is not None else Clause(">=", own[0].gap, ""), least)
    return _joined([*limits[: at or 0], lowest, *limits[at or 0 :]], spec)


def limited(name: str, spec: str, limits: list[Clause]) -> str:
    """`spec` under these caps and exclusions as well."""
    own, top = clauses(spec), ceiling(spec)
    is_exact = top == (floor(spec), True)
    for limit in limits:
        if limit.excludes(floor(spec)) and (limit.ceiling or is_exact):
            raise Unsure(f"{name}{spec} is required here, and holding it to {limit} would lower it")
        if limit.ceiling and not (top and top <= limit.ceiling):
            own = [*(clause for clause in own if clause.operator not in _CAPS), limit]
        elif not (limit.ceiling or is_exact or any(map(limit.means, own))):
            is_reachable = limit.version >= floor(spec) and not (top and top < (limit.version, True))
            own += [limit] if is_reachable or limit.is_wildcard else []
    return spec if own == clauses(spec) else _joined(own, spec)


def _moved(clause: Clause, least: Clause) -> Clause:
    """The clause with its own operator, at another version."""
    release = [str(part) for part in least.version.release]
    number = ".".join(release) if least.is_wildcard else least.number
    if clause.is_wildcard:
        number = ".".join(release[: len(clause.version.release)]) + clause.number[-2:]
    elif clause.operator == "~=" and len(release) == 1:
        number += ".0"
    return Clause(">=" if clause.operator == ">" else clause.operator, clause.gap, number)


def _joined(parts: list[Clause], like: str) -> str:
    separator = re.search(r"(?<=[\w*])(?: *, *| +)(?=[<>=!~^])", like)
    return (separator[0] if separator else ",").join(map(str, parts))
