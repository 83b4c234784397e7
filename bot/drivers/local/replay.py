"""`evo replay`: edit the work tree with the best known fix."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from bot.drivers.local.checkout import Check, Checkout, because
from bot.kernel import copies, ladder, learning
from bot.kernel.ladder import Mutation
from bot.kernel.memory.assets import Outcome
from bot.kernel.memory.evidence import Evidence
from bot.kernel.memory.store import Draft
from bot.kernel.signals.failure import Failure
from bot.network import reputation


@dataclass
class Replayed:
    mutation: Mutation | None = None
    verified: bool = False
    reasons: list[str] = field(default_factory=list)
    """Why each fix that was passed over was."""
    quarantined: Mutation | None = None
    """A fix that waits for the user's approval."""


def replay(
    local: Checkout,
    failure: Failure,
    *,
    check: Check | None = None,
    gene: str | None = None,
    dry_run: bool = False,
) -> Replayed:
    """With a check, tries the candidates in turn and records how each gene did."""
    result = Replayed()
    candidates = _allowed(local, failure, gene, result)
    if check and not dry_run:
        _try_in_turn(local, failure, candidates, check, result)
    else:
        result.mutation = next(candidates, None)
        if result.mutation and not dry_run:
            local.tree.apply(result.mutation.change)
    return result


def _allowed(local: Checkout, failure: Failure, name: str | None, result: Replayed) -> Iterator[Mutation]:
    memory = local.store.read()
    only = memory.find(name) if name else None
    now, seed = local.store.clock(), local.case(failure)
    weight = reputation.weigher(lambda: {} if only else reputation.reputations(memory.genes.values(), now))
    search = ladder.climb(
        failure, local.tree, memory, now=now, seed=seed, only=only, asked=bool(only), weight=weight
    )
    result.reasons += search.declined if search.mutations else [search.reason]
    for mutation in search.mutations:
        if refusal := mutation.refusal(local.config, workflows=True, secrets=local.secrets):
            result.reasons.append(f"the gate refuses a fix: {refusal.reason}")
        elif mutation.quarantined and not only:
            result.quarantined = result.quarantined or mutation
            name = mutation.quarantined[0].id
            result.reasons.append(
                f"gene {name} is quarantined: read its diff, then approve it with --gene {name}"
            )
        else:
            yield mutation


def _try_in_turn(
    local: Checkout, failure: Failure, candidates: Iterator[Mutation], check: Check, result: Replayed
) -> None:
    """A gene has one outcome for the run: it succeeded if any of its candidates did."""
    unfixed = cache(lambda: local.read(check(Path.cwd()).output))
    failed: set[str] = set()
    for mutation in candidates:
        with local.tree.trying(mutation.change) as trial:
            ran = check(Path.cwd())
            if ran.passed:
                _keep_approved(local, failure, mutation)
                _record(local, failure, passed={gene.id for gene in mutation.genes}, failed=failed)
                trial.keep()
                result.mutation, result.verified = mutation, True
                return
        after = local.read(ran.output)
        if learning.at_fault(mutation.signals, mutation.change.paths, [after], lambda: [failure, unfixed()]):
            failed |= {gene.id for gene in mutation.genes}
        files = ", ".join(mutation.change.paths[:3])
        result.reasons.append(f"the check failed with the fix to {files}{because(after)}")
    _record(local, failure, passed=set(), failed=failed)


def _keep_approved(local: Checkout, failure: Failure, mutation: Mutation) -> None:
    """A gene leaves quarantine as the diff that its user approved, and no more than that."""
    for gene in mutation.quarantined:
        evidence = Evidence.of(mutation.change, failure, local.matchers, local.secrets)
        narrow = partial(copies.narrow, gene=gene, case=local.case(failure), evidence=evidence)
        local.store.write("Keep the diff that a user approved", narrow)


def _record(local: Checkout, failure: Failure, *, passed: set[str], failed: set[str]) -> None:
    def credit(draft: Draft) -> None:
        for name in sorted(passed | failed):
            outcome = Outcome(
                case=local.case(failure),
                at=draft.now,
                result="success" if name in passed else "failure",
                environment=str(failure.environment)[:200],
            )
            learning.credit(draft, name, outcome)

    local.store.write("Record a replay", credit)
