"""A known failure gets a pull request, which the repository's own CI proves."""

import random

import pytest

from bot.playground import samples
from tests.e2e.story import AGAIN, relapse, taught

ALSO_WRONG = AGAIN | {"options.py": AGAIN["options.py"].replace("return merged", "return defaults")}


def test_a_known_failure_gets_a_draft_that_is_ready_once_green(playground):
    shop = taught(playground)
    red = relapse(shop)
    playground.settle()
    [pull] = shop.bot_pulls
    assert pull.head.startswith("evo/")
    assert (pull.state, pull.draft, pull.base) == ("open", False, "again")
    assert "ready_for_review" in [event.event for event in pull.events]
    assert shop.read("options.py", pull.head) == samples.FIX["settings.py"]
    assert shop.conclusions(pull.head) == {"success"}
    assert shop.head("again") == red.head_sha
    [comment] = shop.bot_comments(red)
    assert f"#{pull.number}" in comment or f"/pull/{pull.number}" in comment
    assert shop.genes[0]["successes"] == 2


@pytest.mark.full
def test_the_body_shows_the_error_the_origin_both_runs_and_the_cost(playground):
    shop = taught(playground)
    relapse(shop)
    playground.settle()
    [pull] = shop.bot_pulls
    assert samples.ERROR in pull.body
    assert "/pull/1" in pull.body or "#1" in pull.body
    for sha in (shop.head("again"), pull.head_sha):
        assert any(f"/actions/runs/{run.id}" in pull.body for run in shop.repo.runs if run.suite.sha == sha)
    assert "no model" in pull.body.lower()


@pytest.mark.full
def test_a_red_default_branch_gets_a_pull_request_and_no_push(playground):
    shop = taught(playground)
    red = shop.commit(samples.BROKEN)
    playground.settle()
    [pull] = shop.bot_pulls
    assert (pull.base, pull.draft, shop.head("main")) == ("main", False, red)
    shop.merge(pull, "squash")
    playground.settle()
    assert shop.conclusions("main") == {"success"}
    assert [gene["successes"] for gene in shop.genes] == [2]


@pytest.mark.full
def test_differently_written_code_is_fixed_by_the_learned_rules(playground):
    shop = taught(playground)
    broken = samples.differently_broken("report")
    relapse(shop, broken)
    playground.settle()
    [pull] = shop.bot_pulls
    assert not pull.draft
    assert shop.read("report.py", pull.head) == samples.mended(broken)["report.py"]


@pytest.mark.full
def test_a_matrix_with_several_red_jobs_is_one_case(playground):
    matrix = "strategy: {fail-fast: false, matrix: {shard: [1, 2, 3]}}"
    shop = taught(playground, samples.CODE | samples.workflow("pull_request", job=matrix))
    red = relapse(shop)
    playground.settle()
    assert [check.conclusion for check in shop.checks("again")] == ["failure"] * 3
    [pull] = shop.bot_pulls
    assert (pull.draft, pull.commits, len(shop.bot_comments(red))) == (False, 1, 1)


@pytest.mark.full
def test_ci_that_runs_only_on_pull_requests_to_main_still_proves_the_fix(playground):
    shop = taught(playground, samples.CODE | samples.workflow("{pull_request: {branches: [main]}}"))
    relapse(shop)
    playground.settle()
    [pull] = shop.bot_pulls
    assert shop.conclusions(pull.head) == {"success"}
    assert (pull.draft, pull.base) == (False, "again")


@pytest.mark.full
def test_a_replay_that_stays_red_is_withdrawn(playground):
    shop = taught(playground)
    red = relapse(shop, ALSO_WRONG)
    playground.settle()
    [pull] = shop.bot_pulls
    assert (pull.state, pull.draft, shop.bot_branches) == ("closed", True, [])
    assert len(shop.bot_comments(red)) == 1
    assert shop.genes[0]["successes"] == 1


@pytest.mark.full
def test_evos_own_red_branch_starts_no_new_case(playground):
    """The replay's CI fails with the very error that the gene answers."""
    repeat = "test $GITHUB_ACTOR != 'evo[bot]' || sed -i s/abc.M/M/ options.py; python -m unittest"
    shop = taught(playground, samples.CODE | samples.workflow("pull_request", repeat))
    relapse(shop)
    playground.settle()
    [pull] = shop.bot_pulls
    assert samples.ERROR in shop.checks(pull.head_sha)[0].log
    runs = len(shop.repo.runs)
    playground.evo.sweep()
    playground.settle()
    assert (pull.state, shop.bot_pulls, shop.bot_branches, len(shop.repo.runs)) == (
        "closed",
        [pull],
        [],
        runs,
    )
    assert shop.genes[0]["failures"] == 1


@pytest.mark.full
def test_doubled_and_shuffled_deliveries_give_one_pull_request(playground):
    shop = taught(playground)
    red = None
    for _ in range(4):
        with playground.hub.webhooks.held() as events:
            red = red or relapse(shop)
            playground.settle()
            events *= 2
            random.Random(7).shuffle(events)
    playground.settle()
    [pull] = shop.bot_pulls
    assert (pull.draft, pull.commits, len(shop.bot_comments(red))) == (False, 1, 1)
    assert shop.genes[0]["successes"] == 2


@pytest.mark.full
def test_a_fork_gets_the_patch_in_a_comment_and_nothing_is_pushed(playground):
    shop = taught(playground)
    branches = list(shop.repo.branches)
    fork = shop.fork("visitor")
    red = relapse(fork, AGAIN)
    playground.settle()
    [comment] = shop.bot_comments(red)
    assert "+        if isinstance(value, collections.abc.Mapping):" in comment
    assert (shop.bot_pulls, list(shop.repo.branches), fork.head("again")) == ([], branches, red.head_sha)


@pytest.mark.full
def test_a_draft_is_left_alone_until_a_writer_asks_and_a_reader_is_refused(playground):
    shop = taught(playground)
    red = relapse(shop, draft=True)
    playground.settle()
    assert shop.bot_comments(red) == []
    shop.by("reader", "read").comment(red, "/evo replay")
    playground.settle()
    [refusal] = shop.bot_comments(red)
    assert "write access" in refusal
    assert shop.bot_pulls == []
    shop.by("writer", "write").comment(red, "/evo replay")
    playground.settle()
    [pull] = shop.bot_pulls
    assert (pull.draft, pull.base) == (False, "again")


@pytest.mark.full
def test_an_unknown_failure_gets_no_comment(playground):
    shop = taught(playground)
    red = relapse(shop, {"prices.py": "def total(prices):\n    return 0\n"})
    playground.settle()
    assert shop.conclusions("again") == {"failure"}
    assert (shop.bot_comments(red), shop.bot_pulls, shop.bot_issues) == ([], [], [])
