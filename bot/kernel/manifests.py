"""Finds and edits the entry for one package in a Python or npm project's manifests."""

import json
import re
from collections.abc import Sequence
from posixpath import dirname
from typing import Any

from bot.kernel.change import Tree
from bot.kernel.rewrite.places import is_ours
from bot.kernel.rewrite.rules.dependencies import REQUIREMENTS, holds_requirements
from bot.kernel.rewrite.rules.pins import Pin
from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.languages import language_of
from bot.kernel.syntax.lines import BOM, newline_of, spliced

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
_POETRY = re.compile(r"(?m)^\[tool\.poetry\.dependencies\]\r?\n(?:[^\[\r\n].*\n)*")


def python_files(tree: Tree) -> list[str]:
    return [path for path in tree.paths() if holds_requirements(path) and is_ours(path)]


def python_homes(tree: Tree, folder: str = "") -> list[str]:
    """The files that a new requirement of the project in `folder` could go in, best first."""
    inside = [
        path for path in python_files(tree) if dirname(path) in (folder, f"{folder}/requirements".lstrip("/"))
    ]
    return Pin(REQUIREMENTS, "", "").homes(inside)


def python_requirements(tree: Tree, name: str) -> dict[str, str]:
    """The files that require this distribution, each with the versions that it allows."""
    pin = Pin(REQUIREMENTS, name, "")
    stated = (
        (path, pin.stated_in(path, _source(path, tree.read(path) or ""))) for path in python_files(tree)
    )
    return {path: entries[0].spec for path, entries in stated if entries}


def with_requirement(path: str, text: str, name: str, spec: str = "") -> str | None:
    """Add a requirement to a manifest's text. Return `None` if it has no list to add to."""
    if table := _POETRY.search(text):
        return f'{text[: table.end()]}{name} = "{spec or "*"}"{newline_of(text)}{text[table.end() :]}'
    splice = Pin(REQUIREMENTS, name, spec).appended(path, text)
    return spliced(text, [splice]) if splice else None


def with_limit(path: str, text: str, name: str, limit: str) -> str:
    """Add a limit such as `<2` wherever the file requires this distribution."""
    sites = Pin(REQUIREMENTS, name, limit, was="").sites(path, _source(path, text))
    text = spliced(text, [site.splice for site in sites])
    spelled = re.sub(r"\\?-", "[-_.]", re.escape(name))
    in_poetry = rf'(?mi)^({spelled} *= *(?:\{{.*?version *= *)?")([\d^~>*][^"|]*)"'
    if "[tool.poetry" in text:
        return re.sub(in_poetry, lambda found: f'{found[1]}{found[2]},{limit}"'.replace('"*,', '"'), text)
    return text


def npm_dependency(text: str, name: str) -> tuple[str, str] | None:
    """The section of a package.json that lists this package, and the versions that it allows."""
    sections = ((key, _package(text).get(key)) for key in _SECTIONS)
    return next(
        ((key, str(each[name])) for key, each in sections if isinstance(each, dict) and name in each), None
    )


def with_npm_entry(text: str, keys: Sequence[str], value: str) -> str | None:
    """Set one nested value. `None` if that would also change the layout of the file."""
    package, indent = _package(text), re.search(r'\n([ \t]+)"', text)

    def written() -> str:
        dumped = json.dumps(package, indent=indent[1] if indent else None, ensure_ascii=False)
        return text[: text.find("{")] + dumped.replace("\n", newline_of(text)) + text[text.rfind("}") + 1 :]

    if written() != text:
        return None
    table = package
    for key in keys[:-1]:
        if not isinstance(table := table.setdefault(key, {}), dict):
            return None
    was_sorted = list(table) == sorted(table)
    table[keys[-1]] = value
    for key in sorted(table) if was_sorted else ():
        table[key] = table.pop(key)
    return written()


def _package(text: str) -> dict[str, Any]:
    try:
        package = json.loads(text.removeprefix(BOM))
    except (ValueError, RecursionError):
        return {}
    return package if isinstance(package, dict) else {}


def _source(path: str, text: str) -> Source:
    return Source(text, language_of(path))
