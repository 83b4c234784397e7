"""The commands that start or change a case: `replay`, `fix`, `retry` and `apply`."""

from bot.drivers.app import genes, issue, notes
from bot.drivers.app.cases import branch, closing, report
from bot.drivers.app.cases.advance import advance, approve, revise
from bot.drivers.app.cases.policy import policy_of
from bot.drivers.app.cases.stack import stack_of
from bot.drivers.app.red_branch import repair_as_asked
from bot.drivers.app.subject import Declined
from bot.features.commands.request import Request
from bot.git import LeaseLostError
from bot.kernel.memory.cases import CaseRecord, CaseRequest, Work
from bot.kernel.memory.progress import Progress
from bot.kernel.redact import redact
from bot.kernel.repair import Mutation, NeedsApproval, Skipped, screen
from bot.kernel.text import Markdown

SHORTEST_DIGEST = 8


def replay(request: Request) -> Markdown:
    """Try the known fixes, or approve the shown diff. The argument names a gene or that diff."""
    ctx, name = request.ctx, request.command.argument.strip("` ").lower()
    last = request.case or next(reversed(ctx.memory.cases_of(request.subject.key)), None)
    shown = last.work.shown if last and last.awaits_approval else None
    names_diff = shown is not None and len(name) >= SHORTEST_DIGEST and shown.digest.startswith(name)
    only = genes.find(ctx, name).id if name and not names_diff else None
    approved = shown.digest if last and shown and (names_diff or _approves(request, last, only)) else None
    if last and shown and approved and (shown.edits or not last.ended):
        pull = closing.pull_of(ctx, last)
        approve(ctx, request.subject, last.replace(pull=pull.number if pull else None), approved)
    elif not request.case:
        _start(request, CaseRequest(kind="replay", only=only, approved=approved))
    return _state(request)


def fix(request: Request) -> Markdown:
    """Start a case that may ask the model, or ask for a revision of the open one."""
    ctx, hint, case = request.ctx, request.command.argument, request.case
    if case is None:
        _start(request, CaseRequest(kind="fix", hint=redact(hint, ctx.secrets)))
    elif case.id != _name(request):
        _require_ours(request)
        pull = closing.pull_of(ctx, case)
        revise(
            ctx,
            request.subject,
            case.replace(pull=pull.number if pull else None),
            hint or "Improve this fix.",
        )
    return _state(request)


def retry(request: Request) -> Markdown:
    """Start the case again, with the fixes that have failed here. Rejected ones stay rejected."""
    ctx, case = request.ctx, request.case
    last = case or next(reversed(ctx.memory.cases_of(request.subject.key)), None)
    if case and case.id != _name(request):
        _require_ours(request)
        closing.end(ctx, case, "superseded", "a writer asked to start again")
    if not request.case:
        by_model = not request.subject.is_repair or bool(last and last.cost.steps)
        hint = last.request.hint if last else ""
        _start(request, CaseRequest(kind="fix" if by_model else "replay", hint=hint))
    return _state(request)


def apply(request: Request) -> Markdown:
    ctx, subject, case = request.ctx, request.subject, request.case
    if not (subject.pull and subject.probed) or subject.barred(ctx):
        raise Declined(subject.barred(ctx) or "it is for pull requests; merge any other fix yourself")
    if case and (case.result == "open" or case.base != subject.sha):
        advance(ctx, case)  # After a job that was cut short, the record is a step behind what people see.
        case = request.case
    if case is None and any(
        last.green and last.commit == subject.sha for last in ctx.memory.cases_of(subject.key)
    ):
        return _applied(request, subject.pull.number)
    if case is None or case.result != "ready" or case.base != subject.sha:
        raise Declined("no fix has passed CI on this branch's latest commit")
    _require_ours(request)
    head = ctx.clone.heads[case.branch]
    _require_allowed(request, case, head)
    try:
        ctx.clone.push(subject.target, head, subject.sha)
    except LeaseLostError:
        raise Declined("the branch has just moved, and Evo overwrites nothing") from None
    closing.end(ctx, case, "applied", "")
    return _applied(request, subject.pull.number)


def _applied(request: Request, thread: int) -> Markdown:
    """The answer to `apply`. A status comment above the command stays, or it would say the same."""
    ctx, key, answer = request.ctx, request.subject.key, _state(request)
    status = notes.find(ctx, thread, key)
    if thread != request.issue.number or (status and status.id > request.comment.id):
        notes.say(ctx, thread, key, answer)
    return answer


def _name(request: Request) -> str:
    """Return a case id made from the comment's, so that a job which runs twice starts one case."""
    return f"{request.subject.key}-{request.comment.id:08x}"


def _start(request: Request, asked: CaseRequest) -> None:
    ctx, subject = request.ctx, request.subject
    if ctx.config.mode == "observe":
        raise Declined("this repository has set Evo to observe only")
    if _name(request) in ctx.memory.cases:
        return
    try:
        if subject.is_repair:
            repair_as_asked(ctx, subject, _name(request), asked)
        elif subject.issue == request.issue.number:
            by_outsider = issue.is_outsiders(ctx, request.issue)
            issue.begin(
                ctx, subject, _name(request), asked.replace(objective=request.text, by_outsider=by_outsider)
            )
        elif earlier := ctx.memory.cases_of(subject.key):
            first = earlier[-1].request
            asked = asked.replace(objective=first.objective, by_outsider=first.by_outsider)
            issue.begin(ctx, subject, _name(request), asked)
    except Declined:
        if _name(request) not in ctx.memory.cases:  # Otherwise the case has ended, and says why itself.
            raise


def _approves(request: Request, case: CaseRecord, gene: str | None) -> bool:
    """Whether a command that does not name the diff can only mean the one that is shown now."""
    shown = case.work.shown
    if shown is None or (gene and gene not in case.genes):
        return False
    earlier = (c for c in request.ctx.memory.cases_of(case.subject) if c.id != case.id and c.work.shown)
    is_distinct = not shown.replaces or (gene is not None and all(gene not in c.genes for c in earlier))
    if not is_distinct or shown.at.replace(microsecond=0) > request.comment.created_at:
        raise Declined(
            f"the diff has changed, so name it once you have read it: /evo replay {shown.digest[:10]}"
        )
    return True


def _require_allowed(request: Request, case: CaseRecord, head: str) -> None:
    """Put the fix through the gate again, since the configuration may have changed."""
    ctx, subject = request.ctx, request.subject
    [level] = stack_of(ctx, subject, case.replace(work=Work()))
    whole = Mutation(ctx.clone.change(case.base, head), case.source or "", case.title, "")
    screened = screen(level.problem, Progress(), whole, policy_of(ctx, subject, case))
    if isinstance(screened, Skipped) or (isinstance(screened, NeedsApproval) and not screened.approvable):
        raise Declined(screened.reason)


def _require_ours(request: Request) -> None:
    if request.case and request.case.onto:
        raise Declined("CI has yet to judge the fix that Evo pushed to this branch")
    head = request.case and request.ctx.clone.heads.get(request.case.branch)
    if head and not branch.is_ours(request.ctx, head):
        raise Declined("a person has pushed to the fix's branch, so Evo no longer writes there")


def _state(request: Request) -> Markdown:
    ctx, subject = request.ctx, request.subject
    case = request.case or next(reversed(ctx.memory.cases_of(subject.key)), None)
    if case is None:
        raise Declined("there is no case here")
    pull = closing.pull_of(ctx, case)
    if subject.thread in (None, request.issue.number) and (subject.thread or request.pull):
        request.status = subject.key
    return report.status(case.replace(pull=pull.number if pull else None))
