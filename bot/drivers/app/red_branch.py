"""A red branch or pull request: read its failure, and start a case if a fix is wanted."""

from contextlib import suppress
from datetime import timedelta

from bot.drivers.app import failures, inherited, notes
from bot.drivers.app import subject as subjects
from bot.drivers.app.cases import branch, closing, undone
from bot.drivers.app.cases.attempt import attempt
from bot.drivers.app.cases.govern import Held
from bot.drivers.app.context import Context
from bot.drivers.app.failures import Red
from bot.drivers.app.services import now
from bot.drivers.app.subject import Declined, Subject
from bot.github import Checks, verdict
from bot.kernel.memory.cases import CaseRecord, CaseRequest
from bot.kernel.memory.progress import Progress

MEMORY_OF_FAILURE = timedelta(days=30)
SETTLED = ("merged", "applied", "rejected", "expired", "reverted")
MOST_CASES = 5
"""A commit that stays red gets another case when there is something new to try, but not for ever."""
MOST_TRIED = 40


def repair(ctx: Context, subject: Subject, checks: Checks) -> None:
    """Start a case that nobody has asked for."""
    red = failures.read(ctx, failures.settled_red(checks))
    if not red:
        _withdraw_suggestion(ctx, subject, checks)
    elif failures.rerun_once(ctx, red):
        raise Held("the failure looks like a flake, so Evo has run it again")
    _require_fixable(red)
    if subject.pull and subject.pull.draft:
        raise Declined("it is a draft")
    undone.record(ctx, subject, red)
    case = _new_case(ctx, subject, red)
    if inherited.is_undecided(ctx, subject, red):
        ctx.enqueue("subject", subject.priority, max(ctx.settings.evo_quiet_seconds, 1), key=subject.key)
        raise Held(f"the same checks are still running on {subject.probe}")
    own = inherited.own(ctx, subject, red)
    if not own or (inherited.lies_in_base(ctx, subject, own) and _base_takes_it(ctx, subject, own)):
        raise Declined(_point_to_the_base(ctx, subject, red))
    attempt(ctx, subject, case, own)


def repair_as_asked(ctx: Context, subject: Subject, name: str, request: CaseRequest) -> None:
    """A writer's command sets aside drafts, the base and what has been tried before."""
    red = failures.read(ctx, failures.settled_red(subject.checks(ctx)))
    _require_fixable(red)
    attempt(ctx, subject, subject.case(id=name, request=request), red)


def _require_fixable(red: Red) -> None:
    if not red:
        raise Declined("no check has failed on its latest commit")
    if reason := red.failure.unfixable:
        raise Declined(reason)


def _new_case(ctx: Context, subject: Subject, red: Red) -> CaseRecord:
    same = [earlier for earlier in ctx.memory.cases_of(subject.key) if earlier.base == subject.sha]
    if same and (len(same) >= MOST_CASES or same[-1].result in SETTLED):
        raise Declined(same[-1].reason or f"its fix was {same[-1].result}")
    tried = [
        each for earlier in ctx.memory.cases_of(subject.key) for each in _spent(ctx, subject, earlier, red)
    ]
    case = subject.case(id=f"{subject.key}-{subject.sha[:7]}{len(same) or ''}")
    return case.with_work(progress=Progress(tried=tuple(dict.fromkeys(tried))[-MOST_TRIED:]))


def _spent(ctx: Context, subject: Subject, earlier: CaseRecord, red: Red) -> tuple[str, ...]:
    """What an earlier case rules out. A new commit is no reason to repeat what failed or was unwanted."""
    is_alike = now() - earlier.at < MEMORY_OF_FAILURE and red.fingerprints & set(earlier.signals)
    is_unwanted = is_alike and earlier.result in ("rejected", "expired")
    if is_unwanted and not _has_learned(ctx, earlier, red.fingerprints):
        raise Declined(f"its fix in pull request {earlier.pull} was {earlier.result}")
    if earlier.result == "partial" and _may_go_further(ctx, subject, earlier):
        return ()
    if earlier.base == subject.sha:
        return () if earlier.result == "superseded" or earlier.awaits_approval else earlier.progress.tried
    has_failed = is_alike and earlier.result in ("withdrawn", "unverified", "partial")
    return earlier.progress.patches if has_failed else ()


def _may_go_further(ctx: Context, subject: Subject, partial: CaseRecord) -> bool:
    """Whether the errors that a partial fix left have since been worked on, or taught."""
    leftovers = partial.work.leftovers
    if _has_learned(ctx, partial, frozenset(each.fingerprint for each in leftovers)):
        return True
    if not (ctx.clone.lookup(partial.base) and ctx.clone.lookup(subject.sha)):
        return True
    changed = ctx.clone.changed(partial.base, subject.sha)
    return any(
        f"/{path}".endswith(f"/{file}") for each in leftovers for file in each.files for path in changed
    )


def _has_learned(ctx: Context, since: CaseRecord, fingerprints: frozenset[str]) -> bool:
    return any(c.at > since.at for gene in ctx.memory.answering(fingerprints) for c in gene.capsules)


def _base_takes_it(ctx: Context, subject: Subject, red: Red) -> bool:
    """Start the base's case on this pull request's evidence, unless it has one. A fork is no evidence."""
    base = subjects.of_branch(ctx, subject.probe)
    if base is None or base.probed:
        return False
    if not (subject.barred(ctx) or branch.case_of(ctx, base.key) or inherited.is_outdated(ctx, subject, red)):
        with suppress(Declined):
            attempt(ctx, base, _new_case(ctx, base, red).with_work(seen_on=subject.sha), red)
    recent = (case for case in ctx.memory.cases_of(base.key) if now() - case.at < MEMORY_OF_FAILURE)
    return any(not case.ended or red.fingerprints & set(case.signals) for case in recent)


def _point_to_the_base(ctx: Context, subject: Subject, red: Red) -> str:
    fix = branch.case_of(ctx, subjects.key_of(subject.probe))
    if fix and fix.result == "ready" and subject.thread and red.fingerprints & set(fix.signals):
        notes.say(ctx, subject.thread, subject.key, notes.render("inherited.md", base=subject.probe, fix=fix))
    return f"the failure comes from {subject.probe}, so it is fixed there"


def _withdraw_suggestion(ctx: Context, subject: Subject, checks: Checks) -> None:
    for last in ctx.memory.cases_of(subject.key)[-1:]:
        standing = last.result in ("suggested", "partial") or (last.result == "handed_over" and not last.pull)
        is_news = not (last.work.seen_on and last.base == subject.sha)
        if standing and is_news and verdict(checks, now=now()).state == "green":
            if not last.thread:
                notes.withdraw(ctx, subject.key, notes.render("passing.md", branch=subject.target))
            closing.end(ctx, last, "superseded", "the checks pass now")
