"""An edit to some files, and the files that it is made against."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from bot.kernel.diffing import unified

REGULAR, EXECUTABLE = "100644", "100755"


def decode(data: bytes) -> str:
    """Decode bytes losslessly, so that an edit keeps every byte that it does not touch."""
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def lines_of(text: str | None) -> list[str]:
    """Lines with their ends, split as git splits them: on line feeds only."""
    *whole, rest = (text or "").split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest else [])


def is_safe_path(path: str) -> bool:
    """Whether `path` stays inside a repository and out of its `.git`, on any file system."""
    parts = [part.rstrip(". ").lower() for part in path.split("/")]
    return path.isprintable() and "\\" not in path and not {"", ".git", "git~1"} & set(parts)


@dataclass(frozen=True)
class FileChange:
    """A file's text before and after. `None` means that it does not exist."""

    path: str
    before: str | None
    after: str | None
    mode: str | None = None
    """The git mode that the file takes. `None` keeps its mode, or makes a new file a regular one."""

    @cached_property
    def hunks(self) -> tuple[str, ...]:
        return tuple(unified(lines_of(self.before), lines_of(self.after)))

    @property
    def added(self) -> list[str]:
        return [line[1:] for line in self.hunks if line[0] == "+"]

    @property
    def removed(self) -> list[str]:
        return [line[1:] for line in self.hunks if line[0] == "-"]

    @property
    def diff(self) -> str:
        old, new = f"a/{self.path}", f"b/{self.path}"
        head = f"diff --git {old} {new}\n"
        if self.before is None:
            head, old = f"{head}new file mode {self.mode or REGULAR}\n", "/dev/null"
        elif self.after is None:
            head, new = f"{head}deleted file mode {REGULAR}\n", "/dev/null"
        elif self.mode:
            head += f"old mode {EXECUTABLE if self.mode == REGULAR else REGULAR}\nnew mode {self.mode}\n"
        body = "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in self.hunks
        )
        return f"{head}--- {old}\n+++ {new}\n{body}" if body else head


@dataclass(frozen=True)
class Change:
    files: tuple[FileChange, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.files)

    def __iter__(self) -> Iterator[FileChange]:
        return iter(self.files)

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self]

    @property
    def lines(self) -> int:
        return sum(len(file.added) + len(file.removed) for file in self)

    @property
    def diff(self) -> str:
        """A patch that `git apply` takes."""
        return "".join(file.diff for file in self)

    @cached_property
    def digest(self) -> str:
        """A hash of the removed and added lines only, which stays the same when lines around them shift."""
        edits = sorted((file.path, file.removed, file.added, file.mode or "") for file in self)
        return hashlib.sha256(ascii(edits).encode()).hexdigest()

    @cached_property
    def exact_digest(self) -> str:
        """A hash of the diff as it is shown, with line numbers and context. An approval names this."""
        diffs = sorted(file.diff for file in self)
        return hashlib.sha256(ascii(diffs).encode()).hexdigest()

    def reversed(self) -> "Change":
        modes: dict[str | None, str] = {REGULAR: EXECUTABLE, EXECUTABLE: REGULAR}
        return Change(tuple(FileChange(f.path, f.after, f.before, modes.get(f.mode)) for f in self))

    def then(self, later: "Change") -> "Change":
        """This change followed by one that was made against its result."""
        files = {file.path: file for file in self}
        for file in later:
            first = files.get(file.path, file)
            files[file.path] = FileChange(file.path, first.before, file.after, file.mode or first.mode)
        return Change(tuple(f for f in files.values() if f.before != f.after or (f.mode and f.after)))


class Tree(Protocol):
    """The regular files of a commit or a work tree. Symbolic links and submodules are not among them."""

    def paths(self) -> Sequence[str]: ...

    def read(self, path: str) -> str | None: ...

    def containing(self, words: Collection[str]) -> Sequence[str]:
        """The text files that hold any of `words`, literally."""


@dataclass(frozen=True)
class Files:
    """A tree in memory."""

    texts: Mapping[str, str]

    def paths(self) -> Sequence[str]:
        return sorted(self.texts)

    def read(self, path: str) -> str | None:
        return self.texts.get(path)

    def containing(self, words: Collection[str]) -> Sequence[str]:
        return [path for path in self.paths() if any(word in self.texts[path] for word in words)]


class Edited:
    """A tree as it would be after a change."""

    def __init__(self, tree: Tree, change: Change) -> None:
        self._tree = tree
        self._touched = set(change.paths)
        self._new = Files({file.path: file.after for file in change if file.after is not None})

    def paths(self) -> Sequence[str]:
        return self._merge(self._tree.paths(), self._new.paths())

    def read(self, path: str) -> str | None:
        return (self._new if path in self._touched else self._tree).read(path)

    def containing(self, words: Collection[str]) -> Sequence[str]:
        return self._merge(self._tree.containing(words), self._new.containing(words))

    def _merge(self, old: Sequence[str], new: Sequence[str]) -> list[str]:
        return sorted({*old} - self._touched | {*new})
