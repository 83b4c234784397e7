import random

import pytest

from bot.kernel import inert
from bot.kernel.change import Change, FileChange, lines_of
from bot.kernel.suggestions import suggestions_for

WHOLE = {"a": "@@ -0,0 +1,40 @@"}


def suggested(before, after, patch=None):
    patches = {"a": patch or f"@@ -0,0 +1,{len(lines_of(before))} @@"}
    found = suggestions_for(Change((FileChange("a", before, after),)), patches)
    return [(each.first, each.last, each.text) for each in found]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("a\nb\nc\n", "a\nB\nc\n", [(2, 2, "B\n")]),
        ("a\nb\nc\n", "c\n", [(1, 2, "")]),
        ("a\nb\n", "a\nnew\nb\n", [(1, 1, "a\nnew\n")]),
        ("a\nb\n", "new\na\nb\n", [(1, 1, "new\na\n")]),
        ("a\n", "up\na\ndown\n", [(1, 1, "up\na\ndown\n")]),
        ("a\n  \nb\n", "a\n\nb\n", [(1, 2, "a\n\n")]),
    ],
    ids=["replace", "delete", "insert", "insert first", "share a line", "blank"],
)
def test_each_edit_stands_on_lines_that_exist(before, after, expected):
    assert suggested(before, after) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a", "a\n"),
        ("a\r\n", "b\r\n"),
        ("\ufeffa\n", "\ufeffb\n"),
        ("a\n", "\udcff\n"),
        (None, "a\n"),
        ("a\n", None),
        ("a\n" * 51, "b\n" * 51),
        ("".join(f"a\n{n}\n" for n in range(11)), "".join(f"b\n{n}\n" for n in range(11))),
    ],
    ids=["last line end", "CRLF", "BOM", "bytes", "new file", "deleted file", "long", "many"],
)
def test_what_a_click_could_not_make_exactly_is_not_suggested(before, after):
    assert suggested(before, after) == []


def test_a_fix_is_suggested_only_if_the_diff_shows_all_of_it():
    before, hunks = "1\n2\n3\n4\n5\n", "@@ -1 +1 @@\n-x\n+1\n@@ -3,2 +3,2 @@\n"
    assert suggested(before, "A\n2\n3\nD\n5\n", hunks) == [(1, 1, "A\n"), (4, 4, "D\n")]
    assert suggested(before, "A\n2\n3\n4\nE\n", hunks) == []
    assert suggested(before, "A\nB\nC\n4\n5\n", hunks) == []
    both = Change((FileChange("a", "x\n", "y\n"), FileChange("untouched", "x\n", "y\n")))
    assert suggestions_for(both, WHOLE) == []


def test_committing_the_suggestions_gives_the_fix():
    chance, seen = random.Random(1), 0
    for _ in range(500):
        before, after = (
            "".join(chance.choices(["a\n", "b\n", "c\n", "\n"], k=chance.randint(1, 8))) for _ in "12"
        )
        lines, limit = lines_of(before), 99
        for first, last, text in reversed(found := suggested(before, after)):
            assert first <= last < limit
            lines[first - 1 : last], limit = [text], first
        assert not found or "".join(lines) == after
        seen += bool(found)
    assert seen > 400


def test_lines_cannot_close_their_suggestion():
    assert inert.suggestion("```\n@all\n") == "````suggestion\n```\n@all\n````"
    assert inert.suggestion("") == "```suggestion\n```"
