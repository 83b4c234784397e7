"""The rules that a model handed in with a fix. They count once that fix has been learned."""

from collections.abc import Iterator

from bot.kernel.errors import EvoError
from bot.kernel.genes.drafts import read_draft
from bot.kernel.genes.matching import answered
from bot.kernel.repair import Offer, Problem, Skipped
from bot.sources import replay
from bot.sources.written import offers_of

NAME = replay.NAME


def offers(problem: Problem) -> Iterator[Offer]:
    for draft in problem.memory.drafts.values():
        for gene in problem.memory.holding(draft.patch):
            if gene.state == "archived" or all(capsule.patch != draft.patch for capsule in gene.teachers):
                continue
            try:
                definition = read_draft(draft.text)
            except EvoError as error:
                yield Skipped(f"the rules that a model wrote for gene {gene.id} cannot be read: {error}")
                continue
            if signals := answered(definition, problem.failure):
                origin = f"Replayed from gene {gene.id}, by the rules that a model wrote for it."
                yield from offers_of(definition, gene, signals, problem, NAME, origin)
