"""Which files a failure points at, and which of them a fix may reach."""

import re
from collections.abc import Collection, Iterable, Sequence
from posixpath import basename, dirname

from bot.kernel.change import Tree
from bot.kernel.lockfiles import is_lock_file
from bot.kernel.signals.failure import Signal

LARGEST_FILE = 500_000
MANIFESTS = {"pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml", "Gemfile"}
_VENDORED = re.compile(r"(^|/)(_?vendor(ed)?|node_modules|third[_-]party|site-packages|\.venv)/|\.min\.js$")
_SUPPORT = re.compile(r"(^|/)(tests?|docs?|ci|scripts|\.\w+)(/|$)")
PROSE = re.compile(
    r"(?i)\.(md|rst|adoc)$|(^|/)(change(s|log)|history|news|authors|readme|licen[sc]e)(\.txt)?$"
)


def is_ours(path: str) -> bool:
    """Whether the project's people write this file: it is neither vendored, minified nor a lock file."""
    return not (_VENDORED.search(path) or is_lock_file(path))


def resolve(named: str, paths: Iterable[str], log: str = "") -> str | None:
    """The file that a log means. Its path may start above the repository, or inside a package.

    If several packages have such a file, it is the one whose folder the log mentions.
    """
    named = named.replace("\\", "/").removeprefix("./")
    name = basename(named)
    alike = [path for path in paths if path.endswith(name)]
    if above := [path for path in alike if f"/{named}".endswith(f"/{path}")]:
        return max(above, key=len)
    below = [path for path in alike if path.endswith(f"/{named}")]
    if len(below) > 1:
        below = [path for path in below if mentions_folder(log, path.removesuffix(f"/{named}"))]
    return below[0] if len(below) == 1 else None


def mentions_folder(log: str, folder: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(folder)}(?![\w-])", log))


def named_lines(signals: Iterable[Signal], paths: Collection[str], log: str = "") -> dict[str, set[int]]:
    """The files among `paths` that the signals name, each with the lines named in it."""
    sites = [site for signal in signals for site in ((signal.file, signal.line), *signal.sites)]
    found = {file: resolve(file, paths, log) for file in {file for file, _ in sites if file}}
    named: dict[str, set[int]] = {}
    for file, line in sites:
        if file and (path := found[file]):
            named.setdefault(path, set()).update([line] if line else [])
    return named


class Surveyed:
    """A tree that is listed once, and searched once for the same words, however many candidates are tried."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._paths = tree, tree.paths()
        self._found: dict[frozenset[str], Sequence[str]] = {}

    def paths(self) -> Sequence[str]:
        return self._paths

    def read(self, path: str) -> str | None:
        return self._tree.read(path)

    def containing(self, words: Collection[str]) -> Sequence[str]:
        if (key := frozenset(words)) not in self._found:
            self._found[key] = self._tree.containing(words)
        return self._found[key]


class Packages:
    """The packages of a monorepo: the folders that hold a manifest, or code beside its requirements."""

    def __init__(self, paths: Collection[str]) -> None:
        self._roots = {""} | {dirname(path) for path in paths if basename(path) in MANIFESTS}
        listing = {dirname(path) for path in paths if path.endswith("/requirements.txt")}
        code = {dirname(path) for path in paths if path.endswith(".py")} if listing else set()
        code |= set(map(dirname, code))
        self._roots |= {folder for folder in listing & code if not _SUPPORT.search(folder)}

    def of(self, path: str) -> str:
        folder = dirname(path)
        while folder not in self._roots:
            folder = dirname(folder)
        return folder
