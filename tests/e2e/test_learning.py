"""A merged fix is remembered."""

import pytest

from bot.git import BranchBackend, Repository
from bot.kernel.memory.store import Store
from bot.playground import samples
from tests.e2e.story import fixed_pull


def learned_files(project):
    [capsule] = project.capsules
    with Repository.find(project.repo.git.path) as repository:
        memory = Store(BranchBackend(repository), project.hub.clock.now).read()
        return [file.path for file in memory.evidence(capsule["evidence"]).change]


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.full
def test_a_merged_fix_becomes_a_gene_a_capsule_and_an_event(playground, method):
    shop = playground.project()
    pull = fixed_pull(playground, shop)
    assert shop.genes == []
    shop.commit({"NEWS.md": "Meanwhile\n"})
    shop.merge(pull, method)
    shop.push("settings", None)
    playground.settle()
    [gene] = shop.genes
    assert (gene["state"], gene["successes"]) == ("candidate", 1)
    assert learned_files(shop) == ["settings.py"]
    assert [event["type"] for event in shop.events].count("learned") == 1
    assert shop.bot_comments(pull) == []


@pytest.mark.full
def test_a_fix_that_was_amended_rebased_and_force_pushed_is_learned_alone(playground):
    shop = playground.project()
    shop.commit(samples.BROKEN, "Add layered settings", branch="settings")
    pull = shop.open_pull("settings")
    playground.settle()
    shop.commit({"prices.py": samples.CODE["prices.py"] + "\n\nVAT = 20\n"}, "Add VAT")
    shop.commit(samples.BROKEN | samples.FIX, "Add layered settings", branch="settings", start="main")
    playground.settle()
    shop.repo.git.prune()
    shop.merge(pull, "squash")
    playground.settle()
    assert learned_files(shop) == ["settings.py"]


def test_a_push_that_turns_the_default_branch_green_is_learned(playground):
    shop = playground.project()
    shop.commit(samples.BROKEN)
    playground.settle()
    shop.commit(samples.FIX)
    playground.settle()
    assert learned_files(shop) == ["settings.py"]


@pytest.mark.full
def test_a_fix_that_is_closed_unmerged_teaches_nothing(playground):
    shop = playground.project()
    shop.close(fixed_pull(playground, shop))
    playground.settle()
    assert shop.genes == []


@pytest.mark.full
def test_red_then_green_on_one_commit_is_a_flake(playground):
    shop = playground.project(samples.CODE | samples.workflow("pull_request", "test $GITHUB_RUN_ATTEMPT = 2"))
    shop.commit({"notes.txt": "Notes\n"}, branch="notes")
    pull = shop.open_pull("notes")
    playground.settle()
    shop.rerun("notes")
    playground.settle()
    shop.merge(pull)
    playground.settle()
    assert shop.genes == []
    assert [event["type"] for event in shop.events] == ["flaked", "failed"]


@pytest.mark.full
def test_a_fix_that_no_check_confirmed_teaches_nothing(playground):
    shop = playground.project()
    shop.commit(samples.BROKEN, branch="settings")
    pull = shop.open_pull("settings")
    playground.settle()
    shop.commit(samples.FIX, "Use collections.abc [skip ci]", branch="settings")
    shop.merge(pull, "squash")
    playground.settle()
    assert shop.conclusions("main") == set()
    assert shop.genes == []
