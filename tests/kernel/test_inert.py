"""Checked against a real CommonMark parser, and against GitHub's triggers written out afresh."""

import re
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.kernel import commands, inert

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = (
    *"@#/\\`*_[]()<>!|~&-+=:. \n\r\t\0\u202e\udc80",
    *("octocat", "@org/team", "12", "1. ", "Fixes #1", "GH-", "a/b#3", "https://github.com/a/b/issues/4"),
    *("www.a.b", "/evo pause", "    "),
    *("```", "~~~", "<img src=x>", "<!--", "-->", "![a](b)", "&#64;", "&num;", "\x1b[31m"),
    *("[skip ci]", "[CI SKIP]", "[no ci]", "[skip actions]", "skip-checks: true", "Co-authored-by: x"),
)  # fmt: skip
TRIGGERS = re.compile(
    r"(?im)(?<![a-z0-9])@[a-z0-9]|#\d|\bgh-\d|/issues/\d|^\s*/[a-z]|<!--|skip-checks"
    r"|\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]"
)
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
seeded = settings(derandomize=True, max_examples=150, deadline=None)


def inline(markdown):
    """The parts of the one paragraph that this must be."""
    opening, content, _ = MARKDOWN.parse(markdown)
    assert opening.type == "paragraph_open"
    return content.children


@seeded
@given(hostile)
def test_prose_is_one_paragraph_of_the_same_words(text):
    parts = inline(f"{inert.prose(text)} end")
    shown = "".join(part.content for part in parts)
    assert {part.type for part in parts} == {"text"}
    assert shown.replace(inert.BREAK, "") == f"{inert.title(text, 2000)} end".replace(inert.BREAK, "").strip()
    assert not TRIGGERS.search(shown)
    assert not re.search(r"://|www\.|@\w", shown)


@seeded
@given(hostile)
def test_code_stays_one_span_even_in_a_table(text):
    assert [part.type for part in inline(f"a {inert.code(text)} b")] == ["text", "code_inline", "text"]
    table = MARKDOWN.parse(f"| a | b |\n|---|---|\n| {inert.cell(text)} | end |")
    first, second = [token for token in table if token.type == "inline"][2:]
    assert [part.type for part in first.children] == ["code_inline"]
    assert second.content == "end"


@seeded
@given(hostile)
def test_a_fence_cannot_be_escaped(text):
    for block in (inert.fenced(text), inert.patch(text)):
        assert [token.type for token in MARKDOWN.parse(f"{block}\nafter")][:2] == ["fence", "paragraph_open"]
        assert commands.parse(f"{block}\n/evo why") == [commands.Command("why")]


@seeded
@given(hostile, st.integers(5, 200))
def test_no_trigger_survives_in_the_raw_text(text, limit):
    for render in (inert.prose, inert.code, inert.title, inert.commit, inert.fenced):
        rendered = render(text, limit=limit)
        assert not TRIGGERS.search(rendered)
        assert not re.search("[\0\x1b\r\u202e]", rendered.encode().decode())
    assert "\n" not in inert.title(text, limit)


def test_git_finds_no_trailer_in_foreign_text():
    def trailers(body):
        command = ["git", "interpret-trailers", "--parse"]
        return subprocess.run(
            command, input=f"Subject\n\n{body}\n".encode(), capture_output=True, check=True
        ).stdout

    forged = "Evo-Case: other\nCo-authored-by: A <a@example.com>"
    assert trailers(forged)
    assert not trailers(inert.commit(forged))


def test_ordinary_text_and_patches_are_left_as_they_are():
    assert (
        inert.prose("protected_paths is set in v1.2 (see docs).")
        == "protected_paths is set in v1.2 (see docs)."
    )
    assert inert.code("actions/checkout@v4") == "`actions/checkout@v4`"
    assert inert.patch("@@ -1 +1 @@\n+@cache  #1\r\n") == "```diff\n@@ -1 +1 @@\n+@cache  #1\r\n```"
    assert inert.title("x" * 500, 10) == "xxxxxxxxx…"
