"""Rules that a person writes down. They compile to the same rules that are learned from fixes."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bot.kernel.change import Tree
from bot.kernel.errors import EvoError
from bot.kernel.rewrite.clues import Clues
from bot.kernel.rewrite.editor import Editor
from bot.kernel.rewrite.lesson import LearnedRule, Lesson
from bot.kernel.rewrite.pattern import Part, Pattern, carrying, spelled
from bot.kernel.rewrite.rules import Rewrite
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.rewrite.source import Source
from bot.kernel.syntax import Import, Project, language_of
from bot.kernel.syntax.grammars.grammar import Grammar
from bot.kernel.syntax.imports import Path
from bot.kernel.syntax.languages import CLOSERS, PAIRS, PROGRAMS, Language
from bot.kernel.syntax.module import Module

__all__ = ["Declared", "Keyword", "Move", "Replace", "Unsure", "apply", "learned"]

_HOLE = re.compile(r"(?<![\w$])\$(\$\$)?([A-Za-z_]\w*)")
_ONE, _MANY = "one_hole__", "many_hole__"
"""What stands for `$` and `$$$` while a pattern is read as code."""


@dataclass(frozen=True)
class Move:
    """A name, or a whole module, that has a new full name. That may be a builtin."""

    language: str
    old: str
    new: str
    imports: tuple[str, ...] = ()
    """How to import the new name, where its spelling does not tell which part is the module."""

    def __post_init__(self) -> None:
        for name in (self.old, self.new):
            _path(name, self.language)

    @cached_property
    def compiled(self) -> LearnedRule:
        language, grammar = _language(self.language)
        old, new = _path(self.old, self.language), _path(self.new, self.language)
        pattern = spelled(old, language.dot)
        is_crate = language.name == "rust" and len(new) > 1 and new[0].islower()
        if (new[0] in grammar.builtins and not is_crate) or re.match(r"_[^_]", new[0]):
            template = (Part("token", new[0], new[0]), *spelled(new, language.dot)[1:])
            return LearnedRule(Rewrite(language.name, pattern, template), (0,))
        imports = _imports(self.imports, language) or (import_for(new, language),)
        return LearnedRule(Rewrite(language.name, pattern, spelled(new, language.dot), imports=imports), (0,))


@dataclass(frozen=True)
class Replace:
    """Code before and after. `$x` stands for one expression, and `$$$xs` for any number of arguments."""

    language: str
    before: str
    after: str
    imports: tuple[str, ...] = ()
    """Statements that say what the names in `before` and `after` mean."""

    def __post_init__(self) -> None:
        _language(self.language)
        holes = [{found[0] for found in _HOLE.finditer(side)} for side in (self.before, self.after)]
        if unknown := sorted(holes[1] - holes[0]):
            raise EvoError(f"{unknown[0]} is in the new code `{self.after}`, but not in the old")
        if not re.match(rf"(?:{_HOLE.pattern}+)?+\s*+(?!{_HOLE.pattern})\S", self.before.strip()):
            raise EvoError(f"the pattern `{self.before}` must have some code of its own at or near its start")
        for side in (self.before, self.after):
            code = re.sub(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", "", side)
            if any(code.count(opener) != code.count(closer) for opener, closer in PAIRS.items()):
                raise EvoError(f"the brackets of `{side}` do not pair up")

    @cached_property
    def compiled(self) -> LearnedRule:
        language, _ = _language(self.language)
        imports = _imports(self.imports, language)
        pattern, template = (_pattern(side, language, imports) for side in (self.before, self.after))
        if template[:1] == pattern[:1] and pattern[0].kind == "hole" and pattern[0] not in template[1:]:
            # A receiver that stays in its place may be anything, so the rule need not take it in.
            pattern, template = (
                (pattern[1:], template[1:]) if template[1:2] == pattern[1:2] else (pattern, template)
            )
        return LearnedRule(
            Rewrite(language.name, pattern, carrying(pattern, template), imports=imports), (0,)
        )


@dataclass(frozen=True)
class Keyword:
    """A keyword argument of one function that is renamed, or dropped if `new` is None."""

    language: str
    call: str
    """The function's full name, or `$x.name` for a method."""
    old: str
    new: str | None = None

    def __post_init__(self) -> None:
        _path(_HOLE.sub("x", self.call), self.language)
        if wrong := [name for name in (self.old, self.new) if name is not None and not name.isidentifier()]:
            raise EvoError(f"`{wrong[0]}` is not the name of a keyword argument")

    @cached_property
    def compiled(self) -> LearnedRule:
        language, _ = _language(self.language)
        mark = "=" if language.name == "python" else ":"
        key = (Part("token", self.old, self.old), Part("token", mark, mark))
        if self.new is None:
            rule = Rewrite(language.name, (*key, Part("hole", "value")), ())
        else:
            rule = Rewrite(language.name, key, (Part("token", self.new, self.new), replace(key[1], kept=1)))
        return LearnedRule(rule, (0,), owners=(_HOLE.sub("", self.call),), owners_only=True)


