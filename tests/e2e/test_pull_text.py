"""What a reviewer reads."""

import re

import pytest

from tests.e2e.story import answer, approval, knowing, offered, relapse
from tests.e2e.test_installation import Organisation

pytestmark = pytest.mark.full


def test_a_pull_request_gives_the_fix_the_cause_and_the_proof_and_apply_answers_once(playground):
    shop = knowing(playground)
    red, fix = offered(playground, shop)
    assert fix.title == "Replace collections.Mapping with collections.abc.Mapping"
    assert re.findall(r"^### (.*)", fix.body, re.MULTILINE) == ["The fix", "The cause", "The proof"]
    unfolded = re.sub(r"<details>.*?</details>", "", fix.body, flags=re.DOTALL)
    assert ("Ran 2 tests" in fix.body, "Ran 2 tests" in unfolded, "`settings.py:8`" in unfolded) == (
        True,
        False,
        True,
    )
    assert "\n\n<sub>" in fix.body
    assert len(shop.repo.git.text("log", "-1", "--format=%(trailers)", fix.head).split("\n")) == 1
    reply = answer(playground, shop, red, "/evo apply")
    assert [text for text in shop.bot_comments(red) + shop.bot_comments(fix) if "put the fix" in text] == [
        reply
    ]
    assert not any("Merge it" in text for text in shop.bot_comments(red))


def test_a_fix_that_is_being_tested_again_is_not_offered_for_merging(playground):
    shop = knowing(playground)
    red, fix = offered(playground, shop)
    shop.commit({"NOTES.md": "More.\n"}, branch=red.head)
    playground.wait(lambda: "for CI to test" in shop.bot_comments(red)[0], "the comment to change")
    playground.settle()
    [comment] = shop.bot_comments(red)
    assert (f"#{fix.number} fixes this" in comment, fix.draft) == (True, False)


def test_a_borrowed_gene_shows_its_record_at_its_origin(playground):
    organisation = Organisation(playground)
    source = organisation.source("source", successes=3)
    playground.settle()
    target = organisation.repository("target")
    red = relapse(target)
    playground.settle()
    [shown] = target.bot_comments(red)
    assert "passed 3 of 3 validations at its origin" in shown
    answer(playground, target, red, approval(shown))
    [fix] = target.bot_pulls
    assert f"`{source.repo.full_name}`, where it had 3 successes and 0 failures" in fix.body
