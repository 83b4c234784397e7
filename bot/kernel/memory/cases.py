"""The record of a case: what it is for, how it ended, and how far the App has come with it."""

from typing import Any, Literal, Self

from pydantic import AwareDatetime, NonNegativeInt, model_validator

from bot.kernel.memory import format_1
from bot.kernel.memory.assets import Hash, Id, Line, Passage, Phrase, Record, Result, Source
from bot.kernel.memory.progress import MODEL, Progress, Round
from bot.kernel.titles import joined


class CaseRequest(Record):
    """What a writer has asked of a case."""

    kind: Literal["replay", "fix"] | None = None
    """`replay` is for known fixes only, and `fix` allows the model too."""
    scheduled: bool = False
    """A cycle's schedule made this request, and no writer."""
    objective: Passage = ""
    """The issue or objective, as it read when they asked."""
    by_outsider: bool = False
    """The objective was written by someone without write access."""
    hint: Passage = ""
    only: Id | None = None
    """The gene that the writer named."""
    approved: Hash | None = None
    """The exact digest of the diff that they approved."""
    review: NonNegativeInt = 0
    """The id of the last review that Evo acted on."""


class Cost(Record):
    tokens: NonNegativeInt = 0
    steps: NonNegativeInt = 0
    seconds: NonNegativeInt = 0
    tokens_saved: NonNegativeInt = 0
    """For a replay, what the model spent on the fix that it repeats."""


class ModelNotes(Record):
    """What the model's last answer said, for the next one."""

    phase: Literal["test", "fix"] = "fix"
    title: Phrase = ""
    strategy: Passage = ""
    goals: tuple[Phrase, ...] = ()
    """The steps that it has left for later."""
    reflect: bool = False
    """It asked for its genome to be revised."""


class Shown(Record):
    """A diff that waits for a writer's approval."""

    digest: Line
    """Its exact digest."""
    at: AwareDatetime
    replaces: bool = False
    """It took the place of another diff, so an approval has to name it."""
    edits: str = ""
    """For a model's diff, which cannot be made again: the lines that it writes, and where."""


class ToolRun(Record):
    """A run of the fixer workflow."""

    name: Line
    ticket: Line
    started: AwareDatetime
    by_model: bool = False


class Leftover(Record):
    """An error that a partial fix leaves."""

    fingerprint: Line
    label: Phrase
    files: tuple[Phrase, ...] = ()


class Work(Record):
    """Where the App stands. The branch holds one commit for each of `progress.rounds`, above `parent_sha`."""

    waits_for: Literal["step", "tool", "approval", "push", "checks"] = "step"
    progress: Progress = Progress()
    attempts: NonNegativeInt = 0
    """Rounds that got nowhere."""
    parent_sha: Line = ""
    """A failing test, or work that has passed. With neither, the rounds start from the case's base."""
    passed: tuple[Round, ...] = ()
    """The rounds up to `parent_sha` that CI has passed. The case falls back on them."""
    passed_checks: tuple[Phrase, ...] = ()
    failing_test_sha: Line = ""
    """The commit on which a test that the model wrote was seen to fail."""
    seen_on: Line = ""
    """The pull request's commit that showed the failure, when the base itself has no checks."""
    seal: Line = ""
    """The seal of the last commit that Evo set out to push."""
    unsigned: bool = False
    """GitHub refused to sign one of its commits, though a branch that they are for may require that."""
    against: Line = ""
    """The head of the branch that CI merged that commit with."""
    unproved: tuple[Phrase, ...] = ()
    """Checks that were red, and that do not run on a pull request or that its base keeps red."""
    taken_back: Line = ""
    """The commit with which Evo undid rounds that it had put straight onto a pull request's branch."""
    suggestions: NonNegativeInt = 0
    """How many review suggestions hold the fix."""
    tool_run: ToolRun | None = None
    shown: Shown | None = None
    leftovers: tuple[Leftover, ...] = ()


class CaseRecord(Record):
    """One piece of work."""

    id: Id
    subject: Id
    """`fix-<branch>`, `fork-<pull request>`, `issue-<number>`, `cycle` or `lift`."""
    result: Result
    opened: AwareDatetime
    at: AwareDatetime
    reason: Passage = ""
    thread: NonNegativeInt | None = None
    """The pull request or issue that it serves."""
    onto: Phrase = ""
    """With `auto_apply`, that pull request's branch. The rounds go there, and the case has no branch."""
    updater: Literal["Dependabot", "Renovate"] | None = None
    """The bot that keeps that pull request up to date, until someone else pushes to it."""

    base: Line = ""
    """The commit that was red, or that the work started from."""
    checks: tuple[Phrase, ...] = ()
    """The checks that must turn green. With none, green proves nothing."""
    signals: tuple[Line, ...] = ()
    """The fingerprints of the errors that it set out to fix."""

    title: Phrase = ""
    """This and the next three describe the fix as it was last offered."""
    source: Source | None = None
    genes: tuple[Id, ...] = ()
    patch: Line = ""
    pull: NonNegativeInt | None = None
    commit: Line = ""
    green: AwareDatetime | None = None

    put_off: Passage = ""
    """For a merged hold, the log lines of the failure that it put off."""
    lifts: Id | None = None
    """The case whose hold this one lifts."""

    request: CaseRequest = CaseRequest()
    cost: Cost = Cost()
    model: ModelNotes = ModelNotes()
    work: Work = Work()

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, fields: Any) -> Any:
        return format_1.case(fields) if isinstance(fields, dict) else fields

    @property
    def ended(self) -> bool:
        return self.result not in ("open", "ready")

    @property
    def asked(self) -> bool:
        return self.request.kind is not None and not self.request.scheduled

    @property
    def awaits_approval(self) -> bool:
        return self.result in ("open", "suggested") and self.work.waits_for == "approval"

    @property
    def proven(self) -> bool:
        """Whether green checks show that the fix works."""
        return bool(self.checks) and not self.work.unproved

    @property
    def branch(self) -> str:
        return f"evo/{self.id}"

    @property
    def tested_on(self) -> str:
        """The branch on which CI judges its rounds."""
        return self.onto or self.branch

    @property
    def parent_sha(self) -> str:
        return self.work.parent_sha or self.base

    @property
    def progress(self) -> Progress:
        return self.work.progress

    @property
    def rounds(self) -> tuple[Round, ...]:
        return (*self.work.passed, *self.progress.rounds)

    def with_work(self, **changes: object) -> Self:
        return self.replace(work=self.work.replace(**changes))

    def offering(self, progress: Progress) -> Self:
        """Return the case with the title, source, genes and patch of its passed work and these rounds."""
        rounds = (*self.work.passed, *progress.rounds)
        first = next((each for each in reversed(rounds) if each.source == MODEL), rounds[0])
        others = dict.fromkeys(r.title for r in rounds if r.source != MODEL and r.title != first.title)
        return self.replace(
            title=joined(first.title, list(others)),
            source=first.source,
            genes=tuple(dict.fromkeys(gene for each in rounds for gene in each.genes)),
            patch=rounds[-1].patch,
        )
