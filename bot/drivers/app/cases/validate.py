"""Has the engine judge a round by what CI says of it, and takes the step that follows."""

from dataclasses import replace

from bot.drivers.app import failures
from bot.drivers.app.cases import ask_model, closing, direct, giving_up, pull_request
from bot.drivers.app.cases.attempt import attempt
from bot.drivers.app.cases.stack import Stack, base_checks, red_on, stack_of
from bot.drivers.app.cases.verdicts import leaves_only_the_bases, unprovable, verdict_on
from bot.drivers.app.context import Context
from bot.drivers.app.failures import Red
from bot.drivers.app.subject import Declined, Subject
from bot.github import Checks, Pull, State, Verdict
from bot.kernel import gate
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.progress import Judgement
from bot.kernel.repair import Judged, judge
from bot.kernel.signals import count_tests

MOST_COUNTED = 4
"""How many green logs are read for their number of tests."""


def validate(ctx: Context, subject: Subject, case: CaseRecord, pull: Pull | None, head: str) -> None:
    """`pull` is the case's own. One whose rounds go straight onto its subject's branch has none."""
    ctx.ci.thorough(head)  # Nothing that was kept may prove a fix.
    before = base_checks(ctx, subject, case)
    checks = failures.checks_on(ctx, head).on(case.tested_on, ctx.info.id)
    case = case.with_work(unproved=unprovable(ctx, case, checks, before), shown=None)
    result, seconds_left = verdict_on(ctx, subject, case, checks, before)
    if pull and result.settled and leaves_only_the_bases(ctx, subject, case, checks, before, result):
        still_red = {check.name for check in result.failures} & set(case.checks)
        case = case.with_work(unproved=sorted({*case.work.unproved, *still_red}))
        reason = f"CI is still red, but only with errors that {subject.probe} has too"
        result = replace(result, state="green", reason=reason)
    if not result.settled:
        ctx.enqueue("subject", subject.priority, result.wait or seconds_left, key=subject.key)
    elif pull and not case.progress.pending:  # It has fallen back on work that passed.
        if result.state == "green":
            pull_request.mark_ready(ctx, subject, case, pull, (checks, result))
        else:
            closing.end(ctx, case, "unverified", result.reason)
    elif result.state == "unverified":
        giving_up.stop(ctx, subject, case, Declined(result.reason, "unverified"))
    elif case.model.phase == "test":
        _tested(ctx, subject, case, head, is_red=result.state == "red")
    else:
        left = red_on(ctx, subject, case, head)
        if hidden := [check.name for check in left.only(result.uncovered).showing(())]:
            result = replace(result, state="red", reason=f"{', '.join(hidden)} failed")
        if result.state == "red":
            _failed(ctx, subject, case, checks, before, result)
        else:
            _passed(ctx, subject, case, pull, (checks, result), left)


def _tested(ctx: Context, subject: Subject, case: CaseRecord, head: str, *, is_red: bool) -> None:
    """The fix goes on top of the test. If the test did not fail, the fix will be called unproven."""
    proves = is_red and bool(red_on(ctx, subject, case, head).showing(()))
    progress = case.progress.replace(pending=None)
    case = case.with_work(parent_sha=head, failing_test_sha=head if proves else "", progress=progress)
    case = case.with_work(waits_for="step").replace(model=case.model.replace(phase="fix"))
    attempt(ctx, subject, case, None if proves else Red({}))


