"""The App's cycle. Once it has chosen a change, that is a case like any other, and CI validates it."""

from dataclasses import replace
from datetime import timedelta
from itertools import islice

from bot.agent import Model, Outcome, Task
from bot.agent.advisor import triage
from bot.drivers.app import failures, notes
from bot.drivers.app.cases import branch, govern
from bot.drivers.app.cases.advance import SHELF_LIFE
from bot.drivers.app.cases.attempt import attempt
from bot.drivers.app.context import Context
from bot.drivers.app.services import now
from bot.drivers.app.subject import CYCLE, Declined, Subject, find
from bot.drivers.model_context import build_task
from bot.features.cycle.choose import Choice, Scene, brief, choose
from bot.features.cycle.observe import observe
from bot.github import Checks, Issue, State
from bot.kernel import cycle, governor
from bot.kernel.memory.cases import CaseRecord, CaseRequest, Cost
from bot.kernel.memory.events import Settled, Spent
from bot.kernel.memory.store import Draft
from bot.kernel.redact import redact
from bot.kernel.signals import read_warnings
from bot.kernel.signals.failure import Failure
from bot.kernel.text import Markdown

ISSUES, LOGS = 50, 8
LONGEST_OBJECTIVE = 8000


def is_due(ctx: Context) -> bool:
    """Whether a cycle should start. Failures, rejections and spending each double the period."""
    if not ctx.config.cycle.enabled:
        return False
    activity = govern.activity(ctx)
    hours = ctx.config.cycle.every_hours * governor.pace(activity.cases, now(), activity.spent).factor
    return cycle.is_due(ctx.memory, timedelta(hours=hours), now()) and not _obstacle(ctx, asked=False)


def scheduled(ctx: Context) -> None:
    """Run a cycle if one is due. The store decides that, so two schedulers start only one."""
    if is_due(ctx) and (subject := find(ctx, CYCLE)):
        checks = subject.checks(ctx)
        if State.PENDING not in checks.states.values():
            _run(ctx, subject, checks, "", asked=False)


def asked(ctx: Context, objective: str) -> Markdown:
    subject = find(ctx, CYCLE)
    if (obstacle := _obstacle(ctx, asked=True)) or subject is None:
        raise Declined(obstacle or "the repository is empty")
    objective = redact(objective, ctx.secrets)[:LONGEST_OBJECTIVE]
    return _told(ctx, _run(ctx, subject, subject.checks(ctx), objective, asked=True))


def _obstacle(ctx: Context, *, asked: bool) -> str | None:
    if not ctx.config.cycle.enabled:
        return "cycles are off: set cycle.enabled to true in .github/evo.yml"
    if ctx.config.mode == "observe":
        return "this repository has Evo only observe"
    if last := branch.case_of(ctx, CYCLE):
        return f"it waits while the work of its last cycle, on {last.branch}, is open"
    if _awaits_a_reader(ctx):
        return "it waits until a writer approves its last cycle's diff, or closes the issue that shows it"
    request = governor.Request(replay=False, opens_pull=True, asked=asked)
    hold = governor.admit(request, govern.activity(ctx), ctx.config.limits, now())
    return hold.reason if hold else None


def _awaits_a_reader(ctx: Context) -> bool:
    cases = ctx.memory.cases_of(CYCLE)[-1:]
    is_shown = any(case.awaits_approval and now() - case.at < SHELF_LIFE for case in cases)
    return is_shown and notes.is_open(ctx, CYCLE)


