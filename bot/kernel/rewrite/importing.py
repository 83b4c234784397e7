"""Keeps a file's imports in step with the rules that edit it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from posixpath import basename

from bot.kernel.rewrite.naming import Moves, moved
from bot.kernel.rewrite.rules import Rewrite
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.syntax.editing import with_import, with_import_replaced, with_modules_replaced, without_import
from bot.kernel.syntax.imports import STAR, Import, Path, Statement, starts_with
from bot.kernel.syntax.module import Module, module_of
from bot.kernel.syntax.project import Project


def behind_imports(
    path: str, module: Module, sought: Collection[Path], project: Project | None
) -> dict[str, Import]:
    """The sought names that reach a file by a wildcard, or through the repository's own modules."""
    roots, given = {name[0] for name in sought}, dict[str, Import]()
    for imported in module.imports if roots else ():
        if imported.local == STAR:
            depth = len(imported.path)
            inside = (name[:depth] for name in sought if name[depth:] and starts_with(name, imported.module))
            given |= {name[-1]: Import.member(name) for name in inside if name[-1] not in module.top_names}
        elif project and imported.form == "member" and imported.path[0] not in roots:
            origin = project.origin(path, imported)
            given |= {imported.head: replace(imported, path=origin)} if origin[0] in roots else {}
    return given


@dataclass(frozen=True)
class Importer:
    """One file's imports, before a pass of edits."""

    path: str
    module: Module
    named: Collection[int]
    """The lines that the failure names."""
    project: Project | None

    def moves(self, rule: Rewrite, *, named_only: bool) -> Iterator[tuple[Import, Import]]:
        """The imports that the rule moves whole. Fallbacks for old versions stay, unless one failed."""
        if not (rule.move and (grammar := self.module.grammar)):
            return
        old, new = rule.move
        for statement in (
            filter(self.is_named, self.module.statements) if named_only else self.module.statements
        ):
            for imported in (item.imported for item in statement.items):
                arrived = len(new) > len(old) and starts_with(new, old) and starts_with(imported.path, new)
                if not starts_with(imported.path, old) or arrived or self._is_fallback(statement):
                    continue
                if result := moved(grammar, imported, old, new, rule.taught(new)):
                    yield imported, self._named_safely(statement, imported, result)

    def is_named(self, statement: Statement) -> bool:
        first, last = self.module.line_of(statement.start), self.module.line_of(statement.end)
        return any(first <= line <= last for line in self.named)

    def _is_fallback(self, statement: Statement) -> bool:
        return self.module.is_guarded(statement.start) and not self.is_named(statement)

    def _named_safely(self, statement: Statement, old: Import, new: Import) -> Import:
        """`new`, under the old name if that must stay or the new one is taken."""
        if new.head == old.head:
            return new
        module = self.module
        declared = module.scopes.declared.get(new.head, []) if module.scopes else []
        taken = any(not each.imported or each.imported.head_path != new.head_path for each in declared)
        taken = taken or (not declared and new.head in module.variables)
        rebound = any(each.imported != old for each in module.lookup(old.head, statement.start))
        if "." in old.local:
            if taken:
                raise Unsure(f"the fix imports {new.head}, which means something else in {self.path}")
            return new
        if not (taken or rebound or self.is_offered(old)):
            return new
        if module.language.name == "java":
            raise Unsure(f"the fix imports {new.head}, which means something else in {self.path}")
        return replace(new, local=old.local, aliased=True)

    def is_offered(self, imported: Import) -> bool:
        """Whether the name may be wanted where no rule reaches: by another file, or in a string."""
        module = self.module
        if imported.local in module.exported | module.quoted_names:
            return True
        if module.language.name != "python" or imported.local not in module.top_names:
            return False
        if basename(self.path) == "__init__.py" and not module.uses(imported):
            return True
        return self.project is not None and self.project.is_imported(self.path, imported.local)

    def settled(
        self,
        text: str,
        moves: Moves,
        wanted: Iterable[tuple[Import, Import | None]],
        gone: Collection[Import],
    ) -> str:
        """The edited text, with imports moved, those that it now needs added, and idle ones dropped.

        `gone` are imports of names that a rule replaces wherever they stand.
        """
        language = self.module.language
        text = with_modules_replaced(module_of(text, language), moves) if moves else text
        for old, new in moves.items():
            for _ in range(self.module.imports.count(old)):
                module = module_of(text, language)
                if (at := self._first(module, old)) is not None:
                    text = with_import_replaced(module, old, new, at)
        for new, origin in dict.fromkeys(wanted):
            if new not in (origin, *moves.values()):
                text = _with_import_everywhere(module_of(text, language), new, origin)
        if text == self.module.text and not gone:
            return text
        for imported in self.module.imports:
            if self._is_idle(module := module_of(text, language), imported, gone):
                text = without_import(module, imported, self._first(module, imported) or 0)
        return text

    def _first(self, module: Module, imported: Import) -> int | None:
        """Where the first statement that imports it starts, leaving fallbacks out."""
        holding = [each for each in self.module.statements if _holds(each, imported)]
        failed = any(map(self.is_named, holding))
        found = (each.start for each in module.statements if _holds(each, imported))
        return next((start for start in found if failed or not module.is_guarded(start)), None)

    def _is_idle(self, module: Module, imported: Import, gone: Collection[Import]) -> bool:
        if imported.local == STAR or imported not in module.imports or self._first(module, imported) is None:
            return False
        # A name that became a builtin is still there, and must no longer be imported.
        builtin = imported in gone and bool(module.grammar and imported.local in module.grammar.builtins)
        unused = builtin or not module.uses(imported)
        return unused and (imported in gone or self.module.uses(imported)) and not self.is_offered(imported)


def _holds(statement: Statement, imported: Import) -> bool:
    return any(item.imported == imported for item in statement.items)


def _with_import_everywhere(module: Module, new: Import, origin: Import | None) -> str:
    """Beside the import that it takes over from. If that is made in several places, for the whole file."""
    return with_import(module, new, origin if origin and module.imports.count(origin) == 1 else None)
