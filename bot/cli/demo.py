import json
from typing import Annotated

import typer

app = typer.Typer()

GUIDE = """\
The playground and Evo are running. Ctrl-C stops both and deletes everything.

  git clone {clone_url}

  REST API    {api_url}/repos/{repo}
  token       {token}
  dashboard   {dashboard_url}  (sign in with {admin_token})
  Evo's log   {log}

Push a workflow and its `run:` steps run on this machine, as you.
"""


@app.command()
def demo() -> None:
    """Show the whole loop, against a local GitHub. Needs no account and no network."""
    import signal

    from bot.cli.options import say
    from bot.playground import demo

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server stops too
    demo.run(say)


@app.command()
def playground(
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the addresses and tokens as one line of JSON.")
    ] = False,
) -> None:
    """Run a local GitHub with Evo installed, until stopped, to try it by hand."""
    import secrets
    import time

    from bot.playground import harness
    from bot.playground.deployment import borrowed
    from bot.settings import Settings
    from bot.worker.supervisor import StopRequest

    defaults = {"EVO_ADMIN_TOKEN": secrets.token_urlsafe(18), "EVO_BUILTIN_GENES": "true"}
    environment = defaults | borrowed(Settings.load())
    stop = StopRequest()
    with harness.playground(environment) as running:
        shop = running.project({"README.md": "# Shop\n"}, owner="acme", grant=("actions", "workflows"))
        access = {
            "api_url": running.hub.api_url,
            "repo": shop.repo.full_name,
            "clone_url": shop.clone_url,
            "token": shop.token,
            "dashboard_url": f"{running.evo.url}/dashboard",
            "admin_token": environment["EVO_ADMIN_TOKEN"],
        }
        print(json.dumps(access) if as_json else GUIDE.format(**access, log=running.evo.log_path), flush=True)
        while not stop:
            running.evo.require_running()
            time.sleep(0.2)
