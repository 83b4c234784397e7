"""Runs a declared fixer or a built-in tool in the user's checkout, with the copy that the project uses."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from bot.kernel.config import Config
from bot.kernel.repair import RunTool
from bot.kernel.tools import TOOLS
from bot.kernel.tools.calls import PRE_COMMIT, folders_above, hooks

INSTALLED = ("node_modules/.bin", ".venv/bin", "venv/bin")


def obstacle(tool: RunTool, config: Config, root: Path, check: str) -> str | None:
    """Why the tool cannot be run in the checkout at `root`."""
    if tool.name in config.fixers:
        return None
    if tool.name not in TOOLS:
        return "it is neither a declared fixer nor a tool that Evo knows"
    return None if _installed(tool, root, check) else f"{TOOLS[tool.name].program} is not installed"


def run(tool: RunTool, config: Config, root: Path, shell: Callable[[str, Path], object], check: str) -> None:
    """Let the tool edit the files under `root`. Its exit status says little: many fail after a fix."""
    if tool.name in config.fixers:
        shell(config.fixers[tool.name], root)
    elif installed := _installed(tool, root, check):
        path = f'export PATH={shlex.quote(str(installed))}:"$PATH"'
        arguments = shlex.join(["set", "--", *tool.arguments])
        shell("\n".join([path, arguments, TOOLS[tool.name].command]), root / tool.folder)


def _installed(tool: RunTool, root: Path, check: str) -> Path | None:
    """The folder that holds the project's copy of the program."""
    program = TOOLS[tool.name].program
    return next((f for f in _folders(program, tool, root, check) if shutil.which(program, path=f)), None)


def _folders(program: str, tool: RunTool, root: Path, check: str) -> Iterator[Path]:
    """Where the check would find it: a path that it names, its runner's environment, the project's, PATH."""
    near = tool.files[0] if tool.files else f"{tool.folder}/_".lstrip("/")
    above = [root / folder for folder in folders_above(near)]
    runners = {
        "tox": [found for folder in above for found in sorted(folder.glob(".tox/*/bin"))],
        "nox": [found for folder in above for found in sorted(folder.glob(".nox/*/bin"))],
        "pre-commit": list(_hook_environments(root)),
    }
    words = re.split(r"[\s;&|'\"]+", check)
    yield from (Path(word).absolute().parent for word in words if "/bin/" in word or "/.bin/" in word)
    yield from (folder for word in words for folder in runners.get(Path(word).name, ()))
    yield from _poetry_environments(above) if "poetry" in words else ()
    yield from (folder / name for folder in above for name in INSTALLED)
    yield from (Path(folder).absolute() for folder in os.get_exec_path())
    yield from (folder for folders in runners.values() for folder in folders)
    yield from _poetry_environments(above)


def _hook_environments(root: Path) -> Iterator[Path]:
    """pre-commit installs each hook's repository apart, and lists them in a database."""
    cache = Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache")
    index = Path(os.getenv("PRE_COMMIT_HOME") or cache / "pre-commit", "db.db").absolute()
    settings = (root / PRE_COMMIT).read_text(errors="replace") if (root / PRE_COMMIT).is_file() else None
    wanted = {(hook.repository, hook.revision) for hook in hooks(settings)}
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{index.as_uri()}?mode=ro", uri=True)) as database:
        for name, revision, path in database.execute("SELECT repo, ref, path FROM repos").fetchall():
            if any(revision == pinned and name.startswith(address) for address, pinned in wanted):
                yield from Path(path).glob("*_env-*/bin")


def _poetry_environments(above: list[Path]) -> Iterator[Path]:
    """Poetry keeps an environment outside the project, and only Poetry knows where."""
    for folder in above:
        if (folder / "poetry.lock").exists() and shutil.which("poetry"):
            asked = subprocess.run(
                ["poetry", "env", "info", "--path"], cwd=folder, capture_output=True, text=True
            )
            if asked.returncode == 0:
                yield Path(asked.stdout.strip(), "bin")
