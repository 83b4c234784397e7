"""A rule that turns one run of tokens into another."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from bot.kernel.rewrite.clues import is_distinctive, is_version
from bot.kernel.rewrite.imports.naming import spell
from bot.kernel.rewrite.pattern import Match, Part, Pattern, dotted, matches, show
from bot.kernel.rewrite.rules.outline import Outline
from bot.kernel.rewrite.rules.site import Site
from bot.kernel.rewrite.source import DOTS, Source
from bot.kernel.syntax.imports import Import, Path
from bot.kernel.syntax.languages import PAIRS, PLAIN
from bot.kernel.syntax.lines import Splice
from bot.kernel.syntax.lists import Span, removal

Zone = Literal["code", "string", "comment"]
Moves = Mapping[Import, Import]
"""The imports of a file that are about to be replaced."""

_LOOSE_BEFORE = {"", "(", "[", "{", ",", "=", ":", ":=", "=>", "return", ";"}
_LOOSE_AFTER = {"", ")", "]", "}", ",", ":", ";"}


@dataclass(frozen=True)
class Rewrite:
    language: str
    pattern: Pattern
    template: Pattern
    zone: Zone = "code"
    imports: tuple[Import, ...] = field(default=(), compare=False)
    """How the teacher imported what the template names."""
    kind: Literal["rewrite"] = "rewrite"

    def __str__(self) -> str:
        outcome = f"becomes {show(self.template)}" if self.template else "is removed"
        return f"{show(self.pattern)} {outcome}" + ("" if self.zone == "code" else f" in a {self.zone}")

    @property
    def word(self) -> str:
        """Text that a file must hold for the rule to apply there."""
        words: list[str] = [
            word for part in self.pattern if not part.is_hole for word in re.findall(r"\w+", part.value)
        ]
        gone = [word for word in words if all(word != part.value for part in self.template)]
        return max(gone or words or [self.pattern[0].value], key=len)

    @property
    def move(self) -> tuple[Path, Path] | None:
        """The old and the new name, if all that it does is replace one imported name with another."""
        old, new = dotted(self.pattern), dotted(self.template)
        whole = len(self.pattern) == 2 * len(old) - 1 and len(self.template) == 2 * len(new) - 1
        return (old, new) if whole else None

    def taught(self, path: Path) -> Import | None:
        alike = [each for each in self.imports if path[: len(each.head_path)] == each.head_path]
        return max(alike, key=lambda each: len(each.path), default=None)

    def sites(self, source: Source, moves: Moves) -> Iterator[Site]:
        if self.zone == "code":
            yield from self._sites(source, moves)
            return
        strings = [(token.start, token.end) for token in source.tokens if token.kind == "string"]
        for start, end in strings if self.zone == "string" else source.comments:
            if self.word in (text := source.text[start:end]):
                above = source.text.count("\n", 0, start)
                for site in self._sites(Source(text, PLAIN), {}):
                    splice = Splice(site.splice.start + start, site.splice.end + start, site.splice.text)
                    yield Site(splice, range(site.lines.start + above, site.lines.stop + above))

    def _sites(self, source: Source, moves: Moves) -> Iterator[Site]:
        carried = {part.kept for part in self.template}
        found = list(matches(self.pattern, source, carried))
        # What only adds text would otherwise match its own result.
        grows = found and carried >= set(range(len(self.pattern)))
        results = matches(self.template, source, range(len(self.template))) if grows else ()
        done = [(m[0][0], m[-1][1]) for m in results]
        outline = Outline(source) if found and not source.language.code else None
        for match in found:
            start, end = match[0][0], match[-1][1]
            if any(first <= start and end <= last for first, last in done) or self._has_keyword(
                source, match
            ):
                continue
            if outline and self._nests_quotes(source, match):
                continue
            writer = _Writer(self, source, match, moves)
            if splice := writer.splice():
                site = Site(splice, _statement(source, start, end), imports=tuple(writer.imports))
                yield (
                    self._in_settings(site, source, outline, start)
                    if outline
                    else self._in_code(site, source, match)
                )

    def _nests_quotes(self, source: Source, match: Match) -> bool:
        """Whether new quotation marks would land inside old ones or around them, or cut a bracket in two."""
        inside = range(match[0][0], match[-1][1])
        holes = [
            at for part, span in zip(self.pattern, match, strict=True) if part.is_hole for at in range(*span)
        ]
        adds = any(part.value == '"' and part.kept is None for part in self.template)
        has = source.value(source.parent[inside[0]]) == '"' or any(source.value(at) == '"' for at in holes)
        return (adds and has) or any(source.value(at) in PAIRS and at not in source.mate for at in holes)

    def _has_keyword(self, source: Source, match: Match) -> bool:
        pairs = zip(self.template, self.template[1:], strict=False)
        added = {key.value for key, mark in pairs if mark.value == "=" and key.kept is None}
        spans = [span for part, span in zip(self.pattern, match, strict=True) if part.kind == "arguments"]
        given = [at for start, _ in spans for at, _ in source.arguments(start - 1)]
        return bool(added) and any(source.value(at) in added | {"**"} for at in given)

    def _in_code(self, site: Site, source: Source, match: Match) -> Site:
        at = match[self.pattern[0].is_hole][0]
        site = replace(site, shape=_shape(source, at, match[-1][1]))
        if source.is_key(at):
            callee = source.value(source.parent[at] - 1)
            return replace(site, owner=frozenset({callee}), common=not is_distinctive(source.value(at)))
        if source.value(at) not in DOTS:
            return replace(
                site, common=source.tokens[at].kind == "name" and source.value(at) in source.defined
            )
        name, receiver = source.value(at + 1), source.origin.get(source.chain_start(at))
        on_module = receiver is not None and source.raw(source.chain_start(at), at) == receiver.local
        foreign = on_module or (name in source.defined and source.value(at - 1) in ("self", "this", "cls"))
        return replace(site, owner=_receiver(source, at), common=not is_distinctive(name), foreign=foreign)

    def _in_settings(self, site: Site, source: Source, outline: Outline, at: int) -> Site:
        value = source.value(at)
        if is_version(value):
            return replace(site, owner=outline.owner(source.tokens[at].line, value))
        # `ruff` as a command is not `ruff` after `pip install`.
        follows = source.value(at - 1) if source.is_operand(at - 1) and not source.starts_line(at) else ""
        common = bool(follows) and not any(is_distinctive(part.value) for part in self.pattern)
        return replace(site, owner=frozenset({follows}), common=common)


def _statement(source: Source, start: int, end: int) -> range:
    while (opener := source.parent[start]) >= 0 and source.value(opener) in ("(", "["):
        start = opener
    last = min(max(end, source.chain_end(end - 1)), len(source.tokens)) - 1
    return range(source.tokens[start].line, source.tokens[last].line + 1)


def _receiver(source: Source, dot: int) -> frozenset[str]:
    """How the receiver's name ends, and what made it: `log`, `self._logger` and `getLogger()` agree."""
    last = source.mate.get(dot - 1, dot) - 1
    names = [source.value(last)]
    for at in source.places.get(names[0], ()):
        if source.value(at + 1) in ("=", ":=") and not source.is_key(at) and source.is_operand(at + 2):
            end = source.chain_end(at + 2) - 1
            names += (
                [source.value(source.mate[end] - 1)]
                if source.value(end) == ")" and end in source.mate
                else []
            )
    words = (re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name) for name in names)
    return frozenset(each[-1].lower()[:3] for each in words if each)


