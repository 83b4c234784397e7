"""`evo cycle`: the user's check validates, and a change that passes stays in the work tree, uncommitted."""

from collections.abc import Iterator
from dataclasses import replace

from bot.agent import Attempt, Model, Outcome, Result, Task, Usage
from bot.drivers.local.fix import Fixing
from bot.drivers.local.sandbox import Ran
from bot.drivers.local.workspace import LocalWorkspace
from bot.features.cycle.choose import Choice, Known, Scene, brief, choose, refusal, replayed
from bot.features.cycle.observe import observe
from bot.kernel import cycle, gate
from bot.kernel.change import Change
from bot.kernel.memory.events import Journaled
from bot.kernel.memory.growth import CycleOutcome, JournalEntry
from bot.kernel.redact import redact
from bot.kernel.repair import Skipped
from bot.kernel.signals import read_warnings
from bot.kernel.signals.failure import Failure

FINAL = ("nothing", "failed")
"""Outcomes that end a run, since its next cycle would see and do the same."""


class Cycles:
    def __init__(self, workspace: LocalWorkspace, objective: str) -> None:
        self._workspace, self._store = workspace, workspace.local.store
        self._objective = redact(objective.strip(), workspace.secrets).encode(errors="replace").decode()

    def choose(self) -> Choice:
        """Decide what the next cycle would do, and record nothing."""
        return choose(self._scene(), self._workspace.model)

    def run(self, turns: int) -> Iterator[Choice]:
        """Run the cycles and yield each result, resuming if the same command was interrupted."""
        for turn in range(self._first_turn(turns), turns + 1):
            choice = self._resumed() or self._started(turn, turns)
            if choice.entry.outcome == "started":
                choice = self._carried_out(choice)
            yield choice
            if choice.entry.outcome in FINAL:
                return

    def _first_turn(self, turns: int) -> int:
        last = cycle.last(self._store.read())
        if last is None or not last.turns:
            return 1
        same = (last.objective, last.turns) == (self._objective, turns)
        if last.outcome == "started" and not same:
            ended = last.model_copy(update={"outcome": "failed", "reason": "It was interrupted."})
            self._store.record(f"Journal {last.id}", Journaled(entry=ended))
        turn = last.turn + (last.outcome != "started")
        if not same or last.outcome in FINAL or turn > turns:
            return 1
        self._workspace.say(f"Resuming at cycle {turn} of {turns}.")
        return turn

    def _resumed(self) -> Choice | None:
        last = cycle.last(self._store.read())
        if not (last and last.turns and last.outcome == "started"):
            return None
        again = replayed(self._scene()) if last.decision.mode == "replay" else None
        return Choice(last, again.known if again else None)

    def _started(self, turn: int, turns: int) -> Choice:
        choice = self.choose()
        choice = replace(choice, entry=choice.entry.model_copy(update={"turn": turn, "turns": turns}))
        self._store.record(f"Journal {choice.entry.id}", *choice.events)
        return choice

    def _carried_out(self, choice: Choice) -> Choice:
        entry, model = choice.entry, self._workspace.model

        def veto(change: Change) -> str | None:
            return refusal(cycle.repeated_patch(self._store.read(), change, entry))

        workspace = self._workspace
        failure = choice.known.log if choice.known else workspace.first_failure()
        problem = workspace.local.problem(failure, entry.id, workspace.check)
        repair = Fixing(workspace, problem, entry.id, "cycle", veto)
        repair.usage = choice.usage
        repair.policy = replace(repair.policy, new_behaviour=bool(self._objective))
        if choice.known:
            self._prove(choice.known, repair)
        elif entry.decision.mode == "implement" and model:
            self._implement(model, entry, repair)
        else:
            repair.stop = Result(Outcome.BUDGET, "The gene or the model that it chose is no longer there.")
        ended = _ended(entry, repair)
        repair.conclude(Journaled(entry=ended))
        for changed in gate.changed_expectations(repair.change) if repair.passed else ():
            workspace.say(f"Review this first: {changed.reason}.")
        return Choice(ended, usage=repair.usage, stopped=repair.stop.outcome if repair.stop else None)

    def _prove(self, known: Known, repair: Fixing) -> None:
        """Replay a gene. The check must then pass, without the warning that the gene answers."""

        def remaining(ran: Ran) -> Failure | None:
            if not ran.passed:
                return self._workspace.failure(ran)
            warnings = self._warnings(ran)
            return warnings if known.mutation.aims & {s.fingerprint for s in warnings.signals} else None

        step = repair.screen(known.mutation)
        if isinstance(step, Skipped):
            repair.stop = Result(Outcome.GAVE_UP, step.reason)
            return
        if repair.check(step, remaining).kept:
            repair.advance()
        if not repair.passed:
            repair.stop = Result(Outcome.GAVE_UP, "With the fix, the check fails or still gives the warning.")

    def _implement(self, model: Model, entry: JournalEntry, repair: Fixing) -> None:
        """Have the model make the change. Attempts from before an interruption count against the limits."""
        earlier = self._store.read().attempts_of(entry.id)
        for each in earlier:
            repair.usage += Usage(input_tokens=each.tokens, steps=each.steps, seconds=each.seconds)
        history = [Attempt(each.strategy, each.judgement, each.failure, kept=False) for each in earlier]
        red = sum(each.judgement != "DONE" for each in earlier)
        task = Task(brief(entry), hint=self._objective, attempts=history)
        repair.with_model(model, task, self._workspace.local.config.limits.attempts_per_case - red)

    def _scene(self) -> Scene:
        workspace, local = self._workspace, self._workspace.local
        memory, repository = self._store.read(), local.tree.repository
        red = workspace.first_failure()
        seen = observe(memory, local.config, repository, repository.lookup("HEAD"))
        return Scene(
            memory,
            local.config,
            local.tree,
            workspace.instructions,
            replace(seen, objective=self._objective, failures=[red.excerpt] if red else []),
            [red or self._warnings(workspace.baseline)],
            self._store.clock(),
            workspace.secrets,
            workflows=True,
        )

    def _warnings(self, ran: Ran) -> Failure:
        local = self._workspace.local
        return read_warnings(
            ran.output, secrets=local.secrets, matchers=local.matchers, root=str(local.tree.root)
        )


def _outcome(repair: Fixing) -> CycleOutcome:
    if repair.stop is None:
        return "applied"
    if repair.stop.outcome is Outcome.GAVE_UP:
        return "refused" if repair.repeated else "withdrawn"
    return "handed_over" if repair.stop.outcome is Outcome.PLAN else "failed"


def _ended(entry: JournalEntry, repair: Fixing) -> JournalEntry:
    follow_ups = tuple(dict.fromkeys((*repair.goals, *entry.decision.follow_ups)))[:50]
    ended = cycle.with_patch(entry, repair.last_tried) if repair.last_tried else entry
    return ended.model_copy(
        update={
            "outcome": _outcome(repair),
            "reason": repair.stop.reason
            if repair.stop
            else f"Changed {', '.join(repair.change.paths[:20])}.",
            "decision": entry.decision.model_copy(update={"follow_ups": follow_ups}),
        }
    )
