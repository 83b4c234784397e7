"""A case's pull request: where it points while CI tests it, and how it is opened and marked ready."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.drivers.app import notes
from bot.drivers.app.cases import closing, govern, report
from bot.drivers.app.cases.govern import Held
from bot.drivers.app.cases.stack import base_checks, first_red
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, now
from bot.drivers.app.subject import Subject
from bot.drivers.app.view import RepoView
from bot.github import Checks, DraftsUnavailable, Forbidden, Pull, Rejected, Verdict
from bot.github.pulls import LATEST
from bot.kernel import workflows
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.workflows import Workflow

PATIENCE = timedelta(minutes=5)
"""GitHub may refuse a pull request just after its push, or in a burst, and then take it."""


@dataclass(frozen=True)
class Placement:
    base: str
    draft: bool = True
    obstacle: str | None = None
    """Why CI could test no pull request that is safe to open."""


def placement(ctx: RepoView, subject: Subject, case: CaseRecord) -> Placement:
    """Where CI skips drafts there can be no probe, since only a draft may carry unreviewed commits."""
    tree = ctx.clone.tree(case.base)
    stems = {name.partition(" / ")[0] for name in case.checks}
    # An issue or a cycle has no failed check, so any workflow may be the one that proves its change.
    tests = [Workflow.named(tree, stem) for stem in stems] or map(Workflow, workflows.texts(tree))
    skipping = [each for each in tests if each.skips_drafts]
    if not skipping:
        return Placement(subject.probe)
    if subject.probed and any(each.filters_the_base for each in skipping):
        return Placement(
            subject.probe, obstacle=f"CI runs on no draft, and on nothing against {subject.target}"
        )
    return Placement(subject.target, draft=False)


def conflict(ctx: RepoView, subject: Subject, case: CaseRecord, sha: str) -> str | None:
    """Why CI could not test this commit: GitHub starts no `pull_request` run where there is a conflict."""
    base = placement(ctx, subject, case).base if subject.probed else None
    tip = ctx.clone.heads.get(base or "")
    if not tip or tip == subject.fork_point(ctx, case.base) or not ctx.clone.merge(tip, sha)[1]:
        return None
    events = {(check.name, check.event) for check in base_checks(ctx, subject, case).current}
    if any((name, "pull_request") in events and (name, "push") not in events for name in case.checks):
        return f"the fixed branch conflicts with {base}, so CI would not test it"
    return None


def publish(ctx: Context, subject: Subject, case: CaseRecord) -> None:
    """Open the pull request, or bring its words up to date."""
    where, head = placement(ctx, subject, case), ctx.clone.heads[case.branch]
    title = report.title(ctx, case, warn=subject.probed or not where.draft)
    body = report.body(ctx, subject, case, first_red(ctx, subject, case), draft=where.draft)
    ctx.enqueue("subject", subject.priority, ctx.settings.evo_deadline_seconds, key=subject.key)
    if case.pull:
        ctx.repo.pulls.edit(case.pull, title=title, body=body)
        return
    try:
        try:
            ctx.repo.pulls.open(head=case.branch, base=where.base, title=title, body=body, draft=where.draft)
        except DraftsUnavailable:
            if subject.probed:
                raise
            ctx.repo.pulls.open(head=case.branch, base=where.base, title=title, body=body, draft=False)
    except (Rejected, Forbidden) as error:
        waited = _since_first_refusal(ctx, head)
        if not isinstance(error, DraftsUnavailable | Forbidden) and waited < PATIENCE:
            ctx.enqueue("subject", subject.priority, max(waited.total_seconds(), 1), key=subject.key)
            raise Held(f"GitHub has not taken the pull request yet: {error}") from error
        closing.end(ctx, case, "suggested", str(error), ctx.clone.change(case.base, head))


def _since_first_refusal(ctx: Context, head: str) -> timedelta:
    key = ctx.key(f"refused:{head}")
    ctx.cache.add(key, now().isoformat(), DAY)
    return now() - datetime.fromisoformat(ctx.cache.get(key, now().isoformat()))


def back_to_draft(ctx: Context, subject: Subject, case: CaseRecord) -> None:
    """A new commit is unproven, and CI may run only against the base."""
    if not (case.pull and (where := placement(ctx, subject, case)).draft):
        return
    pull = ctx.repo.pulls.get(case.pull)
    try:
        ctx.repo.pulls.to_draft(pull)
    except Rejected:
        if subject.probed:
            raise
    if pull.base_ref != where.base:
        ctx.repo.pulls.edit(pull.number, base=where.base)


def withhold(ctx: Context, subject: Subject, case: CaseRecord, pull: Pull) -> bool:
    """Keep it from being merged until it is built again, if a draft is possible here. Say whether it was."""
    if not placement(ctx, subject, case).draft:
        return False
    try:
        ctx.repo.pulls.to_draft(pull)
    except Rejected:
        return False
    if case.result == "ready":
        ctx.repo.pulls.edit(pull.number, body=notes.render("pull/withheld.md", subject=subject))
    return True


def mark_ready(
    ctx: Context, subject: Subject, case: CaseRecord, pull: Pull, passed: tuple[Checks, Verdict]
) -> None:
    red = first_red(ctx, subject, case)
    genes = filter(None, map(ctx.memory.gene, case.genes))
    saved = sum(max((capsule.tokens for capsule in gene.capsules), default=0) for gene in genes)
    cost = case.cost.replace(tokens_saved=saved)
    caveat = passed[1].reason if passed[1].failures else ""
    case = case.replace(result="ready", reason=caveat, green=case.green or now(), cost=cost)
    title, body = report.title(ctx, case, warn=False), report.body(ctx, subject, case, red, passed)
    may_be_awaited = not subject.thread and _may_have_other_pulls(ctx)
    ctx.repo.pulls.edit(pull.number, title=title, body=body, base=subject.target if subject.probed else None)
    ctx.repo.pulls.ready(pull)
    report.tell(ctx, case)
    if not case.thread and any(
        c.result in ("suggested", "partial") for c in ctx.memory.cases_of(subject.key)[-3:]
    ):
        notes.withdraw(ctx, subject.key, report.status(case))
    closing.save(ctx, case, environment=str(red.failure.environment))
    govern.release(ctx)
    if may_be_awaited:
        ctx.enqueue("sweep", subject.priority)  # Pull requests with the same failure are pointed here.


def _may_have_other_pulls(ctx: RepoView) -> bool:
    latest = ctx.repo.pulls.latest()
    return len(latest) == LATEST or any(pull.open and pull.author.login != ctx.login for pull in latest)
