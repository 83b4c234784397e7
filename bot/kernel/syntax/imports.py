"""The import statements of Python, JavaScript, Go and Rust, in one form."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

Path = tuple[str, ...]


@dataclass(frozen=True)
class Import:
    path: Path
    """The full name of what is imported: `("collections", "abc", "Mapping")`, `("io/ioutil",)`."""
    local: str
    """What the file calls it."""
    form: Literal["member", "module", "namespace"] = "module"
    aliased: bool = False

    @property
    def module(self) -> Path:
        return self.path[:-1] if self.form == "member" else self.path

    @property
    def head(self) -> str:
        """The name that it binds. `import a.b` binds `a`."""
        return self.local.partition(".")[0]

    @property
    def head_path(self) -> Path:
        return self.path[: len(self.path) - self.local.count(".")]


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


@dataclass(frozen=True)
class Dialect:
    read: Callable[[str], Iterator[Statement]]
    """Is given the text with its comments blanked."""
    write: Callable[[Import, str], str]
    """A whole statement, in the style of a neighbouring one."""
    standard: Callable[[str], bool]
    """Whether a top-level module comes with the language."""
    name: Callable[[Path], str]
    """What a whole module is called once imported."""


def listed(imported: Import, statement: str = "") -> str:
    """A member as it stands in a list."""
    joiner = ": " if "require(" in statement else " as "
    return imported.path[-1] + (joiner + imported.local if imported.aliased else "")


_ITEM = re.compile(r"(?:\btype\s+)?([\w$]+(?:(?:\.|::)\w+)*)(?:(?:\s+as\s+|\s*:\s+)([\w$]+))?")
_START = r"(?m)(?:^|(?<=\ufeff))[ \t]*"


def _members(text: str, span: tuple[int, int], module: Path) -> tuple[Item, ...]:
    items = []
    for found in _ITEM.finditer(text, *span):
        path = module + tuple(name for name in found[1].split("::") if name != "self" or not module)
        items.append(Item(Import(path, found[2] or path[-1], "member", bool(found[2])), *found.span()))
    return tuple(items)


_PYTHON = re.compile(
    _START + r"(?P<all>(?:from +(?P<dots>\.*)(?P<module>[\w.]*) +)?import\b *"
    r"(?P<names>\([^)]*\)|(?:[ \t]*(?:[\w.,*]+|\\\r?\n))++))"
)


def _read_python(text: str) -> Iterator[Statement]:
    for found in _PYTHON.finditer(text):
        if found["module"] is None:
            items = tuple(
                Item(Import(tuple(m[1].split(".")), m[2] or m[1], "module", bool(m[2])), *m.span())
                for m in _ITEM.finditer(text, *found.span("names"))
            )
            yield Statement(*found.span("all"), items)
        else:
            first, *rest = found["module"].split(".")
            module = (found["dots"] + first, *rest)
            yield Statement(*found.span("all"), _members(text, found.span("names"), module), module)


def _write_python(imported: Import, like: str) -> str:
    if imported.form == "member":
        return f"from {'.'.join(imported.module)} import {listed(imported)}"
    return f"import {'.'.join(imported.path)}" + (f" as {imported.local}" if imported.aliased else "")


_CLAUSE = r"(?:(?P<star>\* as )?(?P<whole>[\w$]+)\s*,?\s*)?(?:\{(?P<names>[^{}]*)\}\s*)?"
_JAVASCRIPT = re.compile(
    _START + rf"(?P<all>(?:import(?: type)?|const|let|var)\s+{_CLAUSE}"
    r"""(?:from\s*|(?P<call>=\s*require\())['"](?P<module>[^'"\n]+)['"](?(call)\)(?:\.(?P<member>\w+))?);?)"""
    r"(?=[ \t]*\r?$)"
)


def _read_javascript(text: str) -> Iterator[Statement]:
    for found in _JAVASCRIPT.finditer(text):
        path = tuple(filter(None, found.group("module", "member")))
        items = _members(text, found.span("names"), path) if found["names"] else ()
        if name := found["whole"]:
            member = found["member"]
            whole = Import(path, name, "namespace" if found["star"] else "module", True)
            whole = Import(path, name, "member", name != member) if member else whole
            items = (Item(whole, *found.span("whole")), *items)
        open_to_more = found["names"] and not found["all"].startswith("import type")
        yield Statement(*found.span("all"), items, path if open_to_more else None)


def _write_javascript(imported: Import, like: str) -> str:
    quote = '"' if '"' in like else "'"
    module, end = quote + imported.path[0] + quote, ";" if like.endswith(";") else ""
    pad = "" if re.search(r"\{\S", like) else " "
    clause = f"{{{pad}{listed(imported, like)}{pad}}}" if imported.form == "member" else imported.local
    if "require(" in like:
        return f"{like.split()[0]} {clause} = require({module}){end}"
    keyword = "import type" if like.startswith("import type") and imported.form == "member" else "import"
    return f"{keyword} {'* as ' if imported.form == 'namespace' else ''}{clause} from {module}{end}"


_GO_BLOCK = re.compile(r'(?m)^import\s*\([^)]*\)|^import [^(\n]*"')
_GO_SPEC = re.compile(r'(?:import +)?(?:(?P<alias>[\w.]+) +)?"(?P<path>[^"\n]+)"')


def _read_go(text: str) -> Iterator[Statement]:
    for block in _GO_BLOCK.finditer(text):
        for found in _GO_SPEC.finditer(text, *block.span()):
            path = (found["path"],)
            imported = Import(path, found["alias"] or _go_name(path), "module", bool(found["alias"]))
            yield Statement(*found.span(), (Item(imported, *found.span()),))


def _go_name(path: Path) -> str:
    return re.sub(r"^go-|[.-]go$", "", re.sub(r"[./]v\d+$", "", path[0]).rpartition("/")[2])


def _write_go(imported: Import, like: str) -> str:
    keyword = "import " if like.startswith("import ") or not like else ""
    return f'{keyword}{imported.local + " " if imported.aliased else ""}"{imported.path[0]}"'


_RUST = re.compile(
    _START + r"(?P<all>(?:pub(?:\(\w+\))? )?use (?P<module>(?:\w+::)+)"
    r"(?:\{(?P<names>[^{}]*)\}|(?P<name>\w+(?: as \w+)?));)"
)


def _read_rust(text: str) -> Iterator[Statement]:
    for found in _RUST.finditer(text):
        module = tuple(found["module"].split("::")[:-1])
        items = _members(text, found.span("name" if found["name"] else "names"), module)
        yield Statement(*found.span("all"), items, None if found["name"] else module)


def _write_rust(imported: Import, like: str) -> str:
    return f"use {'::'.join((*imported.path[:-1], listed(imported)))};"


_NODE = re.compile(
    r"node:.*|(assert|buffer|child_process|crypto|events|fs|https?|net|os|path|stream|url|util|zlib)(/\w+)?"
)

DIALECTS = {
    "python": Dialect(_read_python, _write_python, sys.stdlib_module_names.__contains__, ".".join),
    "javascript": Dialect(_read_javascript, _write_javascript, lambda m: bool(_NODE.fullmatch(m)), _go_name),
    "go": Dialect(_read_go, _write_go, lambda module: "." not in module.partition("/")[0], _go_name),
    "rust": Dialect(_read_rust, _write_rust, {"std", "core", "alloc"}.__contains__, lambda path: path[-1]),
}
