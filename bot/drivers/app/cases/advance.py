"""The next step of an open case, whatever has happened to it since the last one."""

from datetime import timedelta

from bot.drivers.app import failures, notes
from bot.drivers.app.cases import branch, closing, direct, pull_request, report
from bot.drivers.app.cases.attempt import attempt
from bot.drivers.app.cases.validate import validate
from bot.drivers.app.cases.verdicts import LONGEST_WAIT
from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.drivers.app.subject import Subject, subject_of
from bot.github import Pull, Review, State
from bot.kernel.memory.assets import Result
from bot.kernel.memory.cases import CaseRecord, Work
from bot.kernel.memory.progress import Progress
from bot.kernel.redact import redact

SHELF_LIFE = timedelta(days=30)


def advance(ctx: Context, case: CaseRecord) -> None:
    if case.onto:
        return _advance_direct(ctx, case)
    pull, head = closing.pull_of(ctx, case), ctx.clone.heads.get(case.branch)
    if pull:
        case = case.replace(pull=pull.number, opened=pull.created_at)
    if pull and not pull.open and (not case.ended or case.result == "handed_over"):
        return closing.closed(ctx, case, pull)
    if case.result == "handed_over" and _is_outlived(ctx, case):
        return closing.end(ctx, case, "superseded", "Evo no longer waits for it")
    if case.ended:
        return closing.clear(ctx, case, pull)
    if head and not branch.is_ours(ctx, head):
        return closing.end(ctx, case, "handed_over", "a person pushed to its branch, so it is theirs now")
    if (subject := subject_of(ctx, case)) is None:
        return closing.end(ctx, case, "superseded", "what it was for is closed")
    case = case.replace(thread=subject.thread)
    if now() - case.at > SHELF_LIFE:
        return closing.end(ctx, case, "expired", f"nothing came of it in {SHELF_LIFE.days} days")
    if pull and head and (meddling := _probe_tampering(ctx, subject, pull, head)):
        return closing.end(
            ctx, case, "unverified", f"{meddling} while it was only a probe with unreviewed commits"
        )
    # Merging it would bring dropped commits back. A fork has no target: Evo builds no branch on one.
    if subject.target and not ctx.clone.is_ancestor(case.base, subject.sha):
        reason = f"the commit that it was built on is no longer on {subject.target}"
        if not subject.is_repair or (pull and not pull_request.withhold(ctx, subject, case, pull)):
            return closing.end(ctx, case, "superseded", reason)
        if case.result == "ready":
            case = closing.save(ctx, case.replace(result="open", reason=reason))
            report.tell(ctx, case)
    if subject.is_repair and not _still_stands(ctx, subject, case, head):
        return None
    return _step(ctx, subject, case, pull, head)


def revise(ctx: Context, subject: Subject, case: CaseRecord, wish: str, review: int = 0) -> None:
    """A writer wants the fix changed. Work that has passed stays, and the revision goes on top."""
    hint, review = redact(wish, ctx.secrets), review or case.request.review
    request = case.request.replace(kind="fix", scheduled=False, hint=hint, review=review)
    case = case.replace(result="open", request=request)
    progress = case.progress.replace(pending=None)
    case = case.with_work(waits_for="step", attempts=0, progress=progress, shown=None, tool_run=None)
    attempt(ctx, subject, closing.save(ctx, case))


def approve(ctx: Context, subject: Subject, case: CaseRecord, digest: str) -> None:
    """A writer has read the diff that the case waits on."""
    case = case.replace(result="open", reason="", request=case.request.replace(approved=digest))
    case = closing.save(ctx, case.with_work(waits_for="step"))
    if not (case.thread or case.pull):
        notes.withdraw(ctx, case.subject, report.status(case))
    attempt(ctx, subject, case)


def _advance_direct(ctx: Context, case: CaseRecord) -> None:
    """The next step of a case whose rounds go straight onto its pull request's branch."""
    subject = subject_of(ctx, case)
    if subject is None:
        result: Result = "applied" if case.commit else "superseded"
        return closing.end(ctx, case, result, "the pull request was merged or closed first")
    if case.work.waits_for == "push":
        case = direct.resume(ctx, subject, case)
    if not case.onto:
        return advance(ctx, closing.save(ctx, case))
    if direct.is_overtaken(ctx, subject, case):
        return direct.overtaken(ctx, subject, case)
    if case.work.waits_for == "checks":
        return validate(ctx, subject, case, None, case.commit)
    return attempt(ctx, subject, case, after="CI is still red")


