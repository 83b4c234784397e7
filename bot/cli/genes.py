"""`evo genes`, `evo show`, `evo revoke` and `evo forget`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import JsonOption, StoreOption, decline, say, say_json
from bot.kernel.errors import EvoError

if TYPE_CHECKING:
    from bot.kernel.memory.assets import Gene

app = typer.Typer()
genes_app = typer.Typer()
app.add_typer(genes_app, name="genes")

GeneArgument = Annotated[str, typer.Argument(metavar="ID", help="A gene's id, or the start of it.")]


@genes_app.callback(invoke_without_command=True)
def genes(
    context: typer.Context,
    builtin: Annotated[bool, typer.Option("--builtin", help="List the genes that ship with Evo.")] = False,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """List the genes."""
    if context.invoked_subcommand:
        return
    from bot.kernel.memory.projections import gene_json

    found = _built_in(store) if builtin else _own(store)
    if json:
        say_json([gene_json(gene) for gene in found])
    elif not found:
        say("No genes yet. Teach one with: evo learn REV --log FILE")
    else:
        width = max(10, *(len(gene.id) for gene in found))
        say(f"{'GENE':{width}}  {'STATE':11}  PASSED  FAILED  ANSWERS")
        for gene in found:
            say(f"{gene.id:{width}}  {gene.state:11}  {gene.successes:6}  {gene.failures:6}  {gene.summary}")


@genes_app.command("test")
def check_genes(
    path: Annotated[
        Path | None,
        typer.Argument(metavar="[PATH]", help="A file or a folder. By default, .github/evo/genes."),
    ] = None,
    json: JsonOption = False,
) -> None:
    """Check written genes, and run their examples."""
    from bot.drivers.local.genes import run_examples
    from bot.kernel.genes.format import FOLDER

    results = list(run_examples(path))
    if json:
        say_json([asdict(result) for result in results])
    if not results:
        decline(f"there is no .yml file in {path or FOLDER}")
    for result in results:
        for fault in result.faults:
            say(fault, err=True)
        if not (json or result.faults):
            passed = {0: "it has no examples", 1: "its example passes"}.get(result.examples)
            say(f"{result.file} is valid, and {passed or f'its {result.examples} examples pass'}.")
    if any(result.faults for result in results):
        raise typer.Exit(1 if all(result.valid for result in results) else 2)


@app.command()
def show(
    name: GeneArgument,
    yaml: Annotated[bool, typer.Option("--yaml", help="Print it as a file for .github/evo/genes.")] = False,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Show a gene: what it answers, its rules, its capsules and its history."""
    from bot.drivers.local.checkout import now, open_store
    from bot.drivers.local.genes import written_here
    from bot.kernel.genes import export, lookup
    from bot.kernel.memory.projections import capsule_json, gene_json

    if yaml and json:
        raise EvoError("choose either --yaml or --json")
    written = written_here().genes if "." in name else []
    if yaml and (text := lookup.text_of(name, written)):  # This needs no store.
        return say(text)
    memory = open_store(store).read()
    gene = lookup.find(name, memory, now(), written)
    if yaml:
        return say(export.as_yaml(gene, memory, written))
    rules = memory.lesson(gene).describe() if gene.learned else []
    patch = memory.evidence(gene.capsules[-1].evidence).change.diff if gene.capsules else ""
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
        "Definition": (lookup.text_of(gene.id, written) or "").splitlines(),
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
    from bot.drivers.local.genes import written_here
    from bot.kernel.genes import lookup
    from bot.kernel.learning import move
    from bot.kernel.memory.store import Draft

    written = written_here().genes if "." in name else []

    def record(draft: Draft) -> str:
        gene = lookup.find(name, draft.memory, draft.now, written)
        move(draft, gene, "revoked", "a user revoked it")
        return gene.id

    say(f"Gene {open_store(store).write('Revoke a gene', record)} is revoked.")


@app.command()
def forget(
    name: Annotated[
        str, typer.Argument(metavar="CAPSULE", help="An id from `evo show`, or the start of it.")
    ],
    store: StoreOption = None,
) -> None:
    """Drop one learned fix from its gene, and keep the others."""
    from bot.drivers.local.checkout import existing_store
    from bot.kernel.forgetting import forget as drop

    event, left = existing_store(store).write("Forget a capsule", lambda draft: drop(draft, name))
    rest = f"keeps {left} more" if left else "had no other, so it is gone"
    say(f"Forgot capsule {event.capsule}. Gene {event.gene} {rest}.")


def _own(store: Path | None) -> list["Gene"]:
    from bot.drivers.local.checkout import now, open_store
    from bot.drivers.local.genes import written_here
    from bot.kernel.genes import lookup

    memory, written = open_store(store).read(), written_here()
    for fault in written.faults:
        say(f"evo: {fault}", err=True)
    recorded = {g.id: g if g.learned else lookup.find(g.id, memory, now()) for g in memory.genes.values()}
    return list((recorded | {g.id: g for g in lookup.with_records(written.genes, memory, now())}).values())


def _built_in(store: Path | None) -> list["Gene"]:
    """Outside a repository they are listed without their records."""
    from bot.drivers.local.checkout import now, open_store
    from bot.drivers.local.genes import repository_root
    from bot.kernel.genes import lookup

    return lookup.built_in(open_store(store).read() if store or repository_root() else None, now())
