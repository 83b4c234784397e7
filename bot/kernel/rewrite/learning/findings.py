"""Everything that a patch does to one file, each with the rule that would do it again."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from textwrap import dedent

from bot.kernel.rewrite.clues import Clues, is_version, words_of
from bot.kernel.rewrite.learning.edits import Alignment, Edit
from bot.kernel.rewrite.learning.holes import generalise
from bot.kernel.rewrite.learning.wrapping import as_reported, handed_on, unwrapped
from bot.kernel.rewrite.pattern import spelled
from bot.kernel.rewrite.rules import Add, Drop, Pin, Provide, Prune, Rewrite, Rule
from bot.kernel.rewrite.rules.entries import name_of
from bot.kernel.rewrite.rules.outline import Outline
from bot.kernel.rewrite.rules.pins import changed_pins
from bot.kernel.rewrite.rules.rewrite import Zone
from bot.kernel.rewrite.source import Source, source_of
from bot.kernel.syntax.imports import Import, Path, starts_with
from bot.kernel.syntax.languages import PLAIN, language_of
from bot.kernel.syntax.lines import Block, bare, differences
from bot.kernel.syntax.module import module_of
from bot.kernel.syntax.project import Project

LONGEST_EDIT = 1000
"""In characters. A longer edit is a rewrite, not an instance of a rule."""
LONGEST_ADDITION = 30
"""In lines."""


@dataclass(frozen=True)
class Finding:
    path: str
    rule: Rule | None
    old_lines: range
    new_lines: range
    """Lines count from 1."""
    about: frozenset[str]
    """The words of what it changes, and of what that belongs to."""
    brings: frozenset[str] = frozenset()
    """The words that it adds."""
    wraps: bool = False
    """It keeps old versions working beside the fix."""


class Study:
    """One file of a patch, read in the light of its failure."""

    def __init__(
        self, path: str, before: str, after: str, clues: Clues, patch: Project | None = None
    ) -> None:
        """`patch` holds the files of the whole change, as it left them."""
        self.path, self._clues, language = path, clues, language_of(path)
        old = module_of(before, language)
        new = module_of(unwrapped(old, module_of(after, language), clues), language)
        self._written = after
        reported = as_reported(path, old, clues)
        given = reported | (handed_on(path, old, new, patch, clues) if patch else {})
        self.before = Source(before, language, reported) if reported else source_of(before, language)
        self.after = Source(new.text, language, given) if given else source_of(new.text, language)
        # The teacher's own variables say nothing about other code, even when the log names them.
        own = self.before.defined & self.after.defined
        self._alignment = Alignment(self.before, self.after, clues.anchors - own)

    @cached_property
    def findings(self) -> list[Finding]:
        found = list(self._pins())
        if self.before.language.code:
            found += self._imports()
        else:
            found += [each for each in (*self._drops(), *self._additions()) if not _overlaps(each, found)]
        edits = [self._finding(self._alignment, edit) for edit in self._alignment.edits()]
        whole = [each for each in found if isinstance(each.rule, Pin | Drop | Add)]
        edits = [each for each in edits if not (_overlaps(each, whole) or _implied(each.rule, found))]
        return found + edits + list(self._wordings()) + list(self._wrappings())

    def _wrappings(self) -> Iterator[Finding]:
        """The lines that were left out to find the core, and new ones that hand on the name that failed.

        They teach nothing, but they are part of the fix.
        """
        module, lines = self.after.module, set[int]()
        if self._written != module.text:
            pairs = enumerate(zip_longest(bare(self._written), bare(module.text)), 1)
            lines = {line for line, (written, core) in pairs if written != core}
        for name in {each.name for each in self._clues.missing} - self.before.module.top_names:
            lines |= {module.line_of(each.at) for each in module.lookup(name, len(module.text))}
        return (
            Finding(self.path, None, range(0), range(n, n + 1), frozenset(), wraps=True)
            for n in sorted(lines)
        )

    def _finding(self, alignment: Alignment, edit: Edit) -> Finding:
        before, after = alignment.before, alignment.after
        old, new = range(*edit.old), range(*edit.new)
        about = [before.value(at) for at in old]
        if old and before.is_key(old[0] + (before.value(old[0]) == ",")) and before.language.code:
            about.append(before.value(before.parent[old[0]] - 1))
        small = max(len(before.raw(*edit.old)), len(after.raw(*edit.new))) < LONGEST_EDIT
        brings = words_of(after.value(at) for at in new) - words_of(about)
        is_successor = self._clues.calls_for_successor(brings)
        rule = generalise(alignment, edit, is_successor=is_successor) if old and small else None
        if rule and rule.move:
            rule = self._move(*rule.move, rule.taught(rule.move[1])) if rule.imports else rule
        return Finding(self.path, rule, _lines(before, old), _lines(after, new), words_of(about), brings)

    def _imports(self) -> Iterator[Finding]:
        """Uses of a name show most changes to its import. These are the ones that need no use."""
        before, after, language = self.before, self.after, self.before.language.name
        had, written = (
            dict(zip(before.meant, before.imports, strict=True)),
            dict(zip(after.meant, after.imports, strict=True)),
        )
        meant = {each.local: each for each in reversed(after.meant)}
        gone = [each for each in had if meant.get(each.local) != each]
        come = [each for each in meant.values() if each not in had]
        idle = [each for each in come if not after.module.uses(written[each])]
        for old in gone:
            heirs = [new for new in come if new.local == old.local] or (
                idle if len(gone) == 1 and not before.module.uses(had[old]) else []
            )
            rule: Rule | None = self._move(old.path, heirs[0].path, heirs[0]) if len(heirs) == 1 else None
            if heirs and heirs[0].path == old.path:
                continue
            if rule or not before.module.uses(had[old]):
                lines = _import_lines(after, written[heirs[0]]) if heirs else range(0)
                about = words_of([*old.path, *([] if rule else [old.local])])
                brings = words_of(heirs[0].path) - about if heirs else frozenset()
                old_lines = _import_lines(before, had[old])
                yield Finding(self.path, rule or Prune(language), old_lines, lines, about, brings)
        for new in (each for each in come if before.lacks(each.head)):
            lines = _import_lines(after, written[new])
            yield Finding(self.path, Provide(language, new), range(0), lines, words_of([new.head]))

    def _move(self, old: Path, new: Path, taught: Import | None) -> Rewrite:
        """A missing module that went elsewhere in its package, or into another package, moves whole."""
        symbols, dot = self._clues.symbols, self.before.language.dot
        module = dot.join(old[:-1])
        gone = (
            module in symbols
            and symbols <= words_of([module])
            and old[-1] not in self._clues.said
            and not starts_with(new, old[:-1])
        )
        related = old[0].lower() == new[0].lower() or (len(old) > 2 and old[1:] == new[1:])
        if taught and taught.form == "member" and taught.aliased and taught.local == old[-1]:
            taught = Import.member(taught.path)  # The alias only spared the teacher renaming the uses.
        if gone and len(new) > 1 and old[-1] == new[-1] and related:
            old, new = old[:-1], new[:-1]
            taught = taught if taught and len(taught.path) <= len(new) else Import(new, dot.join(new))
        elif gone and len(new) > len(old) and new[-len(old) :] == old:
            old, new = old[:-1], new[:-1]
            taught = Import(new, new[-1], "member")
        imports = (taught,) if taught else ()
        return Rewrite(self.before.language.name, spelled(old, dot), spelled(new, dot), imports=imports)

    def _pins(self) -> Iterator[Finding]:
        for rule, was, pin in changed_pins(self.path, self.before, self.after, self._clues.symbols):
            lines = range(was.line, was.line + 1) if was else range(0)
            yield Finding(self.path, rule, lines, range(pin.line, pin.line + 1), frozenset())

    def _drops(self) -> Iterator[Finding]:
        source, outline = self.before, Outline(self.before)
        for start, end, new_start, new_end in self._alignment.changes:
            gone = Counter(source.value(at) for at in range(start, end))
            for at in filter(self._alignment.is_anchor, range(start, end) if new_start == new_end else ()):
                word, line = source.value(at), source.tokens[at].line
                lists = [item.parent.label] if (item := outline.item_at(line)) and item.parent else []
                for rule in (Drop(source.language.name, word, under) for under in (None, *lists)):
                    cuts = [site.splice for site in rule.entries(source) if line in site.lines]
                    cut = [
                        i
                        for each in cuts[:1]
                        for i, t in enumerate(source.tokens)
                        if each.start <= t.start < each.end
                    ]
                    if cut and Counter(source.value(i) for i in cut if source.is_operand(i)) <= gone:
                        lines = _lines(source, range(start, end))
                        yield Finding(self.path, rule, lines, range(0), words_of([word]))
                        break

    def _additions(self) -> Iterator[Finding]:
        outline = Outline(self.after)
        old, new = ([line.rstrip(", ") for line in bare(side.text)] for side in (self.before, self.after))
        for block in differences(old, new):
            if block.start == block.end and block.new_end - block.new_start <= LONGEST_ADDITION:
                yield from self._added(outline, block)

    def _added(self, outline: Outline, block: Block) -> Iterator[Finding]:
        added = range(block.new_start, block.new_end)
        for entry in outline.entries:
            parent = entry.parent
            if not parent or entry.start not in added or (parent.parent and parent.start in added):
                continue
            lines = tuple(dedent("\n".join(outline.lines[entry.start : entry.end])).split("\n"))
            holder = parent.item
            around = words_of(outline.lines[holder.start : holder.end] if holder else [parent.label])
            around -= words_of(lines)
            marker = max(
                sorted(w for w in around & self._clues.anchors if not is_version(w)), key=len, default=""
            )
            index = parent.children.index(entry)
            follows = name_of(outline, parent.children[index - 1]) if index else ""
            rule = Add(
                self.after.language.name,
                self.path,
                tuple(each.label for each in parent.lineage),
                lines,
                name_of(outline, entry),
                (marker or name_of(outline, holder)) if holder else "",
                None if entry is parent.children[-1] else follows,
                not all(outline.lines[at].strip() for at in added),
            )
            brings = words_of(lines) | ({marker} if marker else set())
            yield Finding(
                self.path, rule, range(0), range(entry.start + 1, entry.end + 1), frozenset(), brings
            )

    def _wordings(self) -> Iterator[Finding]:
        """Edits inside a string or a comment, which teach a rule for strings or comments only."""
        before, after = self.before, self.after
        zones: dict[Zone, list[list[tuple[int, int]]]] = {
            "string": [before.strings, after.strings],
            "comment": [before.comments, after.comments],
        }
        for zone, (ours, theirs) in zones.items():
            old, new = [before.text[a:b] for a, b in ours], [after.text[a:b] for a, b in theirs]
            for start, end, new_start, new_end in differences(old, new):
                for i, j in zip(range(start, end), range(new_start, new_end), strict=False):
                    above = before.module.line_of(ours[i][0]) - 1, after.module.line_of(theirs[j][0]) - 1
                    yield from self._reworded(zone, old[i], new[j], above)

    def _reworded(self, zone: Zone, old: str, new: str, above: tuple[int, int]) -> Iterator[Finding]:
        if self._clues.symbols.isdisjoint(words_of([old])):
            return
        inner = Alignment(Source(old, PLAIN), Source(new, PLAIN), self._clues.anchors)
        for found in (self._finding(inner, edit) for edit in inner.edits()):
            if isinstance(found.rule, Rewrite):
                rule = replace(found.rule, language=self.before.language.name, zone=zone)
                lines = [
                    range(r.start + n, r.stop + n)
                    for r, n in zip((found.old_lines, found.new_lines), above, strict=True)
                ]
                yield replace(found, rule=rule, old_lines=lines[0], new_lines=lines[1])


def _lines(source: Source, tokens: range) -> range:
    return range(source.tokens[tokens[0]].line, source.tokens[tokens[-1]].line + 1) if tokens else range(0)


def _import_lines(source: Source, imported: Import) -> range:
    statement = next(each for each in source.statements if any(i.imported == imported for i in each.items))
    return range(source.module.line_of(statement.start), source.module.line_of(statement.end) + 1)


def _overlaps(finding: Finding, others: Iterable[Finding]) -> bool:
    def meet(a: range, b: range) -> bool:
        return max(a.start, b.start) < min(a.stop, b.stop)

    return any(meet(finding.old_lines, o.old_lines) or meet(finding.new_lines, o.new_lines) for o in others)


def _implied(rule: Rule | None, found: Iterable[Finding]) -> bool:
    """Whether the move of a whole module already makes this one."""
    if not isinstance(rule, Rewrite) or not rule.move:
        return False
    old, new = rule.move
    moves = (each.rule.move for each in found if isinstance(each.rule, Rewrite) and each.rule.move)
    return any(len(a) < len(old) and starts_with(old, a) and new == b + old[len(a) :] for a, b in moves)
