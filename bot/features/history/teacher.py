"""Records the fixes, flakes and reverts found in history."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.drivers import tool_fixes
from bot.drivers.app.subject import key_of
from bot.features.history.findings import Episode, Findings
from bot.features.history.reverts import Revert
from bot.github import RepoInfo
from bot.kernel import learning
from bot.kernel.change import Tree
from bot.kernel.config import Config
from bot.kernel.learning import Fix, NotLearned
from bot.kernel.memory.assets import Flake, Gene, Origin
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.events import Flaked, Settled
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.store import Draft
from bot.kernel.repair import Problem
from bot.kernel.signals.matcher import Matcher
from bot.sources import hold

LANDED = ("ready", "merged", "applied", "reverted")
"""How a case may stand when its fix is on a branch. A merge can be seen before it is recorded."""


@dataclass
class Taught:
    learned: list[Gene] = field(default_factory=list)
    known: list[Gene] = field(default_factory=list)
    """The genes that had the fix already."""
    revoked: list[Gene] = field(default_factory=list)
    reverted: int = 0
    """How many of Evo's cases turned out to be reverted."""
    reasons: list[str] = field(default_factory=list)
    """Why each of the other failures taught nothing."""


@dataclass(frozen=True)
class Teacher:
    repository: RepoInfo
    matchers: Sequence[Matcher] = ()
    secrets: Sequence[str] = ()
    vouched: bool = False
    case: CaseRecord | None = None
    """The case behind one of Evo's pull requests, which the store may not hold yet."""

    def teach(self, draft: Draft, findings: Findings, tip: Tree | None = None) -> Taught:
        """Record the findings. A reverted fix that is back in `tip` keeps its gene."""
        taught = Taught()
        record_flakes(draft, findings.flakes)
        for episode in findings.episodes:
            try:
                self._learn(draft, episode, taught)
            except NotLearned as refusal:
                taught.reasons.append(str(refusal))
        for revert in findings.reverts:
            self._revoke(draft, revert, tip or revert.after, taught)
        return taught

    def _learn(self, draft: Draft, episode: Episode, taught: Taught) -> None:
        if episode.reason:
            raise NotLearned(episode.reason)
        fix = self._fix(draft.memory, episode)
        if fix.source == hold.NAME:
            raise NotLearned("a hold is a stop-gap, and no fix to repeat")
        if tool := _tool_behind(draft, episode):
            is_known = any(each.case == fix.case and each.result == "success" for each in tool.outcomes)
            tool = tool_fixes.credit(draft, tool, replace(fix, vouched=self.vouched))
            (taught.known if is_known else taught.learned).append(tool)
            return
        gene = _having(draft.memory, episode)
        if self.vouched and fix.change.digest in draft.memory.revocations:
            gene = learning.learn(draft, replace(fix, vouched=True), self.matchers, self.secrets)
            taught.learned.append(gene)
        elif gene:
            taught.known.append(gene)
        else:
            gene = learning.learn(draft, fix, self.matchers, self.secrets)
            taught.learned.append(gene)
        if self.vouched and not gene.tied and not any(capsule.vouched for capsule in gene.capsules):
            learning.learn(draft, replace(fix, vouched=True), self.matchers, self.secrets)

    def _fix(self, memory: Memory, episode: Episode) -> Fix:
        pull = episode.pull.number if episode.pull else None
        here = self.repository
        fix = Fix(
            episode.change,
            episode.failure,
            case=f"merged-{episode.landed[:12]}" if episode.landed else f"vouched-{pull}",
            proof=episode.proof,
            vouched=episode.proof == "vouched",
            origin=Origin(repository=here.full_name, repository_id=here.id, pull=pull, commit=episode.landed),
            checks=episode.checks,
            title=episode.pull.title if episode.pull else "",
        )
        case = self.case or _case_behind(memory, episode)
        # Under the case's id, its validation and its merge count as one success.
        if case and case.source and _is_evos(case, episode):
            fix = replace(fix, source=case.source, strategy=case.model.strategy, fixer=_fixer(case))
            return replace(fix, case=case.id, tokens=case.cost.tokens)
        return replace(fix, case=case.id) if case and case.green else fix

    def _revoke(self, draft: Draft, revert: Revert, tip: Tree, taught: Taught) -> None:
        memory, reason = draft.memory, f"its fix was reverted in {revert.name}"
        undone = [
            (gene.id, capsule.case)
            for gene in memory.genes.values()
            for capsule in gene.capsules
            if capsule.origin.repository_id in (0, self.repository.id)
            and revert.takes_back(capsule, memory, tip)
        ]
        names = [name for name, _ in undone]
        teachers = {case for _, case in undone}
        for case in [case for case in memory.cases.values() if case.result in LANDED]:
            if case.id in teachers:
                names += case.genes
            elif rounds := revert.rounds_undone(case, tip):
                names += [gene for each in rounds for gene in each.genes]
            else:
                continue
            if case.result != "reverted":
                draft.record(Settled(case=case.replace(result="reverted", reason=reason, at=draft.now)))
                taught.reverted += 1
        for gene in filter(None, (memory.record_of(name, draft.now) for name in names)):
            if gene.state != "revoked":
                learning.move(draft, gene, "revoked", reason)
                taught.revoked.append(memory.genes[gene.id])


def record_flakes(draft: Draft, flakes: Sequence[Flake]) -> None:
    for flake in flakes:
        if f"{flake.commit} {flake.check}" not in draft.memory.flakes:
            draft.record(Flaked(flake=flake))


def _tool_behind(draft: Draft, episode: Episode) -> Gene | None:
    if episode.tree is None:
        return None
    problem = Problem((episode.failure,), episode.tree, draft.memory, Config(), draft.now, "")
    return tool_fixes.maker(problem, episode.change)


def _having(memory: Memory, episode: Episode) -> Gene | None:
    """Return the gene that already holds this fix.

    One fix can be found three times: in its pull request, on its branch, and in a backfill.
    """
    digest = episode.change.digest
    for gene in sorted(memory.holding(digest), key=lambda gene: gene.state == "revoked"):
        same = any(c.patch == digest and c.origin.commit == episode.landed != "" for c in gene.capsules)
        if same and (not episode.causes or episode.causes & {cause.fingerprint for cause in gene.causes}):
            return gene
    return None


def _is_evos(case: CaseRecord, episode: Episode) -> bool:
    """Whether the episode's change is the case's own patch, or an unamended part of it."""
    unamended = episode.pull is not None and episode.pull.head_sha == case.commit
    return episode.change.digest == case.patch or (
        unamended and (case.work.failing_test_sha != "" or len(case.rounds) > 1)
    )


def _fixer(case: CaseRecord) -> str | None:
    return next((each.tool for each in case.rounds if each.source == "fixer"), None)


def _case_behind(memory: Memory, episode: Episode) -> CaseRecord | None:
    """Return the case that worked on this failure, if any.

    A case that failed or was rejected is skipped, so that someone else's fix does not change its result.
    """
    pull, reds = episode.pull, {red.sha for red in episode.reds}
    cases = memory.cases_of(f"fork-{pull.number}" if pull and pull.from_fork else key_of(episode.branch))
    if pull and (own := memory.cases.get(pull.head_ref.removeprefix("evo/"))) and own.pull == pull.number:
        return own
    alike = (case for case in reversed(cases) if case.base in reds and episode.causes & set(case.signals))
    return next((case for case in alike if case.result not in ("withdrawn", "unverified", "rejected")), None)
