"""Which red checks are about a pull request's form."""

from types import SimpleNamespace

import pytest

from bot.drivers.app import failures
from bot.github import Check, Checks, State
from bot.kernel.signals import read_log
from tests.kernel.memory.fixes import log_of

SILENT = "##[group]Run ./verify\n##[endgroup]\n##[error]Process completed with exit code 1.\n"


@pytest.mark.parametrize(
    ("name", "log", "is_about_form"),
    [
        ("pr / Validate PR title", SILENT, True),
        ("conventional-commit / check", SILENT, True),
        ("ci / require-changelog", SILENT, True),
        ("ci / policy", "##[error]The commit is missing a Signed-off-by line", True),
        ("ci / labels", log_of("old"), False),
        ("ci / test (label-studio)", SILENT, False),
        ("commit / test", SILENT, False),
        ("lint / check", SILENT, False),
    ],
)
def test_a_check_is_known_by_its_name_or_its_words(name, log, is_about_form, monkeypatch):
    monkeypatch.setattr(failures, "failure_of", lambda ctx, check: read_log(log))
    checks = Checks("sha", (Check(name, State.RED, title=name.partition(" / ")[2]),))
    assert bool(failures.about_form(SimpleNamespace(), checks)) is is_about_form
