"""Patterns over tokens, with holes for balanced expressions."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Literal

from bot.kernel.rewrite.source import CONSTANTS, DEFINERS, Source
from bot.kernel.syntax.imports import Path
from bot.kernel.syntax.languages import DOTS
from bot.kernel.syntax.tree import Span

LONGEST_HOLE = 400


@dataclass(frozen=True)
class Part:
    kind: Literal["token", "root", "hole", "arguments"]
    """A `hole` takes one expression, and `arguments` any number of them."""
    value: str
    text: str = field(default="", compare=False)
    gap: str = field(default="", compare=False)
    """The space before it."""
    kept: int | None = field(default=None, compare=False)
    """In a template, the part of the pattern that it carries over."""

    @property
    def is_hole(self) -> bool:
        return self.kind in ("hole", "arguments")


Pattern = tuple[Part, ...]
Match = tuple[Span, ...]
"""The tokens that each part took."""


def show(pattern: Pattern) -> str:
    texts = (f"${part.value}" if part.is_hole else part.text for part in pattern)
    shown = "".join(part.gap + text for part, text in zip(pattern, texts, strict=True))
    return ("$x" if pattern and pattern[0].value in DOTS else "") + " ".join(shown.split())


def dotted(parts: Sequence[Part]) -> Path:
    """The imported name that `parts` begin with."""
    if not parts or parts[0].kind != "root":
        return ()
    path = [parts[0].value]
    for dot, name in zip(parts[1::2], parts[2::2], strict=False):
        if dot.value not in DOTS or name.is_hole or not name.value.isidentifier():
            break
        path.append(name.value)
    return tuple(path)


def spelled(path: Path, dot: str) -> Pattern:
    """The pattern of one full name."""
    rest = (Part("token", word, word) for name in path[1:] for word in (dot, name))
    return (Part("root", path[0], path[0]), *rest)


def carrying(pattern: Pattern, template: Pattern) -> Pattern:
    """The template, with each part that it shares with the pattern marked as carried over."""
    blocks = SequenceMatcher(None, pattern, template, autojunk=False).get_matching_blocks()
    kept = {new + i: old + i for old, new, size in blocks for i in range(size)}
    marked = (
        replace(part, kept=pattern.index(part) if part.is_hole else kept.get(at))
        for at, part in enumerate(template)
    )
    return with_new_roles(pattern, tuple(marked))


def with_new_roles(pattern: Pattern, template: Pattern) -> Pattern:
    """An attribute that becomes a bare name is a new name, and not one that is carried over."""
    return tuple(
        replace(part, kept=None)
        if part.kind == "token" and part.kept and pattern[part.kept - 1].value in DOTS and left not in DOTS
        else part
        for left, part in zip(["", *(part.value for part in template)], template, strict=False)
    )


def free_names(template: Pattern) -> set[str]:
    """The bare words that a template brings in, and does not itself declare."""
    values = ["", *(part.value if part.kind == "token" else "" for part in template), ""]
    names = [
        (left, part.value, right)
        for left, part, right in zip(values, template, values[2:], strict=False)
        if part.kind == "token" and part.kept is None and part.value.isidentifier() and left not in DOTS
    ]
    bound = {name for left, name, right in names if left in DEFINERS or right in ("=", ":=", "=>")}
    keys = {name for left, name, right in names if right == ":" and left in ("{", ",", "lambda")}
    return {name for _, name, _ in names} - bound - keys - CONSTANTS


def matches(
    pattern: Pattern, source: Source, carried: Collection[int | None] = (), within: Span | None = None
) -> Iterator[Match]:
    """Every place where `pattern` stands. A pattern needs a token among its first two parts.

    A bare name among the `carried` parts stays as it is, so it may also be one that the file imports.
    """
    pattern = tuple(replace(part, kept=at if at in carried else None) for at, part in enumerate(pattern))
    lead = int(bool(pattern) and pattern[0].is_hole)
    if len(pattern) <= lead or pattern[lead].is_hole:
        return
    places = source.places.get(pattern[lead].value, [])
    if within:
        places = places[bisect_left(places, within[0]) : bisect_left(places, within[1])]
    for at in dict.fromkeys(each if source.written(each) else source.root_of(each) or 0 for each in places):
        start = source.chain_start(at) if lead else at
        if (lead and start == at) or not _may_begin(pattern, source, start):
            continue
        rest = _from(pattern, lead, source, at, ((start, at),) if lead else ())
        if rest and all(source.written(edge) for edge in (start, rest[-1][1])):
            yield rest


def _may_begin(pattern: Pattern, source: Source, at: int) -> bool:
    """A bare name is not an attribute, a definition or a keyword argument of the same spelling."""
    if not source.language.code or source.tokens[at].kind != "name" or pattern[0].is_hole:
        return True
    is_key = len(pattern) > 1 and pattern[1].value in ("=", ":")
    assigned = source.is_key(at) or source.value(at + 1) == "="
    if len(pattern) == 1 and source.module.grammar and pattern[0].value not in source.keywords:
        return source.is_variable(at) and not assigned and source.value(at - 1) not in DEFINERS
    return source.value(at - 1) not in DOTS | (DEFINERS - {"as", "for"}) and (is_key or not assigned)


def _from(pattern: Pattern, index: int, source: Source, at: int, taken: Match) -> Match | None:
    while index < len(pattern) and not (part := pattern[index]).is_hole:
        end = at + 1
        if part.value == "," and _is_idle(pattern, index, source, at, taken):
            end = at
        elif part.kind == "token" and part.kept is not None and _is_member(source, at, part.value):
            end = at + 2 * len(source.origin[at].path) - 1
        elif at >= len(source.tokens) or source.tokens[at].key != (part.kind == "root", part.value):
            return None
        if index and not source.language.code and source.starts_line(at) != ("\n" in part.gap):
            return None
        taken, at, index = (*taken, (at, end)), end, index + 1
    if index == len(pattern):
        return taken
    twin = pattern.index(pattern[index])
    for end in _ends(pattern, index, source, at):
        agrees = twin == index or source.raw(at, end) == source.raw(*taken[twin])
        if agrees and (found := _from(pattern, index + 1, source, end, (*taken, (at, end)))):
            return found
    return None


def _is_idle(pattern: Pattern, comma: int, source: Source, at: int, taken: Match) -> bool:
    """Whether this comma of the pattern stands beside a hole that takes no arguments."""
    after_none = comma > 0 and pattern[comma - 1].kind == "arguments" and not range(*taken[-1])
    before_none = comma + 1 < len(pattern) and pattern[comma + 1].kind == "arguments" and source.closes(at)
    return after_none or before_none


def _is_member(source: Source, at: int, name: str) -> bool:
    origin = source.origin.get(at)
    return origin is not None and origin.form == "member" and origin.path[-1] == name


def _may_fill(hole: Part, source: Source, at: int) -> bool:
    if source.language.code:
        return not source.is_key(at) and source.value(at) not in ("*", "**", "...", ",")
    return source.starts_line(at) == ("\n" in hole.gap)


def _ends(pattern: Pattern, index: int, source: Source, at: int) -> Iterator[int]:
    """Where a hole that starts here may stop, nearest first."""
    code = source.language.code
    if pattern[index].kind == "arguments":
        yield at
        opener = source.parent[at] if not source.closes(at) else -1
        yield from (end for _, end in source.arguments(opener) if end > at) if opener >= 0 else ()
    elif source.closes(at) or not _may_fill(pattern[index], source, at):
        return
    elif index == len(pattern) - 1:
        whole = not code or pattern[index - 1].value in ("=", ":")
        yield source.item_end(at) if whole else source.chain_end(at)
    else:
        end = source.after(at)
        while not source.ends_item(end) and end - at < LONGEST_HOLE:
            if source.written(end):
                yield end
            end = source.after(end)
        yield end
