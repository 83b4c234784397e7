"""Downloads the fixes that Evo's step in a failed job has uploaded."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice

from bot.drivers.app.view import RepoView
from bot.git import ConflictError, TooLargeError
from bot.github import Check, GitHubError, RateLimited, Unavailable
from bot.kernel.redact import redact
from bot.kernel.upload import PATCH, PREFIX, TITLE, Upload

MOST_UPLOADS = 5
OWN_CODE = ("push", "pull_request", "schedule", "workflow_dispatch")
"""Events whose runs check out the commit that they are listed under. Others may run a stranger's code."""


def uploads_for(ctx: RepoView, checks: Iterable[Check], sha: str) -> Callable[[], list[Upload | str]]:
    """The uploads of these red checks as changes to `sha`. GitHub is asked only if the engine needs them."""
    runs = {check.run.id: check.name for check in checks if check.run and check.run.event in OWN_CODE}

    @cache
    def download() -> list[Upload | str]:
        listed = ((run, name) for run in runs for name in ctx.repo.actions.artifact_names(run))
        ours = islice(((run, name) for run, name in listed if name.startswith(PREFIX)), MOST_UPLOADS)
        return [_read(ctx, run, name, runs[run], sha) for run, name in ours]

    return download


def _read(ctx: RepoView, run: int, name: str, check: str, sha: str) -> Upload | str:
    try:
        files = ctx.repo.actions.artifact(run, name) or {}
        change = ctx.clone.patched(sha, files.get(PATCH, b""))
    except (RateLimited, Unavailable):
        raise
    except (GitHubError, ConflictError, TooLargeError) as error:
        return f"the fix that {check} uploaded is of no use: {error}"
    return Upload(change, redact(files.get(TITLE, b"")[:1000].decode(errors="replace"), ctx.secrets), check)
