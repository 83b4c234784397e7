"""The user's working files. Only the local CLI comes here."""

import os
import shutil
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from bot.git.errors import ConflictError, TooLargeError
from bot.git.interrupts import exiting_cleanly
from bot.git.process import Git
from bot.git.repository import Repository, not_a_repository, require_ordinary
from bot.git.tree import FILE_LIMIT, confirmed, fields, grep
from bot.kernel.change import EXECUTABLE, REGULAR, Change, FileChange, decode, encode

_DEPENDENCIES = ("node_modules", ".venv", "venv", "vendor")

Undone = Literal["restored", "merged", "conflict", "absent"]


class WorkTree:
    """A tree of the tracked and the unignored files. It never touches the index."""

    def __init__(self, directory: Path | None = None) -> None:
        here = directory or Path.cwd()
        done = Git(here, isolated=False).attempt("rev-parse", "--show-toplevel")
        if done.returncode:
            raise not_a_repository(here, done.stderr)
        self.root = Path(decode(done.stdout).removesuffix("\n")).resolve()
        self.git = Git(self.root, isolated=False)
        self.repository = Repository(self.git)
        self._listed: set[str] | None = None

    def paths(self) -> Sequence[str]:
        self._listed = None
        return [path for path in sorted(self._listing()) if self._is_file(path)]

    def read(self, path: str) -> str | None:
        """An ignored file, such as `.env`, is not part of the tree."""
        with suppress(TooLargeError):
            return text_of(self.root / path) if path in self._listing() and self._is_file(path) else None
        return None

    def containing(self, words: Collection[str]) -> Sequence[str]:
        # The second search alone would pass over tracked files that an ignore rule matches.
        return confirmed(self, grep(self.git, words) + grep(self.git, words, "--untracked"), words)

    @cached_property
    def git_directory(self) -> Path:
        return Path(decode(self.git.run("rev-parse", "--absolute-git-dir")).removesuffix("\n"))

    def staged(self) -> dict[str, str]:
        """The index's entry for each file that is tracked or staged."""
        rows = (row.partition("\t") for row in self.listed("--stage"))
        return {path: entry for entry, _, path in rows}

    def permissions(self, path: str) -> int | None:
        return stat.S_IMODE((self.root / path).stat().st_mode) if self._is_file(path) else None

    def since(self, commit: str) -> Change:
        """How the tracked text files differ from a commit, whether or not that is committed."""
        old = self.repository.tree(commit)
        # With --numstat git compares contents, after its own conversion of line ends.
        rows = fields(self.git.run("diff-index", "-z", "--numstat", commit, "--"))
        paths = (row.split("\t", 2)[2] for row in rows if not row.startswith("0\t0\t"))
        files = (FileChange(path, old.read(path), self.read(path)) for path in paths)
        return Change(tuple(f for f in files if f.before != f.after and "\0" not in f"{f.before}{f.after}"))

    def snapshot(self, untracked: Collection[str] = ()) -> str:
        """A git tree of the tracked and staged files as they are now. No ref or index holds it."""
        with TemporaryDirectory(prefix="evo-") as folder:
            git = replace(self.git, index=Path(folder, "index"))
            with suppress(FileNotFoundError):
                shutil.copy2(self.git_directory / "index", folder)
            git.run("add", "--update")
            git.run("update-index", "--add", "--", *untracked)
            return git.run("write-tree").decode().strip()

    def require_fit(self, change: Change) -> None:
        """Raise `ConflictError` unless every file is as the change expects it."""
        for file in change:
            self._require_fit(file)

    def apply(self, change: Change) -> None:
        """Write the change, unless any file is not as it expects."""
        self.require_fit(change)
        for file in change:
            self._write(file)

    def undo(self, file: FileChange, permissions: int | None) -> Undone:
        """Take one edit out of a file, and keep whatever else has been saved in it since.

        The file gets a new modification time, so that no build tool trusts what it made meanwhile.
        """
        target = self.root / file.path
        try:
            now = text_of(target)
        except TooLargeError:
            return "conflict"
        if not self._is_direct(file.path) or target.is_dir():
            return "conflict"
        if now == file.after:
            text = file.before
        elif now == file.before:
            return "absent"
        elif (text := self._without(file, now)) is None:
            return "conflict"
        self._write(FileChange(file.path, now, text))
        if text is not None and permissions is not None and (file.mode or file.after is None):
            target.chmod(permissions)
        return "restored" if now == file.after else "merged"

    @contextmanager
    def export(self, revision: str) -> Iterator[Path]:
        """A temporary checkout of `revision` that borrows the installed dependencies."""
        sha = self.repository.resolve(revision)
        with exiting_cleanly(), TemporaryDirectory(prefix="evo-", ignore_cleanup_errors=True) as folder:
            copy = Path(folder) / (self.root.name or "repository")
            self.git.run("clone", "--quiet", "--shared", "--no-checkout", "--", ".", str(copy))
            Git(copy, isolated=False).run("checkout", "--quiet", "--detach", sha)
            for name in _DEPENDENCIES:
                if (self.root / name).is_dir() and not os.path.lexists(copy / name):
                    (copy / name).symlink_to(self.root / name)
            yield copy

    def listed(self, *options: str) -> list[str]:
        """What `git ls-files` gives with these options."""
        return fields(self.git.run("ls-files", "-z", "--exclude-standard", *options))

    def _listing(self) -> set[str]:
        if self._listed is None:
            self._listed = set(self.listed("--cached", "--others"))
        return self._listed

    def _is_direct(self, path: str) -> bool:
        """Whether `path` is reached through no symbolic link."""
        return os.path.realpath(self.root / path) == str(self.root / path)

    def _is_file(self, path: str) -> bool:
        return (self.root / path).is_file() and self._is_direct(path)

    def _without(self, file: FileChange, now: str | None) -> str | None:
        """The text `now` less the edit, by a three-way merge. `None` if they overlap."""
        if now is None or file.before is None or file.after is None:
            return None
        with TemporaryDirectory(prefix="evo-") as folder:
            texts = {f"{folder}/now": now, f"{folder}/after": file.after, f"{folder}/before": file.before}
            for name, text in texts.items():
                Path(name).write_bytes(encode(text))
            merged = self.git.attempt("merge-file", "--stdout", *texts)
        return None if merged.returncode else decode(merged.stdout)

    def _require_fit(self, file: FileChange) -> None:
        require_ordinary(file)
        target = self.root / file.path
        if not self._is_direct(file.path):
            raise ConflictError(f"{file.path!r} is behind a symbolic link")
        if any(os.path.lexists(self.root / folder / ".git") for folder in _folders(file.path)):
            raise ConflictError(f"{file.path!r} belongs to another repository")
        blocked = any((self.root / folder).is_file() for folder in _folders(file.path))
        if blocked or text_of(target) != file.before or (file.before is None and target.exists()):
            raise ConflictError(f"{file.path!r} is not as the change expects it")

    def _write(self, file: FileChange) -> None:
        self._listed, target = None, self.root / file.path
        if file.after is None:
            target.unlink(missing_ok=True)
            self._prune(file.path)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(encode(file.after))
        if file.mode:
            bits = stat.S_IMODE(target.stat().st_mode)
            target.chmod(bits | (bits & 0o444) >> 2 if file.mode == EXECUTABLE else bits & ~0o111)

    def _prune(self, path: str) -> None:
        with suppress(OSError):
            for folder in _folders(path):
                if self.root / folder != Path.cwd():
                    (self.root / folder).rmdir()


def _folders(path: str) -> list[str]:
    """The folders above `path`, nearest first, written as git lists them."""
    return [f"{parent}/" for parent in Path(path).parents[:-1]]


def mode_of(file: Path) -> str:
    return EXECUTABLE if file.is_file() and file.stat().st_mode & stat.S_IXUSR else REGULAR


def text_of(file: Path) -> str | None:
    if not file.is_file():
        return None
    if file.stat().st_size > FILE_LIMIT:
        raise TooLargeError(f"{file.name!r} is larger than {FILE_LIMIT:,} bytes")
    return decode(file.read_bytes())
