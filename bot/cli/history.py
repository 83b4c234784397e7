"""`evo backfill` and `evo backtest`."""

import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.options import JsonOption, StoreOption, decline, say, say_json
from bot.kernel.errors import EvoError

if TYPE_CHECKING:
    from bot.github import Person

app = typer.Typer()

DaysOption = Annotated[int, typer.Option(min=1, max=400, metavar="N", help="How many days to go back.")]
OUTCOMES = {
    "same": "fixed as the people did",
    "different": "fixed differently",
    "uncompared": "given a fix, with none of the people's to compare",
    "tool": "given to the project's own tool, which a backtest cannot run",
    "missed": "missed, though the cause had been fixed before",
    "first": "met before any fix was known",
    "infrastructure": "of infrastructure, secrets or form, which no patch fixes",
    "unreadable": "with no readable log or commit",
}
MOST_LISTED = 20

tell = partial(say, err=True)


@app.command()
def backfill(
    repository: Annotated[str, typer.Argument(metavar="OWNER/REPO", help="The repository on GitHub.")],
    days: DaysOption = 90,
    again: Annotated[
        bool, typer.Option("--again", help="Read what an earlier backfill has read, too.")
    ] = False,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Learn from the fixes in a repository's history. Needs GITHUB_TOKEN."""
    from bot.drivers.local.checkout import now, open_store
    from bot.features.history.backfill import batches
    from bot.features.history.teacher import Teacher
    from bot.features.history.visit import rest, visit
    from bot.git import BranchBackend
    from bot.kernel.memory.store import Store

    folder = open_store(store) if store else None
    with visit(_person(), repository) as sources:
        if not sources.branches:
            decline(f"{repository} has no commits")
        target = folder or Store(BranchBackend(sources.clone), now)
        teacher = Teacher(sources.repo.info, sources.config.matchers, [sources.repo.token])
        for progress in batches(sources, target, teacher, days, again=again):
            tell(f"Read {progress.done:,} of {progress.total:,} commits and pull requests.")
            if not progress.finished:
                rest(sources.repo, tell)
        genes = len(target.read().genes)
    if json:
        say_json({"read": progress.done, "learned": progress.learned, "genes": genes})
    else:
        say(f"Fixes learned: {progress.learned:,}. Genes in the store: {genes:,}.")


@app.command()
def backtest(
    target: Annotated[
        str, typer.Argument(metavar="OWNER[/REPO]", help="One repository on GitHub, or all of an owner's.")
    ],
    days: DaysOption = 90,
    json: JsonOption = False,
) -> None:
    """Report what Evo would have fixed in the past. Needs GITHUB_TOKEN, and writes nothing."""
    from datetime import timedelta

    from bot.drivers.local.checkout import now
    from bot.features.history import backtest as flow
    from bot.features.history.visit import visit
    from bot.git import RefusedError
    from bot.github import Forbidden, NotFound
    from bot.kernel.config import ConfigError
    from bot.settings import Settings

    person, since, one = _person(), now() - timedelta(days=days), "/" in target
    names = [target] if one else [info.full_name for info in person.repositories(target) if not info.archived]
    pasts, skipped = [], {}
    with ExitStack() as visits:
        for name in names:
            try:
                sources = visits.enter_context(visit(person, name))
                sources.config = Settings.local().applied_to(sources.config)
                pasts.append(flow.read(sources, since, tell))
            except (ConfigError, Forbidden, NotFound, RefusedError) as error:
                if one:
                    raise
                skipped[name] = str(error)
        trials = list(flow.trials(pasts))
    counts = Counter[str](trial.outcome for trial in trials)
    report = {
        "repositories": [past.name for past in pasts],
        "skipped": skipped,
        "since": since.date().isoformat(),
        "failures": len(trials),
        "flakes": sum(len(past.findings.flakes) for past in pasts),
        "recurrences": sum(trial.recurrence for trial in trials),
        "first_day": sum(trial.first_day for trial in trials),
        "outcomes": {outcome: counts[outcome] for outcome in OUTCOMES},
        "trials": [asdict(trial) | {"at": trial.at.isoformat()} for trial in trials],
    }
    if json:
        say_json(report)
    else:
        say("\n".join(_lines(target, report)))


def _person() -> "Person":
    from bot.github import Person
    from bot.github.api import PUBLIC_API

    if not (token := os.getenv("GITHUB_TOKEN", "").strip()):
        raise EvoError("set GITHUB_TOKEN to a personal token: GitHub shows logs to no one without")
    return Person(token, os.getenv("GITHUB_API_URL", "").strip() or PUBLIC_API)


def _lines(target: str, report: dict[str, Any]) -> list[str]:
    lines = [f"{target} since {report['since']}", ""]
    lines += [f"{report[name]:7,} {name}" for name in ("failures", "recurrences", "flakes")]
    lines += ["", "With Evo and no model, the failures would have been:", ""]
    lines += [f"{report['outcomes'][outcome]:7,} {words}" for outcome, words in OUTCOMES.items()]
    lines += [
        "",
        f"{report['first_day']:7,} of those fixes would have come on the first day, with nothing learned",
    ]
    for outcome in ("same", "different", "uncompared", "tool", "missed"):
        trials = [trial for trial in report["trials"] if trial["outcome"] == outcome]
        lines += ["", f"{OUTCOMES[outcome].capitalize()}:"] if trials else []
        for trial in trials[-MOST_LISTED:]:
            where = f"#{trial['pull']}" if trial["pull"] else f" {trial['branch']}"
            elsewhere = trial["learned_in"] not in (None, trial["repository"])
            note = f"with a gene of {trial['learned_in']}" if elsewhere else trial["reason"][:200]
            lines.append(f"  {trial['at'][:10]}  {trial['repository']}{where}  {trial['summary'][:100]}")
            lines += [f"{'':14}{note}"] if note else []
        lines += (
            [f"  and {len(trials) - MOST_LISTED:,} before these: see --json"] if trials[MOST_LISTED:] else []
        )
    return lines + [f"\nSkipped {name}: {reason}" for name, reason in report["skipped"].items()]
