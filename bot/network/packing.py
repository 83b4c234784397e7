"""Converts between a stored gene and its form in an envelope."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.kernel import copies
from bot.kernel.change import Change, FileChange, decode, encode, is_safe_path
from bot.kernel.memory.assets import Capsule, Gene, Origin, Transition
from bot.kernel.memory.evidence import MAX_SIZE, Evidence
from bot.kernel.memory.memory import TEACHERS, Memory
from bot.kernel.memory.store import Draft
from bot.kernel.signals.matcher import Matcher
from bot.network.assets import MOST_SIGNALS, Bytes, SentCapsule, SentFile, SentGene
from bot.network.envelope import Refused


@dataclass(frozen=True)
class Arrival:
    """A gene from outside, with the evidence of its capsules."""

    gene: Gene
    evidence: dict[str, Evidence]
    source: Origin

    def keep(self, draft: Draft, secrets: Sequence[str]) -> Gene | None:
        """Store it in quarantine, or return `None` for a repeat.

        Raises `NotLearned` if it may not be kept.
        """
        return copies.copy(draft, self.gene, self.evidence.__getitem__, self.source, secrets)


def pack(memory: Memory, gene: Gene) -> SentGene:
    """Convert a gene for sending, with the capsules behind its rules and no outcomes or case ids."""
    capsules = list({c.evidence: c for c in gene.teachers or gene.capsules}.values())[-TEACHERS:]
    return SentGene(
        gene=gene.id,
        summary=gene.summary,
        signals=tuple(cause.fingerprint for cause in gene.causes[:MOST_SIGNALS]),
        strategy=gene.strategy,
        fixer=gene.fixer,
        capsules=tuple(pack_capsule(capsule, memory.evidence(capsule.evidence)) for capsule in capsules),
    )


def pack_capsule(capsule: Capsule, evidence: Evidence) -> SentCapsule:
    files = (
        {"path": f.path, "before": _packed(f.before), "after": _packed(f.after), "mode": f.mode}
        for f in evidence.change
    )
    return SentCapsule(
        **capsule.model_dump(include={"proof", "vouched", "source", "environment", "checks", "tokens"}),
        patch=readable(evidence.change),
        log=evidence.log,
        commit=capsule.origin.commit,
        matchers=tuple(matcher.model_dump(mode="json") for matcher in evidence.matchers),
        files=tuple(map(SentFile.model_validate, files)),
    )


def unpack(sent: SentGene, sender: str, now: datetime) -> Arrival:
    evidence = {f"{number:064}": _evidence(sent.gene, each) for number, each in enumerate(sent.capsules)}
    capsules = (
        Capsule(
            **each.model_dump(include={"proof", "vouched", "source", "environment", "checks", "tokens"}),
            id=name,
            case=name,
            at=now,
            evidence=name,
            patch=evidence[name].change.digest,
            origin=Origin(repository=sent.repository, commit=each.commit, node=sender),
        )
        for name, each in zip(evidence, sent.capsules, strict=True)
    )
    gene = Gene(
        id=sent.gene,
        summary=sent.summary,
        history=(Transition(state="quarantined", reason="", at=now),),
        capsules=tuple(capsules),
        strategy=sent.strategy,
        fixer=sent.fixer,
    )
    source = Origin(repository=sent.repository, repository_id=sent.repository_id, node=sender)
    return Arrival(gene, evidence, source)


def readable(change: Change) -> str:
    return encode(change.diff).decode(errors="replace")


def _evidence(gene: str, sent: SentCapsule) -> Evidence:
    try:
        files = (FileChange(f.path, _unpacked(f.before), _unpacked(f.after), f.mode) for f in sent.files)
        evidence = Evidence(Change(tuple(files)), sent.log, tuple(map(Matcher.model_validate, sent.matchers)))
    except ValueError:
        raise Refused(f"gene {gene} holds a file or a matcher that cannot be read") from None
    if not all(map(is_safe_path, evidence.change.paths)):
        raise Refused(f"gene {gene} names a path outside the repository")
    if not evidence.fits:
        raise Refused(f"gene {gene} holds a capsule that is larger than {MAX_SIZE // 10**6} MB")
    if readable(evidence.change) != sent.patch:
        raise Refused(f"gene {gene} shows a patch that is not the diff of its files")
    return evidence


def _packed(text: str | None) -> str | Bytes | None:
    if text is None or encode(text).decode(errors="replace") == text:
        return text
    return Bytes(base64=base64.b64encode(encode(text)).decode())


def _unpacked(content: str | Bytes | None) -> str | None:
    return decode(base64.b64decode(content.base64, validate=True)) if isinstance(content, Bytes) else content
