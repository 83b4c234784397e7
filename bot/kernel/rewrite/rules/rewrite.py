"""A rule that turns one run of tokens into another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from bot.kernel.rewrite import identity
from bot.kernel.rewrite.clues import is_distinctive, is_version
from bot.kernel.rewrite.naming import Moves
from bot.kernel.rewrite.pattern import Match, Pattern, dotted, matches, show
from bot.kernel.rewrite.rules.outline import Outline
from bot.kernel.rewrite.rules.shells import shell_doubt
from bot.kernel.rewrite.rules.site import Site
from bot.kernel.rewrite.rules.writing import Writer, taught_import
from bot.kernel.rewrite.source import CONSTANTS, Source
from bot.kernel.syntax.brackets import unmarked
from bot.kernel.syntax.imports import Import, Path, starts_with
from bot.kernel.syntax.languages import DOTS, PAIRS, PLAIN
from bot.kernel.syntax.lines import Splice
from bot.kernel.syntax.tree import Span

Zone = Literal["code", "string", "comment"]

_OPERATOR = re.compile(r"[-+*/%<>&|^=!]+|and|or|in|is|instanceof")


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

    @property
    def renames(self) -> bool:
        """Whether it replaces one imported name, wherever that stands, by another name or by a builtin."""
        old = dotted(self.pattern)
        is_name = (
            len(self.template) == 1 and self.template[0].value.isidentifier() and not self.template[0].is_hole
        )
        return len(self.pattern) == 2 * len(old) - 1 and (is_name or self.move is not None)

    def taught(self, path: Path) -> Import | None:
        return taught_import(self.imports, path)

    def sites(self, source: Source, moves: Moves) -> Iterator[Site]:
        if self.zone == "code":
            yield from self._sites(source, moves)
            return
        for start, end in source.strings if self.zone == "string" else source.comments:
            if self.word in (text := source.text[start:end]):
                above = source.module.line_of(start) - 1
                for site in self._sites(Source(text, PLAIN), {}):
                    splice = Splice(site.splice.start + start, site.splice.end + start, site.splice.text)
                    lines = range(site.lines.start + above, site.lines.stop + above)
                    yield Site(splice, lines, common=not self._names_in_full)

    @property
    def _names_in_full(self) -> bool:
        """Whether the words of a string can only mean one thing, as a dotted path or a command's name can."""
        return bool(re.search(r"\w\.\w|::\w", show(self.pattern)))

    def _sites(self, source: Source, moves: Moves) -> Iterator[Site]:
        carried = {part.kept for part in self.template}
        found = list(matches(self.pattern, source, carried))
        # What only adds text would otherwise match its own result.
        grows = found and carried >= set(range(len(self.pattern)))
        results = matches(self.template, source, range(len(self.template))) if grows else ()
        done = {at for each in results for at in range(each[0][0], each[-1][1])}
        outline = Outline(source) if found and not source.language.code else None
        for match in found:
            start, end = match[0][0], match[-1][1]
            if {start, end - 1} <= done or self._has_keyword(source, match):
                continue
            if self._nests_quotes(source, match) if outline else self._is_amiss(source, match):
                continue
            writer = Writer(self.template, self.imports, source, match, moves)
            if not (marked := writer.splices()):
                continue
            splice = marked[-1]._replace(text=unmarked(marked[-1].text))
            lines = _statement(source, start, end)
            site = Site(splice, lines, imports=tuple(writer.imports), marked=marked, doubt=writer.doubt)
            site = replace(site, obliged=bool(self.move) and source.origin.get(start) in moves)
            yield (
                self._in_settings(site, source, outline, start)
                if outline
                else self._in_code(site, source, match)
            )

    def _is_amiss(self, source: Source, match: Match) -> bool:
        """Whether the tokens fit, but are not the thing that the rule is about."""
        start, end = match[0][0], match[-1][1]
        origin = source.origin.get(start)
        if self.move and origin and starts_with(origin.path, self.move[0]) and origin not in source.imports:
            return True
        # In `a * b / c`, `b / c` is no expression, so its operands must not be moved about.
        edges = ((self.pattern[at], self.template[at]) for at in (0, -1) if self.template)
        loose = any(old.kind == "hole" and old != new for old, new in edges)
        bare = any(
            part.kind == "token" and _OPERATOR.fullmatch(part.value) and part.value not in ("=", "!")
            for part in self.pattern[1:2]
        )
        return loose and bare and source.module.tree is not None and not source.is_expression(start, end)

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
        """Works out what proves that the site is the same thing as the teacher's, if anything does."""
        at, end = match[self.pattern[0].is_hole][0], match[-1][1]
        arguments = _arguments(source, at, end)
        site = replace(site, shape=_shape(source, arguments), signature=_signature(source, arguments))
        literal = [
            start
            for part, (start, stop) in zip(self.pattern, match, strict=True)
            if start < stop and not part.is_hole
        ]
        if source.is_key(at):
            return replace(site, owner=identity.of_callee(source, at), common=True)
        if roots := [each for each in literal if source.tokens[each].kind == "root"]:
            return replace(site, common=any(_may_be_a_fallback(source, each) for each in roots))
        names = [each for each in literal if source.tokens[each].kind == "name"]
        name = next((at for at in names if source.is_operand(at) and source.value(at) not in CONSTANTS), None)
        if name is None:
            return replace(site, common=True)
        if source.value(name - 1) in DOTS:
            # Where the member stays, the fault lay in a value, and another value may be sound.
            goes = all(part.value != source.value(name) for part in self.template)
            owner = identity.of_receiver(source, name - 1) if goes or self._alters_call else frozenset()
            return replace(site, owner=owner, common=True)
        return replace(site, owner=identity.of_variable(source, name), common=not source.is_global(name))

    @property
    def _alters_call(self) -> bool:
        """Whether it changes the keywords that a method is given, or whether it is called at all."""
        old, new = (
            {b.value if b.value == "(" else a.value for a, b in pairwise(side) if b.value in ("=", "(")}
            for side in (self.pattern, self.template)
        )
        return old != new

    def _in_settings(self, site: Site, source: Source, outline: Outline, at: int) -> Site:
        value = source.value(at)
        if is_version(value):
            return replace(site, owner=outline.owner(source.tokens[at].line, value))
        # `ruff` as a command is not `ruff` after `pip install`.
        follows = source.value(at - 1) if source.is_operand(at - 1) and not source.starts_line(at) else ""
        common = bool(follows) and not any(is_distinctive(part.value) for part in self.pattern)
        old = source.text[site.splice.start : site.splice.end]
        doubt = site.doubt or shell_doubt(outline, source.tokens[at].line, old, site.splice.text)
        return replace(site, owner=frozenset({follows}), common=common, doubt=doubt)


