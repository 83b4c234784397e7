"""Tries a rule on its own teacher, to see how far it holds."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.kernel.rewrite.clues import Clues, is_distinctive, is_version
from bot.kernel.rewrite.identity import LOCAL
from bot.kernel.rewrite.learning.findings import Finding, Study
from bot.kernel.rewrite.learning.relevance import Reading, Relevance
from bot.kernel.rewrite.lesson import LearnedRule, Reach
from bot.kernel.rewrite.pattern import dotted
from bot.kernel.rewrite.rules import Drop, Rewrite, Rule, sites_of
from bot.kernel.rewrite.rules.site import Site
from bot.kernel.rewrite.source import CONSTANTS, KEYWORDS, Source
from bot.kernel.signals.failure import Signal
from bot.kernel.syntax.imports import Path, starts_with
from bot.kernel.syntax.languages import PROGRAMS

_RAISED = re.compile(r"(Error|Exception|panic)$")
_ABOUT_A_NAME = re.compile(
    r"(?i)has no attribute|cannot (import|find)|no module|not defined|undefined (method|function|constant)"
    r"|not a (function|constructor)|export|deprecat|renamed|(re)?moved|no longer"
    r"|(keyword|required|positional) (\w+ )?argument"
)
_OF_A_PLAIN_VALUE = re.compile(r"'(NoneType|str|bytes|list|tuple|int|float|bool)' object|for nil\b")


def tried(taught: LearnedRule, findings: list[Finding], reading: Reading) -> LearnedRule | None:
    """The sites that the teacher changed show where the rule holds; those it left, where it may not.

    None if the rule does not do what its teacher did.
    """
    rule, clues = taught.rule, reading.clues
    fixed: list[Site] = []
    left: list[Site] = []
    beyond_the_log = False
    for path in dict.fromkeys(finding.path for finding in findings):
        study = reading.studies[path]
        lines = {line for each in findings if each.path == path for line in each.old_lines}
        had, has = (_sites(rule, path, side) for side in (study.before, study.after))
        shown = [site for site in had if lines.intersection(site.lines)]
        if (had and len(has) >= len(had)) or (shown and not _is_faithful(rule, shown, study.after)):
            return None
        fixed += shown
        left += has
        named = clues.lines.get(path, set())
        beyond_the_log |= len(findings) > 1 and any(named.isdisjoint(site.lines) for site in shown)
    about_arguments = isinstance(rule, Rewrite) and _is_about_arguments(rule, clues)
    signatures = {site.signature for site in fixed if about_arguments} - {""}
    left = [site for site in left if not signatures or site.signature in signatures]
    owners = {owner for site in fixed for owner in site.owner if not owner.startswith(LOCAL)}
    telling = beyond_the_log or _is_telling(rule, findings, reading)
    first = reading.studies[findings[0].path]
    retired = _retired_module if first.after.language.code else _retired_version
    return replace(
        taught,
        reach=_reach(rule, reading, left, owners, telling=telling),
        owners=tuple(sorted(owners)),
        shapes=tuple(sorted({shape for site in fixed for shape in site.shape})),
        signatures=tuple(sorted(signatures)),
        removed_symbol="" if left else retired(rule, first, clues),
    )


def _is_faithful(rule: Rule, sites: list[Site], after: Source) -> bool:
    """Whether the rule writes, at some site, what the teacher did."""
    if isinstance(rule, Rewrite) and rule.move:
        return True
    written = _squashed(after.text)
    return any(site.imports or _squashed(site.splice.text) in written for site in sites)


def _is_telling(rule: Rule, findings: list[Finding], reading: Reading) -> bool:
    """Whether the rule's own words, and not only the line in the log, say where it belongs."""
    tie = max(reading.ties[finding] for finding in findings)
    words = {word for each in findings for word in each.about & reading.clues.symbols} - KEYWORDS - CONSTANTS
    advised = tie == Relevance.ADVICE and is_distinctive(rule.word)
    return (
        any(re.search(r"\w", word) for word in words)
        or advised
        or tie == Relevance.NONE
        or not reading.clues.lines
    )


def _reach(rule: Rule, reading: Reading, left: list[Site], owners: set[str], *, telling: bool) -> Reach:
    if isinstance(rule, Rewrite) and rule.language in PROGRAMS:
        if rule.renames and any(each.is_at(dotted(rule.pattern)) for each in reading.clues.missing):
            return "anywhere"  # A name that is gone is gone everywhere, whatever the teacher overlooked.
        if all(map(_blames_a_value, reading.answers or reading.each)):
            return "named"
    if not telling:
        return "alike" if not left and isinstance(rule, Rewrite) and is_distinctive(rule.word) else "named"
    if not (spared := [site for site in left if not site.common or site.owner & owners]):
        return "anywhere"
    alike = all(not site.owner or site.owner & owners for site in spared)
    return "named" if alike and reading.clues.lines else "alike"


def _blames_a_value(signal: Signal) -> bool:
    """Whether something was raised over what one call was given. Other calls may be given better."""
    about_a_name = _ABOUT_A_NAME.search(signal.message) and not _OF_A_PLAIN_VALUE.search(signal.message)
    return bool(_RAISED.search(signal.code or "")) and not about_a_name


def _is_about_arguments(rule: Rewrite, clues: Clues) -> bool:
    """Whether the function is still there, so that other calls of it may be healthy."""
    if len(rule.pattern) > 1 and rule.pattern[1].value in ("=", ":"):
        return False
    return bool(re.search(r"(?i)\b(argument|parameter)s?\b", clues.message))


def _squashed(text: str) -> str:
    return re.sub(r"[\s,'\"]", "", text)


def _sites(rule: Rule, path: str, source: Source) -> list[Site]:
    return [site for site in sites_of(rule, path, source, {}) if site.changes(source.text)]


def _retired_version(rule: Rule, study: Study, clues: Clues) -> str:
    """The version that the failure is about, if the fix did away with it."""
    word = rule.word if isinstance(rule, Drop) else ""
    if isinstance(rule, Rewrite) and len(rule.pattern) == 1:
        word = rule.pattern[0].value
    return word if is_version(word) and word in clues.symbols and word not in study.after.places else ""


def _retired_module(rule: Rule, study: Study, clues: Clues) -> str:
    """The module or imported name that the failure is about, if the fix did away with it."""
    path, dot = dotted(rule.pattern) if isinstance(rule, Rewrite) else (), study.after.language.dot
    if path in _failed_imports(study, clues) and all(each.path != path for each in study.after.imports):
        return dot.join(path)
    for depth in range(len(path), 0, -1):
        if dot.join(module := path[:depth]) in clues.symbols:
            had = any(starts_with(each.module, module) for each in study.before.imports)
            has = any(starts_with(each.path, module) for each in study.after.imports)
            return dot.join(module) if had and not has and clues.said.isdisjoint(path[depth:]) else ""
    return ""


def _failed_imports(study: Study, clues: Clues) -> Iterator[Path]:
    """The members that the failure names, at the very statement that imports them."""
    for statement in study.before.statements:
        if study.before.text.count("\n", 0, statement.start) + 1 in clues.lines.get(study.path, ()):
            members = (item.imported.path for item in statement.items if item.imported.form == "member")
            yield from (path for path in members if path[-1] in clues.symbols)
