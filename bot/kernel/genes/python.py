"""The edits to Python that a pattern cannot express: decorators, added arguments and added functions."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from ast_grep_py import SgNode

from bot.kernel.rewrite.declared import Unsure
from bot.kernel.syntax import Import, Module, parse, with_import, without_import
from bot.kernel.syntax.editing import is_top
from bot.kernel.syntax.lines import Splice, line_around, spliced
from bot.kernel.syntax.tree import kind_of, parts, span, text_of

_PROTOCOL = ("__await__", "__iter__")
"""These must stay generators, since `await` and `yield from` call them for one."""
_LITERALS = ("none", "true", "false", "integer", "float", "string", "list", "tuple", "dictionary")
_OPENS_FILE = re.compile(r"""\A[ru]?["']|^\s*(?:from \S+ )?import """, re.MULTILINE)
"""A docstring, or a statement that imports something."""


def without_decorator(path: str, text: str, name: str, *, asynchronous: bool) -> str:
    """Remove a decorator. With `asynchronous` its functions become coroutines, or else they keep it."""
    module = parse(path, text)
    decorators = [each for each in _nodes(module, "decorator") if _full_name(module, parts(each)[0]) == name]
    splices: list[Splice] = []
    if asynchronous and decorators:
        splices += _as_coroutines(module, [_function_of(each) for each in decorators])
        decorators = [each for each in decorators if _converts(_function_of(each))]
    splices += [Splice(*line_around(text, *span(each)), "") for each in decorators]
    if not splices:
        return text
    edited = spliced(text, splices)
    for imported in dict.fromkeys(module.imports):
        if module.uses(imported) and not parse(path, edited).uses(imported):
            edited = without_import(parse(path, edited), imported)
    return edited


def with_argument(
    path: str, text: str, functions: Collection[str], name: str, value: str, position: int | None
) -> str:
    """Add `name=value` to the calls that pass it neither by name nor in its place."""
    module, splices = parse(path, text), []
    for call in _nodes(module, "call"):
        function, listed = call.field("function"), call.field("arguments")
        if not (function and listed) or (full := _full_name(module, function)) not in functions:
            continue
        arguments = parts(listed)
        unnamed = [each for each in arguments if each.kind() != "keyword_argument"]
        named = any(text_of(each.field("name")) == name for each in arguments)
        if (
            named
            or any("splat" in each.kind() for each in unnamed)
            or (position and len(unnamed) >= position)
        ):
            continue
        added = f"{name}={_spelt_like(function.text(), full, value)}"
        if not arguments:
            splices.append(Splice(span(listed)[0] + 1, span(listed)[0] + 1, added))
            continue
        start, end = span(arguments[-1])
        margin = text[line_around(text, start, start)[0] : start]
        splices.append(Splice(end, end, f",\n{margin}{added}" if margin.isspace() else f", {added}"))
    return spliced(text, splices)


def defined_name(source: str) -> str | None:
    """The name of the one function or class that follows a snippet's imports."""
    names = re.findall(r"(?m)^(?:def|class) (\w+)", source)
    return names[0] if len(names) == 1 and parse("snippet.py", source).parses else None


def with_definition(path: str, text: str, source: str) -> str:
    """Add a function, and the imports that it needs, if the file uses its name and does not have it."""
    name, module = defined_name(source) or "", parse(path, text)
    return with_function(path, text, source) if name in module.variables.keys() - module.top_names else text


def with_function(path: str, text: str, source: str) -> str:
    module, snippet = parse(path, text), parse("snippet.py", source)
    for imported in (each for each in snippet.imports if not _other_name(module, snippet, each)):
        if imported.head not in module.top_names or _is_package(module, imported.head):
            module = parse(path, with_import(module, imported))
        elif imported not in module.imports:
            raise Unsure(f"{path} has its own {imported.head}")
    return _inserted(module, definition_for(module, source), _opening_end(module, snippet))


def definition_for(module: Module, source: str) -> str:
    """A snippet less its imports, with each imported name spelt as the file spells it."""
    snippet = parse("snippet.py", source)
    splices = [
        Splice(at, at + len(imported.local), other)
        for imported in snippet.imports
        if (other := _other_name(module, snippet, imported))
        for at in snippet.variables.get(imported.head, ())
        if re.match(rf"{re.escape(imported.local)}\b", source[at:])
    ]
    return spliced(source, splices)[max((each.end for each in snippet.statements), default=0) :].strip()


def _other_name(module: Module, snippet: Module, wanted: Import) -> str | None:
    """What the file calls the same import, if the added function can rely on that."""
    start = _opening_end(module, snippet)
    above = [
        item.imported for s in module.statements if s.end <= start and is_top(module, s) for item in s.items
    ]
    usable = (
        each.local
        for each in above
        if each.path == wanted.path
        and each.head not in snippet.variables
        and module.resolve(each.head, start) == each
    )
    return None if wanted in above else next(usable, None)


