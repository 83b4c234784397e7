"""A pull request that makes a mistake which its base has in another file."""

import pytest

from bot.playground import samples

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

    for thread, path in ((pull, "own.py"), (visit, "visit.py")):
        [comment] = shop.bot_comments(thread)
        assert (path in comment, "-import os" in comment, "base.py" in comment) == (True, True, False)
    assert (len(shop.cases), len(shop.bot_pulls)) == (3, 2)
