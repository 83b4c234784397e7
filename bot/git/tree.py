"""The files of a commit, read with no checkout."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from bot.git.errors import TooLargeError
from bot.git.objects import Objects
from bot.git.process import Git
from bot.kernel.change import EXECUTABLE, REGULAR, Tree, decode, encode

FILE_LIMIT = 5_000_000
"""In bytes. To a tree, a larger file is as absent as a link is; no change can be applied to either."""


class CommitTree:
    def __init__(self, git: Git, objects: Objects, sha: str) -> None:
        self.sha = sha
        self._git = git
        self._objects = objects
        self._found: dict[frozenset[str], list[str]] = {}

    def paths(self) -> Sequence[str]:
        return list(self._paths)

    def read(self, path: str) -> str | None:
        entry = self._objects.find(self.sha, path)
        if entry is None or entry.mode not in (REGULAR, EXECUTABLE):
            return None
        try:
            return decode(self._objects.read(entry.sha, FILE_LIMIT))
        except TooLargeError:
            return None

    def mode(self, path: str) -> str | None:
        entry = self._objects.find(self.sha, path)
        return entry.mode if entry else None

    def containing(self, words: Collection[str]) -> Sequence[str]:
        if (key := frozenset(words)) not in self._found:
            names = grep(self._git, words, self.sha)
            self._found[key] = confirmed(self, (name.partition(":")[2] for name in names), words)
        return list(self._found[key])

    @cached_property
    def _paths(self) -> list[str]:
        rows = (row.partition("\t") for row in fields(self._git.run("ls-tree", "-r", "-z", self.sha)))
        return [path for about, _, path in rows if about[:6] in (REGULAR, EXECUTABLE)]


def fields(output: bytes) -> list[str]:
    """The parts of what git prints under `-z`."""
    return decode(output).split("\0")[:-1]


def grep(git: Git, words: Collection[str], *where: str) -> list[str]:
    """Files that may hold one of `words`: git matches line by line, so it gets each word's longest line."""
    patterns = {max(word.replace("\r", "\n").replace("\0", "\n").split("\n"), key=len) for word in words}
    if not any(patterns):
        return []
    options = ("-l", "-z", "-F", "--text", "--no-color", "--no-textconv", "--no-recurse-submodules")
    return fields(git.run("grep", *options, "-f", "-", *where, stdin=encode("\n".join(patterns)), ok=(0, 1)))


def confirmed(tree: Tree, paths: Iterable[str], words: Collection[str]) -> list[str]:
    """Judged by content, since git's own idea of a text file follows `.gitattributes`."""
    texts = ((path, tree.read(path) or "") for path in sorted(set(paths)))
    return [path for path, text in texts if "\0" not in text and any(word and word in text for word in words)]
