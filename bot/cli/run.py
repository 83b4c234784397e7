"""`evo run`. A green check must feel unwrapped, so nothing heavy is imported until there is work to do."""

import argparse
import sys
from functools import partial
from typing import Annotated

import typer

from bot.cli.options import StoreOption, folder_named, say

app = typer.Typer()


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], typer.Argument(metavar="CMD", help="The check and its arguments.")],
    fix: Annotated[bool, typer.Option("--fix", help="Apply a known fix. The exit code is then 1.")] = False,
    store: StoreOption = None,
) -> None:
    """Run a check. Name a known fix when it fails, and learn from whoever then makes it pass.

    For example: evo run --fix -- pytest -q
    """
    from bot.drivers.local.passthrough import notes_file, run_through

    ran = run_through(command)
    notes = notes_file(command)
    if notes is None or ran.interrupted or (ran.code == 0 and not notes.exists()):
        sys.exit(ran.code)
    from bot.drivers.local.watch import Watch

    tell, fixed = partial(say, err=True), False
    try:
        watch = Watch(command, notes, store, lambda line: tell(f"evo: {line}"))
        if ran.code:
            fixed = watch.red(ran.output, fix=fix)
        else:
            watch.green(ran.output)
    except Exception as fault:  # The exit code is the check's, whatever becomes of Evo.
        tell(f"evo: {' '.join(str(fault).split())}")
    sys.exit(1 if fixed else ran.code)


def run_if_well_formed(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--fix", action="store_true")
    parser.add_argument("--store", type=folder_named)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    try:
        given, unknown = parser.parse_known_args(arguments)
    except argparse.ArgumentError:
        return
    command = given.command[1:] if given.command[:1] == ["--"] else given.command
    if command and not unknown:
        run(command, given.fix, given.store)
