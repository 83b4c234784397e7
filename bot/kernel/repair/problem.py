"""Everything that a source of fixes may look at."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from bot.kernel.change import Change, Edited, Tree
from bot.kernel.config import Config
from bot.kernel.memory.assets import Gene, Rejection
from bot.kernel.memory.memory import Memory
from bot.kernel.signals.failure import Failure
from bot.kernel.signals.merging import together
from bot.kernel.since_green import SinceGreen
from bot.kernel.upload import Upload


@dataclass(frozen=True)
class Problem:
    failures: tuple[Failure, ...]
    """One for each red check."""
    tree: Tree
    """The files as they were checked, so with the kept rounds applied."""
    memory: Memory
    config: Config
    now: datetime
    seed: str
    """The same seed ranks genes in the same order."""

    under_review: Change = field(default_factory=Change)
    """What the branch has changed since it left its base. No fix may undo it."""
    on_default_branch: bool = False
    since_green: SinceGreen | None = None
    """What differs from the last green run of the same check, if the driver can tell."""
    lift: Change = field(default_factory=Change)
    """Takes back a hold that keeps this failure from showing. It goes with the first fix."""
    packages: Tree | None = None
    """The source of the project's installed packages. The server has none."""
    check: str = ""
    """The check's command, when Evo runs it in a checkout."""
    unchecked: bool = False
    """Nothing will run the check on the fix, so a guess must not be offered."""
    uploads: Callable[[], Iterable[Upload | str]] = tuple
    """Downloads the fixes that the red jobs uploaded. For one that cannot be used, it gives the reason."""

    gene_files: Mapping[str, str] = field(default_factory=dict)
    """The text of each written gene, by its file's name. The App reads them from the default branch."""

    only: Gene | None = None
    """The one gene that a person asked for."""
    asked: bool = False
    """A person asked, so archived genes are tried too and the best goes first."""
    weight: Callable[[Gene], float] = lambda gene: 1.0
    """Scales a gene's score. 0 mutes it."""

    kept: Change = field(default_factory=Change)
    """What the kept rounds have changed."""
    previous: "Problem | None" = None
    """The problem before the last kept round."""

    @cached_property
    def failure(self) -> Failure:
        """All the red checks as one, with each cause once."""
        return together(self.failures)

    @cached_property
    def causes(self) -> frozenset[str]:
        """The fingerprints of the signals that a patch may fix."""
        return frozenset(signal.fingerprint for signal in self.failure.signals if signal.kind != "infra")

    def rejection(self, patch: str) -> Rejection | None:
        """What bars a patch. A person may ask again for one that was undone, but not closed."""
        rejection = self.memory.rejections.get(patch)
        return None if rejection and rejection.undone and self.asked else rejection

    def after(self, change: Change, failures: Iterable[Failure]) -> "Problem":
        """The next round's problem, once `change` has been kept and `failures` remain."""
        return replace(
            self,
            failures=tuple(failures),
            tree=Edited(self.tree, change),
            kept=self.kept.then(change),
            uploads=tuple,
            previous=self,
        )
