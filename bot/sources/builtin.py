"""The migrations that Evo ships with, for removals in common libraries."""

from collections.abc import Iterator

from bot.kernel.genes.builtin import builtin_genes
from bot.kernel.genes.matching import answered
from bot.kernel.repair import Offer, Problem, Skipped
from bot.sources.written import offers_of, record_of

NAME = "builtin"


def offers(problem: Problem) -> Iterator[Offer]:
    if not problem.config.builtin_genes:
        yield Skipped("built-in genes are turned off")
        return
    matches = [
        (file, found) for file in builtin_genes() if (found := answered(file.definition, problem.failure))
    ]
    if not matches:
        yield Skipped("no built-in gene answers this failure")
    for file, signals in matches:
        origin = f"It comes from Evo's built-in gene {file.id}."
        yield from offers_of(file.definition, record_of(file.id, problem), signals, problem, NAME, origin)
