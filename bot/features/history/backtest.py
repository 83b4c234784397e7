"""What Evo would have done about past failures, knowing at each moment only what had happened by then."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from bot import sources as fix_sources
from bot.drivers.app.subject import is_evos
from bot.features.history.findings import Episode, Findings
from bot.features.history.reverts import Revert
from bot.features.history.sources import Sources
from bot.features.history.teacher import Teacher
from bot.features.history.timeline import Timeline
from bot.features.history.track import LONG_AGO
from bot.features.history.visit import Tell, rest
from bot.git import TooLargeError
from bot.git.store_backend import BranchSnapshot
from bot.kernel.change import Change
from bot.kernel.genes.reading import gene_files
from bot.kernel.memory.memory import Memory, label
from bot.kernel.memory.progress import Progress
from bot.kernel.memory.store import Draft
from bot.kernel.memory.tables import connect
from bot.kernel.repair import Mutation, Policy, Problem, Run, Try, next_step
from bot.kernel.rewrite import attribute

Outcome = Literal[
    "same", "different", "uncompared", "tool", "missed", "first", "infrastructure", "unreadable"
]


@dataclass(frozen=True)
class Trial:
    """One past failure, and Evo's answer to it."""

    repository: str
    at: datetime
    branch: str
    pull: int | None
    checks: tuple[str, ...]
    url: str
    summary: str
    recurrence: bool
    """Whether a fix for one of its causes had been merged before it."""
    outcome: Outcome
    reason: str = ""
    learned_in: str | None = None
    diff: str = ""
    source: str | None = None
    """The source of the fix."""
    first_day: bool = False
    """Whether the fix needs nothing learned."""


@dataclass
class Past:
    """One repository: its history, and the memory that Evo would have had of it."""

    sources: Sources
    findings: Findings
    draft: Draft
    fixed: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return self.sources.repo.info.full_name

    def may_read(self, other: "Past") -> bool:
        """Whether this repository may learn from `other`. A public one never learns from a private one."""
        return self.sources.repo.info.private or not other.sources.repo.info.private


def read(sources: Sources, since: datetime, tell: Tell) -> Past:
    timeline, findings = Timeline(sources, since, unmerged=True), Findings()
    tell(f"{sources.repo.info.full_name}: reading {len(timeline):,} commits and pull requests.")
    while timeline:
        rest(sources.repo, tell)
        findings.add(timeline.advance())
    findings.add(timeline.unfixed())
    # Evo's own pull requests repeat the failures of the branches that they serve.
    findings.episodes = [episode for episode in findings.episodes if not is_evos(episode.branch)]
    findings.flakes = list({(flake.commit, flake.check): flake for flake in findings.flakes}.values())
    return Past(sources, findings, Draft(_blank(sources), LONG_AGO))


def _blank(sources: Sources) -> Memory:
    return Memory(connect(), BranchSnapshot(sources.clone, None))


def trials(pasts: Sequence[Past]) -> Iterator[Trial]:
    """Yield Evo's answer to each past failure, in date order.

    A failure comes before a fix of the same second, which Evo could not have known.
    """
    moments: list[tuple[datetime, bool, Past, Episode | Revert]] = []
    for past in pasts:
        for episode in past.findings.episodes:
            moments.append((episode.reds[0].ended, False, past, episode))
            moments += [(episode.proven, True, past, episode)] if episode.landed else []
        moments += [(revert.at, True, past, revert) for revert in past.findings.reverts]
    for now, teaches, past, what in sorted(moments, key=lambda moment: moment[:2]):
        past.draft.now = now
        teacher = Teacher(past.sources.repo.info, past.sources.config.matchers)
        if isinstance(what, Revert):
            teacher.teach(past.draft, Findings(reverts=[what]))
        elif teaches:
            teacher.teach(past.draft, Findings([what]))
            past.fixed |= what.causes
        else:
            yield _trial(
                what, past, [past, *(other for other in pasts if other is not past and past.may_read(other))]
            )


