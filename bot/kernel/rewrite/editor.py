"""Applies rules to one file, until they find nothing more to do."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.kernel.rewrite.clues import Clues, is_version
from bot.kernel.rewrite.imports.editing import (
    with_import,
    with_import_replaced,
    with_modules_replaced,
    without_import,
)
from bot.kernel.rewrite.imports.naming import moved, starts_with
from bot.kernel.rewrite.lesson import LearnedRule
from bot.kernel.rewrite.rules import Provide, Prune, Rewrite, Rule, sites_of
from bot.kernel.rewrite.rules.outline import ANY_KEY, Outline, stem
from bot.kernel.rewrite.rules.site import Site, Unsure
from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.imports import Import
from bot.kernel.syntax.languages import language_of
from bot.kernel.syntax.lines import Splice, spliced

MOST_PASSES = 8
"""One pass changes the outermost of nested matches."""


class Option(NamedTuple):
    taught: LearnedRule
    site: Site


@dataclass
class Edited:
    text: str
    used: list[LearnedRule] = field(default_factory=list)
    contested: set[Rule] = field(default_factory=set)
    """The rules that won a site which another would have changed in another way."""
    at_named_line: bool = False


class Editor:
    def __init__(
        self, path: str, text: str, rules: Sequence[LearnedRule], clues: Clues, trusted: set[str]
    ) -> None:
        """`trusted` holds the owners of the sites that the log names, and grows as they are found."""
        self._path, self._rules, self._clues, self._trusted = path, rules, clues, trusted
        self._source = Source(text, language_of(path))
        self._named: Collection[int] = clues.lines.get(path, ())
        self._result = Edited(text)

    def run(self) -> Edited:
        original = self._source
        if self._path in self._clues.lines:
            self._mend_imports()
        for _ in range(MOST_PASSES):
            if not self._pass():
                break
            self._named = ()
        else:
            raise Unsure(f"the rules do not settle on {self._path}")
        self._result.text = text = self._source.text
        if text != original.text:
            self._require_nothing_left()
            if not original.language.parses(text) and original.language.parses(original.text):
                raise Unsure(f"{self._path} would no longer parse")
        return self._result

    def _become(self, text: str) -> None:
        if text != self._source.text:
            self._source = Source(text, self._source.language)

    def _mend_imports(self) -> None:
        for taught in self._rules:
            source, rule = self._source, taught.rule
            if isinstance(rule, Provide) and source.has_free(rule.word) and rule.word not in source.defined:
                self._become(with_import(source, rule.imported))
            elif isinstance(rule, Prune):
                for imported in filter(self._is_blamed, source.imports):
                    self._become(without_import(self._source, imported))
            if self._source is not source:
                self._result.used.append(taught)

    def _is_blamed(self, imported: Import) -> bool:
        return not self._source.uses(imported) and not self._clues.symbols.isdisjoint(
            {imported.local, imported.path[-1]}
        )

    def _pass(self) -> bool:
        source, moves = self._source, self._moves()
        options = [option for taught in self._rules for option in self._options(taught, moves)]
        chosen = self._choose(options)
        self._result.used += [option.taught for option in chosen]
        self._result.at_named_line |= any(self._is_named(option.site) for option in chosen)
        self._become(spliced(source.text, [option.site.splice for option in chosen]))
        self._settle_imports(source, moves, [pair for option in chosen for pair in option.site.imports])
        return self._source is not source

    def _moves(self) -> dict[Import, Import]:
        """The imports that rules move whole, with the fallbacks for old versions left as they are."""
        source, moves = self._source, dict[Import, Import]()
        first = {each.local: each for each in reversed(source.imports)}
        for taught in self._rules:
            rule = taught.rule
            out_of_reach = taught.reach == "named" and not self._named
            if not isinstance(rule, Rewrite) or not rule.move or out_of_reach:
                continue
            old, new = rule.move
            for imported in first.values():
                arrived = len(new) > len(old) and starts_with(new, old) and starts_with(imported.path, new)
                if not starts_with(imported.path, old) or arrived:
                    continue
                if imported in moves:
                    self._result.contested |= {each.rule for each in self._result.used[-1:]}
                else:
                    moves[imported] = moved(source, imported, old, new, rule.taught(new))
                    self._result.used.append(taught)
                    self._result.at_named_line |= bool(self._named)
        return moves

    def _is_named(self, site: Site) -> bool:
        return any(line in site.lines for line in self._named)

    def _options(self, taught: LearnedRule, moves: dict[Import, Import]) -> Iterator[Option]:
        source = self._source
        sites = list(sites_of(taught.rule, self._path, source, moves))
        self._trusted.update(owner for site in sites if self._is_named(site) for owner in site.owner)
        known = self._trusted.union(taught.owners, [ANY_KEY])
        # A version may be another tool's. Its key decides, once some key here is like the teacher's.
        picky = taught.reach == "alike" or (
            sites and self._is_about_version(taught) and self._has_key_like(known)
        )
        for site in sites:
            changes = source.text[site.splice.start : site.splice.end] != site.splice.text or site.imports
            unknown = (
                picky or site.foreign or (site.common and taught.reach != "everywhere")
            ) and not site.owner & known
            if changes and (self._is_named(site) or not (taught.reach == "named" or unknown)):
                yield Option(taught, site)

    def _has_key_like(self, owners: set[str]) -> bool:
        source = self._source
        return any(
            stem(source.value(at)) in owners - {ANY_KEY}
            for at in range(len(source.tokens))
            if source.is_key(at)
        )

    def _is_about_version(self, taught: LearnedRule) -> bool:
        rule = taught.rule
        return not self._source.language.code and is_version(
            rule.pattern[0].value if isinstance(rule, Rewrite) else rule.word
        )

    def _choose(self, options: list[Option]) -> list[Option]:
        """The best option for each site, of which none overlap."""
        chosen: list[Option] = []
        starting: dict[int, list[Option]] = {}
        for option in options:
            starting.setdefault(option.site.splice.start, []).append(option)
        for start in sorted(starting):
            best, *rivals = sorted(starting[start], key=_merit, reverse=True)
            rivals = [each for each in rivals if each.site.splice != best.site.splice]
            if chosen and start < chosen[-1].site.splice.end:
                continue
            if best.site.splice.start == best.site.splice.end:
                rivals = []
            self._require_certainty(best, rivals)
            if rivals and _is_split(best, starting[start]):
                where = f"{self._path}:{best.site.lines.start}"
                raise Unsure(f"earlier fixes changed code like {where} in several ways, with no majority")
            self._result.contested.update([best.taught.rule] if rivals else [])
            chosen.append(best)
        return chosen

    def _require_certainty(self, best: Option, rivals: list[Option]) -> None:
        taught, site = best
        where = f"{self._path}:{site.lines.start}"
        if taught.ambiguous and site.shape.isdisjoint(taught.shapes):
            raise Unsure(f"the message offers several replacements, and no fix shows which one {where} needs")
        for rival in rivals:
            if (
                _merit(rival)[:4] == _merit(best)[:4]
                and rival.taught.teachers == taught.teachers
                and not _adds_to(rival, best)
            ):
                raise Unsure(f"one fix changed code like {where} in two ways, and nothing tells them apart")
        if missing := [name for name in taught.needs if not self._source.places.get(name)]:
            raise Unsure(f"the fix uses {missing[0]}, which {self._path} does not have")

    def _settle_imports(
        self, before: Source, moves: dict[Import, Import], wanted: list[tuple[Import, Import | None]]
    ) -> None:
        self._become(with_modules_replaced(self._source, moves))
        for old, new in moves.items():
            for _ in range(before.imports.count(old)):
                if old in self._source.imports:
                    self._become(with_import_replaced(self._source, old, new))
        for new, origin in dict.fromkeys(wanted):
            if new not in (origin, *moves.values(), *self._source.top_imports):
                self._become(with_import(self._source, new, origin))
        if self._source is before:
            return
        for imported in before.imports:
            if imported in self._source.imports and before.uses(imported) and not self._source.uses(imported):
                self._become(without_import(self._source, imported))
        inherited = {new for old, new in moves.items() if old.head == new.head}
        for new in {*moves.values(), *(new for new, _ in wanted)} - {*before.imports, *inherited}:
            clashes = (
                each.head == new.head and each.head_path != new.head_path for each in self._source.imports
            )
            if any(clashes) or before.has_free(new.head):
                raise Unsure(f"the fix imports {new.head}, which means something else in {self._path}")

    def _require_nothing_left(self) -> None:
        source, dot = self._source, self._source.language.dot
        for retired, owners in {
            (each.removed_symbol, each.owners) for each in self._result.used if each.removed_symbol
        }:
            if source.language.code:
                left = any(f"{dot.join(each.path)}{dot}".startswith(retired + dot) for each in source.imports)
            else:
                outline, lines = (
                    Outline(source),
                    [source.tokens[at].line for at in source.places.get(retired, ())],
                )
                keys = {key.lstrip("-") for line in lines for key in outline.owner(line, retired)}
                left = not keys.isdisjoint(owners)
            if left:
                raise Unsure(f"{self._path} also uses {retired} in a way that no fix has shown")


def _merit(option: Option) -> tuple[bool, int, int, bool, bool, int]:
    """Having seen such arguments counts most, then agreement, then how much of the site the rule knows."""
    taught, site = option
    rule = taught.rule
    known = sum(not part.is_hole for part in rule.pattern) if isinstance(rule, Rewrite) else 1
    literal = any(shape in taught.shapes for shape in site.shape if taught.ambiguous or shape.startswith("<"))
    return (
        literal,
        len(taught.teachers),
        known,
        bool(site.owner & set(taught.owners)),
        taught.advised,
        -len(site.splice.text),
    )


def _is_split(best: Option, options: list[Option]) -> bool:
    """Two ways can be tried in turn. More, with no majority, show a choice that depends on the code."""
    votes: dict[Splice, set[int]] = {}
    for option in options:
        taught = option.taught
        if _merit(option)[0] == _merit(best)[0] and not (taught.private or taught.needs):
            votes.setdefault(option.site.splice, set()).update(taught.teachers)
    voters = set[int]().union(*votes.values())
    majority = 2 * len(votes.get(best.site.splice, voters)) > len(voters)
    return len(votes) > 2 and not (majority or best.taught.advised)


def _adds_to(longer: Option, shorter: Option) -> bool:
    """Whether one only does more than the other: the teacher's own extra step at one site."""
    return (
        longer.site.splice.text.startswith(shorter.site.splice.text)
        and longer.site.splice.text[len(shorter.site.splice.text) :][:1] in (".", " ", "(", "[")
    ) or not shorter.site.splice.text
