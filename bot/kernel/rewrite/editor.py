"""Applies rules to one file, until they find nothing more to do."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.kernel.rewrite.clues import Clues, is_distinctive, is_version
from bot.kernel.rewrite.identity import INHERITED, is_module, is_proof
from bot.kernel.rewrite.importing import Importer, behind_imports
from bot.kernel.rewrite.lesson import LearnedRule
from bot.kernel.rewrite.pattern import dotted
from bot.kernel.rewrite.rules import Provide, Prune, Rewrite, Rule, sites_of
from bot.kernel.rewrite.rules.outline import ANY_KEY, Outline, are_alike, subject
from bot.kernel.rewrite.rules.site import Site, Unsure
from bot.kernel.rewrite.rules.tags import respelled
from bot.kernel.rewrite.source import Source, source_of
from bot.kernel.syntax import Import, Project, language_of, with_import, without_import
from bot.kernel.syntax.brackets import bracketed
from bot.kernel.syntax.lines import Splice, followed, spliced

MOST_PASSES = 8
"""One pass changes the outermost of nested matches."""


class Option(NamedTuple):
    taught: LearnedRule
    site: Site
    named: bool


@dataclass
class Edited:
    text: str
    used: list[LearnedRule] = field(default_factory=list)
    contested: set[Rule] = field(default_factory=set)
    """The rules that won a site which another would have changed in another way."""
    at_named_line: bool = False


class Editor:
    def __init__(
        self,
        path: str,
        text: str,
        rules: Sequence[LearnedRule],
        clues: Clues,
        trusted: set[str],
        project: Project | None = None,
    ) -> None:
        """`trusted` holds the owners of the sites that the log names, and grows as they are found."""
        self._path, self._rules, self._clues, self._trusted = path, rules, clues, trusted
        self._project = project
        self._sought = {path for each in rules for path in each.full_names}
        self._source = self._read(text)
        self._named: Collection[int] = clues.lines.get(path, ())
        self._result = Edited(text)

    def run(self) -> Edited:
        original = self._source
        if self._path in self._clues.lines:
            self._mend_imports()
        for _ in range(MOST_PASSES):
            if not self._pass():
                break
        else:
            raise Unsure(f"the rules do not settle on {self._path}")
        self._result.text = self._source.text
        if self._source.text != original.text:
            self._require_nothing_left()
            self._require_no_orphans(original)
            if not self._source.module.is_as_sound_as(original.module):
                raise Unsure(f"{self._path} would no longer parse")
        return self._result

    def _read(self, text: str) -> Source:
        source = source_of(text, language_of(self._path))
        given = behind_imports(self._path, source.module, self._sought, self._project)
        return Source(text, source.language, given) if given else source

    def _become(self, text: str) -> None:
        """The named lines keep their places, as far as they are left as they were."""
        if text != self._source.text:
            self._named = followed(self._named, self._source.text, text)
            self._source = self._read(text)

    def _mend_imports(self) -> None:
        for taught in self._rules:
            source, rule = self._source, taught.rule
            if isinstance(rule, Provide) and source.lacks(rule.word):
                self._become(with_import(source.module, rule.imported))
            elif isinstance(rule, Prune):
                for imported in filter(self._is_blamed, source.imports):
                    self._become(without_import(self._source.module, imported))
            if self._source is not source:
                self._result.used.append(taught)

    def _is_blamed(self, imported: Import) -> bool:
        module = self._source.module
        if module.uses(imported) or self._clues.symbols.isdisjoint({imported.local, imported.path[-1]}):
            return False
        return not (self._project and self._project.is_imported(self._path, imported.local))

    def _pass(self) -> bool:
        source = self._source
        importer = Importer(self._path, source.module, self._named, self._project)
        moves = self._moves(importer)
        leading = (taught for taught in self._rules if not taught.follows)
        options = [option for taught in leading for option in self._options(taught, moves)]
        chosen = self._choose(_without_lookalikes(options))
        chosen += self._choose(list(self._following(chosen, moves)))
        self._result.used += [option.taught for option in chosen]
        self._result.at_named_line |= any(option.named for option in chosen)
        splices = [splice for _, site, _ in chosen for splice in site.marked or [site.splice]]
        splices += respelled(source, [(taught.rule, site) for taught, site, _ in chosen])
        text = bracketed(spliced(source.text, splices), source.language) if splices else source.text
        wanted = [pair for option in chosen for pair in option.site.imports]
        # What is left of a statement that was just fixed is not what the failure meant.
        fixed = {line for option in chosen if option.named for line in option.site.lines}
        self._named = set(self._named) - fixed
        self._become(importer.settled(text, moves, wanted, self._replaced_imports(moves)))
        return self._source is not source

    def _moves(self, importer: Importer) -> dict[Import, Import]:
        moves: dict[Import, Import] = {}
        for taught in self._rules:
            if not isinstance(taught.rule, Rewrite):
                continue
            for old, new in dict(importer.moves(taught.rule, named_only=taught.reach == "named")).items():
                if old not in moves:
                    moves[old] = new
                    self._result.used.append(taught)
                    self._result.at_named_line |= bool(self._named)
                elif moves[old] != new:
                    self._result.contested |= {each.rule for each in self._result.used[-1:]}
        return moves

    def _replaced_imports(self, moves: Collection[Import]) -> list[Import]:
        """The imports of names that a rule replaces by something which is not imported in their place."""
        rules = (each.rule for each in self._rules if each.reach != "named")
        names = {dotted(rule.pattern) for rule in rules if isinstance(rule, Rewrite) and rule.renames}
        return [each for each in self._source.imports if each.path in names and each not in moves]

    def _options(self, taught: LearnedRule, moves: dict[Import, Import]) -> Iterator[Option]:
        source = self._source
        sites = list(sites_of(taught.rule, self._path, source, moves))
        named = self._named_among(taught, sites)
        self._trusted.update(owner for site in named for owner in site.owner)
        known = self._trusted.union(taught.owners, [ANY_KEY])
        # A version may be another tool's. Its key decides, once some key here is like the teacher's.
        keys = self._keys_like(known) if sites and self._is_about_version(taught) else set()
        known |= keys
        picky = taught.reach == "alike" or bool(keys)
        signatures = taught.signatures and {*taught.signatures, *(site.signature for site in named)}
        for site in sites:
            if not (site.changes(source.text) or site.imports):
                continue
            if site in named:
                yield Option(taught, site, True)
                continue
            healthy = bool(signatures) and site.signature not in signatures
            proven = not (picky or site.common) or self._is_known(taught, site.owner & known)
            if site.obliged or (proven and not healthy and taught.reach != "named"):
                yield Option(taught, site, False)

    def _following(self, chosen: list[Option], moves: dict[Import, Import]) -> Iterator[Option]:
        """The sites, in each function that is being changed, of the rules that go with that change."""
        source, function_at = self._source, self._source.module.function_at
        for taught in (each for each in self._rules if each.follows):
            functions = {function_at(option.site.splice.start) for option in chosen} - {None}
            sites = sites_of(taught.rule, self._path, source, moves)
            yield from (
                Option(taught, site, False) for site in sites if function_at(site.splice.start) in functions
            )

    def _named_among(self, taught: LearnedRule, sites: list[Site]) -> set[Site]:
        """The sites that the failure means. Of several in one statement, those most like the teacher's."""
        module, named = self._source.module, set[Site]()
        by_line: dict[int, list[Site]] = {}
        for site in sites:
            for line in filter(self._named.__contains__, site.lines) if self._named else ():
                by_line.setdefault(line, []).append(site)
        for line, found in by_line.items():
            if taught.owners_only:
                found = [site for site in found if site.owner.intersection(taught.owners)]
            if self._source.language.code:
                found = [s for s in found if module.line_of(s.splice.start) <= line] or found
                found = [s for s in found if s.owner.intersection(taught.owners)] or found
                found = [s for s in found if not any(map(is_module, s.owner))] or found
                found = [s for s in found if s.signature in taught.signatures] or found
            named.update(found)
        return named

    def _is_known(self, taught: LearnedRule, owners: frozenset[str]) -> bool:
        """Whether a site with these owners, which a teacher or the log has shown, is the same thing."""
        if INHERITED in owners and not (self._project and self._project.defines(taught.rule.word)):
            return is_distinctive(taught.rule.word)
        return any(map(is_proof, owners - {INHERITED}))

    def _keys_like(self, owners: Collection[str]) -> set[str]:
        source = self._source
        keys = {subject(source.value(at)) for at in range(len(source.tokens)) if source.is_key(at)}
        senses = (sense + key for key in keys - {ANY_KEY} for sense in ("", "-"))
        return {key for key in senses if any(are_alike(key, owner) for owner in owners)}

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
            if doubt := best.site.doubt or self._lack(best):
                if best.named or not self._named:
                    raise Unsure(f"{doubt} in {self._path}")
                continue
            self._require_certainty(best, rivals)
            if rivals and _is_split(best, starting[start]):
                where = f"{self._path}:{best.site.lines.start}"
                raise Unsure(f"earlier fixes changed code like {where} in several ways, with no majority")
            self._result.contested.update([best.taught.rule] if rivals else [])
            chosen.append(best)
        return chosen

    def _require_certainty(self, best: Option, rivals: list[Option]) -> None:
        taught, site, _ = best
        where = f"{self._path}:{site.lines.start}"
        if taught.ambiguous and site.shape.isdisjoint(taught.shapes):
            raise Unsure(f"the message offers several replacements, and no fix shows which one {where} needs")
        for rival in rivals:
            if (
                _merit(rival)[:5] == _merit(best)[:5]
                and rival.taught.teachers == taught.teachers
                and not _adds_to(rival, best)
            ):
                raise Unsure(f"one fix changed code like {where} in two ways, and nothing tells them apart")

    def _lack(self, option: Option) -> str:
        """Names a thing of the teacher's own that the new text uses, and that the site cannot see."""
        source, (taught, site, _) = self._source, option
        for name in taught.needs:
            member = f".{name}" in site.splice.text and name in source.defined
            seen = (
                source.module.lookup(name, site.splice.start)
                if source.module.grammar
                else name in source.places
            )
            if not (member or seen):
                return f"the fix uses {name}, which is not defined"
        return ""

    def _require_no_orphans(self, original: Source) -> None:
        """No use of a name may outlive its import."""
        source, grammar = self._source, original.language.grammar
        for name in {each.head for each in original.imports} - {each.head for each in source.imports}:
            if source.lacks(name) and not (original.lacks(name) or (grammar and name in grammar.builtins)):
                raise Unsure(f"{self._path} would still use {name}, without its import")

    def _require_nothing_left(self) -> None:
        source, dot = self._source, self._source.language.dot
        for retired, owners in {
            (each.removed_symbol, each.owners) for each in self._result.used if each.removed_symbol
        }:
            if source.language.code:
                firm = (each for each in source.statements if not source.module.is_guarded(each.start))
                paths = (item.imported.path for each in firm for item in each.items)
                left = any(f"{dot.join(path)}{dot}".startswith(retired + dot) for path in paths)
            else:
                outline = Outline(source)
                lines = (source.tokens[at].line for at in source.places.get(retired, ()))
                keys = {key.lstrip("-") for line in lines for key in outline.owner(line, retired)}
                left = any(are_alike(key, owner) for key in keys for owner in owners)
            if left:
                raise Unsure(f"{self._path} also uses {retired} in a way that no fix has shown")


def _without_lookalikes(options: list[Option]) -> list[Option]:
    """Where a named line holds the very name that failed, the same word on another receiver is not meant."""
    certain = {(taught.rule.word, site.lines) for taught, site, named in options if named and not site.common}
    return [
        each
        for each in options
        if not each.site.common or (each.taught.rule.word, each.site.lines) not in certain
    ]


def _merit(option: Option) -> tuple[int, bool, int, int, bool, bool, int]:
    """Having seen such arguments counts most, then agreement, then how much of the site the rule knows."""
    taught, site, _ = option
    rule = taught.rule
    known = sum(not part.is_hole for part in rule.pattern) if isinstance(rule, Rewrite) else 1
    literal = any(shape in taught.shapes for shape in site.shape if taught.ambiguous or shape.startswith("<"))
    return (
        taught.rank,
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
        if _merit(option)[:2] == _merit(best)[:2] and not (taught.private or taught.needs):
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
