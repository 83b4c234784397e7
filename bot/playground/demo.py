"""The story that `evo demo` tells. Each chapter checks its claims, and stops the demo if one is untrue."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from bot.kernel.errors import EvoError
from bot.playground import harness, samples
from bot.playground.deployment import borrowed
from bot.playground.model import ScriptedModel, Step, call
from bot.playground.project import Project
from bot.playground.state import Pull
from bot.settings import Settings

T = TypeVar("T")

MODEL_SECONDS = 900
# By default the model waits half an hour after a gene is promoted, which happens in the fourth chapter.
SHOP = samples.PROJECT | {".github/evo.yml": "limits: {cooling_minutes: 0}\n"}
LINTED = samples.CODE | samples.workflow(run="python -m ruff check . && python -m ruff format --check .")
UNTIDY = "import json\nimport math\n\n\ndef boxes(items,per_box):\n    return math.ceil(items/per_box)\n"
BUG = "total([2, None, 3]) raises a TypeError. A missing price should count as nothing."
BUG_TEST = """\
import unittest

from prices import total


class MissingPrices(unittest.TestCase):
    def test_a_missing_price_counts_as_nothing(self):
        self.assertEqual(total([2, None, 3]), 5)
"""
SCRIPT: tuple[Step, ...] = (
    call("create_file", path="test_missing_prices.py", content=BUG_TEST),
    call("finish", title="Test that a missing price counts as nothing", strategy="Show the bug in a test."),
    call("edit_file", path="prices.py", old="sum(prices)", new="sum(price or 0 for price in prices)"),
    call("finish", title="Count a missing price as nothing", strategy="Treat None as zero when summing."),
)


@dataclass(frozen=True)
class Stage:
    playground: harness.Playground
    shop: Project
    say: Callable[[str], None]
    model: str | None  # the name of a real one

    def tell(self, *lines: str) -> None:
        for line in lines:
            self.say(f"   {line}")

    def red(self, project: Project, branch: str, cause: str = samples.ERROR) -> None:
        self.playground.wait(lambda: project.conclusions(branch) == {"failure"}, f"CI to fail on {branch}")
        log = (project.checks(branch)[0].log or "").splitlines()
        error = expect(next((line for line in log if cause in line), None), "CI gave the expected error")
        self.tell(f"CI is red on {project.repo} {branch}: {error.partition(' ')[2]}")

    def proposal(self, project: Project, earlier: int = 0, timeout: float = 60) -> Pull:
        """Evo's next pull request, once it is green and ready."""
        self.playground.settle(timeout)
        pulls = project.bot_pulls[earlier:]
        opened = len(pulls) == 1 and pulls[0].state == "open"
        expect(opened, f"Evo opened one pull request in {project.repo} ({self._excuse(project)})")
        pull = pulls[0]
        expect(project.conclusions(pull.head_sha) == {"success"}, f"CI passed on #{pull.number}")
        expect(not pull.draft, f"Evo marked #{pull.number} ready")
        self.tell(f"Evo opened {project.repo}#{pull.number} against {pull.base}: {pull.title}")
        return pull

    def _excuse(self, project: Project) -> str:
        """Evo's own reason: that of a case which came to nothing, or else its last one for starting none."""
        ended = [case["reason"] for case in project.cases if case.get("reason")]
        mine = (
            line["message"] for line in self.playground.evo.log if line.get("repository") == project.repo.id
        )
        return str((ended or [text for text in mine if not text.startswith("job done")] or ["no reason"])[-1])

    def replayed(self, project: Project, earlier: int = 0) -> Pull:
        pull = self.proposal(project, earlier)
        cases = (case for case in project.cases if case.get("pull") == pull.number)
        case = expect(next(cases, None), f"the case of #{pull.number} was recorded")
        expect(
            case.get("source") == "replay" and not case.get("cost", {}).get("tokens"),
            "the fix needed no model call",
        )
        return pull

    def show(self, project: Project, old: str, new: str) -> None:
        lines = project.repo.git.text("diff", "--unified=0", old, new).splitlines()
        changed = (line for line in lines if line[0] in "+-" and not line.startswith(("+++", "---")))
        self.tell(*(f"  {line[0]} {line[1:]}" for line in changed if line[1:].strip()))


def expect(value: T | None, claim: str) -> T:
    if not value:
        raise EvoError(f"the demo stopped, since this did not happen: {claim}")
    return value


def first_day(stage: Stage) -> None:
    """The first day: nothing is learned or configured"""
    depot = stage.playground.project(LINTED, name="depot", owner=stage.shop.repo.owner.login)
    red = depot.commit({"packing.py": UNTIDY}, "Count the boxes", branch="packing")
    depot.open_pull("packing", "Count the boxes")
    stage.red(depot, "packing", "imported but unused")
    pull = stage.proposal(depot)
    stage.show(depot, red, pull.head_sha)
    expect(depot.genes and not depot.capsules, "a built-in gene made the fix")
    stage.tell("It ran ruff's safe fixes and its formatter, and the repository's own CI is green on them.")


