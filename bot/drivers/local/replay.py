"""`evo replay`: edit the work tree with known fixes, and no model."""

from dataclasses import dataclass, field, replace
from functools import partial

from bot.drivers.local.genes import written_here
from bot.drivers.local.repair import Repair, named
from bot.drivers.local.workspace import LocalWorkspace
from bot.kernel import copies
from bot.kernel.change import Change
from bot.kernel.genes import lookup
from bot.kernel.memory.evidence import Evidence
from bot.kernel.memory.store import Draft
from bot.kernel.repair import Mutation, Run, Try
from bot.kernel.signals.failure import Failure


@dataclass(frozen=True)
class Replayed:
    reasons: list[str]
    """Why each fix that was passed over was."""
    mutations: list[Mutation] = field(default_factory=list)
    """One for each round."""
    change: Change = field(default_factory=Change)
    verified: bool = False
    waiting: Mutation | None = None
    """A fix that needs the user's approval."""


def preview(workspace: LocalWorkspace, failure: Failure | None, gene: str | None = None) -> Replayed:
    """The first fix that a replay would try. It runs no tool, and changes nothing."""
    repair = _open(workspace, failure, gene)
    if workspace.harm or not repair.problem.failures:
        return _declined(repair)
    repair.policy = replace(repair.policy, cannot_run=lambda tool: "Evo runs tools only to check their fix")
    step = repair.next()
    if isinstance(step, Try):
        return Replayed(repair.reasons, [step.mutation], step.mutation.change)
    return _declined(repair)


def describe(workspace: LocalWorkspace, failure: Failure) -> str | None:
    """Name the first fix that a replay would try, be it a tool's."""
    step = _open(workspace, failure, None).next()
    if isinstance(step, Try):
        return f"{named(step.mutation)} for {', '.join(step.mutation.change.paths[:5])}"
    return f"running {step.tool.name}" if isinstance(step, Run) else None


def replay(workspace: LocalWorkspace, failure: Failure | None, gene: str | None = None) -> Replayed:
    """Go through rounds until the check passes. With no check, apply the first fix, unproven.

    With no `failure`, the check gives it.
    """
    if workspace.check is None:
        found = preview(workspace, failure, gene)
        workspace.trial.apply(found.change)
        workspace.keep()
        return found
    repair = _open(workspace, failure, gene)
    repair.start()
    workspace.local.store.write("Record a replay", partial(_record, repair))
    if not repair.passed:
        return _declined(repair)
    workspace.keep()
    return Replayed(repair.reasons, repair.mutations, repair.whole, verified=True)


def _open(workspace: LocalWorkspace, failure: Failure | None, gene: str | None) -> Repair:
    local = workspace.local
    only = lookup.find(gene, local.store.read(), local.store.clock(), written_here().genes) if gene else None
    failure = failure or workspace.first_failure()
    case = local.case(failure)
    problem = local.problem(failure, case, workspace.check)
    if only:
        problem = replace(problem, only=only, asked=True, weight=lambda gene: 1.0)
    repair = Repair(workspace, problem, case)
    repair.on_try = lambda line: None
    if only:
        repair.policy = replace(repair.policy, approval=lambda mutation: None)
    return repair


def _declined(repair: Repair) -> Replayed:
    if repair.workspace.harm:
        return Replayed([repair.workspace.harm])
    if not repair.problem.failures:
        return Replayed(["the check passes already"])
    waiting = repair.waiting.mutation if repair.waiting else None
    return Replayed(repair.reasons or ["no known fix applies"], waiting=waiting)


def _record(repair: Repair, draft: Draft) -> None:
    """A gene leaves quarantine as the diff that its user approved, and no more than that."""
    local = repair.workspace.local
    approved = [each for each in repair.rounds if repair.passed and each.mutation.quarantined]
    if any(local.never_added(each.mutation.change) for each in approved):
        repair.workspace.say("The gene stays in quarantine, as it edited a file that git does not track.")
        return
    for each in approved:
        evidence = Evidence.of(each.mutation.change, each.problem.failure, local.matchers, local.secrets)
        for gene in each.mutation.quarantined:
            copies.narrow(draft, gene=gene, case=repair.case, evidence=evidence)
    repair.credit(draft)