def _step(ctx: Context, subject: Subject, case: CaseRecord, pull: Pull | None, head: str | None) -> None:
    if head is None and (case.progress.kept or case.parent_sha != case.base):
        attempt(ctx, subject, _afresh(case, case.base))
    elif case.awaits_approval:
        return
    elif case.work.waits_for != "checks":
        attempt(ctx, subject, case)
    elif head is None or not branch.holds_last_round(ctx, case):
        tried = [each for each in case.progress.tried if each != case.patch]
        attempt(ctx, subject, case.with_work(progress=case.progress.replace(pending=None, tried=tried)))
    elif pull is None:
        pull_request.publish(ctx, subject, case)
    elif case.result == "open":
        validate(ctx, subject, case, pull, head)
    elif review := _requested_changes(ctx, case, pull):
        remarks = [
            f"{c.path}:{c.line}: {c.body}"
            for c in ctx.repo.pulls.review_comments(pull.number)
            if c.review == review.id
        ]
        revise(ctx, subject, case, "\n".join([review.body, *remarks]), review.id)


def _afresh(case: CaseRecord, base: str) -> CaseRecord:
    """The case, to be built again on this commit. Only the fixes that have failed stay ruled out."""
    sound = {each.patch for each in case.rounds}
    tried = tuple(patch for patch in case.progress.patches if patch not in sound)
    work = Work(progress=Progress(tried=tried, blamed=case.progress.blamed), attempts=case.work.attempts)
    return case.replace(base=base, work=work.replace(seal=case.work.seal, seen_on=case.work.seen_on))


def _still_stands(ctx: Context, subject: Subject, case: CaseRecord, head: str | None) -> bool:
    """Ends a case whose failure has gone, and builds it again on a subject that has moved."""
    moved = subject.sha != case.base
    if moved and head and ctx.clone.is_ancestor(head, subject.sha):
        closing.end(ctx, case, "merged" if case.green else "superseded", "its commit is on the branch")
        return False
    checks = subject.checks(ctx)
    if closing.is_fixed(ctx, subject, case):
        closing.end(ctx, case, "superseded", "the failure was fixed elsewhere")
        return False
    if not moved or (head and _is_unaffected(ctx, subject, case, head)):
        return True
    red = failures.read(ctx, failures.settled_red(checks))
    if red.showing(case.signals):
        attempt(ctx, subject, _afresh(case, subject.sha), after="the branch has moved")
    elif (
        case.work.seen_on
        or _is_over(checks.states)
        or now() - ctx.clone.show(subject.sha).time > LONGEST_WAIT
    ):
        closing.end(ctx, case, "superseded", "CI no longer shows the failure that it fixes")
    return False


def _is_outlived(ctx: Context, case: CaseRecord) -> bool:
    subject = subject_of(ctx, case)
    if subject is None or now() - case.at > SHELF_LIFE:
        return True
    return closing.is_fixed(ctx, subject, case)


def _is_over(states: dict[str, State]) -> bool:
    return bool(states) and not {State.PENDING, State.WAITING} & set(states.values())


def _is_unaffected(ctx: Context, subject: Subject, case: CaseRecord, head: str) -> bool:
    """A default branch moves all day, and its pull requests merge all the same unless their files changed."""
    if not (subject.is_default_branch and ctx.clone.is_ancestor(case.base, subject.sha)):
        return False
    return not set(ctx.clone.changed(case.base, head)) & set(ctx.clone.changed(case.base, subject.sha))


def _probe_tampering(ctx: Context, subject: Subject, pull: Pull, head: str) -> str | None:
    if not subject.probed or pull.base_ref == subject.target:
        return None
    if not pull.draft:
        return "someone marked it ready"
    reviews = ctx.repo.pulls.reviews(pull.number)
    return "someone approved it" if any(r.state == "approved" and r.commit == head for r in reviews) else None


def _requested_changes(ctx: Context, case: CaseRecord, pull: Pull) -> Review | None:
    reviews = (r for r in ctx.repo.pulls.reviews(pull.number) if r.state == "changes_requested")
    new = (r for r in reviews if r.id > case.request.review and not r.author.is_bot)
    return next((review for review in new if ctx.repo.may_write(review.author.login)), None)
