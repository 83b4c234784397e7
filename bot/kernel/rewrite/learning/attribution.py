"""The hunks of a patch that answer its failure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from posixpath import basename

from bot.kernel.change import Change, FileChange, lines_of
from bot.kernel.lockfiles import is_lock_file
from bot.kernel.rewrite.learning.findings import Study
from bot.kernel.rewrite.learning.relevance import OWN_VERSION, Reading, Relevance, read
from bot.kernel.rewrite.places import PROSE
from bot.kernel.rewrite.rules import Pin
from bot.kernel.signals.failure import Failure
from bot.kernel.syntax.lines import Block, differences

_DEFINITION = re.compile(
    r"\b(?:def|class|func|function|fn|const|let|var|type|struct) +(?:\([^)]*\) *)?(\w+)"
    r"|^\s*(?:\w+\.)?(\w+) *:?=",
    re.M,
)


@dataclass(frozen=True)
class Hunk:
    path: str
    block: Block
    gone: frozenset[str]
    come: frozenset[str]
    words: frozenset[str]
    """All the words of its new lines."""
    provides: frozenset[str]
    """The names that it defines or imports."""
    withdraws: frozenset[str]
    """The names that it no longer does."""


def attribute(change: Change, failure: Failure) -> Change:
    """The hunks tied to a signal, and those that they need. With no firm tie, all but the housekeeping."""
    reading = read(change, failure)
    if max(reading.ties.values(), default=Relevance.NONE) < Relevance.LINE:
        return without_housekeeping(change, failure)
    hunks = [
        hunk
        for file in change
        if not PROSE.search(file.path)
        for hunk in _hunks(file, reading.studies.get(file.path))
    ]
    kept = {hunk for hunk in hunks if _is_tied(hunk, reading)}
    while needed := {hunk for hunk in hunks if hunk not in kept and _is_needed(hunk, kept)}:
        kept |= needed
    if any(isinstance(finding.rule, Pin) for finding in reading.ties):
        kept |= {hunk for hunk in hunks if is_lock_file(hunk.path)}
    files = (
        _only(file, [hunk.block for hunk in hunks if hunk in kept and hunk.path == file.path])
        for file in change
    )
    return Change(tuple(filter(None, files))) or without_housekeeping(change, failure)


def without_housekeeping(change: Change, failure: Failure) -> Change:
    """Without changelogs and the project's own version, unless the failure or the patch is about them."""
    named = read(change, failure).clues.lines
    files = []
    for file in change:
        new = lines_of(file.after)
        blocks = differences(lines_of(file.before), new)
        real = [
            b
            for b in blocks
            if not (b.new_end > b.new_start and all(map(OWN_VERSION.match, new[b.new_start : b.new_end])))
        ]
        if file.path in named or not (PROSE.search(file.path) or real != blocks):
            files.append(file)
        elif not PROSE.search(file.path) and (rest := _only(file, real)):
            files.append(rest)
    return Change(tuple(files)) or change


def _hunks(file: FileChange, study: Study | None) -> Iterator[Hunk]:
    old, new = lines_of(file.before), lines_of(file.after)
    for block in _split(differences(old, new)):
        texts = "".join(old[block.start : block.end]), "".join(new[block.new_start : block.new_end])
        had, has = (frozenset(re.findall(r"\w+", text)) for text in texts)
        defined = [{a or b for a, b in _DEFINITION.findall(text)} for text in texts]
        if study:
            ours, theirs = set(study.before.imports), set(study.after.imports)
            defined[0] |= {each.local.rpartition(".")[2] for each in ours - theirs} & had
            defined[1] |= {each.local.rpartition(".")[2] for each in theirs - ours} & has
        stem = {basename(file.path).partition(".")[0]} if file.before is None else set()
        yield Hunk(
            file.path,
            block,
            had - has,
            has - had,
            has,
            frozenset(defined[1] - defined[0] | stem),
            frozenset(defined[0] - defined[1]),
        )


def _split(blocks: list[Block]) -> Iterator[Block]:
    """Neighbouring lines that each changed may have changed for different reasons."""
    for start, end, new_start, new_end in blocks:
        if end - start == new_end - new_start:
            yield from (
                Block(start + i, start + i + 1, new_start + i, new_start + i + 1) for i in range(end - start)
            )
        else:
            yield Block(start, end, new_start, new_end)


def _is_tied(hunk: Hunk, reading: Reading) -> bool:
    start, end, new_start, new_end = hunk.block
    return any(
        finding.path == hunk.path
        and (
            any(start < n <= end for n in finding.old_lines)
            or any(new_start < n <= new_end for n in finding.new_lines)
        )
        for finding in reading.ties
    )


def _is_needed(hunk: Hunk, kept: set[Hunk]) -> bool:
    """It defines what they bring in, uses what they define, or tidies away what they stop using."""
    return any(
        hunk.provides & other.words
        or hunk.gone & other.withdraws
        or (hunk.path == other.path and (hunk.withdraws & other.gone or hunk.come & other.provides))
        for other in kept
    )


def _only(file: FileChange, blocks: list[Block]) -> FileChange | None:
    if not blocks or file.before is None or file.after is None:
        return file if blocks else None
    lines, new = lines_of(file.before), lines_of(file.after)
    for start, end, new_start, new_end in reversed(blocks):
        lines[start:end] = new[new_start:new_end]
    return replace(file, after="".join(lines))
