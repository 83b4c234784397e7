"""Python."""

import builtins
import keyword
import re
import sys
from collections.abc import Iterator
from posixpath import dirname, join, normpath

from ast_grep_py import SgNode

from bot.kernel.syntax.grammars.grammar import ALL, Binder, Grammar
from bot.kernel.syntax.imports import STAR, Import, Item, Path, Statement
from bot.kernel.syntax.tree import Span, SyntaxTree, kind_of, parts, span, text_of

_COMPREHENSIONS = (
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
    "generator_expression",
)
_GUARDS = ("try_statement", "except_clause", "if_statement", "elif_clause", "else_clause")
_ABSENT = re.compile(r"\b(Import|ModuleNotFound|Attribute|Name)Error\b")
VERSION_TEST = re.compile(r"(?i)version(_info|__)?\b\S* *[<>]|(?<![a-z])py(thon)?_?[23]|\bhasattr\(")
_MODULE_NAMES = (
    "__file__ __path__ __builtins__ __annotations__ __class__ __module__ __qualname__ WindowsError"
)


def _read_imports(tree: SyntaxTree) -> Iterator[Statement]:
    for node in tree.nodes("import_statement", "import_from_statement", "future_import_statement"):
        module = _module(node)
        items = [_item(each, module) for each in node.field_children("name")]
        stars = [each for each in parts(node) if each.kind() == "wildcard_import"]
        items += [Item(Import.member((*module, STAR)), *span(each)) for each in stars]
        guarded = kind_of(block := node.parent()) == "block" and kind_of(block and block.parent()) in _GUARDS
        yield Statement(*span(node), tuple(items), None if stars else module or None, guarded)


def _module(statement: SgNode) -> Path:
    """A relative module keeps its dots on its first part."""
    if statement.kind() == "future_import_statement":
        return ("__future__",)
    name = re.sub(r"[\s\\]", "", text_of(statement.field("module_name")))
    first, *rest = name.lstrip(".").split(".")
    return (name[: len(name) - len(name.lstrip("."))] + first, *rest) if name else ()


def _item(node: SgNode, module: Path) -> Item:
    alias = text_of(node.field("alias"))
    path = tuple(each.text() for each in parts(node.field("name") or node))
    whole = Import(path, alias or ".".join(path), "module", bool(alias))
    return Item(Import.member(module + path, alias) if module else whole, *span(node))


def _write_import(imported: Import, like: str) -> str:
    if imported.form == "member":
        return f"from {'.'.join(imported.module)} import {imported.as_listed()}"
    return f"import {'.'.join(imported.path)}" + (f" as {imported.local}" if imported.aliased else "")


def _embedded(tree: SyntaxTree) -> Iterator[tuple[SgNode, Span]]:
    """The fields of f-strings, and annotations in quotes."""
    for field in tree.nodes("interpolation"):
        if string := field.parent():
            yield string, span(field)
    waiting = [
        node for node in tree.nodes("type") if kind_of(node.parent()) not in ("type_parameter", "union_type")
    ]
    for node in (each for each in waiting if "'" in each.text() or '"' in each.text()):
        inner = parts(node)
        if node.kind() == "string":
            if len(inner) == 3 and re.fullmatch(r"[\w\s.,|\[\]]+", inner[1].text()):
                yield node, span(inner[1])
        elif inner and node.kind() != "call" and not inner[0].text().endswith("Literal"):
            waiting += parts(inner[-1])[:1] if inner[0].text() == "Annotated" else inner


def _outside(tree: SyntaxTree) -> Iterator[SgNode | None]:
    for node in tree.nodes("default_parameter", "typed_parameter", "typed_default_parameter"):
        yield from (node.field("type"), node.field("value"))
    yield from (node.field("return_type") for node in tree.nodes("function_definition"))
    yield from (node.field("superclasses") for node in tree.nodes("class_definition"))
    for node in tree.nodes(*_COMPREHENSIONS):
        yield from [each.field("right") for each in parts(node) if each.kind() == "for_in_clause"][:1]


def _binds(node: SgNode) -> Binder | None:
    """In a `case`, a lone name captures, and a dotted one is a value."""
    if node.kind() == "dotted_name":
        captures = kind_of(node.parent()) in ("case_pattern", "keyword_pattern", "union_pattern")
        return Binder(ALL) if captures and len(parts(node)) == 1 else None
    if node.kind() == "as_pattern":
        return Binder(ALL) if kind_of(node.parent()) == "case_pattern" else None
    if node.kind() == "type" and not _declares_type(node):
        return None
    return _BINDERS[node.kind()]


