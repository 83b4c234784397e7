"""`evo signals`: what a log says went wrong."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.options import decline, say, say_json

if TYPE_CHECKING:
    from bot.kernel.signals.failure import Failure
    from bot.kernel.signals.matcher import Matcher

app = typer.Typer()


@app.command()
def signals(
    log: Annotated[str, typer.Argument(metavar="LOG", help="A CI log or a command's output; - for stdin.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    warnings: Annotated[bool, typer.Option("--warnings", help="List the warnings of a green log.")] = False,
) -> None:
    """Find the causes of a failure in a log. Exits 1 if there are none."""
    from bot.cli.inputs import read_pieces
    from bot.kernel.redact import SECRET_VARIABLES
    from bot.kernel.signals import read_log, read_warnings

    root = next((folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / ".git").exists()), None)
    read = read_warnings if warnings else read_log
    secrets = filter(None, map(os.getenv, SECRET_VARIABLES))
    failure = read(
        read_pieces(log), secrets=secrets, matchers=_matchers(root), root=str(root) if root else None
    )
    if as_json:
        say_json(_as_json(failure))
    if not failure.signals:
        decline(f"no {'warning' if warnings else 'cause'} found in this log")
    if not as_json:
        say("\n".join(_as_text(failure)))


def run_if_well_formed(arguments: list[str]) -> None:
    logs = [each for each in arguments if each not in ("--json", "--warnings")]
    if len(logs) == 1 and (logs[0] == "-" or not logs[0].startswith("-")):
        signals(logs[0], "--json" in arguments, "--warnings" in arguments)
        raise typer.Exit


def _matchers(root: Path | None) -> tuple["Matcher", ...]:
    from bot.cli.inputs import read_text

    path = root and next(root.glob(".github/evo.y*ml"), None)
    # The configuration's machinery takes longer to import than most logs take to read.
    if not path or not path.is_file() or "matchers" not in (text := read_text(path)):
        return ()
    from bot.kernel.config import load_config

    return tuple(load_config(text, None).matchers)


def _as_json(failure: "Failure") -> dict[str, Any]:
    from dataclasses import asdict

    return {
        "kind": failure.kind,
        "fingerprint": failure.fingerprint,
        "unfixable": failure.unfixable,
        "tests_run": failure.tests_run,
        "excerpt": failure.excerpt,
        "signals": [asdict(signal) for signal in failure.signals],
        "environment": asdict(failure.environment),
    }


def _as_text(failure: "Failure") -> Iterator[str]:
    yield f"{failure.kind} failure {failure.fingerprint}"
    if environment := str(failure.environment):
        yield f"on {environment}"
    if failure.unfixable:
        yield failure.unfixable
    for number, signal in enumerate(failure.signals, 1):
        yield f"\n{number}. {' '.join(filter(None, (signal.tool, signal.code)))}: {signal.message}"
        if signal.file:
            more = f" and {len(signal.sites) - 1} more" if len(signal.sites) > 1 else ""
            origin = " (raised in a dependency)" if signal.in_dependency else ""
            yield f"   at {signal.file}{f':{signal.line}' if signal.line else ''}{more}{origin}"
    yield "\nFrom the log:"
    yield from (f"  | {line}" for line in failure.excerpt.split("\n"))
