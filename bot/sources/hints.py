"""The edits that the log itself spells out, such as an unused import or a compiler's suggestion."""

from collections.abc import Iterator

from bot.kernel.hints import HINTS, follow
from bot.kernel.repair import Mutation, Offer, Problem, Skipped

NAME = "log"


def offers(problem: Problem) -> Iterator[Offer]:
    if problem.only:
        return
    followed = follow(HINTS, problem.failure.reports, problem.tree)
    yield from map(Skipped, followed.doubts)
    if followed.change:
        yield Mutation(
            followed.change,
            NAME,
            title=followed.title("Make the edits that the check asks for"),
            explanation=f"The log gives the place and the remedy. {followed.summary}",
            aims=frozenset(followed.aims),
        )
    elif not followed.doubts:
        yield Skipped("the log states no remedy")
