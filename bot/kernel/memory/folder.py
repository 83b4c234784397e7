"""A store in a folder."""

import fcntl
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from bot.kernel.errors import EvoError
from bot.kernel.memory.backend import MAX_FILE_BYTES
from bot.kernel.memory.log import LOG

FOLDERS = ("evidence", "segments")
"""Files in these folders never change, so a snapshot can read them later."""


class FolderSnapshot:
    def __init__(self, root: Path) -> None:
        self._root = root
        files = (*root.glob("[!.]*"), *root.glob("segments/*.jsonl"))
        self._listed = {path.relative_to(root).as_posix() for path in files if path.is_file()}
        self.log = self._load(LOG)

    def paths(self) -> Sequence[str]:
        evidence = (path.relative_to(self._root).as_posix() for path in self._root.glob("evidence/*/[!.]*"))
        return sorted({*self._listed, *evidence})

    def read(self, path: str) -> bytes | None:
        """A file that was written later is absent, except evidence, which only a later log names."""
        if path == LOG:
            return self.log
        return self._load(path) if path in self._listed or path.startswith("evidence/") else None

    def _load(self, path: str) -> bytes | None:
        file = self._root / path
        if not file.is_file():
            return None
        if file.stat().st_size > MAX_FILE_BYTES:
            raise EvoError(
                f"{file} is larger than {MAX_FILE_BYTES // 10**6} MB, the limit for a store's files"
            )
        return file.read_bytes()


class FolderBackend:
    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise EvoError(f"{root} is a file, and a store is a folder")
        self._root = root
        self._seen: bytes | None = None

    def snapshot(self) -> FolderSnapshot:
        with self._locked():
            snapshot = FolderSnapshot(self._root)
        self._seen = snapshot.log
        return snapshot

    def commit(self, files: Mapping[str, bytes], message: str, *, afresh: bool = False) -> bool:
        self._root.mkdir(parents=True, exist_ok=True)
        with self._locked():
            present = FolderSnapshot(self._root)
            if present.log != self._seen:
                return False
            for path, data in files.items():
                self._replace(self._root / path, data)
            for path in set(present.paths() if afresh else ()) - set(files):
                if path.startswith(FOLDERS):
                    (self._root / path).unlink()
        return True

    def _replace(self, file: Path, data: bytes) -> None:
        if not file.parent.resolve().is_relative_to(self._root.resolve()):
            raise EvoError(f"{file.parent} leads out of the store")
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".{file.name}.new")
        draft.unlink(missing_ok=True)
        draft.write_bytes(data)
        draft.replace(file)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        if not self._root.exists():
            yield
            return
        folder = os.open(self._root, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)
