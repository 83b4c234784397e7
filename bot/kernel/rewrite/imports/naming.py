"""How a file says a full name: through an import that it has, or one that it must gain."""

from collections.abc import Mapping
from dataclasses import replace

from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.imports import DIALECTS, Import, Path


def starts_with(path: Path, prefix: Path) -> bool:
    return path[: len(prefix)] == prefix


def moved(source: Source, imported: Import, old: Path, new: Path, taught: Import | None) -> Import:
    """`imported`, which lies under `old`, once that has become `new`. An alias stays."""
    path = new + imported.path[len(old) :]
    form = taught.form if taught and taught.path == path else imported.form
    form = "module" if form == "member" and len(path) == 1 else form
    name = path[-1] if form == "member" else DIALECTS[source.language.name].name(path)
    keep = imported.aliased or (taught and taught.path == path and taught.local == imported.local)
    local = imported.local if keep else name
    return Import(path, local, form, local != name)


def spell(
    source: Source, path: Path, taught: Import | None, origin: Import | None, moves: Mapping[Import, Import]
) -> tuple[str, Import | None]:
    """The text for `path`, and the import that it goes through.

    `taught` is how the teacher imported it, and `origin` how this file imported what it replaces.
    """
    depth = len(taught.module) if taught else 1
    own = [moves.get(each, each) for each in ([origin] if origin else []) + source.top_imports]
    usable = [each for each in own if starts_with(path, each.path) and len(each.path) >= depth]
    through = max(usable, key=lambda each: (each == own[0], len(each.path)), default=None)
    if through is None and taught and (origin or source.language.name != "rust"):
        through = _in_this_style(source, path, taught, origin)
    names = (through.local, *path[len(through.path) :]) if through else path
    return source.language.dot.join(names), through


def _in_this_style(source: Source, path: Path, taught: Import, origin: Import | None) -> Import:
    if origin is None or origin.path[0] != path[0] or origin.form == taught.form:
        return taught
    if origin.form != "member":
        return Import(taught.module, DIALECTS[source.language.name].name(taught.module))
    depth = max(len(origin.path) if starts_with(path, origin.module) else 0, len(taught.module) + 1)
    return replace(origin, path=path[:depth], local=path[:depth][-1], aliased=False)
