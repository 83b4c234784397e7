"""A stop-gap for a default branch that a release broke: hold that one package back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.kernel.repair import FixSource, Mutation, Offer, Problem, Skipped
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.since_green.holding import hold

NAME = "hold"


def offers(problem: Problem) -> Iterator[Offer]:
    since = problem.since_green
    if problem.only or problem.kept or not problem.on_default_branch or not since:
        return
    if not (package := since.culprit) or not package.is_package:
        yield Skipped("no single package is to blame, so none is held back")
        return
    if since.own_change:
        yield Skipped(f"{package.name} is not held back, because the code has changed too")
        return
    try:
        change = hold(package, problem.tree)
    except Unsure as doubt:
        yield Skipped(str(doubt))
        return
    if not change:
        yield Skipped(f"no manifest here can hold {package.name} below {package.now}")
        return
    yield Mutation(
        change,
        NAME,
        title=f"Stop-gap: hold {package.name} below {package.now}",
        explanation=f"The code still does not work with {package.name} "
        f"{package.now}. Once Evo knows how to mend the code, it will offer that with the hold lifted.",
        aims=problem.causes,
    )


@dataclass(frozen=True)
class Lifting:
    """The fixes of other sources, with the hold lifted in the first round."""

    sources: Sequence[FixSource]

    def offers(self, problem: Problem) -> Iterator[Offer]:
        for offer in (offer for source in self.sources for offer in source.offers(problem)):
            if problem.kept or isinstance(offer, Skipped):
                yield offer
            elif isinstance(offer, Mutation) and not set(offer.change.paths) & set(problem.lift.paths):
                # A fix that edits the manifest itself is another limit on the version, and mends no code.
                yield replace(
                    offer,
                    change=offer.change.then(problem.lift),
                    title=f"{offer.title}, and lift the hold",
                    explanation=f"{offer.explanation} It also lifts the stop-gap in "
                    f"{', '.join(problem.lift.paths)}, so CI tests it with the release that was held back.",
                )
