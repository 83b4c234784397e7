"""The diff that a formatter printed in its log."""

from collections.abc import Iterator

from bot.kernel.repair import Mutation, Offer, Problem, Skipped
from bot.kernel.rewrite import printed

NAME = "printed"


def offers(problem: Problem) -> Iterator[Offer]:
    if problem.only or not problem.failure.printed_diff:
        return
    if not (change := printed(problem.failure, problem.tree)):
        yield Skipped("the diff in the log does not fit these files")
        return
    files = change.paths[0] if len(change.files) == 1 else f"{len(change.files)} files"
    yield Mutation(
        change,
        NAME,
        title=f"Apply the diff that the check printed for {files}",
        explanation="It is the diff that the failing tool printed.",
        aims=problem.causes,
    )
