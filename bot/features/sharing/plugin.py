"""Plugs genes from the installation's other repositories into the App."""

from collections.abc import Callable
from functools import partial

from bot.drivers.app.context import Context, Feature, Trust
from bot.drivers.app.subject import Subject
from bot.features.sharing import rollout_throttle, trust
from bot.features.sharing.borrow import borrow
from bot.kernel.change import Change
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.repair import NeedsApproval, Problem, Try
from bot.kernel.signals.failure import Failure


class Sharing(Feature):
    def lend(self, ctx: Context, subject: Subject, problem: Problem, *, has_untrusted: bool) -> bool:
        return borrow(ctx, subject, problem, trusted=has_untrusted)

    def weigher(self, ctx: Context) -> Callable[[Gene], float]:
        return partial(trust.weight, ctx)

    def trust(self, ctx: Context, gene: Gene) -> Trust:
        return trust.decide(ctx, gene)

    def admit(
        self, ctx: Context, subject: Subject, case: CaseRecord, step: Try | NeedsApproval, *, pushes: bool
    ) -> None:
        rollout_throttle.admit(ctx, subject, case, step.mutation.genes, pushes=pushes)

    def gene_passed(
        self, ctx: Context, case: CaseRecord, gene: str, change: Change, failure: Failure
    ) -> None:
        trust.passed(ctx, case, gene, change, failure)
