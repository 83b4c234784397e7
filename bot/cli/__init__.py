"""The `evo` command. Each module here imports its machinery inside its commands, to keep start-up quick."""

import importlib
import sys
from typing import Annotated, NoReturn

import typer

from bot.cli.options import say
from bot.kernel.errors import EvoError

MODULES = (
    "serve",
    "demo",
    "signals",
    "replay",
    "fix",
    "run",
    "action",
    "genes",
    "store",
    "exchange",
    "history",
    "cycle",
    "genome",
    "doctor",
)
QUICK = ("run", "signals")
"""These go around typer, which takes 0.1 s to build a command. It still gives their help and errors."""


def build() -> typer.Typer:
    app = typer.Typer(
        help="Evo turns red checks green, and remembers how.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for name in MODULES:
        app.add_typer(importlib.import_module(f"bot.cli.{name}").app)
    return app


def main() -> None:
    try:
        if sys.argv[1:] and sys.argv[1] in QUICK:
            importlib.import_module(f"bot.cli.{sys.argv[1]}").run_if_well_formed(sys.argv[2:])
        sys.exit(build()(sys.argv[1:] or ["--help"], prog_name="evo", standalone_mode=False))
    except typer.Exit as end:
        sys.exit(end.exit_code)
    except typer.TyperException as misuse:
        _fail(f"{misuse.format_message().rstrip('.')}. See evo --help.")
    except EvoError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    except Exception as fault:
        # A traceback would end with exit code 1, which means "nothing to do".
        if sys.flags.dev_mode:
            raise
        _fail(f"unexpected {type(fault).__name__}: {fault}. PYTHONDEVMODE=1 shows where.")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"evo {version('evo-bot')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _fail(message: str) -> NoReturn:
    say(f"evo: {' '.join(message.split())}", err=True)
    sys.exit(2)
