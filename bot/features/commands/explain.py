"""The commands that change nothing: `why`, `status` and `genes`."""

from collections import Counter

from bot import sources
from bot.drivers import genome
from bot.drivers.app import notes
from bot.drivers.app.cases import branch, fixer, govern
from bot.drivers.app.cases.policy import policy_of
from bot.drivers.app.cases.stack import stack_of
from bot.drivers.app.genes import written
from bot.drivers.app.services import now
from bot.features.commands.request import Request
from bot.git.store_backend import BRANCH as STORE
from bot.kernel import governor
from bot.kernel.memory.cases import CaseRequest, Work
from bot.kernel.memory.memory import label
from bot.kernel.memory.progress import Progress
from bot.kernel.repair import Problem, RunTool, survey
from bot.kernel.text import Markdown
from bot.sources.replay import ranking

LISTED, OFFERS_LISTED = 30, 40


def why(request: Request) -> Markdown:
    """Explain what Evo decided, by repeating the selection with the case's own seed."""
    ctx, subject = request.ctx, request.subject
    last = next(reversed(ctx.memory.cases_of(subject.key)), None)
    known = request.case or (last if last and (last.base == subject.sha or not subject.is_repair) else None)
    case = known or subject.case(request=CaseRequest(objective="" if subject.is_repair else request.text))
    test = case.work.failing_test_sha
    start = case.replace(work=Work(parent_sha=test, failing_test_sha=test, seen_on=case.work.seen_on))
    [level] = stack_of(ctx, subject, start)
    problem, red = level.problem, level.red
    is_fixable = bool(red) and not red.failure.unfixable
    policy = policy_of(ctx, subject, case)
    offers = survey(problem, Progress(), sources.KNOWN, policy)[:OFFERS_LISTED] if is_fixable else []
    decided = ctx.cache.get(ctx.key(f"why:{subject.key}"))
    reason = case.reason if case.source else decided or case.reason
    return notes.render(
        "commands/why.md",
        signals=[(label(signal), signal) for signal in red.failure.signals[:10]],
        unfixable=red.failure.unfixable,
        since_green=problem.since_green,
        ranking=ranking(problem) if is_fixable else None,
        offers=offers,
        case=known,
        workflow=fixer.offer(ctx) if is_fixable and _needs_a_tool(problem) else None,
        is_decided=bool(reason),
        reason=_without(reason, [*offers, red.failure.unfixable or ""]),
    )


def status(request: Request) -> Markdown:
    ctx = request.ctx
    activity = govern.activity(ctx)
    return notes.render(
        "commands/status.md",
        config=ctx.config,
        activity=activity,
        workflow=fixer.offer(ctx),
        pushed=sum(now() - at < governor.HOUR for at in activity.mutations),
        pace=governor.pace(activity.cases, now(), activity.spent),
        cases=[case for case in branch.open_cases(ctx) if not case.ended],
        held=govern.waiting(ctx),
        gene_faults=written(ctx).faults,
        spent=ctx.memory.spent_on(now()),
        has_model=ctx.settings.has_model,
        states=Counter(gene.state for gene in ctx.memory.genes.values()),
        genome=genome.describe(ctx.memory),
        verified=ctx.cache.get(ctx.key("housekeeping"), {}).get("day"),
    )


def genes(request: Request) -> Markdown:
    ctx = request.ctx
    found = sorted(ctx.memory.genes.values(), key=lambda gene: gene.last_used, reverse=True)
    catalogue = f"{ctx.info.url}/tree/{STORE}"
    return notes.render("commands/genes.md", genes=found[:LISTED], total=len(found), catalogue=catalogue)


def _without(reason: str, said: list[str]) -> str:
    """The clauses of a reason that the answer has not given already."""
    known = {clause for line in said for clause in line.split("; ")}
    return "; ".join(clause for clause in reason.split("; ") if clause not in known).rstrip(".")


def _needs_a_tool(problem: Problem) -> bool:
    offers = (offer for source in (sources.fixer, sources.tools) for offer in source.offers(problem))
    return any(isinstance(offer, RunTool) for offer in offers)
