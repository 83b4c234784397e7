"""The user's working files. Only the local CLI comes here."""

import filecmp
import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.git.errors import ConflictError, GitError, TooLargeError
from bot.git.interrupts import exiting_cleanly, uninterrupted
from bot.git.process import Git
from bot.git.repository import Repository, not_a_repository, require_ordinary
from bot.git.tree import FILE_LIMIT, confirmed, fields, grep
from bot.kernel.change import EXECUTABLE, REGULAR, Change, FileChange, decode, encode

_DEPENDENCIES = ("node_modules", ".venv", "venv", "vendor")


@dataclass
class Trial:
    kept: bool = False

    def keep(self) -> None:
        self.kept = True


class WorkTree:
    """A tree of the tracked and the unignored files. It never touches the index."""

    def __init__(self, directory: Path | None = None) -> None:
        here = directory or Path.cwd()
        done = Git(here, isolated=False).attempt("rev-parse", "--show-toplevel")
        if done.returncode:
            raise not_a_repository(here, done.stderr)
        self.root = Path(decode(done.stdout).removesuffix("\n")).resolve()
        self._git = Git(self.root, isolated=False)
        self.repository = Repository(self._git)
        self._listed: set[str] | None = None

    def paths(self) -> Sequence[str]:
        self._listed = None
        return [path for path in sorted(self._listing()) if self._is_file(path)]

    def read(self, path: str) -> str | None:
        """An ignored file, such as `.env`, is not part of the tree."""
        with suppress(TooLargeError):
            return _text(self.root / path) if path in self._listing() and self._is_file(path) else None
        return None

    def containing(self, words: Collection[str]) -> Sequence[str]:
        # The second search alone would pass over tracked files that an ignore rule matches.
        return confirmed(self, grep(self._git, words) + grep(self._git, words, "--untracked"), words)

    def apply(self, change: Change) -> None:
        """Writes all of the change, or none of it."""
        with self.trying(change) as trial:
            trial.keep()

    @contextmanager
    def trying(self, change: Change) -> Iterator[Trial]:
        """Applies the change, and takes it back at the end unless the trial was kept and ended well."""
        for file in change:
            self._require_fit(file)
        trial, ended_well = Trial(), False
        with exiting_cleanly(), self._saved(change.paths) as saved:
            try:
                for file in change:
                    self._write(file)
                self._listed = None
                yield trial
                ended_well = True
            finally:
                if not (trial.kept and ended_well):
                    self._restore(saved, change.paths)

    def capture(self, command: Callable[[], object]) -> Change:
        """What `command` does to the tree, which is then put back as it was."""
        before = self.paths()
        known = {*self._listing(), *self._list("--others", "--ignored", "--directory")}
        with exiting_cleanly(), self._saved(before) as saved:

            def touched() -> list[str]:
                new = (path for path in self.paths() if not known & {path, *_folders(path)})
                return sorted({*new, *(path for path in before if not self._is_as(saved, path))})

            try:
                command()
                return Change(tuple(self._difference(saved, path) for path in touched()))
            finally:
                self._restore(saved, touched())

    @contextmanager
    def export(self, revision: str) -> Iterator[Path]:
        """A temporary checkout of `revision` that borrows the installed dependencies."""
        sha = self.repository.resolve(revision)
        with exiting_cleanly(), TemporaryDirectory(prefix="evo-", ignore_cleanup_errors=True) as folder:
            copy = Path(folder) / (self.root.name or "repository")
            self._git.run("clone", "--quiet", "--shared", "--no-checkout", "--", ".", str(copy))
            Git(copy, isolated=False).run("checkout", "--quiet", "--detach", sha)
            for name in _DEPENDENCIES:
                if (self.root / name).is_dir() and not os.path.lexists(copy / name):
                    (copy / name).symlink_to(self.root / name)
            yield copy

    def _list(self, *options: str) -> list[str]:
        return fields(self._git.run("ls-files", "-z", "--exclude-standard", *options))

    def _listing(self) -> set[str]:
        if self._listed is None:
            self._listed = set(self._list("--cached", "--others"))
        return self._listed

    def _is_direct(self, path: str) -> bool:
        """Whether `path` is reached through no symbolic link."""
        return os.path.realpath(self.root / path) == str(self.root / path)

    def _is_file(self, path: str) -> bool:
        return (self.root / path).is_file() and self._is_direct(path)

    def _is_as(self, saved: "_Saved", path: str) -> bool:
        old, new = saved.folder / path, self.root / path
        return self._is_file(path) and _mode(old) == _mode(new) and filecmp.cmp(old, new, shallow=False)

    def _require_fit(self, file: FileChange) -> None:
        require_ordinary(file)
        target = self.root / file.path
        if not self._is_direct(file.path):
            raise ConflictError(f"{file.path!r} is behind a symbolic link")
        if any(os.path.lexists(self.root / folder / ".git") for folder in _folders(file.path)):
            raise ConflictError(f"{file.path!r} belongs to another repository")
        blocked = any((self.root / folder).is_file() for folder in _folders(file.path))
        if blocked or _text(target) != file.before or (file.before is None and target.exists()):
            raise ConflictError(f"{file.path!r} is not as the change expects it")

    def _write(self, file: FileChange) -> None:
        target = self.root / file.path
        if file.after is None:
            target.unlink(missing_ok=True)
            self._prune(file.path, set())
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(encode(file.after))
        if file.mode:
            bits = stat.S_IMODE(target.stat().st_mode)
            target.chmod(bits | (bits & 0o444) >> 2 if file.mode == EXECUTABLE else bits & ~0o111)

    def _difference(self, saved: "_Saved", path: str) -> FileChange:
        old, new = saved.folder / path, self.root / path
        if not self._is_direct(path):
            raise GitError(f"the command made {path!r} a symbolic link")
        mode = _mode(new) if new.is_file() and _mode(new) != _mode(old) else None
        return FileChange(path, _text(old), _text(new), mode)

    @contextmanager
    def _saved(self, paths: Collection[str]) -> Iterator["_Saved"]:
        with TemporaryDirectory(prefix="evo-") as folder:
            for path in filter(self._is_file, paths):
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.root / path, Path(folder, path))
            above = {folder for path in paths for folder in _folders(path)}
            yield _Saved(Path(folder), {folder for folder in above if (self.root / folder).is_dir()})

    def _restore(self, saved: "_Saved", paths: Iterable[str]) -> None:
        """Restored files get a new modification time, so that no build tool trusts what it made meanwhile."""
        self._listed = None
        with uninterrupted():
            for path in paths:
                old, target = saved.folder / path, self.root / path
                for place in (*reversed(_folders(path)), path):
                    if (self.root / place).is_symlink():
                        (self.root / place).unlink()
                if not old.is_file():
                    with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
                        target.unlink()
                    self._prune(path, saved.folders)
                elif not self._is_as(saved, path):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(old, target)

    def _prune(self, path: str, spared: set[str]) -> None:
        with suppress(OSError):
            for folder in _folders(path):
                if folder not in spared and self.root / folder != Path.cwd():
                    (self.root / folder).rmdir()


@dataclass(frozen=True)
class _Saved:
    """Copies of some files, and which of the folders above them existed."""

    folder: Path
    folders: set[str]


def _folders(path: str) -> list[str]:
    """The folders above `path`, nearest first, written as git lists them."""
    return [f"{parent}/" for parent in Path(path).parents[:-1]]


def _mode(file: Path) -> str:
    return EXECUTABLE if file.is_file() and file.stat().st_mode & stat.S_IXUSR else REGULAR


def _text(file: Path) -> str | None:
    if not file.is_file():
        return None
    if file.stat().st_size > FILE_LIMIT:
        raise TooLargeError(f"{file.name!r} is larger than {FILE_LIMIT:,} bytes")
    return decode(file.read_bytes())
