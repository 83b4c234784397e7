"""One look at a whole repository, which finds whatever a lost event or a lost job left undone."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice, takewhile

from bot.drivers.app import notes, routing
from bot.drivers.app.cases import branch
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.drivers.app.subject import is_evos, key_of
from bot.features import holds, housekeeping
from bot.features.cycle import app as cycle
from bot.github import Gone
from bot.jobs import rounds
from bot.jobs.webhook_jobs import Hint
from bot.kernel import commands
from bot.queue import Priority

RECENT = timedelta(days=3)
"""As far back as GitHub can send a delivery again."""
OVERLAP = timedelta(minutes=10)
MOST_ISSUES = 30


def sweep(ctx: Context) -> None:
    """Queue a job for each thing that may need a step, so that none of them blocks another."""
    limit = ctx.repo.rate_limit
    if limit and limit.remaining < limit.limit / 5:
        return
    if not ctx.tip:
        rounds.rest(ctx)
        return
    last = ctx.cache.get(ctx.key("swept"))
    started, since = now(), datetime.fromisoformat(last) - OVERLAP if last else now() - RECENT
    unfinished = ctx.config.cycle.enabled
    for kind, priority, args in _work(ctx, ctx.tip, since):
        ctx.enqueue(kind, priority, **args)
        unfinished = True
    if last is None or ctx.cache.get(ctx.key(notes.TROUBLE)):
        notes.mended(ctx, notes.TROUBLE)
    ctx.cache.set(ctx.key("swept"), started.isoformat(), 3 * DAY)
    holds.look_soon(ctx)
    if housekeeping.is_due(ctx):
        ctx.enqueue("housekeeping", Priority.BACKGROUND)
    if not unfinished:
        rounds.rest(ctx)


def _work(ctx: Context, tip: str, since: datetime) -> Iterator[Hint]:
    if not _is_quiet(ctx, tip):
        yield "branch", Priority.RED_DEFAULT_BRANCH, {"name": ctx.info.default_branch, "routine": False}
    for case in branch.open_cases(ctx):
        yield "subject", Priority.RED_PULL_REQUEST, {"key": case.subject}
    yield from _pulls(ctx)
    with suppress(Gone):  # The repository has no issues.
        yield from _comments(ctx, since)
        yield from _issues(ctx, since)
    if cycle.is_due(ctx):
        yield "cycle", Priority.CYCLE, {}


def _is_quiet(ctx: Context, tip: str) -> bool:
    """Whether the default branch needs no look. One that has long been left alone is not worth a clone."""
    if routing.is_settled(ctx, key_of(ctx.info.default_branch), tip):
        return True
    dormant = ctx.info.pushed_at and now() - ctx.info.pushed_at > RECENT
    if dormant and ctx.cache.get(ctx.key("dormant")) != tip and ctx.ci.checks(tip).red:
        return False
    if dormant:
        ctx.cache.set(ctx.key("dormant"), tip, 3 * DAY)
    return bool(dormant)


def _pulls(ctx: Context) -> Iterator[Hint]:
    recent = takewhile(lambda pull: now() - pull.updated_at < RECENT, ctx.repo.pulls.find("all"))
    for pull in islice(recent, 100):
        if not pull.open:
            key = ctx.key(f"swept:{pull.number}:{pull.closed_at}")
            if (pull.merged or pull.author.login == ctx.login) and not ctx.cache.get(key):
                yield "pull", Priority.BACKGROUND, {"number": pull.number}
                ctx.cache.set(key, True, 3 * DAY)
        elif not (pull.draft or is_evos(pull.head_ref)):
            key = f"fork-{pull.number}" if pull.from_fork else key_of(pull.head_ref)
            if not routing.is_settled(ctx, key, pull.head_sha):
                yield "subject", Priority.RED_PULL_REQUEST, {"key": key}


def _comments(ctx: Context, since: datetime) -> Iterator[Hint]:
    comments = list(islice(ctx.repo.comments.since(since), 500))
    answered = {name for c in comments if c.author.login == ctx.login for name in notes.names(c.body)}
    for comment in comments:
        new = comment.created_at >= since and f"answer-{comment.id}" not in answered
        if new and not comment.author.is_bot and commands.parse(comment.body):
            yield "comment", Priority.COMMAND, {"comment": comment.id}


def _issues(ctx: Context, since: datetime) -> Iterator[Hint]:
    labelled = takewhile(
        lambda issue: issue.updated_at >= since, ctx.repo.issues.find(label=ctx.config.label)
    )
    for issue in islice(labelled, MOST_ISSUES):
        yield "issue", Priority.ISSUE, {"number": issue.number}
