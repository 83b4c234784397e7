"""Evo's own ruff, run on copies of a few files. It treats code and settings as data, so the server may."""

import json
import posixpath
import re
import subprocess
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ruff import find_ruff_bin

from bot.kernel.change import Change, FileChange, Tree, decode, encode, is_safe_path
from bot.kernel.errors import EvoError
from bot.kernel.tools import Job
from bot.kernel.tools.calls import folders_above
from bot.tools import ruff_settings

SECONDS = 20
MEMORY_KIB = 2 << 20
MOST_FILES = 200
MOST_CHARACTERS = 10_000_000
_MOST_MODULES = 5000
_MOST_RETIRED = 20
_RETIRED = re.compile(r"(?:[Uu]nknown (?:rule selector:?|field) |\()`([\w-]+)`(?!\)(?! was removed))")
_LIMITED = ("/bin/sh", "-c", f'ulimit -v {MEMORY_KIB} 2>/dev/null; exec "$@"', "sh")


class RuffFailed(EvoError):
    """Evo's ruff gave no result."""


def lint(tree: Tree, job: Job, rules: Collection[str], *, only: bool) -> Change:
    """ruff's safe fixes, with `rules` selected on top of the repository's.

    With `only`, other errors that the files already have stay: the project's version does not report them.
    """
    command = ["check", "--no-unsafe-fixes", "--exit-zero", f"--extend-select={','.join(rules)}"]
    with _copied(tree, job) as copy:
        reports = json.loads(copy.run(*command, "--output-format=json")) if only else []
        others = {report["code"] for report in reports if report["fix"]} - {*rules}
        copy.run(*command, "--fix-only", f"--unfixable={','.join(others)}")
        return copy.change()


def format(tree: Tree, job: Job) -> Change:
    with _copied(tree, job) as copy:
        copy.run("format")
        return copy.change()


@contextmanager
def _copied(tree: Tree, job: Job) -> Iterator["_Copy"]:
    with TemporaryDirectory(prefix="evo-ruff-") as folder:
        # ruff's search for settings, which goes upward, ends here at the latest.
        Path(folder, "ruff.toml").touch()
        try:
            yield _Copy(Path(folder, "repository"), tree, job)
        except (OSError, UnicodeError, RecursionError) as error:
            raise RuffFailed(f"the files could not be copied ({type(error).__name__})") from error


class _Copy:
    """Regular files that Evo writes itself, so no link leads out of it."""

    def __init__(self, root: Path, tree: Tree, job: Job) -> None:
        self._root, self._tree, self._job = root, tree, job
        self._retired: set[str] = set()
        if len(job.files) > MOST_FILES:
            raise RuffFailed(f"the log names more than {MOST_FILES} files")
        self._texts = {path: text for path in job.files if (text := tree.read(path)) is not None}
        if sum(map(len, self._texts.values())) > MOST_CHARACTERS:
            raise RuffFailed(f"the files hold more than {MOST_CHARACTERS:,} characters")
        if not self._texts:
            raise RuffFailed("the log names no file that it can read")
        self._write(dict.fromkeys(_modules(tree, self._texts), "") | self._texts)

    def run(self, *command: str) -> str:
        """Options and rules that ruff has retired are left out, one by one as it refuses them."""
        for _ in range(_MOST_RETIRED):
            done = self._attempt([word for word in command if not word.endswith("=")])
            if done.returncode == 0:
                return done.stdout
            retired = _RETIRED.search(done.stderr)
            if not retired or retired[1] in self._retired:
                break
            self._retired.add(retired[1])
        said = done.stderr.replace(f"{self._root}/", "").strip().splitlines() or ["it ran out of memory"]
        raise RuffFailed(said[-1].strip()[:200])

    def change(self) -> Change:
        files = (
            FileChange(p, text, decode((self._root / p).read_bytes())) for p, text in self._texts.items()
        )
        return Change(tuple(file for file in files if file.before != file.after))

    def _attempt(self, command: Sequence[str]) -> subprocess.CompletedProcess[str]:
        options = [*self._configure(), "--no-cache", "--no-respect-gitignore", "--force-exclude"]
        files = [str(self._root / path) for path in self._texts]
        try:
            return subprocess.run(
                [*_LIMITED, find_ruff_bin(), *command, *options, *files],
                cwd=self._root / self._job.folder,
                env={"HOME": str(self._root.parent), "RAYON_NUM_THREADS": "1", "NO_COLOR": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise RuffFailed(f"it took more than {SECONDS} seconds") from None

    def _configure(self) -> list[str]:
        """Write the settings, and give the options. A value is joined to its flag, or `@x` would read x."""
        folder = self._job.folder
        given = dict(re.findall(r"(--[\w-]+)(?:\0(?!-)([^\0]*))?", "\0".join(self._job.options)))
        named = posixpath.normpath(posixpath.join(folder, given.pop("--config", "")))
        options = [f"{flag}={value}" if value else flag for flag, value in given.items()]
        if named.endswith(".toml") and is_safe_path(named) and self._tree.read(named) is not None:
            self._write(ruff_settings.chain(self._tree, named, folder, self._retired))
            return [*options, f"--config={posixpath.relpath(f'/{named}', f'/{folder}')}"]
        self._write(ruff_settings.discovered(self._tree, self._texts, folder, self._retired))
        return options

    def _write(self, texts: dict[str, str]) -> None:
        for path, text in texts.items():
            if not is_safe_path(path):
                raise RuffFailed(f"{path[:100]!a} is not a path in the repository")
            (self._root / path).parent.mkdir(parents=True, exist_ok=True)
            (self._root / path).write_bytes(encode(text))


def _modules(tree: Tree, texts: dict[str, str]) -> list[str]:
    """The modules that the files may import. ruff tells first-party imports by whether these exist."""
    statements = re.findall(r"(?m)^[ \t]*(?:from|import) +(\w[\w., ]*)", "\n".join(texts.values()))
    names = set(re.findall(r"\w+", " ".join(statements)))
    above = {folder for path in texts for folder in folders_above(path)}
    found: dict[str, str] = {}
    for path in tree.paths():
        folder, file = posixpath.split(path)
        if not is_safe_path(path) or not file.endswith((".py", ".pyi")):
            continue
        name = posixpath.basename(folder) if file.startswith("__init__.") else file.partition(".")[0]
        if name in names or (file == "__init__.py" and folder in above):
            found[path] = path
        elif names.intersection(folder.split("/")):
            found.setdefault(folder, path)  # A namespace package needs only to exist.
    return sorted(found.values(), key=len)[:_MOST_MODULES]
