"""Without a check that passed, nothing is green."""

import pytest

from bot.playground import harness, samples
from tests.e2e.story import fixed_pull, relapse, taught

pytestmark = pytest.mark.full


@pytest.fixture
def impatient():
    with harness.playground({"EVO_DEADLINE_SECONDS": "1"}) as running:
        yield running


def test_a_repository_without_ci_teaches_nothing(playground):
    shop = playground.project(samples.CODE)
    shop.merge(fixed_pull(playground, shop))
    playground.settle()
    assert (shop.genes, shop.bot_pulls) == ([], [])


def test_a_replay_that_no_ci_runs_on_ends_unverified(impatient):
    shop = taught(impatient, samples.CODE | samples.workflow("{push: {branches-ignore: ['evo/**']}}"))
    red = relapse(shop)
    impatient.wait(
        lambda: any("unverified" in text.lower() for text in shop.bot_comments(red)), "the deadline"
    )
    impatient.settle()
    [pull] = shop.bot_pulls
    assert shop.checks(pull.head_sha) == []
    assert pull.draft
    assert shop.genes[0]["successes"] == 1
