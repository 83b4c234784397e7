"""Other spellings of the code that a rule was learned from."""

from collections.abc import Iterator
from dataclasses import replace

from bot.kernel.rewrite.clues import Clues, words_of
from bot.kernel.rewrite.lesson import LearnedRule
from bot.kernel.rewrite.pattern import Pattern, dotted
from bot.kernel.rewrite.rules import Rewrite
from bot.kernel.syntax.imports import Path, starts_with
from bot.kernel.syntax.languages import PROGRAMS


def variants(taught: LearnedRule, rule: Rewrite, clues: Clues) -> Iterator[LearnedRule]:
    if method := _as_method(rule):
        # Only the log can tell that some other expression gives the module, or an object like it.
        yield replace(
            taught, rule=method, reach="named" if clues.missing else taught.reach, removed_symbol=""
        )
    if bare := _as_bare(rule, clues):
        yield replace(taught, rule=bare, private=())
    if rule.language not in PROGRAMS and (unquoted := _unquoted(rule)):
        yield replace(taught, rule=unquoted)


def _unquoted(rule: Rewrite) -> Rewrite | None:
    """A shell takes the same argument without its quotation marks."""
    if len(rule.pattern) < 4 or not rule.pattern[0].value == rule.pattern[-1].value == '"':
        return None
    inner = range(1, len(rule.pattern) - 1)
    template = (replace(p, kept=p.kept - 1 if p.kept and p.kept in inner else None) for p in rule.template)
    return replace(rule, pattern=rule.pattern[1:-1], template=tuple(template))


def _as_method(rule: Rewrite) -> Rewrite | None:
    """A change within a module holds however the module is reached: `logging.warn` teaches `$x.warn`."""
    owner = dotted(rule.pattern)[:-1]
    cut = 2 * len(owner) - 1
    if (
        not owner
        or not starts_with(dotted(rule.template)[:-1], owner)
        or rule.pattern[cut:] == rule.template[cut:]
    ):
        return None
    template = (
        replace(part, kept=part.kept - cut if part.kept and part.kept >= cut else None)
        for part in rule.template[cut:]
    )
    return replace(rule, pattern=rule.pattern[cut:], template=tuple(template))


def _as_bare(rule: Rewrite, clues: Clues) -> Rewrite | None:
    """A name that the failure gives without its module may have reached the teacher through a shim."""
    if len(rule.imports) != 1 or rule.imports[0].form != "member":
        return None
    path, cut = rule.imports[0].path, 2 * len(rule.imports[0].module)
    old, new = _sole_use(rule.pattern, path), _sole_use(rule.template, path)
    if old is None or new is None or path[-1] not in clues.said or clues.said & words_of(path[:-1]):
        return None

    def shortened(parts: Pattern, at: int) -> Pattern:
        return (*parts[:at], replace(parts[at + cut], gap=parts[at].gap), *parts[at + cut + 1 :])

    template = (
        replace(part, kept=part.kept - cut) if part.kept and part.kept > old else part
        for part in shortened(rule.template, new)
    )
    return replace(rule, pattern=shortened(rule.pattern, old), template=tuple(template), imports=())


def _sole_use(parts: Pattern, path: Path) -> int | None:
    """Where `path` stands, if `parts` hold no other imported name."""
    roots = [at for at, part in enumerate(parts) if part.kind == "root"]
    return roots[0] if len(roots) == 1 and starts_with(dotted(parts[roots[0] :]), path) else None
