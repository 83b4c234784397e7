"""The ranked candidates that one gene offers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from bot.kernel.change import Change, Edited, FileChange, Tree
from bot.kernel.rewrite.clues import Clues
from bot.kernel.rewrite.learning.attribution import isolate
from bot.kernel.rewrite.learning.relevance import is_generic
from bot.kernel.rewrite.lesson import Example, LearnedRule, Lesson
from bot.kernel.rewrite.places import Packages, Surveyed, mentions_folder
from bot.kernel.rewrite.replay import Replay
from bot.kernel.rewrite.rules import Pin
from bot.kernel.rewrite.rules.dependencies import is_manifest, marker_values
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.rewrite.stored import exactly, homes, merged
from bot.kernel.signals.failure import Failure
from bot.kernel.syntax import language_of, still_parses

MOST_CANDIDATES, MOST_PATCHES = 4, 8


@dataclass(frozen=True)
class Candidate:
    change: Change
    how: Literal["exact", "three-way", "rules"]
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proposals:
    candidates: tuple[Candidate, ...] = ()
    """Best first."""
    reason: str = ""
    """Why there is none."""


def propose(
    lesson: Lesson, examples: Sequence[Example], failure: Failure, tree: Tree, installed: Tree | None = None
) -> Proposals:
    """The stored patch exactly, then merged, then the rules. The caller has matched the failure."""
    tree = Surveyed(tree)
    return _Proposer(lesson, failure, tree, installed).propose(examples)


class _Proposer:
    def __init__(self, lesson: Lesson, failure: Failure, tree: Tree, installed: Tree | None) -> None:
        self._installed = installed
        self._lesson, self._failure, self._tree = _situated(lesson, failure), failure, tree
        self._clues = Clues.of(failure.signals, tree.paths(), f"{failure.excerpt}\n{failure.evidence}")
        self._doubt = self._obstacle = ""

    def propose(self, examples: Sequence[Example]) -> Proposals:
        ruled = list(self._by_rules())
        near = [example for example in examples if self._is_near(example)][:MOST_PATCHES]
        first: list[Candidate] = []
        later: list[Candidate] = []
        for example in near:
            for stored in self._stored(example):
                if self._rules_go_first(example, stored, ruled):
                    later.append(stored)
                else:
                    first += self._extended(stored, example)
            later += self._stored(replace(example, minimal=True)) if example.by_evo else []
        taught = {file.before for example in near for file in example.change}
        first.sort(key=lambda each: (each.change.files[0].before not in taught, each.how == "three-way"))
        labels = {each.change: each.how for each in reversed(first + later)}
        ruled = [replace(each, how=labels.get(each.change, each.how)) for each in ruled]
        unique: dict[Change, Candidate] = {}
        for candidate in first + ruled + later:
            unique.setdefault(candidate.change, candidate)
        candidates = tuple(unique.values())[:MOST_CANDIDATES]
        return Proposals(
            candidates, "" if candidates else self._doubt or self._obstacle or self._nothing_fits()
        )

    def _rules_go_first(self, example: Example, stored: Candidate, ruled: Sequence[Candidate]) -> bool:
        """Rules that reproduce a patch know all that it does, and see the whole repository.

        On the teacher's own files, though, the other teachers do not outvote it.
        """
        if ruled and _has_same_files(stored.change, example.change):
            return {*stored.change} <= {*ruled[0].change}
        is_whole = not example.minimal or isolate(example.change, example.failure).change == example.change
        return is_whole and example.change.digest in self._lesson.reproduced

    def _nothing_fits(self) -> str:
        if self._lesson.rules:
            return "its patch does not fit these files, and its rules find nothing to change"
        return "its patch does not fit these files, and it is too particular to give rules"

    def _is_near(self, example: Example) -> bool:
        return any(f.before is None or homes(f.path, self._tree, self._clues.lines) for f in example.change)

    def _by_rules(self) -> Iterator[Candidate]:
        """The rules that were learned from the most fixes, then those that conflict with them."""
        rules = list(self._lesson.rules)
        for _ in range(MOST_CANDIDATES):
            replay = Replay(rules, self._clues, self._tree, self._installed)
            try:
                change = self._run(replay)
            except Unsure as doubt:
                self._doubt = self._doubt or str(doubt)
                beaten = {taught.rule for taught in rules if taught.private or taught.needs}
            else:
                beaten = replay.contested
                if change:
                    yield _ruled(change, replay.used)
            rules = [taught for taught in rules if taught.rule not in beaten]
            if not beaten or not rules:
                break

    def _run(self, replay: Replay) -> Change:
        """When the log names no file, a version changes only in the package whose folder it mentions."""
        change = replay.run()
        if self._clues.lines or not any(isinstance(taught.rule, Pin) for taught in replay.used):
            return change
        packages = Packages(self._tree.paths())
        if len(folders := set(map(packages.of, change.paths))) < 2:
            return change
        failed = {each for each in folders if each and mentions_folder(self._clues.evidence, each)}
        if not (failed := failed or folders & {""}):
            raise Unsure("several packages have this dependency, and the log does not say which one failed")
        return Change(tuple(file for file in change if packages.of(file.path) in failed))

    def _stored(self, example: Example) -> list[Candidate]:
        """The example's fix as a patch. Where the rules have doubts, only its very own files will do."""
        fix, named = isolate(example.change, example.failure), self._clues.lines
        if not (patch := example.change if example.minimal else fix.change):
            self._obstacle = "nothing tells its fix from the rest of its commit, so it is only advice"
            return []
        found = Candidate(exactly(patch, self._tree, named), "exact")
        found = found if found.change else Candidate(merged(patch, self._tree, named), "three-way")
        if not found.change or (self._doubt and not _has_same_files(found.change, patch)):
            return []
        if not (change := self._for_this_failure(found.change, example, tied=bool(fix.signals))):
            self._obstacle = "its patch fits, but it was made for a failure somewhere else"
        as_taught = {file.after for file in example.change}
        is_sound = all(file.after in as_taught or _still_parses(file) for file in change)
        return [replace(found, change=change)] if change and is_sound else []

    def _for_this_failure(self, placed: Change, example: Example, *, tied: bool) -> Change:
        """What a patch that fits does for this failure. The same error may have another cause here."""
        ours, theirs = _places(self._failure), _places(example.failure)
        if ours == theirs and (ours or self._failure.evidence == example.failure.evidence):
            return placed
        # New files fit any project, so that they fit says nothing.
        has_context = any(file.before is not None for file in placed)
        if not has_context and any(language_of(path).code for path in placed.paths):
            return Change()
        if any(map(self._is_anothers_manifest, placed.paths)):
            return Change()
        if (fix := isolate(placed, self._failure)).signals:
            return placed if example.minimal else fix.change
        same_file = {file for file, _ in ours} & {file for file, _ in theirs}
        is_telling = not all(map(is_generic, self._failure.signals))
        return placed if has_context and not tied and (same_file or (is_telling and not ours)) else Change()

    def _is_anothers_manifest(self, path: str) -> bool:
        if not self._clues.lines or not is_manifest(path):
            return False
        packages = Packages(self._tree.paths())
        return packages.of(path) not in {"", *map(packages.of, self._clues.lines)}

    def _extended(self, stored: Candidate, example: Example) -> list[Candidate]:
        """A patch that applies may leave sites that its teacher did not have. Not so in the same file."""
        rules = [replace(each, at_site=False) for each in self._lesson.rules if each.reach != "named"]
        clues = replace(self._clues, lines={path: set() for path in self._clues.lines})
        taught = {file.before for file in example.change}
        replay = Replay(rules, clues, Edited(self._tree, stored.change), self._installed)
        with suppress(Unsure):
            if files := tuple(file for file in self._run(replay) if self._tree.read(file.path) not in taught):
                return [_ruled(stored.change.then(Change(files)), replay.used), stored]
        return [stored]


def _situated(lesson: Lesson, failure: Failure) -> Lesson:
    """The lesson, with its pins told which Python and platform failed."""
    values = tuple(marker_values(failure).items())
    rules = (
        replace(taught, rule=replace(taught.rule, environment=values))
        if isinstance(taught.rule, Pin)
        else taught
        for taught in lesson.rules
    )
    return replace(lesson, rules=tuple(rules))


def _places(failure: Failure) -> set[tuple[str, int | None]]:
    return {site for signal in failure.signals for site in signal.sites}


def _has_same_files(change: Change, other: Change) -> bool:
    return {file.before for file in change} <= {file.before for file in other}


def _ruled(change: Change, used: Sequence[LearnedRule]) -> Candidate:
    return Candidate(change, "rules", tuple(dict.fromkeys(map(str, used))))


def _still_parses(file: FileChange) -> bool:
    return file.before is None or file.after is None or still_parses(file.path, file.before, file.after)
