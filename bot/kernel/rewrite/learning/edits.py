"""Cuts the difference between two files into edits, each with enough context to stand alone."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from bot.kernel.rewrite.clues import is_distinctive, is_version, words_of
from bot.kernel.rewrite.source import CONSTANTS, DEFINERS, KEYWORDS, Source
from bot.kernel.syntax.languages import DOTS
from bot.kernel.syntax.lines import Block, differences
from bot.kernel.syntax.tree import Span

NEAR = 2
"""Changes with no more tokens than this between them are one edit."""
LARGEST = 300
"""How many tokens an edit may grow to."""


@dataclass(frozen=True)
class Edit:
    old: Span
    new: Span
    kept: dict[int, int]
    """The old token behind each new one that did not change."""


class Alignment:
    """Both files side by side: a column for each token that stayed, and for each run that did not."""

    def __init__(self, before: Source, after: Source, anchors: Collection[str]) -> None:
        self.before, self.after = before, after
        self._anchors = frozenset(anchors)
        self.columns: list[Block] = []
        self._hunk: dict[int, int] = {}
        """The changed columns, with the run of changed lines that each lies in."""
        old = new = 0
        for hunk, change in [*self._changes(), (-1, Block(len(before.tokens), 0, len(after.tokens), 0))]:
            self.columns += [
                Block(old + i, old + i + 1, new + i, new + i + 1) for i in range(change.start - old)
            ]
            if hunk >= 0:
                self._hunk[len(self.columns)] = hunk
                self.columns.append(change)
            old, new = change.end, change.new_end
        self._changed = list(self._hunk)
        self._of_old = [c for c, column in enumerate(self.columns) for _ in range(column.start, column.end)]
        self._of_new = [
            c for c, column in enumerate(self.columns) for _ in range(column.new_start, column.new_end)
        ]

    @property
    def changes(self) -> list[Block]:
        return [self.columns[column] for column in self._hunk]

    def _changes(self) -> Iterator[tuple[int, Block]]:
        old, new = ([token.key for token in side.tokens] for side in (self.before, self.after))
        ours, theirs = _line_starts(self.before), _line_starts(self.after)
        rows = [[tuple(keys[a:b]) for a, b in pairwise(cuts)] for keys, cuts in ((old, ours), (new, theirs))]
        for hunk, block in enumerate(differences(*rows)):
            start, end, new_start, new_end = block
            pairs = [
                Block(start + i, start + i + 1, new_start + i, new_start + i + 1) for i in range(end - start)
            ]
            for lines in pairs if end - start == new_end - new_start else [block]:
                a, b = ours[lines.start], ours[lines.end]
                c, d = theirs[lines.new_start], theirs[lines.new_end]
                inner = (
                    differences(old[a:b], new[c:d]) if b - a < 4 * LARGEST else [Block(0, b - a, 0, d - c)]
                )
                yield from ((hunk, Block(a + i, a + j, c + k, c + m)) for i, j, k, m in inner)

    def edits(self) -> Iterator[Edit]:
        runs: list[tuple[int, int]] = []
        for column in self._hunk:
            if not runs or column > runs[-1][1]:
                run = self._closed({column})
                run = self._closed({*run, *(self._of_old[at] for at in self._context(*run))})
                while runs and self._changed_in(run[0], runs[-1][1] + 1):
                    run = self._closed({*run, *runs.pop()})
                runs.append(run)
        for first, last in runs:
            same = (self.columns[each] for each in range(first, last + 1) if each not in self._hunk)
            yield Edit(*self._spans(first, last), {each.new_start: each.start for each in same})

    def is_anchor(self, at: int) -> bool:
        token = self.before.tokens[at]
        return (token.kind != "op" or len(token.value) > 1) and not self._anchors.isdisjoint(
            words_of([token.value])
        )

    def _changed_in(self, start: int, end: int) -> list[int]:
        return self._changed[bisect_left(self._changed, start) : bisect_left(self._changed, end)]

    def _spans(self, first: int, last: int) -> tuple[Span, Span]:
        a, b = self.columns[first], self.columns[last]
        return (a.start, b.end), (a.new_start, b.new_end)

    def _closed(self, columns: set[int]) -> tuple[int, int]:
        """The least run of columns that holds `columns` and all that belongs with them."""
        first, last = min(columns), max(columns)
        while last - first < LARGEST:
            old, new = self._spans(first, last)
            wanted = {first, last, *self._companions(first, last)}
            wanted |= {self._of_old[at] for at in _whole(self.before, *old)}
            wanted |= {self._of_new[at] for at in _whole(self.after, *new)}
            if (min(wanted), max(wanted)) == (first, last):
                break
            first, last = min(wanted), max(wanted)
        return first, last

    def _companions(self, first: int, last: int) -> Iterator[int]:
        """Later changes of the same edit: close by, in the call that it renames, or sharing a name."""
        (start, end), _ = self._spans(first, last)
        hunks = {self._hunk[each] for each in range(first, last + 1) if each in self._hunk}
        gone, come = self._names(first, last)
        opener = end if self.before.value(end) == "(" and start < end else -1
        closer = self.before.mate.get(opener, -1)
        for other in self._changed_in(last + 1, last + LARGEST):
            change = self.columns[other]
            between = range(end, change.start)
            if len(between) > NEAR and self._hunk[other] not in hunks and change.start > closer:
                break
            lost, gained = self._names(other, other)
            alone = any(map(self.is_anchor, range(change.start, change.end)))
            shift = change.new_start - change.start
            apart = any(self.before.value(at) == "," for at in between) or any(
                self.before.starts_line(at) and self.after.starts_line(at + shift)
                for at in (*between, change.start)
            )
            inside = opener >= 0 and opener == _enclosing(self.before, change.start)
            shares = gone & gained or come & lost or self._coined & come & gained
            joins = self._alters_arguments(change) if inside else len(between) <= NEAR and not apart
            if (joins and not (inside and alone)) or (self._hunk[other] in hunks and shares):
                yield other

    @cached_property
    def _coined(self) -> set[str]:
        """The names that the patch brings in and gives a value."""
        after = self.after
        assigned = {after.value(at - 1) for mark in ("=", ":=") for at in after.places.get(mark, ())}
        new = assigned - self.before.places.keys()
        return new & after.defined if after.language.code else new

    def _alters_arguments(self, change: Block) -> bool:
        """Whether it adds, drops or renames an argument, rather than rewording one."""
        sides = (self.before, change.start, change.end), (self.after, change.new_start, change.new_end)
        return any(
            start < end
            and (
                side.is_key(start)
                or "," in (side.value(start), side.value(end - 1))
                or side.mate.get(start - 1) == end
            )
            for side, start, end in sides
        ) and not (
            change.end - change.start == change.new_end - change.new_start == 1
            and not self.before.is_key(change.start)
        )

    def _names(self, first: int, last: int) -> tuple[set[str], set[str]]:
        """The names and literals that these columns lose, and those that they gain."""
        old, new = self._spans(first, last)
        had = {self.before.value(at) for at in range(*old) if self.before.is_operand(at)}
        has = {self.after.value(at) for at in range(*new) if self.after.is_operand(at)}
        return had - has if self.before.language.code else set(), has - had

    def _context(self, first: int, last: int) -> list[int]:
        """The old tokens that must join an edit, so that its rule is not too small to be safe."""
        (start, end), new = self._spans(first, last)
        source = self.before
        wanted = (self._code_context if source.language.code else self._settings_context)(start, end)
        if not wanted and not any(
            source.is_operand(at) or source.value(at) in KEYWORDS or self.is_anchor(at)
            for at in range(start, end)
        ):
            fixed = [at for at in (start - 1, end) if source.value(at) in CONSTANTS]
            fixed += [start - 1] if source.value(start) == "(" and start < end and not range(*new) else []
            wanted = fixed or [at for at in (start - 1, end) if not source.starts_line(max(at, start))]
        if not wanted and start == end:
            wanted = self._on_line(start - 1) or self._on_line(start)
        if source.language.code:
            wanted += self._role(min([start, *wanted]), max([end - 1, *wanted]))
            joins_lines = start < end and source.starts_line(end) and not self.after.starts_line(new[1])
            wanted += [end] if joins_lines and range(*new) and source.value(end) in KEYWORDS else []
        return [at for at in wanted if 0 <= at < len(source.tokens)]

    def _code_context(self, start: int, end: int) -> list[int]:
        source = self.before
        if source.is_key(start + (source.value(start) == ",")) and start < end:
            return [start + 1] if end == start + 1 else []
        wanted = [] if any(map(self.is_anchor, range(start, end))) else self._reaching_out(start, end)
        # An insertion needs what follows it too, or the rule would match what another teacher inserted.
        open_ended = source.value(end - 1) in DOTS if start < end else wanted and source.value(end) == ":"
        return wanted + ([end] if open_ended else [])

    def _role(self, head: int, tail: int) -> list[int]:
        """What makes a name an attribute or a definition, and the call that a common name heads."""
        source = self.before
        if not source.is_operand(head):
            return []
        common = head == tail and not is_distinctive(source.value(head)) and source.root_of(head) is None
        call = [head + 1] if common and source.value(head + 1) == "(" else []
        return call + ([head - 1] if source.value(head - 1) in DOTS | DEFINERS else [])

    def _reaching_out(self, start: int, end: int) -> list[int]:
        """Toward what the failure names: a neighbour, the keyword, the call, or the rest of the line."""
        source, opener = self.before, _enclosing(self.before, start)
        line = [
            at
            for at in self._on_line(start - source.starts_line(end) if start == end else start)
            if self.is_anchor(at)
        ]
        nearest = sorted(line, key=lambda at: max(start - at, at - end + 1))[:1]
        if nearest and start - 3 <= nearest[0] <= end + 1 and source.parent[nearest[0]] == opener:
            return nearest
        if source.is_key(start - 2):
            return [start - 2]
        in_call = source.value(opener) == "(" and source.is_operand(opener - 1)
        whole_arguments = "," in (source.value(start), source.value(end - 1)) or start == end
        if in_call and (whole_arguments or self.is_anchor(opener - 1)):
            return [opener - 1]
        return nearest

    def _settings_context(self, start: int, end: int) -> list[int]:
        source = self.before
        first, last = start, end
        while first and not source.gap(first):
            first -= 1
        while last < len(source.tokens) and not source.gap(last):
            last += 1
        if start == end == first and source.starts_line(start):
            first = last = start
        own = [source.value(at) for at in range(start, end) if source.is_operand(at)]
        glued = [
            at
            for at in range(first, last)
            if self.is_anchor(at) and start < end and source.value(at) not in own
        ]
        glued = [at for at in glued if not {",", "["} & set(source.raw(min(at, start), max(at + 1, end)))]
        if (
            glued
            or any(map(is_distinctive, own))
            or (own and all(is_version(word) and word in self._anchors for word in own))
        ):
            return glued
        if start < end and source.is_key(start):
            return [start + 1]
        if own and (following := [at for at in range(end, last) if source.is_operand(at)]):
            return following[:1]
        if any(map(self.is_anchor, range(start, end))):
            return []
        line = self._on_line(start - (start == end and source.starts_line(start)))
        anchors = sorted(filter(self.is_anchor, line), key=lambda at: abs(at - start))
        return anchors[:1] or [at for at in line if source.is_key(at) and at < start][-1:]

    def _on_line(self, at: int) -> list[int]:
        tokens = self.before.tokens
        if not 0 <= at < len(tokens):
            return []
        nearby = range(max(at - 60, 0), min(at + 60, len(tokens)))
        return [other for other in nearby if tokens[other].line == tokens[at].line]


def _line_starts(source: Source) -> list[int]:
    lines = groupby(range(len(source.tokens)), key=lambda at: source.tokens[at].line)
    return [*(next(members) for _, members in lines), len(source.tokens)]


def _enclosing(source: Source, at: int) -> int:
    """The bracket around the gap before this token."""
    if at >= len(source.tokens):
        return -1
    return source.mate[at] if source.closes(at) else source.parent[at]


def _whole(source: Source, start: int, end: int) -> Iterator[int]:
    """What `start:end` cannot be parted from: mates of brackets, and the rest of an imported name."""
    yield from (source.mate[at] for at in range(start, end) if at in source.mate)
    if start < end and (root := source.root_of(start)) is not None:
        yield root
        # One member that left a module says nothing of the others.
        module = root in source.origin and source.origin[root].form != "member"
        if module and source.value(end) in DOTS and source.tokens[end - 1].start == source.tokens[root].start:
            yield end
    if not source.written(start):
        yield start - 1
    if not source.written(end) or (
        start < end and source.value(end - 1) in DOTS and end < len(source.tokens)
    ):
        yield end
