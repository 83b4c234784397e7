import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.kernel.commands import COMMANDS, MAX_COMMANDS, Command, parse


@pytest.mark.parametrize(
    "comment",
    [
        "/evo why",
        "  /EVO \t Why?  ",
        "\ufeff/evo\xa0why",
        "Thanks!\r\n\r\n/evo why\r\n/evo why",
        "```\n/evo pause\n```\n/evo why",
        "> ```\n> /evo pause\n\n/evo why",
        "```x``` and `<pre>` are inline\n/evo why",
        "<!-- note -->\n/evo why",
    ],
)
def test_a_command_is_found_however_it_is_typed(comment):
    assert parse(comment) == [Command("why")]


@pytest.mark.parametrize(
    "comment",
    [
        "> /evo pause",
        "try /evo pause",
        "`/evo pause`",
        "/evolve pause",
        "~~~sh\n/evo pause\n~~~",
        "````\n```\n/evo pause\n```\n````",
        "```\nnever closed\n/evo pause",
        "```\n    ```\n/evo pause\n```",
        "- ```\n  /evo pause\n  ```",
        "<!--\n/evo pause\n-->",
        "<PRE>\n/evo pause\n</pre>",
    ],
)
def test_a_command_that_is_only_shown_is_ignored(comment):
    assert parse(comment) == []


def test_arguments_keep_a_hint_and_tidy_a_gene():
    assert parse("/evo fix Pin NumPy <2\n/evo revoke `AB12cd`, it is wrong\n/evo") == [
        Command("fix", "Pin NumPy <2"),
        Command("revoke", "ab12cd"),
        Command("help"),
    ]


def test_a_typo_gets_the_nearest_command_and_a_missing_gene_is_noticed():
    typo, nonsense, bare = parse("/evo replya\n/evo xyzzy\n/evo revoke")
    assert (typo.known, typo.suggestion, nonsense.suggestion) == (False, "replay", None)
    assert bare.incomplete
    assert not Command("replay").incomplete


def test_one_comment_gives_a_bounded_number_of_commands():
    assert len(parse("\n".join(f"/evo fix {n}" for n in range(500)))) == MAX_COMMANDS


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(sorted(COMMANDS)), st.text(" \t", max_size=6), st.text("abc .\n", max_size=30))
def test_any_command_works_on_any_line_and_never_in_a_quote(name, space, chatter):
    comment = f"{chatter}\n{space}/Evo {space}{name.upper()}{space}\n{chatter}"
    assert parse(comment) == [Command(name)]
    assert parse("".join(f"> {line}\n" for line in comment.split("\n"))) == []
