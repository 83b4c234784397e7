"""Tries each rule on its own teacher, and pools what several teachers agree on."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import get_args

from bot.kernel.change import Files
from bot.kernel.rewrite.clues import Clues, is_distinctive, is_version, words_of
from bot.kernel.rewrite.identity import LOCAL
from bot.kernel.rewrite.learning.attribution import attribute, isolate
from bot.kernel.rewrite.learning.findings import Finding, Study
from bot.kernel.rewrite.learning.message_rules import derive
from bot.kernel.rewrite.learning.relevance import Reading, Relevance, read
from bot.kernel.rewrite.lesson import Example, LearnedRule, Lesson, Reach
from bot.kernel.rewrite.messages import MessageRule
from bot.kernel.rewrite.pattern import Pattern, dotted, free_names
from bot.kernel.rewrite.replay import Replay
from bot.kernel.rewrite.rules import Add, Drop, Pin, Provide, Rewrite, Rule, sites_of
from bot.kernel.rewrite.rules.site import Site, Unsure
from bot.kernel.rewrite.source import CONSTANTS, KEYWORDS, Source
from bot.kernel.syntax.imports import Import, Path, starts_with
from bot.kernel.syntax.languages import CLOSERS, DOTS, PROGRAMS
from bot.kernel.syntax.module import Module

MOST_RULES = 100


def learn(examples: Iterable[Example]) -> Lesson:
    pool: dict[Rule, LearnedRule] = {}
    reproduced = []
    messages: dict[MessageRule, None] = {}
    for teacher, example in enumerate({each.change.digest: each for each in examples}.values()):
        followers = _followers(read(example.change, example.failure), teacher)
        shown = list(dict.fromkeys([*_shown(example, teacher), *followers]))[:MOST_RULES]
        for taught in shown:
            pool[taught.rule] = _agreed(pool[taught.rule], taught) if taught.rule in pool else taught
        if not any(taught.ambiguous for taught in shown):
            messages |= dict.fromkeys(derive(example.change, example.failure))
        if _reproduces(shown, example):
            reproduced.append(example.change.digest)
    passed_on = (taught for taught in pool.values() if not _needs_agreement(taught, pool))
    ranked = sorted(passed_on, key=lambda taught: -len(taught.teachers))
    return Lesson(tuple(ranked[:MOST_RULES]), tuple(reproduced), tuple(messages)[:MOST_RULES])


def _needs_agreement(taught: LearnedRule, pool: Collection[Rule]) -> bool:
    """A name that nothing in the old code or the message leads to was chosen for the teacher's own code.

    Such is the class that a bare `except:` gains. It is passed on only once all of several fixes chose it.
    """
    rule = taught.rule
    if (
        not isinstance(rule, Rewrite)
        or not PROGRAMS.get(rule.language)
        or taught.advised
        or rule.zone != "code"
    ):
        return False
    if _names(rule.pattern) or not (free_names(rule.template) - KEYWORDS or rule.imports):
        return False
    rivals = [each for each in pool if isinstance(each, Rewrite) and each.pattern == rule.pattern]
    return len(taught.teachers) < 2 or len(rivals) > 1


def _agreed(one: LearnedRule, other: LearnedRule) -> LearnedRule:
    return replace(
        one,
        rule=min(one.rule, other.rule, key=_aliases),
        teachers=one.teachers + other.teachers,
        reach=max(one.reach, other.reach, key=get_args(Reach).index),
        owners=tuple(sorted({*one.owners, *other.owners})),
        signatures=tuple(sorted({*one.signatures, *other.signatures})),
        shapes=tuple(sorted({*one.shapes, *other.shapes})),
        at_site=one.at_site and other.at_site,
        in_dependency=one.in_dependency or other.in_dependency,
        removed_symbol=one.removed_symbol if one.removed_symbol == other.removed_symbol else "",
    )


def _aliases(rule: Rule) -> int:
    """An alias is one teacher's habit, so the plainest way to import is the one to pass on."""
    return sum(each.aliased for each in rule.imports) if isinstance(rule, Rewrite) else 0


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
            tried = _tried(taught, findings, reading)
            if tried and isinstance(rule, Rewrite):
                yield from _with_cautions(tried, rule, study, reading)
            elif tried:
                yield tried
        elif isinstance(rule, Provide):
            yield replace(taught, private=_private([rule.imported], set(), study, reading))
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


def _followers(reading: Reading, teacher: int) -> Iterator[LearnedRule]:
    """The changes of syntax in each function whose head the fix changed, as `await` goes with `async`."""
    for study in reading.studies.values():
        module = study.before.module
        starts = {each: _first_code(module, each.old_lines[0]) for each in study.findings if each.old_lines}
        functions = {each: where for each, at in starts.items() if (where := module.function_at(at))}
        heads = {at for each, at in functions.items() if each in reading.ties and at[0] == starts[each]}
        inside = (each.rule for each, at in functions.items() if at in heads and each not in reading.ties)
        for rule in (_less_context(each) for each in inside if isinstance(each, Rewrite)):
            if rule.template and not _names(rule.pattern + rule.template):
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


