"""What is learned from Evo's own pull requests, and from the time before Evo came."""

import pytest

from bot.playground import samples
from tests.e2e.story import fixed_pull, relapse, reverts_counted

pytestmark = pytest.mark.full


def sources(shop):
    return [event["capsule"].get("source", "person") for event in shop.events if event["type"] == "learned"]


def evos_fix_of_main(playground):
    """`main` was broken and mended by a person, is broken again, and Evo's replay is ready."""
    shop = playground.project()
    for files in (samples.BROKEN, samples.FIX, samples.BROKEN):
        shop.commit(files)
        playground.settle()
    [fix] = shop.bot_pulls
    assert not fix.draft
    return shop, fix


def test_evos_merged_fix_counts_once_and_its_revert_revokes_the_gene(playground):
    shop, fix = evos_fix_of_main(playground)
    shop.merge(fix, "squash")
    playground.settle()
    assert sources(shop) == ["person", "replay"]
    assert [gene["successes"] for gene in shop.genes] == [2]

    counted = reverts_counted(playground)
    shop.commit(samples.BROKEN, "Take it back", branch=f"revert-{fix.number}-evo")
    shop.merge(shop.open_pull(f"revert-{fix.number}-evo", "Take it back"))
    playground.settle()
    assert [gene["state"] for gene in shop.genes] == ["revoked"]
    assert "reverted" in [event["case"]["result"] for event in shop.events if event["type"] == "settled"]
    assert reverts_counted(playground) == counted + 1
    assert [pull for pull in shop.bot_pulls if pull.state == "open"] == []


def test_a_persons_amendment_of_evos_fix_is_what_is_learned(playground):
    shop, fix = evos_fix_of_main(playground)
    theirs = samples.FIX["settings.py"].replace("import collections.abc", "from collections import abc")
    shop.commit({"settings.py": theirs.replace("collections.abc.", "abc.")}, branch=fix.head)
    playground.settle()
    shop.merge(fix, "rebase")
    playground.settle()

    assert sources(shop) == ["person", "person"]
    shop.commit(samples.BROKEN)
    playground.settle()
    assert "from collections import abc\n" in shop.read("settings.py", shop.bot_pulls[-1].head)


def test_evos_fix_of_a_pull_request_is_learned_with_it_as_the_same_success(playground):
    shop = playground.project()
    shop.merge(fixed_pull(playground, shop))
    shop.commit(dict.fromkeys(samples.BROKEN))
    pull = relapse(shop)
    playground.settle()
    shop.merge(shop.bot_pulls[0])
    playground.settle()
    assert len(shop.capsules) == 1

    shop.merge(pull, "squash")
    playground.settle()
    assert sources(shop) == ["person", "replay"]
    assert [gene["successes"] for gene in shop.genes] == [2]


def test_installing_learns_from_the_past_and_opens_nothing(playground):
    shop = playground.project(install=False)
    shop.merge(fixed_pull(playground, shop))
    playground.settle()
    assert shop.genes == []

    playground.install(shop)
    playground.settle()
    assert len(shop.capsules) == 1
    assert shop.bot_pulls == shop.bot_issues == shop.bot_branches == []


@pytest.mark.parametrize(("command", "answer"), [("backfill", "history"), ("learn", samples.ERROR)])
def test_a_command_learns_what_evo_never_heard_of(playground, command, answer):
    shop = playground.project()
    playground.settle()
    with playground.hub.webhooks.held() as events:
        shop.merge(pull := fixed_pull(playground, shop))
        playground.settle()
        events.clear()
    assert shop.genes == []

    shop.comment(pull, f"/evo {command}")
    playground.settle()
    assert len(shop.capsules) == 1
    assert answer in shop.bot_comments(pull)[0]
