"""The configuration and the gate decide what Evo may write, and a store that it cannot trust stops it."""

import pytest

from bot.playground import samples
from bot.playground.seed import seed, vouched
from tests.e2e.story import answer, knowing, offered, relapse

pytestmark = pytest.mark.full


@pytest.mark.parametrize(
    ("config", "why"),
    [
        ("protected_paths: [settings.py]", "protected"),
        ("mode: observe", "none yet"),
        ("ignore_checks: [test]", "no failure"),
    ],
)
def test_what_the_configuration_rules_out_gets_no_word_until_someone_asks(playground, config, why):
    shop = knowing(playground, config=config)
    red = relapse(shop, samples.BROKEN | {".github/evo.yml": "mode: pull_request\n"})
    playground.settle()
    assert (shop.bot_pulls, shop.bot_branches, shop.bot_comments(red)) == ([], [], [])
    assert why in answer(playground, shop, red, "/evo why")


def test_an_organisation_can_ask_for_suggestions_and_a_red_default_branch_gets_one_issue(playground):
    defaults = playground.project({".github/evo.yml": "mode: suggest\n"}, name=".github")
    shop = knowing(playground, owner=defaults.repo.owner.login)
    shop.commit(samples.BROKEN)
    playground.settle()
    shop.commit({"NOTES.md": "More work\n"})
    playground.settle()
    [issue] = shop.bot_issues
    assert "+import collections.abc" in issue.body
    assert shop.bot_branches == []
    shop.commit(samples.FIX)
    playground.settle()
    assert issue.state == "closed"


def test_an_invalid_configuration_stops_writes_and_names_the_line_and_the_key(playground):
    shop = knowing(playground, config="enabled: true\nprotected_path: [x]\n")
    red = relapse(shop)
    playground.settle()
    [issue] = shop.bot_issues
    for text in (issue.body, answer(playground, shop, red, "/evo replay")):
        assert "line 2" in text and "protected_paths" in text
    assert shop.bot_branches == []
    shop.commit({".github/evo.yml": "enabled: true\n"})
    playground.settle()
    assert (issue.state, len(shop.bot_pulls)) == ("closed", 1)


def test_a_dependabot_branch_gets_the_patch_in_a_comment(playground):
    shop = knowing(playground)
    red = relapse(shop, branch="dependabot/pip/things-2.0")
    playground.settle()
    [comment] = shop.bot_comments(red)
    assert "+import collections.abc" in comment
    assert shop.bot_branches == []


@pytest.mark.parametrize(
    ("consent", "grant", "pushed"),
    [(True, [], False), (False, ["workflows"], False), (True, ["workflows"], True)],
)
def test_a_workflow_edit_needs_both_the_permission_and_consent(playground, consent, grant, pushed):
    old, error = samples.workflow(), "actions/setup-python@v5 is too old"
    new = {path: text.replace("@v5", "@v6") for path, text in old.items()}
    shop = playground.project(
        samples.PROJECT | {".github/evo.yml": f"allow_workflow_edits: {consent}"}, grant=grant
    )
    seed(shop, [vouched(old, new, error)])
    guard = f"if '@v5' in open('{samples.WORKFLOW}').read():\n    raise AttributeError('{error}')\n"
    red = relapse(shop, {"test_ci.py": guard})
    playground.settle()
    assert bool(shop.bot_pulls) == pushed
    assert ("```diff" in shop.bot_comments(red)[0]) != pushed


def test_where_drafts_are_unavailable_a_red_pull_request_gets_the_patch(playground):
    shop = knowing(playground)
    shop.repo.drafts = False
    red = relapse(shop)
    playground.settle()
    assert "```diff" in shop.bot_comments(red)[0]
    assert (shop.bot_pulls, shop.bot_branches) == ([], [])


def test_where_signatures_are_required_the_fix_and_the_store_go_through_the_api(playground):
    shop = knowing(playground)
    for branches in ("evo/*", "evolution"):
        shop.add_ruleset(branches, "required_signatures")
    offered(playground, shop)
    assert shop.genes[0]["successes"] == 1


