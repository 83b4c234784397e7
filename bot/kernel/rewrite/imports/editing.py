"""Adds, moves, splits and drops imports, and leaves the rest of each statement as it was written."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.imports import DIALECTS, Import, Item, Statement, listed
from bot.kernel.syntax.lines import Splice, indent_of, line_around, spliced
from bot.kernel.syntax.lists import insertion, removal, sorted_place

Located = tuple[Statement, Item]


def with_import(source: Source, new: Import, old: Import | None = None) -> str:
    """The text with `new` imported, near `old` if it comes of that one."""
    return spliced(source.text, _adding(source, new, next(_located(source, old), None)))


def with_import_replaced(source: Source, old: Import, new: Import) -> str:
    """Replaces the first import of `old`."""
    statement, item = place = next(_located(source, old))
    like = source.text[statement.start : statement.end]
    if any(_in_scope(source, other, statement) for other, _ in _located(source, new)):
        splices = _dropping(source, *place)
    elif new.form == old.form == "member" and new.module == old.module == statement.lists:
        splices = [Splice(item.start, item.end, listed(new, like))]
    elif len(statement.items) > 1 or _joinable(source, new, statement) or not _stays(source, statement, new):
        splices = _dropping(source, *place) + _adding(source, new, place)
    else:
        splices = [Splice(statement.start, statement.end, _restated(source, statement, new))]
    return spliced(source.text, splices)


def with_modules_replaced(source: Source, moves: Mapping[Import, Import]) -> str:
    """A Python statement whose members all move to one module keeps its place and its layout."""
    splices = []
    for statement in source.statements if source.language.name == "python" else ():
        old = [item.imported for item in statement.items]
        if len(old) < 2 or not statement.lists or (first := moves.get(old[0])) is None:
            continue
        together = all(moves.get(each) == replace(each, path=(*first.module, each.path[-1])) for each in old)
        if together and _stays(source, statement, first) and not _joinable(source, first, statement):
            name = ".".join(statement.lists)
            at = source.text.index(name, statement.start + len("from"))
            splices.append(Splice(at, at + len(name), ".".join(first.module)))
    return spliced(source.text, splices)


def without_import(source: Source, old: Import) -> str:
    return spliced(source.text, _dropping(source, *next(_located(source, old))))


def _located(source: Source, imported: Import | None) -> Iterator[Located]:
    return ((each, item) for each in source.statements for item in each.items if item.imported == imported)


def _margin(source: Source, statement: Statement) -> str:
    return indent_of(
        source.text[line_around(source.text, statement.start, statement.start)[0] : statement.start]
    )


def _in_scope(source: Source, statement: Statement, user: Statement | None) -> bool:
    """Whether `statement` holds where `user` stands: it is at the top level, or next to it."""
    if source.is_top(statement) or user is None:
        return source.is_top(statement)
    between = source.text[min(statement.end, user.end) : max(statement.start, user.start)]
    return between.count("\n") <= 1


def _joinable(source: Source, new: Import, near: Statement | None) -> Statement | None:
    lists = (each for each in source.statements if each.lists == new.module and each.items)
    return (
        next((each for each in lists if _in_scope(source, each, near)), None)
        if new.form == "member"
        else None
    )


def _stays(source: Source, statement: Statement, new: Import) -> bool:
    """A statement is rewritten where it stands, unless that spoils an order which a formatter may check."""
    if source.language.name == "python" and source.is_top(statement):
        return not _spoils_order(source, statement, new)
    return source.language.name != "go" or source.text.startswith("import", statement.start)


def _spoils_order(source: Source, statement: Statement, new: Import) -> bool:
    """Whether its block of imports is sorted, and `new` belongs elsewhere in that block."""
    top = [each for each in source.statements if each.items and source.is_top(each)]
    blocks = [top[:1]]
    for above, below in pairwise(top):
        if source.text.count("\n", above.end, below.start) > 1:
            blocks.append([])
        blocks[-1].append(below)
    block = next(each for each in blocks if statement in each)
    before = [each.items[0].imported for each in block]
    after = [new if each == statement else each.items[0].imported for each in block]
    groups = {DIALECTS[source.language.name].standard(each.path[0]) for each in after}
    return len(groups) == 1 and _is_sorted(source, before) and not _is_sorted(source, after)


def _is_sorted(source: Source, block: list[Import]) -> bool:
    return block == sorted(block, key=lambda each: _order(source, each))


def _restated(source: Source, statement: Statement, new: Import) -> str:
    return DIALECTS[source.language.name].write(new, source.text[statement.start : statement.end])


def _dropping(source: Source, statement: Statement, item: Item) -> list[Splice]:
    others = [each.imported for each in statement.items if each != item]
    if len(others) == 1 and others[0].form != "member" and item.imported.form == "member":
        return [Splice(statement.start, statement.end, _restated(source, statement, others[0]))]
    if others:
        return [removal(source.text, item.start, item.end)]
    start, end = line_around(source.text, statement.start, statement.end)
    if source.text[statement.end : end].lstrip().startswith(";"):
        return []
    above, below = source.text[:start], source.text[end:]
    if not above.strip():
        end += len(below) - len(below.lstrip("\r\n"))
    elif above.endswith(("\n\n", "\n\r\n")) and below.startswith(("\n", "\r\n", ")")):
        start -= 2 if above.endswith("\r\n") else 1
    return [Splice(start, end, "")]


def _adding(source: Source, new: Import, origin: Located | None) -> list[Splice]:
    text, near = source.text, origin[0] if origin else None
    if joined := _joinable(source, new, near):
        members = [item for item in joined.items if item.imported.form == "member"]
        place = sorted_place([item.imported.path[-1] for item in members], new.path[-1])
        entry = listed(new, text[joined.start : joined.end])
        return [insertion(text, [(item.start, item.end) for item in members], place, entry)]
    if near and (not source.is_top(near) or near.items[0].imported.path[0] == new.path[0]):
        peers: Collection[Statement] = [near]
        if source.is_top(near) and source.language.name == "python":
            kin = [each for each in _peers(source, new) if each.items[0].imported.path[0] == new.path[0]]
            peers = kin or peers
    else:
        peers = _peers(source, new)
    if not peers:
        return [_first_import(source, new)]
    earlier = [each for each in peers if _order(source, each.items[0].imported) <= _order(source, new)]
    if source.language.name == "javascript" and near:
        earlier = [near]
    neighbour = earlier[-1] if earlier else next(iter(peers))
    at = line_around(text, neighbour.start, neighbour.end)[bool(earlier)]
    return [Splice(at, at, f"{_margin(source, neighbour)}{_restated(source, neighbour, new)}\n")]


def _peers(source: Source, new: Import) -> list[Statement]:
    """The opening imports of the same group: the standard library's, or the others."""
    standard = DIALECTS[source.language.name].standard
    top = [each for each in source.statements if each.items and source.is_top(each)]
    code = next((token.start for token in source.tokens if token.value in ("def", "class")), len(source.text))
    top = [each for each in top if each.start < code]
    group = [each for each in top if standard(each.items[0].imported.path[0]) == standard(new.path[0])]
    return group or top


