"""With `auto_apply`, a fix goes straight onto the pull request's branch."""

from contextlib import ExitStack

import pytest

from bot.playground import samples
from tests.e2e.story import answer, knowing, relapse

full = pytest.mark.full
UGLY, TIDY = {"cart.py": "FEE=2\n"}, {"cart.py": "FEE = 2\n"}


def project(playground, check="ruff format --check .", config="auto_apply: [tool]\n", on="pull_request"):
    files = {"README.md": "# Shop\n", ".github/evo.yml": config}
    return playground.project(files | samples.workflow(on=on, run=check))


def opened(playground, shop, files=UGLY, branch="cart"):
    shop.commit(files, "Add a cart", branch=branch)
    pull = shop.open_pull(branch, "Add a cart")
    playground.settle()
    return pull


def authors(shop, branch="cart"):
    """Who wrote each of the branch's own commits, oldest first."""
    names = shop.repo.git.text("log", "--reverse", "--format=%an", f"main..{branch}").splitlines()
    return ["evo" if name.endswith("[bot]") else "person" for name in names]


def test_a_formatting_failure_goes_green_with_no_click_and_one_further_run(playground):
    shop = project(playground)
    red = opened(playground, shop)
    assert (shop.read("cart.py", "cart"), shop.conclusions("cart")) == (TIDY["cart.py"], {"success"})
    assert (authors(shop), red.force_pushes, len(shop.repo.runs)) == (["person", "evo"], [], 2)
    assert (shop.bot_pulls, shop.bot_branches) == ([], [])
    [comment] = shop.bot_comments(red)
    assert shop.head("cart")[:12] in comment and "passes now" in comment
    shop.merge(red)
    playground.settle()
    assert [case["result"] for case in shop.cases] == ["applied"]
    assert [(gene["id"], gene["successes"]) for gene in shop.genes] == [("builtin.tool.ruff-format", 1)]


@full
def test_each_round_is_a_commit_and_one_comment_lists_them(playground):
    shop = project(playground, "ruff check . && ruff format --check .")
    red = opened(playground, shop, UGLY | {"tax.py": "import os\n\nTAX = 1\n"})
    assert (authors(shop), shop.conclusions("cart")) == (["person", "evo", "evo"], {"success"})
    [comment] = shop.bot_comments(red)
    assert "2 fixes" in comment
    assert [gene["successes"] for gene in shop.genes] == [1, 1]


@full
@pytest.mark.parametrize("how", ["by a commit", "by force"])
def test_it_never_pushes_again_against_someone_who_undid_it(playground, how):
    shop = project(playground)
    red = opened(playground, shop)
    assert authors(shop) == ["person", "evo"]
    if how == "by a commit":
        shop.commit(UGLY, "I like it so", branch="cart")
    else:
        shop.push("cart", shop.repo.git.commit(shop.head("cart")).parents[0])
    undone = shop.head("cart")
    playground.settle()
    assert (shop.head("cart"), shop.bot_pulls) == (undone, [])
    assert "push no more" in shop.bot_comments(red)[0] and shop.cases[0]["result"] == "reverted"

    other = shop.commit({"cart.py": None, "post.py": "POST=1\n"}, "Charge postage", branch="cart")
    playground.settle()
    assert (shop.head("cart"), [pull.base for pull in shop.bot_pulls]) == (other, ["cart"])


@full
@pytest.mark.parametrize(("files", "result"), [(UGLY, "reverted"), ({"NOTES.md": "Soon\n"}, "applied")])
def test_a_push_by_the_author_before_ci_has_judged_the_fix_ends_the_case(playground, files, result):
    shop = project(playground)
    with ExitStack() as later:
        with playground.hub.webhooks.held():
            shop.commit(UGLY, "Add a cart", branch="cart")
            red = shop.open_pull("cart", "Add a cart")
            playground.wait(lambda: shop.conclusions("cart") == {"failure"}, "CI to fail")
            later.enter_context(shop.ci_held())
        playground.wait(lambda: shop.bot_comments(red), "Evo to push")
        theirs = shop.commit(files, "Go on", branch="cart")
    playground.settle()
    assert (shop.head("cart"), shop.bot_pulls) == (theirs, [])
    assert [(case["result"], case.get("green")) for case in shop.cases] == [(result, None)]


@full
def test_a_job_that_fails_just_after_its_push_does_not_push_twice(playground):
    shop = project(playground)
    playground.hub.faults.once("POST .*/issues/1/comments")
    red = opened(playground, shop)
    playground.wait(lambda: shop.cases[0]["result"] == "applied", "the case to end")
    assert (authors(shop), len(shop.bot_comments(red))) == (["person", "evo"], 1)


@full
def test_a_fix_that_does_not_help_is_taken_back_by_a_further_commit(playground):
    useless = {"settings.py": samples.BROKEN["settings.py"].replace("Mapping", "Mapping ")}
    shop = knowing(playground, config="auto_apply: [replay]\nbuiltin_genes: false\n", fix=useless)
    red = relapse(shop)
    first = shop.head("again")
    playground.settle()
    assert (authors(shop, "again"), red.force_pushes) == (["person", "evo", "evo"], [])
    assert shop.repo.git.text("diff", first, "again") == ""
    assert (shop.cases[0]["result"], shop.genes[0]["failures"]) == ("withdrawn", 1)


@full
@pytest.mark.parametrize("why", ["unnamed source", "protected branch", "branch that teaches"])
def test_otherwise_the_fix_comes_as_a_pull_request(playground, why):
    config = {
        "unnamed source": "auto_apply: [replay]\n",
        "protected branch": "auto_apply: [tool]\n",
        "branch that teaches": "auto_apply: [tool]\nlearn_from: [cart]\n",
    }
    shop = project(playground, config=config[why])
    shop.commit(UGLY, "Add a cart", branch="cart")
    if why == "protected branch":
        shop.add_ruleset("cart", "pull_request")
    shop.open_pull("cart", "Add a cart")
    playground.settle()
    [fix] = shop.bot_pulls
    assert (authors(shop), fix.base, fix.draft) == (["person"], "cart", False)


@full
def test_it_never_pushes_to_the_default_branch_or_for_a_fork(playground):
    shop = project(playground, on="[push, pull_request]")
    fork = shop.fork("visitor")
    opened(playground, fork)
    assert (authors(fork), shop.bot_pulls, shop.bot_branches) == (["person"], [], [])
    shop.push("release", "main")
    tip = shop.commit(UGLY, "Add a cart")
    shop.open_pull("main", "Release", base="release")
    playground.settle()
    assert (shop.head("main"), [pull.base for pull in shop.bot_pulls]) == (tip, ["main"])


@full
def test_a_push_to_renovates_branch_says_what_it_does_to_the_rebasing(playground):
    shop = project(playground)
    red = opened(playground, shop, branch="renovate/ruff")
    assert "Renovate stops rebasing" in shop.bot_comments(red)[0]
    assert "passes now" in answer(playground, shop, red, "/evo apply")
