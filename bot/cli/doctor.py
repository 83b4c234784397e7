"""`evo doctor`."""

from typing import Annotated

import typer

app = typer.Typer()

COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@app.command()
def doctor(
    repositories: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[OWNER/NAME]...",
            help="Repositories to examine. By default, the first 20 of each installation.",
            show_default=False,
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as one JSON list.")] = False,
) -> None:
    """Check git, Redis, the model and the GitHub App, and say how to mend each fault."""
    import json
    from dataclasses import asdict

    from bot.features.doctor import examine
    from bot.github.repo import checked_name
    from bot.settings import Settings

    findings = []
    for finding in examine(Settings.load(), [checked_name(name) for name in repositories or ()]):
        findings.append(finding)
        if not as_json:
            status = typer.style(finding.status.ljust(8), fg=COLOURS[finding.status])
            typer.echo(f"{status} {finding.check}: {finding.detail}")
            if finding.mend:
                typer.echo(f"{'':8} {finding.mend}")
    if as_json:
        typer.echo(json.dumps([asdict(finding) for finding in findings], indent=2))
    raise typer.Exit(int(any(finding.status == "fault" for finding in findings)))