def _declares_type(node: SgNode) -> bool:
    """The `X` of `type X = int`, or the `T` of `def f[T]()`."""
    if (parent := node.parent()) and parent.kind() == "type_parameter":
        return kind_of(parent.parent()).endswith("_definition")
    return kind_of(parent) == "type_alias_statement" and kind_of(node.prev()) == "type"


def _labels(tree: SyntaxTree) -> Iterator[SgNode | None]:
    return (node.child(0) for node in tree.nodes("keyword_argument", "keyword_pattern", "type_conversion"))


def _exported(tree: SyntaxTree) -> Iterator[str]:
    """The strings of every statement that builds `__all__`."""
    for node in tree.nodes("assignment", "augmented_assignment", "call") if "__all__" in tree.text else ():
        if text_of(node.child(0)).partition(".")[0] == "__all__":
            yield from (each.text() for each in node.find_all(kind="string_content"))


def _guards(tree: SyntaxTree) -> Iterator[SgNode]:
    for node in tree.nodes("try_statement"):
        caught = [parts(each)[:-1] for each in parts(node) if each.kind() == "except_clause"]
        only_imports = [] in caught and node.text().split()[1:2] in (["from"], ["import"])
        if only_imports or any(_ABSENT.search(each.text()) for kinds in caught for each in kinds):
            yield node
    for node in tree.nodes("if_statement"):
        if VERSION_TEST.search(text_of(node.field("condition"))):
            yield node


def _is_module(path: Path) -> bool:
    """Classes have a capital, but for those of `datetime`."""
    return len(path) == 1 or (path[0] != "datetime" and not path[-1][0].isupper())


def _files(importer: str, module: Path) -> list[str]:
    name = "/".join(module).lstrip(".")
    dots = len(module[0]) - len(module[0].lstrip("."))
    base = normpath(join(dirname(importer), "../" * (dots - 1), name.lstrip("/"))) if dots else f"/{name}"
    return [normpath(f"{base}/__init__.py"), f"{base}.py", f"{base}.pyi"]


_BINDERS = {
    "function_definition": Binder(variable=False, late=True),
    "class_definition": Binder(variable=False, late=True),
    "type": Binder(ALL, variable=False),
    "assignment": Binder("left", late=True),
    "augmented_assignment": Binder("left", late=True),
    "for_statement": Binder("left"),
    "for_in_clause": Binder("left"),
    "named_expression": Binder(hoisted=True),
    **dict.fromkeys(
        ("parameters", "lambda_parameters", "as_pattern_target", "nonlocal_statement"), Binder(ALL)
    ),
    **dict.fromkeys(("dotted_name", "splat_pattern", "as_pattern"), Binder(ALL)),
}

PYTHON = Grammar(
    comments=("comment",),
    strings=("string",),
    embedded=_embedded,
    scopes={
        "function_definition": "function",
        "lambda": "function",
        "class_definition": "class",
        **dict.fromkeys(_COMPREHENSIONS, "block"),
    },
    outside=_outside,
    binders=_BINDERS,
    binds=_binds,
    patterns={
        **dict.fromkeys(("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"), ALL),
        **dict.fromkeys(("list_splat_pattern", "dictionary_splat_pattern", "list_splat"), ALL),
        **dict.fromkeys(("parenthesized_expression", "typed_parameter"), ALL),
        **dict.fromkeys(("default_parameter", "typed_default_parameter"), "name"),
    },
    labels=_labels,
    shared=lambda tree: (name for node in tree.nodes("global_statement") for name in parts(node)),
    # `site` and the interactive prompt add `_` to the builtins of this process.
    builtins=frozenset({*dir(builtins), *keyword.kwlist, *_MODULE_NAMES.split()} - {"_"}),
    keywords=frozenset(keyword.kwlist) - {"None", "True", "False"},
    guards=_guards,
    exported=_exported,
    read_imports=_read_imports,
    write_import=_write_import,
    is_standard=sys.stdlib_module_names.__contains__,
    module_name=".".join,
    holds_imports=_is_module,
    files=_files,
)
