"""Tells the fix for a failure from the rest of its commit."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from posixpath import basename

from bot.kernel.change import Change, FileChange, lines_of
from bot.kernel.lockfiles import is_lock_file
from bot.kernel.rewrite.clues import Clues
from bot.kernel.rewrite.learning.findings import Finding
from bot.kernel.rewrite.learning.hunks import Hunk, assemble, cut, in_one_place
from bot.kernel.rewrite.learning.relevance import OWN_VERSION, Relevance, is_generic, read
from bot.kernel.rewrite.places import PROSE, named_lines
from bot.kernel.rewrite.rules import Pin
from bot.kernel.signals.failure import Failure, Signal

_TEST = re.compile(r"test_(\w+)\.\w+|([\w-]+?)(?:_test|_spec|\.test|\.spec|Test)\.\w+")
_COMMENT = re.compile(r"\s*(?:$|# |//)")
_LONGEST_STATEMENT = 20


@dataclass(frozen=True)
class Isolated:
    """The part of a change that is the fix. It is empty if that cannot be told from the rest."""

    change: Change
    hunks: frozenset[Hunk]
    signals: tuple[Signal, ...]
    """The signals that it is tied to. With none, it is the fix only because nothing else changed."""


def answered(change: Change, failure: Failure) -> tuple[Signal, ...]:
    """The signals that some part of the change is tied to."""
    return isolate(change, failure).signals


def attribute(change: Change, failure: Failure) -> Change:
    """The fix if it can be isolated, and otherwise all of the change but changelogs and the version."""
    return isolate(change, failure).change or assemble(change, _work(change, failure)) or change


@lru_cache(maxsize=32)
def isolate(change: Change, failure: Failure) -> Isolated:
    """Keep the hunks with the strongest kind of tie to a signal, and the hunks that those need."""
    ties = _Ties(change, failure)
    for kind in (ties.direct, ties.by_function, ties.by_wording, ties.by_file):
        if tied := {signal: found for signal in failure.signals if (found := kind(signal))}:
            kept = ties.with_support(ties.companions(tied).union(*tied.values()))
            break
    else:
        kept = ties.with_support(ties.sole_edit())
    return Isolated(assemble(change, kept), frozenset(kept), tuple(tied))


def _work(change: Change, failure: Failure) -> list[Hunk]:
    """The hunks but for prose and the project's own version, unless the failure is in that file."""
    named = named_lines(failure.signals, change.paths)
    hunks = cut(change)
    real = [
        hunk
        for hunk in hunks
        if hunk.path in named
        or not (PROSE.search(hunk.path) or (hunk.new and all(map(OWN_VERSION.match, hunk.new))))
    ]
    return real or hunks


class _Ties:
    """The ways in which hunks are tied to a signal, strongest first."""

    def __init__(self, change: Change, failure: Failure) -> None:
        self._files = {file.path: file for file in change}
        self._reading, hunks = read(change, failure), _work(change, failure)
        self._hunks = [hunk for hunk in hunks if not is_lock_file(hunk.path)] or hunks
        self._locks = {hunk for hunk in hunks if is_lock_file(hunk.path)}
        self._in_file: dict[str, list[Hunk]] = {}
        for hunk in self._hunks:
            self._in_file.setdefault(hunk.path, []).append(hunk)
        self._called = set(re.findall(r"(\w+)\(", failure.evidence))

    def direct(self, signal: Signal) -> set[Hunk]:
        """It changes what the message names, or else the line, or else defines what is missing."""
        clues = self._reading.each[signal]
        if found := self._of_findings(signal, Relevance.ADVICE):
            return found
        found = {hunk for path, lines in clues.lines.items() for hunk in self._at(path, lines)}
        return found or {hunk for hunk in self._hunks if _supplies(hunk, clues) and not is_generic(signal)}

    def by_function(self, signal: Signal) -> set[Hunk]:
        """It lies in a function that the log passes through, or that the failing statement calls."""
        clues = self._reading.each[signal]
        functions = self._called | clues.symbols
        return {
            hunk
            for hunk in self._hunks
            if hunk.function in functions
            or any(line in hunk.extent for line in clues.lines.get(hunk.path, ()))
        }

    def by_wording(self, signal: Signal) -> set[Hunk]:
        """It shares a word with the message, or pins a package that the log passes through."""
        return self._of_findings(signal, Relevance.TRACE)

    def by_file(self, signal: Signal) -> set[Hunk]:
        """It is the one edit to a file that the log names or that the failing test is about."""
        clues = self._reading.each[signal]
        tested = {m[1] or m[2] for file, _ in signal.sites if (m := _TEST.fullmatch(basename(file)))}
        found: set[Hunk] = set()
        for path, hunks in self._in_file.items():
            name, file = basename(path), self._files[path]
            near = path in clues.lines or name in clues.said or name.rpartition(".")[0] in tested
            if near and (in_one_place(hunks) or _only_rearranges(file) or is_lock_file(path)):
                found.update(hunks)
        return found

    def sole_edit(self) -> set[Hunk]:
        """With no tie: the whole change if it is one edit, in one place or repeated."""
        repeated = self._holding(self._reading.ties) if not self._reading.answers else set()
        edits = [hunk for hunk in self._hunks if not _is_aside(hunk)] or self._hunks
        if all(map(is_generic, self._reading.each)) and all(hunk.creates for hunk in edits):
            return set()
        if repeated and self.with_support(repeated) >= {*edits}:
            return repeated
        return set(edits) if edits and in_one_place(edits) else set()

    def companions(self, tied: Collection[Signal]) -> set[Hunk]:
        """The same edit to names that no log shows, since a test stops at its first error."""
        if not set(tied) & set(self._reading.answers):
            return set()
        return self._holding(each for each, tie in self._reading.ties.items() if tie >= Relevance.ADVICE)

    def with_support(self, kept: set[Hunk]) -> set[Hunk]:
        """Add the hunks that the kept ones need, and the lock files if a version changes."""
        kept, fresh = set(kept), kept
        while fresh:
            fresh = set(supporting(fresh, [hunk for hunk in self._hunks if hunk not in kept]))
            kept |= fresh
        pins = (
            each
            for study in self._reading.studies.values()
            for each in study.findings
            if isinstance(each.rule, Pin)
        )
        return kept | self._locks if self._locks and kept & self._holding(pins) else kept

    def _at(self, path: str, lines: Collection[int]) -> Iterator[Hunk]:
        """The hunks that change the statements on these lines, or else those added beside them."""
        old = lines_of(self._files[path].before)
        hunks = [hunk for hunk in self._in_file.get(path, ()) if not hunk.only_defines]
        for line in lines:
            statement = _statement(old, line)
            near = [hunk for hunk in hunks if any(map(hunk.touches, statement))]
            inside = [
                hunk for hunk in near if hunk.old or statement.start <= hunk.block.start < statement[-1]
            ]
            yield from inside or near

    def _of_findings(self, signal: Signal, least: Relevance) -> set[Hunk]:
        ties = self._reading.answers.get(signal, {})
        return self._holding(finding for finding, tie in ties.items() if tie >= least)

    def _holding(self, findings: Iterable[Finding]) -> set[Hunk]:
        old: dict[str, set[int]] = {}
        new: dict[str, set[int]] = {}
        for finding in findings:
            old.setdefault(finding.path, set()).update(finding.old_lines)
            new.setdefault(finding.path, set()).update(finding.new_lines)
        return {
            hunk
            for path in old
            for hunk in self._in_file.get(path, ())
            # A new function is not the fix for mentioning a name. It must be what is missing, or be called.
            if not hunk.only_defines
            if not old[path].isdisjoint(range(hunk.block.start + 1, hunk.block.end + 1))
            or not new[path].isdisjoint(range(hunk.block.new_start + 1, hunk.block.new_end + 1))
        }


