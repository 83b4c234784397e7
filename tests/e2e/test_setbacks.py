"""When something goes wrong around a case, Evo blames nobody unfairly, repeats nothing and loses nothing."""

import pytest

from bot.playground import samples
from bot.playground.model import call
from tests.e2e.story import answer, edit, finish, knowing, offered, relapse

pytestmark = pytest.mark.full

ON_PULL_REQUESTS = samples.CODE | samples.workflow("pull_request")
WRONG_TOTAL = {"prices.py": "def total(prices):\n    return 0\n"}
USELESS = {
    "settings.py": samples.BROKEN["settings.py"].replace("collections.Mapping", "(collections.Mapping, dict)")
}


def sweep(playground):
    playground.evo.sweep()
    playground.settle()


def test_a_failure_that_the_first_had_hidden_is_not_held_against_the_gene(playground):
    lint = "echo 'prices.py:1:1: F401 [*] `os` imported but unused'; exit 1"
    shop = knowing(
        playground, samples.CODE | samples.workflow("pull_request", f'"python -m unittest && ({lint})"')
    )
    relapse(shop)
    playground.settle()
    assert ([pull.state for pull in shop.bot_pulls], shop.genes[0]["failures"]) == (["closed"], 0)


def test_a_base_that_has_broken_since_is_not_held_against_the_gene(playground):
    shop = knowing(playground)
    red = relapse(shop, draft=True)
    playground.settle()
    shop.commit(WRONG_TOTAL)
    playground.settle()
    answer(playground, shop, red, "/evo replay")
    assert ([pull.state for pull in shop.bot_pulls], shop.genes[0]["failures"]) == (["closed"], 0)


def test_a_retry_on_the_same_commit_is_no_new_evidence(playground):
    shop = knowing(playground, ON_PULL_REQUESTS)
    red, _ = offered(playground, shop)
    answer(playground, shop, red, "/evo retry")
    assert (len(shop.bot_pulls), shop.genes[0]["successes"]) == (2, 1)


@pytest.mark.parametrize("obstacle", ["a person's push", "a rule against deleting"])
def test_a_branch_that_evo_cannot_remove_does_not_block_the_next_case(playground, obstacle):
    shop = knowing(playground)
    shop.commit(samples.BROKEN)
    playground.settle()
    if obstacle == "a person's push":
        shop.commit({"NOTES.md": "Mine\n"}, branch=shop.bot_pulls[0].head)
        playground.settle()
        shop.commit(samples.FIX)
    else:
        shop.add_ruleset("evo/*", "deletion")
        shop.merge(shop.bot_pulls[0])
    playground.settle()
    shop.commit(samples.differently_broken("report"))
    playground.settle()
    assert (len(shop.bot_pulls), shop.bot_pulls[1].draft, shop.bot_issues) == (2, False, [])


def test_a_store_that_cannot_be_written_costs_one_issue_and_no_tokens(playground, model):
    shop = playground.project()
    shop.add_ruleset("evolution", "creation")
    shop.commit(samples.BROKEN)
    playground.settle()
    for _ in range(2):
        sweep(playground)
    assert ([issue.state for issue in shop.bot_issues], model.requests) == (["open"], [])


def test_a_suggestion_is_paid_for_once(playground, model):
    shop = playground.project(samples.PROJECT | {".github/evo.yml": "mode: suggest\n"})
    model.script(edit(), finish())
    shop.commit(samples.BROKEN)
    playground.settle()
    playground.evo.redis.flushall()
    sweep(playground)
    assert (len(shop.bot_issues), len(model.requests)) == (1, 2)


def test_fix_goes_on_to_the_model_after_a_replay_fails(playground, model):
    shop = knowing(playground, ON_PULL_REQUESTS, fix=USELESS)
    model.script(edit(), finish())
    red = relapse(shop, draft=True)
    playground.settle()
    answer(playground, shop, red, "/evo fix try the abc module")
    assert "try the abc module" in model.heard(0)
    assert ([pull.draft for pull in shop.bot_pulls], shop.genes[0]["failures"]) == ([False], 1)


def test_a_label_from_before_a_rejection_does_not_bring_the_fix_back(playground, model):
    shop = playground.project(ON_PULL_REQUESTS)
    model.script(edit("# Shop", "# The shop", "README.md"), finish())
    issue = shop.open_issue("Improve the title")
    answer(playground, shop, issue, "/evo fix")
    shop.label(issue, "evolve")
    playground.settle()
    shop.close(shop.bot_pulls[0])
    playground.settle()
    sweep(playground)
    assert (len(shop.bot_pulls), len(model.requests)) == (1, 2)


def test_a_revision_that_fails_leaves_the_validated_fix_standing(playground, model):
    shop = knowing(playground, ON_PULL_REQUESTS)
    _, fix = offered(playground, shop)
    validated = fix.head_sha
    model.script(edit("abc.Mapping", "abc.Mappin"), finish(), call("give_up", reason="It cannot be done."))
    shop.review(fix, "CHANGES_REQUESTED", "Use another name.")
    playground.settle()
    assert (fix.state, fix.draft, fix.base, fix.head_sha) == ("open", False, "again", validated)
    assert "It cannot be done" in shop.bot_comments(fix)[0]
    assert len(model.requests) == 3


def test_a_test_that_was_itself_mended_proves_nothing(playground, model):
    shop = playground.project(ON_PULL_REQUESTS)
    misspelt = "import unitest\n" + samples.CODE["test_prices.py"]
    broken = call("create_file", path="test_totals.py", content=misspelt)
    model.script(broken, finish(), edit("import unitest\n", "", "test_totals.py"), finish())
    shop.open_issue("Totals are wrong", labels=["evolve"])
    playground.settle()
    assert "unproven" in shop.bot_pulls[0].body


def test_apply_works_once_the_fix_looks_ready_though_that_is_not_yet_recorded(playground):
    shop = knowing(playground)
    playground.hub.faults.once(r"POST .*/issues/\d+/comments", 429, after_write=True)
    red = relapse(shop)
    playground.wait(lambda: any(not pull.draft for pull in shop.bot_pulls), "the fix to be ready")
    assert "Evo put the fix" in answer(playground, shop, red, "/evo apply")
    assert (shop.conclusions("again"), shop.bot_branches, shop.genes[0]["successes"]) == ({"success"}, [], 1)


def test_apply_that_was_cut_short_after_its_push_says_that_it_worked(playground):
    shop = knowing(playground)
    red, fix = offered(playground, shop)
    playground.hub.faults.once("GET .*/pulls$", 429)
    playground.hub.faults.once("POST .*/git-receive-pack", after_write=True)
    comment = shop.comment(red, "/evo apply")
    said = f"evo:answer-{comment.id} "
    [reply] = playground.wait(lambda: [text for text in shop.bot_comments(red) if said in text], "the answer")
    assert (f"#{fix.number} was merged" in reply, shop.head("again")) == (True, fix.head_sha)


@pytest.mark.parametrize(
    "limited",
    ["GET .*/check-runs", "GET .*/logs", "POST .*/git-receive-pack", "POST .*/pulls$", "POST .*/graphql"],
)
def test_after_a_rate_limit_of_one_second_the_case_goes_on_without_a_sweep(playground, limited):
    shop = knowing(playground)
    playground.settle()
    playground.hub.faults.once(limited, 429)
    earlier = len(playground.hub.requests)
    offered(playground, shop)
    assert any(request.status == 429 for request in playground.hub.requests[earlier:])
