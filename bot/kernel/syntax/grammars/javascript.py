"""JavaScript and TypeScript, both read by TypeScript's grammar."""

import re
from collections.abc import Iterator
from posixpath import dirname, join, normpath

from ast_grep_py import SgNode

from bot.kernel.syntax.grammars.grammar import ALL, DEFINITION, Binder, Grammar
from bot.kernel.syntax.imports import Import, Item, Path, Statement
from bot.kernel.syntax.tree import Span, SyntaxTree, kind_of, parts, span, text_of

_KEYWORDS = """as async await case class const default delete do else export extends finally for function if
in instanceof let new of return satisfies switch throw try typeof var void while yield"""
_NODE_MODULES = """assert async_hooks buffer child_process cluster crypto dgram dns events fs http http2
https module net os path perf_hooks process querystring readline stream string_decoder timers tls tty url
util v8 vm worker_threads zlib"""
_GLOBALS = """AbortController AbortSignal Array ArrayBuffer BigInt Blob Boolean Buffer DataView Date Error
Event EventTarget Float32Array Float64Array FormData Function Headers Infinity Int8Array Int16Array
Int32Array Intl JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp
Request Response Set String Symbol SyntaxError TextDecoder TextEncoder TypeError URL URLSearchParams
Uint8Array Uint16Array Uint32Array WeakMap WeakRef WeakSet __dirname __filename arguments atob btoa
clearImmediate clearInterval clearTimeout console decodeURI decodeURIComponent document encodeURI
encodeURIComponent exports fetch global globalThis isFinite isNaN module navigator parseFloat parseInt
performance process queueMicrotask require setImmediate setInterval setTimeout structuredClone undefined
window"""
_FUNCTIONS = """function_declaration generator_function_declaration function_expression generator_function
arrow_function method_definition function_signature method_signature function_type"""
_BLOCKS = """statement_block for_statement for_in_statement catch_clause switch_body class_declaration
interface_declaration type_alias_declaration"""
_DEFINITIONS = """function_declaration generator_function_declaration function_expression class_declaration
abstract_class_declaration interface_declaration type_alias_declaration enum_declaration type_parameter
internal_module function_signature"""
_REQUIRE = re.compile(r"""require\(\s*(['"])(?P<module>[^'"\n]+)\1\s*\)(?:\.(?P<member>[\w$]+))?""")
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs")


def _read_imports(tree: SyntaxTree) -> Iterator[Statement]:
    for node in tree.nodes("import_statement", "export_statement"):
        if (source := node.field("source")) and (items := tuple(_items(node, (source.text()[1:-1],)))):
            exports = node.kind() == "export_statement"
            listing = not exports and "{" in node.text() and node.text().split()[1:2] != ["type"]
            yield Statement(
                *span(node), items, items[0].imported.module if listing else None, exports=exports
            )
    for node in tree.nodes("variable_declarator") if "require(" in tree.text else ():
        if statement := _required(node):
            yield statement


def _items(statement: SgNode, module: Path) -> Iterator[Item]:
    waiting = parts(statement)
    for node in waiting:
        if node.kind() in ("import_clause", "named_imports", "export_clause"):
            waiting += parts(node)
        elif node.kind() == "identifier":
            yield Item(Import(module, node.text(), "module", True), *span(node))
        elif node.kind() == "namespace_import":
            yield Item(Import(module, parts(node)[-1].text(), "namespace", True), *span(node))
        elif node.kind().endswith("_specifier"):
            path = (*module, text_of(node.field("name")))
            typed = "type" in (kind_of(node.child(0)), kind_of(statement.child(1)))
            yield Item(Import.member(path, text_of(node.field("alias")), "type" * typed), *span(node))


def _required(declarator: SgNode) -> Statement | None:
    """`x = require("m")`, `x = require("m").y` and `{x, y: z} = require("m")`."""
    target, declaration = declarator.field("name"), declarator.parent()
    if not (target and declaration and (found := _REQUIRE.fullmatch(text_of(declarator.field("value"))))):
        return None
    if kind_of(declaration.parent()) == "export_statement":
        return None
    path, name = tuple(filter(None, found.group("module", "member"))), target.text()
    shared = len(parts(declaration)) > 1
    where = span(declarator if shared else declaration)
    if target.kind() == "identifier":
        whole = Import(path, name, "module", True)
        imported = Import(path, name, "member", name != path[-1]) if found["member"] else whole
        return Statement(*where, (Item(imported, *span(target)),), shared=shared)
    members = [re.fullmatch(r"([\w$]+)(?:\s*:\s*([\w$]+))?", each.text()) for each in parts(target)]
    if target.kind() != "object_pattern" or found["member"] or not members or not all(members):
        return None
    pairs = zip(filter(None, members), parts(target), strict=True)
    items = tuple(Item(Import.member((*path, each[1]), each[2]), *span(node)) for each, node in pairs)
    return Statement(*where, items, path, shared=shared)


