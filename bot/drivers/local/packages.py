"""The source of the Python packages that a check runs with. It is only read, never imported."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from bot.kernel.change import decode

_LIBRARY = r"(/[^\s\"'():]*?)/lib/python\d\.\d+"
_PROJECT_RUNNERS = ("uv", "poetry", "pdm")


class Installed:
    """The environment's packages and standard library as one tree, with paths such as `json/tool.py`."""

    def __init__(self, root: Path, check: str, log: str) -> None:
        self._root, self._check, self._log = root, check, log

    def paths(self) -> Sequence[str]:
        return self._paths

    def read(self, path: str) -> str | None:
        files = (folder / path for folder in self._folders)
        return next((decode(file.read_bytes()) for file in files if file.is_file()), None)

    def containing(self, words: Collection[str]) -> Sequence[str]:
        return [path for path in self._paths if any(word in (self.read(path) or "") for word in words)]

    @cached_property
    def _paths(self) -> list[str]:
        found = []
        for top in self._folders:
            for folder, subfolders, files in os.walk(top):
                subfolders[:] = [name for name in subfolders if name.isidentifier() and name != "__pycache__"]
                found += [
                    Path(folder, name).relative_to(top).as_posix() for name in files if name.endswith(".py")
                ]
        return sorted(found)

    @cached_property
    def _folders(self) -> list[Path]:
        for prefix in self._prefixes():
            if library := next(iter(sorted(prefix.glob("lib/python3.*/site-packages"), reverse=True)), None):
                return [_base(prefix) / "lib" / library.parent.name, library]
        return []

    def _prefixes(self) -> Iterator[Path]:
        """Where the check's environment may be, surest first. Evo's own is often another."""
        yield from map(Path, re.findall(rf"{_LIBRARY}/site-packages/", self._log))
        program = next((word for word in self._check.split() if "=" not in word), "python")
        if program in _PROJECT_RUNNERS:
            yield self._root / ".venv"
        for name in (str(self._root / program) if "/" in program else program, "python", "python3"):
            if found := shutil.which(name):
                yield Path(found).parent.parent
        yield self._root / ".venv"
        yield from map(Path, re.findall(_LIBRARY, self._log))


def _base(prefix: Path) -> Path:
    """The Python that a virtual environment was made from."""
    settings = prefix / "pyvenv.cfg"
    home = settings.is_file() and re.search(r"(?m)^home *= *(.+)", decode(settings.read_bytes()))
    return Path(home[1].strip()).parent if home else prefix
