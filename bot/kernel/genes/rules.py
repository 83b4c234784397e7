"""Applies a gene's rules to one file."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from pathspec import GitIgnoreSpec

from bot.kernel.change import Tree
from bot.kernel.genes import python
from bot.kernel.genes.format import Definition, Rule, regex
from bot.kernel.rewrite import declared
from bot.kernel.syntax import language_of, parse
from bot.kernel.syntax.lines import Splice, bare, differences, spliced

MOST_WRITTEN = 100_000
"""By one rule into one file. Without it, a short gene could fill the server's memory."""


@dataclass(frozen=True)
class File:
    path: str
    text: str
    logged: frozenset[int] | None = None
    """The lines that the log names. None if it does not name the file."""
    raised: frozenset[int] = frozenset()
    """Those at which an error was raised, without their callers."""

    def edited(self, text: str) -> "File":
        """The same file with other text, and its lines followed to where they are now."""
        _require_modest(len(text) - len(self.text), self.path)
        if text == self.text or self.logged is None:
            return replace(self, text=text)
        blocks = differences(bare(self.text), bare(text))

        def followed(line: int) -> int:
            above = [block for block in blocks if block.start < line]
            return line + above[-1].new_end - above[-1].end if above else line

        return File(
            self.path, text, frozenset(map(followed, self.logged)), frozenset(map(followed, self.raised))
        )

    @property
    def every_line(self) -> range:
        return range(1, self.text.count("\n") + 2)


def apply(gene: Definition, rules: Sequence[Rule], file: File, tree: Tree) -> str:
    """The file's new text. Raises `Unsure` if the rules cannot be applied safely."""
    for name in _taken_names(gene, file):
        gene, rules = _renamed(gene, rules, name, f"{name}_compat")
    fitting = [rule for rule in rules if _fits(gene, rule, file) and not _recurs(gene, rule, file)]
    before = file.text
    for (is_pattern, *_), group in groupby(fitting, lambda rule: (_is_pattern(rule), rule.kind, rule.where)):
        if is_pattern:
            file = file.edited(_with_patterns(gene, list(group), file, tree))
        for rule in () if is_pattern else group:
            file = file.edited(_with_rule(rule, file))
    text = file.text
    for source in gene.define if text != before and file.path.endswith(".py") else ():
        text = python.with_definition(file.path, text, source)
    return text


def patterns(gene: Definition, rule: Rule, text: str | None = None) -> Iterator[declared.Declared]:
    """A rule in the form that the rewriter takes. Given a text, only the names that occur in it."""
    for old, new in rule.rename.items():
        if text is None or _last(old) in text:
            yield declared.Move(gene.language, old, new)
    if rule.replace:
        yield declared.Replace(gene.language, rule.replace, rule.to or "", gene.imports)
    if rule.argument and rule.add is None:
        for function in rule.of:
            if text is None or _last(function) in text:
                yield declared.Keyword(gene.language, function, rule.argument, rule.to or None)


def words(rule: Rule) -> list[str]:
    """A file holds one of these wherever the rule applies. A text rule has none."""
    if rule.replace:
        own = re.findall(r"(?<![$\w])[A-Za-z_]\w*+(?!\.\w)", rule.replace)
        return [max(own, key=len, default="")]
    if rule.argument and rule.add is None:
        return [rule.argument]
    if rule.attributes:
        return list(rule.attributes)
    return [_last(name) for name in (*rule.rename, *rule.of, *filter(None, [rule.decorator]))]


def in_files(rule: Rule, paths: Collection[str]) -> list[str]:
    return list(map(str, GitIgnoreSpec.from_lines(rule.files).match_files(paths)))


def _fits(gene: Definition, rule: Rule, file: File) -> bool:
    if rule.where in ("line", "file") and file.logged is None:
        return False
    if rule.unless and regex(rule.unless).search(_valid_unicode(file.text)):
        return False
    if rule.text:
        return bool(in_files(rule, [file.path]))
    return language_of(file.path).name == gene.language and any(word in file.text for word in words(rule))


