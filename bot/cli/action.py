"""`evo action`, which `action.yml` runs."""

from functools import partial
from typing import Annotated

import typer

from bot.cli.options import decline, say

app = typer.Typer()


@app.command()
def action(check: Annotated[str, typer.Option(metavar="CMD", help="The command that failed.")]) -> None:
    """In a failed GitHub Actions job, write a fix to the job summary and prepare its upload."""
    from bot.drivers.local.action import Job, find_fix, publish
    from bot.drivers.local.checkout import require_command

    require_command(check)
    job = Job.take()
    found = find_fix(check, partial(say, err=True))
    publish(job, check, found)
    if not found.change:
        decline("no fix was found; the job summary says why")
    say("Evo found a fix. The job summary has it.")
