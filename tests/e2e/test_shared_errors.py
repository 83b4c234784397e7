"""A pull request that makes a mistake which its base has in another file."""

import pytest

from bot.playground import samples
from tests.e2e.story import answer, knowing, offered

pytestmark = pytest.mark.full

LINTED = samples.CODE | samples.workflow(run="ruff check --select F,E7 .")


def test_only_its_own_file_is_fixed_and_only_once(playground):
    shop = playground.project(LINTED)
    shop.commit({"base.py": "import os\n"})
    playground.settle()
    shop.commit({"own.py": "import os\nprint(1);\n"}, branch="own")
    pull = shop.open_pull("own")
    fork = shop.fork("visitor")
    fork.commit({"visit.py": "import os\nprint(1);\n"}, branch="visit")
    visit = fork.open_pull("visit")
    playground.settle()
    for thread in (pull, visit):
        shop.rerun(thread.head_sha)
    playground.settle()

    [fix], [told] = [each for each in shop.bot_pulls if each.base == "own"], shop.bot_comments(pull)
    assert (fix.state, fix.draft, f"#{fix.number} " in told) == ("open", False, True)
    [comment] = shop.bot_comments(visit)
    for patch, path in ((shop.repo.git.text("diff", "own", fix.head), "own.py"), (comment, "visit.py")):
        assert (path in patch, "-import os" in patch, "base.py" in patch) == (True, True, False)
    assert (len(shop.cases), len(shop.bot_pulls)) == (3, 2)


def test_its_fix_is_ready_but_unproven_while_only_the_bases_error_is_left(playground):
    shop = knowing(playground, samples.CODE | samples.workflow("[push, pull_request]"))
    shop.commit({"test_sums.py": "raise ValueError('no sums')\n"})
    playground.settle()
    red, fix = offered(playground, shop)
    for text in (fix.body, *shop.bot_comments(red)):
        assert ("only with errors that main has too" in text, "CI passes" in text) == (True, False)
    assert (shop.genes[0]["successes"], shop.genes[0]["failures"]) == (0, 0)
    assert "Evo put the fix" in answer(playground, shop, red, "/evo apply")
    shop.commit({"test_sums.py": None})
    shop.commit({"test_sums.py": None}, branch="again")
    playground.settle()
    assert (shop.conclusions("again"), shop.bot_pulls) == ({"success"}, [fix])
