"""Builds the engine's problem from a case's branch: each kept round, and what CI said of it."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import prod

from bot.drivers.app import failures, genes, inherited
from bot.drivers.app.cases import branch
from bot.drivers.app.context import Context
from bot.drivers.app.failures import Red
from bot.drivers.app.last_green import since_green
from bot.drivers.app.services import now
from bot.drivers.app.subject import Declined, Subject
from bot.drivers.app.uploads import uploads_for
from bot.drivers.app.view import RepoView
from bot.github import Check, Checks, State
from bot.kernel.change import Change
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.repair import Problem
from bot.kernel.signals import read_log
from bot.kernel.since_green.holding import lifted


@dataclass(frozen=True)
class Level:
    """A commit that a round builds on."""

    sha: str
    red: Red
    problem: Problem


Stack = list[Level]
"""`stack[n]` is the state after `n` kept rounds."""


def stack_of(ctx: Context, subject: Subject, case: CaseRecord, red: Red | None = None) -> Stack:
    """`red` is what fails at the bottom, if the caller has read that already."""
    if not subject.has_commit(ctx, case.parent_sha):
        raise Declined("its head has moved on", "superseded")
    if red is None:
        red = (
            red_on(ctx, subject, case, case.parent_sha) if case.work.passed else first_red(ctx, subject, case)
        )
    stack = [Level(case.parent_sha, red, _problem(ctx, subject, case, red))]
    for old, new in pairwise(branch.kept_commits(ctx, case)):
        red = red_on(ctx, subject, case, new)
        problem = stack[-1].problem.after(ctx.clone.change(old, new), red.failures.values())
        stack.append(Level(new, red, replace(problem, uploads=uploads_for(ctx, red.failures, new))))
    return stack


def base_checks(ctx: RepoView, subject: Subject, case: CaseRecord) -> Checks:
    """What CI said before any fix."""
    if subject.is_repair and not case.work.seen_on:
        return subject.checks(ctx, case.base)
    return failures.checks_on(ctx, case.work.seen_on or case.work.failing_test_sha or case.base)


def first_red(ctx: RepoView, subject: Subject, case: CaseRecord) -> Red:
    """What the case sets out to fix: red checks, a test that proves a bug, or a log pasted into an issue."""
    if case.work.failing_test_sha:
        return red_on(ctx, subject, case, case.work.failing_test_sha)
    if subject.is_repair:
        red = failures.read(ctx, base_checks(ctx, subject, case).red)
        return red if case.asked or _aims_at_all(case, red) else inherited.own(ctx, subject, red) or red
    pasted = read_log(case.request.objective, secrets=ctx.secrets, matchers=ctx.matchers)
    return Red({Check("", State.RED): pasted} if pasted.signals else {})


def red_on(ctx: RepoView, subject: Subject, case: CaseRecord, sha: str) -> Red:
    """What fails on one of the case's own commits, and is the case's to fix."""
    checks = failures.checks_on(ctx, sha).on(case.tested_on, ctx.info.id)
    red = failures.read(ctx, checks.without(failures.about_form(ctx, checks)).red)
    if subject.is_repair:
        return red if case.asked else inherited.own(ctx, subject, red)
    return red.only(red.names - {check.name for check in failures.checks_on(ctx, case.base).red})


def lift_of(ctx: RepoView, held: CaseRecord, sha: str) -> Change:
    """What takes this case's hold back at that commit. Empty if the hold is no longer there."""
    if not (ctx.clone.fetch_commit(held.commit) and ctx.clone.lookup(held.base)):
        return Change()
    return lifted(ctx.clone.change(held.base, held.commit), ctx.clone.tree(sha))


def _aims_at_all(case: CaseRecord, red: Red) -> bool:
    """If so, none of these errors was the base's when the case began, and the base need not be read again."""
    places = {error for each in red.failures.values() for error in each.errors}
    is_read = all(each.signals for each in red.failures.values())
    return is_read and len(places) == len(red.fingerprints) and red.fingerprints <= set(case.signals)


def _problem(ctx: Context, subject: Subject, case: CaseRecord, red: Red) -> Problem:
    weighers = [feature.weigher(ctx) for feature in ctx.features]
    held = ctx.memory.cases.get(case.lifts) if case.lifts else None
    is_at_base = case.parent_sha == case.base
    return Problem(
        tuple(red.failures.values()),
        ctx.clone.tree(case.parent_sha),
        ctx.memory,
        ctx.config,
        now(),
        seed=case.id,
        under_review=subject.under_review(ctx, case.base),
        on_default_branch=subject.is_default_branch,
        since_green=since_green(ctx, red.failures) if subject.is_repair and is_at_base else None,
        lift=lift_of(ctx, held, case.base) if held else Change(),
        uploads=uploads_for(ctx, red.failures, case.parent_sha),
        gene_files=genes.files(ctx),
        only=genes.find(ctx, case.request.only) if case.request.only else None,
        asked=case.asked,
        weight=lambda gene: prod(weigh(gene) for weigh in weighers),
        kept=Change() if is_at_base else ctx.clone.change(case.base, case.parent_sha),
    )
