"""The model's view of a tree: redacted, bounded, and edited only in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import PurePosixPath

from bot.kernel.change import Change, Edited, FileChange, Tree, is_safe_path, lines_of
from bot.kernel.errors import EvoError
from bot.kernel.redact import MARK, redact

PAGE_CHARACTERS = 16_000
MAX_PATHS = 300
MAX_MATCHES = 60


class Workspace:
    def __init__(
        self, tree: Tree, secrets: Sequence[str] = (), gate: Callable[[Change], str | None] | None = None
    ) -> None:
        self._base, self._secrets, self._gate = tree, secrets, gate
        self.change = Change()
        self.refusals: list[str] = []

    @property
    def _tree(self) -> Tree:
        return Edited(self._base, self.change)

    def listing(self, under: str = "") -> str:
        paths = [path for path in self._tree.paths() if _within(path, under)]
        if len(paths) > MAX_PATHS:
            depth = len(PurePosixPath(under).parts) + 1
            paths = list(dict.fromkeys(_folded(path, depth) for path in paths))
        return _first(MAX_PATHS, paths) or "No files there."

    def search(self, text: str, under: str = "") -> str:
        return _first(MAX_MATCHES, self._matches(text, under)) or "No matches."

    def read(self, path: str, start: int = 1) -> str:
        lines = lines_of(self._shown(path, self._text(self._inside(path))))
        page = "".join(lines[start - 1 :])
        if len(page) <= PAGE_CHARACTERS:
            return page or f"[The file has {len(lines)} lines.]"
        shown = max(1, page.count("\n", 0, PAGE_CHARACTERS))
        page = "".join(lines[start - 1 :][:shown])[:PAGE_CHARACTERS]
        return f"{page}\n[Of {len(lines)} lines. Read on with start_line={start + shown}.]"

    def edit(self, path: str, old: str, new: str, *, everywhere: bool = False) -> None:
        path = self._inside(path)
        before = self._text(path)
        if before.count("\r\n") * 2 > before.count("\n"):
            old, new = (text.replace("\r\n", "\n").replace("\n", "\r\n") for text in (old, new))
        # Counted in the redacted text, so that an edit cannot be used to guess at a hidden value.
        shown = self._shown(path, before)
        found = shown.count(old)
        if not found:
            raise EvoError(f"{path} does not hold that text. Copy it exactly, with its indentation.")
        if found > 1 and not everywhere:
            raise EvoError(f"{path} holds that text {found} times. Give more of it, or set replace_all.")
        after = before.replace(old, new)
        if found != before.count(old) or self._shown(path, after).count(MARK) < shown.replace(old, new).count(
            MARK
        ):
            raise EvoError(f"That would disturb a hidden value. Edit around the lines that show {MARK}.")
        self._write(path, before, after)

    def create(self, path: str, content: str) -> None:
        path = self._inside(path)
        paths = self._tree.paths()
        parents = {str(parent) for parent in PurePosixPath(path).parents}
        if any(other in parents or other.startswith(f"{path}/") for other in paths):
            raise EvoError(f"{path} clashes with a file or folder that exists.")
        before = self._text(path) if path in paths else None
        if before and self._shown(path, before) != before:
            raise EvoError(f"{path} holds hidden values, so it cannot be replaced whole. Use edit_file.")
        self._write(path, before, content)

    def delete(self, path: str) -> None:
        path = self._inside(path)
        self._write(path, self._text(path), None)

    def _write(self, path: str, before: str | None, after: str | None) -> None:
        if (after or "").count(MARK) > (before or "").count(MARK):
            raise EvoError(f"{MARK} stands for a hidden value, and cannot be written to a file.")
        change = self.change.then(Change((FileChange(path, before, after),)))
        if self._gate and change and (reason := self._gate(change)):
            raise self._refuse(reason)
        self.change = change

    def _inside(self, path: str) -> str:
        path = path.removeprefix("./")
        if not is_safe_path(path):
            raise self._refuse(f"{path[:200]!r} is outside the work tree.")
        return path

    def _refuse(self, reason: str) -> EvoError:
        if reason not in self.refusals:
            self.refusals.append(reason)
        return EvoError(f"Refused. {reason}")

    def _text(self, path: str) -> str:
        # A work tree can read files that git ignores, such as `.env`. It does not list them.
        text = self._tree.read(path) if path in self._tree.paths() else None
        if text is None:
            raise EvoError(f"There is no file {path}.")
        if "\0" in text:
            raise EvoError(f"{path} is not a text file.")
        return text

    def _shown(self, path: str, text: str) -> str:
        return redact(text, self._secrets, path=path)

    def _matches(self, text: str, under: str) -> Iterator[str]:
        for path in self._tree.containing([text]):
            if _within(path, under):
                for number, line in enumerate(lines_of(self._shown(path, self._tree.read(path) or "")), 1):
                    if text in line:
                        yield f"{path}:{number}: {line.strip()[:200]}"


def _within(path: str, under: str) -> bool:
    folder = PurePosixPath(under.lstrip("/"))
    return PurePosixPath(path).is_relative_to(folder) or fnmatchcase(path, str(folder))


def _folded(path: str, depth: int) -> str:
    parts = path.split("/")
    return "/".join(parts[:depth]) + ("/" if len(parts) > depth else "")


def _first(limit: int, lines: Iterable[str]) -> str:
    taken = list(islice(lines, limit + 1))
    return "\n".join(taken[:limit] + ["[There are more. Narrow the request.]"] * (len(taken) > limit))