def _trial(episode: Episode, past: Past, teachers: Sequence[Past]) -> Trial:
    first = episode.reds[0]
    failure = past.sources.failure(first)
    recurrence = any(episode.causes & teacher.fixed for teacher in teachers)
    trial = Trial(
        repository=past.name,
        at=first.ended,
        branch=episode.branch,
        pull=episode.pull.number if episode.pull else None,
        checks=episode.checks,
        url=first.check.url,
        summary=label(failure.signals[0]) if failure.signals else "",
        recurrence=recurrence,
        outcome="missed" if recurrence else "first",
    )
    if failure.unfixable and failure.signals:
        return replace(trial, outcome="infrastructure", recurrence=False, reason=failure.unfixable)
    if not failure.signals or not (commit := past.sources.commit(first.sha)):
        lost = "its commit is gone" if failure.signals else "its log has expired or shows no cause"
        return replace(trial, outcome="unreadable", reason=lost)
    problem = _problem(episode, past, commit)
    lenders = [each for each in teachers if each is past or episode.causes & each.fixed]
    return _answered(trial, episode, problem, lenders)


def _problem(episode: Episode, past: Past, commit: str) -> Problem:
    sources, clone, first = past.sources, past.sources.clone, episode.reds[0]
    default, under_review = sources.repo.info.default_branch, Change()
    on_a_pull = episode.pull if episode.pull and episode.branch == episode.pull.head_ref else None
    if (
        on_a_pull
        and clone.lookup(on_a_pull.base_sha)
        and (fork := clone.merge_base(on_a_pull.base_sha, commit))
    ):
        with suppress(TooLargeError):
            under_review = clone.change(fork, commit)
    return Problem(
        (sources.failure(first),),
        clone.tree(commit),
        past.draft.memory,
        sources.config,
        first.ended,
        seed=first.sha,
        under_review=under_review,
        on_default_branch=episode.branch == default and not on_a_pull,
        gene_files=gene_files(clone.tree(clone.heads[default])),
    )


def _answered(trial: Trial, episode: Episode, problem: Problem, lenders: Sequence[Past]) -> Trial:
    """Fill in the trial with the first fix that any lender's memory gives, or else a tool to run."""
    reasons: list[str] = []
    for lender in lenders:
        step = next_step(
            replace(problem, memory=lender.draft.memory), Progress(), fix_sources.KNOWN, Policy()
        )
        if isinstance(step, Try):
            fix, is_learned = step.mutation, any(gene.learned for gene in step.mutation.genes)
            return replace(
                trial,
                outcome=_compared(fix, episode),
                learned_in=lender.name if is_learned else None,
                diff=fix.change.diff,
                source=fix.source,
                first_day=not is_learned or _needs_no_memory(problem, lender),
            )
        reasons += step.reasons
    step = next_step(problem, Progress(), fix_sources.KNOWN, Policy(cannot_run=lambda tool: None))
    if isinstance(step, Run):
        is_learned = step.tool.gene is not None and step.tool.gene.learned
        reason = f"it would have run {step.tool.name}"
        return replace(
            trial, outcome="tool", reason=reason, source=step.tool.source, first_day=not is_learned
        )
    return replace(trial, reason="; ".join(dict.fromkeys(reasons)))


def _needs_no_memory(problem: Problem, past: Past) -> bool:
    blank = replace(problem, memory=_blank(past.sources))
    return isinstance(next_step(blank, Progress(), fix_sources.KNOWN, Policy()), Try)


def _compared(mutation: Mutation, episode: Episode) -> Outcome:
    """Compare Evo's fix with the people's.

    It is the same if it makes all their edits that answer the failure, and none that they did not make.
    """
    if not episode.change or (episode.pull and is_evos(episode.pull.head_ref)):
        return "uncompared"
    needed, made, theirs = map(
        _edits, (attribute(episode.change, episode.failure), mutation.change, episode.change)
    )
    return "same" if needed <= made <= theirs else "different"


def _edits(change: Change) -> Counter[tuple[str, str]]:
    lines = ((file.path, line.rstrip()) for file in change for line in file.hunks if line[0] in "+-")
    return Counter(lines)
