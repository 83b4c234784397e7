"""The commands that start or change a case: `replay`, `fix`, `retry` and `apply`."""

from bot.drivers.app import issue
from bot.drivers.app.cases import branch, closing, propose, report
from bot.drivers.app.cases.advance import advance, revise
from bot.drivers.app.cases.subject import Declined
from bot.drivers.app.red_branch import repair
from bot.features.commands.request import Request
from bot.git import LeaseLostError
from bot.kernel.ladder import Mutation
from bot.kernel.redact import redact
from bot.kernel.text import Markdown


def replay(request: Request) -> Markdown:
    name = request.command.argument
    only = request.ctx.memory.find(name).id if name else None
    if not request.case:
        _start(request, asked="replay", only=only, approved=_shown(request))
    return _state(request)


def fix(request: Request) -> Markdown:
    """On a case that is open, it asks for a revision."""
    ctx, hint, case = request.ctx, request.command.argument, request.case
    if case is None:
        _start(request, asked="fix", hint=redact(hint, ctx.secrets))
    elif case.id != _name(request):
        _require_ours(request)
        pull = closing.pull_of(ctx, case)
        revise(
            ctx, request.subject, case.but(pull=pull.number if pull else None), hint or "Improve this fix."
        )
    return _state(request)


def retry(request: Request) -> Markdown:
    """Forgets which fixes have failed here. What a person rejected stays rejected."""
    ctx, case = request.ctx, request.case
    last = case or next(reversed(ctx.memory.cases_of(request.subject.key)), None)
    if case and case.id != _name(request):
        _require_ours(request)
        closing.end(ctx, case, "superseded", "a writer asked to start again")
    if not request.case:
        by_model = not request.subject.is_repair or bool(last and last.steps)
        _start(request, asked="fix" if by_model else "replay", hint=last.hint if last else "")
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
        return _state(request)
    if case is None or case.result != "ready" or case.base != subject.sha:
        raise Declined("no fix has passed CI on this branch's latest commit")
    _require_ours(request)
    head = ctx.clone.heads[case.branch]
    if refusal := propose.refusal(ctx, Mutation(ctx.clone.change(case.base, head), "replay")):
        raise Declined(f"the gate now refuses the fix: {refusal.reason}")
    try:
        ctx.clone.push(subject.target, head, subject.sha)
    except LeaseLostError:
        raise Declined("the branch has just moved, and Evo overwrites nothing") from None
    closing.end(ctx, case, "applied", "")
    return _state(request)


def _name(request: Request) -> str:
    """The comment names its case, so a job that runs twice starts one."""
    return f"{request.subject.key}-{request.comment.id:08x}"


def _start(request: Request, **asked: object) -> None:
    ctx, subject = request.ctx, request.subject
    if ctx.config.mode == "observe":
        raise Declined("this repository has set Evo to observe only")
    if _name(request) in ctx.memory.cases:
        return
    try:
        if subject.is_repair:
            repair(ctx, subject, subject.checks(ctx), id=_name(request), **asked)
        elif subject.issue == request.issue.number:
            issue.begin(ctx, subject, id=_name(request), objective=request.text, **asked)
        elif earlier := ctx.memory.cases_of(subject.key):
            issue.begin(ctx, subject, id=_name(request), objective=earlier[-1].objective, **asked)
    except Declined:
        if _name(request) not in ctx.memory.cases:  # Otherwise the case has ended, and says why itself.
            raise


def _shown(request: Request) -> str | None:
    """The patch that Evo had shown before the writer spoke. That one, and no other, is approved."""
    for last in request.ctx.memory.cases_of(request.subject.key)[-1:]:
        if last.result == "suggested" and last.at.replace(microsecond=0) <= request.comment.created_at:
            return last.patches[-1]
    return None


def _require_ours(request: Request) -> None:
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
    return report.status(case.but(pull=pull.number if pull else None))
