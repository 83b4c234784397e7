"""Copies what the dashboard shows into Redis, since the web server shares no disk with the workers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from pydantic import BaseModel

from bot.drivers.app import notes
from bot.drivers.app.cases import branch
from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.features.dashboard import counting
from bot.features.dashboard.advice import advise, approval_of
from bot.features.dashboard.genes import publish_genes
from bot.features.dashboard.published import (
    INDEX,
    KEPT_SECONDS,
    SUMMARY,
    CaseRow,
    FailureRow,
    Overview,
    Recurrence,
    prefix,
    summary,
    urgency,
)
from bot.kernel.errors import EvoError
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.failures import FailureRecord
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.tally import Counted, by_day, count
from bot.queue import Cache

LISTED = 1000
"""How many of a repository's failures, and of its cases, can be paged through. The figures cover all."""
LATEST, RECURRENCES = 8, 100


def refresh(ctx: Context) -> None:
    if ctx.settings.evo_admin_token:
        cases = [case for case in branch.open_cases(ctx) if not case.ended]
        publish(ctx.services.cache, _heading(ctx), ctx.memory, counting.every_failure(ctx), cases)


def refresh_stopped(ctx: Context) -> None:
    """Show why Evo has stopped. If its store cannot be read, the last figures stay."""
    try:
        refresh(ctx)
    except EvoError:
        heading = _heading(ctx)
        before = summary(ctx.cache, ctx.info.id) or heading
        _list(ctx.services.cache, before.model_copy(update={"stopped": heading.stopped}))


def hide(ctx: Context) -> None:
    """A repository that has turned Evo off is not shown."""
    ctx.cache.delete(prefix(ctx.info.id) + SUMMARY)


def withdraw(cache: Cache, installation: int, repository: int) -> None:
    cache.of(installation).drop(prefix(repository))


def publish(
    cache: Cache,
    heading: Overview,
    memory: Memory,
    failures: Iterable[FailureRecord],
    open_cases: Iterable[CaseRecord],
) -> None:
    """`heading` names the repository. An open case may be newer than the store's record of it."""
    own, key = cache.of(heading.installation), prefix(heading.repository)
    cases = {**memory.cases, **{case.id: case for case in open_cases}}
    counted, genes = count(failures, cases.values()), publish_genes(own, key, memory)
    rows = [_failure_row(each) for each in counted[:LISTED]]
    newest = sorted(cases.values(), key=lambda case: case.at, reverse=True)
    approvable = _approvable(cases.values(), counted)
    case_rows = {case.id: _case_row(case, case.id in approvable) for case in newest}
    own.set(key + "genes", genes, KEPT_SECONDS)
    own.set(key + "failures", list(map(_json, rows)), KEPT_SECONDS)
    own.set(key + "cases", [_json(case_rows[case.id]) for case in newest[:LISTED]], KEPT_SECONDS)
    figures = {
        "paused": memory.paused and memory.paused.reason,
        "days": by_day(counted, memory),
        "genes": len(genes),
        "open_cases": [case_rows[case.id] for case in newest if not case.ended or case.id in approvable],
        "latest": rows[:LATEST],
        "recurrences": _recurrences(counted),
    }
    _list(cache, heading.model_copy(update=figures))


def _heading(ctx: Context) -> Overview:
    return Overview(
        installation=ctx.installation,
        repository=ctx.info.id,
        name=ctx.info.full_name,
        url=ctx.info.url,
        at=now(),
        stopped=ctx.cache.get(ctx.key(notes.TROUBLE)) or ctx.cache.get(ctx.key(notes.REFUSAL)),
    )


def _list(cache: Cache, overview: Overview) -> None:
    cache.of(overview.installation).set(prefix(overview.repository) + SUMMARY, _json(overview), KEPT_SECONDS)
    cache.of(0).set_field(INDEX, str(overview.repository), overview.installation, KEPT_SECONDS)


def _json(model: BaseModel) -> object:
    return model.model_dump(mode="json", exclude_defaults=True)


def _approvable(cases: Iterable[CaseRecord], counted: Sequence[Counted]) -> set[str]:
    """Only a subject's last diff can be approved, and not once its failure is over."""
    last = {case.subject: case for case in cases}
    served = [(each.case.id, each.failure.ending) for each in counted if each.case]
    over = {case for case, ending in served if ending} - {case for case, ending in served if not ending}
    return {case.id for case in last.values() if case.awaits_approval} - over


def _case_row(case: CaseRecord, is_approvable: bool = False) -> CaseRow:
    return CaseRow(
        id=case.id,
        title=case.title or case.subject,
        result=case.result,
        at=case.at,
        reason=case.reason,
        source=case.source or "",
        thread=case.thread,
        pull=case.pull,
        approval=approval_of(case) if is_approvable else "",
    )


def _failure_row(counted: Counted) -> FailureRow:
    failure, case = counted.failure, counted.case
    advice = advise(counted)
    return FailureRow(
        error=failure.error,
        outcome=counted.outcome,
        started=failure.started,
        why=advice.why,
        next_step=advice.next_step,
        reason=advice.reason,
        branch=failure.branch,
        pull=failure.pull,
        url=failure.url if failure.url.startswith(("https://", "http://")) else "",
        case=case and _case_row(case.replace(reason="")),
    )


def _recurrences(counted: Sequence[Counted]) -> list[Recurrence]:
    """The errors seen last. Each has its most pressing failure as an example."""
    groups: dict[str, list[Counted]] = defaultdict(list)
    for each in counted:
        groups[next(iter(each.failure.signals), each.failure.error)].append(each)
    recurrences = []
    for fingerprint, group in list(groups.items())[:RECURRENCES]:
        days: dict[date, tuple[int, int]] = {}
        for each in group:
            number, seconds = days.get(each.day, (0, 0))
            days[each.day] = number + 1, seconds + each.failure.seconds_lost
        example = max(group, key=lambda each: urgency(each.outcome))
        recurrences.append(Recurrence(fingerprint=fingerprint, example=_failure_row(example), days=days))
    return recurrences
