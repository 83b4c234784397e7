"""Refuses a fix that takes back what the pull request or branch under review set out to do.

Lines are compared by their words and operators, so a formatter undoes nothing. They are matched by
content, because CI may have checked a merge in which they have moved.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from bot.kernel.change import Change, FileChange
from bot.kernel.gate.paths import is_code
from bot.kernel.gate.refusal import Refusal
from bot.kernel.lockfiles import is_lock_file

TOKEN = re.compile(r"\w+(?:\.\d\w*)*|[<>=!]=|[-+*/%<>!&|^~]")
IMPORT = re.compile(
    r"""^[ \t]*+(?:from\ [\w.]+\ import\ (?:\([^)]*\)|.*) | import\ \([^)]*\) | import\ [^\n{]*\{[^}]*\}.*
    | (?:pub\ )?use\ [\w:]+\{[^;]*; | (?:import|use|using|require|\#include)\ .*
    | (?:const|let|var)\ [^=\n]*=\ require\(.*)""",
    re.MULTILINE | re.VERBOSE,
)
COMMENT = re.compile(r"(?<!\S)(?:#|//).*")
BOUNDS = re.compile(
    r"""(?<![\w./-])([a-z][\w./-]{0,99}+)(?:\[[^\]\n]{0,99}\])?(?:["':,(@ ]|=(?!=)){0,9}+"""
    r"((?:[<>=!~^]{0,3} ?v?\d[\w.*]*+[, ]{0,2})*)",
    re.IGNORECASE,
)
BOUND = re.compile(r"([<>=!~^]*) ?v?(\d{1,18}(?:\.\d{1,18})*)")
DEAD_CODE = re.compile(
    r"(?i)unused|(?:never|not) (?:used|read)|unnecessary|unneeded|needless|redundant|useless|unreachable"
)
"""What linters say of code that can go."""
NO_LIMIT = (math.inf,)
MOST_COMPARED = 500
"""How many lines are searched for another version of one line."""

Words = tuple[str, ...]
Version = tuple[float, ...]


@dataclass(frozen=True)
class Edit:
    """The lines that one file loses and gains, apart from comments and imports."""

    file: FileChange

    @cached_property
    def old(self) -> list[str]:
        return _lines(self.file.path, self.file.before)

    @cached_property
    def new(self) -> list[str]:
        return _lines(self.file.path, self.file.after)

    @cached_property
    def removed(self) -> list[str]:
        return _only_in(self.old, self.new)

    @cached_property
    def added(self) -> list[str]:
        return _only_in(self.new, self.old)

    @cached_property
    def imported(self) -> tuple[Counter[str], Counter[str]]:
        """The words that its imports lose, and those that they gain."""
        texts = (self.file.before or "", self.file.after or "")
        old, new = (Counter(_words(" ".join(IMPORT.findall(text)))) for text in texts)
        return old - new, new - old

    @property
    def only_tidies(self) -> bool:
        """Whether it does no more than format, and sort or remove imports."""
        return _words(" ".join(self.old)) == _words(" ".join(self.new)) and not self.imported[1]


def undoing(fix: Change, review: Change, *, dead_code: bool = False) -> Iterator[Refusal]:
    """With `dead_code`, a linter has called code needless, so lines that the review added may go."""
    reviewed = {file.path: Edit(file) for file in review}
    edits = [edit for edit in map(Edit, fix) if not edit.only_tidies or edit.file.after is None]
    for edit in edits:
        path = edit.file.path
        faults = _taken_back(edit, reviewed[path], dead_code) if path in reviewed else iter(())
        if fault := next(faults, None) or _bound_again(edit, reviewed.values()):
            yield Refusal("undoing", f"it undoes the change under review: it {fault} in {path}", path)
    if edits and review and all(Edit(f).only_tidies and f.path in fix.paths for f in _left(review, fix)):
        yield Refusal("undoing", "it undoes the whole change under review", edits[0].file.path)


def _left(review: Change, fix: Change) -> Iterator[FileChange]:
    """What would be left of the review, in both directions, so that an added import counts as well."""
    left = review.then(fix)
    yield from left
    yield from left.reversed()


def _taken_back(fix: Edit, review: Edit, dead_code: bool) -> Iterator[str]:
    path = fix.file.path
    if review.file.before is None and fix.file.after is None:
        yield "deletes the new file"
    if review.file.after is None and fix.file.after is not None:
        yield "brings back the deleted file"
    if (review.imported[0] & fix.imported[1]) and (review.imported[1] & fix.imported[0]):
        yield "goes back to the old import"
    written = set(map(_words, review.added))
    for line in (line for line in fix.removed if _words(line) in written):
        origin, result = _closest(line, review.removed), _closest(line, fix.added)
        if origin and result and _reverts(origin, line, result):
            yield f"changes `{line[:80]}` back"
        elif not (result or is_lock_file(path) or (dead_code and is_code(path))) and _is_lost(line, fix):
            yield f"removes `{line[:80]}`"
    if not is_lock_file(path):
        yield from (f"puts `{line[:80]}` back" for line in _restored(fix, review))


def _is_lost(line: str, fix: Edit) -> bool:
    """Whether the line goes with nothing in its place. It may have been joined, split or rewritten."""
    lost = Counter(_words(" ".join(fix.removed))) - Counter(_words(" ".join(fix.added)))
    repeated = _words(line) in map(_words, fix.new)
    return len(fix.added) < len(fix.removed) and Counter(_words(line)) <= lost and not repeated


def _restored(fix: Edit, review: Edit) -> Iterator[str]:
    """Deleted lines that return. A line of code must return to its place, as many lines look alike."""
    deleted = set(map(_words, review.removed))
    was, now = _neighbours(review.old), _neighbours(fix.new)
    for line in fix.added:
        words = _words(line)
        if words in deleted and (not is_code(fix.file.path) or was[words] & now[words]):
            yield line
    if not is_code(fix.file.path):
        dropped = _bounds(review.removed).keys() - _bounds(review.new).keys()
        yield from (line for line in fix.added if next(iter(_bounds([line])), None) in dropped)


def _neighbours(lines: list[str]) -> dict[Words, set[tuple[int, Words]]]:
    padded = [(), *map(_words, lines), ()]
    found: dict[Words, set[tuple[int, Words]]] = {}
    for above, line, below in zip(padded, padded[1:], padded[2:], strict=False):
        found.setdefault(line, set()).update({(-1, above), (1, below)})
    return found


def _reverts(origin: str, line: str, result: str) -> bool:
    """Whether `result` moves `line`, which the review made of `origin`, back toward it."""
    was, now, fixed = (Counter(_words(text)) for text in (origin, line, result))
    came, went, dropped, brought = now - was, was - now, now - fixed, fixed - now
    swapped_back = came & dropped and went & brought
    cut_again = came and not went and not brought and came <= dropped
    first, second, third = (_bounds([text]) for text in (origin, line, result))
    names = first.keys() & second.keys() & third.keys()
    moved_back = any(_moves_back(first[name], second[name], third[name]) for name in names)
    return bool(_words(origin) == _words(result) or swapped_back or cut_again or moved_back)


def _bound_again(fix: Edit, reviewed: Iterable[Edit]) -> str | None:
    """A limit that the review raised or lifted may not come back on another line, or in another file."""
    if is_lock_file(fix.file.path):
        return None
    limits = {name: spec for name, spec in _bounds(fix.added).items() if re.search("<|[=~]=", spec)}
    before = _bounds(fix.removed)
    for review in reviewed if limits else ():
        if is_code(review.file.path) or is_lock_file(review.file.path):
            continue
        was, now = _bounds(review.removed), _bounds(review.added)
        for name in sorted(limits.keys() & was.keys() & now.keys()):
            old, new, fixed = (_range(side[name])[1] for side in (was, now, limits))
            if old < new > fixed and fixed < _range(before.get(name, ""))[1]:
                return f"holds {name} back again"
    return None


def _moves_back(origin: str, spec: str, result: str) -> bool:
    ends = zip(_range(origin), _range(spec), _range(result), strict=True)
    return any(old < new > fixed or old > new < fixed for old, new, fixed in ends)


def _bounds(lines: Iterable[str]) -> dict[str, str]:
    """Each name in these lines, with the versions or the number that follow it."""
    found: dict[str, str] = {}
    for name, spec in BOUNDS.findall("\n".join(lines)):
        key = re.sub(r"[_.]", "-", name.lower())
        found[key] = f"{found.get(key, '')} {spec}"
    return found


def _range(spec: str) -> tuple[Version, Version]:
    """The lowest and the highest version that `spec` allows."""
    bounds = [(sign, _version(number)) for sign, number in BOUND.findall(spec) if sign != "!="]
    lowest = max((version for sign, version in bounds if "<" not in sign), default=())
    highest = min((version for sign, version in bounds if sign not in (">", ">=")), default=NO_LIMIT)
    return lowest, highest


def _version(number: str) -> Version:
    return tuple(map(float, re.sub(r"(?:\.0+)+$", "", number).split(".")))


def _closest(line: str, others: list[str]) -> str | None:
    """The line that is most like this one, if it starts alike or shares half of its words."""
    words = _words(line)

    def likeness(other: str) -> float:
        theirs = _words(other)
        shared = 2 * len({*words} & {*theirs}) / (len({*words}) + len({*theirs}))
        return shared + 0.5 * (_name(line) == _name(other))

    best = max(others[:MOST_COMPARED], key=likeness, default=None)
    return best if best and likeness(best) >= 0.5 else None


def _name(line: str) -> str:
    return re.split(r"[^\w./-]", re.sub(r"^\W+", "", line), maxsplit=1)[0].lower()


def _lines(path: str, text: str | None) -> list[str]:
    code = IMPORT.sub("", text or "") if is_code(path) else text or ""
    return [line.strip() for line in COMMENT.sub("", code).splitlines() if re.search(r"\w", line)]


def _only_in(lines: list[str], others: list[str]) -> list[str]:
    extra = Counter(map(_words, lines)) - Counter(map(_words, others))
    return [line for line in lines if _words(line) in extra]


def _words(text: str) -> Words:
    return tuple(TOKEN.findall(text))
