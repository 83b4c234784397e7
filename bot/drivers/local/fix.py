"""`evo fix`: climb the whole ladder until the user's check passes, and learn from it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from bot.agent import Attempt, Model, Outcome, Result, Task, Usage, solve
from bot.drivers import genome
from bot.drivers.local.checkout import Ran
from bot.drivers.local.workspace import LocalWorkspace
from bot.drivers.model_context import build_task
from bot.kernel import ladder, learning
from bot.kernel.change import Change, Edited
from bot.kernel.ladder import Mutation
from bot.kernel.memory import assets
from bot.kernel.memory.events import Event, Settled, Spent
from bot.kernel.memory.store import Draft
from bot.kernel.progress import Judgement, judge
from bot.kernel.signals.failure import Failure

MOST_KNOWN_STEPS = 10


@dataclass(frozen=True)
class Step:
    mutation: Mutation
    failure: Failure | None
    """What was red before it."""


class Repair:
    """One case on the user's tree. Its steps pile up in memory, and reach the tree only once it is green."""

    def __init__(
        self,
        workspace: LocalWorkspace,
        case: str,
        subject: str,
        veto: Callable[[Change], str | None] = lambda change: None,
    ) -> None:
        self._bench, self._store, self._config = workspace, workspace.local.store, workspace.local.config
        self._case, self._subject, self._veto = case, subject, veto
        self._opened = self._store.clock()
        self._states: list[list[Failure]] = []
        self._failed: set[str] = set()
        self._steered = False
        self.failure = workspace.failure(workspace.baseline)
        self.steps: list[Step] = []
        self.last_tried = Change()
        self.usage = Usage()
        self.stop: Result | None = None
        """Why the model did not get to green."""
        self.vetoed = False
        self.goals: tuple[str, ...] = ()

    @property
    def change(self) -> Change:
        return _sum(self.steps)

    @property
    def passed(self) -> bool:
        return self.failure is None and bool(self.change)

    def replay(self) -> None:
        """Every rung that needs no model."""
        while self.failure and len(self.steps) < MOST_KNOWN_STEPS and self._take_known(self.failure):
            pass

    def prove(self, mutation: Mutation, warnings: Callable[[Ran], Failure]) -> None:
        """One given replay, after which the check must pass without the warning that it answers."""
        self.last_tried = mutation.change
        ran = self._bench.tried(mutation.change, by_model=False)
        if ran.passed and not mutation.signals & {signal.fingerprint for signal in warnings(ran).signals}:
            self._accept(mutation, None)
        else:
            self._failed |= {gene.id for gene in mutation.genes}
            why = "The warning is still there." if ran.passed else "The check fails with it."
            self.stop = Result(Outcome.GAVE_UP, why)

    def reason(self, model: Model, task: Task, attempts: int) -> None:
        """The model's rung."""
        self._bench.enable_sandbox()
        for _ in range(attempts):
            briefing = self._briefing(task)
            result = solve(briefing, Edited(self._bench.local.tree, self.change), model)
            self.usage += result.usage
            if result.usage.tokens:
                in_vain = result.outcome in (Outcome.FAULT, Outcome.BILLING, Outcome.BUDGET)
                self._bench.pay(Spent(case=self._case, tokens=result.usage.tokens), in_vain=in_vain)
            if result.outcome not in (Outcome.CHANGE, Outcome.FIXER):
                if result.outcome in (Outcome.GAVE_UP, Outcome.PLAN):
                    self._judged(briefing, result, Judgement.STAGNANT, "")
                self.stop = result
                return
            attempt = self._try(result)
            self._judged(briefing, result, attempt.judgement, attempt.failure)
            task = replace(task, attempts=(*task.attempts, attempt), goals=self.goals)
            if self.passed or self.stop:
                return
        self.stop = Result(Outcome.GAVE_UP, "The check still fails, and the attempt limit is reached.")

    def conclude(self, *events: Event) -> list[str]:
        """Keeps the change if it passed, records the case, and names the genes that it used or taught."""
        with self._bench.keeping(self.change if self.passed else Change()):
            genes = self._store.write(f"Record {self._case}", partial(self._record, events))
        self._evolve(model=False)
        return genes

    def _take_known(self, failure: Failure) -> bool:
        for mutation in self._known(failure):
            if refusal := self._bench.refusal(self.change.then(mutation.change)):
                self._bench.say(f"Passed over {named(mutation)}. {refusal}")
                continue
            after, judgement = self._validate(mutation)
            blamed = after is not None and learning.at_fault(
                mutation.signals, mutation.change.paths, [after], lambda: [failure]
            )
            # A cause that was hidden behind the first looks like harm, unless a gene knows it too.
            known = after and self._store.read().answering(signal.fingerprint for signal in after.signals)
            if after is None or (judgement is Judgement.PROGRESS and (not blamed or known)):
                self._accept(mutation, after)
                return True
            self._failed |= {gene.id for gene in mutation.genes if blamed}
        return False

    def _known(self, failure: Failure) -> Iterator[Mutation]:
        memory, tree = self._store.read(), Edited(self._bench.local.tree, self.change)
        search = ladder.climb(failure, tree, memory, now=self._store.clock(), seed=self._case, asked=True)
        for mutation in search.mutations:
            if mutation.quarantined:
                self._bench.say(f"Passed over {named(mutation)}: approve it with `evo replay --gene`.")
            elif refusal := mutation.refusal(self._config, workflows=True, secrets=self._bench.secrets):
                self._bench.say(f"Passed over {named(mutation)}. The gate refuses it: {refusal.reason}.")
            else:
                yield mutation
        for fixer in ladder.fixers_for(failure, (each.gene for each in search.ranking.order), self._config):
            if change := self._bench.fixed_by(fixer, self.change, by_model=False):
                yield Mutation(change, "fixer", strategy=f"Run the {fixer} fixer.", fixer=fixer)

    def _briefing(self, task: Task) -> Task:
        failures = [self.failure] if self.failure else []
        task = replace(
            task,
            failures=[failure.excerpt for failure in failures],
            instructions=self._bench.instructions,
            gate=lambda change: self._bench.refusal(self.change.then(change)),
            secrets=self._bench.secrets,
        )
        return build_task(task, self._store.read(), self._config, self._store.clock(), failures, self.usage)

    def _try(self, result: Result) -> Attempt:
        change = result.change
        if result.fixer:
            change = change.then(self._bench.fixed_by(result.fixer, self.change.then(change), by_model=True))
        whole = self.change.then(change)
        refusal = self._bench.refusal(whole) if change and whole else "It changed nothing."
        if refusal:
            self._bench.say(f"Passed over the model's edit. {refusal}")
            return Attempt(result.strategy, Judgement.STAGNANT, refusal, kept=False)
        if veto := self._veto(whole):
            self.stop, self.vetoed = Result(Outcome.GAVE_UP, veto), True
            return Attempt(result.strategy, Judgement.STAGNANT, veto, kept=False)
        mutation = Mutation(
            change, "model", title=result.title, strategy=result.strategy, fixer=result.fixer or None
        )
        after, judgement = self._validate(mutation)
        # One of several sub-goals need not show in the check.
        kept = judgement is not Judgement.STAGNANT or bool(result.goals)
        if kept:
            self._accept(mutation, after)
            self.goals = result.goals
        if judgement is Judgement.BLOCKED:
            self.stop = Result(Outcome.GAVE_UP, f"The model is blocked: {judgement.reason}.")
        return Attempt(result.strategy, judgement, after.excerpt if after else "", change.diff, kept)

    def _validate(self, mutation: Mutation) -> tuple[Failure | None, Judgement]:
        self.last_tried = self.change.then(mutation.change)
        ran = self._bench.tried(self.last_tried, by_model=mutation.source == "model")
        after = self._bench.failure(ran)
        judgement = judge(_listed(self.failure), _listed(after), self._states)
        self._bench.say(f"Tried {named(mutation)} on {', '.join(mutation.change.paths[:5])}: {judgement}.")
        return after, judgement

    def _accept(self, mutation: Mutation, after: Failure | None) -> None:
        self.steps.append(Step(mutation, self.failure))
        self._states.append(_listed(self.failure))
        self.failure = after

    def _judged(self, task: Task, result: Result, judgement: Judgement, failure: str) -> None:
        def record(draft: Draft) -> None:
            number = len(draft.memory.attempts_of(self._case)) + 1
            draft.record(genome.attempted(self._case, number, task, result, judgement, failure))

        self._steered = True
        self._store.write("Record an attempt", record)
        self._evolve(model=True)

    def _evolve(self, *, model: bool) -> None:
        adviser = self._bench.model if model else None
        for note in genome.evolve(self._store, self._config, adviser, self._bench.secrets):
            self._bench.say(note)

    def _record(self, events: Sequence[Event], draft: Draft) -> list[str]:
        draft.record(*events)
        steps = self.steps if self.passed else []
        used = [gene.id for step in steps for gene in step.mutation.genes]
        for name in sorted({*used, *self._failed}):
            outcome = assets.Outcome(
                case=self._case, at=draft.now, result="success" if name in used else "failure"
            )
            learning.credit(draft, name, outcome)
        if self._steered:
            draft.record(Settled(case=self._settled(draft)))
        return used + [gene for step in _lessons(steps) if (gene := self._learn(draft, step))]

    def _learn(self, draft: Draft, step: Step) -> str | None:
        mutation = step.mutation
        if step.failure is None:
            return None
        fix = learning.Fix(
            mutation.change,
            step.failure,
            self._case,
            "verified",
            source=mutation.source,
            checks=(self._bench.check or "",),
            title=mutation.title,
            strategy=mutation.strategy,
            fixer=mutation.fixer,
            tokens=self.usage.tokens if mutation.source == "model" else 0,
        )
        try:
            return learning.learn(draft, fix, self._bench.local.matchers, self._bench.secrets).id
        except learning.NotLearned as refusal:
            self._bench.say(f"Not learned: {refusal}.")
            return None

    def _settled(self, draft: Draft) -> assets.CaseRecord:
        planned = self.stop and self.stop.outcome is Outcome.PLAN
        return assets.CaseRecord(
            id=self._case,
            subject=self._subject,
            result="applied" if self.passed else "handed_over" if planned else "withdrawn",
            opened=self._opened,
            at=draft.now,
            reason=self.stop.reason if self.stop else "",
            title=self.steps[-1].mutation.title if self.steps else "",
            source="model",
            green=draft.now if self.passed else None,
            tokens=self.usage.tokens,
        )


