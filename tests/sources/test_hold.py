from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.repair import Mutation, Problem
from bot.kernel.signals import read_log
from bot.kernel.since_green import Difference, SinceGreen
from bot.sources import hints, hold

SIX = Difference("pypi", "six", "1.16", "2.0")
SINCE = SinceGreen("abc1234", (SIX,), SIX, "the error names it")
PROBLEM = Problem(
    (read_log("a.py:1:1: F401 'os' imported but unused"),),
    Files({"requirements.txt": "six\n", "a.py": "import os\n"}),
    None,
    Config(),
    datetime.now(UTC),
    "",
    on_default_branch=True,
    since_green=SINCE,
)


def test_the_hold_is_called_a_stop_gap():
    (offer,) = hold.offers(PROBLEM)
    assert (offer.title, offer.change.paths) == ("Stop-gap: hold six below 2.0", ["requirements.txt"])


@pytest.mark.parametrize(
    "otherwise",
    [
        {"on_default_branch": False},
        {"since_green": None},
        {"since_green": replace(SINCE, own_change=True)},
        {"since_green": replace(SINCE, culprit=None)},
        {"since_green": replace(SINCE, culprit=Difference("language", "python", "3.11", "3.12"))},
        {"tree": Files({})},
    ],
)
def test_only_a_default_branch_that_one_package_broke_gets_a_hold(otherwise):
    assert not any(isinstance(offer, Mutation) for offer in hold.offers(replace(PROBLEM, **otherwise)))


def test_a_hold_is_lifted_with_a_fix_of_the_code_and_never_with_another_limit():
    problem = replace(PROBLEM, lift=Change((FileChange("requirements.txt", "six<2\n", "six\n"),)))
    (offer,) = hold.Lifting([hold, hints]).offers(problem)
    assert offer.change.paths == ["a.py", "requirements.txt"]
