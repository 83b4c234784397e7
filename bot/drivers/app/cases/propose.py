"""From a mutation to a draft pull request, or to a patch in a comment where Evo may not push."""

from itertools import islice

from bot.drivers.app.cases import branch, closing, govern, report
from bot.drivers.app.cases.subject import Declined, Subject
from bot.drivers.app.context import Context
from bot.drivers.app.failures import Red
from bot.features.cycle.screen import screen
from bot.features.sharing import rollout_throttle, trust
from bot.git import RefusedError
from bot.git.store_backend import BRANCH as STORE
from bot.github import DraftsUnavailable, Forbidden, Pull, Rejected
from bot.kernel.change import Change
from bot.kernel.gate import Refusal
from bot.kernel.ladder import Mutation
from bot.kernel.memory.assets import CaseRecord
from bot.kernel.memory.memory import label


def refusal(ctx: Context, mutation: Mutation) -> Refusal | None:
    workflows = ctx.config.allow_workflow_edits and ctx.repo.can("workflows")
    return mutation.refusal(ctx.config, workflows=workflows, secrets=ctx.secrets)


def propose(ctx: Context, subject: Subject, case: CaseRecord, mutation: Mutation, red: Red) -> None:
    """The mutation is made against the case's floor."""
    whole = mutation.change
    if case.floor != case.base:
        whole = ctx.clone.change(case.base, case.floor).then(mutation.change)
    refused = refusal(ctx, mutation) or (
        whole is not mutation.change and refusal(ctx, Mutation(whole, mutation.source))
    )
    if refused and refused.rule != "workflow":
        raise Declined(f"the gate refused the fix: {refused.reason}")
    _require_wanted(ctx, subject, case, whole.digest)
    screen(ctx, case, whole)
    unapproved = trust.obstacle(ctx, case, mutation)
    obstacle = refused.reason if refused else unapproved or _obstacle(ctx, subject)
    govern.admit(ctx, subject, case, mutation.genes, pushes=not obstacle)
    rollout_throttle.admit(ctx, subject, case, mutation.genes, pushes=not obstacle)
    case = _carrying(case, mutation, red, whole.digest).but(against=ctx.clone.heads.get(subject.probe, ""))
    case = case.but(quarantined=bool(unapproved))
    if obstacle:
        return _suggest(ctx, case, whole, obstacle)
    try:
        _push(ctx, subject, case, mutation)
    except RefusedError as error:
        return _suggest(ctx, case, whole, str(error))
    return open_pull(ctx, subject, case, red)


def open_pull(ctx: Context, subject: Subject, case: CaseRecord, red: Red) -> None:
    title, body = report.title(subject, case, ready=False), report.body(ctx, subject, case, red)
    ctx.enqueue("subject", subject.priority, ctx.settings.evo_deadline_seconds, key=subject.key)
    if case.pull:
        ctx.repo.pulls.edit(case.pull, title=title, body=body)
        return
    try:
        try:
            ctx.repo.pulls.open(head=case.branch, base=subject.probe, title=title, body=body)
        except DraftsUnavailable:
            if subject.probed:
                raise
            ctx.repo.pulls.open(head=case.branch, base=subject.probe, title=title, body=body, draft=False)
    except (Rejected, Forbidden) as error:
        change = ctx.clone.change(case.base, ctx.clone.heads[case.branch])
        closing.end(ctx, case, "suggested", str(error), change)


def _require_wanted(ctx: Context, subject: Subject, case: CaseRecord, digest: str) -> None:
    """A person may have closed an earlier fix a moment ago, so look before offering one."""
    if not case.pull:
        for pull in islice(ctx.repo.pulls.find("closed"), 30):
            if pull.author.login == ctx.login:
                closing.catch_up(ctx, pull)
    if rejection := ctx.memory.rejections.get(digest):
        raise Declined(f"a person closed this fix in pull request {rejection.pull}")
    if (known := ctx.memory.cases.get(case.id)) and known.ended and not known.awaits_approval:
        raise Declined(known.reason)
    # An issue and a red default branch may come to the same fix.
    for other in () if subject.probed else branch.open_cases(ctx):
        same = (other.patches[-1:], other.base) == ((digest,), case.base)
        if same and other.id != case.id and not other.ended:
            raise Declined(f"the branch {other.branch} already holds this fix", "superseded")


def _obstacle(ctx: Context, subject: Subject) -> str | None:
    if ctx.config.mode == "suggest":
        return "this repository asks for suggestions only"
    return subject.barred(ctx)


def _carrying(case: CaseRecord, mutation: Mutation, red: Red, digest: str) -> CaseRecord:
    aims = mutation.signals or red.fingerprints
    causes = [label(signal) for signal in red.failure.signals if signal.fingerprint in aims]
    return case.but(
        result="open",
        owed=False,
        dispatched=None,
        title=mutation.title or f"Fix {next(iter(causes), 'the failing checks')}",
        strategy=mutation.strategy,
        source=mutation.source,
        how=", ".join(dict.fromkeys(replay.how for replay in mutation.replays)),
        genes=[gene.id for gene in mutation.genes],
        fixer=mutation.fixer,
        signals=sorted(aims),
        checks=sorted({check.name for check in red.showing(mutation.signals) if check.name}),
        patches=(*(patch for patch in case.patches[-9:] if patch != digest), digest),
        attempts=case.attempts + (case.phase == "fix"),
    )


def _suggest(ctx: Context, case: CaseRecord, change: Change, obstacle: str) -> None:
    """A push that leaves the patch as it was is no reason to say it, or record it, again."""
    said = [(last.result, last.patches[-1:], last.reason) for last in ctx.memory.cases_of(case.subject)[-1:]]
    if case.asked or said != [("suggested", case.patches[-1:], obstacle)]:
        closing.end(ctx, case, "suggested", obstacle, change)


def _push(ctx: Context, subject: Subject, case: CaseRecord, mutation: Mutation) -> None:
    sha = ctx.clone.commit(
        case.floor, mutation.change, branch.message(ctx, case, mutation.change), ctx.author
    )
    if subject.probed and _is_on_the_base(ctx, subject, sha):
        raise Declined(f"{subject.probe} already has this fix: update the branch", "superseded")
    # The trailers do not hold what a writer asked. And a pull request with no store must mean a lost one.
    known = ctx.memory.cases.get(case.id)
    if (known.awaits_approval if known else case.asked) or STORE not in ctx.clone.heads:
        closing.save(ctx, case)
    if case.pull:
        _back_to_draft(ctx, subject, ctx.repo.pulls.get(case.pull))
    ctx.clone.push(case.branch, sha, ctx.clone.heads.get(case.branch))
    govern.count(ctx, case)


def _is_on_the_base(ctx: Context, subject: Subject, sha: str) -> bool:
    base = ctx.clone.heads.get(subject.probe)
    if base is None or ctx.clone.is_ancestor(base, subject.sha):
        return False
    return ctx.clone.merge(base, sha) == ctx.clone.merge(base, subject.sha)


def _back_to_draft(ctx: Context, subject: Subject, pull: Pull) -> None:
    """A new commit is unproven, and CI may run only against the base."""
    try:
        ctx.repo.pulls.to_draft(pull)
    except Rejected:
        if subject.probed:
            raise
    if pull.base_ref != subject.probe:
        ctx.repo.pulls.edit(pull.number, base=subject.probe)
