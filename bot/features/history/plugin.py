"""Plugs learning from history into the App."""

from collections.abc import Sequence

from bot.drivers.app.context import Context, Feature
from bot.drivers.app.subject import Subject
from bot.features.history import solidify
from bot.github import Checks, Pull
from bot.kernel.memory.assets import Gene


class History(Feature):
    def checks_seen(self, ctx: Context, subject: Subject, checks: Checks) -> None:
        solidify.seen(ctx, checks, subject.probe)

    def learn_from_branch(self, ctx: Context, branch: str) -> Sequence[Gene]:
        return solidify.pushed(ctx, branch)

    def learn_from_pull(self, ctx: Context, pull: Pull) -> Sequence[Gene]:
        return solidify.merged(ctx, pull)