def _names(parts: Pattern) -> set[str]:
    """Its words, less those of the language itself."""
    return {p.value for p in parts if not p.is_hole and re.search(r"\w", p.value)} - KEYWORDS - CONSTANTS


def _tried(taught: LearnedRule, findings: list[Finding], reading: Reading) -> LearnedRule | None:
    """The sites that the teacher changed show where the rule holds; those it left, where it may not."""
    rule, tie = taught.rule, max(reading.ties[finding] for finding in findings)
    fixed: list[Site] = []
    left: list[Site] = []
    unnamed = False
    for path in dict.fromkeys(finding.path for finding in findings):
        study, lines = (
            reading.studies[path],
            {n for each in findings if each.path == path for n in each.old_lines},
        )
        had, has = (_sites(rule, path, side) for side in (study.before, study.after))
        if had and len(has) >= len(had):
            return None
        shown = [site for site in had if lines.intersection(site.lines)]
        is_move = isinstance(rule, Rewrite) and rule.move
        if (
            shown
            and not is_move
            and not any(
                site.imports or _squashed(site.splice.text) in _squashed(study.after.text) for site in shown
            )
        ):
            return None
        fixed += shown
        left += has
        named = reading.clues.lines.get(path, set())
        unnamed |= len(findings) > 1 and any(named.isdisjoint(site.lines) for site in shown)
    owners = {owner for site in fixed for owner in site.owner if not owner.startswith(LOCAL)}
    about_arguments = isinstance(rule, Rewrite) and _is_about_arguments(rule, reading.clues)
    signatures = {site.signature for site in fixed if about_arguments} - {""}
    left = [site for site in left if not signatures or site.signature in signatures]
    spared = [site for site in left if not site.common or site.owner & owners]
    names = {
        word for each in findings for word in each.about & reading.clues.symbols if re.search(r"\w", word)
    }
    telling = (
        bool(names - KEYWORDS - CONSTANTS) or tie == Relevance.NONE or unnamed or not reading.clues.lines
    )
    telling = telling or (tie == Relevance.ADVICE and is_distinctive(rule.word))
    reach: Reach = "anywhere" if telling else "named"
    if not telling and not left and isinstance(rule, Rewrite) and is_distinctive(rule.word):
        reach = "alike"
    if spared and telling:
        reach = (
            "named"
            if reading.clues.lines and all(not s.owner or s.owner & owners for s in spared)
            else "alike"
        )
    if (
        isinstance(rule, Rewrite)
        and rule.renames
        and any(each.is_at(dotted(rule.pattern)) for each in reading.clues.missing)
    ):
        reach = "anywhere"  # A name that is gone is gone everywhere, whatever the teacher overlooked.
    shapes = {shape for site in fixed for shape in site.shape}
    removed_symbol = "" if left else _retired(rule, reading.studies[findings[0].path], reading.clues)
    return replace(
        taught,
        reach=reach,
        owners=tuple(sorted(owners)),
        shapes=tuple(sorted(shapes)),
        signatures=tuple(sorted(signatures)),
        removed_symbol=removed_symbol,
    )


def _is_about_arguments(rule: Rewrite, clues: Clues) -> bool:
    """Whether the function is still there, so that other calls of it may be healthy."""
    if len(rule.pattern) > 1 and rule.pattern[1].value in ("=", ":"):
        return False
    return bool(re.search(r"(?i)\b(argument|parameter)s?\b", clues.message))


def _squashed(text: str) -> str:
    return re.sub(r"[\s,'\"]", "", text)


def _sites(rule: Rule, path: str, source: Source) -> list[Site]:
    return [
        s
        for s in sites_of(rule, path, source, {})
        if source.text[s.splice.start : s.splice.end] != s.splice.text
    ]


def _retired(rule: Rule, study: Study, clues: Clues) -> str:
    """The version or the module that the failure is about, if the fix did away with it."""
    if not study.after.language.code:
        word = (
            rule.word
            if isinstance(rule, Drop)
            else rule.pattern[0].value
            if isinstance(rule, Rewrite) and len(rule.pattern) == 1
            else ""
        )
        return word if is_version(word) and word in clues.symbols and word not in study.after.places else ""
    path, dot = dotted(rule.pattern) if isinstance(rule, Rewrite) else (), study.after.language.dot
    if path in _failed_imports(study, clues) and all(each.path != path for each in study.after.imports):
        return dot.join(path)
    for depth in range(len(path), 0, -1):
        if (module := dot.join(path[:depth])) in clues.symbols:
            only = clues.said.isdisjoint(path[depth:])
            return (
                module
                if only
                and all(each.path[:depth] != path[:depth] for each in study.after.imports)
                and any(each.module[:depth] == path[:depth] for each in study.before.imports)
                else ""
            )
    return ""