def learn(stage: Stage) -> None:
    """A person fixes a failure, and Evo remembers how"""
    shop = stage.shop
    red = shop.commit(samples.BROKEN, "Add layered settings", branch="settings")
    pull = shop.open_pull("settings", "Add layered settings")
    stage.red(shop, "settings")
    stage.playground.settle()
    stage.tell("Evo has never seen this, and keeps quiet. The author pushes a fix:")
    stage.show(shop, red, shop.commit(samples.FIX, "Use collections.abc.Mapping", branch="settings"))
    stage.playground.settle()
    expect(shop.conclusions("settings") == {"success"}, "CI passed on the fix")
    shop.merge(pull, "squash")
    stage.tell(f"CI is green, and #{pull.number} is merged.")
    stage.playground.settle()
    gene = expect(shop.genes, "a gene appeared on the evolution branch")[0]
    stage.tell(f"Gene {gene['id']} is now on the evolution branch: {gene['summary']}")


def replay(stage: Stage) -> None:
    """The same failure comes back on another branch"""
    shop = stage.shop
    copied = {
        path.replace("settings", "old_settings"): text.replace("from settings", "from old_settings")
        for path, text in samples.BROKEN.items()
    }
    shop.commit(copied, "Bring over the settings from an old checkout", branch="old-settings")
    shop.open_pull("old-settings", "Bring over the old settings")
    stage.red(shop, "old-settings")
    pull = stage.replayed(shop)
    stage.tell("It replayed that fix with no model call, and the repository's own CI is green on it.")
    shop.merge(pull)
    stage.playground.settle()
    expect(shop.conclusions("old-settings") == {"success"}, "the merged replay turned the branch green")
    stage.tell("Once that is merged, the branch is green.")


def adapt(stage: Stage) -> None:
    """The same mistake, in code that looks different"""
    shop, earlier = stage.shop, len(stage.shop.bot_pulls)
    red = shop.commit(samples.differently_broken("report"), "Add a report", branch="report")
    shop.open_pull("report", "Add a report")
    stage.red(shop, "report")
    pull = stage.replayed(shop, earlier)
    stage.show(shop, red, pull.head_sha)
    stage.tell(
        "The stored patch does not apply here. The rules learned from it do: green, and no model call."
    )
    gene = shop.genes[0]
    stage.tell(f"The gene has {gene['successes']} verified successes, and is {gene['state']}.")


def reason(stage: Stage) -> None:
    """Something new: a labelled issue goes to the model"""
    shop, earlier, known = stage.shop, len(stage.shop.bot_pulls), len(stage.shop.genes)
    scripted = "No model is configured, so THIS STEP IS SCRIPTED: a stand-in gives prepared answers."
    stage.tell(f"The model is {stage.model}." if stage.model else scripted)
    issue = shop.open_issue("A missing price breaks the total", BUG, ["evolve"])
    stage.tell(f"A maintainer opens #{issue.number} and labels it evolve: {issue.title}")
    pull = stage.proposal(shop, earlier, MODEL_SECONDS if stage.model else 60)
    stage.show(shop, pull.fork_point, pull.head_sha)
    proven = any(
        run.suite.branch == pull.head and run.suite.conclusion == "failure" for run in shop.repo.runs
    )
    expect(proven or stage.model, "the new test failed before the fix")
    stage.tell(
        "CI failed on the test alone, and passed with the fix."
        if proven
        else "CI is green, but no test failed first."
    )
    shop.merge(pull)
    stage.playground.settle()
    expect(len(shop.genes) > known, "the model's fix became a gene")
    stage.tell(f"It is merged, and remembered as gene {shop.genes[-1]['id']}.")


def spread(stage: Stage) -> None:
    """One fix heals the repositories that trust this one"""
    owner = stage.shop.repo.owner.login
    trusting = samples.PROJECT | {".github/evo.yml": f"trust: [{owner}/*]\n"}
    others = [
        stage.playground.project(trusting, name=name, owner=owner) for name in ("billing", "search", "mail")
    ]
    stage.playground.settle()
    for project in others:
        project.commit(samples.differently_broken(project.repo.name), "Describe items")
    for project in others:
        stage.red(project, "main")
    for project in others:
        stage.replayed(project)
    stage.tell(f"All {len(others)} are green, from the one fix in {stage.shop.repo}, with no model call.")


CHAPTERS = (first_day, learn, replay, adapt, reason, spread)


def run(say: Callable[[str], None]) -> None:
    settings, started = Settings.load(), time.monotonic()
    say("Starting a local GitHub, and the real Evo server and workers against it.")
    with ScriptedModel(*SCRIPT) as stand_in:
        own = {name: value for name, value in borrowed(settings).items() if name.startswith("OPENAI_")}
        with harness.playground(own if settings.has_model else stand_in.environment) as playground:
            model = settings.model_name if settings.has_model else None
            stage = Stage(playground, playground.project(SHOP, owner="acme"), say, model)
            playground.settle()
            for number, chapter in enumerate(CHAPTERS, start=1):
                say(f"\n{number}. {chapter.__doc__}")
                chapter(stage)
    say(f"\nEvery step happened, in {time.monotonic() - started:.0f} s. To try it by hand: evo playground")
