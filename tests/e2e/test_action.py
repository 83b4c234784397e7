"""The App takes what the real `action.yml` uploads, and distrusts it."""

import json
import shlex

import pytest

from bot.kernel.change import FileChange
from bot.playground import samples
from tests.drivers.local.test_action import INSTALLED, LINT, SITE, TIDY, UGLY, workflow
from tests.e2e.story import answer
from tests.tools.projects import require

pytestmark = pytest.mark.full

CI = ".github/workflows/ci.yml"


def opened(playground, project, files):
    project.commit(files, "Add totals", branch="topic")
    pull = project.open_pull("topic", "Add totals")
    playground.settle(timeout=300)
    return pull


def test_a_prettier_and_eslint_failure_with_no_configuration_ends_as_a_green_pull_request(playground):
    require("prettier", "eslint")
    site = playground.project(SITE | workflow(LINT, INSTALLED))
    opened(playground, site, {"src/total.js": UGLY})
    [fix] = site.bot_pulls
    assert (fix.draft, fix.base, site.conclusions(fix.head)) == (False, "topic", {"success"})
    assert site.read("src/total.js", fix.head) == TIDY
    assert len(site.repo.runs) == 3, "main, the red pull request, and the fix"


def test_from_a_fork_the_upload_becomes_suggestions_and_nothing_is_pushed(playground):
    require("prettier", "eslint")
    site = playground.project(SITE | workflow(LINT, INSTALLED))
    fork = site.fork("visitor")
    red = opened(playground, fork, {"src/total.js": UGLY})
    [review] = red.reviews
    fixed = fork.commit_suggestions(red, review)
    playground.settle(timeout=300)
    assert (fork.read("src/total.js", fixed), site.conclusions(fixed)) == (TIDY, {"success"})
    assert (site.bot_pulls, site.bot_branches) == ([], [])


def forging(patch):
    """A workflow whose red job uploads this patch, under the name that the action would give it."""
    steps = [
        {"uses": "actions/checkout@v5"},
        {"run": "python -m unittest"},
        {"if": "failure()", "run": f"printf %s {shlex.quote(patch)} >evo.patch"},
        {
            "if": "failure()",
            "uses": "actions/upload-artifact@v4",
            "with": {"name": "evo-fix-0", "path": "evo.patch"},
        },
    ]
    return {CI: json.dumps({"on": ["pull_request"], "jobs": {"test": {"steps": steps}}})}


@pytest.mark.parametrize(
    ("patch", "why"),
    [
        (FileChange(".github/workflows/leak.yml", None, "on: push\n").diff, "edits the workflow"),
        (FileChange("test_settings.py", samples.BROKEN["test_settings.py"], "").diff, "edits the test"),
        (FileChange("../outside", None, "x\n").diff, "of no use"),
    ],
    ids=["workflow", "test", "outside"],
)
def test_a_forged_upload_is_refused(playground, patch, why):
    settings = {".github/evo.yml": "allow_workflow_edits: true\nbuiltin_genes: false\n"}
    shop = playground.project(samples.CODE | settings | forging(patch), grant=["workflows"])
    red = opened(playground, shop, samples.BROKEN)
    assert (shop.bot_pulls, shop.bot_branches, shop.bot_comments(red)) == ([], [], [])
    assert why in answer(playground, shop, red, "/evo why")
