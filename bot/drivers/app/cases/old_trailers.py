"""Reads a case from a branch that release 0.1.0 left open. It kept the state in a commit's trailers."""

from contextlib import suppress
from urllib.parse import unquote

from pydantic import ValidationError

from bot.git import Commit
from bot.kernel.memory.cases import CaseRecord

SEAL = "Evo-Seal"
VALUES = ("base", "floor", "against", "thread", "source", "how", "fixer", "attempts", "phase", "proof")
LISTS = ("checks", "signals", "genes", "blamed", "patches")
STORED = {"id", "subject", "opened", "at", "pull", "green"}


def case(known: CaseRecord, commit: Commit) -> CaseRecord:
    """What the store holds of a case, brought up to date by its last commit."""

    def items(name: str) -> list[str]:
        return [unquote(item) for item in commit.trailers.get(f"Evo-{name.title()}", "").split(",") if item]

    fields = {name: item for name in VALUES for item in items(name)[:1]} | {n: items(n) for n in LISTS}
    with suppress(ValidationError, ValueError):
        read = CaseRecord.model_validate(
            {**known.model_dump(include=STORED), **fields, "result": "open", "title": commit.subject}
        )
        notes = known.model.replace(phase=read.model.phase)
        return read.replace(request=known.request, cost=known.cost, model=notes)
    return known
