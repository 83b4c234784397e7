"""`evo learn` and `evo replay`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import JsonOption, StoreOption, decline, say, say_diff, say_json
from bot.kernel.errors import EvoError

if TYPE_CHECKING:
    from bot.drivers.local.replay import Replayed

app = typer.Typer()

LogOption = Annotated[str, typer.Option(metavar="FILE", help="The failure's log, or - for standard input.")]


@app.command()
def learn(
    revision: Annotated[str, typer.Argument(metavar="REV", help="The commit of the fix, or a range A..B.")],
    log: LogOption,
    check: Annotated[
        str | None, typer.Option(metavar="CMD", help="Verify: it must fail before the fix and pass with it.")
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Remember a commit as the fix of a failure."""
    from bot.cli.inputs import read_text
    from bot.drivers.local.checkout import Checkout
    from bot.drivers.local.learn import vouch
    from bot.kernel.learning import NotLearned
    from bot.kernel.memory.projections import gene_json

    local = Checkout(store)
    local.require_enabled()
    try:
        gene = vouch(local, revision, local.read(read_text(log)), check, lambda text: say(text, err=True))
    except NotLearned as refusal:
        if json:
            say_json({"id": None, "reason": str(refusal)})
        decline(f"not learned: {refusal}")
    if json:
        say_json(gene_json(gene))
    else:
        what = f"answers {gene.summary}" if gene.learned else "gives this fix, so no patch is kept"
        say(f"Gene {gene.id} ({gene.state}) {what}")
        if check and gene.learned and all(capsule.proof == "vouched" for capsule in gene.capsules):
            say("The check passes without the fix too, so the fix rests on your word.")
        if gene.advice:
            say("The log does not show which of the commit's edits is the fix, so the gene is only advice")
            say("for the model. To have it replayed, learn it with --check CMD, which tries the edits.")


@app.command()
def replay(
    log: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The log, or -. By default the check gives it."),
    ] = None,
    check: Annotated[
        str | None, typer.Option(metavar="CMD", help="Try the known fixes until this command passes.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the diff and change nothing.")] = False,
    gene: Annotated[
        str | None, typer.Option(metavar="ID", help="Use only this gene. Approves a quarantined one.")
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Edit the working tree with the best known fix for a failure."""
    from bot.cli.inputs import read_text
    from bot.drivers.local import replay as flow
    from bot.drivers.local.repair import named
    from bot.drivers.local.workspace import LocalWorkspace

    if log is None and check is None:
        raise EvoError("a replay needs --log FILE, or --check CMD to give the log")
    workspace = LocalWorkspace(store, check, partial(say, err=True), with_model=False)
    failure = None if log is None else workspace.local.read(read_text(log))
    if dry_run:
        result = flow.preview(workspace, failure, gene)
    else:
        with workspace.lock():
            result = flow.replay(workspace, failure, gene)
    if store and not store.exists() and not result.change:
        result.reasons.append(f"there is no store at {store}")
    if json:
        say_json(_described(result, dry_run))
    elif result.change and dry_run:
        say_diff(result.change.diff)
    elif result.waiting:
        say(result.waiting.change.diff)
    if not result.change:
        if len(result.reasons) == 1:
            decline(result.reasons[0])
        decline("no known fix was kept", result.reasons)
    if not (json or dry_run):
        means = " and ".join(dict.fromkeys(map(named, result.mutations)))
        say(f"Changed {', '.join(result.change.paths)} with {means}.")
        say("The check passes." if result.verified else "No check has run: add --check CMD to prove it.")


def _described(result: "Replayed", dry_run: bool) -> dict[str, object]:
    mutations = result.mutations
    return {
        "applied": bool(mutations) and not dry_run,
        "verified": result.verified,
        "source": mutations[0].source if mutations else None,
        "sources": [mutation.source for mutation in mutations],
        "genes": list(dict.fromkeys(gene.id for mutation in mutations for gene in mutation.genes)),
        "files": result.change.paths,
        "diff": result.change.diff,
        "reasons": list(dict.fromkeys(result.reasons)),
    }
