"""The last look at a cycle's patch before the App pushes it."""

from bot.drivers.app.cases.subject import Declined
from bot.drivers.app.context import Context
from bot.features.cycle.choose import refusal
from bot.kernel import cycle
from bot.kernel.change import Change
from bot.kernel.memory.assets import CaseRecord
from bot.kernel.memory.events import Journaled


def screen(ctx: Context, case: CaseRecord, change: Change) -> None:
    """Refuses a variation on an earlier cycle's patch, and journals any other for the cycles to come."""
    if (entry := ctx.memory.journal.get(case.id)) is None:
        return
    repeat = None if case.green else refusal(cycle.repeated_patch(ctx.memory, change, entry))
    update = {"outcome": "refused", "reason": repeat} if repeat else {}
    if (screened := cycle.with_patch(entry, change).model_copy(update=update)) != entry:
        ctx.record(f"Journal {entry.id}", Journaled(entry=screened))
    if repeat:
        raise Declined(repeat)
