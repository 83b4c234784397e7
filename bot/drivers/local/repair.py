"""Drives the engine on the user's work tree, round after round, until the check passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bot import sources
from bot.drivers.local.checkout import because
from bot.drivers.local.sandbox import Ran
from bot.drivers.local.workspace import LocalWorkspace
from bot.git import ConflictError, GitError
from bot.kernel import learning
from bot.kernel.change import Change
from bot.kernel.genes.reading import read_genes
from bot.kernel.memory.assets import Outcome
from bot.kernel.memory.progress import Judgement, Progress
from bot.kernel.memory.store import Draft
from bot.kernel.repair import (
    Ask,
    FixSource,
    Mutation,
    NeedsApproval,
    Policy,
    Problem,
    Run,
    Skipped,
    Step,
    Try,
    judge,
    next_step,
    screen,
)
from bot.kernel.signals import count_tests
from bot.kernel.signals.failure import Failure

CHECK = "check"
MOST_MISSES = 5
"""How many genes' fixes in a row may get nowhere. Each costs a run of the check."""


@dataclass(frozen=True)
class Kept:
    """A round that was kept."""

    mutation: Mutation
    problem: Problem
    """What it was made against."""


@dataclass(frozen=True)
class Checked:
    """What one run of the check made of a mutation."""

    judgement: Judgement
    kept: bool
    failure: Failure | None