def test_a_fix_can_be_merged_where_only_the_default_branch_requires_signatures(playground):
    shop = knowing(playground)
    shop.add_ruleset("main", "required_signatures")
    shop.commit(samples.BROKEN, branch="again", signed=True)
    red = shop.open_pull("again")
    playground.settle()
    [fix] = shop.bot_pulls
    shop.merge(fix)
    shop.merge(red, "squash")
    assert "collections.abc" in shop.read("settings.py")


def test_a_fix_that_conflicts_with_the_base_is_shown_at_once_since_no_ci_would_run(playground):
    shop = knowing(playground, samples.CODE | samples.workflow("pull_request"))
    with playground.hub.webhooks.held():
        shop.commit(samples.BROKEN | {"README.md": "# Ours\n"}, branch="again")
        red = shop.open_pull("again")
        shop.commit({"README.md": "# Theirs\n"})
    playground.settle()
    [comment] = shop.bot_comments(red)
    assert "conflicts with main" in comment and "```diff" in comment
    assert (shop.bot_pulls, shop.bot_branches) == ([], [])


def test_a_failure_of_infrastructure_is_rerun_once_and_never_patched(playground):
    outage = samples.workflow(
        "push", "|\n          echo 'fatal: Could not resolve host: example.invalid'; exit 1"
    )
    shop = knowing(playground, config="rerun_flaky: true", grant=["actions"])
    shop.commit(outage, branch="outage")
    playground.settle()
    assert [run.attempt for run in shop.repo.runs if run.suite.sha == shop.head("outage")] == [2]
    assert (shop.bot_pulls, shop.bot_issues) == ([], [])


@pytest.mark.parametrize("damage", ["deleted", "rewound", "edited"])
def test_a_store_that_was_tampered_with_stops_writes_until_it_is_restored(playground, damage):
    shop = knowing(playground)
    first = shop.head("evolution")
    offered(playground, shop)
    sound = shop.head("evolution")
    if damage == "edited":
        log = shop.read("events.jsonl", "evolution").replace("vouched", "verified", 1)
        shop.commit({"events.jsonl": log}, "Tidy [skip ci]", branch="evolution")
    else:
        shop.push("evolution", first if damage == "rewound" else None)
    if damage == "deleted":
        playground.evo.redis.flushall()
    relapse(shop, branch="second")
    playground.settle()
    [issue] = shop.bot_issues
    assert ("evo store purge" in issue.body, len(shop.bot_pulls)) == (True, 1)
    shop.push("evolution", sound)
    playground.evo.sweep()
    playground.settle()
    assert (issue.state, len(shop.bot_pulls)) == ("closed", 2)


def test_a_fix_stays_a_draft_until_a_required_check_has_reported(playground):
    shop = knowing(playground)
    shop.add_ruleset("main", checks=["licence"])
    with shop.ci_held():
        red = relapse(shop)
        shop.report_status(red.head_sha, "licence", "success")
    playground.settle()
    [fix] = shop.bot_pulls
    assert (fix.draft, shop.conclusions(fix.head)) == (True, {"success"})
    shop.report_status(fix.head_sha, "licence", "success")
    playground.settle()
    assert not fix.draft


@pytest.mark.parametrize("config", ["", "auto_apply: [replay]"])
def test_a_fix_that_github_will_not_sign_says_why_it_cannot_be_merged(playground, config):
    shop = knowing(playground, config=config)
    shop.add_ruleset("main", "required_signatures")
    shop.commit(samples.BROKEN, branch="again", signed=True)
    for _ in range(3):
        playground.hub.faults.once("POST .*/git/trees", 422)
    red = shop.open_pull("again")
    playground.settle()
    texts = [*shop.bot_comments(red), *(pull.body for pull in shop.bot_pulls)]
    assert ["GitHub refused to sign" in text for text in texts] == [True] * (1 if config else 2)
