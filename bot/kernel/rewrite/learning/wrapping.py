"""Finds the core of a fix inside what its author wrapped around it to keep old versions working.

The wrapping is a `try`, a version test, an alias, or a module of the repository that hands the name on.
"""

import re
from collections.abc import Collection, Iterator

from ast_grep_py import SgNode

from bot.kernel.rewrite.clues import Clues
from bot.kernel.syntax.grammars.python import VERSION_TEST
from bot.kernel.syntax.imports import Import, Path, starts_with
from bot.kernel.syntax.lines import Splice, bare, differences, spliced
from bot.kernel.syntax.module import Module, module_of
from bot.kernel.syntax.project import Project
from bot.kernel.syntax.tree import kind_of, parts, span, text_of

_FOR_OLD_VERSIONS = re.compile(r"(?i)^not\b|<|py(thon)?_?2|== *2\b")


def unwrapped(before: Module, after: Module, clues: Clues) -> str:
    """The new text, as if only the newest versions had mattered. Each line that is left keeps its number."""
    if after.language.name != "python" or not (after.grammar and clues.symbols):
        return after.text
    old = bare(before.text)
    blocks = differences(old, bare(after.text))
    written = {line + 1 for each in blocks for line in range(each.new_start, each.new_end)}
    gone = _words("\n".join(line for each in blocks for line in old[each.start : each.end]))
    chooser = _Chooser(clues.symbols, gone | clues.said | after.grammar.builtins)
    for step in (
        chooser.statements,
        chooser.expressions,
        lambda module, lines: _aliases(before, module, lines),
    ):
        if splices := list(step(after, written)):
            after = module_of(spliced(after.text, splices), after.language)
    return after.text


class _Chooser:
    """Replaces a choice between the old way and a new one by the new one."""

    def __init__(self, symbols: Collection[str], stale: Collection[str]) -> None:
        self._symbols, self._stale = symbols, stale

    def statements(self, module: Module, written: Collection[int]) -> Iterator[Splice]:
        for node in module.grammar.guards(module.tree) if module.grammar and module.tree else ():
            blocks = (each for clause in (node, *parts(node)[1:]) for each in parts(clause))
            arms = [each for each in blocks if each.kind() == "block"]
            start, end = span(node)
            if module.line_of(start) in written and (
                arm := self._modern(arms, text_of(node.field("condition")))
            ):
                first, last = span(arm)
                margin, depth = (at - module.line_span(module.line_of(at))[0] for at in (start, first))
                code = re.sub(
                    rf"\n[ \t]{{0,{depth}}}", "\n" + module.text[start - margin : start], arm.text()
                )
                above, below = module.text.count("\n", start, first), module.text.count("\n", last, end)
                yield Splice(
                    start - margin,
                    end,
                    "\n" * above + module.text[start - margin : start] + code + "\n" * below,
                )

    def expressions(self, module: Module, written: Collection[int]) -> Iterator[Splice]:
        for node in module.tree.nodes("conditional_expression") if module.tree else ():
            first, test, *other = parts(node)
            is_new = module.line_of(span(node)[0]) in written and "\n" not in node.text()
            if (
                is_new
                and VERSION_TEST.search(test.text())
                and (arm := self._modern([first, *other], test.text()))
            ):
                yield Splice(*span(node), arm.text())

    def _modern(self, arms: list[SgNode], condition: str) -> SgNode | None:
        """The arm that says something new, if another still has what the failure is about."""
        ordered = arms[::-1] if _FOR_OLD_VERSIONS.search(condition) else arms
        words = [_words(re.sub(r"#.*", "", arm.text())) for arm in ordered]
        for at, arm in enumerate(ordered):
            others = set[str]().union(*words[:at], *words[at + 1 :])
            if words[at].difference(self._stale) and not others.isdisjoint(self._symbols):
                return arm
        return None


def _aliases(before: Module, module: Module, written: Collection[int]) -> Iterator[Splice]:
    """A new name for a dotted one gives way to what it stands for."""
    for node in module.tree.nodes("assignment") if module.tree else ():
        start, end = span(node)
        if module.line_of(start) not in written or kind_of(node.field("left")) != "identifier":
            continue
        name, value = text_of(node.field("left")), text_of(node.field("right"))
        if not re.fullmatch(r"\w+(\.\w+)+", value) or name in before.variables:
            continue
        uses = [at for at in module.variables.get(name, ()) if at != start]
        if uses and all([each.at for each in module.lookup(name, at)] == [start] for at in uses):
            yield Splice(start, end, "")
            yield from (Splice(at, at + len(name), value) for at in uses)


def handed_on(path: str, before: Module, after: Module, patch: Project, clues: Clues) -> dict[str, Import]:
    """What the file's new imports stand for, where they go through another file of the same patch."""
    old = {each.path for each in clues.missing or before.imports}
    meant = {
        each: patch.followed(path, each.path, avoiding=old)
        for each in after.imports
        if each.form == "member" and each not in before.imports
    }
    return {each.head: _as(each, full) for each, full in meant.items() if full != each.path}


def as_reported(path: str, before: Module, clues: Clues) -> dict[str, Import]:
    """What an import stands for, by the failure's word.

    If `Image.SHARP` fails for want of `PIL.Image.SHARP`, then `Image` is `PIL.Image`, wherever it came from.
    """
    given = {}
    for line in clues.lines.get(path, ()):
        start, end = before.line_span(line)
        for missing in clues.missing if before.language.name == "python" else ():
            for found in re.compile(rf"(?<![\w.])(\w+)\.{missing.name}\b").finditer(before.text, start, end):
                imported = before.resolve(found[1], found.start())
                if imported and imported.form == "member" and not starts_with(missing.path, imported.path):
                    given[imported.head] = _as(imported, missing.module)
    return given


def _as(imported: Import, path: Path) -> Import:
    return Import(path, imported.local, "member" if path[1:] else "module", imported.local != path[-1])


def _words(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", text))
