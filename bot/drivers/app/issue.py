"""An issue that a writer has labelled."""

from bot.drivers.app import notes
from bot.drivers.app.cases import branch, closing
from bot.drivers.app.cases.attempt import attempt
from bot.drivers.app.context import Context
from bot.drivers.app.subject import Declined, Subject, of_issue
from bot.github import Issue
from bot.kernel.memory.cases import CaseRequest
from bot.kernel.redact import redact


def labelled(ctx: Context, number: int, sender: str = "", text: str | None = None) -> None:
    """`text` is the issue as `sender` saw it when labelling. Its author can edit it afterwards."""
    issue, subject = ctx.repo.issues.get(number), of_issue(ctx, number)
    label = next((name for name in issue.labels if name.lower() == ctx.config.label.lower()), None)
    event = ctx.repo.issues.labelled(number, label) if label and issue.open else None
    if not (subject and event) or ctx.config.mode == "observe":
        return
    name = f"{subject.key}-{event.id:07x}"
    answered = any(case.at >= event.at for case in ctx.memory.cases_of(subject.key))
    if answered or name in ctx.memory.cases or branch.case_of(ctx, subject.key):
        return
    if not ctx.repo.may_write(event.actor.login):
        raise Declined("whoever applied the label has no write access")
    if text is None or sender != event.actor.login:
        if (edited := ctx.repo.issues.edited_at(number)) and edited >= event.at:
            notes.say(ctx, number, subject.key, notes.render("edited.md", label=ctx.config.label))
            raise Declined("it was edited after it was labelled")
        text = f"{issue.title}\n\n{issue.body}"
    begin(ctx, subject, name, CaseRequest(kind="fix", objective=text, by_outsider=is_outsiders(ctx, issue)))


def begin(ctx: Context, subject: Subject, name: str, request: CaseRequest) -> None:
    """Start a case from an objective. It is stored first, since no branch will hold its text."""
    request = request.replace(objective=redact(request.objective, ctx.secrets))
    case = subject.case(id=name, request=request, title=request.objective.partition("\n")[0])
    if case.id not in ctx.memory.cases:
        attempt(ctx, subject, closing.save(ctx, case))


def is_outsiders(ctx: Context, issue: Issue) -> bool:
    return not ctx.repo.may_write(issue.author.login)
