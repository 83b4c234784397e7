"""The name that a message reports missing from a module."""

import re
from typing import NamedTuple

from bot.kernel.syntax.imports import Path

_WORDINGS = [
    re.compile(pattern)
    for pattern in (
        r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'",
        r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'",
        r"No module named '(?P<module>[\w.]+)\.(?P<name>\w+)'",
        r"""['"]+(?P<specifier>[^'"\s]+)['"]+ (?:has no exported member|does not provide an export)"""
        r"(?: named)? '(?P<name>[\w$]+)'",
        r"undefined: (?P<module>\w+)\.(?P<name>\w+)",
        r"unresolved import `(?P<module>[\w:]+)::(?P<name>\w+)`",
        r"cannot find \w+ `(?P<name>\w+)` in (?:module|crate) `(?P<module>[\w:]+)`",
        r"package (?P<module>[\w.]+)\.(?P<name>\w+) does not exist",
    )
]


class Missing(NamedTuple):
    module: Path
    name: str

    @property
    def path(self) -> Path:
        return (*self.module, self.name)

    @property
    def key(self) -> str:
        """Shared by all the names that one module lacks."""
        return f"missing from {'.'.join(self.module)}"

    def is_at(self, path: Path) -> bool:
        """Whether `path` is this name. Go's messages give only the end of a package's path."""
        return self.path in (path, (path[0].rpartition("/")[2], *path[1:])) if path else False


def missing_in(message: str) -> Missing | None:
    for pattern in _WORDINGS:
        if found := pattern.search(message):
            specifier = found.groupdict().get("specifier")
            return Missing(
                (specifier,) if specifier else tuple(re.findall(r"\w+", found["module"])), found["name"]
            )
    return None
