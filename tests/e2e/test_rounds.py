"""One case fixes error after error, in the repository's own manner, whenever and however CI runs."""

import pytest

from bot.playground import samples
from bot.playground.seed import seed, vouched
from tests.e2e.story import OLD, answer, knowing, offered, relapse

pytestmark = pytest.mark.full

ON_PULL_REQUESTS = samples.CODE | samples.workflow("pull_request")
GETARGSPEC = "import inspect\n\nARGUMENTS = inspect.getargspec(repr)\n"
STACKED = samples.BROKEN | {"settings.py": GETARGSPEC + OLD}
"""The error at import hides the one in `merge`."""


def job(name, run):
    text = f"on: pull_request\njobs:\n  {name}:\n    runs-on: ubuntu-latest\n    steps:\n      - run: {run}\n"
    return {f".github/workflows/{name}.yml": text}


def getargspec():
    fixed = {"tool.py": GETARGSPEC.replace("getarg", "getfullarg")}
    return vouched({"tool.py": GETARGSPEC}, fixed, "module 'inspect' has no attribute 'getargspec'")


def test_two_stacked_errors_give_one_pull_request_with_a_commit_for_each(playground):
    shop = playground.project(ON_PULL_REQUESTS | {".github/evo.yml": "limits: {attempts_per_case: 1}\n"})
    seed(shop, [vouched(), getargspec()])
    red, fix = offered(playground, shop, files=STACKED)
    head = shop.repo.git.commit(fix.head_sha)
    assert (shop.bot_pulls, shop.repo.git.commit(head.parents[0]).parents[0]) == ([fix], red.head_sha)
    assert head.message.count("Evo-") == 1
    assert [(gene["successes"], gene["failures"]) for gene in shop.genes] == [(1, 0), (1, 0)]
    assert "Evo put the fix" in answer(playground, shop, red, "/evo apply")
    assert shop.conclusions("again") == {"success"}


def test_progress_with_no_green_is_reported_once_and_goes_on_when_the_rest_is_mended(playground):
    shop = playground.project(ON_PULL_REQUESTS)
    seed(shop, [getargspec()])
    red = relapse(shop, STACKED)
    playground.settle()
    [fix], [comment] = shop.bot_pulls, shop.bot_comments(red)
    assert (fix.state, fix.draft, shop.cases[0]["result"]) == ("closed", True, "partial")
    assert all(
        part in comment for part in ("nothing is ready", samples.ERROR, "+ARGUMENTS = inspect.getfull")
    )
    assert (shop.genes[0]["successes"], shop.genes[0]["failures"]) == (0, 0)

    shop.commit({"NOTES.md": "More work\n"}, branch="again")
    playground.settle()
    assert shop.bot_pulls == [fix]
    shop.commit({"settings.py": GETARGSPEC + samples.FIX["settings.py"]}, branch="again")
    playground.settle()
    assert [pull.draft for pull in shop.bot_pulls] == [True, False]


def test_a_second_red_check_that_nothing_fixes_is_named_and_does_not_hold_the_fix_back(playground):
    shop = knowing(playground, ON_PULL_REQUESTS | job("sums", "python -c 'assert 1 == 2'"))
    _, fix = offered(playground, shop)
    assert ("CI passes" in fix.body, "`sums / sums`" in fix.body) == (False, True)


def test_a_nightly_run_that_goes_red_on_a_green_commit_starts_a_case_and_is_no_flake(playground, tmp_path):
    nightly = samples.workflow("[schedule, pull_request]", f"test ! -e {tmp_path}/new || python -m unittest")
    shop = knowing(playground, samples.CODE | samples.BROKEN | nightly)
    for _ in range(2):
        shop.run_nightly()
        playground.settle()
        (tmp_path / "new").touch()
    [fix] = shop.bot_pulls
    assert (fix.base, fix.draft, shop.genes[0]["successes"]) == ("main", False, 1)
    assert "flaked" not in [event["type"] for event in shop.events]


