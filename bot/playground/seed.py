"""Gives a repository a store that already knows some fixes, without the history that would teach them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.kernel import learning
from bot.kernel.change import Change, FileChange
from bot.kernel.learning import Fix
from bot.kernel.memory.events import Event
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.store import Store
from bot.kernel.signals import read_log
from bot.playground import samples
from bot.playground.project import Project


def vouched(
    broken: Mapping[str, str] = samples.BROKEN,
    fixed: Mapping[str, str] = samples.FIX,
    error: str = samples.ERROR,
) -> Fix:
    change = Change(tuple(FileChange(path, broken[path], text) for path, text in fixed.items()))
    frame = f'  File "{change.paths[0]}", line 8, in run'
    log = f"Traceback (most recent call last):\n{frame}\nAttributeError: {error}\n"
    return Fix(change, read_log(log), "seeded", "vouched", vouched=True)


def seed(project: Project, fixes: Iterable[Fix], events: Iterable[Event] = ()) -> None:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        store = Store(FolderBackend(root), project.hub.clock.now)
        store.write("Learn", lambda draft: [learning.learn(draft, fix) for fix in fixes])
        store.record("Record", *events)
        files = {
            path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*") if path.is_file()
        }
    author = project.user.signature(project.hub.clock.now())
    project.push("evolution", project.repo.git.commit_files(None, files, "Learn [skip ci]", author))
