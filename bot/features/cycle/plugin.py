"""Checks a cycle's patch for repeats before the App pushes it."""

from bot.drivers.app.context import Context, Feature
from bot.drivers.app.subject import Declined, Subject
from bot.features.cycle.choose import refusal
from bot.kernel import cycle
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.events import Journaled
from bot.kernel.repair import NeedsApproval, Try


class Cycle(Feature):
    def admit(
        self, ctx: Context, subject: Subject, case: CaseRecord, step: Try | NeedsApproval, *, pushes: bool
    ) -> None:
        """Refuse a variation on an earlier cycle's patch, and journal any other for the cycles to come."""
        if (entry := ctx.memory.journal.get(case.id)) is None:
            return
        change = step.problem.kept.then(step.mutation.change)
        repeat = None if case.green else refusal(cycle.repeated_patch(ctx.memory, change, entry))
        update = {"outcome": "refused", "reason": repeat} if repeat else {}
        if (screened := cycle.with_patch(entry, change).model_copy(update=update)) != entry:
            ctx.record(f"Journal {entry.id}", Journaled(entry=screened))
        if repeat:
            raise Declined(repeat)
