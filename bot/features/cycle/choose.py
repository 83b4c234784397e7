"""Chooses a cycle's change, for the App and the CLI alike: a known gene first, and then the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot import sources
from bot.agent import Model, Outcome, Task, Usage
from bot.agent.advisor import decide
from bot.drivers.model_context import build_task
from bot.features.cycle.observe import pages
from bot.kernel import cycle
from bot.kernel.change import Tree
from bot.kernel.config import Config
from bot.kernel.memory.events import Event, Journaled, Spent
from bot.kernel.memory.growth import CycleOutcome, Decision, JournalEntry
from bot.kernel.memory.memory import Memory, label
from bot.kernel.memory.progress import Progress
from bot.kernel.repair import Mutation, Policy, Problem, Try, next_step
from bot.kernel.signals.failure import Failure

OUTCOMES: dict[str, CycleOutcome] = {"hand_over": "handed_over", "nothing": "nothing"}


@dataclass(frozen=True)
class Scene:
    memory: Memory
    config: Config
    tree: Tree
    instructions: Tree
    seen: cycle.Observation
    logs: Sequence[Failure]
    """What a known gene might answer, such as the warnings in green logs."""
    now: datetime
    secrets: Sequence[str]
    workflows: bool


@dataclass(frozen=True)
class Known:
    mutation: Mutation
    log: Failure


@dataclass(frozen=True)
class Choice:
    entry: JournalEntry
    """Its outcome is `started` if there is a change to make."""
    known: Known | None = None
    usage: Usage = Usage()  # noqa: RUF009 (frozen)
    stopped: Outcome | None = None
    """What kept the model from finishing, if anything did."""

    @property
    def fault(self) -> bool:
        return self.stopped in (Outcome.FAULT, Outcome.BILLING)

    @property
    def events(self) -> list[Event]:
        spent = [Spent(case=self.entry.id, tokens=self.usage.tokens)] if self.usage.tokens else []
        return [*spent, Journaled(entry=self.entry)]


def choose(scene: Scene, model: Model | None) -> Choice:
    asked = bool(scene.seen.objective)
    if not asked and (replay := replayed(scene)):
        return replay
    if model is None and asked:
        why = "An objective needs a model, and none is configured (OPENAI_MODEL, OPENAI_API_KEY)."
        return Choice(_entry(scene, Decision(diagnosis=why), "failed", why), stopped=Outcome.FAULT)
    if model is None:
        why = "No known gene answers anything in the logs, and no model is configured."
        return Choice(_entry(scene, Decision(diagnosis=why), "nothing", why))
    task = Task("", instructions=scene.instructions, secrets=scene.secrets)
    seen = replace(
        scene.seen,
        warnings=list(dict.fromkeys(label(signal) for log in scene.logs for signal in log.signals))[:20],
        pages=list(pages(scene.config.cycle.pages, model)),
    )
    advice = decide(seen, build_task(task, scene.memory, scene.config, scene.now), scene.tree, model)
    if advice.value is None:
        entry = _entry(scene, Decision(diagnosis="The model reached no decision."), "failed", advice.reason)
        return Choice(entry, usage=advice.usage, stopped=advice.outcome)
    decision = cycle.settled(advice.value)
    entry = _entry(scene, decision, OUTCOMES.get(decision.mode, "started"))
    if repeat := refusal(cycle.repeated_idea(scene.memory, entry)):
        entry = _entry(scene, decision, "refused", repeat)
    return Choice(entry, usage=advice.usage)


def replayed(scene: Scene) -> Choice | None:
    """The best fix that a gene has for any log, unless an earlier cycle made it."""
    memory = scene.memory

    def veto(mutation: Mutation) -> str | None:
        if not mutation.genes:
            return "a cycle replays only genes"
        return cycle.repeated_patch(memory, mutation.change, _entry(scene, _replaying(mutation), "started"))

    policy = Policy(secrets=scene.secrets, workflows=scene.workflows, veto=veto)
    for log in scene.logs:
        problem = Problem((log,), scene.tree, memory, scene.config, scene.now, cycle.next_id(memory))
        if isinstance(step := next_step(problem, Progress(), sources.KNOWN, policy), Try):
            return Choice(_entry(scene, _replaying(step.mutation), "started"), Known(step.mutation, log))
    return None


def brief(entry: JournalEntry) -> str:
    """Write a decision out as the model's objective."""
    decision = entry.decision
    files = f"Files: {', '.join(decision.target_files)}" if decision.target_files else ""
    return "\n\n".join(filter(None, (decision.chosen_change, decision.diagnosis, decision.rationale, files)))


def refusal(repeat: str | None) -> str | None:
    return repeat and f"Refused as a repeat: {repeat}"


def _replaying(mutation: Mutation) -> Decision:
    genes = mutation.genes
    return Decision(
        diagnosis=f"The logs report: {genes[0].summary}",
        chosen_change=f"Fix {genes[0].summary}",
        rationale=f"Gene {', '.join(gene.id for gene in genes)} answers it, so no model is needed.",
        mode="replay",
        target_files=tuple(path[:500] for path in mutation.change.paths[:50]),
    )


def _entry(scene: Scene, decision: Decision, outcome: CycleOutcome, reason: str = "") -> JournalEntry:
    return JournalEntry(
        id=cycle.next_id(scene.memory),
        at=scene.now,
        objective=scene.seen.objective,
        decision=decision,
        outcome=outcome,
        reason=reason,
    )
