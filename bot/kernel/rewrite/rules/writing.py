"""Fills a rule's template in for one match."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bot.kernel.rewrite.naming import Moves, spell
from bot.kernel.rewrite.pattern import Match, Part, Pattern, dotted, free_names
from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.brackets import CLOSE, OPEN, unmarked
from bot.kernel.syntax.imports import Import, Path, starts_with
from bot.kernel.syntax.languages import CLOSERS, DOTS, PAIRS
from bot.kernel.syntax.lines import Splice
from bot.kernel.syntax.lists import removal

_LOOSE_BEFORE = {"", "(", "[", "{", ",", "=", ":=", "return", "if", "unless", "while", ";"}
_LOOSE_AFTER = {"", ")", "]", "}", ",", ";"}
"""Neighbours that never take a part of an expression for themselves."""
_HAS_EFFECT = re.compile(r"[\w)\]]\(|\+\+|--|:=|\b(await|yield|new)\b")
_ENDS_LINE = re.compile(r",?(?P<comment>[ \t]*(?:#|//)[^\r\n]*)?(?=\r?\n)")


def taught_import(imports: Sequence[Import], path: Path) -> Import | None:
    """The one of `imports` that leads to `path`."""
    alike = [each for each in imports if starts_with(path, each.head_path)]
    return max(alike, key=lambda each: (starts_with(path, each.path), len(each.path)), default=None)


class Writer:
    """What is carried over keeps the target's own text and spacing."""

    def __init__(
        self, template: Pattern, taught: Sequence[Import], source: Source, match: Match, moves: Moves
    ) -> None:
        self._taught, self._source, self._match, self._moves = taught, source, match, moves
        self._start, self._end = match[0][0], match[-1][1]
        self._parts = _without_idle_commas(template, match)
        self._origin = next((source.origin[a] for a, b in match if b == a + 1 and a in source.origin), None)
        self._comment = ""
        """A comment that was written early, to stay with its own argument."""
        self.imports: list[tuple[Import, Import | None]] = []
        self.doubt = ""

    def splices(self) -> tuple[Splice, ...]:
        """The edit, last, with marks for brackets. Nothing if it would lose a comment."""
        source = self._source
        start, end = source.tokens[self._start].start, source.tokens[self._end - 1].end
        text = "".join(self._pieces())
        if not text or self._repeats(text):
            self._check_removal()
            return (removal(source.text, start, end, trailing_commas=source.language.name != "json"),)
        if any(source.text[first:last] not in text for first, last in source.comments_in(start, end)):
            return ()
        self._check_names()
        self._check_repeats()
        if source.is_shorthand(self._start, self._end) and unmarked(text) != source.text[start:end]:
            return (Splice(start, end, f"{source.text[start:end]}: {text}"),)
        if (first := self._loose_from()) is not None:
            at = source.tokens[first].start
            return Splice(at, at, OPEN), Splice(start, end, text + CLOSE)
        return (Splice(start, end, text),)

    def _pieces(self) -> Iterator[str]:
        index = 0
        while index < len(self._parts):
            length = max(2 * len(dotted(self._parts[index:])) - 1, 1)
            yield self._gap(index) + self._text(index, length)
            index += length

    def _check_names(self) -> None:
        """A built-in name that the new text uses must not be hidden."""
        source, grammar = self._source, self._source.language.grammar
        for name in free_names(self._parts) if grammar else ():
            found = source.module.lookup(name, source.tokens[self._start].start)
            hidden = any(each.imported is None or each.imported != self._origin for each in found)
            if grammar and name in grammar.builtins and hidden:
                self.doubt = f"the fix uses {name}, which means something else"

    def _check_removal(self) -> None:
        """A call that is removed must not take a call on one of the file's own values with it."""
        source = self._source
        if not source.language.code or source.is_key(self._start):
            return
        inside = (at for start, end in self._match for at in range(start + 1, end) if source.value(at) == "(")
        for callee in (source.chain_start(at) for at in inside if source.is_operand(at - 1)):
            if source.tokens[callee].kind != "root" and not source.is_builtin(callee):
                self.doubt = f"the fix would also remove a call that uses {source.value(callee)}"

    def _check_repeats(self) -> None:
        """An expression that does something must not come to be evaluated twice."""
        source, holes = self._source, [part.kept for part in self._parts if part.is_hole]
        for kept in {each for each in holes if each is not None and holes.count(each) > 1}:
            text = source.raw(*self._match[kept])
            had = sum(source.raw(*each) == text for each in self._match)
            if source.language.code and had < holes.count(kept) and _HAS_EFFECT.search(text):
                self.doubt = f"the fix would evaluate {text[:40]} twice"

    def _repeats(self, text: str) -> bool:
        """Whether the new value is in the same list of settings already."""
        source, opener = self._source, self._source.parent[self._start]
        items = range(opener, source.mate.get(opener, opener)) if source.value(opener) == "[" else ()
        return not source.language.code and any(source.value(at) == text.strip("'\"") for at in items)

    def _text(self, index: int, length: int) -> str:
        part, source = self._parts[index], self._source
        if part.kind == "root":
            return self._name(self._parts[index : index + length])
        if part.kept is not None and (part.is_hole or self._is_written(*self._match[part.kept])):
            text = source.raw(*self._match[part.kept])
            return OPEN + text + CLOSE if part.kind == "hole" and self._may_split(index, part.kept) else text
        return self._requoted(part)

    def _is_written(self, start: int, end: int) -> bool:
        """Whether these tokens have a text of their own, unlike a part of a name that an import implies."""
        return start < end and self._source.written(start) and self._source.written(end)

    def _name(self, parts: Pattern) -> str:
        kept = [part.kept for part in parts if part.kept is not None]
        source = self._source
        if len(kept) == len(parts) and kept == list(range(kept[0], kept[-1] + 1)):
            start, end = self._match[kept[0]][0], self._match[kept[-1]][1]
            if self._is_written(start, end):
                return source.raw(start, end)
        path = dotted(parts)
        if self._origin is None and source.tokens[self._start].kind == "root":
            return source.language.dot.join(path)  # What was written in full stays so.
        taught = taught_import(self._taught, path)
        text, through = spell(source, self._start, path, taught, self._origin, self._moves)
        if through is None or through in (self._origin, *source.imports_at(self._start)):
            return text
        if through not in self._moves.values() and source.would_clash(through, self._start, self._origin):
            if source.language.name == "java":
                return source.language.dot.join(path)
            alias = "_".join(re.findall(r"\w+", " ".join(through.path))[-2:])
            if source.is_taken(alias) or alias == through.head:
                self.doubt = f"the fix imports {through.head}, which means something else"
            text, through = (
                alias + text.removeprefix(through.local),
                replace(through, local=alias, aliased=True),
            )
        self.imports.append((through, self._origin))
        return text

    def _requoted(self, part: Part) -> str:
        """A lone value takes the quotes that the target used. Bare, `3.10` would read as 3.1."""
        old, bare = self._source.raw(self._start, self._end), part.text.strip("'\"")
        quote = old[0] if old[0] in "'\"" else ""
        if len(self._parts) > 1 or len(self._match) > 1 or not bare or set(bare) & set("'\""):
            return part.text
        if self._source.language.code:
            return quote + bare + quote if quote and bare != part.text else part.text
        return quote + bare + quote if quote or not bare.endswith("0") else part.text

    def _neighbours(self, start: int) -> tuple[str, str]:
        """The tokens before `start` and after the match, unless a statement ends between."""
        source = self._source
        left = "" if source.ends_item(start) and not source.closes(start) else source.value(start - 1)
        right = "" if source.ends_item(self._end) else source.value(self._end)
        return left, right

    def _may_split(self, index: int, kept: int) -> bool:
        """Whether a hole took an expression of several terms, and gives it a neighbour that may take one."""
        source, (start, end) = self._source, self._match[kept]
        if not source.language.code or source.chain_end(start) >= end:
            return False
        left, right = self._neighbours(self._start)
        values = [left, *(part.value for part in self._parts), right]
        before, after = values[index], values[index + 2]
        if (before, after) == (source.value(start - 1), source.value(end)):
            return False
        return not (before in _LOOSE_BEFORE and after in _LOOSE_AFTER)

    def _loose_from(self) -> int | None:
        """Where the old expression starts, if the new one has an operator that a neighbour may outbid."""
        source = self._source
        if not source.language.code or not _has_operator(self._parts, source.keywords):
            return None
        start = source.chain_start(self._start) if source.value(self._start) in DOTS else self._start
        left, right = self._neighbours(start)
        if left in _LOOSE_BEFORE and right in _LOOSE_AFTER:
            return None
        return start if source.is_expression(start, self._end) else None

    def _gap(self, index: int) -> str:
        if not index:
            return ""
        part, previous, source = self._parts[index], self._parts[index - 1], self._source
        if part.kept and (previous.kept == part.kept - 1 or part.value in CLOSERS):
            start, end = self._match[part.kept]
            own = start < end and (previous.kept is not None or "\n" in source.gap(start))
            if own or part.value in CLOSERS or not part.gap:
                return source.gap(start).replace(self._comment, "", 1) if own else ""
        if previous.value == "," and index > 1 and (last := self._last_on_own_line(self._parts[index - 2])):
            found = _ENDS_LINE.match(source.gap(last[1]))
            self._comment = (found and found["comment"]) or ""
            return f"{self._comment}\n{source.indent(last[0])}"
        return part.gap.replace("\n", "\n" + source.indent(self._start))

    def _last_on_own_line(self, part: Part) -> tuple[int, int] | None:
        """The last argument that a hole took, if the line ends after it with a comma or a comment."""
        if part.kept is None or not part.is_hole:
            return None
        source, (start, end) = self._source, self._match[part.kept]
        found = _ENDS_LINE.match(source.gap(end)) if start < end else None
        if not (found and found[0]):
            return None
        return max((a for a, _ in source.arguments(source.parent[start]) if a < end), default=start), end


def _has_operator(parts: Pattern, keywords: Collection[str]) -> bool:
    """Whether one stands outside all brackets, in what can only be a single expression."""
    depth, outside = 0, []
    for left, part in zip(["", *(part.value for part in parts)], parts, strict=False):
        depth -= part.value in CLOSERS
        if (
            not depth
            and left not in DOTS
            and part.kind == "token"
            and part.value not in {*PAIRS, *CLOSERS, *DOTS}
        ):
            outside.append(part.value)
        depth += part.value in PAIRS
    if {",", ";", "="} & set(outside) or any("\n" in part.gap for part in parts):
        return False
    return any(word in keywords or not re.search(r"[\w\"]", word) for word in outside)


def _without_idle_commas(template: Pattern, match: Match) -> Pattern:
    """A hole that took no arguments needs no comma beside it."""
    parts = list(template)
    for part in template:
        if part.kind == "arguments" and part.kept is not None and not range(*match[part.kept]):
            at = parts.index(part)
            if parts[at - 1].value == ",":
                del parts[at - 1 : at + 1]
            elif at + 2 < len(parts) and parts[at + 1].value == ",":
                parts[at : at + 3] = [replace(parts[at + 2], gap="")]
    return tuple(parts)
