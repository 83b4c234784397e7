"""Go."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from bot.kernel.syntax.grammars.grammar import ALL, DEFINITION, Binder, Grammar
from bot.kernel.syntax.imports import STAR, Import, Item, Path, Statement
from bot.kernel.syntax.tree import SyntaxTree, kind_of, span, text_of

_KEYWORDS = """case chan const defer else for func go goto if interface range return select struct switch
type var"""
_BUILTINS = """any append bool byte cap clear close comparable complex complex64 complex128 copy delete
error false float32 float64 imag int int8 int16 int32 int64 iota len make max min new nil panic print
println real recover rune string true uint uint8 uint16 uint32 uint64 uintptr"""
_FUNCTIONS = "function_declaration method_declaration func_literal function_type method_elem"
_BLOCKS = """block if_statement for_statement expression_switch_statement type_switch_statement
expression_case type_case default_case communication_case"""


def _read_imports(tree: SyntaxTree) -> Iterator[Statement]:
    """Each line of an import block counts as a statement."""
    for node in tree.nodes("import_spec"):
        path, alias = (text_of(node.field("path"))[1:-1],), text_of(node.field("name"))
        named = Import(path, alias or _package_name(path), "module", bool(alias))
        imported = Import.member((*path, STAR)) if alias == "." else named
        parent = node.parent()
        where = span(parent if parent and parent.kind() == "import_declaration" else node)
        yield Statement(*where, (Item(imported, *where),))


def _package_name(path: Path) -> str:
    return re.sub(r"^go-|[.-]go$", "", re.sub(r"[./]v\d+$", "", path[0]).rpartition("/")[2])


def _write_import(imported: Import, like: str) -> str:
    keyword = "import " if like.startswith("import ") or not like else ""
    alias = ". " if imported.local == STAR else f"{imported.local} " if imported.aliased else ""
    return f'{keyword}{alias}"{imported.path[0]}"'


def _binds(node: SgNode) -> Binder | None:
    assigns = node.kind() in ("range_clause", "receive_statement") and ":=" not in node.text()
    return None if assigns else _BINDERS[node.kind()]


def _labels(tree: SyntaxTree) -> Iterator[SgNode | None]:
    yield from tree.nodes("field_identifier", "label_name")
    keys = (node.child(0) for node in tree.nodes("keyed_element"))
    yield from (key for key in keys if key and kind_of(key.child(0)) == "identifier")
    yield from (node.child(1) for node in tree.nodes("package_clause"))


_BINDERS = {
    **dict.fromkeys(("function_declaration", "type_spec", "type_alias"), DEFINITION),
    **dict.fromkeys(("parameter_declaration", "variadic_parameter_declaration"), Binder()),
    **dict.fromkeys(("var_spec", "const_spec"), Binder(late=True)),
    **dict.fromkeys(
        ("short_var_declaration", "range_clause", "receive_statement"), Binder("left", late=True)
    ),
    "type_parameter_declaration": DEFINITION,
    "type_switch_statement": Binder("alias"),
}

GO = Grammar(
    comments=("comment",),
    strings=("interpreted_string_literal", "raw_string_literal", "rune_literal"),
    scopes={**dict.fromkeys(_FUNCTIONS.split(), "function"), **dict.fromkeys(_BLOCKS.split(), "block")},
    outside=lambda tree: (node.field("value") for node in tree.nodes("type_switch_statement")),
    binders=_BINDERS,
    binds=_binds,
    patterns={"expression_list": ALL},
    names=("identifier", "type_identifier"),
    labels=_labels,
    qualifiers=lambda tree: (span(node)[0] for node in tree.nodes("qualified_type")),
    builtins=frozenset(_BUILTINS.split()),
    keywords=frozenset(_KEYWORDS.split()),
    read_imports=_read_imports,
    write_import=_write_import,
    is_standard=lambda module: "." not in module.partition("/")[0],
    module_name=_package_name,
    holds_imports=lambda path: False,
    files=lambda importer, module: [],
)
