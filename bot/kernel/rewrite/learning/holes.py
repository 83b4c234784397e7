"""Turns one edit into a rule, with a hole for each expression that the edit only carries along."""

from collections.abc import Iterator
from dataclasses import replace
from string import ascii_lowercase

from bot.kernel.rewrite.learning.edits import Alignment, Edit
from bot.kernel.rewrite.pattern import Part, matches, with_new_roles
from bot.kernel.rewrite.rules.rewrite import Rewrite
from bot.kernel.rewrite.source import CONSTANTS, KEYWORDS, Source
from bot.kernel.syntax.imports import Import
from bot.kernel.syntax.languages import DOTS
from bot.kernel.syntax.tree import Span

LONGEST_PATTERN = 40


def generalise(alignment: Alignment, edit: Edit, *, is_successor: bool) -> Rewrite | None:
    """The most general rule that still finds its own edit, or None.

    `is_successor` says that the new code stands in for the old in every use, and is not just preferred here.
    """
    before = alignment.before
    edit = _unwrapped(alignment, edit)
    start, end = edit.old
    if not range(*edit.new) and _is_listed(before, start, end):
        edit = replace(edit, old=(start + (before.value(start) == ","), end - (before.value(end - 1) == ",")))
    for holes in (_Holes(alignment, edit).find(), {}):
        rule = _rule(alignment, edit, holes, is_successor)
        if len(rule.pattern) <= LONGEST_PATTERN and any(
            (match[0][0], match[-1][1]) == edit.old
            for match in matches(rule.pattern, before, within=edit.old)
        ):
            return rule
    return None


def _unwrapped(alignment: Alignment, edit: Edit) -> Edit:
    """Without the brackets around both sides, which come in when a diff pairs the wrong ones."""
    (start, end), (new_start, new_end) = edit.old, edit.new
    sides = (alignment.before, start, end), (alignment.after, new_start, new_end)
    wrapped = all(side.value(a) == "(" and side.mate.get(a) == b - 1 and b - a > 2 for side, a, b in sides)
    inner = alignment.before.chain_end(start + 1) == end - 1 and alignment.before.value(end - 2) == ")"
    wrong_closer = edit.kept.get(new_end - 1) == end - 2
    wrong_opener = edit.kept.get(new_start, start) > start
    is_one_value = alignment.after.chain_end(new_start + 1) == new_end - 1
    if not (wrapped and inner and (wrong_closer or (wrong_opener and is_one_value))):
        return edit
    kept = {new: old for new, old in edit.kept.items() if new_start < new < new_end - 1}
    return Edit((start + 1, end - 1), (new_start + 1, new_end - 1), kept)


def _is_listed(source: Source, start: int, end: int) -> bool:
    return end - start > 1 and "," in (source.value(start), source.value(end - 1))


class _Holes:
    def __init__(self, alignment: Alignment, edit: Edit) -> None:
        self._alignment, self._edit = alignment, edit
        self._before, self._after = alignment.before, alignment.after
        self._stayed = set(edit.kept.values())

    def find(self) -> dict[Span, list[Span]]:
        """Each old expression that becomes a hole, with the places where the new text repeats it."""
        echoes: dict[Span, list[Span]] = {}
        at, end = self._edit.old
        while at < end and len(echoes) < len(ascii_lowercase):
            for span in self._expressions(at):
                if (found := list(self._echoes(span))) or self._is_dropped(span):
                    echoes[span], at = found, span[1] - 1
                    break
            at += 1
        return _shared_out(echoes)

    def _expressions(self, start: int) -> list[Span]:
        """Longest first."""
        source, (first, limit) = self._before, self._edit.old
        if source.closes(start) or source.value(start - 1) in DOTS or source.is_key(start):
            return []
        spans, end = [], start
        while end < limit and (end == start or not source.ends_item(end)):
            end = source.after(end)
            spans.append((start, end))
        if source.language.code and source.value(start - 1) == "(" and start > first:
            spans.append((start, source.mate.get(start - 1, end)))
        return [span for span in reversed(spans) if span[1] <= limit and self._may_vary(*span)]

    def _may_vary(self, start: int, end: int) -> bool:
        source, (first, limit) = self._before, self._edit.old
        inside = range(start, end)
        is_value = source.language.code and source.is_key(start - 2) and self._alignment.is_anchor(start - 2)
        if not any(map(source.is_operand, inside)) or (
            any(map(self._alignment.is_anchor, inside)) and not is_value
        ):
            return False
        as_context = (start == first and self._edit.kept.get(self._edit.new[0]) == start) or (
            end == limit and self._edit.kept.get(self._edit.new[1] - 1) == end - 1
        )
        if not source.language.code:
            return not as_context and any(map(self._alignment.is_anchor, range(first, limit)))
        opens = (
            source.is_operand(start) or source.value(start) in "([{-&*!~" or source.value(start - 1) == "("
        )
        shuts = source.is_operand(end - 1) or source.closes(end - 1) or source.value(end - 1) == "?"
        named = source.value(end) in DOTS and source.root_of(end) is not None
        called = source.value(end) in ("(", "!") or (
            source.value(start) in "([" and not source.gap(start) and source.is_operand(start - 1)
        )
        called = called or any(source.value(at) in KEYWORDS and source.starts_line(at) for at in inside)
        receiver = source.value(end) in DOTS
        return (
            opens and shuts and source.written(end) and not (named or called) and (receiver or not as_context)
        )

    def _echoes(self, span: Span) -> Iterator[Span]:
        after, keys = self._after, [token.key for token in self._before.tokens[slice(*span)]]
        several = len(self._before.arguments(span[0] - 1)) > 1 and _fills_call(self._before, span)
        for start in range(self._edit.new[0], self._edit.new[1] - len(keys) + 1):
            end = start + len(keys)
            whole = after.written(start) and after.written(end) and after.value(start - 1) not in DOTS
            fits = whole and not after.is_key(start) and (not several or _ends_positionals(after, end))
            if fits and [token.key for token in after.tokens[start:end]] == keys:
                yield start, end

    def _is_dropped(self, span: Span) -> bool:
        """An argument that goes may be anything, unless it is a constant that the call was about."""
        source, (start, end) = self._before, span
        if not source.language.code or not source.ends_item(end) or end != source.item_end(start):
            return False
        come = {self._after.value(at) for at in range(*self._edit.new)}
        if any(source.is_operand(at) and source.value(at) in come for at in range(start, end)):
            return False
        if source.is_key(start - 2) and start - 2 >= self._edit.old[0]:
            return source.value(start - 2) not in come and not any(
                self._after.is_key(at) and at not in self._edit.kept for at in range(*self._edit.new)
            )
        constant = end == start + 1 and (
            source.tokens[start].kind != "name" or source.value(start) in CONSTANTS
        )
        argument = source.value(start - 1) in ("(", ",") and start > self._edit.old[0]
        return argument and not constant and set(self._edit.kept) == set(range(*self._edit.new))


