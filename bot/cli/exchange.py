"""`evo export`, `evo import` and `evo node`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.options import JsonOption, StoreOption, decline, say, say_json
from bot.kernel.errors import EvoError

if TYPE_CHECKING:
    from bot.features.transfer import Imported

app = typer.Typer()


@app.command()
def export(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Where to write, or - for standard output.")],
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="Genes to take. Default: every unrevoked one."),
    ] = None,
    form: Annotated[
        Literal["envelope", "gep"],
        typer.Option("--format", help="A signed envelope, or GEP assets as JSON Lines."),
    ] = "envelope",
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Write genes to a file, with their patches and the files that those touch."""
    from bot.drivers.local import checkout
    from bot.features import transfer
    from bot.kernel.memory.log import LOG
    from bot.kernel.memory.projections import PATHS
    from bot.kernel.memory.store import FORMAT_FILE
    from bot.network import files
    from bot.network.keys import node_of
    from bot.settings import Settings

    if json and file == "-":
        raise EvoError("--json needs standard output for itself, so name a file")
    if store and Path(file).resolve() in {(store / name).resolve() for name in (LOG, FORMAT_FILE, *PATHS)}:
        raise EvoError(f"{file} is one of the store's own files: export to another")
    memory = checkout.existing_store(store).read()
    genes = transfer.chosen(memory, names or ())
    if genes and form == "gep":
        _write(file, files.as_gep(memory, genes))
    elif genes:
        _write(file, files.as_envelope(memory, genes, node_of(Settings.local()), checkout.now()))
    if json:
        say_json({"file": file if genes else None, "format": form, "genes": [gene.id for gene in genes]})
    if not genes:
        decline("the store has no gene to export")
    if not json and file != "-":
        say(f"Exported {_genes(len(genes))} to {file}.")


@app.command("import")
def import_(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="An envelope or GEP assets, or - for standard input.")
    ],
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Verify a file of genes, and keep them in quarantine."""
    from bot.drivers.local import checkout
    from bot.features import transfer
    from bot.network import files
    from bot.network.envelope import Refused
    from bot.settings import Settings

    name, secrets = "standard input" if file == "-" else file, Settings.local().secrets
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            arrivals = files.read(stream, checkout.now())
    except OSError as error:
        raise EvoError(f"cannot read {name}: {error.strerror}") from error
    except Refused as refusal:
        raise EvoError(f"{name} is refused: {refusal}") from refusal
    result = checkout.open_store(store).write("Import genes", lambda d: transfer.admit(d, arrivals, secrets))
    if result.refusals and not (result.genes or result.repeats):
        raise EvoError(f"{name} is refused: {result.refusals[0]}")
    sender = next((arrival.source.node for arrival in arrivals), "")
    if json:
        imported = [gene.id for gene in result.genes]
        say_json(
            {
                "sender": sender or None,
                "imported": imported,
                "repeats": result.repeats,
                "refused": result.refusals,
            }
        )
    if not arrivals:
        decline(f"{name} holds no gene")
    if not json:
        _tell(result, sender)


@app.command()
def node(json: JsonOption = False) -> None:
    """Print this deployment's public key, which its peers list in EVO_PEERS."""
    from bot.network.keys import node_of
    from bot.settings import Settings

    key = node_of(Settings.load()).key
    return say_json({"key": key}) if json else say(key)


def _write(file: str, data: bytes) -> None:
    try:
        with nullcontext(sys.stdout.buffer) if file == "-" else Path(file).open("wb") as stream:
            stream.write(data)
    except OSError as error:
        raise EvoError(f"cannot write {file}: {error.strerror}") from error


def _tell(result: "Imported", sender: str) -> None:
    known = f" Passed over {_genes(result.repeats)} that the store knows already." if result.repeats else ""
    say(f"Imported {_genes(len(result.genes))} into quarantine.{known}")
    for gene in result.genes:
        say(f"  {gene.id}  {'(advice for the model) ' if gene.advice else ''}{gene.summary}")
    for refusal in result.refusals:
        say(f"  {refusal}")
    if sender:
        say(f"Signed by node {sender}.")
    if not all(gene.advice for gene in result.genes):
        say("Read one with `evo show ID`, and approve it with `evo replay --log FILE --gene ID --check CMD`.")


def _genes(count: int) -> str:
    return f"{count} gene{'' if count == 1 else 's'}"