def _recurs(gene: Definition, rule: Rule, file: File) -> bool:
    """Whether the file has a function of the gene's already, which calls what the rule replaces."""
    calling = (source for source in gene.define if rule.replace and rule.replace in source)
    return any(f"def {python.defined_name(source)}(" in file.text for source in calling)


def _taken_names(gene: Definition, file: File) -> Iterator[str]:
    """The names of the gene's functions that mean something else in this file."""
    for source in gene.define:
        name = python.defined_name(source) or ""
        if name in file.text and name in (module := parse(file.path, file.text)).variables:
            last_line = python.definition_for(module, source).splitlines()[-1]
            if not (last_line in file.text and re.search(rf"(def|class) {name}\b", file.text)):
                yield name


def _renamed(gene: Definition, rules: Sequence[Rule], old: str, new: str) -> tuple[Definition, list[Rule]]:
    swap = partial(re.compile(rf"\b{old}\b").sub, new)
    changes = (
        {"rename": {name: swap(to) for name, to in rule.rename.items()}}
        if rule.rename
        else {"to": swap(rule.to or "")}
        for rule in rules
    )
    renamed = [rule.model_copy(update=change) for rule, change in zip(rules, changes, strict=True)]
    return gene.model_copy(update={"define": tuple(map(swap, gene.define))}), renamed


def _is_pattern(rule: Rule) -> bool:
    return bool(rule.rename or rule.replace or (rule.argument and rule.add is None))


def _lines(rule: Rule, file: File) -> Collection[int]:
    """Where a rule may edit code that no import proves to be the same thing."""
    if rule.where == "line":
        return file.raised
    return file.every_line if rule.where or rule.text else file.logged or ()


def _with_patterns(gene: Definition, rules: Sequence[Rule], file: File, tree: Tree) -> str:
    found = [pattern for rule in rules for pattern in patterns(gene, rule, file.text)]
    return declared.apply(found, file.path, file.text, _lines(rules[0], file), tree)


def _with_rule(rule: Rule, file: File) -> str:
    if rule.decorator:
        return python.without_decorator(file.path, file.text, rule.decorator, asynchronous=bool(rule.to))
    if rule.argument and rule.add:
        return python.with_argument(file.path, file.text, rule.of, rule.argument, rule.add, rule.position)
    module, lines = parse(file.path, file.text), _lines(rule, file)
    splices = _texts(rule, file.text) if rule.text else _attributes(rule, file)
    chosen, written = [], 0
    for each in (each for each in splices if module.line_of(each.start) in lines):
        chosen.append(each)
        _require_modest(written := written + len(each.text) + 1, file.path)
    return spliced(file.text, chosen)


def _require_modest(written: int, path: str) -> None:
    if written > MOST_WRITTEN:
        raise declared.Unsure(f"a rule would write more than {MOST_WRITTEN:,} characters into {path}")


def _texts(rule: Rule, text: str) -> Iterator[Splice]:
    for found in regex(rule.text).finditer(_valid_unicode(text)):
        pieces = re.split(r"\\(.)", rule.to or "")
        pieces[1::2] = [text[slice(*found.span(int(c)))] if c.isdigit() else c for c in pieces[1::2]]
        yield Splice(found.start(), found.end(), "".join(pieces).replace("\r\n", "\n"))


def _attributes(rule: Rule, file: File) -> Iterator[Splice]:
    module = parse(file.path, file.text)
    tokens = [each for each in module.tokens if each.kind != "comment"]
    for owner, dot, name in zip(tokens, tokens[1:], tokens[2:], strict=False):
        new = rule.attributes.get(file.text[name.start : name.end])
        is_owned = not rule.of or file.text[owner.start : owner.end] in rule.of
        if new and is_owned and file.text[dot.start : dot.end] in (".", "?.", "::"):
            yield Splice(name.start, name.end, new)


def _valid_unicode(text: str) -> str:
    """RE2 takes nothing else. One character for another keeps every offset."""
    return text.encode(errors="replace").decode()


def _last(name: str) -> str:
    return re.split(r"\.|::", name)[-1]
