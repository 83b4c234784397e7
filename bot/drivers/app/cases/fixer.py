"""Runs a tool on the repository's own runners, through the fixer workflow. Evo sends only a name."""

import json
from datetime import timedelta

from bot.drivers.app.cases import closing, govern
from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.drivers.app.subject import Subject
from bot.drivers.app.view import RepoView
from bot.git import ConflictError, TooLargeError
from bot.github import Run, State
from bot.kernel.memory.cases import CaseRecord, ToolRun
from bot.kernel.memory.log import json_hash
from bot.kernel.repair import Mutation, RunTool, Skipped
from bot.kernel.tools import TOOLS
from bot.tools import workflow

SKEW = timedelta(minutes=1)


def obstacle(ctx: RepoView, subject: Subject, tool: RunTool) -> str | None:
    """Why the workflow cannot run this tool. It runs the subject's code, so a fork's never gets there."""
    text = _workflow(ctx)
    if tool.name in ctx.config.fixers and text:
        reason = None if tool.name in ctx.own_config.fixers else workflow.gap(text) or _hidden(ctx)
    elif tool.name in ctx.config.fixers or tool.name in TOOLS:
        is_long = len(json.dumps(tool.arguments)) > workflow.MOST_CHARACTERS
        reason = workflow.gap(text) or ("the log names too many files" if is_long else None)
    else:
        reason = f"the repository declares no fixer {tool.name!r}"
    if reason:
        return reason
    return subject.barred(ctx) if ctx.repo.can("actions") else "the App lacks the permission actions: write"


def offer(ctx: RepoView) -> tuple[str, str] | None:
    """Why the built-in tools cannot run here, and a link that opens the workflow ready to commit."""
    gap = workflow.gap(_workflow(ctx))
    return (gap, workflow.link(ctx.info.url, ctx.info.default_branch)) if gap else None


def run(
    ctx: Context, subject: Subject, case: CaseRecord, tool: RunTool, sha: str, *, by_model: bool
) -> Mutation | Skipped | None:
    """Start the tool on a commit, or take its result. `None` means that the case waits for it.

    The case is saved as it was before the engine chose the tool, so each later look comes here again.
    """
    ticket = f"{case.id}.{json_hash([sha, tool.name, tool.folder, tool.arguments, case.cost.steps])[:10]}"
    started = case.work.tool_run
    if started is None or started.ticket != ticket:
        govern.admit(ctx, subject, case, (), by_model=by_model)
        started = ToolRun(name=tool.name, ticket=ticket, started=now(), by_model=by_model)
        closing.save(ctx, case.with_work(waits_for="tool", tool_run=started))
        ctx.enqueue("subject", subject.priority, 2 * SKEW.total_seconds(), key=subject.key)
        _dispatch(ctx, tool, sha, ticket)
        return None
    waited, found = now() - started.started, _find(ctx, started)
    if found and found.state not in (State.PENDING, State.WAITING):
        return _result(ctx, tool, sha, found)
    if waited.total_seconds() > ctx.settings.evo_deadline_seconds and not (found and found.queued):
        return Skipped(f"the fixer {tool.name} did not finish in time")
    if found is None and waited > SKEW:
        _dispatch(ctx, tool, sha, ticket)  # The first request was lost.
    return None


def _workflow(ctx: RepoView) -> str | None:
    return ctx.clone.read(ctx.tip, workflow.PATH) if ctx.tip else None


def _hidden(ctx: RepoView) -> str | None:
    """The workflow's token reads only its own repository and public ones."""
    if ctx.has_public_organisation_settings():
        return None
    return "only the organisation's private .github repository declares it, so declare it here too"


def _dispatch(ctx: Context, tool: RunTool, sha: str, ticket: str) -> None:
    inputs = {"fixer": tool.name, "commit": sha, "ticket": ticket}
    if tool.name not in ctx.config.fixers:
        inputs |= workflow.inputs(tool, ctx.clone.tree(sha))
    ctx.repo.actions.dispatch(workflow.FILE, ctx.info.default_branch, inputs)


def _find(ctx: RepoView, started: ToolRun) -> Run | None:
    runs = ctx.repo.actions.runs(
        workflow=workflow.FILE,
        event="workflow_dispatch",
        branch=ctx.info.default_branch,
        since=started.started - SKEW,
    )
    return next((each for each in runs if each.title.endswith(f" {started.ticket}")), None)


def _result(ctx: RepoView, tool: RunTool, sha: str, ended: Run) -> Mutation | Skipped:
    patch = (ctx.repo.actions.artifact(ended.id, workflow.ARTIFACT) or {}).get(workflow.PATCH, b"")
    if not patch.strip():
        return Skipped(
            f"the fixer {tool.name} {'changed nothing' if ended.state is State.GREEN else 'failed'}"
        )
    try:
        return tool.mutation(ctx.clone.patched(sha, patch))
    except (ConflictError, TooLargeError) as error:
        return Skipped(f"the diff from the fixer {tool.name} is of no use: {error}")
