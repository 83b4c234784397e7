"""The versions in a lock file. `npm ci` and the like install them without printing any."""

import re
from posixpath import basename

from packaging.utils import canonicalize_name

from bot.kernel.change import Tree
from bot.kernel.signals.failure import Versioned

_PYTHON = r'(?m)^\[\[package\]\]\r?\nname = "([\w.-]+)"\r?\nversion = "([\w.+!-]+)"'
_NPM_NAME = r"((?:@[\w.-]+/)?[\w.-]+)"
_ENTRIES = {
    "uv.lock": _PYTHON,
    "poetry.lock": _PYTHON,
    "pdm.lock": _PYTHON,
    "package-lock.json": rf'"node_modules/{_NPM_NAME}": \{{\s*"version": "([\w.+-]+)"',
    "pnpm-lock.yaml": rf"(?m)^  '?/?{_NPM_NAME}@(\d[\w.+-]*)'?:",
    "yarn.lock": rf'(?m)^"?{_NPM_NAME}@.*\n  version:? "?([\w.+-]+)',
}


def locked(path: str, tree: Tree) -> list[Versioned]:
    """Nothing, if `path` is no lock file of a known kind."""
    pattern = _ENTRIES.get(basename(path))
    entries = re.findall(pattern, tree.read(path) or "") if pattern else []
    if pattern == _PYTHON:
        return [Versioned("pypi", canonicalize_name(name), version) for name, version in entries]
    return [Versioned("npm", name, version) for name, version in entries]
