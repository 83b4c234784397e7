"""`evo fix`: a repair that may ask the model, and that learns from what it keeps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from bot import sources
from bot.agent import Attempt, Model, Outcome, Result, Task, Usage, solve
from bot.drivers import genome
from bot.drivers.local.repair import Kept, Repair
from bot.drivers.local.workspace import LocalWorkspace
from bot.drivers.model_briefing import brief, shown_diff
from bot.drivers.model_context import EXAMPLE_CHARACTERS, build_task
from bot.kernel import learning
from bot.kernel.change import Change
from bot.kernel.genes.drafts import drafted
from bot.kernel.memory.cases import CaseRecord, Cost
from bot.kernel.memory.events import Event, Settled, Spent
from bot.kernel.memory.progress import MODEL, Judgement
from bot.kernel.memory.store import Draft
from bot.kernel.repair import Mutation, Problem, Skipped, screen
from bot.sources import fixer


class Fixing(Repair):
    def __init__(
        self,
        workspace: LocalWorkspace,
        problem: Problem,
        case: str,
        subject: str,
        repeats: Callable[[Change], str | None] = lambda change: None,
    ) -> None:
        """`repeats` says why a change of the model's is one that was made before, which ends the repair."""
        super().__init__(workspace, replace(problem, asked=True), case)
        self.policy = replace(self.policy, veto=self._quarantined)
        self.usage = Usage()
        self.stop: Result | None = None
        """Why the model did not get to green."""
        self.repeated = False
        self.goals: tuple[str, ...] = ()
        self._store, self._config = workspace.local.store, workspace.local.config
        self._subject, self._repeats = subject, repeats
        self._opened = self._store.clock()
        self._steered = False
        self._drafts: list[Event] = []

    def with_model(self, model: Model, task: Task, attempts: int) -> None:
        """Ask the model whenever nothing known is left. Only edits that get nowhere use up `attempts`."""
        while self.advance(sources.ALL if attempts > 0 and not self.stop else sources.KNOWN):
            if attempt := self._ask(model, task):
                task = replace(task, attempts=(*task.attempts, attempt), goals=self.goals)
                attempts -= attempt.judgement is not Judgement.PROGRESS
        if self.passed:
            self.stop = None
        elif (self._steered or attempts <= 0) and not self.stop:
            self.stop = Result(Outcome.GAVE_UP, "The check still fails, and the attempt limit is reached.")

    def conclude(self, *events: Event) -> list[str]:
        """Record the case, keep the change if it passed, and return the genes that it used or taught."""
        genes = self._store.write(f"Record {self.case}", partial(self._record, events))
        if self.passed:
            self.workspace.keep()
        self._evolve(model=False)
        return genes

    def _quarantined(self, mutation: Mutation) -> str | None:
        """Pass over what needs approval, so that the model still gets its turn."""
        for gene in mutation.quarantined:
            return f"gene {gene.id} is quarantined: approve it with `evo replay --gene {gene.id}`"
        return self._veto(mutation)

    def _ask(self, model: Model, task: Task) -> Attempt | None:
        self.workspace.enable_sandbox()
        briefing = self._briefing(task)
        result = solve(briefing, self.problem.tree, model)
        self.usage += result.usage
        if result.usage.tokens:
            in_vain = result.outcome in (Outcome.FAULT, Outcome.BILLING, Outcome.BUDGET)
            self.workspace.pay(Spent(case=self.case, tokens=result.usage.tokens), in_vain=in_vain)
        if result.outcome not in (Outcome.CHANGE, Outcome.FIXER):
            if result.outcome in (Outcome.GAVE_UP, Outcome.PLAN):
                self._record_attempt(briefing, result, Judgement.STAGNANT, "")
            self.stop = result
            return None
        attempt = self._try(result)
        self._record_attempt(briefing, result, attempt.judgement, attempt.failure)
        return attempt

    def _briefing(self, task: Task) -> Task:
        failures = self.problem.failures
        task = replace(
            task,
            instructions=self.workspace.instructions,
            gate=self._refusal,
            secrets=self.workspace.secrets,
        )
        task = brief(task, self.problem, {"": self.problem.failure} if failures else {})
        return build_task(task, self._store.read(), self._config, self._store.clock(), failures, self.usage)

    def _refusal(self, change: Change) -> str | None:
        """Why the gate would refuse the model's edits so far."""
        mutation, untried = Mutation(change, MODEL, "", ""), self.progress.replace(tried=())
        step = screen(self.problem, untried, mutation, self.policy) if change else None
        return step.reason if isinstance(step, Skipped) else None

    def _try(self, result: Result) -> Attempt:
        change = result.change
        if result.fixer and not self._refusal(change):
            tool = fixer.run(result.fixer, self.problem)
            change = change.then(self.workspace.run_tool(tool, self.change.then(change), by_model=True))
        mutation = Mutation(
            change,
            MODEL,
            result.title,
            result.strategy,
            tool=result.fixer or None,
            unfinished=bool(result.goals),
        )
        step = self.screen(mutation)
        if isinstance(step, Skipped):
            self.workspace.say(f"Passed over the model's edit: {step.reason}.")
            return Attempt(result.strategy, Judgement.STAGNANT, step.reason, kept=False)
        if repeat := self._repeats(self.change.then(change)):
            self.stop, self.repeated = Result(Outcome.GAVE_UP, repeat), True
            return Attempt(result.strategy, Judgement.STAGNANT, repeat, kept=False)
        drafts = drafted(result.gene, step.problem, change, self.workspace.secrets)
        checked = self.check(step)
        self._drafts += drafts if checked.kept else []
        kept = checked.kept and not self.progress.kept[-1].provisional
        if kept:
            self.goals = result.goals
        if checked.judgement is Judgement.BLOCKED:
            self.stop = Result(Outcome.GAVE_UP, f"The model is blocked: {checked.judgement.reason}.")
        excerpt = checked.failure.excerpt if checked.failure else ""
        diff = shown_diff(change, step.problem.failure, self.workspace.secrets, EXAMPLE_CHARACTERS)
        return Attempt(result.strategy, checked.judgement, excerpt, diff, kept)

    def _record_attempt(self, task: Task, result: Result, judgement: Judgement, failure: str) -> None:
        def record(draft: Draft) -> None:
            number = len(draft.memory.attempts_of(self.case)) + 1
            draft.record(genome.attempted(self.case, number, task, result, judgement, failure))

        self._steered = True
        self._store.write("Record an attempt", record)
        self._evolve(model=True)

    def _evolve(self, *, model: bool) -> None:
        adviser = self.workspace.model if model else None
        for note in genome.evolve(self._store, self._config, adviser, self.workspace.secrets):
            self.workspace.say(note)

    def _record(self, events: Sequence[Event], draft: Draft) -> list[str]:
        draft.record(*events)
        self.credit(draft)
        if self._steered:
            draft.record(Settled(case=self._settled(draft)))
        if not self.passed:
            return []
        draft.record(*self._drafts)
        taught = (self._learn(draft, lesson) for lesson in _lessons(self.rounds) if lesson.problem.failures)
        return [*self.progress.genes, *filter(None, taught)]

    def _learn(self, draft: Draft, lesson: Kept) -> str | None:
        mutation, local = lesson.mutation, self.workspace.local
        fix = learning.Fix(
            mutation.change,
            lesson.problem.failure,
            self.case,
            "verified",
            source=mutation.source,
            checks=(self.workspace.check or "",),
            title=mutation.title,
            strategy=mutation.explanation,
            fixer=mutation.tool,
            tokens=self.usage.tokens if mutation.by_model else 0,
        )
        try:
            if private := local.never_added(mutation.change):
                raise learning.NotLearned(f"it edits {private[0]}, which has not been added to git")
            return learning.learn(draft, fix, local.matchers, local.secrets).id
        except learning.NotLearned as refusal:
            self.workspace.say(f"Not learned: {refusal}.")
            return None

    def _settled(self, draft: Draft) -> CaseRecord:
        planned = self.stop and self.stop.outcome is Outcome.PLAN
        return CaseRecord(
            id=self.case,
            subject=self._subject,
            result="applied" if self.passed else "handed_over" if planned else "withdrawn",
            opened=self._opened,
            at=draft.now,
            reason=self.stop.reason if self.stop else "",
            title=self.progress.kept[-1].title if self.progress.kept else "",
            source=MODEL,
            green=draft.now if self.passed else None,
            cost=Cost(tokens=self.usage.tokens),
        )


def fix(workspace: LocalWorkspace, hint: str = "") -> Fixing:
    """Repair the failing check. The caller concludes."""
    local, failure = workspace.local, workspace.first_failure()
    case = local.case(failure)
    fixing = Fixing(workspace, local.problem(failure, case, workspace.check), case, "local")
    if failure and workspace.model:
        task = Task(f"Make this check pass: cd {local.folder} && {workspace.check}", hint=hint)
        fixing.with_model(workspace.model, task, local.config.limits.attempts_per_case)
    else:
        fixing.start()
    return fixing


def _lessons(rounds: Sequence[Kept]) -> Iterator[Kept]:
    """The rounds that no gene knows yet.

    From the model's first edit on, the rounds answer one failure together, with any formatting after it.
    """
    first = next((n for n, each in enumerate(rounds) if each.mutation.by_model), len(rounds))
    yield from (each for each in rounds[:first] if not each.mutation.genes)
    if own := [each.mutation for each in rounds[first:] if each.mutation.by_model]:
        change = reduce(Change.then, (each.mutation.change for each in rounds[first:]))
        strategy = " ".join(dict.fromkeys(mutation.explanation for mutation in own))
        yield Kept(replace(own[-1], change=change, explanation=strategy), rounds[first].problem)
