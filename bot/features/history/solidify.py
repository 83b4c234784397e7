"""Learns a fix once it is green and merged."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot.drivers.app import failures
from bot.drivers.app.cases import branch as case_branch
from bot.drivers.app.cases import closing
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, MINUTE, now
from bot.features.history.branches import BranchWalk
from bot.features.history.findings import Findings, flake
from bot.features.history.kept import Kept
from bot.features.history.pulls import advice, of_pull
from bot.features.history.sources import Sources
from bot.features.history.teacher import Taught, Teacher, record_flakes
from bot.features.history.track import Result, flakes_of
from bot.github import Checks, Pull
from bot.kernel.learning import NotLearned
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.progress import MODEL
from bot.queue import Later

MOST_COMMITS = 50
"""How far back a branch is followed. Backfill goes further."""
PATIENCE = timedelta(hours=6)
REMEMBERED = 30 * DAY


def sources_of(ctx: Context) -> Sources:
    read = partial(failures.failure_of, ctx)
    return Sources(ctx.repo, ctx.clone, ctx.config, read, Kept(ctx.cache, ctx.info.id))


def teacher_of(ctx: Context) -> Teacher:
    return Teacher(ctx.info, ctx.matchers, (*ctx.secrets, ctx.repo.token))


def seen(ctx: Context, checks: Checks, base_branch: str) -> None:
    """Save a commit's red evidence before it expires, and record its flakes."""
    kept = Kept(ctx.cache, ctx.info.id)
    if checks.red and (base := ctx.clone.heads.get(base_branch)):
        kept.add(ctx.clone, checks.sha, base, failures.read(ctx, checks.red).failures)
    flakes = [flake(red, failures.failure_of(ctx, red.check)) for red in flakes_of(checks)]
    for each in flakes:
        kept.drop(each.commit, each.check)
    if flakes:
        ctx.write("Record a flake", lambda draft: record_flakes(draft, flakes))


def merged(ctx: Context, pull: Pull, *, vouched: bool = False) -> list[Gene]:
    """Learn a merged pull request's fixes, and return the genes that they taught.

    With `vouched`, also return the genes that already had those fixes, or raise with the reason why there are
    none.
    """
    done = ctx.key(f"solidified:{pull.number}")
    sources = sources_of(ctx)
    if not vouched and (ctx.cache.get(done) or not pull.merged or pull.base_ref not in sources.branches):
        return []
    findings = of_pull(sources, pull, vouched=vouched)
    if findings.waiting and not vouched and pull.merged_at and now() - pull.merged_at < PATIENCE:
        raise Later(MINUTE, f"CI is still running on #{pull.number}")
    case = case_branch.of_pull(ctx, pull)
    if case and not case.checks:
        findings.episodes = [] if case.source != MODEL else advice(sources, pull)
    teacher = replace(teacher_of(ctx), vouched=vouched, case=case)
    taught = _write(ctx, f"Learn from #{pull.number}", teacher, findings)
    if vouched:
        return _answer(ctx, pull, taught, findings)
    ctx.cache.set(done, True, REMEMBERED)
    return taught.learned


def pushed(ctx: Context, branch: str) -> list[Gene]:
    """Learn the commits that have turned a check green on the branch, and return their genes."""
    sources = sources_of(ctx)
    if branch not in sources.branches:
        return []
    cursor_key, greens_key = ctx.key(f"cursor:{branch}"), ctx.key(f"greens:{branch}")
    cursor, greens = ctx.cache.get(cursor_key), ctx.cache.get(greens_key, {})
    line = ctx.clone.log(ctx.clone.heads[branch], first_parent=True, limit=MOST_COMMITS)
    line = line[: next((index + 1 for index, commit in enumerate(line) if commit.sha == cursor), None)]

    def is_new(green: Result) -> bool:
        new = green.check.name not in (names := greens.setdefault(green.sha, []))
        names += [green.check.name] if new else []
        return new

    walk, findings = BranchWalk(sources, branch, sources.runs(branch, ctx.info.id, most=100)), Findings()
    for commit in reversed(line):
        findings.add(walk.advance(commit, is_new))
    taught = _write(ctx, f"Learn from {line[0].sha[:7]}", teacher_of(ctx), findings)
    ctx.cache.set(greens_key, {c.sha: greens[c.sha] for c in line if c.sha in greens}, REMEMBERED)
    ctx.cache.set(cursor_key, walk.track.cursor or cursor, REMEMBERED)
    return taught.learned


def _write(ctx: Context, message: str, teacher: Teacher, findings: Findings) -> Taught:
    if not (findings.flakes or findings.reverts or any(episode.change for episode in findings.episodes)):
        return Taught(reasons=[episode.reason for episode in findings.episodes])
    tip = ctx.clone.tree(ctx.tip) if ctx.tip else None
    taught = ctx.write(message, lambda draft: teacher.teach(draft, findings, tip))
    if taught.reverted:
        ctx.services.metrics.count("cases", taught.reverted, result="reverted")
    for gene in taught.revoked:
        closing.recall(ctx, gene.id, f"gene {gene.id} was revoked: {gene.history[-1].reason}")
    return taught


def _answer(ctx: Context, pull: Pull, taught: Taught, findings: Findings) -> list[Gene]:
    genes = taught.learned + taught.known
    if not genes and pull.merged:
        pushed(ctx, pull.base_ref)
        genes = ctx.memory.taught_by(pull.number)
    if genes:
        return list({gene.id: ctx.memory.find(gene.id) for gene in genes}.values())
    reasons = [
        *taught.reasons,
        *(f"{each.check} was red and green on one commit, which is a flake" for each in findings.flakes),
        *(["CI is still running a check that was red"] if findings.waiting else []),
    ]
    raise NotLearned("; ".join(dict.fromkeys(reasons)) or "no check went from red to green in it")
