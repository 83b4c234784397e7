"""How a file says a full name: through an import that it has, or one that it must gain."""

from collections.abc import Mapping
from dataclasses import replace

from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.grammars.grammar import Grammar
from bot.kernel.syntax.imports import Import, Path, starts_with

Moves = Mapping[Import, Import]
"""The imports of a file that are about to be replaced."""


def moved(grammar: Grammar, imported: Import, old: Path, new: Path, taught: Import | None) -> Import | None:
    """`imported`, which lies under `old`, once that has become `new`. An alias stays.

    None if the new name cannot be imported, as when it is an attribute of a class.
    """
    path = new + imported.path[len(old) :]
    as_taught = taught if taught and taught.path == path else None
    known = as_taught or old[:-1] == new[:-1] or (taught and taught.module == new[:-1])
    if not (known or len(new) == 1 or grammar.holds_imports(new[:-1])):
        return None
    form = as_taught.form if as_taught else imported.form
    form = "module" if form == "member" and len(path) == 1 else form
    name = path[-1] if form == "member" else grammar.module_name(path)
    keep = imported.aliased or (as_taught and as_taught.local == imported.local)
    local = imported.local if keep else name
    return Import(path, local, form, local != name, imported.modifier)


def spell(
    source: Source, at: int, path: Path, taught: Import | None, origin: Import | None, moves: Moves
) -> tuple[str, Import | None]:
    """The text for `path` at this token, and the import that it goes through.

    `taught` is how the teacher imported it, and `origin` how this file imported what it replaces.
    """
    own = [moves.get(each, each) for each in ([origin] if origin else []) + source.imports_at(at)]
    usable = [each for each in own if starts_with(path, each.path) and _reaches(each, taught)]
    through = max(usable, key=lambda each: (each == own[0], len(each.path)), default=None)
    if through is None and taught and (origin or source.language.name != "rust"):
        through = _in_this_style(source, path, taught, origin)
    names = (through.local, *path[len(through.path) :]) if through else path
    return source.language.dot.join(names), through


def _reaches(imported: Import, taught: Import | None) -> bool:
    """Importing a package does not import its modules."""
    return len(imported.path) >= (len(taught.module) if taught else 1)


def _in_this_style(source: Source, path: Path, taught: Import, origin: Import | None) -> Import:
    grammar = source.language.grammar
    if origin is None or grammar is None or origin.form == taught.form:
        return taught
    if origin.form != "member":
        whole = Import(taught.module, grammar.module_name(taught.module))
        return whole if origin.path[0] == path[0] else taught
    if origin.path[0] != path[0] and not source.is_taken(taught.head):
        return taught
    depth = max(len(origin.path) if starts_with(path, origin.module) else 0, len(taught.module) + 1)
    return replace(origin, path=path[:depth], local=path[:depth][-1], aliased=False)