def _write_import(imported: Import, like: str) -> str:
    quote = '"' if '"' in like else "'"
    module, end = quote + imported.path[0] + quote, ";" if like.endswith(";") else ""
    pad, member = "" if re.search(r"\{\S", like) else " ", imported.form == "member"
    if "require(" in like:
        keyword = found[0] if (found := re.match(r"(const|let|var) ", like)) else ""
        if member and re.search(r"\)\.[\w$]+;?$", like):
            return f"{keyword}{imported.local} = require({module}).{imported.path[-1]}{end}"
        target = f"{{{pad}{imported.as_listed(like)}{pad}}}" if member else imported.local
        return f"{keyword}{target} = require({module}){end}"
    keyword = ("export" if like.startswith("export") else "import") + " type" * (imported.modifier == "type")
    whole = "* as " * (imported.form == "namespace") + imported.local
    clause = f"{{{pad}{imported.as_listed(keyword)}{pad}}}" if member else whole
    return f"{keyword} {clause} from {module}{end}"


def _binds(node: SgNode) -> Binder | None:
    if node.kind() == "variable_declarator":
        return Binder(hoisted=kind_of(node.parent()) == "variable_declaration")
    if node.kind() == "for_in_statement":
        return Binder("left", hoisted=keyword == "var") if (keyword := text_of(node.field("kind"))) else None
    return _BINDERS[node.kind()]


def _embedded(tree: SyntaxTree) -> Iterator[tuple[SgNode, Span]]:
    for node in tree.nodes("template_substitution"):
        if string := node.parent():
            yield string, (span(node)[0] + len("$"), span(node)[1])


def _labels(tree: SyntaxTree) -> Iterator[SgNode | None]:
    yield from tree.nodes("property_identifier", "statement_identifier")
    yield from (node.field("alias") for node in tree.nodes("export_specifier"))
    tags = tree.nodes("jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element")
    names = (tag.field("name") for tag in tags)
    yield from (name for name in names if kind_of(name) == "identifier" and text_of(name).islower())


def _exported(tree: SyntaxTree) -> Iterator[str]:
    return (node.text() for node in tree.nodes("export_specifier") if not node.field("alias"))


def _files(importer: str, module: Path) -> list[str]:
    if len(module) > 1 or not module[0].startswith("."):
        return []
    base = normpath(join(dirname(importer), module[0]))
    stems = (base.removesuffix(".js"), normpath(f"{base}/index"))
    return [base, *(stem + suffix for stem in stems for suffix in _SUFFIXES)]


def _module_name(path: Path) -> str:
    first, *rest = re.findall(r"[A-Za-z0-9$]+", re.split("[/:]", path[0])[-1]) or ["module"]
    return str(first + "".join(word.title() for word in rest))


_BINDERS = {
    **dict.fromkeys(_DEFINITIONS.split(), DEFINITION),
    **dict.fromkeys(("required_parameter", "optional_parameter"), Binder("pattern")),
    **dict.fromkeys(("arrow_function", "catch_clause"), Binder("parameter")),
    **dict.fromkeys(("variable_declarator", "for_in_statement"), Binder()),
    "import_require_clause": Binder(ALL),
}

JAVASCRIPT = Grammar(
    comments=("comment", "hash_bang_line"),
    strings=("string", "template_string", "regex", "jsx_text"),
    embedded=_embedded,
    scopes={**dict.fromkeys(_FUNCTIONS.split(), "function"), **dict.fromkeys(_BLOCKS.split(), "block")},
    binders=_BINDERS,
    binds=_binds,
    patterns={
        **dict.fromkeys(("object_pattern", "array_pattern", "rest_pattern"), ALL),
        **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), "left"),
        "pair_pattern": "value",
    },
    names=("identifier", "type_identifier", "shorthand_property_identifier_pattern"),
    labels=_labels,
    shorthands=("shorthand_property_identifier",),
    builtins=frozenset(_GLOBALS.split()),
    keywords=frozenset(_KEYWORDS.split()),
    exported=_exported,
    read_imports=_read_imports,
    write_import=_write_import,
    is_standard=lambda module: module.startswith("node:") or module.split("/")[0] in _NODE_MODULES.split(),
    module_name=_module_name,
    holds_imports=lambda path: len(path) == 1,
    files=_files,
)