class Repair:
    """One case. Its rounds pile up in memory, and stay in the work tree only once the check passes."""

    def __init__(self, workspace: LocalWorkspace, problem: Problem, case: str) -> None:
        self.workspace, self.problem, self.case = workspace, problem, case
        self.progress = Progress()
        self.policy: Policy = replace(workspace.policy, veto=self._veto)
        self.passed = False
        self.reasons: list[str] = []
        """Why each fix that was passed over was."""
        self.waiting: NeedsApproval | None = None
        """A fix that needs its user's approval."""
        self.last_tried = Change()
        self.on_try: Callable[[str], None] = workspace.say
        self._first = problem
        self._kept: dict[str, Kept] = {}
        self._misses = 0
        for fault in read_genes(problem.gene_files, problem.config).faults:
            workspace.say(f"Passed over a gene that is invalid: {fault}")

    @property
    def rounds(self) -> list[Kept]:
        return [self._kept[each.patch] for each in self.progress.kept]

    @property
    def change(self) -> Change:
        return self.problem.kept

    @property
    def mutations(self) -> list[Mutation]:
        """Everything that has changed the work tree, in order, the check's own edits included."""
        edits = self.workspace.edited_by_check
        own = Mutation(edits, CHECK, "Keep what the check changed", "The check made these edits itself.")
        return [*([own] if edits else []), *(each.mutation for each in self.rounds)]

    @property
    def whole(self) -> Change:
        return self.workspace.edited_by_check.then(self.change)

    def start(self) -> None:
        """Fix what needs no model. A check that mended the files itself has left nothing to fix."""
        if self.problem.failures:
            self.advance()
        else:
            self.passed = bool(self.workspace.edited_by_check) and not self.workspace.harm

    def advance(self, among: Sequence[FixSource] = sources.KNOWN) -> Ask | None:
        """Take steps until the check passes, nothing is left, or it is the model's turn."""
        while not (self.passed or self.workspace.harm):
            step = self.next(among)
            try:
                if isinstance(step, Run):
                    self._run(step)
                elif isinstance(step, Try):
                    self.check(step)
                else:
                    return step if isinstance(step, Ask) else None
            except ConflictError as conflict:
                self.reasons.append(f"a file was saved while Evo worked on it: {conflict}")
                break
        return None

    def next(self, among: Sequence[FixSource] = sources.KNOWN) -> Step:
        """Ask the engine what to do, and move to the state that its answer builds on."""
        step = next_step(self.problem, self.progress, among, self.policy)
        self.problem, self.progress = step.problem, step.progress
        self.reasons += step.reasons
        if isinstance(step, NeedsApproval):
            self.waiting = step
            self.reasons.append(_how_to_approve(step))
        return step

    def screen(self, mutation: Mutation) -> Try | Skipped:
        """Put a mutation that no source offered, such as a tool's, through the gate."""
        step = screen(self.problem, self.progress, mutation, self.policy)
        return Skipped(step.reason) if isinstance(step, NeedsApproval) else step

    def check(self, step: Try, failure_in: Callable[[Ran], Failure | None] | None = None) -> Checked:
        """Run the check with the mutation on top of the kept rounds, and keep it if the engine does."""
        mutation, before = step.mutation, step.problem
        self.last_tried = before.kept.then(mutation.change)
        by_model = mutation.by_model or self.has_model_edits
        ran = self.workspace.run_check_with(self.last_tried, by_model=by_model)
        failure = (failure_in or self.workspace.failure)(ran)
        after = [failure] if failure else []
        lost = None if failure else self._lost_tests(ran) or self.workspace.harm
        if failure or lost:
            self.workspace.trial.take_back()
        unfixed = self._unfixed(after)
        judged = judge(
            step.progress, mutation.change, before.failures, after, elsewhere=unfixed, lost_tests=bool(lost)
        )
        self.progress, self.passed = judged.progress, judged.judgement is Judgement.DONE
        if not self.passed:
            files, why = ", ".join(mutation.change.paths[:3]), because(failure) if failure else f" ({lost})"
            moved_on = judged.judgement is Judgement.PROGRESS
            verdict = (
                f"with the fix to {files}, the check fails on another error"
                if moved_on
                else f"the check failed with the fix to {files}"
            )
            self.reasons.append(verdict + why)
        self._misses = 0 if judged.kept else self._misses + 1
        if judged.kept:
            self._kept[self.progress.kept[-1].patch] = Kept(mutation, before)
            self.problem = before.after(mutation.change, after)
        self.on_try(f"Tried {named(mutation)} on {', '.join(mutation.change.paths[:5])}: {judged.judgement}.")
        return Checked(judged.judgement, judged.kept, failure)

    @property
    def has_model_edits(self) -> bool:
        return any(each.mutation.by_model for each in self.rounds)

    def credit(self, draft: Draft) -> None:
        """Record each gene's one outcome."""
        environment = str(self._first.failure.environment)[:200]
        for name, result in sorted(self.progress.outcomes(green=self.passed).items()):
            outcome = Outcome(case=self.case, at=draft.now, result=result, environment=environment)
            learning.credit(draft, name, outcome)

    def _run(self, step: Run) -> None:
        try:
            change = self.workspace.run_tool(step.tool, self.change, by_model=self.has_model_edits)
        except GitError as unusable:
            self.reasons.append(f"what {step.tool.name} did cannot be used: {unusable}")
            return
        screened = self.screen(step.tool.mutation(change))
        if isinstance(screened, Try):
            self.check(screened)
        else:
            self.reasons.append(screened.reason)

    def _unfixed(self, after: Sequence[Failure]) -> list[Failure]:
        """How the check fails with no fix. A log from elsewhere may not show all of that."""
        is_new = any(s.fingerprint not in self._first.causes for failure in after for s in failure.signals)
        unfixed = self.workspace.failure(self.workspace.baseline) if is_new else None
        return [unfixed] if unfixed else []

    def _lost_tests(self, ran: Ran) -> str | None:
        """Compares with the check's own first run, since a log from elsewhere may cover more tests."""
        if self._first.failures and not lost_tests(self._first.failure.tests_run, ran.output):
            return None
        self.workspace.trial.take_back()
        before = count_tests(self.workspace.baseline.output)
        self.workspace.trial.apply(self.last_tried)
        return lost_tests(before, ran.output)

    def _veto(self, mutation: Mutation) -> str | None:
        if self._misses >= MOST_MISSES and mutation.genes and not mutation.tool:
            return f"{MOST_MISSES} fixes in a row got nowhere"
        return self.workspace.policy.veto(mutation)


def lost_tests(before: int | None, output: str) -> str | None:
    """Why a green run proves nothing, if it ran fewer tests than were run `before`."""
    now = count_tests(output)
    return f"it ran only {now} of {before} tests" if before and now is not None and now < before else None


def named(mutation: Mutation) -> str:
    """What made a mutation, to follow the word "with"."""
    if mutation.by_model:
        return "the model's edit"
    if mutation.source == CHECK:
        return "the check's own edits"
    genes = (f"gene {s.gene.id} ({s.how})" if s.how else f"gene {s.gene.id}" for s in mutation.shares)
    return mutation.tool or " and ".join(genes) or f'the fix "{mutation.title}"'


def _how_to_approve(step: NeedsApproval) -> str:
    genes = step.mutation.quarantined
    how = f": read its diff, then approve it with `evo replay --gene {genes[0].id}`" if genes else ""
    return step.reason + how
