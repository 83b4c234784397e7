"""How a fix becomes a capsule of a gene, and how outcomes move that gene."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.kernel import gate, lifecycle
from bot.kernel.change import Change
from bot.kernel.errors import EvoError
from bot.kernel.lockfiles import is_lock_file
from bot.kernel.memory.assets import Capsule, Constraints, Gene, Origin, Outcome, Proof, Source, State
from bot.kernel.memory.events import Learned, Moved, Validated
from bot.kernel.memory.evidence import MAX_FILES, MAX_SIZE, Evidence
from bot.kernel.memory.log import json_hash
from bot.kernel.memory.memory import Memory, label
from bot.kernel.memory.store import Draft
from bot.kernel.redact import redact
from bot.kernel.rewrite import Needed, answered, attribute
from bot.kernel.signals.failure import Failure
from bot.kernel.signals.matcher import Matcher

LONGEST_LOCK_DIFF = 2000
"""The most lines of a lock file's diff that are kept."""


class NotLearned(EvoError):
    """A fix that must not become a gene."""


@dataclass(frozen=True)
class Fix:
    change: Change
    failure: Failure
    case: str
    """The id of the occasion. A patch is learned once for each, and each counts once toward promotion."""
    proof: Proof
    vouched: bool = False
    source: Source = "person"
    origin: Origin = field(default_factory=Origin)
    checks: tuple[str, ...] = ()
    title: str = ""
    """Stands in for the summary when the failure has no signal, as with an issue."""
    strategy: str = ""
    fixer: str | None = None
    tokens: int = 0
    needed: Needed | None = None
    """The part of the change that the check was found to need. The rest is not kept."""

    @property
    def kept(self) -> Change:
        return self.needed.change if self.needed else self.change

    @property
    def minimal(self) -> bool:
        return bool(self.needed and self.needed.minimal)


def learn(draft: Draft, fix: Fix, matchers: Sequence[Matcher] = (), secrets: Sequence[str] = ()) -> Gene:
    """Keep a fix, in the gene that answers the same signals or in a new one. Doing it twice adds nothing."""
    evidence = admissible(fix, matchers, secrets)
    tied = answered(evidence.change, evidence.failure)
    causes = tied or evidence.failure.signals
    capsule_id = json_hash([fix.change.digest, evidence.log if fix.vouched else "", fix.case, fix.proof])[:12]
    gene = _home(draft.memory, fix, {cause.fingerprint for cause in causes}, tied=bool(tied) or fix.minimal)
    if gene and any(capsule.id == capsule_id for capsule in gene.capsules):
        return gene
    if capsule_id in draft.memory.forgotten and not fix.vouched:
        raise NotLearned("a person had Evo forget this fix")
    capsule = Capsule(
        id=capsule_id,
        case=fix.case,
        at=draft.now,
        evidence=draft.keep(evidence),
        patch=fix.change.digest,
        proof=fix.proof,
        vouched=fix.vouched,
        minimal=fix.minimal,
        source=fix.source,
        origin=fix.origin,
        environment=str(fix.failure.environment)[:200],
        checks=tuple(plain(check, secrets, 200) for check in fix.checks[:30]),
        files=len(fix.kept.files),
        lines=fix.kept.lines,
        tokens=fix.tokens,
    )
    name = (
        gene.id if gene else unused(draft.memory, json_hash([capsule.evidence, fix.proof == "unproven"])[:10])
    )
    draft.record(
        Learned(
            gene=name,
            capsule=capsule,
            summary=plain(label(causes[0]) if causes else fix.title, secrets, 200),
            strategy=plain(fix.strategy, secrets, 1000),
            fixer=fix.fixer,
            constraints=constraints_of(fix.kept),
            revives=fix.vouched and fix.change.digest in draft.memory.revocations,
        )
    )
    if fix.proof == "verified":
        outcome = Outcome(
            case=fix.case,
            at=draft.now,
            result="success",
            environment=capsule.environment,
            pull=fix.origin.pull,
        )
        credit(draft, name, outcome)
    return review(draft, name)


def credit(draft: Draft, name: str, outcome: Outcome) -> None:
    """Record a gene's outcome, and change its state if that is now due."""
    gene = draft.memory.record_of(name, draft.now)
    if gene is None:
        return
    said = {each.result for each in gene.outcomes if each.case == outcome.case}
    if outcome.result == "failure" or outcome.result not in said:
        draft.record(Validated(gene=gene.id, outcome=outcome))
        review(draft, gene.id)


