"""Java."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from bot.kernel.syntax.grammars.grammar import ALL, DEFINITION, Binder, Grammar
from bot.kernel.syntax.imports import STAR, Import, Item, Statement
from bot.kernel.syntax.tree import SyntaxTree, kind_of, parts, span

_KEYWORDS = """assert case class do else extends final for if implements instanceof new return switch throw
throws try while yield"""
_JAVA_LANG = """AssertionError AutoCloseable Boolean Byte CharSequence Character Class ClassCastException
ClassLoader Cloneable Comparable Deprecated Double Enum Error Exception Float FunctionalInterface
IllegalArgumentException IllegalStateException IndexOutOfBoundsException Integer InterruptedException
Iterable Long Math NullPointerException Number NumberFormatException Object Override Process ProcessBuilder
Record Runnable Runtime RuntimeException SafeVarargs Short String StringBuffer StringBuilder
SuppressWarnings System Thread ThreadLocal Throwable UnsupportedOperationException Void super this"""
_TYPES = """class_declaration interface_declaration enum_declaration record_declaration
annotation_type_declaration"""
_VARIABLES = """variable_declarator formal_parameter catch_formal_parameter resource enhanced_for_statement
enum_constant instanceof_expression"""
_BLOCKS = """block class_body for_statement enhanced_for_statement catch_clause try_with_resources_statement
switch_block"""


def _read_imports(tree: SyntaxTree) -> Iterator[Statement]:
    for node in tree.nodes("import_declaration"):
        if path := tuple(name for each in parts(node) for name in re.findall(r"[\w$]+|\*", each.text())):
            imported = Import.member(path, modifier="static" * (kind_of(node.child(1)) == "static"))
            yield Statement(*span(node), (Item(imported, *span(node)),))


def _write_import(imported: Import, like: str) -> str:
    """What a class holds is imported with `static`, unless it is another class."""
    *owner, name = imported.path
    held = bool(owner) and owner[-1][0].isupper() and name != STAR and (name[0].islower() or name.isupper())
    return f"import {'static ' * (held or imported.modifier == 'static')}{'.'.join(imported.path)};"


def _labels(tree: SyntaxTree) -> Iterator[SgNode | None]:
    yield from (node.field("key") for node in tree.nodes("element_value_pair"))
    yield from (name for node in tree.nodes("package_declaration") for name in parts(node))


JAVA = Grammar(
    comments=("line_comment", "block_comment"),
    strings=("string_literal", "character_literal"),
    scopes={
        **dict.fromkeys(("method_declaration", "constructor_declaration", "lambda_expression"), "function"),
        **dict.fromkeys((*_BLOCKS.split(), *_TYPES.split()), "block"),
    },
    binders={
        **dict.fromkeys((*_TYPES.split(), "method_declaration"), DEFINITION),
        **dict.fromkeys(_VARIABLES.split(), Binder()),
        "lambda_expression": Binder("parameters"),
        "type_parameter": Binder(ALL, variable=False),
    },
    patterns={"inferred_parameters": ALL},
    names=("identifier", "type_identifier"),
    labels=_labels,
    qualifiers=lambda tree: (each.start() for each in re.finditer(r"\b\w++(?=\()", tree.text)),
    builtins=frozenset(_JAVA_LANG.split()),
    keywords=frozenset(_KEYWORDS.split()),
    read_imports=_read_imports,
    write_import=_write_import,
    is_standard="java".__eq__,
    module_name=".".join,
    holds_imports=lambda path: True,
    files=lambda importer, module: [f"/{'/'.join(module)}.java"],
)
