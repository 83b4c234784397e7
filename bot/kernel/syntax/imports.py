"""Import statements, in one form for every language."""

from dataclasses import dataclass, field
from typing import Literal

Path = tuple[str, ...]
"""A full name: `("collections", "abc", "Mapping")`, `("io/ioutil", "ReadAll")`."""

STAR = "*"


def starts_with(path: Path, prefix: Path) -> bool:
    return path[: len(prefix)] == prefix


@dataclass(frozen=True)
class Import:
    path: Path
    """The full name of what is imported. A wildcard ends in `STAR`."""
    local: str
    """What the file calls it."""
    form: Literal["member", "module", "namespace"] = "module"
    aliased: bool = False
    modifier: str = field(default="", compare=False)
    """Java's `static` or TypeScript's `type`."""

    @classmethod
    def member(cls, path: Path, alias: str | None = None, modifier: str = "") -> "Import":
        return cls(path, alias or path[-1], "member", bool(alias), modifier)

    @property
    def module(self) -> Path:
        return self.path[:-1] if self.form == "member" else self.path

    @property
    def head(self) -> str:
        """The name that it binds. `import a.b` binds `a`."""
        return self.local.partition(".")[0]

    @property
    def head_path(self) -> Path:
        """The full name of `head`."""
        return self.path[: len(self.path) - self.local.count(".")]

    def as_listed(self, statement: str = "") -> str:
        """How a member is written in the list of `statement`."""
        joiner = ": " if "require(" in statement else " as "
        typed = self.modifier == "type" and statement.split()[1:2] != ["type"]
        return "type " * typed + self.path[-1] + (joiner + self.local if self.aliased else "")


@dataclass(frozen=True)
class Item:
    imported: Import
    start: int
    end: int


@dataclass(frozen=True)
class Statement:
    start: int
    end: int
    items: tuple[Item, ...]
    lists: Path | None = None
    """The module whose members it lists, if further ones can join them."""
    guarded: bool = False
    """It is one arm of a `try` or an `if`, so it may never run, or be allowed to fail."""
    exports: bool = False
    """It hands its names on: `export ... from`, `pub use`."""
    shared: bool = False
    """It is one of several declarations under one keyword: `var a = require("a"), b = 1`."""