def _run(ctx: Context, subject: Subject, checks: Checks, objective: str, *, asked: bool) -> str:
    issues = [issue for issue in islice(ctx.repo.issues.find("open"), ISSUES) if not issue.author.is_bot]
    labelled = [case for issue in issues for case in ctx.memory.cases_of(f"issue-{issue.number}")[-1:]]
    scene = _scene(ctx, subject, checks, labelled, objective)
    model = Model.configured(ctx.settings)
    choice = choose(scene, model)
    if model and choice.usage.tokens and choice.entry.outcome != "failed":
        choice = _recommending(ctx, choice, issues, model)
    by_outsider = bool(ctx.config.cycle.pages) or any(each.request.by_outsider for each in labelled)
    case, entry = _case(subject, choice, asked=asked, by_outsider=by_outsider), choice.entry

    def claim(draft: Draft) -> bool:
        if entry.id in draft.memory.journal:
            draft.record(Spent(case=entry.id, tokens=choice.usage.tokens))
            return False
        draft.record(*choice.events, *([Settled(case=case)] if entry.outcome == "started" else []))
        return True

    ctx.services.metrics.count("tokens", choice.usage.tokens)
    if not ctx.write(f"Journal {entry.id}", claim):
        raise Declined("another cycle has just started")
    if entry.outcome == "started":
        attempt(ctx, subject, case)
    elif entry.outcome == "handed_over" and not objective:
        notes.announce(ctx, CYCLE, "Evo has a plan", _told(ctx, entry.id), entry.decision.chosen_change)
    elif choice.stopped in (Outcome.BUDGET, Outcome.BILLING) and not objective:
        text = notes.render("unfunded.md", reason=entry.reason)
        notes.announce(ctx, "budget", "Evo cannot ask the model", text, f"{choice.stopped} {now():%Y-%m}")
    return entry.id


def _scene(
    ctx: Context, subject: Subject, checks: Checks, labelled: list[CaseRecord], objective: str
) -> Scene:
    # The title comes from the case, which holds the issue as it read when a writer labelled it.
    seen = replace(
        observe(ctx.memory, ctx.config, ctx.clone, subject.sha),
        objective=objective,
        issues=[f"#{case.thread} ({case.result}): {case.title}" for case in labelled],
        failures=[failure.excerpt for failure in failures.read(ctx, checks.red[:LOGS]).distinct],
    )
    tree, secrets = ctx.clone.tree(subject.sha), (*ctx.secrets, ctx.repo.token)
    workflows = ctx.config.allow_workflow_edits and ctx.repo.can("workflows")
    return Scene(ctx.memory, ctx.config, tree, tree, seen, _warnings(ctx, checks), now(), secrets, workflows)


def _warnings(ctx: Context, checks: Checks) -> list[Failure]:
    """Read the warnings of green logs. Of a matrix, only the last job, which tends to be the newest."""
    green = {check.name.partition(" (")[0]: check for check in checks.current if check.state is State.GREEN}
    logs = filter(None, map(ctx.repo.actions.log, islice(green.values(), LOGS)))
    return [read_warnings(log, secrets=(*ctx.secrets, ctx.repo.token), matchers=ctx.matchers) for log in logs]


def _recommending(ctx: Context, choice: Choice, issues: list[Issue], model: Model) -> Choice:
    """Ask the model which issues deserve the label.

    Anyone can write an issue, so titles go to a separate call that can return only numbers.
    """
    known = {number for entry in ctx.memory.journal.latest(cycle.RECENT) for number in entry.recommended}
    titles = {
        issue.number: issue.title
        for issue in issues
        if issue.number not in known and not ctx.memory.cases_of(f"issue-{issue.number}")
    }
    if not titles:
        return choice
    task = build_task(
        Task(ctx.config.cycle.goal or "", secrets=ctx.secrets),
        ctx.memory,
        ctx.config,
        now(),
        used=choice.usage,
    )
    advice = triage(titles, task, model)
    entry = choice.entry.model_copy(update={"recommended": advice.value or ()})
    return replace(choice, entry=entry, usage=choice.usage + advice.usage)


def _case(subject: Subject, choice: Choice, *, asked: bool, by_outsider: bool) -> CaseRecord:
    """Build the cycle's case. For a replay, its objective is the log lines of the warning."""
    entry, known = choice.entry, choice.known
    return CaseRecord(
        id=entry.id,
        subject=CYCLE,
        result="open",
        opened=entry.at,
        at=entry.at,
        title=entry.decision.chosen_change,
        base=subject.sha,
        request=CaseRequest(
            kind=None if known else "fix",
            scheduled=not asked,
            by_outsider=by_outsider,
            objective=known.log.evidence if known else brief(entry),
            hint=entry.objective,
        ),
        cost=Cost(tokens=choice.usage.tokens, steps=choice.usage.steps, seconds=round(choice.usage.seconds)),
    )


def _told(ctx: Context, name: str) -> Markdown:
    case = ctx.memory.cases.get(name)
    is_shown = case is not None and case.awaits_approval
    return notes.render("cycle.md", entry=ctx.memory.journal[name], is_shown=is_shown, label=ctx.config.label)
