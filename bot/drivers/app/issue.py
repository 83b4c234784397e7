"""An issue that a writer has labelled."""

from typing import Any

from bot.drivers.app import notes
from bot.drivers.app.cases import branch, closing, report
from bot.drivers.app.cases.attempt import attempt
from bot.drivers.app.cases.subject import Declined, Subject, of_issue
from bot.drivers.app.context import Context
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
    begin(ctx, subject, id=name, asked="fix", objective=text)


def begin(ctx: Context, subject: Subject, *, objective: str, **asked: Any) -> None:
    """Start a case from an objective. It is stored first, since no branch will hold its text."""
    objective = redact(objective, ctx.secrets)
    case = subject.case(objective=objective, title=objective.partition("\n")[0], **asked)
    if case.id not in ctx.memory.cases:
        attempt(ctx, subject, closing.save(ctx, case), report.problem(ctx, subject, case))
