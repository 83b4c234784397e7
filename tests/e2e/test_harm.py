"""Green is not enough: what would pass CI and still do harm does not happen."""

import pytest

from bot.playground import samples
from bot.playground.model import call
from tests.e2e.story import (
    OLD,
    answer,
    approval,
    edit,
    finish,
    knowing,
    offered,
    relapse,
    reverts_counted,
    taught,
)

pytestmark = pytest.mark.full

ON_PULL_REQUESTS = samples.CODE | samples.workflow("pull_request")
FEWER = "python -m unittest $(grep -q abc settings.py && echo test_prices)"
"""The fix of `settings.py` has the side effect of hiding its test."""
TRACEBACK = (
    'Traceback (most recent call last):\n  File "report.py", line 6, in describe_report\n'
    f"    nested = isinstance(item, collections.Mapping)\nAttributeError: {samples.ERROR}\n"
)


def test_a_models_fix_of_the_default_branch_waits_for_a_writer_and_is_paid_for_once(playground, model):
    shop = playground.project()
    model.script(edit(), finish())
    shop.commit(samples.BROKEN)
    playground.settle()
    [shown] = shop.bot_issues
    assert ("+        if isinstance(value, collections.abc.Mapping)" in shown.body, shop.bot_branches) == (
        True,
        [],
    )
    playground.evo.redis.flushall()
    shop.commit({"NOTES.md": "More work\n"})
    command = approval(shown.body)
    answer(playground, shop.by("reader", "read"), shown, command)
    answer(playground, shop, shown, "/evo replay 0123456789")
    assert shop.bot_branches == []
    answer(playground, shop, shown, command)
    [fix] = shop.bot_pulls
    assert (fix.draft, shown.state, len(model.requests)) == (False, "closed", 2)


def test_each_diff_for_an_outsiders_issue_is_read_before_it_runs(playground, model):
    shop = playground.project(ON_PULL_REQUESTS | {"settings.py": OLD})
    test = call("create_file", path="test_settings.py", content=samples.BROKEN["test_settings.py"])
    model.script(test, finish("Test nested settings"), edit(), finish())
    issue = shop.by("visitor", "read").open_issue("Merging settings crashes")
    shop.label(issue, "evolve")
    playground.settle()
    assert ("+class Settings" in shop.bot_comments(issue)[0], shop.bot_branches) == (True, [])
    answer(playground, shop, issue, "/evo replay")
    [fix] = shop.bot_pulls
    assert (fix.draft, shop.read("settings.py", fix.head)) == (True, OLD)
    answer(playground, shop, fix, approval(shop.bot_comments(fix)[0]))
    assert (fix.draft, "new test alone" in fix.body, len(model.requests)) == (False, True, 4)


def test_the_change_under_review_is_not_undone(playground):
    shop = taught(playground)
    red = relapse(shop, samples.BROKEN)
    playground.settle()
    assert (shop.bot_pulls, shop.bot_comments(red)) == ([], [])
    why = answer(playground, shop, red, "/evo why")
    assert (why.count("undoes"), why.count("the log states no remedy")) == (1, 1)


def test_a_pull_request_that_changes_what_a_test_expects_says_so_first(playground, model):
    shop = playground.project(ON_PULL_REQUESTS)
    fee = edit("sum(prices)", "sum(prices) + 1", "prices.py")
    model.script(fee, edit("]), 5)", "]), 6)", "test_prices.py"), finish("Add a fee"))
    shop.open_issue("Add a fee of 1 to each total", labels=["evolve"])
    playground.settle()
    [fix] = shop.bot_pulls
    assert (fix.draft, fix.body.partition("\n")[0][:35]) == (False, "**This changes what tests expect.**")


def test_a_fix_that_is_undone_is_no_success_and_is_not_made_again(playground):
    shop = knowing(playground, ON_PULL_REQUESTS)
    red, fix = offered(playground, shop)
    answer(playground, shop, red, "/evo apply")
    counted = reverts_counted(playground)
    regenerated = OLD + "\n\ndef is_nested(value):\n    return isinstance(value, collections.Mapping)\n"
    for text in (OLD, regenerated):
        shop.by("generator", "write").commit({"settings.py": text}, "Regenerate", branch="again")
        playground.settle()
    assert (shop.bot_pulls, shop.cases[0]["result"], shop.genes[0]["successes"]) == ([fix], "reverted", 0)
    assert reverts_counted(playground) == counted + 1


def test_a_fault_of_a_base_with_no_checks_is_fixed_there_once(playground):
    shop = knowing(playground, ON_PULL_REQUESTS | samples.BROKEN)
    pulls = [relapse(shop, {f"work{n}.py": f"NUMBER = {n}\n"}, f"work-{n}") for n in range(3)]
    playground.settle()
    [fix] = shop.bot_pulls
    assert (fix.base, fix.draft, fix.commits) == ("main", False, 1)
    assert all(f"#{fix.number} fixes it there" in shop.bot_comments(pull)[0] for pull in pulls)
    shop.merge(fix, "squash")
    playground.settle()
    playground.evo.sweep()
    playground.settle()
    assert (shop.bot_pulls, shop.bot_branches) == ([fix], [])


def test_a_base_that_was_green_before_the_world_changed_is_fixed_on_a_second_witness(playground, tmp_path):
    drifting = samples.workflow(run=f"test ! -e {tmp_path}/new || python -m unittest")
    shop = knowing(playground, samples.CODE | samples.BROKEN | drifting)
    playground.settle()
    (tmp_path / "new").touch()
    for number in range(3):
        relapse(shop, {f"note{number}.md": "A note\n"}, f"work-{number}")
        playground.settle()
    assert [(pull.base, pull.draft) for pull in shop.bot_pulls] == [("work-0", False), ("main", False)]


def test_a_fork_shows_its_parents_fix_before_it_runs_it(playground):
    fork = taught(playground, ON_PULL_REQUESTS).fork("visitor")
    playground.install(fork)
    fork.commit(samples.differently_broken("report"), branch="report")
    fork.report_check("report", "test", "failure", text=TRACEBACK)
    playground.settle()
    assert (fork.bot_branches, [gene["state"] for gene in fork.genes]) == ([], ["quarantined"])
    assert "collections.abc.Mapping" in fork.bot_issues[0].body


def test_a_green_run_with_fewer_tests_is_not_a_fix(playground):
    shop = knowing(playground, samples.CODE | samples.workflow("pull_request", FEWER))
    red = relapse(shop)
    playground.settle()
    [fix] = shop.bot_pulls
    assert (shop.conclusions(fix.head_sha), fix.state, shop.genes[0]["successes"]) == (
        {"success"},
        "closed",
        0,
    )
    assert "ran 1 of its 2 tests" in shop.bot_comments(red)[0]