def fix(workspace: LocalWorkspace, hint: str = "") -> Repair:
    repair = Repair(workspace, workspace.local.case(workspace.local.read(workspace.baseline.output)), "local")
    repair.replay()
    if repair.failure and repair.failure.kind != "infra" and workspace.model:
        task = Task(f"Make this check pass: cd {workspace.local.folder} && {workspace.check}", hint=hint)
        repair.reason(workspace.model, task, workspace.local.config.limits.attempts_per_case)
    return repair


def named(mutation: Mutation) -> str:
    own = {
        "printed": ["the printed diff"],
        "fixer": [f"the {mutation.fixer} fixer"],
        "model": ["the model's edit"],
    }
    return " and ".join([*own.get(mutation.source, []), *(f"gene {gene.id}" for gene in mutation.genes)])


def _lessons(steps: list[Step]) -> Iterator[Step]:
    """What is new. The model's attempts answer one failure together, and a replay is known already."""
    yield from (step for step in steps if step.mutation.source in ("printed", "fixer"))
    if own := [step for step in steps if step.mutation.source == "model"]:
        strategy = " ".join(dict.fromkeys(step.mutation.strategy for step in own))
        yield Step(replace(own[-1].mutation, change=_sum(own), strategy=strategy), own[0].failure)


def _sum(steps: list[Step]) -> Change:
    return reduce(Change.then, (step.mutation.change for step in steps), Change())


def _listed(failure: Failure | None) -> list[Failure]:
    return [failure] if failure else []
