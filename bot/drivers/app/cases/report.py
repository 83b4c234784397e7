"""What people read about a case: its pull request, and its status."""

from contextlib import suppress

from bot.drivers.app import failures, notes
from bot.drivers.app.cases.subject import Subject
from bot.drivers.app.context import Context
from bot.drivers.app.failures import Red
from bot.github import Check, Checks, Forbidden, Gone, NotFound, State, Verdict
from bot.kernel import inert
from bot.kernel.change import Change
from bot.kernel.memory.assets import CaseRecord
from bot.kernel.signals import read_log
from bot.kernel.text import Markdown

LONGEST_PATCH = 50_000
"""GitHub refuses a comment past 65,536 characters."""


def problem(ctx: Context, subject: Subject, case: CaseRecord) -> Red:
    """What the case sets out to fix: red checks, a test that proves a bug, or a log pasted into an issue."""
    if case.proof:
        return failures.read(
            ctx, [c for c in failures.checks_on(ctx, case.proof).red if c.name in case.checks]
        )
    if subject.is_repair:
        return failures.read(ctx, subject.checks(ctx, case.base).red)
    pasted = read_log(case.objective, secrets=ctx.secrets, matchers=ctx.matchers)
    return Red({Check("", State.RED): pasted} if pasted.signals else {})


def title(subject: Subject, case: CaseRecord, *, ready: bool) -> str:
    return inert.title(case.title if ready or not subject.probed else f"Do not merge: testing: {case.title}")


def body(
    ctx: Context, subject: Subject, case: CaseRecord, red: Red, passed: tuple[Checks, Verdict] | None = None
) -> Markdown:
    genes = [gene for name in case.genes if (gene := ctx.memory.gene(name))]
    shown = red.showing(case.signals) or list(red.failures)
    checks, verdict = passed or (Checks(""), None)
    green = [check for check in checks.current if check.name in case.checks or not case.checks]
    return notes.render(
        "pull.md",
        case=case,
        subject=subject,
        excerpt=red.failures[shown[0]].excerpt if shown else "",
        red=[check for check in shown if check.name],
        green=[check for check in green if check.state is State.GREEN],
        verdict=verdict,
        tested=ctx.clone.heads.get(case.branch, ""),
        genes=[(gene, ctx.memory.lesson(gene).describe()[:8]) for gene in genes],
        cycle=ctx.memory.journal.get(case.id),
    )


def status(case: CaseRecord, change: Change | None = None) -> Markdown:
    diff = change.diff if change else ""
    return notes.render("status.md", case=case, diff=diff, too_long=len(diff) > LONGEST_PATCH)


def tell(ctx: Context, case: CaseRecord, change: Change | None = None) -> None:
    """Put the case's state in its one comment. Work that came to nothing, unasked and unseen, is not told."""
    text = status(case, change)
    has_news = bool(change) or (case.result == "handed_over" and not case.pull)
    foregone = case.result in ("merged", "applied", "rejected", "superseded", "expired")
    with suppress(Forbidden, Gone, NotFound):  # A locked or deleted thread must not keep a case from ending.
        if case.thread:
            first = bool(has_news or case.asked or (case.pull and not foregone))
            notes.say(ctx, case.thread, case.subject, text, first=first)
        elif has_news:
            about = " ".join(case.signals) or case.id
            notes.announce(ctx, case.subject, case.title or "Evo has a plan", text, about)
