"""What the local commands act on: the user's work tree, its configuration, and a store."""

import os
import sqlite3
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryFile

from bot.git import BranchBackend, Repository, WorkTree
from bot.kernel import config
from bot.kernel.change import encode
from bot.kernel.errors import EvoError
from bot.kernel.memory.backend import StoreBackend
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.log import sha256
from bot.kernel.memory.store import Store
from bot.kernel.redact import SECRET_VARIABLES
from bot.kernel.signals import read_log
from bot.kernel.signals.failure import Failure
from bot.kernel.signals.matcher import Matcher
from bot.settings import Settings

now = partial(datetime.now, UTC)


@dataclass(frozen=True)
class Ran:
    passed: bool
    output: str


Check = Callable[[Path], Ran]
"""Runs the user's check in a folder."""


def open_store(folder: Path | None) -> Store:
    """The store in `folder`, or else on the current repository's `evolution` branch."""
    if folder:
        return _cached(FolderBackend(folder), folder)
    repository = Repository.find()
    return _cached(BranchBackend(repository), repository.git.directory)


def existing_store(folder: Path | None) -> Store:
    """For commands that would call a mistyped folder sound."""
    if folder and not folder.exists():
        raise EvoError(f"there is no store at {folder}")
    return open_store(folder)


def shell(command: str) -> Check:
    """A check as its user typed it, run with their own environment."""
    if not command.strip():
        raise EvoError("--check needs a command")

    def run(folder: Path) -> Ran:
        # A pipe would stay open for as long as a daemon that the check has started.
        with TemporaryFile() as output:
            done = subprocess.run(
                command,
                shell=True,
                cwd=folder,
                # Python trusts bytecode for a file of the same size and second, which two candidates can be.
                env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                check=False,
            )
            output.seek(0)
            return Ran(done.returncode == 0, output.read().decode(errors="replace"))

    return run


class Checkout:
    def __init__(self, store: Path | None) -> None:
        self.tree = WorkTree()
        self.config = config.load_config(self._config_text())
        self.store = open_store(store)
        self.secrets = settings().secrets

    @cached_property
    def matchers(self) -> tuple[Matcher, ...]:
        return (*self.config.matchers, *self.store.read().genome.matchers)

    @property
    def folder(self) -> Path:
        """Where the user stands, relative to the repository's root."""
        return Path.cwd().resolve().relative_to(self.tree.root)

    def read(self, log: str) -> Failure:
        return read_log(log, secrets=self.secrets, matchers=self.matchers, root=str(self.tree.root))

    def case(self, failure: Failure) -> str:
        """One failure on one commit of one checkout is one case, however often it is tried."""
        parts = (self.tree.root, self.tree.repository.lookup("HEAD"), failure.fingerprint)
        return f"local-{sha256(encode(repr(parts)))[:12]}"

    def _config_text(self) -> str | None:
        file = self.tree.root / config.PATH
        return file.read_bytes().decode(errors="surrogateescape") if file.is_file() else None


def because(failure: Failure) -> str:
    """What a check said, to follow the words that it failed."""
    return f" ({failure.signals[0].message[:200]})" if failure.signals else ""


def settings() -> Settings:
    """A repository's own `.env` is not Evo's to judge, so local commands take only the environment."""
    names = ("EVO_HOME", *SECRET_VARIABLES)
    return Settings.model_validate({name.lower(): os.environ[name] for name in names if os.getenv(name)})


def _cached(backend: StoreBackend, place: Path) -> Store:
    """A cache only saves time, so a home that cannot be written to stops nothing."""
    cache = settings().evo_home / "stores" / sha256(os.fsencode(place.resolve()))[:16]
    try:
        return Store(backend, now, cache if place.exists() else None)
    except (OSError, sqlite3.OperationalError):
        return Store(backend, now)
