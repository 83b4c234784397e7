"""Genes with a record, built without a store."""

from datetime import UTC, datetime, timedelta

from bot.kernel.lifecycle import transitions
from bot.kernel.memory.assets import Capsule, Gene, Origin, Outcome, Transition

NOW = datetime(2026, 6, 1, tzinfo=UTC)
RESULTS = {"+": "success", "-": "failure", "x": "rejected"}


def gene(record="", name="gene", *, at=NOW, state="candidate", tied=True, **capsule):
    """`record` is an outcome for each of some new cases, such as `++-x`."""
    capsule = {"proof": "verified", "files": 1, "lines": 2} | capsule
    made = Gene(
        id=name,
        summary=name,
        tied=tied,
        history=(Transition(state=state, reason="born so", at=at),),
        capsules=(
            Capsule(id="capsule", case="teacher", at=at, evidence="0" * 64, patch="0" * 64, **capsule),
        ),
        copied_from=Origin(repository="acme/other") if state == "quarantined" else None,
    )
    for number, mark in enumerate(record):
        made = after(made, mark, f"case-{number}", at)
    return made


def after(made, mark, case, at=NOW, **outcome):
    return reviewed(made.with_outcome(Outcome(case=case, at=at, result=RESULTS[mark], **outcome)), at)


def reviewed(made, at):
    for transition in transitions(made, at):
        made = made.moved(transition)
    return made


def days(count):
    return timedelta(days=count)