Declared = Move | Replace | Keyword


def learned(rules: Iterable[Declared]) -> Lesson:
    """The rules as `propose` takes them. Where two fit one place, the earlier wins."""
    listed = list(rules)
    ranked = (replace(rule.compiled, rank=-at) for at, rule in enumerate(listed))
    return Lesson(tuple(ranked))


def apply(
    rules: Sequence[Declared], path: str, text: str, lines: Collection[int] = (), tree: Tree | None = None
) -> str:
    """The text after the rules. Raises `Unsure` if the result would be wrong, or would not parse.

    A name that resolves through imports changes everywhere. Anything else changes on `lines`, and where it is
    provably the same thing as there. With `tree`, a name that other files import from this one is kept.
    """
    suited = [each for each in learned(rules).rules if each.rule.language == language_of(path).name]
    clues = Clues(frozenset(), frozenset(), "", "", {path: set(lines)}, False)
    return Editor(path, text, suited, clues, set(), Project(tree) if tree else None).run().text


def import_for(path: Path, language: Language) -> Import:
    """The plainest import through which a full name can be used."""
    grammar = language.grammar
    if grammar is None or language.name in ("rust", "java"):
        types = (depth for depth, name in enumerate(path, 1) if name[0].isupper())
        return Import.member(path[: next(types, len(path))])
    depth = next(
        (
            n
            for n in range(len(path) - 1, 1, -1)
            if all(grammar.holds_imports(path[:m]) for m in range(2, n + 1))
        ),
        1,
    )
    return Import(path[:depth], grammar.module_name(path[:depth]))


def _language(name: str) -> tuple[Language, Grammar]:
    language = PROGRAMS.get("javascript" if name == "typescript" else name)
    if language is None or language.grammar is None:
        raise EvoError(
            f"rules can be written for python, javascript, typescript, go, rust and java, not {name}"
        )
    return language, language.grammar


def _path(name: str, language: str) -> Path:
    """A module of Go or JavaScript is one part, whatever slashes it holds."""
    known, _ = _language(language)
    slashed = (
        re.match(r"(?:[^\s]*/)?[\w:@-]+(?:\.(?:v\d+|[cm]?js)\b)?", name)
        if known.name in ("go", "javascript")
        else None
    )
    first = slashed[0] if slashed else name.partition(known.dot)[0]
    rest = name[len(first) :].split(known.dot)
    if rest[0] or not all(
        re.fullmatch(r"[\w$]+", each) for each in (rest[1:] if slashed else [first, *rest[1:]])
    ):
        raise EvoError(f"`{name}` is not a full name, such as `collections.abc.Mapping`")
    return (first, *rest[1:])


def _imports(statements: Sequence[str], language: Language) -> tuple[Import, ...]:
    found = {each: Module(f"{each}\n", language).imports for each in statements}
    if wrong := [each for each, imports in found.items() if not imports]:
        raise EvoError(f"`{wrong[0]}` is not an import statement")
    return tuple(imported for imports in found.values() for imported in imports)


def _pattern(code: str, language: Language, imports: Sequence[Import]) -> Pattern:
    text = _HOLE.sub(lambda found: (_MANY if found[1] else _ONE) + found[2], code.strip())
    source = Source(text, language, {each.head: each for each in imports})
    parts = []
    for at, token in enumerate(source.tokens):
        gap = "" if token.value in CLOSERS and "\n" not in source.gap(at) else source.gap(at)
        if token.value.startswith((_ONE, _MANY)):
            kind, _, name = token.value.partition("__")
            parts.append(Part("hole" if f"{kind}__" == _ONE else "arguments", name, gap=gap))
        else:
            shown = token.value if token.kind == "root" or not source.written(at) else source.raw(at)
            parts.append(Part("root" if token.kind == "root" else "token", token.value, shown, gap))
    return tuple(parts)
