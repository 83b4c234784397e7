"""Failures that Evo does not fix, as the dashboard lists them."""

import pytest

from bot.features.dashboard.published import failure_rows, overview_of
from bot.playground import harness, samples
from bot.queue import Cache
from tests.e2e.story import knowing, relapse

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def counting():
    with harness.playground({"EVO_ADMIN_TOKEN": "a-long-admin-token"}) as running:
        yield running


def listed(playground, project):
    playground.settle()
    cache = Cache(playground.evo.redis)
    return failure_rows(cache, overview_of(cache, project.repo.id))


def test_a_fix_that_protected_paths_rule_out_is_listed_and_a_lost_close_is_found(counting):
    shop = knowing(counting, config="protected_paths: [settings.py]\n")
    pull = relapse(shop)
    [row] = listed(counting, shop)
    assert (row.outcome, row.pull, shop.bot_comments(pull)) == ("open", pull.number, [])
    assert "settings.py" in row.why and ".github/evo.yml" in row.next_step
    with counting.hub.webhooks.held() as events:
        shop.close(pull)
        events.clear()
    counting.evo.sweep()
    assert [row.outcome for row in listed(counting, shop)] == ["closed"]


def test_a_tool_that_cannot_run_asks_for_the_job_step_until_its_workflow_is_deleted(counting):
    check = samples.workflow(
        "push", "printf '[warn] a.js\\n[warn] Code style issues found. Run Prettier\\n'; exit 1"
    )
    shop = counting.project({"a.js": "let a=1\n", ".prettierrc": "{}\n"} | check)
    [row] = listed(counting, shop)
    assert "prettier was not run" in row.why.lower() and "Evo's step" in row.next_step
    shop.commit({samples.WORKFLOW: None}, "Drop the check")
    counting.settle()
    counting.evo.sweep()
    assert [row.outcome for row in listed(counting, shop)] == ["closed"]


def test_sweeps_share_one_push_and_a_damaged_store_keeps_its_last_figures(counting):
    shop, heads = counting.project(), []
    for branch in ("one", "two"):
        relapse(shop, branch=branch)
        counting.settle()
        counting.evo.sweep()
        counting.settle()
        heads.append(shop.head("evolution"))
    assert heads[0] == heads[1]
    assert "| Failures seen | 1 |" in shop.read("README.md", "evolution")
    shop.commit({"events.jsonl": "damaged\n"}, "Tidy [skip ci]", branch="evolution")
    counting.evo.sweep()
    counting.settle()
    overview = overview_of(Cache(counting.evo.redis), shop.repo.id)
    assert "store" in overview.stopped
    assert sum(day.seen for day in overview.days.values()) == 2
