"""The next step of an open case, whatever has happened to it since the last one."""

from datetime import timedelta

from bot.drivers.app import failures
from bot.drivers.app.cases import branch, closing, fixer, propose, report
from bot.drivers.app.cases.attempt import attempt, stop
from bot.drivers.app.cases.subject import Declined, Subject, subject_of
from bot.drivers.app.cases.validate import LONGEST_WAIT, validate
from bot.drivers.app.context import Context, now
from bot.github import Pull, Review, State
from bot.kernel.memory.assets import CaseRecord
from bot.kernel.redact import redact
from bot.queue import Priority

SHELF_LIFE = timedelta(days=30)


def advance(ctx: Context, case: CaseRecord) -> None:
    pull, head = closing.pull_of(ctx, case), ctx.clone.heads.get(case.branch)
    if pull:
        case = case.but(pull=pull.number, opened=pull.created_at)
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
    case = case.but(thread=subject.thread)
    if now() - case.at > SHELF_LIFE:
        return closing.end(ctx, case, "expired", f"nothing came of it in {SHELF_LIFE.days} days")
    if pull and head and (meddling := _probe_tampering(ctx, subject, pull, head)):
        return closing.end(
            ctx, case, "unverified", f"{meddling} while it was only a probe with unreviewed commits"
        )
    if subject.is_repair and not _still_stands(ctx, subject, case, head):
        return None
    return _step(ctx, subject, case, pull, head)


def revise(ctx: Context, subject: Subject, case: CaseRecord, wish: str, review: int = 0) -> None:
    """A writer wants the fix changed. Work that has passed stays, and the revision goes on top."""
    head = ctx.clone.heads.get(case.branch)
    case = case.but(
        asked="fix",
        owed=True,
        hint=redact(wish, ctx.secrets),
        review=review or case.review,
        floor=head if head and case.result == "ready" else case.floor,
        green=case.green if case.result == "ready" else None,
        result="open",
        attempts=0,
    )
    attempt(ctx, subject, closing.save(ctx, case), report.problem(ctx, subject, case))


def _step(ctx: Context, subject: Subject, case: CaseRecord, pull: Pull | None, head: str | None) -> None:
    if case.dispatched:
        _after_the_fixer(ctx, subject, case)
    elif case.owed or head is None:
        retried = case if head else case.but(patches=case.patches[:-1], attempts=0, source=None)
        attempt(ctx, subject, retried, report.problem(ctx, subject, case))
    elif pull is None:
        propose.open_pull(ctx, subject, case, report.problem(ctx, subject, case))
    elif case.result == "open":
        validate(ctx, subject, case, pull, head)
    elif review := _requested_changes(ctx, case, pull):
        remarks = [
            f"{c.path}:{c.line}: {c.body}"
            for c in ctx.repo.pulls.review_comments(pull.number)
            if c.review == review.id
        ]
        revise(ctx, subject, case, "\n".join([review.body, *remarks]), review.id)


def _after_the_fixer(ctx: Context, subject: Subject, case: CaseRecord) -> None:
    red = report.problem(ctx, subject, case)
    try:
        fixer.collect(ctx, subject, case, red)
    except Declined as declined:
        if case.steps:  # The model asked for it, and would only ask again.
            return stop(ctx, case, declined)
        attempt(ctx, subject, case.but(dispatched=None), red, after=declined.reason)
    return None


def _still_stands(ctx: Context, subject: Subject, case: CaseRecord, head: str | None) -> bool:
    """Ends a case whose failure has gone, and builds it again on a subject that has moved."""
    moved = subject.sha != case.base
    if moved and head and ctx.clone.is_ancestor(head, subject.sha):
        closing.end(ctx, case, "merged" if case.green else "superseded", "its commit is on the branch")
        return False
    checks = subject.checks(ctx)
    if closing.is_fixed(case, checks.states):
        closing.end(ctx, case, "superseded", "the failure was fixed elsewhere")
        return False
    if not moved or (head and _is_unaffected(ctx, subject, case, head)):
        return True
    red = failures.read(ctx, failures.settled_red(checks))
    if red.showing(case.signals):
        fresh = {"base": subject.sha, "floor": subject.sha, "source": None, "fixer": None, "dispatched": None}
        again = case.but(**fresh, patches=case.patches[:-1], attempts=max(case.attempts - 1, 0))
        attempt(ctx, subject, again, red, after="the branch has moved")
    elif _is_over(checks.states) or now() - ctx.clone.show(subject.sha).time > LONGEST_WAIT:
        closing.end(ctx, case, "superseded", "the failure that it fixes is gone")
    return False


def _is_outlived(ctx: Context, case: CaseRecord) -> bool:
    subject = subject_of(ctx, case)
    if subject is None or now() - case.at > SHELF_LIFE:
        return True
    return subject.is_repair and closing.is_fixed(case, subject.checks(ctx).states)


def _is_over(states: dict[str, State]) -> bool:
    return bool(states) and not {State.PENDING, State.WAITING} & set(states.values())


def _is_unaffected(ctx: Context, subject: Subject, case: CaseRecord, head: str) -> bool:
    """A default branch moves all day, and its pull requests merge all the same unless their files changed."""
    if subject.priority is not Priority.RED_DEFAULT_BRANCH or not ctx.clone.is_ancestor(
        case.base, subject.sha
    ):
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
    new = (r for r in reviews if r.id > case.review and not r.author.is_bot)
    return next((review for review in new if ctx.repo.may_write(review.author.login)), None)
