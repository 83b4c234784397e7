"""What a job may change in its own repository, and the points at which features join in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from bot.drivers.app.services import Services
from bot.drivers.app.subject import Subject
from bot.drivers.app.view import RepoView
from bot.git.store_backend import BRANCH
from bot.github import Checks, Pull, Repo
from bot.kernel.change import Change
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.events import Event
from bot.kernel.memory.store import Draft, Store
from bot.kernel.repair import NeedsApproval, Problem, Try
from bot.kernel.signals.failure import Failure
from bot.queue import Job, Priority

T = TypeVar("T")


class Context(RepoView):
    """The repository whose job this is. Use it in a `with` block."""

    def __init__(
        self, services: Services, installation: int, repo: Repo, features: Sequence["Feature"] = ()
    ) -> None:
        super().__init__(services, installation, repo)
        self.services, self.installation, self.features = services, installation, features
        self.wrote = False
        self.others: dict[int, RepoView] = {}
        """The installation's other repositories that this job has opened to read."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in (self, *self.others.values()):
            each.close()

    @property
    def store(self) -> Store:
        return self._store

    def write(self, message: str, decide: Callable[[Draft], T]) -> T:
        def with_features(draft: Draft) -> T:
            result = decide(draft)
            for feature in self.features if draft.events else ():
                feature.writing(self, draft)
            return result

        before = self.clone.heads.get(BRANCH)
        result = self.store.write(message, with_features)
        self.memory = self.store.read()
        self.wrote |= self.clone.heads.get(BRANCH) != before
        return result

    def record(self, message: str, *events: Event) -> None:
        self.write(message, lambda draft: draft.record(*events))

    def enqueue(self, kind: str, priority: Priority, delay: float = 0, **args: Any) -> None:
        self.services.jobs.put(Job(kind, self.installation, self.info.id, args, priority), delay)


@dataclass(frozen=True)
class Trust:
    granted: bool
    doubt: str = ""
    """Why not, as the end of a sentence that starts with the gene."""


class Feature:
    """The driver calls these, and by default they do nothing. `bot.jobs.dispatch` lists the features."""

    def lend(self, ctx: Context, subject: Subject, problem: Problem, *, has_untrusted: bool) -> bool:
        """Add a gene that gives a fix, when memory has none that can be pushed. Say whether one came."""
        return False

    def weigher(self, ctx: Context) -> Callable[[Gene], float]:
        """A factor for each gene's score."""
        return lambda gene: 1.0

    def trust(self, ctx: Context, gene: Gene) -> Trust | None:
        """Whether a quarantined gene's fix may be pushed with no writer's approval."""
        return None

    def admit(
        self, ctx: Context, subject: Subject, case: CaseRecord, step: Try | NeedsApproval, *, pushes: bool
    ) -> None:
        """Raise `Declined` or `Held` to keep a fix from being pushed or shown."""

    def gene_passed(
        self, ctx: Context, case: CaseRecord, gene: str, change: Change, failure: Failure
    ) -> None:
        """CI has passed the round in which a gene made this change."""

    def checks_seen(self, ctx: Context, subject: Subject, checks: Checks) -> None:
        """Evo has looked at the checks on a subject's head."""

    def watches(self, ctx: Context, key: str) -> bool:
        """Whether a subject needs a look when it turns green or closes, though it has no case."""
        return False

    def subject_seen(self, ctx: Context, key: str, subject: Subject | None) -> None:
        """Evo has made the step that was due for a subject. It is `None` once it is closed."""

    def writing(self, ctx: Context, draft: Draft) -> None:
        """The store is about to be pushed, so events that were not worth a push can go along."""

    def learn_from_branch(self, ctx: Context, branch: str) -> Sequence[Gene]:
        """Return the genes that the branch's latest commits have taught."""
        return ()

    def learn_from_pull(self, ctx: Context, pull: Pull) -> Sequence[Gene]:
        """Return the genes that a merged pull request has taught."""
        return ()
