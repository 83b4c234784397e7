"""Writers steer Evo with comments, and every one is answered."""

import pytest

from bot.playground import samples
from tests.e2e.story import answer, fixed_pull, knowing, offered, relapse, taught

pytestmark = pytest.mark.full


def test_apply_puts_the_validated_fix_on_the_branch(playground):
    shop = knowing(playground)
    red, fix = offered(playground, shop)
    validated = fix.head_sha
    assert "Evo put the fix" in answer(playground, shop, red, "Thanks!\n\n  /EVO   Apply  ")
    assert (shop.head("again"), shop.conclusions("again"), shop.bot_branches) == (validated, {"success"}, [])
    assert "Evo put the fix" in answer(playground, shop, red, "/evo apply")
    shop.merge(red, "squash")
    playground.settle()
    assert [(gene["successes"], len(gene["capsules"])) for gene in shop.genes] == [(1, 2)]


def test_a_pause_outlives_redis_and_resume_takes_up_what_waited(playground):
    shop = knowing(playground)
    issue = shop.open_issue("Housekeeping")
    assert "paused" in answer(playground, shop, issue, "/evo pause")
    playground.evo.redis.flushall()
    red = relapse(shop)
    playground.settle()
    assert "as soon as it may" in answer(playground, shop, red, "/evo replay")
    assert shop.bot_pulls == []
    answer(playground, shop, issue, "/evo resume")
    assert [pull.draft for pull in shop.bot_pulls] == [False]


def test_why_status_genes_retry_and_revoke(playground):
    shop = knowing(playground)
    red, first = offered(playground, shop)
    gene = shop.genes[0]["id"]
    why = answer(playground, shop, first, "/evo why")
    assert all(part in why for part in (samples.ERROR, gene, "recency", "Decision"))
    both = answer(playground, shop, red, "/evo status\n/evo genes")
    assert "1 of 5" in both and gene in both
    answer(playground, shop, red, "/evo retry")
    assert [pull.state for pull in shop.bot_pulls] == ["closed", "open"]
    assert f"#{shop.bot_pulls[1].number}" in answer(playground, shop, red, f"/evo revoke `{gene[:6]}`")
    assert (shop.genes[0]["state"], shop.bot_branches) == ("revoked", [])
    assert "revoked" in answer(playground, shop, red, "/evo replay")


def test_typos_are_helped_and_quoted_commands_are_ignored(playground):
    shop = playground.project()
    issue = shop.open_issue("Questions")
    shop.comment(issue, "> /evo pause\n\n```\n/evo pause\n```")
    assert "/evo replay" in answer(playground, shop, issue, "/evo repaly")
    assert "Name a gene" in answer(playground, shop, issue, "/evo revoke")
    assert "/evo resume" in answer(playground, shop, issue, "/evo")
    assert "no model is configured" in answer(playground, shop, issue, "/evo fix")
    assert len(shop.bot_comments(issue)) == 4
    assert [bool(comment.reactions) for comment in issue.comments if comment.user is shop.user] == [False] + [
        True
    ] * 4


def test_learn_names_the_gene_of_a_merged_fix(playground):
    shop = playground.project()
    pull = fixed_pull(playground, shop)
    shop.merge(pull)
    playground.settle()
    assert shop.genes[0]["id"] in answer(playground, shop, pull, "/evo learn")


def test_only_a_persons_learn_teaches_a_revoked_fix_again(playground):
    shop = taught(playground)
    [pull] = shop.repo.pulls
    answer(playground, shop, pull, f"/evo revoke {shop.genes[0]['id']}")
    answer(playground, shop, pull, "/evo backfill")
    assert [gene["state"] for gene in shop.genes] == ["revoked"]
    for _ in range(2):
        assert "(candidate)" in answer(playground, shop, pull, "/evo learn")
    assert [gene["state"] for gene in shop.genes] == ["revoked", "candidate"]
    offered(playground, shop)


def test_the_sweep_finds_what_no_delivery_told(playground):
    shop = knowing(playground)
    playground.settle()
    with playground.hub.webhooks.held() as events:
        red = relapse(shop)
        shop.comment(red, "/evo genes")
        playground.wait(lambda: shop.conclusions("again") == {"failure"} and playground.hub.idle)
        events.clear()
    for _ in range(2):
        playground.evo.sweep()
        playground.settle()
    assert ([pull.draft for pull in shop.bot_pulls], len(shop.bot_comments(red))) == ([False], 2)


def test_a_write_whose_answer_was_lost_is_not_repeated(playground):
    shop = knowing(playground)
    for write in ("POST .*/pulls$", "POST .*/comments$", "POST .*/graphql$"):
        playground.hub.faults.once(write, 502, after_write=True)
    red = relapse(shop)
    playground.wait(lambda: shop.genes[0]["successes"], "the fix to be recorded")
    playground.settle()
    assert ([pull.draft for pull in shop.bot_pulls], len(shop.bot_comments(red))) == ([False], 1)