def _fills_call(source: Source, span: Span) -> bool:
    return (
        source.language.code and source.value(span[0] - 1) == "(" and source.mate.get(span[0] - 1) == span[1]
    )


def _is_a_methods_only_argument(source: Source, span: Span) -> bool:
    """Two methods may agree on one argument and differ on the next, as `substr` and `slice` do."""
    opener = span[0] - 1
    is_method = source.value(opener - 2) in DOTS and source.root_of(opener - 2) is None
    return is_method and len(source.arguments(opener)) == 1


def _ends_positionals(source: Source, end: int) -> bool:
    return source.value(end) == ")" or (source.value(end) == "," and source.is_key(end + 1))


def _shared_out(echoes: dict[Span, list[Span]]) -> dict[Span, list[Span]]:
    """Gives each place in the new text to one hole: longest first, and one each before any has two."""
    holes: dict[Span, list[Span]] = {span: [] for span in echoes}
    taken: set[int] = set()
    by_length = sorted(echoes, key=lambda span: span[0] - span[1])
    for most in (1, len(ascii_lowercase)):
        for span in by_length:
            for echo in echoes[span]:
                if len(holes[span]) < most and taken.isdisjoint(range(*echo)):
                    holes[span].append(echo)
                    taken.update(range(*echo))
    return holes


def _rule(alignment: Alignment, edit: Edit, holes: dict[Span, list[Span]], is_successor: bool) -> Rewrite:
    before, after = alignment.before, alignment.after
    names: dict[Span, Part] = {}
    for span, echoes in holes.items():
        twins = [other for other in names if not echoes and before.raw(*other) == before.raw(*span)]
        spread = _fills_call(before, span) and all(_ends_positionals(after, end) for _, end in echoes)
        spread = spread and (is_successor or not _is_a_methods_only_argument(before, span))
        fresh = Part("arguments" if spread and span[0] > edit.old[0] else "hole", ascii_lowercase[len(names)])
        names[span] = names[twins[0]] if twins else fresh
    pattern = _parts(before, edit.old, names)
    index = {start: at for at, start in enumerate(pattern)}
    filled = {echo: replace(names[span], kept=index[span[0]]) for span in holes for echo in holes[span]}
    template = _parts(after, edit.new, filled)
    for at, part in template.items():
        carried = index.get(edit.kept.get(at, -1))
        if not part.is_hole and carried is not None and not pattern[edit.kept[at]].is_hole:
            template[at] = replace(part, kept=carried)
    roots = [at for at, part in template.items() if part.kind == "root" and at in after.origin]
    imports = tuple(dict.fromkeys(_import_at(after, at) for at in roots))
    old = tuple(pattern.values())
    return Rewrite(before.language.name, old, with_new_roles(old, tuple(template.values())), imports=imports)


def _import_at(source: Source, root: int) -> Import:
    origin = source.origin[root]
    fitting = [each for each in source.meant if each.head == origin.head and source.spells(root, each.path)]
    return max(fitting, key=lambda each: len(each.path), default=Import(origin.head_path, origin.head))


def _parts(source: Source, span: Span, holes: dict[Span, Part]) -> dict[int, Part]:
    """By the token that each starts at."""
    starts = {start: (end, part) for (start, end), part in holes.items()}
    parts, at = {}, span[0]
    while at < span[1]:
        token = source.tokens[at]
        spelled = token.kind == "root" or not source.written(at)
        literal = Part(
            "root" if token.kind == "root" else "token",
            token.value,
            token.value if spelled else source.raw(at),
        )
        end, part = starts.get(at, (at + 1, literal))
        parts[at] = replace(part, gap=_gap(source, span[0], at))
        at = end
    return parts


def _gap(source: Source, first: int, at: int) -> str:
    """The teacher's wrapping is its own affair. A break between statements stays, indented from the first."""
    gap = source.gap(at) if at > first else ""
    if "\n" not in gap:
        return " " if gap.strip(",") else ""
    listed = source.starts_line(first) and source.parent[at] == source.parent[first]
    if source.language.code and (
        (source.closes(at) and source.value(at) != "}")
        or source.value(at - 1) in ("(", "[")
        or source.value(at) in DOTS
    ):
        return ""
    if (
        source.language.code
        and source.value(source.parent[at]) in ("(", "[")
        and not source.closes(at)
        and not listed
    ):
        return " "
    return "\n" + source.indent(at).removeprefix(source.indent(first))
