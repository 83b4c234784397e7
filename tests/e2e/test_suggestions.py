"""Where Evo may not push, a small fix comes as review suggestions."""

import pytest

from tests.e2e.story import answer
from tests.e2e.test_auto_apply import UGLY, opened, project

pytestmark = pytest.mark.full
LONG = "".join(f"A{n} = {n}\n" for n in range(12))


def test_a_forks_author_commits_the_suggestions_and_ci_passes(playground):
    shop = project(playground, config="")
    fork = shop.fork("visitor")
    red = opened(playground, fork, {"cart.py": f"FEE=2\nTAX=1\n{LONG}POST=3\n"})
    answer(playground, shop, red, "/evo replay")
    [review] = red.reviews
    assert (review.state, [(c.start_line, c.line) for c in review.comments]) == (
        "COMMENTED",
        [(1, 2), (None, 15)],
    )
    assert "2 suggestions" in shop.bot_comments(red)[0]
    fixed = fork.commit_suggestions(red, review)
    playground.settle()
    assert (shop.conclusions(fixed), shop.bot_branches) == ({"success"}, [])
    assert "checks pass now" in shop.bot_comments(red)[0]


@pytest.mark.parametrize("why", ["outside the diff", "refused"])
def test_otherwise_the_comment_gives_the_patch(playground, why):
    shop = project(playground, config="mode: suggest\n")
    files = UGLY
    if why == "refused":
        playground.hub.faults.once("POST .*/reviews", 422)
    else:
        shop.commit({"name.py": 'NAME = "shop"\n'})
        files = UGLY | {"ruff.toml": "format.quote-style = 'single'\n"}
    red = opened(playground, shop, files)
    [comment] = shop.bot_comments(red)
    assert (red.reviews, "+FEE = 2" in comment, "suggestion" in comment.split("\n")[1]) == ([], True, False)


def test_on_dependabots_branch_it_says_what_a_commit_does_to_the_rebasing(playground):
    shop = project(playground)
    red = opened(playground, shop, UGLY, branch="dependabot/pip/ruff")
    assert (len(red.reviews), shop.read("cart.py", red.head)) == (1, UGLY["cart.py"])
    assert "Dependabot stops rebasing" in shop.bot_comments(red)[0]


@pytest.mark.parametrize(
    ("text", "suggested"), [("PASSWORD='hunter2!'\n", False), ('PASSWORD = "hunter2!"\nFEE=2\n', True)]
)
def test_no_comment_quotes_a_password_from_the_pull_request(playground, text, suggested):
    shop = project(playground, config="mode: suggest\n")
    red = opened(playground, shop, {"cart.py": text})
    [comment] = shop.bot_comments(red)
    suggestions = [each.body for review in red.reviews for each in review.comments]
    assert "hunter2" not in "".join([comment, *suggestions])
    assert (bool(suggestions), "look like a secret" in comment) == (suggested, True)
    assert 'PASSWORD = "[redacted]"' in comment and "git apply" not in comment
