"""Remembers the failure behind a merged hold, and lifts the hold once a known fix mends the code."""

from collections.abc import Sequence
from contextlib import suppress

from bot.drivers.app import failures
from bot.drivers.app.cases import branch, closing
from bot.drivers.app.cases.attempt import attempt
from bot.drivers.app.cases.stack import lift_of
from bot.drivers.app.context import Context, Feature
from bot.drivers.app.services import DAY
from bot.drivers.app.subject import LIFT, Declined, Subject, find, key_of
from bot.git.store_backend import BRANCH as STORE
from bot.github import Pull
from bot.kernel.change import encode
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord, CaseRequest, Work
from bot.kernel.memory.log import sha256
from bot.kernel.memory.progress import Progress
from bot.queue import Priority
from bot.sources import hold


class Holds(Feature):
    def learn_from_pull(self, ctx: Context, pull: Pull) -> Sequence[Gene]:
        """Keep the failure's log lines with the case, since GitHub deletes logs. A hold teaches no gene."""
        case = branch.of_pull(ctx, pull)
        if case and case.source == hold.NAME and not case.put_off:
            red = failures.read(ctx, failures.checks_on(ctx, case.base).red).only(set(case.checks))
            closing.save(ctx, case.replace(put_off=red.failure.evidence))
        return ()


def look_soon(ctx: Context) -> None:
    """Queue `lift` if there is a hold, and the code or the genes have changed since it last ran."""
    if _holds(ctx) and ctx.cache.get(ctx.key(LIFT)) != _state(ctx):
        ctx.enqueue(LIFT, Priority.CYCLE)


def lift(ctx: Context) -> None:
    """Open a case for the first hold that is still in place, and whose failure now has a known fix."""
    subject = find(ctx, LIFT)
    if subject is None or ctx.config.mode == "observe" or branch.case_of(ctx, LIFT):
        return
    for held in _holds(ctx):
        if lift_of(ctx, held, subject.sha):
            with suppress(Declined):
                attempt(ctx, subject, _case(ctx, subject, held))
                return
    ctx.cache.set(ctx.key(LIFT), _state(ctx), DAY)


def _holds(ctx: Context) -> list[CaseRecord]:
    cases = ctx.memory.cases_of(key_of(ctx.info.default_branch))
    return [case for case in cases if case.result == "merged" and case.put_off]


def _state(ctx: Context) -> list[str | None]:
    return [ctx.tip, ctx.clone.heads.get(STORE)]


def _case(ctx: Context, subject: Subject, held: CaseRecord) -> CaseRecord:
    """Build the case that lifts a hold, from the log lines of the failure behind it.

    The checks that the hold turned green must stay green.
    """
    earlier = [case for case in ctx.memory.cases_of(LIFT) if case.lifts == held.id]
    tried = tuple(dict.fromkeys(patch for case in earlier for patch in case.progress.patches))
    checks = tuple(name for name in held.checks if name not in held.work.unproved)
    return subject.case(
        id=f"{LIFT}-{sha256(encode(f'{held.id} {len(earlier)}'))[:7]}",
        lifts=held.id,
        request=CaseRequest(objective=held.put_off),
        work=Work(progress=Progress(tried=tried), passed_checks=checks),
    )
