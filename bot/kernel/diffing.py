"""Compares sequences as `difflib` does, at a cost that grows only with their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import Match, SequenceMatcher

SMALL = 2000
"""Up to this many items, `difflib` is quick enough, and its answer is used unchanged."""
WINDOW = 300
"""A stretch with no unique item to cut it at is compared this many items at a time."""
MOST_CUTS = 4


class LinearMatcher(SequenceMatcher[Hashable]):
    """Cuts long sequences at the items that occur once in each, and compares the stretches between."""

    def __init__(self, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
        self._old, self._new = old, new
        is_small = max(len(old), len(new)) <= SMALL
        super().__init__(None, *((old, new) if is_small else ((), ())))
        self._is_small = is_small

    def get_matching_blocks(self) -> list[Match]:
        if self._is_small:
            return super().get_matching_blocks()
        blocks: list[Match] = []
        for a, b, size in _matches(self._old, self._new, 0, 0, MOST_CUTS):
            if blocks and (last := blocks[-1]).a + last.size == a and last.b + last.size == b:
                blocks[-1] = Match(last.a, last.b, last.size + size)
            elif size:
                blocks.append(Match(a, b, size))
        return [*blocks, Match(len(self._old), len(self._new), 0)]


def unified(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """The hunks of a unified diff, line by line, without the names of the files."""
    for group in LinearMatcher(old, new).get_grouped_opcodes():
        yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n"
        for tag, start, end, new_start, new_end in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[start:end])
            if tag != "equal":
                yield from (f"+{line}" for line in new[new_start:new_end])


def _span(start: int, end: int) -> str:
    return f"{start + 1}" if end - start == 1 else f"{start + (end > start)},{end - start}"


def _matches(old: Sequence[Hashable], new: Sequence[Hashable], a: int, b: int, cuts: int) -> Iterator[Match]:
    """The equal runs of two stretches that start at `a` and `b`, in order."""
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[-1 - i] != new[-1 - i]), most - head)
    yield Match(a, b, head)
    if head + tail < most:
        inner = old[head : len(old) - tail], new[head : len(new) - tail]
        yield from _inner_matches(*inner, a + head, b + head, cuts)
    yield Match(a + len(old) - tail, b + len(new) - tail, tail)


def _inner_matches(
    old: Sequence[Hashable], new: Sequence[Hashable], a: int, b: int, cuts: int
) -> Iterator[Match]:
    if cuts and max(len(old), len(new)) > WINDOW and (anchors := _anchors(old, new)):
        for (i, j), (end, new_end) in zip([(0, 0), *anchors], [*anchors, (len(old), len(new))], strict=True):
            yield from _matches(old[i:end], new[j:new_end], a + i, b + j, cuts - 1)
        return
    for at in range(0, min(len(old), len(new)), WINDOW):
        matcher = SequenceMatcher(None, old[at : at + WINDOW], new[at : at + WINDOW])
        yield from (Match(a + at + i, b + at + j, size) for i, j, size in matcher.get_matching_blocks())


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of the most items that occur once in each sequence, and in the same order."""
    ours, theirs = Counter(old), Counter(new)
    places = {item: at for at, item in enumerate(new) if ours[item] == theirs[item] == 1}
    pairs = [(at, places[item]) for at, item in enumerate(old) if item in places]
    ends: list[int] = []
    lengths = []
    for _, place in pairs:
        lengths.append(length := bisect_left(ends, place))
        ends[length : length + 1] = [place]
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - 1 - len(chain):
            chain.append(pair)
    return chain[::-1]
