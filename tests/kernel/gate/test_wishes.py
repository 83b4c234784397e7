import pytest

from bot.kernel.gate.wishes import asks_for_new_behaviour


@pytest.mark.parametrize(
    "words",
    [
        "Update the tests",
        "please regenerate the snapshots",
        "The 404 is intended, not a bug",
        "I removed the discount on purpose",
        "total should now include tax",
        "change the expected value to 5",
    ],
)
def test_a_writer_may_ask_for_new_behaviour(words):
    assert asks_for_new_behaviour(words)


@pytest.mark.parametrize(
    "words",
    [
        "",
        "do not change the tests",
        "Don\u2019t update any snapshots",
        "fix it without changing behaviour",
        "keep the behaviour as it is",
        "the test expects 403, so return that",
        "expected 3, got 4",
        "this was not intended",
        "it is intended to return a list",
        "change the code so tests pass",
        "It should now return a list, but leave the tests alone",
    ],
)
def test_other_words_leave_expectations_guarded(words):
    assert not asks_for_new_behaviour(words)
