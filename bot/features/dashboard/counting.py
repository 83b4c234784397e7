"""Counts every failure. Records wait in Redis, and join the next push to the store, or an hourly one."""

import logging
from collections.abc import Iterable
from contextlib import suppress

from bot.drivers.app import failures, routing
from bot.drivers.app.context import Context, Feature
from bot.drivers.app.services import DAY, now
from bot.drivers.app.subject import Subject
from bot.features.dashboard.sightings import follow
from bot.features.history.track import flakes_of
from bot.git import RefusedError
from bot.github import NotFound
from bot.github.checks import matches
from bot.kernel.memory.events import Failed
from bot.kernel.memory.failures import FailureRecord, short
from bot.kernel.memory.store import Draft
from bot.kernel.redact import redact
from bot.queue import Priority

log = logging.getLogger(__name__)

UNSAVED, KEPT_SECONDS = "failures", 30 * DAY
SWEEPS_PER_PUSH = 12
LONGEST_REASON = 1500


class Counting(Feature):
    def watches(self, ctx: Context, key: str) -> bool:
        return any(not each.ending for each in _of_subject(ctx, key))

    def subject_seen(self, ctx: Context, key: str, subject: Subject | None) -> None:
        known = _of_subject(ctx, key)
        if subject:
            _keep(ctx, known, (_explained(ctx, subject, each) for each in _follow(ctx, known, subject)))
        else:
            _keep(ctx, known, _closed(ctx, known))

    def writing(self, ctx: Context, draft: Draft) -> None:
        _record(ctx, draft)


def every_failure(ctx: Context) -> list[FailureRecord]:
    return list({**ctx.memory.failures, **_unsaved(ctx)}.values())


def swept(ctx: Context) -> None:
    """Look again at the failures whose end no event has reported, and save the records if that is due."""
    red = [each for each in every_failure(ctx) if not each.ending]
    pulls = {pull.number: pull.head_sha for pull in ctx.repo.pulls.find()} if any(f.pull for f in red) else {}
    for each in red:
        head = pulls.get(each.pull) if each.pull else ctx.heads.get(each.branch)
        if not head or (short(head) not in each.commits and not routing.is_settled(ctx, each.subject, head)):
            ctx.enqueue("subject", Priority.BACKGROUND, key=each.subject)
    _save(ctx)


def _save(ctx: Context) -> None:
    for name, record in _unsaved(ctx).items():
        if ctx.memory.failures.get(name) == record:
            ctx.cache.delete_field(ctx.key(UNSAVED), name)
    if not _unsaved(ctx):
        return
    interval = SWEEPS_PER_PUSH * ctx.settings.evo_sweep_seconds
    if not ctx.cache.add(ctx.key("counted"), True, interval):
        ctx.enqueue("sweep", Priority.BACKGROUND, interval)
        return
    try:
        ctx.write("Count failures", lambda draft: _record(ctx, draft))
    except RefusedError as error:  # Counts alone are no reason to open an issue.
        log.warning("the count of failures is not saved: %s", error)


def _record(ctx: Context, draft: Draft) -> None:
    stored = draft.memory.failures
    draft.record(*(Failed(failure=each) for each in _unsaved(ctx).values() if stored.get(each.id) != each))


def _follow(ctx: Context, known: list[FailureRecord], subject: Subject) -> list[FailureRecord]:
    checks = subject.checks(ctx)
    red = dict.fromkeys((*failures.settled_red(checks), *(each.check for each in flakes_of(checks))))
    return follow(known, subject, checks, failures.read(ctx, red).failures, now())


def _explained(ctx: Context, subject: Subject, record: FailureRecord) -> FailureRecord:
    """Evo's last reason is about the head, so it is no reason for a failure that the head has not shown."""
    if record.ending:
        return record
    if short(subject.sha) not in record.commits:
        return record.replace(ending="closed", ended=now()) if _is_retired(ctx, subject, record) else record
    reason = ctx.cache.get(ctx.key(f"why:{subject.key}"), "")
    return record.replace(reason=redact(reason, ctx.secrets)[:LONGEST_REASON])


def _is_retired(ctx: Context, subject: Subject, record: FailureRecord) -> bool:
    """Whether its checks will never report again. A pull request may run workflows that only its base has."""
    ignored = ctx.config.ignore_checks
    if all(matches((name, name.partition(" / ")[2]), ignored) for name in record.checks):
        return True
    files = [f".github/workflows/{name}.{ending}" for name in record.workflows for ending in ("yml", "yaml")]
    return (
        bool(files) and not subject.pull and all(ctx.clone.read(subject.sha, file) is None for file in files)
    )


def _closed(ctx: Context, known: list[FailureRecord]) -> list[FailureRecord]:
    """A pull request may have turned green and been merged since the last look."""
    records = [each for each in known if not each.ending]
    if last := next((each for each in records if each.pull), None):
        with suppress(NotFound):
            pull = ctx.repo.pulls.get(last.pull or 0)
            subject = Subject(
                last.subject, pull.head_sha, last.branch, pull.base_ref, Priority.BACKGROUND, pull
            )
            records = _follow(ctx, known, subject)
    return [each if each.ending else each.replace(ending="closed", ended=now()) for each in records]


def _keep(ctx: Context, known: list[FailureRecord], records: Iterable[FailureRecord]) -> None:
    if changed := {each.id: each.model_dump(mode="json") for each in records if each not in known}:
        ctx.cache.set_fields(ctx.key(UNSAVED), changed, KEPT_SECONDS)
        if ctx.settings.evo_admin_token:
            ctx.enqueue("overview", Priority.BACKGROUND, 1)


def _of_subject(ctx: Context, key: str) -> list[FailureRecord]:
    stored = {each.id: each for each in ctx.memory.failures.starting(f"{key} ")}
    return [each for each in (stored | _unsaved(ctx)).values() if each.subject == key]


def _unsaved(ctx: Context) -> dict[str, FailureRecord]:
    fields = ctx.cache.fields(ctx.key(UNSAVED))
    return {name: FailureRecord.model_validate(record) for name, record in fields.items()}
