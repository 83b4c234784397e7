"""What the local commands act on: the user's work tree, its configuration, and a store."""

import os
import sqlite3
import sys
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path

from bot.drivers.local import remote
from bot.drivers.local.genes import gene_files_in
from bot.drivers.local.packages import Installed
from bot.git import BranchBackend, Repository, WorkTree
from bot.kernel import config
from bot.kernel.change import Change, decode, encode
from bot.kernel.errors import EvoError
from bot.kernel.memory.backend import StoreBackend
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.log import sha256
from bot.kernel.memory.store import Store
from bot.kernel.repair import Problem
from bot.kernel.rewrite.rules.dependencies import is_manifest
from bot.kernel.signals import read_log
from bot.kernel.signals.failure import Failure
from bot.kernel.signals.matcher import Matcher
from bot.network import reputation
from bot.settings import Settings

GITHUB_SECRETS = ("PRIVATE_KEY", "GITHUB_TOKEN", "GH_TOKEN")
BRANCHES = ("refs/remotes/origin", "refs/heads")

now = partial(datetime.now, UTC)


def open_store(folder: Path | None) -> Store:
    """The store in `folder`, or else on the current repository's `evolution` branch."""
    if folder:
        return _cached(FolderBackend(folder), folder)
    repository = Repository.find()
    if remote.is_missing(repository):
        print(f"evo: {remote.MISSING}", file=sys.stderr)
    return _cached(BranchBackend(repository), repository.git.directory)


def existing_store(folder: Path | None) -> Store:
    """For commands that would call a mistyped folder sound."""
    if folder and not folder.exists():
        raise EvoError(f"there is no store at {folder}")
    return open_store(folder)


class Checkout:
    def __init__(self, store: Path | None) -> None:
        self.tree = WorkTree()
        self.store = open_store(store)
        self._settings = Settings.local()
        self.config = self._settings.applied_to(config.load_config(self._config_text()))
        self.secrets = (*self._settings.secrets, *filter(None, map(os.getenv, GITHUB_SECRETS)))

    @cached_property
    def matchers(self) -> tuple[Matcher, ...]:
        return (*self.config.matchers, *self.store.read().genome.matchers)

    @property
    def folder(self) -> Path:
        """Where the user stands, relative to the repository's root."""
        return Path.cwd().resolve().relative_to(self.tree.root)

    def require_enabled(self) -> None:
        """Raise if the user or the repository has switched Evo off."""
        if self._settings.evo_paused:
            raise EvoError("EVO_PAUSED is set, so Evo changes nothing")
        if not self.config.enabled:
            raise EvoError(f"{config.PATH} has `enabled: false`, so Evo neither fixes nor learns here")

    def read(self, log: str) -> Failure:
        return read_log(log, secrets=self.secrets, matchers=self.matchers, root=str(self.tree.root))

    def case(self, failure: Failure | None) -> str:
        """One failure on one commit of one checkout is one case, however often it is tried."""
        parts = (self.tree.root, self.tree.repository.lookup("HEAD"), failure and failure.fingerprint)
        return f"local-{sha256(encode(repr(parts)))[:12]}"

    def problem(self, failure: Failure | None, seed: str, check: str | None = None) -> Problem:
        """What the engine needs to repair `failure` in this work tree."""
        memory, at = self.store.read(), self.store.clock()
        on_default_branch = self.default_branch in [f"{place}/{self.branch}" for place in BRANCHES]
        return Problem(
            failures=(failure,) if failure else (),
            tree=self.tree,
            memory=memory,
            config=self.config,
            now=at,
            seed=seed,
            under_review=self._pins_under_review() if on_default_branch else self._under_review(),
            on_default_branch=on_default_branch,
            packages=Installed(self.tree.root, check or "", failure.evidence if failure else ""),
            check=check or "",
            unchecked=not check,
            gene_files=gene_files_in(self.tree.root),
            weight=reputation.weigher(lambda: reputation.reputations(memory.genes.values(), at)),
        )

    @cached_property
    def branch(self) -> str:
        """The name of the branch that is checked out, or "" for none."""
        return decode(self.tree.git.run("branch", "--show-current")).strip()

    @cached_property
    def default_branch(self) -> str | None:
        """The default branch's ref: the remote's if there is one, and `HEAD` if none is known."""
        named = self.tree.git.run("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", ok=(0, 1))
        usual = (f"{place}/{name}" for place in BRANCHES for name in ("main", "master", "trunk"))
        refs = (decode(named).strip(), *usual, "HEAD")
        return next((ref for ref in refs if ref and self.tree.repository.lookup(ref)), None)

    def uncommitted(self) -> Change:
        head = self.tree.repository.lookup("HEAD")
        return self.tree.since(head) if head else Change()

    def never_added(self, change: Change) -> list[str]:
        """The user's own files in `change` that are neither tracked nor staged. No store may hold them."""
        known = self.tree.staged()
        return [file.path for file in change if file.before is not None and file.path not in known]

    def _under_review(self) -> Change:
        """What has changed since the default branch, committed or not."""
        default, repository = self.default_branch, self.tree.repository
        base = default and repository.lookup("HEAD") and repository.merge_base(default, "HEAD")
        return self.tree.since(base) if base else self.uncommitted()

    def _pins_under_review(self) -> Change:
        """On the default branch a fix may mend a line that was just broken, but not take an upgrade back."""
        return Change(tuple(file for file in self._under_review() if is_manifest(file.path)))

    def _config_text(self) -> str | None:
        def read(path: str) -> str | None:
            file = self.tree.root / path
            return file.read_bytes().decode(errors="surrogateescape") if file.is_file() else None

        return config.find(read)


def require_command(check: str | None) -> None:
    if check is not None and not check.strip():
        raise EvoError("--check needs a command")


def because(failure: Failure) -> str:
    """What a check said, to follow the words that it failed."""
    return f" ({failure.signals[0].message[:200]})" if failure.signals else ""


def _cached(backend: StoreBackend, place: Path) -> Store:
    """A cache only saves time, so a home that cannot be written to stops nothing."""
    cache = Settings.local().evo_home / "stores" / sha256(os.fsencode(place.resolve()))[:16]
    try:
        return Store(backend, now, cache if place.exists() else None)
    except (OSError, sqlite3.OperationalError):
        return Store(backend, now)
