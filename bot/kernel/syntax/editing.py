"""Adds, moves, splits and drops imports, and leaves the rest of each statement as it was written."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from textwrap import indent

from bot.kernel.errors import EvoError
from bot.kernel.syntax.grammars.grammar import Grammar
from bot.kernel.syntax.imports import STAR, Import, Item, Statement
from bot.kernel.syntax.lines import Splice, indent_of, line_around, spliced
from bot.kernel.syntax.lists import insertion, removal, sorted_place, stands_alone
from bot.kernel.syntax.module import Module
from bot.kernel.syntax.tree import Span, parts, span

Located = tuple[Statement, Item]


def with_import(module: Module, new: Import, old: Import | None = None) -> str:
    """The text with `new` imported: for the whole file, or beside `old` if it takes over from that."""
    origin = next(_located(module, old), None)
    if any(_in_scope(module, each, origin and origin[0]) for each, _ in _located(module, new)):
        return module.text
    return spliced(module.text, _adding(module, new, origin))


def with_import_replaced(module: Module, old: Import, new: Import, at: int = 0) -> str:
    """Replaces the first import of `old` from this offset on."""
    statement, item = place = next(each for each in _located(module, old) if each[0].end > at)
    like = module.text[statement.start : statement.end]
    if any(_in_scope(module, other, statement) for other, _ in _located(module, new)):
        splices = _dropping(module, *place)
    elif new.form == old.form == "member" and new.module == old.module and _is_listed(module, *place):
        splices = [Splice(item.start, item.end, new.as_listed(like))]
    elif len(statement.items) > 1 or _joinable(module, new, statement) or not _stays(module, statement, new):
        above, beside = _comments_of(module, *place)
        splices = _dropping(module, *place) + [Splice(start, end, "") for start, end in above]
        lines = "".join(module.text[start:end].lstrip() for start, end in above)
        splices += _adding(module, new, place, (lines, beside))
    else:
        splices = [_restating(module, statement, item, new)]
    return spliced(module.text, splices)


def with_modules_replaced(module: Module, moves: Mapping[Import, Import]) -> str:
    """A statement whose members all move to one module keeps its place and its layout."""
    splices = []
    for statement in module.statements:
        old = [item.imported for item in statement.items]
        if not statement.lists or (first := moves.get(old[0])) is None or first.form != "member":
            continue
        written = module.text[statement.start : statement.end]
        together = all(moves.get(each) == replace(each, path=(*first.module, each.path[-1])) for each in old)
        if not together or (len(old) == 1 and "\n" not in written) or _joinable(module, first, statement):
            continue
        name = module.language.dot.join(statement.lists)
        found = re.search(
            rf"""(?<=["']){re.escape(name)}(?=["'])|(?<= ){re.escape(name)}(?= import|::)""", written
        )
        if found and _stays(module, statement, first):
            start, end = (statement.start + at for at in found.span())
            splices.append(Splice(start, end, module.language.dot.join(first.module)))
    return spliced(module.text, splices)


def without_import(module: Module, old: Import, at: int = 0) -> str:
    """The text without the first import of `old` from this offset on."""
    place = next((each for each in _located(module, old) if each[0].end > at), None)
    if place is None:
        return module.text
    statement = place[0]
    if len(statement.items) == 1 and _fills_block(module, statement):
        return spliced(module.text, [Splice(statement.start, statement.end, "pass")])
    return spliced(module.text, _dropping(module, *place))


def is_top(module: Module, statement: Statement) -> bool:
    """Whether it holds for the whole file, whatever happens."""
    return not statement.guarded and bool(module.scopes and not module.scopes.around(statement.start).parent)


def _grammar(module: Module) -> Grammar:
    if module.grammar is None:
        raise EvoError(f"Evo cannot write imports in {module.language.name} files")
    return module.grammar


def _located(module: Module, imported: Import | None) -> Iterator[Located]:
    return ((each, item) for each in module.statements for item in each.items if item.imported == imported)


def _is_listed(module: Module, statement: Statement, item: Item) -> bool:
    """Whether the item's text is its bare name, so that another member can take its place."""
    written = module.text[item.start : item.end].split()
    whole = statement.lists or len(statement.items) > 1 or statement.exports
    return bool(whole) and item.imported.path[-1] in (word.rstrip(":") for word in written[:2])


def _fills_block(module: Module, statement: Statement) -> bool:
    blocks = module.tree.nodes("block") if module.tree and module.language.name == "python" else ()
    return any(len(inner := parts(each)) == 1 and span(inner[0])[0] == statement.start for each in blocks)


def _comments_of(module: Module, statement: Statement, item: Item) -> tuple[list[Span], str]:
    """The lines of comment above an item that has a line to itself, and the comment that ends that line."""
    text = module.text
    start, end = (item.start, item.end) if len(statement.items) > 1 else (statement.start, statement.end)
    if not stands_alone(text, start, end):
        return [], ""
    first, last = line_around(text, start, end)
    above: list[Span] = []
    for comment in reversed([each for each in module.comments if statement.start < each[0] < start]):
        line = line_around(text, *comment)
        if line[1] != first or text[line[0] : comment[0]].strip():
            break
        above, first = [line, *above], line[0]
    return above, text[end:last].lstrip(",;").rstrip()


def _margin(module: Module, statement: Statement) -> str:
    return indent_of(
        module.text[line_around(module.text, statement.start, statement.start)[0] : statement.start]
    )


def _in_scope(module: Module, statement: Statement, user: Statement | None) -> bool:
    """Whether `statement` holds where `user` stands: it is at the top level, or next to it."""
    if user is None or statement.exports != user.exports:
        return user is None and is_top(module, statement) and not statement.exports
    between = module.text[min(statement.end, user.end) : max(statement.start, user.start)]
    beside = between.count("\n") <= 1 and not between.strip()
    return beside or (is_top(module, statement) and not user.guarded)


def _joinable(module: Module, new: Import, near: Statement | None) -> Statement | None:
    if new.form != "member" or new.local == STAR:
        return None
    lists = (each for each in module.statements if each.lists == new.module)
    members = (each for each in lists if any(item.imported.form == "member" for item in each.items))
    return next((each for each in members if _in_scope(module, each, near)), None)


def _stays(module: Module, statement: Statement, new: Import) -> bool:
    """A statement is rewritten where it stands, unless that spoils an order which a formatter may check."""
    if module.language.name in ("python", "java") and is_top(module, statement):
        return not (_has_own_line(module, statement) and _spoils_order(module, statement, new))
    return module.language.name != "go" or module.text.startswith("import", statement.start)


def _has_own_line(module: Module, statement: Statement) -> bool:
    return not statement.shared and stands_alone(module.text, statement.start, statement.end)


def _spoils_order(module: Module, statement: Statement, new: Import) -> bool:
    """Whether its block of imports is sorted, and `new` belongs elsewhere in that block."""
    top = [each for each in module.statements if is_top(module, each)]
    blocks = [top[:1]]
    for above, below in pairwise(top):
        if module.text.count("\n", above.end, below.start) > 1:
            blocks.append([])
        blocks[-1].append(below)
    block = next(each for each in blocks if statement in each)
    before = [each.items[0].imported for each in block]
    after = [new if each == statement else each.items[0].imported for each in block]
    groups = {_grammar(module).is_standard(each.path[0]) for each in after}
    return len(groups) == 1 and _is_sorted(module, before) and not _is_sorted(module, after)


def _is_sorted(module: Module, block: list[Import]) -> bool:
    return block == sorted(block, key=lambda each: _order(module, each))


def _restated(module: Module, like: Statement, new: Import) -> str:
    return _grammar(module).write_import(new, module.text[like.start : like.end])


def _restating(module: Module, statement: Statement, item: Item, new: Import) -> Splice:
    """Writes a statement of one item anew. Comments inside it go to its end."""
    inside = [module.text[a:b] for a, b in module.comments if statement.start < a < statement.end]
    return Splice(statement.start, statement.end, "  ".join([_restated(module, statement, new), *inside]))


def _dropping(module: Module, statement: Statement, item: Item) -> list[Splice]:
    text = module.text
    others = [each.imported for each in statement.items if each != item]
    if len(others) == 1 and others[0].form != "member" and item.imported.form == "member":
        return [Splice(statement.start, statement.end, _restated(module, statement, others[0]))]
    if others:
        return [removal(text, item.start, item.end)]
    if statement.shared:
        following = re.compile(r"\s*,\s*").match(text, statement.end)
        start = statement.start if following else text.rindex(",", 0, statement.start)
        return [Splice(start, following.end() if following else statement.end, "")]
    if not _has_own_line(module, statement):
        following = re.compile(r"[ \t]*;?[ \t]*").match(text, statement.end)
        return [Splice(statement.start, following.end() if following else statement.end, "")]
    start, end = line_around(text, statement.start, statement.end)
    above, below = text[:start], text[end:]
    if not above.strip():
        end += len(below) - len(below.lstrip("\r\n"))
    elif above.endswith(("\n\n", "\n\r\n")) and below.startswith(("\n", "\r\n", ")")):
        start -= 2 if above.endswith("\r\n") else 1
    return [Splice(start, end, "")]


def _adding(
    module: Module, new: Import, origin: Located | None, comments: tuple[str, str] = ("", "")
) -> list[Splice]:
    """`comments` go above the new statement, and at the end of its line."""
    text, near = module.text, origin[0] if origin else None
    if not any(comments) and (joined := _joinable(module, new, near)):
        members = [item for item in joined.items if item.imported.form == "member"]
        place = sorted_place([item.imported.path[-1] for item in members], new.path[-1])
        entry = new.as_listed(text[joined.start : joined.end])
        return [insertion(text, [(item.start, item.end) for item in members], place, entry)]
    if near and not _has_own_line(module, near):
        joiner = ", " if near.shared else " " if text.endswith(";", 0, near.end) else "; "
        return [Splice(near.end, near.end, joiner + _restated(module, near, new))]
    if not (peers := _neighbours(module, new, near)):
        return [_first_import(module, new)]
    earlier = [each for each in peers if _order(module, each.items[0].imported) <= _order(module, new)]
    if module.language.name == "javascript" and near:
        earlier = [near]
    neighbour = earlier[-1] if earlier else peers[0]
    at = line_around(text, neighbour.start, neighbour.end)[bool(earlier)]
    lines = f"{comments[0]}{_restated(module, neighbour, new)}{comments[1]}\n"
    return [Splice(at, at, indent(lines, _margin(module, neighbour)))]


def _neighbours(module: Module, new: Import, near: Statement | None) -> list[Statement]:
    """The statements among which `new` belongs."""
    peers = _peers(module, new)
    if near is None:
        return peers
    if not is_top(module, near) or near.exports or near not in _opening(module):
        return [near]
    if near.items[0].imported.path[0] != new.path[0]:
        return peers
    kin = [each for each in peers if each.items[0].imported.path[0] == new.path[0]]
    return kin if kin and module.language.name in ("python", "java") else [near]


def _opening(module: Module) -> list[Statement]:
    """The imports above the file's first function or class."""
    definitions = module.tree.nodes("function_definition", "class_definition") if module.tree else ()
    code = min((span(node)[0] for node in definitions), default=len(module.text))
    top = (each for each in module.statements if is_top(module, each) and not each.exports)
    return [each for each in top if each.start < code and _has_own_line(module, each)]


def _peers(module: Module, new: Import) -> list[Statement]:
    """The opening imports of the same group, the standard library's or the others, that precede its use."""
    is_standard, opening = _grammar(module).is_standard, _opening(module)
    first_use = min(module.variables.get(new.head, ()), default=len(module.text))
    opening = [each for each in opening if each.start < first_use]
    group = [e for e in opening if is_standard(e.items[0].imported.path[0]) == is_standard(new.path[0])]
    return group or opening


def _order(module: Module, imported: Import) -> tuple[int, bool, list[str]]:
    root = imported.path[0]
    rank = 0 if root == "__future__" else 2 if root.startswith(".") else 1
    if module.language.name == "java":
        return imported.modifier != "static", False, list(imported.path)
    later = module.language.name == "python" and imported.form == "member"
    return rank, later, [name.lower() for name in imported.module]


def _first_import(module: Module, new: Import) -> Splice:
    """Below a docstring, a directive or a package clause, and above the comments of the first definition."""
    text, name = module.text, module.language.name
    like = "const x = require('x');" if name == "javascript" and _is_commonjs(module) else ""
    statement, nodes = _grammar(module).write_import(new, like), parts(module.root)
    preamble = None
    for node in nodes:
        alone = node.kind() == "expression_statement" and [each.kind() for each in parts(node)] == ["string"]
        if not (alone or node.kind().startswith(("package_", "inner_attribute", "future_import"))):
            break
        preamble = node
    if preamble:
        at = line_around(text, *span(preamble))[1]
        return Splice(at, at, f"\n{statement}\n")
    first = next((start for kind, start, _ in module.tokens if kind != "comment"), len(text))
    above = [(start, end) for start, end in module.comments if end <= first]
    header = [end for _, end in above if text.count("\n", end, first) > 1 and _ends_paragraph(text, end)]
    header = header or [end for start, end in above if _PREAMBLE.match(text, start)]
    at = line_around(text, header[-1], header[-1])[1] if header else line_around(text, 0, 0)[0]
    spacing = (
        "\n\n" if name == "python" and text.startswith(("def ", "class ", "@", "async "), first) else "\n"
    )
    return Splice(at, at, f"{statement}\n" + ("" if text.startswith(("\n", "\r\n"), at) else spacing))


_PREAMBLE = re.compile(r"#!|//!|#.*coding[:=]")
"""Comments that must stay on top."""


def _ends_paragraph(text: str, end: int) -> bool:
    return text.startswith(("\n\n", "\r\n\r\n"), end)


def _is_commonjs(module: Module) -> bool:
    return "export" not in module.variables and bool(re.search(r"\bexports\b|\brequire\(", module.text))
