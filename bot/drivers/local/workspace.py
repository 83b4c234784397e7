"""The user's work tree as a place to try changes. However a run ends, an untested edit does not stay."""

import fcntl
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, replace
from functools import cached_property
from io import StringIO
from pathlib import Path
from typing import TextIO

from dotenv import dotenv_values
from pydantic import ValidationError

from bot.agent import Model
from bot.drivers.local import sandbox
from bot.drivers.local.checkout import Checkout, Ran, open_store
from bot.git import Repository
from bot.git.worktree import Trial
from bot.kernel import gate
from bot.kernel.change import Change, FileChange, Files, Tree
from bot.kernel.errors import EvoError
from bot.kernel.memory.events import Spent
from bot.kernel.signals.failure import Failure
from bot.settings import Settings

SHORTEST_LIMIT_SECONDS = 60
GITHUB_SECRETS = ("PRIVATE_KEY", "GITHUB_TOKEN", "GH_TOKEN")


class LocalWorkspace:
    def __init__(
        self, store: Path | None, check: str | None, say: Callable[[str], None], *, walled: bool = True
    ) -> None:
        if check is not None and not check.strip():
            raise EvoError("--check needs a command")
        self.local, self.check, self.say = Checkout(store), check, say
        self.settings = model_settings()
        self.model = Model.configured(self.settings)
        held = filter(None, map(os.getenv, GITHUB_SECRETS))
        self.secrets = self.local.secrets = (*self.local.secrets, *self.settings.secrets, *held)
        self._store, self._walled = store and store.resolve(), walled
        self._walls: sandbox.Sandbox | None = None
        self._raised = self._announced = False
        self._seconds = 0.0
        self._note: TextIO | None = None
        self._git = Repository.find().git.directory
        self._ledger = self._git / "evo-spending"
        if self._ledger.exists():
            self._deduct_ledger()

    @contextmanager
    def taken(self) -> Iterator[None]:
        """One run at a time. It first takes back what a killed run was trying."""
        if self.settings.evo_paused:
            raise EvoError("EVO_PAUSED is set, so Evo changes nothing")
        with (self._git / "evo-trial.json").open("a+") as note:
            try:
                fcntl.flock(note, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise EvoError("another `evo fix` or `evo cycle` is running in this work tree") from None
            self._note = note
            self._recover(note)
            yield

    @cached_property
    def baseline(self) -> Ran:
        """The check on the tree as it is, which the user wrote and so needs no walls."""
        if self.check is None:
            return Ran(True, "")
        start = time.monotonic()
        ran = sandbox.run(self.check, Path.cwd(), self.secrets)
        self._seconds = time.monotonic() - start
        program = self.check.split()[0]
        if not ran.passed and re.search(rf"sh: .*{re.escape(program)}: (command )?not found", ran.output):
            raise EvoError(f"the check cannot run: {program} was not found")
        return ran

    def tried(self, change: Change, *, by_model: bool) -> Ran:
        """A model's edit may loop for ever, so its check gets ten times as long as the first one took."""
        walls = self._walls if by_model else None
        if walls and not self._announced:
            self.say("The model's edits are checked under bubblewrap, without Evo's credentials.")
            self._announced = True
        seconds = max(SHORTEST_LIMIT_SECONDS, 10 * self._seconds) if by_model else None
        with self._applied(change):
            return sandbox.run(self.check or "", Path.cwd(), self.secrets, walls, seconds=seconds)

    def fixed_by(self, fixer: str, change: Change, *, by_model: bool) -> Change:
        """What a declared fixer does on top of `change`. Many exit non-zero after fixing something."""
        command, tree = self.local.config.fixers[fixer], self.local.tree
        walls = replace(self._walls, overlay=False, network=True) if by_model and self._walls else None
        with self._applied(change):
            return tree.capture(lambda: sandbox.run(command, tree.root, self.secrets, walls))

    @contextmanager
    def keeping(self, change: Change) -> Iterator[None]:
        """The change stays if the block ends well."""
        with self._applied(change) as trial:
            yield
            trial.keep()
        self.__dict__.pop("baseline", None)

    def refusal(self, change: Change) -> str | None:
        if self._store and any(
            (self.local.tree.root / path).is_relative_to(self._store) for path in change.paths
        ):
            return "It edits Evo's store."
        refusal = gate.judge(change, self.local.config, workflows=True, secrets=self.secrets)
        return f"The gate refuses it: {refusal.reason}." if refusal else None

    def failure(self, ran: Ran) -> Failure | None:
        return None if ran.passed else self.local.read(ran.output)

    @cached_property
    def instructions(self) -> Tree:
        repository = self.local.tree.repository
        names = ("refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master", "HEAD")
        default = next(filter(None, map(repository.lookup, names)), None)
        return repository.tree(default) if default else Files({})

    def enable_sandbox(self) -> None:
        """Where there can be none, it warns before the model is asked, while the user can still stop."""
        if self._raised:
            return
        if why := sandbox.obstacle() if self._walled else "--no-sandbox was given":
            self.say(f"No sandbox: {why}. The model's edits run as you, without Evo's credentials.")
        else:
            self._walls = self._verify_sandbox()
        self._raised = True

    def pay(self, spent: Spent, *, in_vain: bool) -> None:
        """A call that came to nothing does not give the repository a new branch, and still counts."""
        aside = in_vain and not self._store and not self.local.store.backend.snapshot().paths()
        (open_store(self._ledger) if aside else self.local.store).record("Record spending", spent)

    def _deduct_ledger(self) -> None:
        ledger, config = open_store(self._ledger), self.local.config
        left = config.budget.tokens_per_day - ledger.read().spent_on(ledger.clock())
        budget = config.budget.model_copy(update={"tokens_per_day": left})
        self.local.config = config.model_copy(update={"budget": budget})

    def _verify_sandbox(self) -> sandbox.Sandbox:
        """Tried on the unedited tree first: no token should go to a check that cannot pass inside them."""
        root, key = self.local.tree.root, os.getenv("PRIVATE_KEY_PATH")
        read_only = [root / ".git", root / ".github", *filter(None, [self._store])]
        dotenv = [file for file in (Path(".env"), root / ".env") if _names_credentials(file)]
        hidden = [self.settings.evo_home, *dotenv, *([Path(key).expanduser()] if key else [])]
        walls = sandbox.Sandbox(root, read_only, hidden, overlay=sandbox.can_overlay(root))
        inside = self.failure(sandbox.run(self.check or "", Path.cwd(), self.secrets, walls))
        if inside and not _alike(inside, self.failure(self.baseline)):
            cause = f" ({inside.signals[0].message[:200]})" if inside.signals else ""
            raise EvoError(
                f"the check fails differently in the sandbox{cause}, which has no network and can write "
                "only to the work tree; pass --no-sandbox to do without it"
            )
        return walls

    @contextmanager
    def _applied(self, change: Change) -> Iterator[Trial]:
        self._remember(change)
        try:
            with self.local.tree.trying(change) as trial:
                yield trial
        finally:
            self._remember(Change())

    def _remember(self, change: Change) -> None:
        if self._note:
            self._note.truncate(0)
            self._note.write(json.dumps([astuple(file) for file in change]) + "\n")
            self._note.flush()

    def _recover(self, note: TextIO) -> None:
        """A file that has been edited since is the user's, and stays."""
        note.seek(0)
        text, tree = note.read(), self.local.tree
        files = (FileChange(*fields) for fields in (json.loads(text) if text.endswith("\n") else ()))
        if left := Change(tuple(file for file in files if tree.read(file.path) == file.after != file.before)):
            tree.apply(left.reversed())
            self.say(f"Took back an interrupted run's edit of {', '.join(left.paths)}.")
        self._remember(Change())


def model_settings() -> Settings:
    """Only the model's variables, since the rest of a project's `.env` is not Evo's to judge.

    They never come half from each place, or a checkout could send the user's key to a server of its choice.
    """
    names = [name.upper() for name in Settings.model_fields if name.startswith("openai_")]
    from_file = Path(".env").is_file() and not any(map(os.getenv, names))
    text = Path(".env").read_text("utf-8-sig", "replace") if from_file else ""
    source = dotenv_values(stream=StringIO(text), interpolate=False) if from_file else os.environ
    given = {name: source.get(name) for name in names}
    given |= {
        name: os.getenv(name) for name in ("EVO_HOME", "EVO_PAUSED", "EVO_WEB_SEARCH", "EVO_FETCH_ALLOW")
    }
    try:
        return Settings.model_validate({k.lower(): v.strip() for k, v in given.items() if v and v.strip()})
    except ValidationError as error:
        fault = error.errors()[0]
        raise EvoError(f"{str(fault['loc'][0]).upper()} is invalid: {fault['msg']}") from None


def _alike(inside: Failure, outside: Failure | None) -> bool:
    if outside is None:
        return False
    causes = {signal.fingerprint for signal in outside.signals}
    return not causes or any(signal.fingerprint in causes for signal in inside.signals)


def _names_credentials(file: Path) -> bool:
    words = re.findall(r"\w+", file.read_text(errors="replace")) if file.is_file() else ()
    return any(map(sandbox.CREDENTIAL_NAMES.fullmatch, words))
