"""`evo cycle` and `evo journal`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.fix import NoSandboxOption
from bot.cli.options import JsonOption, StoreOption, say, say_json
from bot.kernel.errors import EvoError

if TYPE_CHECKING:
    from bot.kernel.memory.growth import JournalEntry

app = typer.Typer()

LONGEST_OBJECTIVE = 8000


@app.command()
def cycle(
    objective: Annotated[str, typer.Argument(help="What to work toward. Without it, Evo picks.")] = "",
    check: Annotated[str | None, typer.Option(metavar="CMD", help="The command that validates.")] = None,
    cycles: Annotated[int, typer.Option(metavar="N", help="How many cycles to run.")] = 1,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the decision as JSON and change nothing.")
    ] = False,
    no_sandbox: NoSandboxOption = False,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Choose one improvement, make it and check it. Run it again to resume after an interruption."""
    from bot.drivers.local.workspace import LocalWorkspace
    from bot.features.cycle.local import Cycles

    if check is None and not dry_run:
        raise EvoError("a cycle needs --check CMD to validate its change, or --dry-run")
    if not 1 <= cycles <= 1000:
        raise EvoError("--cycles must be from 1 to 1000")
    if len(objective) > LONGEST_OBJECTIVE:
        raise EvoError(f"the objective is longer than {LONGEST_OBJECTIVE:,} characters")
    workspace = LocalWorkspace(store, check, partial(say, err=True), sandboxed=not no_sandbox)
    if dry_run:
        choice = Cycles(workspace, objective).choose()
        if choice.fault:
            raise EvoError(choice.entry.reason)
        refused = choice.entry.reason if choice.entry.outcome in ("refused", "failed") else None
        say_json({**choice.entry.decision.model_dump(mode="json"), "refused": refused})
        return
    done = []
    with workspace.lock():
        for choice in Cycles(workspace, objective).run(cycles):
            done.append(choice.entry)
            if not json:
                say(_told(choice.entry))
    if json:
        say_json([_described(entry) for entry in done])
    if choice.fault:
        raise EvoError(choice.entry.reason)
    outcomes = {entry.outcome for entry in done}
    if outcomes & {"withdrawn", "failed"} or not outcomes & {"applied", "handed_over"}:
        raise typer.Exit(1)


@app.command()
def journal(store: StoreOption = None, json: JsonOption = False) -> None:
    """List what each cycle decided, and what came of it."""
    from bot.drivers.local.checkout import open_store

    entries = list(open_store(store).read().journal.values())
    if json:
        say_json([_described(entry) for entry in entries])
    else:
        say("\n".join(map(_told, entries)) or "No cycle has run yet.")


def _told(entry: "JournalEntry") -> str:
    decision = entry.decision
    lines = [f"{entry.id} {entry.outcome.replace('_', ' ')}: {decision.chosen_change or decision.diagnosis}"]
    if entry.reason not in ("", decision.diagnosis):
        lines.append(entry.reason)
    return "\n  ".join([*lines, *(f"Next: {step}" for step in decision.follow_ups)])


def _described(entry: "JournalEntry") -> dict[str, object]:
    return entry.model_dump(mode="json", exclude={"sketch"})