def test_a_workflow_that_runs_only_at_night_teaches_and_its_fix_is_called_unproven(playground):
    lint = job("lint", "exit 0")
    shop = playground.project(samples.CODE | samples.BROKEN | samples.workflow("schedule") | lint)
    for files in ({"NOTES.md": ""}, samples.FIX, samples.differently_broken("report")):
        shop.commit(files)
        shop.run_nightly()
        playground.settle()
    [fix] = shop.bot_pulls
    assert (fix.draft, "does not run on pull requests" in fix.body) == (False, True)
    assert [gene["successes"] for gene in shop.genes] == [1]


def test_a_job_that_is_allowed_to_fail_starts_nothing(playground):
    shop = knowing(playground, samples.CODE | samples.workflow(job="continue-on-error: true"))
    red = relapse(shop)
    playground.settle()
    assert (shop.conclusions("again"), shop.bot_pulls, shop.bot_comments(red)) == ({"failure"}, [], [])


def test_the_title_and_the_commit_pass_the_repositorys_checks_and_a_label_check_blames_nobody(playground):
    title = "|\n          echo '${{ github.event.pull_request.title }}' | grep -E '^(feat|fix): [a-z]'"
    label = "test $GITHUB_ACTOR != 'evo[bot]'"
    shop = knowing(
        playground, ON_PULL_REQUESTS | job("title", title) | job("labels", label), "sign_off: true"
    )
    shop.commit(samples.BROKEN, branch="again")
    shop.open_pull("again", "feat: add settings")
    playground.settle()
    [fix] = shop.bot_pulls
    message = shop.repo.git.commit(fix.head_sha).message
    assert (fix.draft, fix.title[:5], message[:5]) == (False, "fix: ", "fix: ")
    assert "\nSigned-off-by: evo[bot] <" in message
    checks = {check.name: check.conclusion for check in shop.checks(fix.head_sha)}
    assert checks == {"test": "success", "title": "success", "labels": "failure"}
    assert (shop.genes[0]["successes"], shop.genes[0]["failures"]) == (1, 0)


def test_ci_that_skips_drafts_still_proves_the_fix(playground):
    skipping = samples.workflow("pull_request", job="if: github.event.pull_request.draft == false")
    shop = knowing(playground, samples.CODE | skipping)
    _, fix = offered(playground, shop)
    assert (shop.conclusions(fix.head), "Do not merge" in fix.title) == ({"success"}, False)


@pytest.mark.parametrize(
    ("status", "message"), [(422, ""), (403, "Resource not accessible by integration"), (404, "Not Found")]
)
def test_a_pull_request_that_github_refuses_for_a_moment_is_opened_later(playground, status, message):
    shop = knowing(playground, ON_PULL_REQUESTS)
    for _ in range(4 if status == 403 else 1):  # A 403 is repeated three times while the token is very new.
        playground.hub.faults.once("POST .*/pulls$", status, message=message)
    relapse(shop)
    playground.wait(lambda: shop.genes[0]["successes"], "the fix to pass")
    assert [pull.draft for pull in shop.bot_pulls] == [False]


def test_a_case_whose_first_record_was_lost_goes_on_with_the_same_commit(playground):
    shop = knowing(playground, ON_PULL_REQUESTS)
    playground.settle()
    with playground.hub.webhooks.held():
        relapse(shop)
        playground.wait(lambda: shop.conclusions("again") == {"failure"} and playground.hub.idle)
        playground.hub.actions.hold(shop.repo)
        playground.hub.faults.once("POST .*/git-receive-pack", after_write=True)
    [fix] = playground.wait(lambda: shop.bot_pulls)
    first = fix.head_sha
    playground.hub.actions.release(shop.repo)
    playground.wait(lambda: shop.genes[0]["successes"], "the fix to pass")
    assert (shop.bot_pulls, fix.head_sha) == ([fix], first)


def test_a_promotion_does_not_hold_up_a_fix_that_needs_no_model(playground):
    shop = playground.project(samples.CODE | samples.workflow("pull_request", run="ruff check --select F ."))
    for name in ("one", "two", "three"):
        offered(playground, shop, files={f"{name}.py": "import os\n"}, branch=name)
    assert [gene["state"] for gene in shop.genes] == ["promoted"]
    _, fix = offered(playground, shop, files={"circle.py": "TURN = math.tau\n"})
    assert "import math" in shop.read("circle.py", fix.head)
