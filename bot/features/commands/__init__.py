"""`/evo` commands. Each comment from a person gets one answer, whatever comes of it."""

from collections.abc import Callable, Sequence

from bot.drivers.app import notes
from bot.drivers.app.cases.govern import Held
from bot.drivers.app.context import Context
from bot.drivers.app.store_health import require_intact_store
from bot.drivers.app.subject import Declined
from bot.features.commands import cases, explain, installation, steer
from bot.features.commands.request import Request
from bot.features.cycle import app as cycle
from bot.git import LeaseLostError, UnavailableError
from bot.github import Comment, NotFound, RateLimited, Unavailable
from bot.kernel import commands
from bot.kernel.commands import Command
from bot.kernel.errors import EvoError
from bot.kernel.redact import redact
from bot.kernel.text import Markdown

HANDLERS: dict[str, Callable[[Request], Markdown]] = {
    "apply": lambda request: installation.adopt(request) or cases.apply(request),
    "backfill": steer.backfill,
    "cycle": lambda request: cycle.asked(request.ctx, request.command.argument),
    "fix": cases.fix,
    "genes": explain.genes,
    "learn": steer.learn,
    "pause": steer.pause,
    "replay": cases.replay,
    "resume": steer.resume,
    "retry": cases.retry,
    "revoke": steer.revoke,
    "spread": installation.spread,
    "status": explain.status,
    "why": explain.why,
}


def answer(
    ctx: Context, comment: int, said: Sequence[Sequence[str]] | None = None, text: str | None = None
) -> None:
    """Run the commands in a comment, and reply once.

    `said` and the issue's `text` come from the webhook. Without them, an edited comment is ignored.
    """
    try:
        found = ctx.repo.comments.get(comment)
    except NotFound:
        return None
    name = f"answer-{found.id}"
    if found.author.is_bot or (said is None and found.edited) or notes.find(ctx, found.issue, name):
        return None
    asked = [Command(*each) for each in said] if said else commands.parse(found.body)
    if not ctx.repo.may_write(found.author.login):
        ctx.repo.comments.react(found.id, "confused")
        return notes.say(ctx, found.issue, name, notes.render("commands/refused.md"))
    ctx.repo.comments.react(found.id)
    requests = [Request(ctx, found, command, text) for command in asked]
    answers = Markdown("\n".join(dict.fromkeys(map(_carry_out, requests))))
    return _reply(ctx, found, name, answers, requests[0].status if len(requests) == 1 else None)


def _carry_out(request: Request) -> Markdown:
    ctx, command = request.ctx, request.command
    if command.name == "help" or command.incomplete or not command.known:
        return notes.render("commands/help.md", command=command, commands=commands.COMMANDS)
    try:
        if not ctx.config.enabled:
            raise Declined("Evo is turned off in this repository's configuration")
        require_intact_store(ctx)
        return HANDLERS[command.name](request)
    except (Unavailable, UnavailableError, RateLimited, LeaseLostError):
        raise  # The job runs again, and answers then.
    except Held as held:
        return notes.render("commands/held.md", reason=str(held))
    except (Declined, EvoError) as refusal:
        return notes.render("commands/declined.md", command=command, reason=redact(str(refusal), ctx.secrets))


def _reply(ctx: Context, comment: Comment, name: str, text: Markdown, status: str | None) -> None:
    """Post the answer, in the case's status comment if that comes after the command."""
    earlier = notes.find(ctx, comment.issue, status) if status else None
    if earlier and earlier.id > comment.id:
        ctx.repo.comments.edit(earlier.id, notes.marker(name) + earlier.body)
    else:
        also = notes.marker(status) if status and not earlier else ""
        ctx.repo.comments.add(comment.issue, notes.marker(name) + also + text)
