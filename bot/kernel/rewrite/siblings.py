"""Guesses where a missing name went, from where another name of the same module went."""

from collections.abc import Iterator
from dataclasses import replace
from posixpath import commonprefix

from bot.kernel.rewrite.lesson import LearnedRule, Lesson
from bot.kernel.rewrite.missing import Missing
from bot.kernel.rewrite.pattern import Pattern, dotted
from bot.kernel.rewrite.rules import Rewrite
from bot.kernel.syntax.imports import Import
from bot.kernel.syntax.languages import PROGRAMS


def by_analogy(lesson: Lesson, missing: Missing) -> Iterator[tuple[LearnedRule, LearnedRule]]:
    """Each rule that renames a sibling of `missing`, with the same rule made for `missing` itself."""
    for taught in lesson.rules:
        rule = taught.rule
        if not isinstance(rule, Rewrite) or not rule.renames or taught.needs or taught.reach == "named":
            continue
        *module, old = dotted(rule.pattern)
        new = rule.template[-1].value
        if old == missing.name or not missing.is_at((*module, missing.name)):
            continue
        name, grammar = _respelled(missing.name, old, new), PROGRAMS[rule.language].grammar
        if name is None or (len(rule.template) == 1 and not (grammar and name in grammar.builtins)):
            continue
        pattern, template = _ending_in(rule.pattern, missing.name), _ending_in(rule.template, name)
        imports, private = (
            tuple(_of(each, new, name) for each in side) for side in (rule.imports, taught.private)
        )
        guess = replace(rule, pattern=pattern, template=template, imports=imports)
        yield taught, replace(taught, rule=guess, private=private, removed_symbol="")


def _respelled(name: str, old: str, new: str) -> str | None:
    """`name`, changed as `old` was: not at all, or by the same beginning or ending."""
    if old == new:
        return name
    tail = len(commonprefix([old[::-1], new[::-1]]))
    if 2 * tail >= len(old) and (gone := old[: len(old) - tail]) and name.startswith(gone):
        return new[: len(new) - tail] + name.removeprefix(gone) or None
    head = len(commonprefix([old, new]))
    if 2 * head >= len(old) and (gone := old[head:]) and name.endswith(gone):
        return name.removesuffix(gone) + new[head:] or None
    return None


def _ending_in(parts: Pattern, name: str) -> Pattern:
    return (*parts[:-1], replace(parts[-1], value=name, text=name, kept=None))


def _of(imported: Import, old: str, new: str) -> Import:
    """The import of `new` that is made like this import of `old`. That of a whole module serves both."""
    if imported.path[-1] != old:
        return imported
    local = imported.local.removesuffix(old) + new if imported.local.endswith(old) else new
    return replace(imported, path=(*imported.path[:-1], new), local=local, aliased=False)
