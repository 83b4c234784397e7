"""`evo run`. A green check must feel unwrapped, so nothing heavy is imported until there is work to do."""

from functools import partial
from typing import Annotated

import typer

from bot.cli.options import StoreOption, say

app = typer.Typer()


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], typer.Argument(metavar="-- CMD...", help="The check and its arguments.")],
    fix: Annotated[bool, typer.Option("--fix", help="Apply a known fix. The exit code is then 1.")] = False,
    store: StoreOption = None,
) -> None:
    """Run a check. Name a known fix when it fails, and learn from whoever then makes it pass."""
    from bot.drivers.local.passthrough import notes_file, run_through

    ran = run_through(command)
    notes = notes_file(command)
    if notes is None or ran.interrupted or (ran.code == 0 and not notes.exists()):
        raise typer.Exit(ran.code)
    from bot.drivers.local.watch import Watch

    tell, fixed = partial(say, err=True), False
    try:
        watch = Watch(command, notes, store, lambda line: tell(f"evo: {line}"))
        if ran.code:
            fixed = watch.red(ran.output, fix=fix)
        else:
            watch.green()
    except Exception as fault:  # The exit code is the check's, whatever becomes of Evo.
        tell(f"evo: {' '.join(str(fault).split())}")
    raise typer.Exit(1 if fixed else ran.code)
