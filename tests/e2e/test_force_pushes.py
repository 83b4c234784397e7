"""A fix never brings back what a force push has dropped."""

import pytest

from bot.playground import samples
from bot.playground.model import error
from tests.e2e.story import answer, edit, finish, knowing, offered
from tests.e2e.test_model import UNREVIEWED, UNTESTED, hurry, write_test

pytestmark = pytest.mark.full

LEAK = {"prod.env": "PASSWORD=made-up\n"}
DROPPED = {"prod.env": None}


def red_with_a_leak(playground, shop, branch):
    if branch == "main":
        shop.commit(samples.BROKEN | LEAK)
        playground.settle()
        return shop.bot_pulls[0]
    return offered(playground, shop, files=samples.BROKEN | LEAK, branch=branch)[1]


@pytest.mark.parametrize("branch", ["main", "again"])
def test_a_ready_fix_is_a_draft_until_it_is_built_again(playground, branch):
    shop = knowing(playground)
    fix = red_with_a_leak(playground, shop, branch)
    assert not fix.draft
    shop.commit(DROPPED, "Add settings [skip ci]", branch=branch, amend=True)
    playground.settle()
    assert (fix.state, fix.draft, "was rewritten" in fix.body) == ("open", True, True)

    shop.commit({"NOTES.md": "More work\n"}, branch=branch)
    playground.settle()
    assert (shop.bot_pulls, fix.draft, shop.read("prod.env", fix.head)) == ([fix], False, None)


def test_it_is_ready_again_when_the_force_push_is_undone(playground):
    shop = knowing(playground)
    fix, first = red_with_a_leak(playground, shop, "again"), shop.head("again")
    shop.commit(DROPPED, "Add settings [skip ci]", branch="again", amend=True)
    playground.settle()
    shop.push("again", first)
    playground.settle()
    assert (shop.bot_pulls, fix.state, fix.draft) == ([fix], "open", False)
    assert fix.body.startswith("CI passes")


def test_it_is_closed_where_ci_skips_drafts(playground):
    skipping = samples.workflow("pull_request", job="if: github.event.pull_request.draft == false")
    shop = knowing(playground, samples.CODE | skipping)
    fix = red_with_a_leak(playground, shop, "again")
    shop.commit(DROPPED, "Add settings [skip ci]", branch="again", amend=True)
    playground.settle()
    assert (fix.state, shop.bot_branches) == ("closed", [])


def test_the_work_for_an_issue_is_closed(playground, model):
    shop = playground.project(UNTESTED | UNREVIEWED)
    shop.commit(LEAK)
    model.script(write_test(), finish("Test nested settings"), edit(), finish())
    shop.label(shop.open_issue("Merging settings crashes", "With nested ones."), "evolve")
    playground.settle()
    [fix] = shop.bot_pulls
    shop.commit(DROPPED, "Change nothing [skip ci]", amend=True)
    playground.settle()
    assert (fix.state, shop.cases[0]["result"]) == ("closed", "superseded")


def test_a_waiting_case_follows_a_fork_to_a_commit_that_is_not_fetched_yet(playground, model):
    shop = playground.project()
    fork = shop.fork("visitor")
    fork.commit(samples.BROKEN, branch="again")
    red = fork.open_pull("again")
    playground.settle()
    model.script(error(503, "Overloaded", retry_after=600), edit(), finish())
    assert "waiting for the model" in answer(playground, shop, red, "/evo fix")
    fork.commit({"NOTES.md": "More work\n"}, branch="again", amend=True)
    playground.settle()
    hurry(playground)
    assert any("+" in text and "collections.abc.Mapping" in text for text in shop.bot_comments(red))
