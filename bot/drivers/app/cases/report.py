"""What people read about a case: its pull request, and its status."""

from collections.abc import Sequence
from contextlib import suppress

from bot.drivers.app import failures, notes
from bot.drivers.app.cases import branch
from bot.drivers.app.context import Context
from bot.drivers.app.failures import Red
from bot.drivers.app.last_green import since_green
from bot.drivers.app.subject import Subject
from bot.drivers.app.view import RepoView
from bot.github import Checks, Forbidden, Gone, NotFound, State, Verdict
from bot.kernel import gate, inert
from bot.kernel.change import Change
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.memory import label
from bot.kernel.memory.progress import MODEL
from bot.kernel.quoting import quoted_diff
from bot.kernel.text import Markdown
from bot.sources import hold

LONGEST_PATCH = 50_000
"""GitHub refuses a comment past 65,536 characters."""


def title(ctx: RepoView, case: CaseRecord, *, warn: bool) -> str:
    """`warn` is for a pull request that someone could merge by mistake before CI has passed it."""
    words = f"Do not merge: testing: {case.title}" if warn else case.title
    return inert.title(branch.convention_of(ctx).subject(words))


def body(
    ctx: RepoView,
    subject: Subject,
    case: CaseRecord,
    red: Red,
    passed: tuple[Checks, Verdict] | None = None,
    *,
    draft: bool = True,
) -> Markdown:
    genes = [gene for gene in map(ctx.memory.gene, case.genes) if gene and gene.capsules]
    shown = red.showing(case.signals) or list(red.failures)
    checks, verdict = passed or (Checks(""), None)
    green = [check for check in checks.current if check.name in case.checks or not case.proven]
    head = ctx.clone.heads[case.branch]
    change = ctx.clone.change(case.base, head)
    by_model = change if case.source == MODEL else Change()
    aimed = [signal for signal in red.failure.signals if signal.fingerprint in case.signals]
    since = since_green(ctx, red.failures) if subject.is_repair else None
    return notes.render(
        "pull.md",
        case=case,
        subject=subject,
        draft=draft,
        expectations=[each.reason for each in gate.changed_expectations(by_model, red.failure)],
        is_stop_gap=any(each.source == hold.NAME for each in case.rounds),
        change=change,
        causes=[(label(signal), signal) for signal in aimed or red.failure.signals],
        excerpt=red.failures[shown[0]].excerpt if shown else "",
        since_green=since if since and since.differences else None,
        red=[check for check in shown if check.name],
        green=[check for check in green if check.state is State.GREEN],
        form=sorted(failures.about_form(ctx, checks) & {check.name for check in checks.red}),
        verdict=verdict,
        tested=head,
        genes=[(gene, ctx.memory.lesson(gene).describe()[:8]) for gene in genes],
        cycle=ctx.memory.journal.get(case.id),
    )


def status(case: CaseRecord, change: Change | None = None, secrets: Sequence[str] = ()) -> Markdown:
    exact, diff = (change.diff, quoted_diff(change, secrets)) if change else ("", "")
    return notes.render(
        "status.md", case=case, diff=diff, is_masked=diff != exact, too_long=len(exact) > LONGEST_PATCH
    )


def show(ctx: Context, case: CaseRecord, change: Change) -> None:
    """Ask for approval of a further round. Each diff gets a comment of its own, which is never rewritten."""
    text = status(case, change, ctx.secrets)
    notes.say(ctx, case.pull or case.thread or 0, f"diff-{change.exact_digest[:12]}", text)


def tell(ctx: Context, case: CaseRecord, change: Change | None = None) -> None:
    """Put the case's state in its one comment. Work that came to nothing, unasked and unseen, is not told."""
    # The answer to `/evo apply` gives the news, so the earlier comment only stops offering the fix.
    is_answered = case.result == "applied" and not case.onto
    text = notes.render("status/applied.md", case=case) if is_answered else status(case, change, ctx.secrets)
    has_news = bool(change) or (case.result == "handed_over" and not case.pull)
    foregone = case.result in ("merged", "applied", "rejected", "superseded", "expired")
    with suppress(Forbidden, Gone, NotFound):  # A locked or deleted thread must not keep a case from ending.
        if case.thread:
            first = bool(
                has_news or case.asked or (case.onto and case.commit) or (case.pull and not foregone)
            )
            notes.say(ctx, case.thread, case.subject, text, first=first and not is_answered)
        elif has_news:
            about = " ".join(case.signals) or case.id
            notes.announce(ctx, case.subject, case.title or "Evo has a plan", text, about)
