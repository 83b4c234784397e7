"""Titles and commit messages follow the repository."""

import pytest

from bot.kernel.change import Files
from bot.kernel.config import load_config
from bot.kernel.convention import convention

SEMANTIC = "jobs:\n  title:\n    steps:\n      - uses: amannn/action-semantic-pull-request@v5\n"
STRICT = (
    SEMANTIC
    + "        with:\n          requireScope: true\n          types: |\n            feat\n            chore\n"
)


def style(messages=(), workflow="", config="", files=None):
    tree = Files({".github/workflows/pr.yml": workflow, **(files or {})})
    return convention(load_config(config), messages, tree)


@pytest.mark.parametrize(
    ("repository", "subject"),
    [
        ({}, "Sort the imports"),
        ({"messages": ["Add a page", "Mend a link", "fix: a typo"]}, "Sort the imports"),
        ({"messages": ["feat(ui): add a page", "fix: a typo", "Start"]}, "fix: sort the imports"),
        ({"messages": ["feat: Add a page", "fix: Mend a link"]}, "fix: Sort the imports"),
        ({"messages": ["feat(api): a", "fix(ui): b", "docs(api): c"]}, "fix(api): sort the imports"),
        ({"messages": ["ENH: Add a page", "BUG: Mend a link"]}, "BUG: Sort the imports"),
        ({"workflow": SEMANTIC}, "fix: sort the imports"),
        ({"workflow": STRICT}, "chore(ci): sort the imports"),
        ({"workflow": "run: grep -E '^(feat|fix): ' title"}, "fix: sort the imports"),
        ({"files": {"commitlint.config.js": ""}}, "fix: sort the imports"),
        ({"workflow": SEMANTIC, "config": "commit_prefix: '[bot]'"}, "[bot] Sort the imports"),
        ({"workflow": SEMANTIC, "config": "commit_prefix: ''"}, "Sort the imports"),
    ],
)
def test_the_subject(repository, subject):
    assert style(**repository).subject("Sort the imports") == subject


def test_a_prefix_is_not_doubled_and_a_long_subject_is_cut():
    conventional = style(workflow=SEMANTIC)
    assert conventional.subject("feat(ui): Add a page.") == "fix: add a page"
    assert len(conventional.subject("word " * 40)) == 72


@pytest.mark.parametrize(
    ("repository", "signs"),
    [
        ({"messages": ["Add a page"]}, False),
        ({"messages": ["Add a page\n\nSigned-off-by: A <a@example.com>"]}, True),
        ({"workflow": "name: DCO\n"}, True),
        ({"workflow": "name: DCO\n", "config": "sign_off: false"}, False),
        ({"config": "sign_off: true"}, True),
    ],
)
def test_the_sign_off(repository, signs):
    assert style(**repository).sign_off is signs