def _shape(source: Source, start: int, end: int) -> frozenset[str]:
    opener = next((at for at in range(start, end + 1) if source.value(at) == "("), -1)
    if not (arguments := source.arguments(opener) if opener >= 0 else []):
        return frozenset()
    first = source.tokens[arguments[0][0]]
    kind = "sequence" if first.value == "[" or first.kind == "string" else first.kind
    shape = f"<{kind}>" if kind in ("sequence", "number") else source.raw(*arguments[0])[:40]
    return frozenset({shape, "<several>"} if len(arguments) > 1 else {shape})


class _Writer:
    """Fills a template in. What is carried over keeps the target's own text and spacing."""

    def __init__(self, rule: Rewrite, source: Source, match: Match, moves: Moves) -> None:
        self._rule, self._source, self._match, self._moves = rule, source, match, moves
        self._start, self._end = match[0][0], match[-1][1]
        self._parts = _without_idle_commas(rule.template, match)
        self.imports: list[tuple[Import, Import | None]] = []

    def splice(self) -> Splice | None:
        """None if it would lose a comment."""
        source = self._source
        start, end = source.tokens[self._start].start, source.tokens[self._end - 1].end
        text, index = "", 0
        while index < len(self._parts):
            length = max(2 * len(dotted(self._parts[index:])) - 1, 1)
            text += self._gap(index) + self._text(index, length)
            index += length
        if not text or self._repeats(text):
            return removal(source.text, start, end, trailing_commas=source.language.name != "json")
        lost = any(
            start <= first < end and source.text[first:last] not in text for first, last in source.comments
        )
        return None if lost else Splice(start, end, text)

    def _repeats(self, text: str) -> bool:
        """Whether the new value is in the same list of settings already."""
        source, opener = self._source, self._source.parent[self._start]
        items = range(opener, source.mate.get(opener, opener)) if source.value(opener) == "[" else ()
        return not source.language.code and any(source.value(at) == text.strip("'\"") for at in items)

    def _text(self, index: int, length: int) -> str:
        part, source = self._parts[index], self._source
        if part.kind == "root":
            return self._name(self._parts[index : index + length])
        if part.kept is not None:
            text = source.raw(*self._match[part.kept])
            return f"({text})" if part.kind == "hole" and self._binds_tighter(index, part.kept) else text
        return self._requoted(part)

    def _name(self, parts: Pattern) -> str:
        kept = [part.kept for part in parts if part.kept is not None]
        if len(kept) == len(parts) and kept == list(range(kept[0], kept[-1] + 1)):
            return self._source.raw(self._match[kept[0]][0], self._match[kept[-1]][1])
        path, source = dotted(parts), self._source
        origins = [
            source.origin.get(span[0])
            for p, span in zip(self._rule.pattern, self._match, strict=True)
            if p.kind == "root"
        ]
        origin = next(iter(origins), None)
        text, through = spell(source, path, self._rule.taught(path), origin, self._moves)
        self.imports += [(through, origin)] if through else []
        return text

    def _requoted(self, part: Part) -> str:
        """A lone value takes the quotes that the target used. Bare, `3.10` would read as 3.1."""
        old, bare = self._source.raw(self._start, self._end), part.text.strip("'\"")
        quote = old[0] if old[0] in "'\"" else ""
        if len(self._rule.template) > 1 or len(self._rule.pattern) > 1 or not bare or set(bare) & set("'\""):
            return part.text
        if self._source.language.code:
            return quote + bare + quote if quote and bare != part.text else part.text
        return quote + bare + quote if quote or not bare.endswith("0") else part.text

    def _binds_tighter(self, index: int, kept: int) -> bool:
        """Whether an expression of several terms has a new neighbour that would take one of them."""
        source, (start, end) = self._source, self._match[kept]
        if not source.language.code or source.chain_end(start) >= end:
            return False
        left = "" if source.starts_line(self._start) else source.value(self._start - 1)
        right = "" if source.starts_line(self._end) else source.value(self._end)
        values = [left, *(part.value for part in self._parts), right]
        before, after = values[index], values[index + 2]
        calm_before = before in _LOOSE_BEFORE or before == source.value(start - 1)
        return not (calm_before and (after in _LOOSE_AFTER or after == source.value(end)))

    def _gap(self, index: int) -> str:
        if not index:
            return ""
        part, previous, source = self._parts[index], self._parts[index - 1], self._source
        if part.kept and (previous.kept == part.kept - 1 or part.value in PAIRS.values()):
            start, end = self._match[part.kept]
            return (
                source.gap(start)
                if start < end and (previous.kept is not None or "\n" in source.gap(start))
                else ""
            )
        if previous.value == "," and index > 1 and (last := self._own_line(self._parts[index - 2])):
            return "\n" + source.indent(last[1] - 1)
        return part.gap.replace("\n", "\n" + source.indent(self._start))

    def _own_line(self, part: Part) -> Span | None:
        """The span of arguments that stand one to a line."""
        if part.kept is None or not part.is_hole:
            return None
        start, end = self._match[part.kept]
        trailing = start < end and self._source.gap(end).startswith(",") and self._source.starts_line(end)
        return (start, end) if trailing else None


def _without_idle_commas(template: Pattern, match: Match) -> Pattern:
    """A hole that took no arguments needs no comma beside it."""
    parts = list(template)
    for part in template:
        if part.kind == "arguments" and part.kept is not None and not range(*match[part.kept]):
            at = parts.index(part)
            if parts[at - 1].value == ",":
                del parts[at - 1 : at + 1]
            elif parts[at + 1].value == ",":
                parts[at : at + 3] = [replace(parts[at + 2], gap="")]
    return tuple(parts)
