"""Applies a gene's rules to a repository: first where the log points, then in the rest of that package."""

import re
from collections.abc import Sequence

from bot.kernel.change import Change, FileChange, Tree, is_safe_path
from bot.kernel.rewrite.availability import is_available
from bot.kernel.rewrite.clues import Clues, is_distinctive
from bot.kernel.rewrite.editor import Edited, Editor
from bot.kernel.rewrite.lesson import LearnedRule
from bot.kernel.rewrite.places import LARGEST_FILE, PROSE, Packages, is_ours
from bot.kernel.rewrite.rules import Add, Pin, Provide, Prune, Rewrite, Rule
from bot.kernel.rewrite.rules.dependencies import REQUIREMENTS, holds_requirements
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.languages import PROGRAMS, language_of
from bot.kernel.syntax.lines import spliced
from bot.kernel.syntax.project import Project

MOST_FILES = 2_000

_GENERATED = re.compile(r"(?i)@generated|generated\b.*\bdo not edit")
_SCRIPT = re.compile(
    r"\.(ya?ml|toml|ini|cfg|sh|bash|mk)$|(^|/)(Makefile|Dockerfile[.\w]*|[Jj]ustfile|package\.json)$"
)


class Replay:
    def __init__(
        self, rules: Sequence[LearnedRule], clues: Clues, tree: Tree, installed: Tree | None = None
    ) -> None:
        self._installed = installed
        self._clues, self._tree = clues, tree
        overruled = {taught: best for taught in rules if (best := _overruling(taught, rules))}
        self._rules = [taught for taught in rules if taught not in overruled]
        self._preferred = {best.rule for best in overruled.values()}
        self._packages = Packages(tree.paths())
        self._failing = {self._packages.of(path) for path in clues.lines}
        self._project = Project(tree)
        self._edits: dict[str, Edited] = {}

    @property
    def used(self) -> list[LearnedRule]:
        return list(dict.fromkeys(taught for edit in self._edits.values() for taught in edit.used))

    @property
    def contested(self) -> set[Rule]:
        return self._preferred.union(*(edit.contested for edit in self._edits.values()))

    def run(self) -> Change:
        """Empty if no rule finds a site. Raises `Unsure` if the edit would be partial or a guess."""
        words = {taught.rule.word for taught in self._rules if not isinstance(taught.rule, Provide | Prune)}
        spellings = words | {
            each
            for t in self._rules
            if isinstance(t.rule, Pin)
            for each in (t.rule.word.title(), t.rule.word.upper())
        }
        holding = self._tree.paths() if "" in words else self._tree.containing(spellings) if words else []
        pinned = any(taught.rule.language == REQUIREMENTS for taught in self._rules)
        lists = filter(holds_requirements, self._tree.paths() if pinned else [])
        paths = [path for path in dict.fromkeys([*self._clues.lines, *holding, *lists]) if _is_editable(path)]
        self._edit(paths, strictly=True)
        if not self._edits:
            self._edit(paths, strictly=False)
        self._append_requirements()
        self._require_an_answer()
        return Change(
            tuple(
                FileChange(path, self._tree.read(path), edit.text)
                for path, edit in sorted(self._edits.items())
            )
        )

    def _edit(self, paths: list[str], *, strictly: bool) -> None:
        work = {
            path: rules
            for path in paths
            if (rules := [t for t in self._rules if self._suits(t, path, strictly)])
        }
        if len(work) > MOST_FILES:
            raise Unsure(f"more than {MOST_FILES:,} files would have to be read")
        trusted: set[str] = set()
        for path, rules in work.items():
            text = self._tree.read(path)
            if text is None or len(text) > LARGEST_FILE or _GENERATED.search(text, 0, 500):
                continue
            try:
                edit = Editor(path, text, rules, self._clues, trusted, self._project).run()
                self._require_imports(path, edit)
            except Unsure:
                # Elsewhere in the package, a file that is left alone is no worse than it was.
                # A version that is raised in only one of its files is a conflict, though.
                is_manifest = holds_requirements(path) or not language_of(path).code
                is_pinned = is_manifest and any(isinstance(taught.rule, Pin) for taught in rules)
                if path in self._clues.lines or not self._clues.lines or is_pinned:
                    raise
                continue
            if edit.text != text:
                self._edits[path] = edit

    def _suits(self, taught: LearnedRule, path: str, strictly: bool) -> bool:
        """When nothing suits strictly, a setting may stand in another format, or in the package above."""
        rule, language = taught.rule, language_of(path)
        if isinstance(rule, Add) and not rule.suits(path):
            return False
        same = rule.language == language.name or (rule.language == REQUIREMENTS and holds_requirements(path))
        inside = not self._failing or self._packages.of(path) in self._failing
        if strictly or (language.code and rule.language != REQUIREMENTS):
            return strictly and same and inside
        words = (
            [part.value for part in rule.pattern]
            if isinstance(rule, Rewrite) and rule.language not in PROGRAMS
            else []
        )
        portable = rule.language == REQUIREMENTS or any(
            is_distinctive(word) or word in self._clues.symbols for word in words
        )
        return (inside or not self._packages.of(path)) and (same or (portable and bool(_SCRIPT.search(path))))

    def _append_requirements(self) -> None:
        for taught in self._rules:
            if not isinstance(pin := taught.rule, Pin) or not pin.may_append:
                continue
            lists = [path for path in self._tree.paths() if holds_requirements(path) and _is_editable(path)]
            own = [path for path in lists if self._packages.of(path) in self._failing]
            texts = {path: self._text(path) for path in own or lists}
            if any(pin.stated_in(path, Source(text, language_of(path))) for path, text in texts.items()):
                continue
            for path in pin.homes(list(texts)):
                if splice := pin.appended(path, texts[path]):
                    edit = self._edits.setdefault(path, Edited(texts[path]))
                    edit.text = spliced(edit.text, [splice])
                    edit.used.append(taught)
                    break

    def _text(self, path: str) -> str:
        return self._edits[path].text if path in self._edits else self._tree.read(path) or ""

    def _require_an_answer(self) -> None:
        used, named = self.used, self._clues.lines
        code = {self._packages.of(path) for path in self._edits if language_of(path).grammar}
        if not named and len(code) > 1 and all(isinstance(each.rule, Rewrite) for each in used):
            raise Unsure("several packages have such code, and the log does not say which one failed")
        if named and used and all(each.at_site for each in used) and named.keys().isdisjoint(self._edits):
            raise Unsure(f"no rule fits {next(iter(named))}, where the failure is")
        ours = any(edit.at_named_line for edit in self._edits.values())
        if (
            used
            and self._clues.in_dependency
            and not ours
            and all(t.at_site and not t.in_dependency for t in used)
        ):
            raise Unsure("the failure is inside a dependency, and the fix was for code of one's own")

    def _require_imports(self, path: str, edit: Edited) -> None:
        for imported in {each for taught in edit.used for each in taught.private}:
            if not is_available(imported, path, self._tree, self._installed):
                raise Unsure(
                    f"the fix imports {'.'.join(imported.module)}, which this repository does not have"
                )


def _overruling(taught: LearnedRule, rules: Sequence[LearnedRule]) -> LearnedRule | None:
    """Of the versions that teachers chose for one dependency, only the best ranked is tried at a time."""
    if not isinstance(pin := taught.rule, Pin):
        return None
    alike = (t for t in rules if isinstance(t.rule, Pin) and t.rule.name == pin.name)
    best = next(t for t in alike if t.rule.language == pin.language)
    return best if set(best.teachers).isdisjoint(taught.teachers) else None


def _is_editable(path: str) -> bool:
    return is_safe_path(path) and is_ours(path) and not PROSE.search(path)
