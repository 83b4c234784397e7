"""What Evo would have done about past failures, knowing at each moment only what had happened by then."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from bot import sources as fix_sources
from bot.features.history.findings import Episode, Findings
from bot.features.history.reverts import Revert
from bot.features.history.sources import Sources
from bot.features.history.teacher import Teacher
from bot.features.history.timeline import Timeline
from bot.features.history.track import LONG_AGO
from bot.features.history.visit import Tell, rest
from bot.git.store_backend import BranchSnapshot
from bot.kernel.change import Change
from bot.kernel.memory.memory import Memory, label
from bot.kernel.memory.progress import Progress
from bot.kernel.memory.store import Draft
from bot.kernel.memory.tables import connect
from bot.kernel.repair import Mutation, Policy, Problem, Try, next_step
from bot.kernel.rewrite import attribute

Outcome = Literal["same", "different", "uncompared", "missed", "first", "infrastructure", "unreadable"]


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
        """Nothing of a private repository reaches a public one."""
        return self.sources.repo.info.private or not other.sources.repo.info.private


def read(sources: Sources, since: datetime, tell: Tell) -> Past:
    timeline, findings = Timeline(sources, since, unmerged=True), Findings()
    tell(f"{sources.repo.info.full_name}: reading {len(timeline):,} commits and pull requests.")
    while timeline:
        rest(sources.repo, tell)
        findings.add(timeline.advance())
    findings.add(timeline.unfixed())
    findings.flakes = list({(flake.commit, flake.check): flake for flake in findings.flakes}.values())
    return Past(sources, findings, Draft(Memory(connect(), BranchSnapshot(sources.clone, None)), LONG_AGO))


def trials(pasts: Sequence[Past]) -> Iterator[Trial]:
    """In date order. A failure comes before a fix of the same second, which it could not have known."""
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
    if failure.kind == "infra" and failure.signals:
        return replace(trial, outcome="infrastructure", recurrence=False)
    if not failure.signals or not (commit := past.sources.commit(first.sha)):
        lost = "its commit is gone" if failure.signals else "its log has expired or shows no cause"
        return replace(trial, outcome="unreadable", reason=lost)
    tree = past.sources.clone.tree(commit)
    reasons: list[str] = []
    for teacher in (each for each in teachers if each is past or episode.causes & each.fixed):
        problem = Problem((failure,), tree, teacher.draft.memory, past.sources.config, first.ended, first.sha)
        step = next_step(problem, Progress(), fix_sources.KNOWN, Policy())
        if isinstance(step, Try):
            mutation = step.mutation
            source = teacher.name if any(gene.learned for gene in mutation.genes) else None
            return replace(
                trial, outcome=_compared(mutation, episode), learned_in=source, diff=mutation.change.diff
            )
        reasons += step.reasons
    return replace(trial, reason="; ".join(dict.fromkeys(reasons)) or "no gene answers this failure")


def _compared(mutation: Mutation, episode: Episode) -> Outcome:
    """The same fix makes every edit of the people's that answers the failure, and none that they did not."""
    if not episode.change:
        return "uncompared"
    needed, made, theirs = map(
        _edits, (attribute(episode.change, episode.failure), mutation.change, episode.change)
    )
    return "same" if needed <= made <= theirs else "different"


def _edits(change: Change) -> Counter[tuple[str, str]]:
    lines = ((file.path, line.rstrip()) for file in change for line in file.hunks if line[0] in "+-")
    return Counter(lines)