def _statement(source: Source, start: int, end: int) -> range:
    while (opener := source.parent[start]) >= 0 and source.value(opener) in ("(", "["):
        start = opener
    last = min(max(end, source.chain_end(end - 1)), len(source.tokens)) - 1
    return range(source.tokens[start].line, source.tokens[last].line + 1)


def _may_be_a_fallback(source: Source, root: int) -> bool:
    """Whether the name, or its import, is one of several ways that are kept for different versions."""
    module, start, origin = source.module, source.tokens[root].start, source.origin.get(root)
    found = module.lookup(origin.head, start) if origin and origin.form == "member" else []
    return module.is_guarded(start) or any(module.is_guarded(each.at) for each in found)


def _arguments(source: Source, start: int, end: int) -> list[Span] | None:
    """Those of the first call in these tokens, or just after them."""
    opener = next((at for at in range(start, end + 1) if source.value(at) == "("), None)
    return None if opener is None else source.arguments(opener)


def _signature(source: Source, arguments: list[Span] | None) -> str:
    if arguments is None:
        return ""
    named = [
        source.value(at) for at, _ in arguments if source.is_key(at) or source.value(at) in ("*", "**", "...")
    ]
    return " ".join([str(len(arguments) - len(named)), *sorted(named)])


def _shape(source: Source, arguments: list[Span] | None) -> frozenset[str]:
    """An overloaded call tends to tell a size from contents, so a string and a list count as one kind."""
    if not arguments:
        return frozenset()
    first = source.tokens[arguments[0][0]]
    kind = "sequence" if first.value == "[" or first.kind == "string" else first.kind
    shape = f"<{kind}>" if kind in ("sequence", "number") else source.raw(*arguments[0])[:40]
    return frozenset({shape, "<several>"} if len(arguments) > 1 else {shape})