def review(draft: Draft, name: str) -> Gene:
    """Apply every change of state that is due, and return the gene."""
    gene = draft.memory.find(name)
    for transition in lifecycle.transitions(gene, draft.now):
        move(draft, draft.memory.genes[gene.id], transition.state, transition.reason)
    return draft.memory.genes[gene.id]


def move(draft: Draft, gene: Gene, state: State, reason: str) -> None:
    if state in lifecycle.LEGAL[gene.state]:
        patches = {capsule.patch for capsule in gene.capsules if state == "revoked"}
        draft.record(Moved(gene=gene.id, state=state, reason=reason[:500], patches=tuple(sorted(patches))))


def require_cause(fix: Fix) -> None:
    """Raise `NotLearned` unless there is a change, and a failure that a change could answer."""
    if not fix.failure.signals and fix.proof != "unproven":
        raise NotLearned("the log shows no cause, so Evo could not recognise this failure again")
    if not fix.change:
        raise NotLearned("it changes nothing")
    if fix.failure.kind == "infra":
        raise NotLearned("the failure is one of infrastructure, which no patch answers")


def admissible(fix: Fix, matchers: Sequence[Matcher], secrets: Sequence[str]) -> Evidence:
    """What the store would keep of a fix. Raises `NotLearned` if it may keep nothing."""
    require_cause(fix)
    change = _without_long_locks(fix.kept)
    if refusal := gate.unlearnable(change, secrets, fix.failure):
        raise NotLearned(refusal.reason)
    evidence = Evidence.of(change, fix.failure, matchers, secrets)
    if not evidence.fits:
        evidence = Evidence.of(attribute(change, fix.failure), fix.failure, matchers, secrets)
    if not evidence.change or not evidence.fits:
        raise NotLearned(f"it is larger than {MAX_FILES} files or {MAX_SIZE // 10**6} MB")
    return evidence


def _without_long_locks(change: Change) -> Change:
    """Drop long edits to lock files. They fit no other tree, and a tool can write them again."""
    kept = (f for f in change if not is_lock_file(f.path) or len(f.hunks) <= LONGEST_LOCK_DIFF)
    return Change(tuple(kept)) or change


def unused(memory: Memory, name: str) -> str:
    """Return `name`, or a hash of it if a gene has that id.

    Copies bring their own ids, so any may be taken.
    """
    while memory.gene(name):
        name = json_hash(name)[:10]
    return name


def _home(memory: Memory, fix: Fix, fingerprints: set[str], *, tied: bool) -> Gene | None:
    """Return the gene that a fix should join, or `None` if it needs a new one.

    A revoked patch joins its revoked gene, so that only a person can teach it again. A patch with no tie to
    its failure may have been luck, so it is kept apart from those that have one.
    """

    def same_kind(gene: Gene) -> bool:
        return (
            gene.unproven == (fix.proof == "unproven")
            and {c.fingerprint for c in gene.causes} == fingerprints
        )

    holders = [gene for gene in memory.holding(fix.change.digest) if not gene.in_quarantine]
    holders = [gene for gene in holders if gene.successes or not gene.copied_from]
    revocation = None if fix.vouched else memory.revocations.get(fix.change.digest)
    holders = [gene for gene in holders if revocation or gene.state != "revoked"]
    others = [g for g in memory.answering(fingerprints) if g.state != "revoked" and not g.in_quarantine]
    home = next(filter(same_kind, holders + [gene for gene in others if gene.tied == tied]), None)
    if home is None and revocation:
        raise NotLearned(f"this patch was revoked: {revocation.reason}")
    return home


def constraints_of(change: Change) -> Constraints:
    """Return a new gene's limits. It may edit more files than this fix, but `.github/` only if this did."""
    edits_ci = any(path.startswith(".github/") for path in change.paths)
    return Constraints(
        files=max(50, 5 * len(change.files)), forbidden_paths=() if edits_ci else ("/.github/",)
    )


def plain(text: str, secrets: Sequence[str], limit: int) -> str:
    return " ".join(redact(text, secrets).encode(errors="replace").decode().split())[:limit]
