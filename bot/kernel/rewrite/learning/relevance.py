"""Which parts of a patch answer which signals of its failure."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from bot.kernel.change import Change, Files
from bot.kernel.rewrite.clues import Clues, is_distinctive, is_version, words_of
from bot.kernel.rewrite.learning.findings import Finding, Study
from bot.kernel.rewrite.pattern import dotted, show
from bot.kernel.rewrite.places import LARGEST_FILE, PROSE, is_ours
from bot.kernel.rewrite.rules import Add, Pin, Provide, Rewrite, Rule
from bot.kernel.signals.failure import Failure, Signal
from bot.kernel.signals.fingerprint import is_stock
from bot.kernel.syntax.languages import language_of
from bot.kernel.syntax.lines import Block, differences
from bot.kernel.syntax.project import Project

FEW = 3
"""A patch with no tie teaches rules only if it shows no more than this many."""

ABSENT = re.compile(
    r"(?i)undefined|undeclared|unresolved|not (?:defined|declared|found|exist)|cannot (?:find|resolve|import)"
    r"|\bno (?:\w+ )?(?:attribute|member|module|method|such)"
)
"""A message that says that a name does not exist."""
OWN_VERSION = re.compile(
    r"""(?i)^\W*(?:__|current_)?version(?:__)?["']? *[:=] *["']?v?\d[\w.+-]*["']?,?\s*$"""
)


class Relevance(IntEnum):
    """How a finding is connected with a signal. Only the strongest kind that a patch shows counts."""

    NONE = 0
    TRACE = 1
    """It pins a package that the log passes through."""
    WORDING = 2
    """It changes a word that the message uses."""
    LINE = 3
    """It changes the line that the log names."""
    ADVICE = 4
    """It brings in what the message asks for, or pins the package that the message names."""
    SYMBOL = 5
    """It changes what the message is about."""


@dataclass(frozen=True)
class Reading:
    clues: Clues
    studies: dict[str, Study]
    ties: dict[Finding, Relevance]
    """The findings that belong to the fix."""
    answers: dict[Signal, dict[Finding, Relevance]]
    """The findings that are tied to each signal, for the signals that have some."""
    each: dict[Signal, Clues]


def is_generic(signal: Signal) -> bool:
    """Whether the message could be that of any bug, as `NullPointerException` or `assert 2 == 3` could."""
    return is_stock(signal.message)


@lru_cache(maxsize=8)
def read(change: Change, failure: Failure) -> Reading:
    clues = Clues.of(failure.signals, change.paths, failure.evidence)
    patch = Project(Files({file.path: file.after for file in change if file.after is not None}))
    studies = {
        file.path: Study(file.path, file.before, file.after, clues, patch)
        for file in change
        if file.before is not None
        and file.after is not None
        and _is_readable(file.path, file.before + file.after)
    }
    findings = [each for study in studies.values() for each in study.findings if not _is_release(each, study)]
    each_clues = {signal: Clues.of([signal], change.paths, failure.evidence) for signal in failure.signals}
    telling = {signal: own for signal, own in each_clues.items() if not is_generic(signal)}
    tied = {signal: _answering(findings, own, _core(signal)) for signal, own in telling.items()}
    signals = [signal for signal in tied if _is_meant(signal, tied, each_clues)]
    ties = {finding: tie for signal in signals for finding, tie in tied[signal].items()}
    firm = {each.rule for each, tie in ties.items() if tie >= Relevance.ADVICE}
    ties |= {each: Relevance.SYMBOL for each in findings if each not in ties and _goes_with(each, firm)}
    # If the log points at a line of the project's own, an edit that has nothing to do with it is a guess.
    is_placed = any(signal.line and not signal.in_dependency for signal in telling)
    if telling and not ties and (not is_placed or all(isinstance(each.rule, Pin | Add) for each in findings)):
        ties = _whole(findings)
    return Reading(clues, studies, ties, {signal: tied[signal] for signal in signals}, each_clues)


def _is_readable(path: str, text: str) -> bool:
    return len(text) < 2 * LARGEST_FILE and "\0" not in text and is_ours(path) and not PROSE.search(path)


def _is_release(finding: Finding, study: Study) -> bool:
    lines = study.after.text.split("\n")[finding.new_lines.start - 1 : finding.new_lines.stop - 1]
    return not isinstance(finding.rule, Pin) and bool(lines) and all(map(OWN_VERSION.match, lines))


def _tie(finding: Finding, clues: Clues, core: frozenset[str]) -> Relevance:
    if isinstance(rule := finding.rule, Pin):
        name = re.escape(rule.name.rpartition("/")[2]).replace(r"\-", "[-_.]")
        mention = re.compile(rf"(?i)(?<![\w-]){name}(?![\w-])")
        if any(map(mention.search, clues.symbols)):
            return Relevance.SYMBOL if rule.blamed or clues.in_dependency else Relevance.ADVICE
        if mention.search(clues.message):
            return Relevance.ADVICE
        return Relevance.TRACE if mention.search(clues.evidence) else Relevance.NONE
    on_line = _is_on_line(finding, clues)
    elsewhere = clues.in_dependency and not on_line and language_of(finding.path).code
    words = finding.about | finding.brings
    if not on_line and words.isdisjoint(core):
        clues = replace(clues, symbols=frozenset())
    if finding.about & clues.symbols:
        return Relevance.WORDING if elsewhere else Relevance.SYMBOL
    if words & clues.anchors:
        return Relevance.ADVICE
    if on_line:
        return Relevance.LINE
    # Code is full of the plain words that messages are written in.
    telling = r"\w[A-Z_]" if language_of(finding.path).code else r".{5}"
    return (
        Relevance.WORDING if any(re.search(telling, word) for word in words & clues.said) else Relevance.NONE
    )


def _is_on_line(finding: Finding, clues: Clues) -> bool:
    return not clues.lines.get(finding.path, set()).isdisjoint(finding.old_lines)


def _core(signal: Signal) -> frozenset[str]:
    """The symbols that tie an edit wherever it is: not punctuation, nor the `org` of `org.shop.Cart`."""
    words = words_of(signal.symbols)
    leading = {part for word in words for part in word.split(".")[:-1] if not is_version(word)}
    last = {word.rpartition(".")[2] for word in words if "." in word}
    return frozenset(word for word in words - (leading - last - {*signal.symbols}) if re.search(r"\w", word))


def _answering(findings: list[Finding], clues: Clues, core: frozenset[str]) -> dict[Finding, Relevance]:
    """Of two edits to one library, the one that has more of the symbols is the fix."""
    ties = {finding: _tie(finding, clues, core) for finding in findings}
    best = max(ties.values(), default=Relevance.NONE)
    found = [finding for finding, tie in ties.items() if best and tie == best]
    if any(isinstance(each.rule, Pin) and each.rule.blamed for each in found):
        found = [each for each in found if isinstance(each.rule, Pin)]
    if ABSENT.search(clues.message) and any(isinstance(each.rule, Provide) for each in found):
        found = [each for each in found if isinstance(each.rule, Provide)]
    shared = {each.about & clues.symbols for each in found}
    return {
        each: best
        for each in found
        if isinstance(each.rule, Pin) or not any(each.about & clues.symbols < more for more in shared)
    }


def _is_meant(
    signal: Signal, tied: dict[Signal, dict[Finding, Relevance]], clues: dict[Signal, Clues]
) -> bool:
    """Whether some finding fits this signal at least as well as it fits any other."""

    def fit(finding: Finding, signal: Signal) -> tuple[Relevance, float]:
        symbols = clues[signal].symbols
        return tied[signal].get(finding, Relevance.NONE), len(finding.about & symbols)

    return any(
        _is_on_line(each, clues[signal]) or all(fit(each, signal) >= fit(each, other) for other in tied)
        for each in tied[signal]
    )


def _goes_with(finding: Finding, rules: set[Rule | None]) -> bool:
    """A test stops at its first error, so a fix often makes the same change to names that no log shows."""
    match finding.rule:
        case None:
            return finding.wraps and bool(rules)
        case Rewrite() as rule if rule.zone == "code":
            return any(
                isinstance(other, Rewrite) and _change_in(rule) == _change_in(other) != () for other in rules
            )
        case Pin() as pin:
            is_needed = pin.was is None and pin.name in map(str.lower, _new_modules(rules))
            return is_needed or any(isinstance(o, Pin) and _are_released_together(pin, o) for o in rules)
        case Add() as add:
            return add.label in _new_modules(rules)
    return False


def _new_modules(rules: set[Rule | None]) -> set[str]:
    rewrites = (rule for rule in rules if isinstance(rule, Rewrite))
    return {p.value for rule in rewrites for p in rule.template if p.kind == "root" and p not in rule.pattern}


def _change_in(rule: Rewrite) -> tuple[object, ...]:
    """The letters that a rule takes out and puts in, and the module that it does so in."""
    old, new = show(rule.pattern), show(rule.template)
    blocks = differences(old, new) or [Block(0, 0, 0, 0)]
    gone, come = old[blocks[0].start : blocks[-1].end], new[blocks[0].new_start : blocks[-1].new_end]
    module = dotted(rule.pattern)[:-1]
    if is_version(gone) or is_version(come) or not (module or is_distinctive(rule.word)):
        return ()
    return rule.language, module, gone, come


def _are_released_together(one: Pin, other: Pin) -> bool:
    """Parts of one product share a publisher and a word, and move between the same versions."""
    (owner, _, name), (other_owner, _, other_name) = one.name.rpartition("/"), other.name.rpartition("/")
    shared = set(name.split("-")) & set(other_name.split("-"))
    return (owner, one.was, one.spec) == (other_owner, other.was, other.spec) and bool(shared)


def _whole(findings: list[Finding]) -> dict[Finding, Relevance]:
    """With no tie, a patch is all fix if it repeats one edit, or edits a few neighbouring settings."""
    rules = {each.rule for each in findings}
    code = [each for each in findings if language_of(each.path).code and not isinstance(each.rule, Pin)]
    telling = all(
        isinstance(each.rule, Rewrite) and (dotted(each.rule.pattern) or len(code) > 1) for each in code
    )
    lines = sorted(line for each in findings for line in each.new_lines or each.old_lines)
    together = (
        len({each.path for each in findings}) == 1 and bool(lines) and lines[-1] - lines[0] < len(lines)
    )
    small = None not in rules and len(rules) <= (FEW if together and not code else 1) and telling
    return dict.fromkeys(findings if small else [], Relevance.NONE)
