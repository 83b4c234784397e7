"""Which declaration a name refers to, at any place in a file."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ast_grep_py import SgNode

from bot.kernel.syntax.grammars.grammar import ALL, Binder, Grammar, ScopeKind
from bot.kernel.syntax.imports import Import, Statement
from bot.kernel.syntax.tree import SyntaxTree, parts, span


@dataclass(frozen=True)
class Declaration:
    at: int
    """The offset of the declared name."""
    variable: bool = False
    since: int = 0
    """The offset from which it holds."""
    imported: Import | None = None
    guarded: bool = False
    """An import that may never run, or be allowed to fail."""


@dataclass(eq=False)
class Scope:
    start: int
    end: int
    kind: ScopeKind
    parent: "Scope | None" = None
    names: dict[str, list[Declaration]] = field(default_factory=dict)
    shared: set[str] = field(default_factory=set)
    """The names that it declares to be the module's."""


class Scopes:
    def __init__(self, tree: SyntaxTree, grammar: Grammar, statements: Sequence[Statement]) -> None:
        self._grammar = grammar
        self.top = Scope(0, len(tree.text) + 1, "module")
        self._scopes = _nested(self.top, list(self._read_scopes(tree)))
        self._starts = [scope.start for scope in self._scopes]
        self._qualifiers = set(grammar.qualifiers(tree))
        self.declared: dict[str, list[Declaration]] = {}
        """Every declaration of each name, in whatever scope."""
        for name in grammar.shared(tree):
            self.around(span(name)[0]).shared.add(name.text())
        self._declare_imports(tree, statements)
        self._declare_others(tree, [at for each in statements for at in (each.start, each.end)])

    def lookup(self, name: str, at: int) -> list[Declaration]:
        """The declarations of `name` in the nearest scope that has any, as seen from this offset."""
        qualifies = at in self._qualifiers
        for scope in self.visible(at):
            if name in scope.shared:
                return self.top.names.get(name, [])
            found = [
                each
                for each in scope.names.get(name, ())
                if (each.since <= at and not (qualifies and each.variable)) or each.at == at
            ]
            if found:
                return found
        return []

    def visible(self, at: int) -> Iterator[Scope]:
        """The scopes whose names can be used at this offset, nearest first."""
        scope: Scope | None = self.around(at)
        nearest = True
        while scope:
            if scope.kind == "outside":
                scope = scope.parent and (scope.parent.parent or scope.parent)
                continue
            if nearest or scope.kind != "class":
                yield scope
            scope, nearest = scope.parent, False

    def around(self, at: int) -> Scope:
        scope = self._scopes[bisect_right(self._starts, at) - 1]
        while scope.end <= at and scope.parent:
            scope = scope.parent
        return scope

    def _read_scopes(self, tree: SyntaxTree) -> Iterator[Scope]:
        for part in filter(None, self._grammar.outside(tree)):
            yield Scope(*span(part), "outside")
        for kind, scope_kind in self._grammar.scopes.items():
            defines = kind in self._grammar.binders and not self._grammar.binders[kind].variable
            for node in tree.nodes(kind):
                yield Scope(*span(node), scope_kind)
                if defines and (name := node.field("name")):
                    yield Scope(*span(name), "outside")

    def _declare_imports(self, tree: SyntaxTree, statements: Sequence[Statement]) -> None:
        for statement in statements:
            if not tree.text.startswith("export", statement.start):
                for item in statement.items:
                    declaration = Declaration(item.start, imported=item.imported, guarded=statement.guarded)
                    hoisted = tree.text.startswith("var", statement.start)
                    self._declare(item.imported.head, declaration, self._home(item.start, hoisted))

    def _declare_others(self, tree: SyntaxTree, import_bounds: list[int]) -> None:
        for node, binder in self._binders(tree):
            for name in self._names(node, binder):
                at = span(name)[0]
                if bisect_right(import_bounds, at) % 2 or (binder.variable and at in self._qualifiers):
                    continue
                home = self._home(at, binder.hoisted)
                since = span(node)[1] if binder.late and home.kind in ("block", "class") else 0
                self._declare(name.text(), Declaration(at, binder.variable, since), home)

    def _binders(self, tree: SyntaxTree) -> Iterator[tuple[SgNode, Binder]]:
        binds = self._grammar.binds
        for kind, usual in self._grammar.binders.items():
            for node in tree.nodes(kind):
                if binder := binds(node) if binds else usual:
                    yield node, binder

    def _names(self, node: SgNode, binder: Binder) -> Iterator[SgNode]:
        waiting = _held(node, binder.field)
        for each in waiting:
            if (kind := each.kind()) in self._grammar.names:
                yield each
            elif kind in self._grammar.patterns:
                waiting += _held(each, self._grammar.patterns[kind])

    def _home(self, at: int, hoisted: bool) -> Scope:
        return next(scope for scope in self.visible(at) if not (hoisted and scope.kind == "block"))

    def _declare(self, name: str, declaration: Declaration, home: Scope) -> None:
        (self.top if name in home.shared else home).names.setdefault(name, []).append(declaration)
        self.declared.setdefault(name, []).append(declaration)


def _held(node: SgNode, field: str) -> list[SgNode]:
    return parts(node) if field == ALL else node.field_children(field)


def _nested(top: Scope, scopes: list[Scope]) -> list[Scope]:
    """The scopes in the order of their starts, each linked to the one around it."""
    scopes.sort(key=lambda scope: (scope.start, -scope.end, scope.kind != "outside"))
    last = top
    for scope in scopes:
        while last.end <= scope.start and last.parent:
            last = last.parent
        scope.parent, last = last, scope
    return [top, *scopes]
