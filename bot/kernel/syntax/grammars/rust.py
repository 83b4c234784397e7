"""Rust."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join

from ast_grep_py import SgNode

from bot.kernel.syntax.grammars.grammar import ALL, DEFINITION, Binder, Grammar
from bot.kernel.syntax.imports import Import, Item, Path, Statement
from bot.kernel.syntax.tree import SyntaxTree, kind_of, parts, span, text_of

_KEYWORDS = """as async break const dyn else enum fn for if impl in let loop match move mut pub ref return
static struct unsafe where while"""
_PRELUDE = """AsMut AsRef Box Clone Copy Default Drop Eq Err Extend Fn FnMut FnOnce From FromIterator Into
IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Self Send Sized Some String Sync
ToOwned ToString TryFrom TryInto Vec alloc bool char core crate drop f32 f64 i8 i16 i32 i64 i128 isize self
std str super u8 u16 u32 u64 u128 usize"""
_ITEMS = """function_item struct_item enum_item union_item trait_item type_item const_item static_item
mod_item macro_definition type_parameter"""
_BLOCKS = "block if_expression while_expression for_expression match_arm mod_item struct_item enum_item"
_PATTERNS = """tuple_pattern slice_pattern or_pattern ref_pattern mut_pattern reference_pattern
captured_pattern tuple_struct_pattern struct_pattern field_pattern match_pattern"""


def _read_imports(tree: SyntaxTree) -> Iterator[Statement]:
    for node in tree.nodes("use_declaration"):
        if (argument := node.field("argument")) and (items := tuple(_items(argument))):
            exports = node.text().startswith("pub")
            flat = argument.kind() == "scoped_use_list" and node.text().count("{") == 1 and not exports
            yield Statement(
                *span(node), items, _path(argument.field("path")) if flat else None, exports=exports
            )


def _items(argument: SgNode) -> Iterator[Item]:
    waiting: list[tuple[SgNode, Path]] = [(argument, ())]
    while waiting:
        node, prefix = waiting.pop()
        if node.kind() in ("scoped_use_list", "use_list"):
            inner = prefix + _path(node.field("path"))
            waiting += [(each, inner) for each in reversed(parts(node.field("list") or node))]
            continue
        own = _path(node.field("path") if node.kind() == "use_as_clause" else node)
        if path := prefix if own == ("self",) else prefix + own:
            yield Item(Import.member(path, text_of(node.field("alias"))), *span(node))


def _path(node: SgNode | None) -> Path:
    return tuple(re.findall(r"[\w#]+|\*", text_of(node)))


def _write_import(imported: Import, like: str) -> str:
    keyword = found[0] if (found := re.match(r"pub\b[^;]*?\buse ", like)) else "use "
    return f"{keyword}{'::'.join((*imported.path[:-1], imported.as_listed()))};"


def _binds(node: SgNode) -> Binder | None:
    """What an `impl` or a trait holds is reached through its type, and hides nothing."""
    holder = (body := node.parent()) and body.parent()
    return None if kind_of(holder) in ("impl_item", "trait_item") else _BINDERS[node.kind()]


def _files(importer: str, module: Path) -> list[str]:
    own = (
        dirname(importer)
        if basename(importer) in ("mod.rs", "lib.rs", "main.rs")
        else importer[: -len(".rs")]
    )
    root = importer[: found.end() - 1] if (found := re.match(r"(.*/)?src/", importer)) else dirname(importer)
    start = {"crate": root, "self": own, "super": dirname(own)}.get(module[0])
    if start is None:
        return []
    base = join(start, *module[1:])
    return [f"{base}.rs", *(join(base, name) for name in ("mod.rs", "lib.rs", "main.rs"))]


_BINDERS = {
    **dict.fromkeys(_ITEMS.split(), DEFINITION),
    **dict.fromkeys(("let_declaration", "let_condition"), Binder("pattern", late=True)),
    **dict.fromkeys(("parameter", "for_expression", "match_arm"), Binder("pattern")),
    "closure_parameters": Binder(ALL),
}

RUST = Grammar(
    comments=("line_comment", "block_comment"),
    strings=("string_literal", "raw_string_literal", "char_literal"),
    scopes={
        **dict.fromkeys(("function_item", "function_signature_item", "closure_expression"), "function"),
        **dict.fromkeys(_BLOCKS.split(), "block"),
    },
    outside=lambda tree: (node.field("value") for node in tree.nodes("for_expression")),
    binders=_BINDERS,
    binds=_binds,
    patterns=dict.fromkeys(_PATTERNS.split(), ALL),
    names=("identifier", "type_identifier", "shorthand_field_identifier"),
    labels=lambda tree: tree.nodes("field_identifier"),
    # In a pattern, a name with a capital is a variant or a constant, which the pattern does not declare.
    qualifiers=lambda tree: (each.start() for each in re.finditer(r"\b(?:[A-Z]|\w++(?=::|!))", tree.text)),
    shorthands=("shorthand_field_initializer",),
    builtins=frozenset(_PRELUDE.split()),
    keywords=frozenset(_KEYWORDS.split()),
    read_imports=_read_imports,
    write_import=_write_import,
    is_standard={"std", "core", "alloc"}.__contains__,
    module_name=lambda path: path[-1],
    holds_imports=lambda path: not path[-1][0].isupper(),
    files=_files,
)
