"""`evo learn` and `evo replay`."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import JsonOption, StoreOption, decline, say, say_diff, say_json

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
    from bot.drivers.local.checkout import Checkout, shell
    from bot.drivers.local.learn import vouch
    from bot.kernel.learning import NotLearned
    from bot.kernel.memory.projections import gene_json

    local = Checkout(store)
    try:
        gene = vouch(local, revision, local.read(read_text(log)), None if check is None else shell(check))
    except NotLearned as refusal:
        if json:
            say_json({"id": None, "reason": str(refusal)})
        decline(f"not learned: {refusal}")
    if json:
        say_json(gene_json(gene))
    else:
        say(f"Gene {gene.id} ({gene.state}) answers {gene.summary}")
        if check and all(capsule.proof == "vouched" for capsule in gene.capsules):
            say("The check passes without the fix too, so the fix rests on your word.")


@app.command()
def replay(
    log: LogOption,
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
    from bot.drivers.local.checkout import Checkout, shell

    local = Checkout(store)
    failure = local.read(read_text(log))
    validator = None if check is None else shell(check)
    result = flow.replay(local, failure, check=validator, gene=gene, dry_run=dry_run)
    if store and not store.exists() and not result.mutation:
        result.reasons.append(f"there is no store at {store}")
    if json:
        say_json(_described(result, dry_run))
    elif result.mutation and dry_run:
        say_diff(result.mutation.change.diff)
    elif result.quarantined and not result.mutation:
        say(result.quarantined.change.diff)
    if result.mutation is None:
        decline("; ".join(dict.fromkeys(result.reasons)))
    if not (json or dry_run):
        replays = (f"gene {each.gene.id} ({each.how})" for each in result.mutation.replays)
        printed = ["the diff in the log"] if result.mutation.source == "printed" else []
        say(f"Changed {', '.join(result.mutation.change.paths)} with {' and '.join([*printed, *replays])}.")
        say("The check passes." if result.verified else "No check has run: add --check CMD to prove it.")


def _described(result: "Replayed", dry_run: bool) -> dict[str, object]:
    mutation = result.mutation
    return {
        "applied": bool(mutation) and not dry_run,
        "verified": result.verified,
        "source": mutation.source if mutation else None,
        "genes": [gene.id for gene in mutation.genes] if mutation else [],
        "files": mutation.change.paths if mutation else [],
        "diff": mutation.change.diff if mutation else "",
        "reasons": list(dict.fromkeys(result.reasons)),
    }