def _is_package(module: Module, name: str) -> bool:
    return any(each.head == name == each.path[0] and each.form != "member" for each in module.imports)


def _inserted(module: Module, body: str, start: int) -> str:
    """Below `start`, or above the first statement if that is 0."""
    at = start or next((span(each)[0] for each in parts(module.root)), len(module.text))
    rest = module.text[at:]
    blank = len(re.findall(r"^(?:[ \t]*\r?\n)*", rest)[0])
    above, below = "\n\n" if start else "", "\n\n" if rest.strip() else ""
    return spliced(module.text, [Splice(at, at + blank, f"{above}{body}\n{below}")])


def _opening_end(module: Module, snippet: Module) -> int:
    """The end of the opening imports, which a linter wants first, above the snippet's first use."""
    first_use = module.variables.get(defined_name(snippet.text) or "", [len(module.text)])[0]
    opening = takewhile(
        lambda each: span(each)[1] <= first_use and not each.kind().endswith("_definition"),
        parts(module.root),
    )
    ends = [span(each)[1] for each in opening if _OPENS_FILE.search(each.text())]
    return line_around(module.text, ends[-1], ends[-1])[1] if ends else 0


def _function_of(decorator: SgNode) -> SgNode:
    return parts(decorator.parent())[-1]


def _own(function: SgNode, kind: str) -> list[SgNode]:
    """The nodes of one kind in a function, but not in the functions that it defines."""

    def owner(node: SgNode) -> SgNode:
        return next(each for each in node.ancestors() if each.kind() in ("function_definition", "lambda"))

    found = (each for each in function.find_all(kind=kind) if each.is_named())
    return [each for each in found if span(owner(each)) == span(function)]


def _converts(function: SgNode) -> bool:
    """`async def` has no bare yield. Nor does it await what a function returns, as the decorator did."""
    if text_of(function.field("name")) in _PROTOCOL:
        return True
    if yields := _own(function, "yield"):
        return all(map(_delegates, yields))
    values = (value for each in _own(function, "return_statement") for value in parts(each))
    return all(value.kind() in _LITERALS or value.text() == "self" for value in values)


def _delegates(node: SgNode) -> bool:
    return any(child.kind() == "from" for child in node.children())


def _as_coroutines(module: Module, decorated: Sequence[SgNode]) -> Iterator[Splice]:
    spans, names = set(map(span, decorated)), {text_of(each.field("name")) for each in decorated}
    for function in _nodes(module, "function_definition"):
        name, has_it = text_of(function.field("name")), span(function) in spans
        delegations = list(filter(_delegates, _own(function, "yield")))
        calls_one = any(_called(parts(each)[0]) in names for each in delegations)
        if name in _PROTOCOL and (has_it or calls_one or name == "__await__"):
            ends = [span(each)[1] for each in delegations if _called(parts(each)[0]) not in _PROTOCOL]
            yield from (Splice(end, end, ".__await__()") for end in ends)
        elif has_it and _converts(function) and not function.text().startswith("async"):
            yield Splice(span(function)[0], span(function)[0], "async ")
            yield from (splice for each in delegations for splice in _awaiting(each))
        elif calls_one and not has_it:
            raise Unsure(f"{name} is a plain generator, and could no longer yield from a coroutine")


def _awaiting(node: SgNode) -> Iterator[Splice]:
    """`await` binds more tightly than `yield from`."""
    operand = parts(node)[0]
    start, end = span(operand)
    if operand.kind() in ("call", "attribute", "identifier", "subscript", "parenthesized_expression"):
        yield Splice(span(node)[0], start, "await ")
    else:
        yield from (Splice(span(node)[0], start, "await ("), Splice(end, end, ")"))


def _called(node: SgNode) -> str:
    return text_of(node.field("function")).rpartition(".")[2] if kind_of(node) == "call" else ""


def _nodes(module: Module, kind: str) -> list[SgNode]:
    return list(module.tree.nodes(kind)) if module.tree else []


def _full_name(module: Module, node: SgNode) -> str:
    """What a dotted name stands for, given the file's imports."""
    head, *rest = node.text().split(".")
    if not (imported := module.resolve(head, span(node)[0])):
        return ""
    return ".".join((*imported.head_path, *rest))


def _spelt_like(written: str, full: str, value: str) -> str:
    """A value from the function's own module is reached as the function is: `models.CASCADE`."""
    package, member = full.rpartition(".")[0], value.rpartition(".")[2]
    if value != f"{package}.{member}":
        return value
    if "." not in written:
        raise Unsure(f"{written} is imported by name, and {member} is not")
    return f"{written.rpartition('.')[0]}.{member}"
