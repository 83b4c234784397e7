"""From a mutation to a commit on the case's branch, or to a diff in a comment where Evo may not push."""

from contextlib import suppress

from bot.drivers.app.cases import branch, closing, direct, govern, pull_request, report, review
from bot.drivers.app.cases.stack import Stack
from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.drivers.app.subject import Declined, Subject
from bot.git import RefusedError
from bot.git.store_backend import BRANCH as STORE
from bot.kernel import splices
from bot.kernel.change import Change
from bot.kernel.memory.cases import CaseRecord, Shown
from bot.kernel.redact import redact
from bot.kernel.repair import Mutation, NeedsApproval, Try


def propose(
    ctx: Context, subject: Subject, case: CaseRecord, step: Try | NeedsApproval, stack: Stack
) -> None:
    offered = _aiming(case.offering(step.progress), step, stack)
    offered = offered.replace(result="open", reason="", updater=subject.updater)
    parent = stack[len(step.progress.kept)].sha
    try:
        if isinstance(step, Try) and direct.takes(ctx, subject, case, step.mutation, parent):
            with suppress(RefusedError):  # A protected branch takes the fix by pull request.
                _admit(ctx, subject, case.replace(onto=subject.target), offered, step, pushes=True)
                straight = offered.replace(onto=subject.target).with_work(
                    progress=step.progress, tool_run=None
                )
                return direct.push(ctx, subject, straight, step.mutation)
        if case.onto:
            raise Declined("the next fix may not go straight onto the branch")
        obstacle = step.reason if isinstance(step, NeedsApproval) else _obstacle(ctx, subject, offered)
        if obstacle and case.work.passed and not step.mutation.by_model:
            raise Declined(obstacle)
        _admit(ctx, subject, case, offered, step, pushes=not obstacle)
        if isinstance(step, NeedsApproval) and step.approvable:
            return _ask_for_approval(ctx, offered, step)
        offered = offered.with_work(progress=step.progress, waits_for="checks", tool_run=None)
        if obstacle:
            return _suggest(ctx, subject, offered, step.problem.kept.then(step.mutation.change), obstacle)
        return _push(ctx, subject, offered, step, parent)
    except Declined as declined:
        declined.case = case.with_work(progress=case.progress.replace(blamed=step.progress.blamed))
        raise


def _admit(
    ctx: Context,
    subject: Subject,
    case: CaseRecord,
    offered: CaseRecord,
    step: Try | NeedsApproval,
    *,
    pushes: bool,
) -> None:
    """Raise `Declined` or `Held` unless people, the governor and every feature let the fix through."""
    _require_wanted(ctx, subject, offered)
    govern.admit(ctx, subject, case, step.mutation.genes, by_model=step.mutation.by_model, pushes=pushes)
    for feature in ctx.features:
        feature.admit(ctx, subject, case, step, pushes=pushes)


def _aiming(case: CaseRecord, step: Try | NeedsApproval, stack: Stack) -> CaseRecord:
    """The case, with the checks that its rounds have to turn green."""
    aimed = zip(stack, step.progress.rounds, strict=False)
    names = {check.name for level, each in aimed for check in level.red.showing(each.aims) if check.name}
    signals = sorted(step.progress.rounds[0].aims or stack[0].red.fingerprints)
    checks = sorted({*case.work.passed_checks, *names})
    return case.replace(checks=checks, signals=case.signals if case.work.passed else signals)


def _obstacle(ctx: Context, subject: Subject, case: CaseRecord) -> str | None:
    if ctx.config.mode == "suggest":
        return "this repository asks for suggestions only"
    return subject.barred(ctx) or pull_request.placement(ctx, subject, case).obstacle


def _require_wanted(ctx: Context, subject: Subject, case: CaseRecord) -> None:
    """A person may have closed an earlier fix a moment ago, so look before offering one."""
    if not case.pull:
        for pull in ctx.repo.pulls.latest():
            if pull.author.login == ctx.login:
                closing.catch_up(ctx, pull)
    if (rejection := ctx.memory.rejections.get(case.patch)) and not rejection.undone:
        raise Declined(rejection.reason)
    if (known := ctx.memory.cases.get(case.id)) and known.ended and not known.awaits_approval:
        raise Declined(known.reason)
    # An issue and a red default branch may come to the same fix.
    for other in () if subject.probed else branch.open_cases(ctx):
        if (other.patch, other.base) == (case.patch, case.base) and other.id != case.id and not other.ended:
            raise Declined(f"the branch {other.branch} already holds this fix", "superseded")


