"""`evo genome`."""

from typing import Annotated

import typer

from bot.cli.options import JsonOption, StoreOption, say, say_json
from bot.kernel.errors import EvoError

app = typer.Typer()
genome = typer.Typer(help="The role and strategies that steer the model.")
app.add_typer(genome, name="genome")

LONGEST_PATCH = 1_000_000


@genome.command()
def show(
    generation: Annotated[int | None, typer.Option(metavar="N", help="Show an earlier generation.")] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Print the genome."""
    import yaml

    from bot.drivers.local.checkout import open_store

    memory = open_store(store).read()
    shown = memory.genome if generation is None else memory.generation_at(generation).genome
    if generation not in (None, shown.generation):
        raise EvoError(f"there is no generation {generation}; the latest is {memory.genome.generation}")
    if json:
        say_json(shown.model_dump(mode="json"))
    else:
        say(yaml.safe_dump(shown.model_dump(mode="json"), sort_keys=False, allow_unicode=True, width=110))


@genome.command()
def history(store: StoreOption = None, json: JsonOption = False) -> None:
    """List every generation, with its parent, its reason and its measured fitness."""
    from statistics import fmean

    from bot.drivers.genome import describe, lineage
    from bot.drivers.local.checkout import open_store
    from bot.kernel.fitness import scores

    memory = open_store(store).read()
    rows = []
    for each in lineage(memory):
        cases = scores(memory, each.number)
        fitness = round(fmean(cases), 2) if cases else None
        origin = each.model_dump(include={"parent", "by", "reason"})
        rows.append({"generation": each.number, **origin, "cases": len(cases), "fitness": fitness})
    if json:
        say_json(rows)
        return
    for row in rows:
        measured = f"fitness {row['fitness']} in {row['cases']}" if row["cases"] else "not measured"
        say(f"{row['generation']:>3}  {row['by']:<8}  {measured:<18}  {row['reason']}")
    say(f"In use: {describe(memory)}.")


@genome.command()
def patch(
    file: Annotated[str, typer.Argument(metavar="FILE", help="An RFC 6902 patch, or - for standard input.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the history.")] = "Patched by hand.",
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Make the next generation. A patch applies whole, within the allowlist, or not at all."""
    from json import loads

    from bot.cli.inputs import read_text
    from bot.drivers import genome as flow
    from bot.drivers.local.checkout import open_store
    from bot.settings import Settings

    text = read_text(file)
    if len(text) > LONGEST_PATCH:
        raise EvoError(f"{file} is longer than {LONGEST_PATCH:,} characters, the limit for a patch")
    try:
        operations = loads(text)
    except (ValueError, RecursionError) as error:
        raise EvoError(f"{file} is not JSON: {error}") from error
    settings = Settings.local(model=True)
    if settings.evo_paused:
        raise EvoError("EVO_PAUSED is set, so Evo changes nothing")
    child = flow.patch(open_store(store), operations, reason, settings.secrets)
    if json:
        say_json(child.model_dump(mode="json"))
    else:
        say(f"The genome is now generation {child.generation}.")
