"""What Python's own library has, so that a variable called `email` is not taken for the module."""

import re
import sys
from functools import reduce
from importlib import import_module
from importlib.machinery import PathFinder
from sysconfig import get_path

from bot.kernel.syntax import Import, Module

_AMBIGUOUS = frozenset(
    """array calendar cmd code copy datetime decimal email glob html http keyword locale mailbox numbers
    operator platform pprint profile queue random resource secrets select signal site socket stat string
    time token trace types uuid warnings wave""".split()  # noqa: SIM905
)
"""Modules whose names are common for variables, or for a member of their own. Loading one has no effect."""


def standard_imports(module: Module, name: str) -> list[Import]:
    """The imports from Python's own library that suit the way in which a file uses this undefined name."""
    if name not in sys.stdlib_module_names:
        return []
    uses = [module.dotted_at(at) for at in _unbound(module, name)]
    ways = [_with_submodule(use) for use in uses if use[1:]]
    ways += [Import.member((name, name))] if name == "datetime" else []
    return [each for each in dict.fromkeys(ways) if suits(module, each)]


def suits(module: Module, imported: Import) -> bool:
    """Whether the import has all that the file asks of its name. One that cannot be told is taken to."""
    if imported.path[0] not in _AMBIGUOUS or "." in imported.local:
        return True
    try:
        thing = reduce(getattr, imported.path[1:], import_module(imported.path[0]))
    except (AttributeError, ImportError):
        return True
    for at in _unbound(module, imported.head):
        _, *members = module.dotted_at(at)
        is_called = re.compile(r"\w+\(").match(module.text, at)
        if (members and not hasattr(thing, members[0])) or (is_called and not callable(thing)):
            return False
        if not members and imported.form == "module":
            return False
    return True


def is_surely_the_module(module: Module, name: str) -> bool:
    """Whether the file asks this name only for what the module has, as in `time.monotonic()`."""
    return name in _AMBIGUOUS and standard_imports(module, name) == [Import((name,), name)]


def _unbound(module: Module, name: str) -> list[int]:
    return [at for at in module.variables.get(name, ()) if not module.lookup(name, at)]


def _with_submodule(use: tuple[str, ...]) -> Import:
    """`import urllib` does not load `urllib.parse`. This only looks at the names of files."""
    found: list[str] = []
    folders = [get_path("stdlib")]
    for part in use:
        if not (spec := PathFinder.find_spec(part, folders)):
            break
        found.append(part)
        folders = list(spec.submodule_search_locations or ())
    path = tuple(found or use[:1])
    return Import(path, ".".join(path))
