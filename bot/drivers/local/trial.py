"""An unproven change in the user's work tree. Evo takes back what it wrote, and no more."""

import fcntl
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import TextIO

from bot.git import WorkTree
from bot.git.interrupts import exiting_cleanly, uninterrupted
from bot.kernel.change import Change, FileChange
from bot.kernel.errors import EvoError

JOURNAL = "evo-trial.json"


@dataclass(frozen=True)
class _Written:
    """One file of the change, with what it takes to put it back."""

    path: str
    before: str | None
    after: str | None
    mode: str | None
    permissions: int | None = None
    staged: str | None = None
    """The file's entry in the index, or "" for none. If that changes, a person has adopted the edit."""


class Trial:
    """The change is written to a journal before the files, so that the next run can undo a killed one."""

    def __init__(self, tree: WorkTree, journal: TextIO, say: Callable[[str], None]) -> None:
        self._tree, self._journal, self._say = tree, journal, say

    def apply(self, change: Change) -> None:
        """Replace the change on trial with this one."""
        self.take_back()
        self._tree.require_fit(change)
        staged = self._tree.staged()
        files = [
            _Written(
                f.path, f.before, f.after, f.mode, self._tree.permissions(f.path), staged.get(f.path, "")
            )
            for f in change
        ]
        with uninterrupted():
            self._journal.write(json.dumps([asdict(file) for file in files]) + "\n")
            self._journal.flush()
            self._tree.apply(change)

    def keep(self) -> None:
        """Leave the change in the work tree for good."""
        self._journal.truncate(0)

    def take_back(self) -> list[str]:
        """Undo the change on trial, and return the files that were put back."""
        with uninterrupted():
            files = self._written()
            staged = self._tree.staged() if files else {}
            undone = [file.path for file in files if self._undo(file, staged.get(file.path, ""))]
            self.keep()
        return undone

    def _undo(self, file: _Written, staged: str) -> bool:
        if file.staged is not None and staged != file.staged:
            self._say(f"{file.path} was staged with Evo's unproven edit in it, so it stays as it is.")
            return False
        edit = FileChange(file.path, file.before, file.after, file.mode)
        outcome = self._tree.undo(edit, file.permissions)
        if outcome == "merged":
            self._say(f"{file.path} was saved meanwhile. Evo took back its own edit, and kept the rest.")
        elif outcome == "conflict":
            self._say(f"{file.path} was saved meanwhile, so it stays. It may hold Evo's unproven edit.")
        return outcome in ("restored", "merged")

    def _written(self) -> list[_Written]:
        """An unfinished line means that no file was touched. Earlier versions wrote a list for each file."""
        self._journal.seek(0)
        text = self._journal.read()
        entries = json.loads(text) if text.endswith("\n") else ()
        return [_Written(**each) if isinstance(each, dict) else _Written(*each) for each in entries]


@contextmanager
def exclusive(tree: WorkTree, say: Callable[[str], None]) -> Iterator[Trial]:
    """Lock the work tree against other runs, and first take back what a killed one was trying."""
    with (tree.git_directory / JOURNAL).open("a+") as journal, exiting_cleanly():
        try:
            fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise EvoError("another Evo command is running in this work tree") from None
        trial = Trial(tree, journal, say)
        if undone := trial.take_back():
            say(f"Took back an interrupted run's edit of {', '.join(undone)}.")
        try:
            yield trial
        finally:
            trial.take_back()
