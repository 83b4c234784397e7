"""The periodic look at everything, which repairs whatever a lost event or a lost job left undone."""

from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice, takewhile

from bot.drivers.app import notes, routing
from bot.drivers.app.cases import branch
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, Services, now
from bot.drivers.app.subject import is_evos, key_of
from bot.features import holds
from bot.features.cycle import app as cycle
from bot.github import Forbidden, Gone, NotFound
from bot.kernel import commands
from bot.queue import Job, Priority

RECENT = timedelta(days=3)
"""As far back as GitHub can send a delivery again."""
OVERLAP = timedelta(minutes=10)
MOST = 30


def tick(services: Services) -> None:
    started, last = now(), services.cache.get("resent")
    for installation in services.app.installations():
        if not installation.suspended:
            services.jobs.put(Job("round", installation.id, 0))
    services.app.resend_missed(datetime.fromisoformat(last) - OVERLAP if last else None)
    services.cache.set("resent", started.isoformat(), 3 * DAY)


def each_repository(services: Services, installation: int, kind: str) -> None:
    with suppress(Forbidden, NotFound):
        for info in services.app.repositories(installation):
            if not info.archived:
                services.jobs.put(Job(kind, installation, info.id))


def sweep(ctx: Context) -> None:
    """Queues a job for each thing that may need a step, so that none of them blocks another."""
    limit = ctx.repo.rate_limit
    if not ctx.tip or (limit and limit.remaining < limit.limit / 5):
        return
    if not routing.is_settled(ctx, key_of(ctx.info.default_branch), ctx.tip):
        ctx.enqueue("branch", Priority.RED_DEFAULT_BRANCH, name=ctx.info.default_branch, routine=False)
    for case in branch.open_cases(ctx):
        ctx.enqueue("subject", Priority.RED_PULL_REQUEST, key=case.subject)
    last = ctx.cache.get(ctx.key("swept"))
    started, since = now(), datetime.fromisoformat(last) - OVERLAP if last else now() - RECENT
    _pulls(ctx)
    with suppress(Gone):  # The repository has no issues.
        _comments(ctx, since)
        _issues(ctx, since)
    if last is None or ctx.cache.get(ctx.key(notes.TROUBLE)):
        notes.mended(ctx, notes.TROUBLE)
    ctx.cache.set(ctx.key("swept"), started.isoformat(), 3 * DAY)
    if cycle.is_due(ctx):
        ctx.enqueue("cycle", Priority.CYCLE)
    holds.look_soon(ctx)
    ctx.enqueue("housekeeping", Priority.BACKGROUND)


def _pulls(ctx: Context) -> None:
    recent = takewhile(lambda pull: now() - pull.updated_at < RECENT, ctx.repo.pulls.find("all"))
    for pull in islice(recent, 100):
        if not pull.open:
            key = ctx.key(f"swept:{pull.number}:{pull.closed_at}")
            if (pull.merged or pull.author.login == ctx.login) and ctx.cache.add(key, True, 3 * DAY):
                ctx.enqueue("pull", Priority.BACKGROUND, number=pull.number)
        elif not (pull.draft or is_evos(pull.head_ref)):
            key = f"fork-{pull.number}" if pull.from_fork else key_of(pull.head_ref)
            if not routing.is_settled(ctx, key, pull.head_sha):
                ctx.enqueue("subject", Priority.RED_PULL_REQUEST, key=key)


def _comments(ctx: Context, since: datetime) -> None:
    comments = list(islice(ctx.repo.comments.since(since), 500))
    answered = {name for c in comments if c.author.login == ctx.login for name in notes.names(c.body)}
    for comment in comments:
        new = comment.created_at >= since and f"answer-{comment.id}" not in answered
        if new and not comment.author.is_bot and commands.parse(comment.body):
            ctx.enqueue("comment", Priority.COMMAND, comment=comment.id)


def _issues(ctx: Context, since: datetime) -> None:
    labelled = takewhile(
        lambda issue: issue.updated_at >= since, ctx.repo.issues.find(label=ctx.config.label)
    )
    for issue in islice(labelled, MOST):
        ctx.enqueue("issue", Priority.ISSUE, number=issue.number)
