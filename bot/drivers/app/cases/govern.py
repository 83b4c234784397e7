"""Asks the governor before each mutation, and keeps the work that it holds back in line."""

from collections import Counter
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any

from bot.drivers.app.cases import branch
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.drivers.app.subject import Declined, Subject
from bot.git import Commit
from bot.kernel import governor
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord
from bot.queue import Priority

PATIENCE = timedelta(minutes=15)
"""Held work that has not come back this long after its time has lost its place."""


class Held(Exception):
    """The work waits, and a job will come back for it."""


def admit(
    ctx: Context,
    subject: Subject,
    case: CaseRecord,
    genes: tuple[Gene, ...],
    *,
    by_model: bool,
    pushes: bool = True,
) -> None:
    priority = (
        min(subject.priority, Priority.COMMAND) if case.asked and subject.is_repair else subject.priority
    )
    request = governor.Request(
        replay=not by_model,
        genes=genes if pushes else (),
        attempts=case.work.attempts,
        opens_pull=pushes and not case.onto and case.branch not in ctx.clone.heads,
        bot_commits=_bot_commits(ctx, subject) if subject.is_repair and not case.asked else 0,
        asked=case.asked,
        ahead=sum(
            place["queued"] and place["priority"] < priority
            for key, place in waiting(ctx).items()
            if key != subject.key
        ),
    )
    hold = governor.admit(request, activity(ctx, beside=case.id), ctx.config.limits, now())
    if hold is None or hold.retry is None:
        leave(ctx, subject.key)
        if hold:
            raise Declined(hold.reason)
        return
    place = {
        "priority": priority,
        "queued": hold.queued,
        "reason": hold.reason,
        "until": hold.retry.isoformat(),
    }
    ctx.cache.set_field(ctx.key("held"), subject.key, place, 2 * DAY)
    ctx.enqueue("subject", priority, (hold.retry - now()).total_seconds(), key=subject.key)
    ctx.services.metrics.count("holds", rule=hold.rule)
    raise Held(hold.reason)


def activity(ctx: Context, beside: str = "") -> governor.Activity:
    memory = ctx.memory
    live = [case for case in branch.open_cases(ctx) if not case.ended and case.tested_on in ctx.clone.heads]
    pushed = [case for case in live if not case.onto]
    pending = [case for case in live if case.result == "open" and case.id != beside]
    records = memory.cases.latest(branch.RECENT)
    resumed, promoted = memory.marks.get("resumed"), memory.marks.get("promoted")
    return governor.Activity(
        mutations=tuple(_mutations(ctx, [*records, *pushed])),
        open_pulls=len(pushed),
        validating=Counter(gene for case in pending for gene in {*case.genes, *case.progress.blamed}),
        cases=tuple(records),
        promoted=promoted.at if promoted else None,
        paused=memory.paused.reason if memory.paused else None,
        resumed=resumed.at if resumed else None,
        spent=memory.spent_on(now()) / max(ctx.config.budget.tokens_per_day, 1),
    )


def count(ctx: Context, case: CaseRecord) -> None:
    key = ctx.key("mutations")
    recent = [at for at in ctx.cache.get(key, []) if now() - datetime.fromisoformat(at) < governor.HOUR]
    ctx.cache.set(key, [*recent, now().isoformat()], DAY)
    ctx.services.metrics.count("mutations", source=case.source or "")


def waiting(ctx: Context) -> dict[str, Any]:
    places = ctx.cache.fields(ctx.key("held"))
    return {
        key: place
        for key, place in places.items()
        if now() < datetime.fromisoformat(place["until"]) + PATIENCE
    }


def leave(ctx: Context, key: str) -> None:
    ctx.cache.delete_field(ctx.key("held"), key)


def release(ctx: Context) -> None:
    """There may be room now. The queue hands it to the most urgent work first."""
    for key, place in waiting(ctx).items():
        ctx.enqueue("subject", Priority(place["priority"]), key=key)


def _mutations(ctx: Context, cases: list[CaseRecord]) -> list[datetime]:
    """Redis knows each push. After it has been wiped, the cases tell nearly as much."""
    if (known := ctx.cache.get(ctx.key("mutations"))) is not None:
        return list(map(datetime.fromisoformat, known))
    latest = {case.id: case for case in cases if case.pull or case.onto or case.branch in ctx.clone.heads}
    times = [case.opened for case in latest.values() for _ in range(case.work.attempts + len(case.rounds))]
    ctx.cache.set(ctx.key("mutations"), [at.isoformat() for at in times], DAY)
    return times


def _bot_commits(ctx: Context, subject: Subject) -> int:
    """Commits that GitHub made for a person's merge do not count, whoever their author is."""

    def by_bot(commit: Commit) -> bool:
        return "[bot]" in commit.author.name and (subject.probed or "[bot]" in commit.committer.name)

    if not by_bot(ctx.clone.show(subject.sha)):
        return 0
    base = ctx.clone.heads.get(subject.probe) if subject.probed else None
    commits = ctx.clone.log(
        subject.sha, since=base, first_parent=True, limit=ctx.config.limits.consecutive_bot_commits
    )
    return len(list(takewhile(by_bot, commits)))
