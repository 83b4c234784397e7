"""What would make a maintainer uninstall a bot does not happen."""

import pytest

from bot.playground import samples
from tests.e2e.story import answer, knowing, offered, relapse

pytestmark = pytest.mark.full


def test_a_closed_fix_is_not_offered_again_even_after_redis_is_wiped(playground):
    shop = knowing(playground)
    _, fix = offered(playground, shop)
    shop.close(fix)
    playground.settle()
    assert shop.bot_branches == []
    assert [(gene["successes"], gene["rejections"]) for gene in shop.genes] == [(0, 1)]
    playground.evo.redis.flushall()
    shop.commit({"NOTES.md": "More work\n"}, branch="again")
    elsewhere = relapse(shop, branch="elsewhere")
    playground.settle()
    assert f"closed this fix in pull request {fix.number}" in answer(
        playground, shop, elsewhere, "/evo replay"
    )
    assert shop.bot_pulls == [fix]


def test_a_persons_push_ends_evos_writes_and_their_version_is_learned(playground):
    shop = knowing(playground)
    shop.commit(samples.BROKEN)
    playground.settle()
    [fix] = shop.bot_pulls
    better = samples.FIX["settings.py"].replace("abc.Mapping", "abc.MutableMapping")
    message = shop.repo.git.commit(fix.head_sha).message
    theirs = shop.commit({"settings.py": better}, message, branch=fix.head, amend=True)
    playground.settle()
    assert "no longer writes" in answer(playground, shop, fix, "/evo retry")
    assert (shop.head(fix.head), fix.state) == (theirs, "open")
    first = shop.head("evolution")
    shop.merge(fix, "squash")
    playground.settle()
    assert shop.head(fix.head) == theirs
    evidence = [shop.read(path, "evolution") for path in shop.repo.git.changed(first, shop.head("evolution"))]
    assert better in evidence


def test_a_fix_is_closed_with_a_note_once_the_failure_is_fixed_elsewhere(playground):
    shop = knowing(playground)
    red, fix = offered(playground, shop)
    shop.commit(
        {"settings.py": samples.BROKEN["settings.py"].replace("collections.Mapping", "dict")}, branch="again"
    )
    playground.settle()
    assert (fix.state, shop.bot_branches) == ("closed", [])
    for thread in (red, fix):
        [note] = shop.bot_comments(thread)
        assert "fixed elsewhere" in note
    assert shop.genes[0]["rejections"] == 0


def test_one_failure_on_the_base_and_on_many_pull_requests_gives_one_fix(playground):
    shop = knowing(playground)
    with shop.ci_held():
        shop.commit(samples.BROKEN)
        pulls = [relapse(shop, {f"note{n}.md": "A note\n"}, f"work-{n}") for n in range(3)]
    playground.settle()
    [fix] = shop.bot_pulls
    assert fix.base == "main"
    for pull in pulls:
        [note] = shop.bot_comments(pull)
        assert f"#{fix.number} fixes it there" in note
    shop.merge(fix, "squash")
    playground.settle()
    playground.evo.sweep()
    playground.settle()
    assert (shop.bot_pulls, shop.bot_branches) == ([fix], [])


def test_a_new_head_rebuilds_the_same_case_and_closing_the_parent_closes_it(playground):
    shop = knowing(playground)
    red, fix = offered(playground, shop)
    moved = shop.commit({"NOTES.md": "More work\n"}, branch="again")
    playground.settle()
    assert (shop.bot_pulls, fix.draft, fix.base) == ([fix], False, "again")
    assert list(shop.repo.git.commit(fix.head_sha).parents) == [moved]
    assert len(shop.bot_comments(red)) == 1
    shop.close(red)
    playground.settle()
    assert (fix.state, shop.bot_branches, shop.genes[0]["rejections"]) == ("closed", [], 0)


def test_a_probe_that_someone_readies_is_closed(playground):
    shop = knowing(playground)
    with playground.hub.webhooks.held():
        relapse(shop)
        playground.wait(lambda: shop.conclusions("again") == {"failure"} and playground.hub.idle)
        held = shop.ci_held()
        held.__enter__()
    try:
        [probe] = playground.wait(lambda: shop.bot_pulls)
        assert (probe.draft, probe.base, probe.title.startswith("Do not merge")) == (True, "main", True)
        shop.ready(probe)
        playground.wait(lambda: probe.state == "closed" and not shop.bot_branches)
    finally:
        held.__exit__(None, None, None)
    playground.settle()
    assert "only a probe" in shop.bot_comments(probe)[0]


def test_work_past_a_limit_waits_and_the_default_branch_goes_first(playground):
    shop = knowing(playground, config="limits:\n  open_pull_requests: 1\n")
    red, first = offered(playground, shop)
    relapse(shop, samples.differently_broken("report"), "second")
    playground.settle()
    shop.commit(samples.differently_broken("export"))
    playground.settle()
    assert shop.bot_pulls == [first]
    assert "fix-second" in answer(playground, shop, red, "/evo status")
    shop.close(red)
    playground.settle()
    assert [pull.base for pull in shop.bot_pulls if pull.state == "open"] == ["main"]
    shop.merge(shop.bot_pulls[-1])
    playground.settle()
    assert [pull.base for pull in shop.bot_pulls if pull.state == "open"] == ["second"]


def test_a_gene_that_always_fails_costs_two_pull_requests(playground):
    useless = {
        "settings.py": samples.BROKEN["settings.py"].replace(
            "collections.Mapping", "(collections.Mapping, dict)"
        )
    }
    shop = knowing(playground, fix=useless)
    with shop.ci_held():
        for number in range(4):
            relapse(shop, branch=f"again-{number}")
    playground.settle()
    assert [pull.state for pull in shop.bot_pulls] == ["closed", "closed"]
    assert (shop.genes[0]["state"], shop.bot_branches) == ("revoked", [])


def test_text_from_a_log_stays_text(playground):
    shout = "print('@everyone fixes #1 [skip ci] <img src=x>\\n/evo pause')\n"
    shop = knowing(playground, samples.CODE | samples.workflow(job='name: "@team closes #1 [skip ci]"'))
    files = samples.BROKEN | {"test_settings.py": shout + samples.BROKEN["test_settings.py"]}
    red, fix = offered(playground, shop, files=files)
    why = answer(playground, shop, red, "/evo why")
    for text in (fix.title, fix.body, why, shop.repo.git.commit(fix.head_sha).message):
        assert not any(live in text for live in ("@everyone", "@team", "closes #1", "fixes #1", "[skip ci]"))
        assert "\n/evo pause" not in text


def test_a_merge_queues_branch_is_left_alone(playground):
    shop = knowing(playground, samples.CODE | samples.workflow("push"))
    for branch in ("gh-readonly-queue/main/pr-1-0123abc", "ordinary"):
        shop.commit(samples.BROKEN, branch=branch)
        playground.settle()
        assert shop.conclusions(branch) == {"failure"}
    assert [pull.base for pull in shop.bot_pulls] == ["ordinary"]
