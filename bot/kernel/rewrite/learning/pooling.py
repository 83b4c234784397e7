"""Gathers the rules that each fix shows, and pools what several fixes agree on."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import get_args

from bot.kernel.change import Files
from bot.kernel.rewrite.clues import Clues
from bot.kernel.rewrite.learning.attribution import attribute, isolate
from bot.kernel.rewrite.learning.cautions import private_imports, with_cautions
from bot.kernel.rewrite.learning.findings import Finding
from bot.kernel.rewrite.learning.followers import followers, words_in
from bot.kernel.rewrite.learning.message_rules import derive
from bot.kernel.rewrite.learning.reach import tried
from bot.kernel.rewrite.learning.relevance import read
from bot.kernel.rewrite.learning.variants import variants
from bot.kernel.rewrite.lesson import Example, LearnedRule, Lesson, Reach
from bot.kernel.rewrite.messages import MessageRule
from bot.kernel.rewrite.pattern import dotted, free_names, show
from bot.kernel.rewrite.replay import Replay
from bot.kernel.rewrite.rules import Add, Drop, Pin, Provide, Rewrite, Rule
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.rewrite.source import KEYWORDS
from bot.kernel.syntax.languages import PROGRAMS

MOST_RULES = 100


def learn(examples: Iterable[Example]) -> Lesson:
    pool: dict[Rule, LearnedRule] = {}
    reproduced = []
    messages: dict[int, tuple[MessageRule, ...]] = {}
    for teacher, example in enumerate({each.change.digest: each for each in examples}.values()):
        inside = followers(read(example.change, example.failure), teacher)
        shown = list(dict.fromkeys([*_shown(example, teacher), *inside]))[:MOST_RULES]
        for taught in shown:
            pool[taught.rule] = _agreed(pool[taught.rule], taught) if taught.rule in pool else taught
        if not any(taught.ambiguous for taught in shown):
            messages[teacher] = derive(example.change, example.failure)
        if _reproduces(shown, example):
            reproduced.append(example.change.digest)
    withheld = [taught for taught in pool.values() if _needs_agreement(taught, pool)]
    ranked = sorted(
        (each for each in pool.values() if each not in withheld), key=lambda each: -len(each.teachers)
    )
    choosers = {teacher for taught in withheld for teacher in taught.teachers}
    by_message = dict.fromkeys(rule for each in messages if each not in choosers for rule in messages[each])
    return Lesson(tuple(ranked[:MOST_RULES]), tuple(reproduced), tuple(by_message)[:MOST_RULES])


def _needs_agreement(taught: LearnedRule, pool: Collection[Rule]) -> bool:
    """A name that nothing in the old code or the message leads to was chosen for the teacher's own code.

    Such is the class that a bare `except:` gains. It is passed on only once all of several fixes chose it.
    """
    rule = taught.rule
    if not isinstance(rule, Rewrite) or taught.advised or rule.zone != "code":
        return False
    if not (_adds_a_name(rule) if rule.language in PROGRAMS else _changes_product(rule)):
        return False
    rivals = [each for each in pool if isinstance(each, Rewrite) and each.pattern == rule.pattern]
    return len(taught.teachers) < 2 or len(rivals) > 1


def _adds_a_name(rule: Rewrite) -> bool:
    return not words_in(rule.pattern) and bool(free_names(rule.template) - KEYWORDS or rule.imports)


def _changes_product(rule: Rewrite) -> bool:
    """Whether one release of a thing, such as `ubuntu-20.04`, gives way to something of another name."""
    release = re.fullmatch(r"([A-Za-z]+-)v?\d[\d.]*", show(rule.pattern).strip("'\""))
    return bool(release and rule.template and not show(rule.template).lstrip("'\"[").startswith(release[1]))


def _agreed(one: LearnedRule, other: LearnedRule) -> LearnedRule:
    return replace(
        one,
        teachers=one.teachers + other.teachers,
        reach=max(one.reach, other.reach, key=get_args(Reach).index),
        owners=tuple(sorted({*one.owners, *other.owners})),
        signatures=tuple(sorted({*one.signatures, *other.signatures})),
        shapes=tuple(sorted({*one.shapes, *other.shapes})),
        at_site=one.at_site and other.at_site,
        in_dependency=one.in_dependency or other.in_dependency,
        removed_symbol=one.removed_symbol if one.removed_symbol == other.removed_symbol else "",
    )


def _reproduces(rules: list[LearnedRule], example: Example) -> bool:
    fix = attribute(example.change, example.failure)
    tree = Files({file.path: file.before for file in example.change if file.before is not None})
    try:
        result = Replay(rules, Clues.of(example.failure.signals, tree.paths()), tree).run()
    except Unsure:
        return False
    return {(file.path, file.after) for file in result} == {(file.path, file.after) for file in fix}


def _shown(example: Example, teacher: int) -> Iterator[LearnedRule]:
    reading = read(isolate(example.change, example.failure).change, example.failure)
    by_rule: dict[Rule, list[Finding]] = {}
    for finding in reading.ties:
        if finding.rule:
            by_rule.setdefault(finding.rule, []).append(finding)
    at_site = any(finding.path in reading.clues.lines for finding in reading.ties)
    for rule, findings in by_rule.items():
        taught = LearnedRule(rule, (teacher,), at_site=at_site, in_dependency=reading.clues.in_dependency)
        study = reading.studies[findings[0].path]
        if isinstance(rule, Rewrite) and _is_no_drop_in(rule, by_rule):
            continue
        if isinstance(rule, Rewrite | Drop):
            checked = tried(taught, findings, reading)
            if checked and isinstance(rule, Rewrite):
                checked = with_cautions(checked, rule, study, reading)
                yield from (checked, *variants(checked, rule, reading.clues))
            elif checked:
                yield checked
        elif isinstance(rule, Provide):
            yield replace(taught, private=private_imports([rule.imported], set(), study, reading))
        else:
            yield replace(taught, at_site=at_site and not isinstance(rule, Pin | Add))


def _is_no_drop_in(rule: Rewrite, by_rule: dict[Rule, list[Finding]]) -> bool:
    """Whether the teacher, in renaming a function, had to reword its arguments at least as often as not."""
    names = dotted(rule.pattern), dotted(rule.template)
    reworded = sum(
        len(findings)
        for other, findings in by_rule.items()
        if isinstance(other, Rewrite)
        and other != rule
        and (dotted(other.pattern), dotted(other.template)) == names
    )
    return rule.renames and reworded >= len(by_rule[rule])
