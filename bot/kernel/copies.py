"""Genes from elsewhere. Each arrives as a quarantined copy, and none of its claims is believed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.kernel import gate
from bot.kernel.change import Change
from bot.kernel.learning import NotLearned, constraints_of, plain, unused
from bot.kernel.memory.assets import Capsule, Gene, Origin
from bot.kernel.memory.events import Learned, Moved
from bot.kernel.memory.evidence import MAX_FILES, MAX_SIZE, Evidence, redacted
from bot.kernel.memory.log import json_hash
from bot.kernel.memory.memory import TEACHERS, Memory, label
from bot.kernel.memory.store import Draft
from bot.kernel.redact import redact
from bot.kernel.rewrite import answered

LONGEST_LOG = 100_000
_TYPABLE = re.compile(r"[0-9a-z][0-9a-z_-]{3,39}")


def copy(
    draft: Draft, gene: Gene, evidence: Callable[[str], Evidence], source: Origin, secrets: Sequence[str] = ()
) -> Gene | None:
    """A new quarantined gene with the newest capsules that are not here yet, or `None` for a repeat.

    A copy never grows, so nothing can join it between an approval and the checks that release it.
    Raises `NotLearned`, and records nothing, if no capsule may be kept.
    """
    if gene.state == "revoked":
        raise NotLearned("it is revoked where it comes from")
    fresh: dict[str, tuple[Capsule, Evidence]] = {}
    refusals, known = [], False
    for capsule in gene.capsules[-TEACHERS:]:
        sent = evidence(capsule.evidence)
        if reason := _refusal(draft.memory, capsule, sent, secrets):
            refusals.append(reason)
            continue
        kept = _redacted(sent, secrets)
        if _is_here(draft.memory, name := kept.blobs()[0], kept, gene, source):
            known = True
        else:
            fresh[name] = capsule, kept
    if fresh:
        origin = source.replace(gene=gene.id, successes=gene.successes, failures=gene.failures)
        return _found(draft, gene, list(fresh.values()), origin, secrets)
    if known:
        return None
    raise NotLearned(next(iter(refusals), "it has no capsule"))


def of(memory: Memory, source: Origin) -> list[Gene]:
    """The copies of `source.gene`."""
    came = (gene for gene in memory.genes.values() if _is_from(gene, source))
    return [gene for gene in came if gene.copied_from and gene.copied_from.gene == source.gene]


def echoes(memory: Memory, source: Origin) -> list[Gene]:
    """Return the genes that were learned here only from replays of the copies of `source.gene`.

    A merged replay starts a gene of its own when it answered just some of the copy's signals.
    """
    names = {gene.id for gene in of(memory, source)}
    cases = {case.id for case in memory.cases.values() if names.intersection(case.genes)}
    return [
        gene
        for gene in memory.genes.values()
        if gene.learned
        and not gene.copied_from
        and gene.capsules[0].case in cases
        and all(capsule.source == "replay" for capsule in gene.capsules)
    ]


def covers(gene: Gene, source: Origin) -> bool:
    """Whether this gene's capsules count as already held when `source` offers them.

    A copy that another source revoked does not count.
    """
    return gene.state != "revoked" or gene.copied_from is None or _is_from(gene, source)


def revoke(draft: Draft, source: Origin, reason: str) -> list[Gene]:
    """Revoke the copies of `source.gene`, and the genes learned only from them.

    Their patches are not banned, since a source has no say over other genes.
    """
    reached = (*of(draft.memory, source), *echoes(draft.memory, source))
    live = [gene for gene in reached if gene.state != "revoked"]
    draft.record(*(Moved(gene=gene.id, state="revoked", reason=plain(reason, (), 500)) for gene in live))
    return [draft.memory.genes[gene.id] for gene in live]


def narrow(draft: Draft, gene: Gene, case: str, evidence: Evidence) -> None:
    """Limit a copy to the diff that a writer approved, since nobody has read the rest of it."""
    if any(capsule.case == case for capsule in draft.memory.find(gene.id).capsules):
        return
    change = Change(evidence.change.files[:MAX_FILES])
    name = draft.keep(replace(evidence, change=change))
    capsule = Capsule(
        id=json_hash([name, case])[:12],
        case=case,
        at=draft.now,
        evidence=name,
        patch=change.digest,
        proof="verified",
        vouched=True,
        source="replay",
        files=len(change.files),
        lines=change.lines,
        approved=True,
    )
    draft.record(Learned(gene=gene.id, capsule=capsule, summary=gene.summary))


def _is_from(gene: Gene, source: Origin) -> bool:
    """Whether the gene was copied from that repository. Ids are compared, since names can change."""
    came = gene.copied_from
    return came is not None and (came.node, came.repository_id) == (source.node, source.repository_id)


def _redacted(evidence: Evidence, secrets: Sequence[str]) -> Evidence:
    log = redact(evidence.log[:LONGEST_LOG], secrets)[:LONGEST_LOG]
    return replace(evidence, change=Change(tuple(redacted(f, secrets) for f in evidence.change)), log=log)


def _refusal(memory: Memory, capsule: Capsule, evidence: Evidence, secrets: Sequence[str]) -> str | None:
    change = evidence.change
    if not evidence.fits:
        return f"it is larger than {MAX_FILES} files or {MAX_SIZE // 10**6} MB"
    if len(set(change.paths)) < len(change.paths):
        return "its patch names a file twice"
    if capsule.proof != "unproven" and not (change and evidence.failure.signals):
        return "it has no patch, or its log shows no cause"
    if change and (revocation := memory.revocations.get(change.digest)):
        return f"its patch was revoked here: {revocation.reason}"
    refusal = gate.unlearnable(change, secrets, evidence.failure)
    return refusal.reason if refusal else None


def _is_here(memory: Memory, name: str, evidence: Evidence, gene: Gene, source: Origin) -> bool:
    """Whether the store already holds this capsule. Advice with no patch is compared by id and text."""
    alike = memory.holding(evidence.change.digest) if evidence.change else [memory.gene(gene.id)]
    return any(
        capsule.evidence == name and (evidence.change or held.strategy == plain(gene.strategy, (), 2000))
        for held in filter(None, alike)
        if covers(held, source) and (gene.advice or not held.advice)
        for capsule in held.capsules
    )


def _found(
    draft: Draft, gene: Gene, fixes: list[tuple[Capsule, Evidence]], source: Origin, secrets: Sequence[str]
) -> Gene:
    name = unused(draft.memory, gene.id if _TYPABLE.fullmatch(gene.id) else json_hash(gene.id)[:10])
    first = fixes[0][1]
    causes = answered(first.change, first.failure) or first.failure.signals
    for capsule, evidence in fixes:
        draft.record(
            Learned(
                gene=name,
                capsule=_capsule(draft, capsule, evidence, secrets),
                summary=plain(label(causes[0]) if causes and first.change else gene.summary, secrets, 200),
                strategy=plain(gene.strategy, secrets, 2000),
                fixer=gene.fixer,
                constraints=constraints_of(first.change),
                copied_from=source,
            )
        )
    return draft.memory.genes[name]


def _capsule(draft: Draft, foreign: Capsule, evidence: Evidence, secrets: Sequence[str]) -> Capsule:
    """Rebuild a foreign capsule with a new id, size and time, so that it cannot pass for a local one."""
    name, change = draft.keep(evidence), evidence.change
    return Capsule(
        id=(capsule_id := json_hash(["copy", name])[:12]),
        case=f"copied-{capsule_id}",
        at=draft.now,
        evidence=name,
        patch=change.digest,
        proof=foreign.proof,
        vouched=foreign.vouched,
        source=foreign.source,
        origin=foreign.origin,
        environment=plain(foreign.environment, secrets, 200),
        checks=tuple(plain(check, secrets, 200) for check in foreign.checks[:30]),
        files=len(change.files),
        lines=change.lines,
        tokens=min(foreign.tokens, 10**7),
        copied=True,
        taught_by=foreign.taught_by,
    )
