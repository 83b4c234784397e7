"""Changes that go with a change to the head of their function."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.kernel.rewrite.learning.relevance import Reading
from bot.kernel.rewrite.lesson import LearnedRule
from bot.kernel.rewrite.pattern import Pattern
from bot.kernel.rewrite.rules import Rewrite
from bot.kernel.rewrite.source import CONSTANTS, KEYWORDS
from bot.kernel.syntax.languages import CLOSERS
from bot.kernel.syntax.module import Module


def followers(reading: Reading, teacher: int) -> Iterator[LearnedRule]:
    """The changes of syntax in each function whose head the fix changed, as `await` goes with `async`."""
    for study in reading.studies.values():
        module = study.before.module
        starts = {each: _first_code(module, each.old_lines[0]) for each in study.findings if each.old_lines}
        functions = {each: where for each, at in starts.items() if (where := module.function_at(at))}
        heads = {at for each, at in functions.items() if each in reading.ties and at[0] == starts[each]}
        inside = (each.rule for each, at in functions.items() if at in heads and each not in reading.ties)
        for rule in (_less_context(each) for each in inside if isinstance(each, Rewrite)):
            if rule.template and not words_in(rule.pattern + rule.template):
                yield LearnedRule(rule, (teacher,), follows=True)


def _less_context(rule: Rewrite) -> Rewrite:
    """Without the dotted name that both sides end in."""
    pattern, template = rule.pattern, rule.template
    while pattern[1:] and template[1:] and pattern[-1] == template[-1] and pattern[-1].value not in CLOSERS:
        pattern, template = pattern[:-1], template[:-1]
    return replace(rule, pattern=pattern, template=template, imports=())


def _first_code(module: Module, line: int) -> int:
    start, end = module.line_span(line)
    return end - len(module.text[start:end].lstrip())


def words_in(parts: Pattern) -> set[str]:
    """Its words, less those of the language itself."""
    return {p.value for p in parts if not p.is_hole and re.search(r"\w", p.value)} - KEYWORDS - CONSTANTS