def _failed(
    ctx: Context, subject: Subject, case: CaseRecord, checks: Checks, before: Checks, result: Verdict
) -> None:
    after = failures.read(ctx, checks.without(failures.about_form(ctx, checks) - set(case.checks)).red)
    counted = after.only(after.names - set(result.inherited))
    if reason := counted.failure.unfixable:
        if not failures.rerun_once(ctx, counted):
            giving_up.stop(ctx, subject, case, Declined(f"{result.reason}, but {reason}", "unverified"))
        return
    top, states = stack_of(ctx, subject, case)[-1], before.states
    # CI tests a merge with the base, so what has broken there since is not this round's doing.
    tip = ctx.clone.heads.get(subject.probe, case.base)
    elsewhere = failures.read(ctx, failures.standing(ctx, subject.probe, tip, after.names).red)
    judged = judge(
        case.progress,
        ctx.clone.change(top.sha, checks.sha),
        top.problem.failures,
        list(after.failures.values()),
        broken=[f for check, f in after.failures.items() if states.get(check.name) is State.GREEN],
        elsewhere=list(elsewhere.failures.values()),
    )
    attempt(ctx, subject, _after(ctx, case, judged, after), after=f"with the fix, {result.reason}")


def _passed(
    ctx: Context,
    subject: Subject,
    case: CaseRecord,
    pull: Pull | None,
    passed: tuple[Checks, Verdict],
    left: Red,
) -> None:
    """The targets are green. Checks that were red beside them, and the model's later goals, come next."""
    checks, stack = passed[0], stack_of(ctx, subject, case)
    change, lost = ctx.clone.change(stack[-1].sha, checks.sha), _lost_tests(ctx, stack, checks)
    judged = judge(case.progress, change, stack[-1].problem.failures, (), lost_tests=bool(lost))
    case = _after(ctx, case, judged, Red({}))
    if not judged.kept:
        return attempt(ctx, subject, case, after=f"with the fix, {lost}")
    ends = [*(level.sha for level in stack[1:]), checks.sha]
    for level, end, each in zip(stack, ends, case.progress.kept, strict=True):
        for feature in ctx.features:
            for gene in each.genes:
                feature.gene_passed(ctx, case, gene, ctx.clone.change(level.sha, end), level.red.failure)
    if case.work.failing_test_sha and not case.green and _spoils_the_proof(ctx, case, checks.sha):
        case = case.replace(checks=())
    progress = case.progress.replace(kept=(), set_aside=())
    case = case.with_work(
        passed=case.rounds, passed_checks=case.checks, parent_sha=checks.sha, progress=progress
    )
    has_more = case.model.goals or any(f.signals and not f.unfixable for f in left.failures.values())
    if has_more and len(case.rounds) < ctx.config.limits.rounds_per_case:
        return attempt(ctx, subject, case, left)
    if pull is None:
        return direct.passed(ctx, case)
    return pull_request.mark_ready(ctx, subject, case.with_work(waits_for="checks"), pull, passed)


def _after(ctx: Context, case: CaseRecord, judged: Judged, red: Red) -> CaseRecord:
    """The case once its round is judged. Only a round that got nowhere uses up an attempt."""
    ask_model.record_judgement(ctx, case, judged.judgement, red)
    attempts = case.work.attempts + (judged.judgement is Judgement.STAGNANT)
    return case.with_work(waits_for="step", progress=judged.progress, attempts=attempts)


def _lost_tests(ctx: Context, stack: Stack, checks: Checks) -> str | None:
    """Say which green check ran fewer tests than it did in any round when it was red."""
    counts = [(f.tests_run, c.name) for level in stack for c, f in level.red.failures.items() if f.tests_run]
    most = {name: count for count, name in sorted(counts)}
    green = {c.name: c for c in checks.current if c.name in most and c.state is State.GREEN}
    for name, check in list(green.items())[:MOST_COUNTED]:
        if (count := count_tests(ctx.repo.actions.log(check) or "")) is not None and count < most[name]:
            return f"{name} passes, but ran {count} of its {most[name]} tests"
    return None


def _spoils_the_proof(ctx: Context, case: CaseRecord, head: str) -> bool:
    """A test proves nothing if it was itself mended, or if only tests were."""
    test = case.work.failing_test_sha
    fixed = set(ctx.clone.changed(test, head))
    return all(map(gate.is_test, fixed)) or bool(fixed & set(ctx.clone.changed(case.base, test)))
