"""What a source of fixes can offer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from bot.kernel.change import Change
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.progress import MODEL
from bot.kernel.repair.problem import Problem


@dataclass(frozen=True)
class Share:
    """One gene's part of a mutation. The gene's own limits apply to it, and its own errors judge it."""

    gene: Gene
    change: Change
    aims: frozenset[str]
    how: str = ""
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mutation:
    """A proposed change to the problem's tree."""

    change: Change
    source: str
    """The name of its source, as `auto_apply`, the metrics and `--json` give it."""
    title: str
    """What changes, as the subject of a commit: "Remove the unused import of os"."""
    explanation: str
    """A sentence or two for a reviewer: where the fix comes from, and why it fits."""
    aims: frozenset[str] = frozenset()
    """The fingerprints of the errors that it sets out to fix."""
    shares: tuple[Share, ...] = ()
    tool: str | None = None
    """The tool or declared fixer that made it."""
    unfinished: bool = False
    """It is one of several steps, and need not show in the checks yet."""

    @property
    def genes(self) -> tuple[Gene, ...]:
        return tuple(share.gene for share in self.shares)

    @property
    def quarantined(self) -> tuple[Gene, ...]:
        return tuple(gene for gene in self.genes if gene.in_quarantine)

    @property
    def by_model(self) -> bool:
        return self.source == MODEL


@dataclass(frozen=True)
class RunTool:
    """A tool to run where the project's code may run. Only its name is given, never a command."""

    name: str
    source: str
    title: str
    explanation: str
    aims: frozenset[str] = frozenset()
    files: tuple[str, ...] = ()
    """The files at fault, which alone may change. With none, the tool chooses."""
    gene: Gene | None = None
    folder: str = ""
    """Where a built-in tool runs, from the repository's root."""
    arguments: tuple[str, ...] = ()
    """Its options, and the files as seen from there."""

    def mutation(self, change: Change) -> Mutation:
        """The mutation that the tool's edits make."""
        change = Change(tuple(file for file in change if file.path in self.files or not self.files))
        shares = (Share(self.gene, change, self.aims),) if self.gene else ()
        return Mutation(change, self.source, self.title, self.explanation, self.aims, shares, self.name)


@dataclass(frozen=True)
class AskModel:
    """The model may be able to write a fix."""


@dataclass(frozen=True)
class Skipped:
    """Why a source, or one of its genes, has nothing to offer. `/evo why` shows it."""

    reason: str


Offer = Mutation | RunTool | AskModel | Skipped


class FixSource(Protocol):
    """A module in `bot.sources`."""

    def offers(self, problem: Problem) -> Iterator[Offer]:
        """Yield the best offer first. The engine stops reading at the first that it can use."""
