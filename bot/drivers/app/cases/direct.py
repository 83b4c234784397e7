"""`auto_apply`: a case whose rounds go straight onto the pull request's branch, where its own CI judges them.

The branch is its author's, so Evo only adds commits, even to take back a round that did not help.
"""

from contextlib import suppress

from bot.drivers.app.cases import branch, closing, govern, report, undone
from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.drivers.app.subject import Subject
from bot.drivers.app.view import RepoView
from bot.git import LeaseLostError, RefusedError
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.repair import Mutation


def is_wanted(ctx: RepoView, subject: Subject, case: CaseRecord) -> bool:
    """Whether the case may push to its subject's branch, given a fix from the right source."""
    config = ctx.config
    return (
        bool(config.auto_apply)
        and config.mode == "pull_request"
        and subject.pull is not None
        and not subject.barred(ctx)
        and subject.target not in (ctx.info.default_branch, *config.learn_from)
        and case.branch not in ctx.clone.heads
        and case.request.kind != "fix"
        and not _has_gone_wrong(ctx, subject)
    )


def takes(ctx: RepoView, subject: Subject, case: CaseRecord, mutation: Mutation, parent: str) -> bool:
    """Whether this mutation, made on `parent`, goes straight onto the branch."""
    is_named = mutation.source in ctx.config.auto_apply and not mutation.quarantined
    return is_named and parent == subject.sha and is_wanted(ctx, subject, case)


def push(ctx: Context, subject: Subject, case: CaseRecord, mutation: Mutation) -> None:
    """Fast-forward the branch by one commit. It is recorded first, so that no commit lacks a case."""
    case = case.with_work(seal=branch.seal(ctx, case, subject.sha, mutation.change), waits_for="push")
    sha = ctx.clone.commit(subject.sha, mutation.change, branch.message(ctx, case, mutation), ctx.author)
    closing.save(ctx, case)
    if not ctx.clone.push_fix(subject.target, sha, subject.sha, subject.branches):
        case = case.with_work(unsigned=True)
    govern.count(ctx, case)
    _pushed(ctx, subject, case, ctx.clone.heads[subject.target])


def resume(ctx: Context, subject: Subject, case: CaseRecord) -> CaseRecord:
    """Return the case as it stands after a push that was cut short, whether or not the commit arrived."""
    for commit in ctx.clone.log(subject.sha, limit=branch.COMMITS_READ):
        if commit.trailers.get(branch.TRAILER) == f"{case.id} {case.work.seal}":
            return _pushed(ctx, subject, case, commit.sha)
    tried = [each for each in case.progress.tried if each != case.patch]
    case = case.with_work(waits_for="step", progress=case.progress.replace(pending=None, tried=tried))
    return case if case.rounds else case.replace(onto="")


def is_overtaken(ctx: RepoView, subject: Subject, case: CaseRecord) -> bool:
    """Whether someone else has moved the branch. A job that was cut short may have taken a round back."""
    is_above = ctx.clone.show(subject.sha).parents == (case.commit,)
    return subject.sha != case.commit and not (is_above and branch.is_ours(ctx, subject.sha))


def overtaken(ctx: Context, subject: Subject, case: CaseRecord) -> None:
    """End a case whose branch someone has pushed to before CI had judged it."""
    if undone.is_undone(ctx, case, subject.sha):
        closing.end(ctx, case, "reverted", "someone undid it")
    else:
        closing.end(ctx, case, "applied", "the branch moved on before CI had judged it")


def passed(ctx: Context, case: CaseRecord) -> None:
    closing.end(ctx, case.replace(green=now()), "applied", "")


def stop(ctx: Context, subject: Subject, case: CaseRecord, reason: str) -> None:
    """End a case that has no step left. Rounds that fixed their errors stay. Others are taken back."""
    if case.progress.pending:  # CI has shown nothing against it.
        return closing.end(ctx, case, "applied", reason)
    progress = case.progress.settled()
    sound = case.with_work(progress=progress)
    top = branch.kept_commits(ctx, sound)[-1]
    if top != case.commit:
        if not _take_back(ctx, subject, case, top, reason):
            return closing.end(ctx, case, "applied", f"{reason}, and Evo could not take it back")
        # A round that only lacked a later one may still be part of a pull request.
        spared = {each.patch for each in case.progress.kept}
        progress = progress.replace(tried=[each for each in progress.tried if each not in spared])
        sound = case.with_work(progress=progress, taken_back=ctx.clone.heads[subject.target])
    if not sound.rounds:
        return closing.end(ctx, sound, "withdrawn", reason)
    sound = sound.offering(progress).replace(commit=top)
    if progress.kept:
        return closing.end(ctx, sound, "applied", reason)
    return passed(ctx, sound.replace(checks=sound.work.passed_checks))


def _pushed(ctx: Context, subject: Subject, case: CaseRecord, sha: str) -> CaseRecord:
    case = case.replace(commit=sha).with_work(waits_for="checks")
    report.tell(ctx, case)
    ctx.enqueue("subject", subject.priority, ctx.settings.evo_deadline_seconds, key=subject.key)
    return closing.save(ctx, case)


def _take_back(ctx: Context, subject: Subject, case: CaseRecord, top: str, reason: str) -> bool:
    """Add a commit that restores the files of `top`. Say whether it arrived."""
    if subject.sha != case.commit:
        return True  # An earlier run of this job did.
    if ctx.config.mode != "pull_request" or ctx.memory.paused:
        return False
    change = ctx.clone.change(case.commit, top)
    undoing = Mutation(
        change, "", "Take back an automatic fix that did not help", f"CI showed that {reason}."
    )
    sealed = case.with_work(seal=branch.seal(ctx, case, case.commit, change))
    sha = ctx.clone.commit(case.commit, change, branch.message(ctx, sealed, undoing), ctx.author)
    with suppress(LeaseLostError, RefusedError):
        ctx.clone.push_fix(subject.target, sha, case.commit, subject.branches)
        return True
    return False


def _has_gone_wrong(ctx: RepoView, subject: Subject) -> bool:
    """Whether a fix on this pull request's branch has been undone, by a person or by Evo."""
    return any(
        case.result == "reverted"
        or case.work.taken_back
        or (case.result == "applied" and undone.is_undone(ctx, case, subject.sha))
        for case in ctx.memory.cases_of(subject.key)
        if case.thread == subject.thread
    )
