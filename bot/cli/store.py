"""`evo store`."""

from typing import Annotated

import typer

from bot.cli.options import JsonOption, StoreOption, decline, say, say_json

app = typer.Typer()
store_app = typer.Typer(help="Check and mend the store.")
app.add_typer(store_app, name="store")


@store_app.command()
def sync() -> None:
    """Fetch the evolution branch from origin, put this clone's events on top, and push them."""
    from bot.drivers.local import remote
    from bot.git import Repository

    pushed = remote.sync(Repository.find())
    say("Pushed this clone's events to origin." if pushed else "This clone has nothing that origin lacks.")


@store_app.command()
def verify(store: StoreOption = None, json: JsonOption = False) -> None:
    """Check the hash chain, the evidence and the projections."""
    from bot.drivers.local.checkout import existing_store
    from bot.kernel.memory import upkeep

    faults = upkeep.verify(existing_store(store))
    if json:
        say_json({"sound": not faults, "faults": faults})
    if faults:
        decline("; ".join(faults))
    if not json:
        say("The store is sound.")


@store_app.command()
def rebuild(store: StoreOption = None) -> None:
    """Derive the projections from the log again."""
    from bot.drivers.local.checkout import existing_store
    from bot.kernel.memory import upkeep

    rebuilt = upkeep.rebuild(existing_store(store))
    say(f"Rebuilt {', '.join(rebuilt)}." if rebuilt else "The projections are current.")


@store_app.command()
def purge(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Genes, capsules or evidence files to drop.")
    ] = None,
    store: StoreOption = None,
) -> None:
    """Start a new chain without some evidence, or without damage. Rejections and revocations stay."""
    from bot.drivers.local.checkout import existing_store
    from bot.kernel.memory import upkeep

    opened = existing_store(store)
    purged = upkeep.purge(opened, names or ())
    say(f"Started a new chain, without any damaged events. Genes kept: {len(opened.read().genes)}.")
    say(f"Capsules dropped with their evidence: {', '.join(purged.removed) or 'none'}.")
    if purged.revoked_again:
        say(f"Revoked again, as the record of it was damaged: {', '.join(purged.revoked_again)}.")
    if purged.in_doubt:
        doubtful = ", ".join(purged.in_doubt)
        say(f"genes.json was lost or cut short, so check that none of these was revoked: {doubtful}.")
    if store is None:
        say("Publish it with: git push --force-with-lease origin evolution")