def _failed_imports(study: Study, clues: Clues) -> Iterator[Path]:
    """The members that the failure names, at the very statement that imports them."""
    for statement in study.before.statements:
        if study.before.text.count("\n", 0, statement.start) + 1 in clues.lines.get(study.path, ()):
            members = (item.imported.path for item in statement.items if item.imported.form == "member")
            yield from (path for path in members if path[-1] in clues.symbols)


def _with_cautions(
    taught: LearnedRule, rule: Rewrite, study: Study, reading: Reading
) -> Iterator[LearnedRule]:
    old = {part.value for part in rule.pattern}
    new = {part.value for part in rule.template if not part.is_hole and part.value.isidentifier()} - old
    offered = re.findall(r"(\w+)(?:\.|::)(\w+)", reading.clues.message)
    choices = {name for owner, name in offered if owner in old and name not in old}
    roots = {part.value for part in rule.pattern if part.kind == "root"}
    taught = replace(
        taught,
        ambiguous=" or " in reading.clues.message and len(choices) > 1 and bool(choices & new),
        advised=bool(new) and new <= reading.clues.said,
        needs=tuple(sorted(_own_names(rule, study, reading))),
        private=_private(rule.imports, roots, study, reading, rule.move),
    )
    yield taught
    if method := _as_method(rule, reading.clues):
        yield replace(taught, rule=method)
    if bare := _as_bare(rule, reading.clues):
        yield replace(taught, rule=bare, private=())
    if not study.after.language.code and (unquoted := _unquoted(rule)):
        yield replace(taught, rule=unquoted)


def _unquoted(rule: Rewrite) -> Rewrite | None:
    """A shell takes the same argument without its quotation marks."""
    if len(rule.pattern) < 4 or not rule.pattern[0].value == rule.pattern[-1].value == '"':
        return None
    inner = range(1, len(rule.pattern) - 1)
    template = (replace(p, kept=p.kept - 1 if p.kept and p.kept in inner else None) for p in rule.template)
    return replace(rule, pattern=rule.pattern[1:-1], template=tuple(template))


def _as_method(rule: Rewrite, clues: Clues) -> Rewrite | None:
    """`logging.warn` teaches `$x.warn` too, when the failure does not speak of the module."""
    owner = dotted(rule.pattern)[:-1]
    cut = 2 * len(owner) - 1
    if not owner or dotted(rule.template)[:-1] != owner or clues.said & words_of(owner):
        return None
    template = (replace(part, kept=part.kept and part.kept - cut) for part in rule.template[cut:])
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


def _own_names(rule: Rewrite, study: Study, reading: Reading) -> set[str]:
    """Names that the new text takes from the teacher's code."""
    if not study.after.language.code or rule.zone != "code":
        return set()
    defined = {name for each in reading.studies.values() for name in each.after.defined}
    fresh = defined - {name for each in reading.studies.values() for name in each.before.defined}
    members = {name.value for dot, name in pairwise(rule.template) if dot.value in DOTS and not name.is_hole}
    free, grammar = free_names(rule.template), study.after.language.grammar
    # Python has no globals but its builtins. Elsewhere a name may come from the platform or the package.
    own = free if rule.language == "python" else (free & defined) - reading.clues.said
    return (own - set(grammar.builtins if grammar else ())) | (members & fresh) - reading.clues.said


def _private(
    imports: Iterable[Import],
    roots: set[str],
    study: Study,
    reading: Reading,
    move: tuple[tuple[str, ...], tuple[str, ...]] | None = None,
) -> tuple[Import, ...]:
    """Everyone has the standard library, the package that failed and one that the message recommends."""
    folders = {part.partition(".")[0] for path in reading.studies for part in path.split("/")}
    familiar = folders | {each.path[0] for each in study.before.imports}

    def is_public(imported: Import) -> bool:
        root = imported.path[0]
        if root.startswith((".", "@/", "~")) or root in ("crate", "super", "self"):
            return root in roots
        package = "/".join(
            root.split("/")[: 3 if "." in root.partition("/")[0] else 1 + root.startswith("@")]
        )
        grammar = study.after.language.grammar
        known = bool(grammar and grammar.is_standard(root)) or any(r.startswith(package) for r in roots)
        relocated = (
            move is not None and root not in familiar and (move[0][-1] == move[1][-1] or len(move[0]) == 1)
        )
        return (
            known or relocated or (root in reading.clues.said | reading.clues.symbols and root not in folders)
        )

    return tuple(each for each in imports if not is_public(each))
