"""`evo genes`, `evo show` and `evo store`."""

from typing import Annotated

import typer

from bot.cli.options import JsonOption, StoreOption, decline, say, say_json

app = typer.Typer()
store_app = typer.Typer(help="Check and mend the store.")
app.add_typer(store_app, name="store")

GeneArgument = Annotated[str, typer.Argument(metavar="ID", help="A gene's id, or the start of it.")]


@app.command()
def genes(store: StoreOption = None, json: JsonOption = False) -> None:
    """List the genes."""
    from bot.drivers.local.checkout import open_store
    from bot.kernel.memory.projections import gene_json

    found = list(open_store(store).read().genes.values())
    if json:
        return say_json([gene_json(gene) for gene in found])
    if not found:
        return say("No genes yet. Teach one with: evo learn REV --log FILE")
    say(f"{'GENE':10}  {'STATE':11}  PASSED  FAILED  ANSWERS")
    for gene in found:
        say(f"{gene.id:10}  {gene.state:11}  {gene.successes:6}  {gene.failures:6}  {gene.summary}")
    return None


@app.command()
def show(name: GeneArgument, store: StoreOption = None, json: JsonOption = False) -> None:
    """Show a gene: what it answers, its rules, its capsules and its history."""
    from bot.drivers.local.checkout import open_store
    from bot.kernel.memory.projections import capsule_json, gene_json

    memory = open_store(store).read()
    gene = memory.find(name)
    rules = memory.lesson(gene).describe()
    patch = memory.evidence(gene.capsules[-1].evidence).change.diff
    if json:
        fields = gene.model_dump(
            mode="json", include={"strategy", "fixer", "constraints", "history", "outcomes"}
        )
        capsules = [capsule_json(gene, capsule) for capsule in gene.capsules]
        return say_json({**gene_json(gene), **fields, "rules": rules, "capsules": capsules, "patch": patch})
    say(f"Gene {gene.id}: {gene.state}, {gene.successes} passed, {gene.failures} failed")
    sections = {
        "Answers": [cause.label for cause in gene.causes],
        "Strategy": gene.strategy.splitlines(),
        "Rules": rules,
        "Capsules": [
            f"{c.id}  {c.at:%Y-%m-%d}  {c.proof}, confidence {gene.confidence(c):.2f}"
            f"  {c.origin.repository} {c.origin.commit[:7]}  {c.environment}".rstrip()
            for c in gene.capsules
        ],
        "History": [f"{step.at:%Y-%m-%d}  {step.state}: {step.reason}" for step in gene.history],
        "Latest patch": patch.splitlines(),
    }
    for title, lines in sections.items():
        if lines:
            say("\n  ".join([f"\n{title}", *lines]))
    return None


@app.command()
def revoke(name: GeneArgument, store: StoreOption = None) -> None:
    """Stop using a gene. Only a person can teach its fix again."""
    from bot.drivers.local.checkout import open_store
    from bot.kernel.learning import move

    opened = open_store(store)
    gene = opened.read().find(name)
    opened.write("Revoke a gene", lambda d: move(d, d.memory.find(gene.id), "revoked", "a user revoked it"))
    say(f"Gene {gene.id} is revoked.")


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
        say(f"genes.json was lost, so check that none of these was revoked: {', '.join(purged.in_doubt)}.")
    if store is None:
        say("Publish it with: git push --force-with-lease origin evolution")
