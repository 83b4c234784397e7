"""Finds the last green run of a red check, and says what has changed since."""

from collections.abc import Iterator, Mapping
from itertools import islice

from pydantic import TypeAdapter

from bot.drivers.app.services import DAY
from bot.drivers.app.view import RepoView
from bot.github import Check, Run, State
from bot.github.actions import PAGE
from bot.kernel.signals import read_versions
from bot.kernel.signals.failure import Failure, Versioned
from bot.kernel.since_green import GreenRun, SinceGreen, compare

MOST_COMMITS = 5
_Found = tuple[str, tuple[Versioned, ...]] | None
_GREEN = TypeAdapter[_Found](_Found)


def since_green(ctx: RepoView, failures: Mapping[Check, Failure]) -> SinceGreen | None:
    """Compare the first red job that a patch may fix. `None` if it has no green run with a log."""
    for check, failure in failures.items():
        if check.run and not failure.unfixable:
            return _compared(ctx, check, check.run, failure)
    return None


def _compared(ctx: RepoView, check: Check, run: Run, failure: Failure) -> SinceGreen | None:
    key = ctx.key(f"last-green:{check.id}")
    if (kept := ctx.cache.get(key)) is None:
        kept = [_GREEN.dump_python(_last_green(ctx, check, run), mode="json")]
        ctx.cache.set(key, kept, 30 * DAY)
    if not (found := _GREEN.validate_python(kept[0])):
        return None
    sha, versions = found
    if not (ctx.clone.fetch_commit(sha) and ctx.clone.fetch_commit(run.sha)):
        return None
    green = GreenRun(sha, ctx.clone.tree(sha), versions)
    return compare(failure, ctx.clone.tree(run.sha), green, ctx.clone.changed(sha, run.sha))


def _last_green(ctx: RepoView, check: Check, red: Run) -> _Found:
    """The commit of that run, and its versions. A job may pass in a run that another job failed."""
    runs = list(_earlier(ctx, red))
    nearest = [*runs[: MOST_COMMITS - 1], *islice((run for run in runs if run.state is State.GREEN), 1)]
    for sha, branch in dict.fromkeys((run.sha, run.branch) for run in nearest):
        checks, ids = ctx.ci.checks(sha, branch), {run.id for run in runs}
        jobs = (job for job in (*checks.current, *checks.earlier) if job.name == check.name)
        if green := [job for job in jobs if job.state is State.GREEN and job.run_id in ids]:
            log = ctx.repo.actions.log(max(green, key=lambda job: job.id))
            return (sha, read_versions(log, secrets=(*ctx.secrets, ctx.repo.token))) if log else None
    return None


def _earlier(ctx: RepoView, red: Run) -> Iterator[Run]:
    """This workflow's runs up to the red one, newest first: on its branch, and then on the default branch."""
    names = (f"{red.workflow}.{suffix}" for suffix in ("yml", "yaml"))
    file = next((name for name in names if ctx.clone.read(red.sha, f".github/workflows/{name}")), None)
    places = [(red.branch, red.head_repository), (ctx.info.default_branch, ctx.info.id)]
    for branch, repository in dict.fromkeys(places) if file else ():
        page = ctx.ci.latest_runs(branch)
        runs = [run for run in page if run.workflow == red.workflow]
        if len(page) == PAGE and not any(run.state is State.GREEN and run.id <= red.id for run in runs):
            runs = list(
                islice(ctx.repo.actions.runs(workflow=file, branch=branch, until=red.created_at), PAGE)
            )
        yield from (run for run in runs if run.id <= red.id and run.head_repository == repository)
