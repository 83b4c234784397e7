"""Plugs genes from other deployments into the App."""

from collections.abc import Callable

from bot.drivers.app.context import Context, Feature
from bot.drivers.app.subject import Subject
from bot.features.peers import peer_reputation
from bot.features.peers.fetch import fetch
from bot.kernel.memory.assets import Gene
from bot.kernel.repair import Problem


class Peers(Feature):
    def lend(self, ctx: Context, subject: Subject, problem: Problem, *, has_untrusted: bool) -> bool:
        return not has_untrusted and fetch(ctx, subject, problem)

    def weigher(self, ctx: Context) -> Callable[[Gene], float]:
        return peer_reputation.weigher(ctx)
