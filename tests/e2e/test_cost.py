"""Evo asks GitHub little and fetches little, and neither makes it wrong."""

from contextlib import ExitStack

import pytest

from bot.git import Repository, clone_path
from bot.git.process import Git
from bot.playground import samples
from bot.playground.faults import Faults
from tests.e2e.story import fixed_pull, knowing, offered, relapse

pytestmark = pytest.mark.full

ON_PULLS = samples.CODE | samples.workflow("pull_request")


def test_a_case_takes_at_most_twenty_requests(playground):
    shop = knowing(playground, ON_PULLS)
    playground.settle()
    shop.close(offered(playground, shop, branch="first")[0])
    playground.settle()
    before = len(shop.bot_requests)
    offered(playground, shop, files=samples.BROKEN | {"notes.md": "Again\n"})
    assert len(shop.bot_requests) - before <= 20


def test_ci_outside_actions_is_waited_for_though_the_repository_never_had_any(playground):
    shop = knowing(playground, ON_PULLS)
    with ExitStack() as until_reported:
        with playground.hub.webhooks.held():
            red = relapse(shop)
            playground.wait(lambda: playground.hub.actions.idle)
            until_reported.enter_context(shop.ci_held())
        [fix] = playground.wait(lambda: shop.bot_pulls)
        shop.report_status(fix.head, "jenkins", "pending")
    playground.settle()
    assert fix.draft
    shop.report_status(fix.head, "jenkins", "success")
    playground.settle()
    assert (fix.draft, fix.base) == (False, red.head)


def test_listings_that_lag_behind_double_nothing_and_lose_nothing(playground):
    shop = knowing(playground, ON_PULLS)
    with playground.hub.webhooks.held():
        red = relapse(shop)
        playground.wait(lambda: playground.hub.actions.idle)
        playground.hub.clock.advance(minutes=2)
        playground.hub.faults = Faults(listing_lag=100)
    playground.settle(soon=0)
    [fix] = shop.bot_pulls
    assert (fix.state, fix.draft) == ("open", True)
    playground.hub.faults = Faults()
    playground.evo.sweep()
    playground.wait(lambda: not fix.draft, "the fix to be ready")
    playground.settle()
    assert (shop.bot_pulls, len(shop.bot_comments(red)), shop.genes[0]["successes"]) == ([fix], 1, 1)


def test_a_fix_is_learned_and_replayed_without_the_old_history(playground):
    with playground.hub.webhooks.held() as events:
        shop = playground.project(ON_PULLS)
        first = tip = shop.head("main")
        for number in range(200):
            tip = shop.commit({"count": str(number)}, start=tip, push=False)
        shop.push("main", tip)
        events.clear()
    shop.merge(fixed_pull(playground, shop))
    playground.settle()
    shop.merge(offered(playground, shop)[1])
    playground.settle()
    assert shop.cases[-1]["result"] == "merged"
    path = clone_path(playground.evo.home / "state", playground.installation(shop).id, shop.repo.id)
    with Repository(Git(path, isolated=True)) as clone:
        assert (clone.lookup(tip), clone.lookup(first)) == (tip, None)
