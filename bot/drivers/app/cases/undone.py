"""Keeps Evo out of fights. A fix that someone has taken back is no success, and is not made again."""

from collections.abc import Iterator
from datetime import timedelta

from bot.drivers.app.cases import closing, report
from bot.drivers.app.context import Context
from bot.drivers.app.failures import Red
from bot.drivers.app.services import now
from bot.drivers.app.subject import Subject
from bot.drivers.app.view import RepoView
from bot.kernel.change import Change, Tree
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.survival import survives

REMEMBERED = timedelta(days=30)


def record(ctx: Context, subject: Subject, red: Red) -> None:
    """Mark each earlier fix of this branch whose error is back, and whose lines are as they were."""
    for case, fix in _fixes(ctx, subject, "merged", "applied"):
        if red.fingerprints & set(case.signals) and _is_gone(fix, ctx.clone.tree(subject.sha)):
            reverted = case.replace(result="reverted", reason="someone undid it, and its error is back")
            if case.onto:
                report.tell(ctx, reverted)
            closing.save(ctx, reverted)
            ctx.services.metrics.count("cases", result="reverted")


def is_undone(ctx: RepoView, case: CaseRecord, sha: str) -> bool:
    """Whether, at that commit, the lines that the case changed in some file are as they were before it."""
    if not (ctx.clone.fetch_commit(case.commit) and ctx.clone.lookup(case.base)):
        return True  # A force push has taken its commit away.
    return _is_gone(ctx.clone.change(case.base, case.commit), ctx.clone.tree(sha))


def objection(ctx: RepoView, subject: Subject, change: Change) -> str | None:
    """Refuse a change that makes any edit of an undone fix again."""
    for case, fix in _fixes(ctx, subject, "reverted"):
        if _edits(fix) & _edits(change):
            return f"someone undid this fix after pull request {case.pull or case.thread}"
    return None


def _is_gone(fix: Change, tree: Tree) -> bool:
    parts = (Change((file,)) for file in fix)
    return any(survives(part.reversed(), tree) and not survives(part, tree) for part in parts)


def _fixes(ctx: RepoView, subject: Subject, *results: str) -> Iterator[tuple[CaseRecord, Change]]:
    for case in ctx.memory.cases_of(subject.key):
        is_relevant = (
            case.result in results and case.thread == subject.thread and now() - case.at < REMEMBERED
        )
        if is_relevant and ctx.clone.fetch_commit(case.commit) and ctx.clone.lookup(case.base):
            yield case, ctx.clone.change(case.base, case.commit)


def _edits(change: Change) -> set[tuple[str, str]]:
    """The lines that it removes from each file, or where it only adds, those that it adds."""
    return {(file.path, line) for file in change for line in file.removed or file.added if line.strip()}
