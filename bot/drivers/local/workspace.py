"""The user's work tree as a place to run checks and tools."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from bot.drivers.local import sandbox, tools
from bot.drivers.local.checkout import Checkout, open_store, require_command
from bot.drivers.local.sandbox import Ran
from bot.drivers.local.trial import Trial, exclusive
from bot.git.scratch import scratch
from bot.kernel import gate
from bot.kernel.change import Change, Files, Tree
from bot.kernel.errors import EvoError
from bot.kernel.memory.events import Spent
from bot.kernel.repair import Mutation, Policy, RunTool
from bot.kernel.signals.failure import Failure
from bot.settings import Settings

if TYPE_CHECKING:
    from bot.agent import Model

SHORTEST_LIMIT_SECONDS = 60


class LocalWorkspace:
    trial: Trial
    """Set while the work tree is locked."""

    def __init__(
        self,
        store: Path | None,
        check: str | None,
        say: Callable[[str], None],
        *,
        sandboxed: bool = True,
        with_model: bool = True,
    ) -> None:
        """With no model, only the user's own code runs, so checks get the user's whole environment."""
        require_command(check)
        self.local, self.check, self.say = Checkout(store), check, say
        self.settings = Settings.local(model=with_model)
        self.model = _model(self.settings) if with_model else None
        self.secrets = self.local.secrets = (*self.local.secrets, *self.settings.secrets)
        self._withheld = self.secrets if with_model else None
        self._store, self._sandboxed = store and store.resolve(), sandboxed
        self._sandbox: sandbox.Sandbox | None = None
        self._enabled = self._announced = False
        self._seconds = 0.0
        self.edited_by_check = Change()
        """What changed during the first run of the check, if that run failed."""
        self.harm: str | None = None
        """Why no run of the check proves anything any more: it made an edit that the gate refuses."""
        self._named: set[str] = set()
        self._ledger = self.local.tree.git_directory / "evo-spending"
        if self._ledger.exists():
            self._deduct_ledger()

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the work tree for one run. A change that the run has not kept is taken back."""
        self.local.require_enabled()
        with exclusive(self.local.tree, self.say) as self.trial:
            yield

    def keep(self) -> None:
        """Leave the change on trial in the work tree."""
        self.trial.keep()
        self.__dict__.pop("baseline", None)

    @cached_property
    def baseline(self) -> Ran:
        """The check on the tree as it is, which the user wrote and so needs no sandbox."""
        if self.check is None:
            return Ran(True, "")
        start = time.monotonic()
        ran, self.edited_by_check = self._run_check()
        self._seconds = time.monotonic() - start
        return ran

    def first_failure(self) -> Failure | None:
        """How the check fails before any fix. A mistyped check is an error, not something to repair."""
        ran, program = self.baseline, (self.check or ":").split()[0]
        if not ran.passed and re.search(rf"sh: .*{re.escape(program)}: (command )?not found", ran.output):
            raise EvoError(f"the check cannot run: {program} was not found")
        return self.failure(ran)

    def run_check_with(self, change: Change, *, by_model: bool) -> Ran:
        """Put the change on trial and run the check. It stays on trial only if the check passes.

        A model's edit may loop for ever, so its check gets ten times as long as the first one took.
        """
        inside = self._sandbox if by_model else None
        if inside and not self._announced:
            self.say("The model's edits are checked under bubblewrap, without Evo's credentials.")
            self._announced = True
        seconds = max(SHORTEST_LIMIT_SECONDS, 10 * self._seconds) if by_model else None
        self.trial.apply(change)
        ran, _ = self._run_check(inside, seconds)
        if not ran.passed:
            self.trial.take_back()
        return ran

    def run_tool(self, tool: RunTool, change: Change, *, by_model: bool) -> Change:
        """What the tool does on top of `change`, in a copy of the work tree."""
        tree = self.local.tree
        with scratch(tree, change) as copy:
            inside = self._sandbox if by_model else None
            if inside:
                inside = replace(inside, root=copy.root, overlay=False, network=True, visible=[tree.root])

            def shell(command: str, folder: Path) -> Ran:
                return sandbox.run(command, folder, self.secrets, inside)

            tools.run(tool, self.local.config, copy.root, shell, self.check or "")
            return copy.changes()

    @property
    def policy(self) -> Policy:
        return Policy(secrets=self.secrets, veto=self._edits_the_store, cannot_run=self._cannot_run)

    def failure(self, ran: Ran) -> Failure | None:
        return None if ran.passed else self.local.read(ran.output)

    @cached_property
    def instructions(self) -> Tree:
        default = self.local.default_branch
        return self.local.tree.repository.tree(default) if default else Files({})

    def enable_sandbox(self) -> None:
        """Prepare the sandbox. If there can be none, warn before the model is asked."""
        if self._enabled:
            return
        if why := sandbox.obstacle() if self._sandboxed else "--no-sandbox was given":
            self.say(f"No sandbox: {why}. The model's edits run as you, without Evo's credentials.")
        else:
            self._sandbox = self._verify_sandbox()
        self._enabled = True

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
        """Tried on the unedited tree first: no token should go to a check that cannot pass inside it."""
        root, key = self.local.tree.root, os.getenv("PRIVATE_KEY_PATH")
        read_only = [root / ".git", root / ".github", *filter(None, [self._store])]
        dotenv = [file for file in (Path(".env"), root / ".env") if _names_credentials(file)]
        hidden = [self.settings.evo_home, *dotenv, *([Path(key).expanduser()] if key else [])]
        candidate = sandbox.Sandbox(root, read_only, hidden, overlay=sandbox.can_overlay(root))
        inside = self.failure(sandbox.run(self.check or "", Path.cwd(), self.secrets, candidate))
        if inside and not _alike(inside, self.failure(self.baseline)):
            cause = f" ({inside.signals[0].message[:200]})" if inside.signals else ""
            raise EvoError(
                f"the check fails differently in the sandbox{cause}, which has no network and can write "
                "only to the work tree; pass --no-sandbox to do without it"
            )
        return candidate

    def _run_check(
        self, inside: sandbox.Sandbox | None = None, seconds: float | None = None
    ) -> tuple[Ran, Change]:
        """Run the check, and once more if it failed while files changed. Some checks fix what they find."""
        run = partial(sandbox.run, self.check or "", Path.cwd(), self._withheld, inside, seconds=seconds)
        before = self.local.uncommitted()
        ran = run()
        edits = before.reversed().then(self.local.uncommitted())
        if mended := bool(edits) and not ran.passed:
            ran = run()
            edits = before.reversed().then(self.local.uncommitted())
        self._review(edits)
        return ran, edits if mended else Change()

    def _review(self, edits: Change) -> None:
        """A check's edit cannot be told from one that its user saved meanwhile, so it is never taken back."""
        if new := [path for path in edits.paths if path not in self._named]:
            self._named.update(new)
            more = f" and {len(new) - 5} more" if len(new) > 5 else ""
            self.say(f"{', '.join(new[:5])}{more} changed while the check ran. That is not Evo's edit.")
        if edits and not self.harm and (refusal := gate.harm(edits, self.local.tree)):
            self.harm = f"review what changed while the check ran: {refusal}"

    def _cannot_run(self, tool: RunTool) -> str | None:
        if self.check is None:
            return "Evo runs the project's own tools only with --check"
        return tools.obstacle(tool, self.local.config, self.local.tree.root, self.check)

    def _edits_the_store(self, mutation: Mutation) -> str | None:
        files = (self.local.tree.root / path for path in mutation.change.paths)
        inside = self._store and any(file.is_relative_to(self._store) for file in files)
        return "the fix edits Evo's store" if inside else None


def _model(settings: Settings) -> "Model | None":
    from bot.agent import Model  # It is slow to import, and a replay has no use for it.

    return Model.configured(settings)


def _alike(inside: Failure, outside: Failure | None) -> bool:
    if outside is None:
        return False
    causes = {signal.fingerprint for signal in outside.signals}
    return not causes or any(signal.fingerprint in causes for signal in inside.signals)


def _names_credentials(file: Path) -> bool:
    words = re.findall(r"\w+", file.read_text(errors="replace")) if file.is_file() else ()
    return any(map(sandbox.CREDENTIAL_NAMES.fullmatch, words))
