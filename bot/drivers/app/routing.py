"""Looks at a branch, a commit or a pull request, and makes whichever step is due there."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import islice

from bot import logs
from bot.drivers.app import genes
from bot.drivers.app import subject as subjects
from bot.drivers.app.cases import branch as case_branch
from bot.drivers.app.cases import closing, govern
from bot.drivers.app.cases.advance import advance
from bot.drivers.app.cases.govern import Held
from bot.drivers.app.context import Context
from bot.drivers.app.red_branch import repair
from bot.drivers.app.services import DAY, now
from bot.drivers.app.subject import Declined, Subject
from bot.git.store_backend import BRANCH as STORE
from bot.github import NotFound, Rejected, State
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.cases import CaseRecord
from bot.queue import Priority

log = logging.getLogger(__name__)

SLOWEST_START = timedelta(minutes=15)
"""A commit that no check has reported on for so long has no CI."""


def read_ahead(ctx: Context, name: str, routine: bool = False) -> None:
    """While git fetches, ask the API what `branch` is about to ask. The job keeps the answers."""
    if routine or subjects.is_evos(name) or not ctx.is_cloned:
        return
    with ctx.fetching():
        ctx.repo.pulls.latest()
        for run in ctx.ci.latest_runs(name)[:1]:
            ctx.ci.checks(run.sha, name)
        ctx.ci.latest_runs(ctx.info.default_branch)


def branch(ctx: Context, name: str, routine: bool = False) -> None:
    """A `routine` event, such as a first run that passed, matters only where Evo has something going."""
    if evos := case_branch.NAME.fullmatch(name):
        return subject(ctx, evos[2], only_the_fix=True)
    key, teaches = subjects.key_of(name), name in (ctx.info.default_branch, *ctx.config.learn_from)
    if teaches or not routine or ctx.memory.cases_of(key) or _is_followed(ctx, key):
        subject(ctx, key)
    if teaches and name in ctx.clone.heads:
        _learn_from_branch(ctx, name)
    return None


def commit(ctx: Context, sha: str) -> None:
    """A result has come that names no branch of ours: from CI other than Actions, or for a fork."""
    with suppress(NotFound, Rejected):  # GitHub has dropped the commit.
        ctx.ci.thorough(sha)
    names = [name for name, head in ctx.clone.heads.items() if head == sha]
    for name in names:
        branch(ctx, name)
    forks = (pull for pull in islice(ctx.repo.pulls.find(), 300) if pull.head_sha == sha and pull.from_fork)
    if not names and (found := next(forks, None)):
        subject(ctx, f"fork-{found.number}")


def pull(ctx: Context, number: int) -> None:
    found = ctx.repo.pulls.get(number)
    if found.author.login == ctx.login:
        with _noting(ctx, found.head_ref):
            closing.catch_up(ctx, found)
    if found.from_fork:
        subject(ctx, f"fork-{number}")
    elif found.open or _is_followed(ctx, subjects.key_of(found.head_ref)):
        branch(ctx, found.head_ref)
    if found.merged:
        _learned(ctx, [gene for feature in ctx.features for gene in feature.learn_from_pull(ctx, found)])


def pushed(ctx: Context) -> None:
    """The default branch has moved, and the configuration may have changed with it."""
    if ctx.info.full_name.lower().endswith("/.github"):
        ctx.cache.delete(f"organisation:{ctx.info.owner}")
        genes.forget_organisations(ctx)
    genes.report_faults(ctx)
    own = subjects.key_of(ctx.info.default_branch)
    for case in case_branch.open_cases(ctx):
        if case.subject == own or _has_lost_its_base(ctx, case):
            subject(ctx, case.subject)
    if ctx.tip and "revert" in ctx.clone.show(ctx.tip).message.lower():  # It may start no CI.
        _learn_from_branch(ctx, ctx.info.default_branch)


def subject(ctx: Context, key: str, *, only_the_fix: bool = False) -> None:
    """Advance the subject's case, or else see whether it needs one.

    With `only_the_fix`, the news is of Evo's own branch, so a subject that has a case is not read again.
    """
    cases = [case for case in case_branch.open_cases(ctx) if case.subject == key]
    for case in cases:
        logs.bind(case=case.id)
        with _noting(ctx, key):
            advance(ctx, case)
    is_free = not (cases and case_branch.case_of(ctx, key))
    if only_the_fix and not is_free:
        return
    found = subjects.find(ctx, key) if key.startswith(("fix-", "fork-")) else None
    if is_free and found is None:
        govern.leave(ctx, key)
    elif is_free and found and all(case.base != found.sha for case in cases):
        _inspect(ctx, found)
    for feature in ctx.features:
        feature.subject_seen(ctx, key, found)


def is_settled(ctx: Context, key: str, sha: str) -> bool:
    """Whether the last look at this commit still holds: it was green, or Evo has learned nothing since."""
    return ctx.cache.get(ctx.key(f"seen:{key}")) in ([sha, "green"], [sha, ctx.heads.get(STORE)])


def _has_lost_its_base(ctx: Context, case: CaseRecord) -> bool:
    """Whether the default branch was rewritten under the work for an issue, a cycle or a hold."""
    is_on_default = not case.subject.startswith(("fix-", "fork-"))
    return bool(is_on_default and ctx.tip and not ctx.clone.is_ancestor(case.base, ctx.tip))


def _is_followed(ctx: Context, key: str) -> bool:
    return bool(case_branch.case_of(ctx, key)) or any(feature.watches(ctx, key) for feature in ctx.features)


def _inspect(ctx: Context, found: Subject) -> None:
    checks, settled = found.checks(ctx), True
    logs.bind(case=f"{found.key}-{found.sha[:7]}")
    if ctx.config.mode != "observe":
        with _noting(ctx, found.key):
            try:
                repair(ctx, found, checks)
            except Declined:
                govern.leave(ctx, found.key)
                raise
            except Held:
                settled = False
                raise
    for feature in ctx.features:
        feature.checks_seen(ctx, found, checks)
    states = {*checks.states.values(), *(run.state for run in checks.runs)}
    changed = found.pull.updated_at if found.pull else ctx.clone.show(found.sha).time
    silent = not states and now() - changed > SLOWEST_START
    if settled and (silent or (states and State.PENDING not in states)):
        stamp = ctx.clone.heads.get(STORE) if checks.red else "green"
        ctx.cache.set(ctx.key(f"seen:{found.key}"), [found.sha, stamp], DAY if checks.red else 7 * DAY)


@contextmanager
def _noting(ctx: Context, key: str) -> Iterator[None]:
    """Evo keeps quiet when it does nothing, and keeps the reason for `/evo why`."""
    try:
        yield
    except (Declined, Held) as decision:
        log.info("%s: %s", "held" if isinstance(decision, Held) else "declined", decision)
        ctx.cache.set(ctx.key(f"why:{key}"), str(decision), 7 * DAY)
    else:
        ctx.cache.delete(ctx.key(f"why:{key}"))


def _learn_from_branch(ctx: Context, name: str) -> None:
    _learned(ctx, [gene for feature in ctx.features for gene in feature.learn_from_branch(ctx, name)])


def _learned(ctx: Context, genes: Sequence[Gene]) -> None:
    """What is red already may have been waiting for these."""
    if genes:
        ctx.enqueue("sweep", Priority.RED_PULL_REQUEST)
