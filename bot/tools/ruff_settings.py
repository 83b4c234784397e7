"""A repository's ruff settings, rewritten so that they name nothing outside a copy of its files."""

import json
import posixpath
import re
import tomllib
from collections.abc import Collection, Iterable
from typing import Any

from bot.kernel.change import Tree
from bot.kernel.errors import EvoError
from bot.kernel.tools.calls import folders_above

Table = dict[str, Any]

PYPROJECT = "pyproject.toml"
NAMES = (".ruff.toml", "ruff.toml", PYPROJECT)
"""In ruff's order of precedence."""

_PLAIN = (
    *("line-length", "indent-width", "target-version", "per-file-target-version", "preview", "builtins"),
    *("exclude", "extend-exclude", "include", "extend-include", "format"),
)
"""Top-level keys that make ruff open nothing. A key that is not listed here never reaches that level."""
_FOLDERS = ("src", "namespace-packages")
_DROPPED = (
    *("cache-dir", "required-version", "respect-gitignore", "force-exclude", "extension", "analyze"),
    *("fix", "fix-only", "unsafe-fixes", "show-fixes", "show-source", "output-format"),
)
_FORMER_DEFAULT = ["E4", "E7", "E9", "F"]
"""Newer versions select more by default, which the project's own may not."""
_LONGEST_CHAIN = 10


class UnusableSettings(EvoError):
    """Evo's ruff cannot honour the repository's settings."""


def discovered(tree: Tree, paths: Iterable[str], folder: str, without: Collection[str]) -> dict[str, str]:
    """The text, by path, of the settings that ruff finds for `paths` when it runs in `folder`."""
    files: dict[str, str] = {}
    for path in {
        posixpath.join(posixpath.dirname(path), "_") for path in (*paths, f"{folder}/_".lstrip("/"))
    }:
        found = next((each for each in _candidates(path) if _has_settings(tree, each)), None)
        chosen = found or posixpath.join(folder, PYPROJECT)
        if chosen not in files:
            files = chain(tree, chosen, None, without) | files
    return files


def chain(tree: Tree, path: str, base: str | None, without: Collection[str]) -> dict[str, str]:
    """One file of settings and those that it extends. Their paths count from `base`, or from each file."""
    files: dict[str, str] = {}
    for _ in range(_LONGEST_CHAIN):
        folder, settings = posixpath.dirname(path), _settings(tree, path)
        safe = _confined(settings, folder if base is None else base)
        if parent := settings.get("extend") and _extended(tree, path, settings["extend"]):
            safe["extend"] = posixpath.relpath(f"/{parent}", f"/{folder}")
        else:
            safe["lint"].setdefault("select", _FORMER_DEFAULT)
        safe, beside = _without(safe, without), posixpath.join(folder, PYPROJECT)
        files.setdefault(beside, as_toml(_project(tree, beside)))
        files[path] = as_toml(_project(tree, path) | {"tool": {"ruff": safe}} if path == beside else safe)
        if not parent:
            return files
        path = parent
    raise UnusableSettings(f"{path} is extended in a circle, or more than {_LONGEST_CHAIN} deep")


def like_black(tree: Tree, path: str, options: Collection[str]) -> str:
    """Settings that make ruff format `path` as the project's black would."""
    projects = (posixpath.join(folder, PYPROJECT) for folder in folders_above(path))
    found = next(filter(None, (_table(_parsed(tree, each), "tool", "black") for each in projects)), {})
    black = {key.replace("_", "-"): value for key, value in found.items()}
    given = re.search(r"(?:^| )(?:-l|--line-length) (\d{1,3})\b", " ".join(options))

    def is_set(name: str, short: str) -> bool:
        return bool(black.get(name)) or f"--{name}" in options or short in options

    style = {
        "quote-style": "preserve" if is_set("skip-string-normalization", "-S") else "double",
        "skip-magic-trailing-comma": is_set("skip-magic-trailing-comma", "-C"),
    }
    width = given[1] if given else str(black.get("line-length"))
    return as_toml({"line-length": int(width) if re.fullmatch(r"[0-9]{1,3}", width) else 88, "format": style})


def as_toml(table: Table) -> str:
    return "".join(f"{_inline(key)} = {_inline(value)}\n" for key, value in table.items())


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)} = {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _candidates(path: str) -> list[str]:
    return [posixpath.join(folder, name) for folder in folders_above(path) for name in NAMES]


def _has_settings(tree: Tree, path: str) -> bool:
    if posixpath.basename(path) == PYPROJECT:
        return "ruff" in _table(_parsed(tree, path), "tool")
    return tree.read(path) is not None


def _settings(tree: Tree, path: str) -> Table:
    whole = _parsed(tree, path)
    return _table(whole, "tool", "ruff") if posixpath.basename(path) == PYPROJECT else whole


def _project(tree: Tree, path: str) -> Table:
    """ruff takes its target version from here."""
    python = _table(_parsed(tree, path), "project").get("requires-python")
    return {"project": {"requires-python": python}} if python else {}


def _parsed(tree: Tree, path: str) -> Table:
    try:
        return tomllib.loads((tree.read(path) or "").removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UnusableSettings(f"{path} is not valid TOML ({error})") from None


def _table(table: Table, *keys: str) -> Table:
    for key in keys:
        table = table[key] if isinstance(table.get(key), dict) else {}
    return table


def _confined(settings: Table, base: str) -> Table:
    """Any other top-level key goes under `lint`, where older settings belong. ruff refuses what does not."""
    known = (*_PLAIN, *_FOLDERS, *_DROPPED, "extend", "lint")
    safe = {key: settings[key] for key in _PLAIN if key in settings}
    for key in _FOLDERS:
        if isinstance(folders := settings.get(key), list):
            normal = (posixpath.normpath(folder) for folder in folders if isinstance(folder, str))
            safe[key] = [folder for folder in normal if _is_inside(base, folder)]
    older = {key: value for key, value in settings.items() if key not in known}
    return safe | {"lint": older | _table(settings, "lint")}


def _is_inside(base: str, folder: str) -> bool:
    """ruff expands `~` and `$NAME`, and its globs let `.*` match `..`."""
    parts = folder.split("/")
    is_plain = all(re.fullmatch(r"\.\.?|[\w*][\w*.-]*", part) for part in parts)
    return is_plain and not posixpath.normpath(posixpath.join(base, folder)).startswith("..")


def _extended(tree: Tree, path: str, target: object) -> str:
    parent = posixpath.normpath(posixpath.join(posixpath.dirname(path), str(target)))
    if not re.fullmatch(r"(?!/|\.\./)[^~$]+\.toml", parent) or tree.read(parent) is None:
        raise UnusableSettings(f"{path} extends {str(target)[:100]}, which is not a file in the repository")
    return parent


def _without(value: Any, names: Collection[str]) -> Any:
    """Leaves out the options and rules that this version of ruff no longer has."""
    if isinstance(value, dict):
        return {key: _without(item, names) for key, item in value.items() if key not in names}
    return [item for item in value if str(item) not in names] if isinstance(value, list) else value
