"""`evo fix`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import JsonOption, StoreOption, decline, say, say_json
from bot.kernel.errors import EvoError

if TYPE_CHECKING:
    from bot.drivers.local.fix import Fixing

app = typer.Typer()

NoSandboxOption = Annotated[
    bool, typer.Option("--no-sandbox", help="Check the model's edits without bubblewrap, as for a network.")
]


@app.command()
def fix(
    check: Annotated[str, typer.Option(metavar="CMD", help="The command that must pass.")],
    hint: Annotated[str, typer.Option(metavar="TEXT", help="Advice for the model.")] = "",
    no_sandbox: NoSandboxOption = False,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Make a failing check pass: with a known fix if there is one, else with the model."""
    from bot.agent import Outcome
    from bot.drivers.local import fix as flow
    from bot.drivers.local.repair import named
    from bot.drivers.local.workspace import LocalWorkspace
    from bot.kernel.memory.assets import BUILT_IN, WRITTEN

    workspace = LocalWorkspace(store, check, partial(say, err=True), sandboxed=not no_sandbox)
    with workspace.lock():
        repair = flow.fix(workspace, hint)
        genes = repair.conclude()
    headline, details = ("", []) if repair.passed else _why_not(repair)
    reason = f"{headline}: {'; '.join(details)}" if details else headline
    if json:
        say_json(_described(repair, genes, reason))
    if repair.stop and repair.stop.outcome in (Outcome.FAULT, Outcome.BILLING):
        raise EvoError(reason)
    if repair.stop and repair.stop.outcome is Outcome.PLAN:
        if not json:
            say(reason)
        decline("the model was unsure, and handed over a plan; nothing was changed")
    if not repair.passed:
        decline(headline, details)
    if not json:
        means = " and ".join(dict.fromkeys(map(named, repair.mutations)))
        say(f"Changed {', '.join(repair.whole.paths)} with {means}. The check passes.")
        cost = f"{repair.usage.tokens:,} tokens" if repair.usage.steps else "no model call"
        learned = (gene for gene in dict.fromkeys(genes) if not gene.startswith((BUILT_IN, WRITTEN)))
        say(f"It took {cost}." + "".join(f" Gene {gene} remembers it." for gene in learned))


def _why_not(repair: "Fixing") -> tuple[str, list[str]]:
    """The outcome, and the reasons behind it."""
    if repair.workspace.harm:
        return repair.workspace.harm, []
    if repair.stop:
        return repair.stop.reason, []
    if not repair.problem.failures:
        return "the check passes already", []
    reasons = list(dict.fromkeys(repair.reasons))
    if repair.problem.failure.unfixable or repair.workspace.model:
        return "no fix passes the check", reasons
    no_model = "no model is configured (set OPENAI_MODEL and OPENAI_API_KEY)"
    return f"no known fix passes the check, and {no_model}", reasons


def _described(repair: "Fixing", genes: list[str], reason: str) -> dict[str, object]:
    mutations = repair.mutations if repair.passed else []
    return {
        "fixed": repair.passed,
        "sources": [mutation.source for mutation in mutations],
        "genes": genes,
        "files": repair.whole.paths if mutations else [],
        "diff": repair.whole.diff if mutations else "",
        "tokens": repair.usage.tokens,
        "reason": reason,
    }
