"""A guess at where a missing name went, from a gene that moved another name out of the same module."""

from collections.abc import Iterator
from dataclasses import replace

from bot.kernel.repair import Mutation, Offer, Problem, Skipped
from bot.kernel.rewrite import Lesson, propose
from bot.kernel.rewrite.missing import Missing, missing_in
from bot.kernel.rewrite.siblings import by_analogy
from bot.kernel.selector import Match, rank
from bot.kernel.signals.failure import Signal

NAME = "siblings"
MOST_GENES, MOST_GUESSES = 8, 2


def offers(problem: Problem) -> Iterator[Offer]:
    for signal in () if problem.only else problem.failure.signals:
        if missing := missing_in(signal.message):
            yield from _offers_for(signal, missing, problem)


def _offers_for(signal: Signal, missing: Missing, problem: Problem) -> Iterator[Offer]:
    """No gene is credited or blamed: none of them claims this name."""
    trusted = (gene for gene in problem.memory.lacking(missing) if not gene.in_quarantine)
    ranked = rank((Match(gene, weight=problem.weight(gene)) for gene in trusted), problem.now, problem.seed)
    guesses = {
        guess.rule: (scored.gene, model, guess)
        for scored in ranked.order[:MOST_GENES]
        for model, guess in by_analogy(problem.memory.lesson(scored.gene), missing)
    }
    if guesses and problem.unchecked:
        yield Skipped(f"where {missing.name} went can be guessed from its siblings, but only with a check")
        return
    for gene, model, guess in list(guesses.values())[:MOST_GUESSES]:
        found = propose(
            Lesson((guess,)), (), replace(problem.failure, signals=(signal,)), problem.tree, problem.packages
        )
        if not found.candidates:
            yield Skipped(f"the guess that {guess} does not apply: {found.reason}")
        for candidate in found.candidates[:1]:
            yield Mutation(
                candidate.change,
                NAME,
                title="Replace " + str(guess).replace(" becomes ", " with ", 1),
                explanation=f"Gene {gene.id} shows that {model}. This makes the same change to "
                f"{missing.name}, which is a guess for the checks to confirm.",
                aims=frozenset({signal.fingerprint}),
            )
