"""What `evo run` does after its check: note a failure, and learn the difference once it has gone."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, TypeAdapter, ValidationError

from bot.drivers import tool_fixes
from bot.drivers.local import replay
from bot.drivers.local.checkout import now
from bot.drivers.local.repair import lost_tests, named
from bot.drivers.local.sandbox import Ran
from bot.drivers.local.workspace import LocalWorkspace
from bot.kernel import learning
from bot.kernel.change import Change
from bot.kernel.signals.failure import Failure

LONGEST_WAIT = timedelta(days=1)
MOST_NOTES = 5


class Note(BaseModel, frozen=True):
    """A red run."""

    failure: Failure
    case: str
    at: AwareDatetime
    tree: str
    """The git tree of the tracked files, and of any others that the failure names."""
    untracked: frozenset[str]
    head: str | None
    branch: str
    stash: str | None


_NOTES = TypeAdapter(list[Note])


class Watch:
    def __init__(
        self, command: Sequence[str], notes: Path, store: Path | None, say: Callable[[str], None]
    ) -> None:
        self._workspace = LocalWorkspace(store, shlex.join(command), say, with_model=False)
        self._local, self._file, self._say = self._workspace.local, notes, say
        self._tree, self._repository = self._local.tree, self._local.tree.repository
        self._local.require_enabled()

    def red(self, log: str, *, fix: bool) -> bool:
        """Note the failure, and name or apply a known fix. Returns whether one was applied."""
        failure = self._local.read(log)
        self._workspace.baseline = Ran(False, log)
        with self._workspace.lock():
            self._note(failure)
            if not fix:
                if known := replay.describe(self._workspace, failure):
                    self._say(f"a fix is known: {known}. To apply it, add --fix to `evo run`.")
                return False
            result = replay.replay(self._workspace, failure)
        if not result.change:
            self._say("no known fix passes the check:")
            for reason in dict.fromkeys(result.reasons):
                self._say(f"- {reason}")
            return False
        self._file.unlink(missing_ok=True)
        means = " and ".join(dict.fromkeys(map(named, result.mutations)))
        self._say(f"changed {', '.join(result.change.paths)} with {means}. The check passes now.")
        return True

    def green(self, log: str) -> None:
        """Learn what has changed since each noted failure."""
        with self._workspace.lock():
            notes = self._notes()
            self._file.unlink(missing_ok=True)
            green = self._tree.snapshot()
        for note in notes:
            try:
                if lost := lost_tests(note.failure.tests_run, log):
                    raise learning.NotLearned(lost)
                if change := self._difference(note, green):
                    self._learn(note, change)
            except learning.NotLearned as refusal:
                self._say(f"not learned: {refusal}")

    def _note(self, failure: Failure) -> None:
        """Each failure is noted when it first shows, so that its lesson holds the whole of its fix."""
        notes = self._notes()
        if not failure.signals or failure.unfixable:
            return
        if any(note.failure.fingerprint == failure.fingerprint for note in notes):
            return
        untracked = set(self._tree.listed("--others"))
        places = {file for signal in failure.signals for file, _ in signal.sites}
        at_fault = untracked & {*places, *(str(self._local.folder / file) for file in places)}
        note = Note(
            failure=failure,
            case=self._local.case(failure),
            at=now(),
            tree=self._tree.snapshot(at_fault),
            untracked=frozenset(untracked - at_fault),
            head=self._repository.lookup("HEAD"),
            branch=self._local.branch,
            stash=self._repository.lookup("refs/stash"),
        )
        self._file.parent.mkdir(exist_ok=True)
        self._file.write_bytes(_NOTES.dump_json([*notes, note][-MOST_NOTES:]))

    def _notes(self) -> list[Note]:
        """The notes that still describe this work. Those of another version of Evo do not."""
        try:
            return list(filter(self._is_current, _NOTES.validate_json(self._file.read_bytes())))
        except (FileNotFoundError, ValidationError):
            return []

    def _is_current(self, note: Note) -> bool:
        """A switch, a stash, a pull or a reset can turn a check green too, and none of them is a fix."""
        place = (self._local.branch, self._repository.lookup("refs/stash"))
        if now() - note.at > LONGEST_WAIT or (note.branch, note.stash) != place:
            return False
        head = self._repository.lookup("HEAD")
        if note.head is None or head is None or head == note.head:
            return True
        if not self._repository.is_ancestor(note.head, head):
            return self._repository.show(note.head).parents == self._repository.show(head).parents
        new = partial(self._tree.git.run, "rev-list", f"{note.head}..{head}")
        return new() == new("--no-merges", "--not", "--remotes")

    def _difference(self, note: Note, green: str) -> Change:
        """Only files that are tracked or staged now, and whose state at the failure is known."""
        paths = set(self._repository.changed(note.tree, green)) - note.untracked
        if private := paths.intersection(self._tree.listed("--others")):
            raise learning.NotLearned(f"the failure was in {min(private)}, which has not been added to git")
        return self._repository.change(note.tree, green, paths)

    def _learn(self, note: Note, change: Change) -> None:
        local = self._local
        fix = learning.Fix(change, note.failure, note.case, "verified", checks=(self._workspace.check or "",))
        problem = local.problem(note.failure, note.case, self._workspace.check)
        red = replace(problem, tree=self._repository.tree(note.tree), under_review=Change())
        if tool := tool_fixes.maker(red, change):
            local.store.write("Credit a tool", partial(tool_fixes.credit, gene=tool, fix=fix))
            return
        learn = partial(learning.learn, fix=fix, matchers=local.matchers, secrets=local.secrets)
        gene = local.store.write("Learn a fix", learn)
        self._say(f"gene {gene.id} remembers the fix of {gene.summary}")