def _order(source: Source, imported: Import) -> tuple[int, bool, list[str]]:
    root = imported.path[0]
    rank = 0 if root == "__future__" else 2 if root.startswith(".") else 1
    later = source.language.name == "python" and imported.form == "member"
    return rank, later, [name.lower() for name in imported.module]


def _first_import(source: Source, new: Import) -> Splice:
    """Below a docstring, a directive or a package clause, and above the comments of the first definition."""
    text, name = source.text, source.language.name
    opening = source.tokens[:1] and (source.tokens[0].kind == "string" or source.value(0) == "package")
    like = "const x = require('x');" if name == "javascript" and "exports" in source.places else ""
    statement = DIALECTS[name].write(new, like)
    if opening:
        at = line_around(text, source.tokens[0].start, source.tokens[0].end)[1]
        return Splice(at, at, f"\n{statement}\n")
    first = source.tokens[0].start if source.tokens else len(text)
    header = [end for _, end in source.comments if end < first and text[end:first].count("\n") > 1]
    header = header or [end for start, end in source.comments[:1] if text.startswith("#!", start)]
    at = line_around(text, header[-1], header[-1])[1] if header else line_around(text, 0, 0)[0]
    spacing = "\n\n" if name == "python" and source.value(0) in ("def", "class", "@", "async") else "\n"
    return Splice(at, at, f"{statement}\n" + ("" if text.startswith(("\n", "\r\n"), at) else spacing))
