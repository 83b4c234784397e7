"""Looks a name up in the source of installed Python packages, which are never imported."""

import re
import sys
from collections.abc import Iterator
from functools import cached_property

from bot.kernel.change import Tree
from bot.kernel.hints.hint import word
from bot.kernel.syntax import parse

_NOT_PUBLIC = re.compile(r"(?:^|\.)(?:_|(?:tests?|conftest|compat|vendored|vendor|examples?)(?:\.|$))")
_STAR = re.compile(r"(?m)^[ \t]*from +([\w.]+) +import +\*")
_ALIAS = re.compile(r"""sys\.modules\[['"]([\w.]+)['"]\] *= *(\w+)""")
_DEPTH = 6
_PARALLEL = 3
"""So many names that mean something else in each make one module the mirror of another."""
_SAMPLED = 40


class Library:
    """One top-level package, such as `collections` or `werkzeug`."""

    def __init__(self, packages: Tree, top: str) -> None:
        self._packages, self._top = packages, top

    def home(self, old: str, name: str) -> str | None:
        """The module to import `name` from now that `old` lacks it, if there is just one such thing."""
        if self._origin(old, name):
            return None
        having = {module: origin for module in self._public if (origin := self._origin(module, name))}
        if not having:
            return self._in_a_dependency(name) if old == self._top else None
        if len(set(having.values())) > 1:
            return None
        origin = next(iter(having.values()))
        if not origin.startswith(("_", f"{self._top}.")) and origin != self._top:
            return self._as_the_library_imports(list(having), name)
        offering = [module for module in having if module == origin or self._passes_on(module, name)]
        home = min(offering, key=lambda module: (module.count("."), module), default=None)
        return home if home and self._is_the_same_thing(old, name, home, origin) else None

    @cached_property
    def _public(self) -> list[str]:
        paths = (path for path in self._packages.paths() if path.startswith(f"{self._top}/"))
        modules = [path.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for path in paths]
        return [module for module in (*modules, *self._aliases) if not _NOT_PUBLIC.search(module)]

    @cached_property
    def _aliases(self) -> dict[str, str]:
        """Submodules that have no file, because the package registers another module under their name."""
        return dict(_ALIAS.findall(self._packages.read(f"{self._top}/__init__.py") or ""))

    def _file(self, module: str) -> tuple[str, str]:
        stem = module.replace(".", "/")
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if (text := self._packages.read(path)) is not None:
                return path, text
        return f"{stem}.py", f"from {self._aliases[module]} import *" if module in self._aliases else ""

    def _origin(self, module: str, name: str, depth: int = _DEPTH) -> str | None:
        """The module that defines what `module` calls `name`."""
        path, text = self._file(module)
        if name in text and re.search(word(name), text):
            if source := self._source(module, name):
                return (depth and self._origin(source, name, depth - 1)) or source
            parsed = parse(path, text)
            if name in parsed.top_names and all(each.head != name for each in parsed.imports):
                return module
        stars = (_absolute(path, star) for star in _STAR.findall(text) if depth)
        origins = (self._origin(star, name, depth - 1) for star in stars if not self._withholds(star, name))
        return next(filter(None, origins), None)

    def _withholds(self, module: str, name: str) -> bool:
        """Whether its `__all__` is one plain list without the name, so that `import *` leaves it out."""
        text = self._file(module)[1]
        listed = re.search(r"(?m)^__all__ = [\[(]([\w\s,'\"]*)[\])]$", text)
        return bool(listed and text.count("__all__") == 1 and not re.search(word(name), listed[1]))

    def _source(self, module: str, name: str) -> str | None:
        """The module from which `module` imports this name."""
        path, text = self._file(module)
        taken = (each for each in parse(path, text).imports if each.form == "member")
        source = next((each.module for each in taken if each.local == each.path[-1] == name), None)
        return _absolute(path, ".".join(filter(None, source))) if source else None

    def _passes_on(self, module: str, name: str) -> bool:
        """Whether it offers the name to others, and does not just use it."""
        path, text = self._file(module)
        return (
            path.endswith("__init__.py") or name not in text or bool(re.search(f"""['"]{name}['"]""", text))
        )

    def _as_the_library_imports(self, modules: list[str], name: str) -> str | None:
        """A library may stop passing on a name of another's. The standard library has too many namesakes."""
        sources = {source for module in modules if (source := self._source(module, name))}
        foreign = [source for source in sources if source.partition(".")[0] != self._top]
        is_sure = len(foreign) == 1 and foreign[0].partition(".")[0] not in sys.stdlib_module_names
        return foreign[0] if is_sure and not _NOT_PUBLIC.search(foreign[0]) else None

    def _in_a_dependency(self, name: str) -> str | None:
        having = [top for top in sorted(set(self._dependencies())) if self._origin(top, name)]
        return having[0] if len(having) == 1 else None

    def _dependencies(self) -> Iterator[str]:
        for module in self._public:
            for top in re.findall(r"(?m)^from ([A-Za-z]\w*) import", self._file(module)[1]):
                if top != self._top and top not in sys.stdlib_module_names:
                    yield top

    def _is_the_same_thing(self, old: str, name: str, home: str, origin: str) -> bool:
        """A plain word in a distant module is a namesake. So is a name in a module that mirrors `old`."""
        is_near = f"{home}.".startswith(f"{old}.") or f"{old}.".startswith(f"{home}.")
        if name.isalpha() and name.islower() and not is_near and self._file(old)[1]:
            return False
        defined = re.findall(r"(?m)^(?:def|class) ([A-Za-z]\w*)", self._file(origin)[1])
        listed = parse(*self._file(home)).exported
        own = {
            **{each: self._origin(home, each) for each in sorted(listed)[:_SAMPLED]},
            **dict.fromkeys(defined, origin),
        }
        return sum(self._origin(old, each) not in (None, there) for each, there in own.items()) < _PARALLEL


def _absolute(path: str, module: str) -> str:
    """The full name of a module that the file at `path` imports."""
    dots = len(module) - len(module.lstrip("."))
    return ".".join(filter(None, [*path.split("/")[:-dots], module[dots:]])) if dots else module
