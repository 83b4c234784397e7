"""The genome's life: stagnation, reflection, a trial, and a rollback if it is lost.

Each step follows from the store alone, so whatever a kill interrupts is done by the next call.
"""

from collections.abc import Sequence

from bot.agent import Model, Result, Task
from bot.agent.advisor import reflect
from bot.drivers.model_context import budget_left
from bot.kernel import fitness
from bot.kernel.config import Config
from bot.kernel.genome import Genome, apply_patch
from bot.kernel.memory.events import Attempted, Mutated, Reflected, Spent
from bot.kernel.memory.growth import Generation, ModelAttempt
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.progress import Judgement
from bot.kernel.memory.store import Draft, Store
from bot.kernel.redact import redact

REMEMBERED = 12


def attempted(
    case: str, number: int, task: Task, result: Result, judgement: Judgement, failure: str = ""
) -> Attempted:
    attempt = ModelAttempt(
        case=case,
        number=number,
        generation=task.genome.generation,
        judgement=judgement,
        strategy=(result.strategy or result.reason)[:500],
        failure=failure[:2000],
        reflect=result.reflect,
        steps=result.usage.steps,
        tokens=result.usage.tokens,
        seconds=round(result.usage.seconds, 1),
    )
    return Attempted(attempt=attempt)


def patch(store: Store, operations: object, reason: str, secrets: Sequence[str] = ()) -> Genome:
    """A person's change, held to the same boundary as the model's."""

    def mutate(draft: Draft) -> Genome:
        parent = draft.memory.genome
        child = apply_patch(parent, operations, secrets)
        why = " ".join(redact(reason, secrets).split())[:500]
        draft.record(
            Mutated(generation=Generation(genome=child, parent=parent.generation, by="person", reason=why))
        )
        return child

    return store.write("Patch the genome", mutate)


def evolve(store: Store, config: Config, model: Model | None, secrets: Sequence[str] = ()) -> list[str]:
    """Takes whichever steps are due, and says what they were."""
    if not config.genome.enabled:
        return []
    notes = [store.write("Roll the genome back", _roll_back)]
    memory = store.read()
    if model and (cause := fitness.cause_to_reflect(memory)):
        task = Task(
            cause, genome=memory.genome, secrets=secrets, budget=budget_left(memory, config, store.clock())
        )
        notes.append(_reflect(store, memory, task, model))
    return [note for note in notes if note]


def describe(memory: Memory) -> str:
    trial = fitness.trial(memory)
    return f"generation {memory.genome.generation}" + (f", {trial}" if trial else "")


def lineage(memory: Memory) -> list[Generation]:
    return [memory.generation_at(0), *memory.generations.values()]


def _roll_back(draft: Draft) -> str | None:
    present, trial = draft.memory.generation, fitness.trial(draft.memory)
    if not trial or not trial.lost or present.parent is None:
        return None
    restored = draft.memory.generation_at(present.parent).genome
    generation = Generation(
        genome=restored.model_copy(update={"generation": present.number + 1}),
        parent=present.number,
        by="rollback",
        reason=f"Generation {present.number} had {trial}.",
        restores=present.parent,
    )
    draft.record(Mutated(generation=generation))
    return f"The genome is rolled back. {generation.reason}"


def _reflect(store: Store, memory: Memory, task: Task, model: Model) -> str | None:
    ancestors = [f"{each.number} ({each.by}): {each.reason}" for each in lineage(memory)[-REMEMBERED:]]
    advice = reflect(memory.attempts.latest(REMEMBERED), ancestors, task, model)
    if not advice.usage.tokens:  # The model was never reached, so the reflection is still owed.
        return None
    proposal, parent = advice.value, task.genome.generation

    def conclude(draft: Draft) -> str:
        draft.record(Spent(case="genome", tokens=advice.usage.tokens))
        if proposal and proposal.genome and draft.memory.genome.generation == parent:
            reason = f"After {task.objective}: {proposal.reason}"
            draft.record(
                Mutated(
                    generation=Generation(genome=proposal.genome, parent=parent, by="model", reason=reason)
                )
            )
            return f"The genome is now generation {parent + 1}. {reason}"
        reason = (proposal.reason if proposal else advice.reason)[:500]
        draft.record(Reflected(reason=reason))
        return f"Reflection left the genome as it was. {reason}"

    return store.write("Reflect on the genome", conclude)
