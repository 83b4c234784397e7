"""A merged fix of a tool leaves no capsule. Its revert still counts against the tool's gene."""

import pytest

from tests.e2e.test_auto_apply import UGLY, opened, project

pytestmark = pytest.mark.full
UNUSED = {"tax.py": "import os\n\nTAX = 1\n"}


def states(shop):
    return {gene["id"].removeprefix("builtin.tool."): gene["state"] for gene in shop.genes}


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_reverting_its_pull_request_revokes_the_tool_here(playground, method):
    shop = project(playground, config="", on="[push, pull_request]")
    shop.commit(UGLY)
    playground.settle()
    [fix] = shop.bot_pulls
    shop.merge(fix, method)
    playground.settle()
    shop.commit(UGLY | {"NOTES.md": "Later\n"}, "Go back", branch="back")
    shop.merge(shop.open_pull("back", "Go back", f"Reverts {shop.repo.full_name}#{fix.number}"), "squash")
    playground.settle()
    assert (states(shop), shop.cases[0]["result"]) == ({"ruff-format": "revoked"}, "reverted")
    opened(playground, shop, {"cart.py": None, "post.py": "POST=1\n"})
    assert not [pull for pull in shop.bot_pulls if pull.state == "open"]


def test_reverting_one_round_revokes_only_its_tool_and_reverting_the_feature_none(playground):
    shop = project(playground, "ruff check . && ruff format --check .")
    red = opened(playground, shop, UGLY | UNUSED)
    formatting, merge = shop.head("cart"), shop.merge(red)
    playground.settle()
    landed = {path: shop.read(path) for path in UGLY | UNUSED}
    shop.commit(dict.fromkeys(landed), f"Revert the cart\n\nThis reverts commit {merge}.")
    playground.settle()
    assert set(states(shop).values()) == {"candidate"}
    shop.commit(landed, "Bring the cart back")
    shop.commit(UGLY, f"Revert the layout\n\nThis reverts commit {formatting}.")
    playground.settle()
    assert states(shop) == {"ruff-check": "candidate", "ruff-format": "revoked"}
