"""The questions that a language must answer. Kinds and fields are those of its tree-sitter grammar."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ast_grep_py import SgNode

from bot.kernel.syntax.imports import Import, Path, Statement
from bot.kernel.syntax.tree import Span, SyntaxTree

ScopeKind = Literal["module", "function", "block", "class", "outside"]
"""The names of a `class` scope are hidden from the functions in it, as in Python. An `outside` scope is
a part of a scope's text that is evaluated in the scope around it, such as a parameter's default."""

ALL = ""
"""In place of a field: all the children."""


class Binder(NamedTuple):
    """A kind of node that declares names."""

    field: str = "name"
    variable: bool = True
    """False for functions, types and modules."""
    hoisted: bool = False
    """The names belong to the whole function, whatever block they stand in."""
    late: bool = False
    """In a block or a class, the names hold only after the node: `url := url.Parse(text)`."""


DEFINITION = Binder(variable=False)


def _nothing(tree: SyntaxTree) -> tuple[()]:
    return ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Grammar:
    comments: Collection[str]
    strings: Collection[str]
    embedded: Callable[[SyntaxTree], Iterable[tuple[SgNode, Span]]] = _nothing
    """Each stretch of code that lies in a string, with that string."""

    scopes: Mapping[str, ScopeKind]
    """The name of a definition belongs to the scope around the one that it opens."""
    outside: Callable[[SyntaxTree], Iterable[SgNode | None]] = _nothing
    binders: Mapping[str, Binder]
    binds: Callable[[SgNode], Binder | None] | None = None
    """For kinds in `binders` that declare in several ways, or only sometimes."""
    patterns: Mapping[str, str] = field(default_factory=dict)
    """The kinds that hold declared names, each with the field that does."""
    names: Collection[str] = ("identifier",)
    labels: Callable[[SyntaxTree], Iterable[SgNode | None]] = _nothing
    """Names that are not variables: keys, fields and the keywords of arguments."""
    qualifiers: Callable[[SyntaxTree], Iterable[int]] = _nothing
    """Where a name can only mean a module or a type, so that no variable hides it."""
    shared: Callable[[SyntaxTree], Iterable[SgNode]] = _nothing
    """Names that a function declares to be the module's."""
    guards: Callable[[SyntaxTree], Iterable[SgNode]] = _nothing
    """Statements that choose between ways of doing one thing, by version or by what can be imported."""
    shorthands: Collection[str] = ()
    """The kinds of a name that is both a key and its value: `{ name }`."""
    builtins: frozenset[str]
    keywords: frozenset[str]
    """The words that are never an operand."""
    exported: Callable[[SyntaxTree], Iterable[str]] = _nothing
    """The names that the file lists for others."""

    read_imports: Callable[[SyntaxTree], Iterator[Statement]]
    write_import: Callable[[Import, str], str]
    """A whole statement, in the style of a neighbouring one."""
    is_standard: Callable[[str], bool]
    """Whether a top-level module comes with the language."""
    module_name: Callable[[Path], str]
    """What a whole module is called once imported."""
    holds_imports: Callable[[Path], bool]
    """Whether what lies under this name can be imported from it, as far as its spelling tells."""
    files: Callable[[str, Path], list[str]]
    """Given the importing file, the paths that may hold a module. One that starts with `/` is a suffix."""
