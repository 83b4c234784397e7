"""Missing names: an import that was left out, a name that a library moved, or an undeclared package."""

from collections.abc import Iterator

from bot.kernel.hints import follow
from bot.kernel.names import AT_THE_ERROR, HINTS
from bot.kernel.repair import Mutation, Offer, Problem, Skipped

NAME = "names"


def offers(problem: Problem) -> Iterator[Offer]:
    """The smaller edit follows, in case the gate refuses the whole."""
    for hints in () if problem.only else (HINTS, AT_THE_ERROR):
        followed = follow(hints, problem.failure.reports, problem.tree, problem.packages)
        yield from map(Skipped, followed.doubts)
        if followed.change:
            yield Mutation(
                followed.change,
                NAME,
                title=followed.title("Import the names that are missing"),
                explanation="The source of this repository, or of its installed packages, shows where each "
                f"missing name is. {followed.summary}",
                aims=frozenset(followed.aims),
            )
        if len(followed.change.files) < 2:
            break
