"""Why a failure stands as it does, and what a person can do about it."""

import re
from typing import NamedTuple

from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.tally import Counted

TEACH = "Merge a fix of your own for Evo to learn, or write a gene in `.github/evo/genes`."
STEPS = {
    r"the gate refused a fix: .*, and the limit is \d+$": (
        "Fix it by hand, or change the limit in `.github/evo.yml`."
    ),
    "the gate refused a fix: .* by protected_paths$": (
        "Fix it by hand, or change `protected_paths` in `.github/evo.yml`."
    ),
    "the gate refused a fix: ": "Fix it by hand.",
    "someone undid this fix|a person closed this fix|every known fix has been tried": TEACH,
    r"\S+ was not run: ": "Add Evo's step to the job, so that it can run the tool there.",
    r"gene \S+ does not apply: ": "Merge one fix by hand, so that the gene learns this form too.",
    r"gene \S+ is passed over|(the fix|(the fixer )?\S+) changed nothing": TEACH,
    "the failure comes from ": "Fix it there, then update this branch.",
    "it is a draft": "Mark the pull request ready, or comment `/evo replay`.",
    "Evo is paused here": "Comment `/evo resume`.",
}
"""The next step for a clause that starts so, where no name or quotation can be. The most telling is first."""
NO_MATCH = "the log names no file of this repository for it"


class Advice(NamedTuple):
    why: str
    next_step: str = ""
    reason: str = ""
    """The whole of Evo's reason, where `why` is a part of it or a summary."""


def advise(counted: Counted) -> Advice:
    failure, case = counted.failure, counted.case
    if counted.outcome == "evo":
        return Advice("Evo fixes this.", "To catch it before CI does, run the check with `evo run --fix`.")
    if counted.outcome == "inherited":
        return Advice("The base branch had the same error.", "Fix it there, then update this branch.")
    if counted.outcome == "unfixable" and failure.unfixable:
        return Advice(_sentence(failure.unfixable), "Read the log, and mend the cause outside the code.")
    if counted.outcome == "unfixable":
        return Advice("A flake: it passed on the same commit.", "Mend the flaky test, or set `rerun_flaky`.")
    if case and counted.outcome == "waiting":
        return _waiting(case)
    if case and case.result == "open":
        return Advice("Evo is working on a fix.")
    if case and case.result in ("rejected", "reverted"):
        return Advice(f"A person {case.result} Evo's fix.", TEACH, case.reason)
    if case and case.reason and case.result != "superseded":
        return Advice(_sentence(case.reason.partition("; ")[0].partition("\n")[0]), TEACH, case.reason)
    return unfixed(failure.reason)


def approval_of(case: CaseRecord) -> str:
    """The comment that approves the diff which the case has shown."""
    return f"/evo replay {case.work.shown.digest[:10]}" if case.awaits_approval and case.work.shown else ""


def _waiting(case: CaseRecord) -> Advice:
    if command := approval_of(case):
        return Advice("A fix awaits approval.", f"Read Evo's diff, then comment `{command}`.", case.reason)
    if case.result == "ready":
        return Advice(_sentence(case.reason or "CI has passed Evo's fix"), "Review the fix and merge it.")
    return Advice("Evo could only suggest a fix.", "Apply the patch that Evo posted.", case.reason)


def unfixed(reason: str) -> Advice:
    """The engine's reason has a clause from each source of fixes, and most only say that they had none."""
    clauses = [clause for clause in reason.split("; ") if NO_MATCH not in clause]
    for start, step in STEPS.items():
        if clause := next((clause for clause in clauses if re.match(start, clause)), None):
            return Advice(_sentence(clause), step, reason if clause != reason else "")
    if len(clauses) > 1:
        return Advice("Evo knows no fix for this error.", TEACH, reason)
    return Advice(_sentence(reason), TEACH) if reason else Advice("Evo did not try to fix it.", TEACH)


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:].rstrip('.')}."
