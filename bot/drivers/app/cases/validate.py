"""What CI says of a case's branch, and what follows from it."""

from datetime import timedelta
from functools import partial

from bot.drivers.app import failures
from bot.drivers.app.cases import ask_model, closing, govern, report
from bot.drivers.app.cases.attempt import attempt
from bot.drivers.app.cases.subject import Subject
from bot.drivers.app.context import Context, now
from bot.drivers.app.failures import Red
from bot.features.sharing import trust
from bot.github import Checks, Pull, State, Verdict, verdict
from bot.kernel import gate, learning, progress
from bot.kernel.memory.assets import CaseRecord
from bot.kernel.progress import Judgement

LONGEST_WAIT = timedelta(days=3)
"""Even time in a queue, or before an approval, runs out."""


def validate(ctx: Context, subject: Subject, case: CaseRecord, pull: Pull, head: str) -> None:
    before = (
        subject.checks(ctx, case.base)
        if subject.is_repair
        else failures.checks_on(ctx, case.proof or case.base)
    )
    checks = failures.checks_on(ctx, head).on(case.branch, ctx.info.id)
    result, left = _judge(ctx, subject, case, checks, before)
    if not result.settled:
        ctx.enqueue("subject", subject.priority, result.wait or left, key=subject.key)
    elif result.state == "unverified":
        closing.end(ctx, case, "unverified", result.reason)
    elif case.phase == "test":
        _tested(ctx, subject, case, head, failures.read(ctx, result.failures))
    elif result.state == "red":
        _failed(ctx, subject, case, result, failures.read(ctx, result.failures))
    elif case.goals and case.attempts < ctx.config.limits.attempts_per_case:
        ask_model.judged(ctx, case, Judgement.DONE)
        attempt(ctx, subject, case.but(floor=head), report.problem(ctx, subject, case))
    else:
        ask_model.judged(ctx, case, Judgement.DONE)
        ready(ctx, subject, case, pull, (checks, result))


def ready(
    ctx: Context, subject: Subject, case: CaseRecord, pull: Pull, passed: tuple[Checks, Verdict]
) -> None:
    if case.proof and not case.green and _spoils_the_proof(ctx, case):
        case = case.but(checks=())
    red = report.problem(ctx, subject, case)
    genes = (gene for name in case.genes if (gene := ctx.memory.gene(name)))
    saved = sum(max(capsule.tokens for capsule in gene.capsules) for gene in genes)
    case = case.but(result="ready", reason="", green=case.green or now(), tokens_saved=saved)
    title, body = report.title(subject, case, ready=True), report.body(ctx, subject, case, red, passed)
    ctx.repo.pulls.edit(pull.number, title=title, body=body, base=subject.target if subject.probed else None)
    ctx.repo.pulls.ready(pull)
    report.tell(ctx, case)
    trust.passed(ctx, case, red.failure)
    closing.save(ctx, case, environment=str(red.failure.environment))
    ctx.services.metrics.observe(
        "time_to_green", (now() - case.opened).total_seconds(), source=case.source or ""
    )
    govern.release(ctx)
    if not subject.thread:
        ctx.enqueue("sweep", subject.priority)  # Pull requests with the same failure are pointed here.


def _judge(
    ctx: Context, subject: Subject, case: CaseRecord, checks: Checks, before: Checks
) -> tuple[Verdict, float]:
    """The verdict, and the seconds until the deadline, which runs from the last job to start."""
    spans = [c.completed_at - c.started_at for c in before.current if c.started_at and c.completed_at]
    allowed = max(timedelta(seconds=ctx.settings.evo_deadline_seconds), 3 * max(spans, default=timedelta()))
    pushed = ctx.clone.show(checks.sha).time
    started = max([pushed, *(check.started_at for check in checks.current if check.started_at)])
    # Only fail-fast excuses a check with no result before. One that the base does not run must pass.
    hidden = {check.run.workflow for check in before.red if check.run}
    unseen = (check.name for check in checks.current if not check.run or check.run.workflow not in hidden)
    states = dict.fromkeys(unseen, State.GREEN) | before.states
    required = ctx.repo.branches.rules(subject.probe).required_checks
    expected = required & {check.title for check in before.current}
    judge = partial(
        verdict,
        checks,
        now=now(),
        quiet=ctx.settings.evo_quiet_seconds,
        expected=expected,
        targets=case.checks,
        before=states,
    )
    result = judge()
    deadline = pushed + LONGEST_WAIT if result.held else started + allowed
    left = (deadline - now()).total_seconds()
    return (result, left + 1) if left > 0 or result.wait else (judge(expired=True), 0)


def _tested(ctx: Context, subject: Subject, case: CaseRecord, head: str, red: Red) -> None:
    """The fix goes on top of the test. If the test did not fail, the fix will be called unproven."""
    proving = sorted({check.name for check in red.showing(())})
    case = case.but(floor=head, proof=head if proving else "", checks=proving)
    attempt(ctx, subject, case, report.problem(ctx, subject, case) if proving else Red({}))


def _failed(ctx: Context, subject: Subject, case: CaseRecord, result: Verdict, after: Red) -> None:
    red = report.problem(ctx, subject, case)
    judgement = progress.judge(red.distinct, after.distinct)
    if judgement is Judgement.BLOCKED:
        if not failures.rerun_once(ctx, after):
            closing.end(ctx, case, "unverified", f"{result.reason}, but {judgement.reason}")
        return
    ask_model.judged(ctx, case, judgement, after.distinct)
    if case.genes and _is_to_blame(ctx, subject, case, red, after):
        case = case.but(blamed=sorted({*case.blamed, *case.genes}))
    attempt(ctx, subject, case, red, after=f"with the fix, {result.reason}")


def _is_to_blame(ctx: Context, subject: Subject, case: CaseRecord, red: Red, after: Red) -> bool:
    """CI tests a merge with the base, so what has broken there since is not the gene's doing."""
    tip, names = ctx.clone.heads.get(subject.probe, case.base), {check.name for check in after.failures}
    on_base = failures.read(ctx, failures.standing(ctx, subject.probe, tip, names).red)
    if (
        Red({c: f for c, f in after.failures.items() if c.name not in case.checks}).fingerprints
        - on_base.fingerprints
    ):
        return True  # It turned a green check red.
    paths = ctx.clone.changed(case.floor, ctx.clone.heads[case.branch])
    return learning.at_fault(case.signals, paths, after.distinct, lambda: red.distinct + on_base.distinct)


def _spoils_the_proof(ctx: Context, case: CaseRecord) -> bool:
    """A test proves nothing if it was itself mended, or if only tests were."""
    fixed = set(ctx.clone.changed(case.proof, ctx.clone.heads[case.branch]))
    return all(map(gate.is_test, fixed)) or bool(fixed & set(ctx.clone.changed(case.base, case.proof)))
