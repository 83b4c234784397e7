"""Where Evo speaks: one comment a subject, edited in place, or one issue when there is no thread."""

import re
from contextlib import suppress
from itertools import islice

from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY
from bot.github import Comment, Gone, Issue
from bot.kernel import inert
from bot.kernel.change import encode
from bot.kernel.memory.log import sha256
from bot.kernel.redact import redact
from bot.kernel.text import Markdown, Templates

MARKERS = re.compile(r"\A(?:<!-- evo:[\w.-]+ -->\n)+")
TROUBLE, REFUSAL = "trouble", "refusal"
"""The first is mended once a job can read the repository, the second only once one can write."""

templates = Templates("bot")
render = templates.render


def marker(name: str) -> str:
    return f"<!-- evo:{name} -->\n"


def names(text: str) -> list[str]:
    """Markers count only at the very top, where no quoted text can be."""
    return re.findall(r"evo:(\S+)", _markers(text))


def find(ctx: Context, thread: int, name: str) -> Comment | None:
    """Looked up before every write, since an earlier one may have landed without Evo hearing of it."""
    mine = (comment for comment in ctx.repo.comments.on(thread) if comment.author.login == ctx.login)
    return next((comment for comment in mine if name in names(comment.body)), None)


def say(ctx: Context, thread: int, name: str, text: Markdown, *, first: bool = True) -> None:
    """Without `first`, it only brings an earlier comment up to date."""
    if comment := find(ctx, thread, name):
        if (body := _markers(comment.body) + text).split() != comment.body.split():
            ctx.repo.comments.edit(comment.id, body)
    elif first:
        ctx.repo.comments.add(thread, marker(name) + text)


def announce(ctx: Context, name: str, title: str, text: Markdown, about: str) -> None:
    """One issue. If a person closes it, it stays closed until there is something else to say `about`."""
    edition = f"about-{sha256(encode(about))[:12]}"
    body = marker(name) + marker(edition) + text
    issues = _issues(ctx, name, "all")
    if issue := next((issue for issue in issues if issue.open), None):
        if issue.body.split() != body.split():
            ctx.repo.issues.edit(issue.number, title=inert.title(title), body=body)
    elif not any(edition in names(issue.body) for issue in issues):
        ctx.repo.issues.open(inert.title(title), body)


def withdraw(ctx: Context, name: str, text: Markdown) -> None:
    """Close the issue of that name, since what it said no longer holds."""
    with suppress(Gone):  # The repository has no issues.
        for issue in _issues(ctx, name, "open"):
            ctx.repo.issues.edit(issue.number, body=marker(name) + text, state="closed")


def is_open(ctx: Context, name: str) -> bool:
    """Whether the issue of that name is open."""
    with suppress(Gone):  # The repository has no issues.
        return bool(_issues(ctx, name, "open"))
    return False


def complain(ctx: Context, name: str, problem: str) -> None:
    """Say once why Evo has stopped writing in this repository."""
    problem = redact(problem, ctx.secrets)
    if ctx.cache.get(ctx.key(name)) != problem:
        text = render("trouble.md", problem=problem)
        with suppress(Gone):  # The repository has no issues. The log and any command's answer say it too.
            announce(ctx, name, "Evo has stopped in this repository", text, problem)
        ctx.cache.set(ctx.key(name), problem, 90 * DAY)


def mended(ctx: Context, name: str) -> None:
    withdraw(ctx, name, render("mended.md"))
    ctx.cache.delete(ctx.key(name))


def _issues(ctx: Context, name: str, state: str) -> list[Issue]:
    mine = islice(ctx.repo.issues.find(state, creator=ctx.login), 100)
    return [issue for issue in mine if issue.author.login == ctx.login and name in names(issue.body)]


def _markers(text: str) -> str:
    return found[0] if (found := MARKERS.match(text.replace("\r\n", "\n"))) else ""
