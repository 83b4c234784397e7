"""The diff that a formatter printed in its log."""

from collections.abc import Iterator

from bot.kernel.repair import Mutation, Offer, Problem, Skipped
from bot.kernel.rewrite import printed
from bot.kernel.titles import files_of, title_of

NAME = "printed"


def offers(problem: Problem) -> Iterator[Offer]:
    if problem.only or not problem.failure.printed_diff:
        return
    if not (change := printed(problem.failure, problem.tree)):
        yield Skipped("the diff in the log does not fit these files")
        return
    yield Mutation(
        change,
        NAME,
        title=title_of(change) or f"Edit {files_of(change.paths)} as the check asks",
        explanation="It is the diff that the failing tool printed.",
        aims=problem.causes,
    )