def _statement(lines: list[str], first: int) -> range:
    """The lines, counted from 1, from `first` to where its round and square brackets close."""
    depth = 0
    for last, line in enumerate(lines[first - 1 : first + _LONGEST_STATEMENT], first):
        depth += line.count("(") + line.count("[") - line.count(")") - line.count("]")
        if depth <= 0:
            return range(first, last + 1)
    return range(first, first + 1)


def _is_aside(hunk: Hunk) -> bool:
    """Whether it cannot have turned a check green: it adds a test, or changes only comments."""
    adds_test = bool(_TEST.fullmatch(basename(hunk.path))) and (hunk.creates or hunk.only_defines)
    lines = (*hunk.old, *hunk.new)
    return adds_test or (bool(lines) and all(map(_COMMENT.match, lines)))


def _supplies(hunk: Hunk, clues: Clues) -> bool:
    """Whether it defines a name, or creates a file, that the message is about."""
    if hunk.creates:
        name = basename(hunk.path)
        return name.partition(".")[0] in clues.symbols or name in clues.said
    is_local = bool(hunk.function) and not any(n in hunk.extent for n in clues.lines.get(hunk.path, ()))
    return not is_local and bool(hunk.provides & clues.symbols)


def _only_rearranges(file: FileChange) -> bool:
    """Whether the file keeps all of its words, as after a formatter."""
    before, after = (Counter(re.findall(r"\w+", text or "")) for text in (file.before, file.after))
    return before == after


def supporting(kept: Collection[Hunk], others: Iterable[Hunk]) -> Iterator[Hunk]:
    """The hunks that define what the kept ones bring in, or that follow a name which those take away."""
    files: dict[str, list[Hunk]] = {}
    for hunk in kept:
        files.setdefault(hunk.path, []).append(hunk)
    everywhere, in_file = _Names.of(kept), {path: _Names.of(hunks) for path, hunks in files.items()}
    for hunk in others:
        near = in_file.get(hunk.path, _Names.of(()))
        in_scope = near.come_by_extent.get(hunk.extent, set()) if hunk.function else near.come
        defines = (
            hunk.provides & (everywhere.come if hunk.is_shared else in_scope) or hunk.imports & near.words
        )
        follows = hunk.gone & everywhere.withdrawn or hunk.gone & near.unimported
        tidies = (hunk.unimports if hunk.function else hunk.withdraws) & near.gone
        adopts = hunk.gone and hunk.come & near.provided
        is_imported = hunk.creates and hunk.module in everywhere.imported
        if defines or is_imported or follows or tidies or adopts:
            yield hunk


@dataclass
class _Names:
    """What some hunks do to names."""

    come: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    gone: set[str] = field(default_factory=set)
    provided: set[str] = field(default_factory=set)
    withdrawn: set[str] = field(default_factory=set)
    """The definitions that other files could use, and that are gone."""
    imported: set[str] = field(default_factory=set)
    unimported: set[str] = field(default_factory=set)
    come_by_extent: dict[range, set[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, hunks: Iterable[Hunk]) -> "_Names":
        names = cls()
        for hunk in hunks:
            names.come |= hunk.come
            names.words |= hunk.words
            names.gone |= hunk.gone
            names.imported |= hunk.imports
            names.provided |= hunk.provides
            (names.withdrawn if hunk.is_shared else names.unimported).update(hunk.withdraws)
            names.come_by_extent.setdefault(hunk.extent, set()).update(hunk.come)
        return names
