"""The model, which is asked last."""

from collections.abc import Iterator

from bot.kernel.repair import AskModel, Offer, Problem


def offers(problem: Problem) -> Iterator[Offer]:
    yield AskModel()