def _ask_for_approval(ctx: Context, case: CaseRecord, step: NeedsApproval) -> None:
    """The case's progress stays as it was, so that the same step comes again once it is approved."""
    change = step.mutation.change
    last = next((c for c in ctx.memory.cases_of(case.subject)[-1:] if c.awaits_approval), None)
    before = last.work.shown if last else None
    is_same = before is not None and before.digest == change.exact_digest
    if is_same and not case.asked and case.branch not in ctx.clone.heads:
        return
    edits = splices.dumps(change) if step.mutation.by_model else ""
    if edits and len(change.diff) > report.LONGEST_PATCH:
        raise Declined("the model's diff needs a writer's approval, and is too long to show")
    shown = Shown(digest=change.exact_digest, at=now(), replaces=before is not None, edits=edits)
    case = case.with_work(waits_for="approval", shown=before if is_same else shown, tool_run=None)
    if case.branch not in ctx.clone.heads:
        closing.end(ctx, case, "suggested", step.reason, change)
    else:
        report.show(ctx, case.replace(reason=redact(step.reason, ctx.secrets)), change)
        closing.save(ctx, case)


def _suggest(ctx: Context, subject: Subject, case: CaseRecord, change: Change, obstacle: str) -> None:
    """A push that leaves the patch as it was is no reason to say it, or record it, again."""
    said = [(last.result, last.patch, last.reason) for last in ctx.memory.cases_of(case.subject)[-1:]]
    if case.asked or said != [("suggested", case.patch, obstacle)]:
        case = case.with_work(suggestions=review.suggest(ctx, subject, case, change))
        closing.end(ctx, case, "suggested", obstacle, change)


def _push(ctx: Context, subject: Subject, case: CaseRecord, step: Try | NeedsApproval, parent: str) -> None:
    """A first push is recorded after its pull request is open, so that nobody waits for the store."""
    seal = branch.seal(ctx, case, parent, step.mutation.change)
    unsigned = case.work.unsigned and parent != case.base
    case = case.with_work(seal=seal, unsigned=unsigned, against=ctx.clone.heads.get(subject.probe, ""))
    is_recorded = case.asked or case.id in ctx.memory.cases or STORE not in ctx.clone.heads
    was_offered = ctx.memory.cases.get(case.id, case).result == "ready"
    try:
        if not branch.holds_last_round(ctx, case):
            sha = _commit(ctx, subject, case, step.mutation, parent)
            if obstacle := pull_request.conflict(ctx, subject, case, sha):
                return _suggest(ctx, subject, case, step.problem.kept.then(step.mutation.change), obstacle)
            if was_offered:  # Its comment says that it may be merged.
                report.tell(ctx, case)
            if is_recorded := is_recorded or case.branch in ctx.clone.heads:
                closing.save(ctx, case)
            pull_request.back_to_draft(ctx, subject, case)
            if not ctx.clone.push_fix(case.branch, sha, ctx.clone.heads.get(case.branch), subject.branches):
                case, is_recorded = case.with_work(unsigned=True), False
            govern.count(ctx, case)
        else:
            is_recorded = False
            ctx.enqueue("subject", subject.priority, key=subject.key)  # CI may have ended already.
    except RefusedError as error:
        return _suggest(ctx, subject, case, step.problem.kept.then(step.mutation.change), str(error))
    try:
        return pull_request.publish(ctx, subject, case)
    finally:
        if not (is_recorded or ctx.memory.cases.get(case.id, case).ended):
            closing.save(ctx, case)


def _commit(ctx: Context, subject: Subject, case: CaseRecord, mutation: Mutation, parent: str) -> str:
    sha = ctx.clone.commit(parent, mutation.change, branch.message(ctx, case, mutation), ctx.author)
    base = ctx.clone.heads.get(subject.probe) if subject.probed else None
    is_behind = base is not None and not ctx.clone.is_ancestor(base, parent)
    if base and is_behind and ctx.clone.merge(base, sha) == ctx.clone.merge(base, parent):
        raise Declined(f"{subject.probe} already has this fix: update the branch", "superseded")
    return sha
