"""A throwaway copy of the work tree. What changes there is a tool's doing, and never a person's."""

import filecmp
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.git.errors import GitError
from bot.git.interrupts import exiting_cleanly
from bot.git.process import Git
from bot.git.tree import fields
from bot.git.worktree import WorkTree, mode_of, text_of
from bot.kernel.change import Change, FileChange

_IGNORED = ("--others", "--ignored", "--directory")


class Scratch:
    """The tracked and unignored files are copies. The rest, such as `node_modules`, are links."""

    def __init__(self, tree: WorkTree, folder: Path, change: Change) -> None:
        self.root = folder / "tree" / (tree.root.name or "repository")
        self._tree, self._before = tree, folder / "before"
        files = tree.paths()
        others = {*tree.listed("--cached", "--others"), *tree.listed(*_IGNORED)} - set(files)
        self._linked = {name.rstrip("/") for name in others if os.path.lexists(tree.root / name)}
        self._copy(files)
        WorkTree(self.root).apply(change)
        self._files = set(self._listed())
        for path in self._files:
            _copy_file(self.root / path, self._before / path)

    def changes(self) -> Change:
        """What has been done to the copy since it was made."""
        touched = sorted(path for path in {*self._files, *self._listed()} if self._differs(path))
        return Change(tuple(map(self._difference, touched)))

    def _copy(self, files: Sequence[str]) -> None:
        """The copy is a repository with the same index, because tools such as pre-commit ask git."""
        git = self._tree.git
        git.run("clone", "--quiet", "--shared", "--no-checkout", "--template=", "--", ".", str(self.root))
        index = git.run("ls-files", "-z", "--stage")
        Git(self.root, isolated=False).run("update-index", "-z", "--index-info", stdin=index)
        for path in files:
            _copy_file(self._tree.root / path, self.root / path)
        for path in sorted(self._linked):
            real, copy = self._tree.root / path, self.root / path
            if not os.path.lexists(copy):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.symlink_to(real.readlink() if real.is_symlink() else real)

    def _listed(self) -> Iterator[str]:
        """Asks the real repository, which knows all of the user's ignore rules."""
        where = (f"--git-dir={self._tree.git_directory}", f"--work-tree={self.root}")
        options = ("-z", "--exclude-standard", "--cached", "--others")
        for path in fields(Git(self.root, isolated=False).run(*where, "ls-files", *options)):
            file = self.root / path
            is_linked = not self._linked.isdisjoint(map(str, (path, *Path(path).parents)))
            if not is_linked and file.is_file() and file.resolve() == file:
                yield path

    def _differs(self, path: str) -> bool:
        old, new = self._before / path, self.root / path
        if old.is_file() and new.is_file():
            return mode_of(old) != mode_of(new) or not filecmp.cmp(old, new, shallow=False)
        return True

    def _difference(self, path: str) -> FileChange:
        old, new = self._before / path, self.root / path
        if new.resolve() != new:
            raise GitError(f"the command made {path!r} a symbolic link")
        mode = mode_of(new) if new.is_file() and mode_of(new) != mode_of(old) else None
        return FileChange(path, text_of(old), text_of(new), mode)


@contextmanager
def scratch(tree: WorkTree, change: Change) -> Iterator[Scratch]:
    """A copy of the work tree with `change` applied."""
    with exiting_cleanly(), TemporaryDirectory(prefix="evo-", ignore_cleanup_errors=True) as folder:
        yield Scratch(tree, Path(folder).resolve(), change)


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
