"""The options that several commands share, and how they print."""

import json
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NoReturn

import typer


def folder_named(name: str) -> Path:
    """An unset variable in `--store "$DIR"` must not make a store of the current folder."""
    if not name.strip():
        raise typer.BadParameter("it needs a folder")
    return Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib's raises for an unknown user


StoreOption = Annotated[
    Path | None,
    typer.Option(
        "--store",
        metavar="DIR",
        parser=folder_named,
        help="Use the store in this folder, not the evolution branch.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]

CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def say(text: str, *, err: bool = False) -> None:
    """Text from a log or a store must not steer the terminal."""
    _write(CONTROLS.sub("\ufffd", text.removesuffix("\n")) + "\n", err=err)


def say_diff(diff: str) -> None:
    """Byte for byte, unless a terminal shows it, so that `git apply` takes it."""
    if sys.stdout.isatty():
        say(diff)
    else:
        _write(diff.encode(errors="surrogateescape"))


def say_json(value: object) -> None:
    _write(json.dumps(value, indent=2) + "\n")


def decline(reason: str, details: Iterable[str] = ()) -> NoReturn:
    """Exit with code 1. Each of the details gets a line below the reason."""
    lines = (" ".join(text.split()) for text in (reason, *dict.fromkeys(details)))
    say("evo: " + "\n  - ".join(lines), err=True)
    raise typer.Exit(1)


def _write(output: str | bytes, *, err: bool = False) -> None:
    """A reader that has left, as `head` does, changes neither the work nor the exit code."""
    try:
        typer.echo(output, nl=False, err=err)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
