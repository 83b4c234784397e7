"""The next step follows from the engine's own words, so these reasons are the engine's."""

from datetime import UTC, datetime

import pytest

from bot.features.dashboard.advice import TEACH, unfixed
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Limits, load_config
from bot.kernel.governor import Activity, Request, admit
from bot.kernel.memory.assets import Rejection
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.progress import Progress
from bot.kernel.memory.tables import connect
from bot.kernel.repair import Mutation, Policy, Problem, RunTool, Skipped, next_step
from bot.kernel.signals.failure import Failure

NOW = datetime(2026, 1, 1, tzinfo=UTC)
TOOL = RunTool("tidy", "tool", "Run tidy", "")


def fix(path="app.py", after="b\nc\n"):
    return Mutation(Change((FileChange(path, "a\n", after),)), "replay", "Fix", "")


def reason_for(offer, config="", tried=(), **policy):
    class Source:
        def offers(self, problem):
            yield from (Skipped("no gene answers this failure"), offer, Skipped("the log states no remedy"))

    failures = (Failure("code", "it fails", "", (), ""),)
    problem = Problem(
        failures, Files({"app.py": "a\n"}), Memory(connect(), None), load_config(config), NOW, ""
    )
    return next_step(problem, Progress(tried=tried), [Source()], Policy(**policy)).reason


@pytest.mark.parametrize(
    ("reason", "why", "step"),
    [
        (lambda: reason_for(fix(), "limits: {lines: 1}"), "the limit is 1", "change the limit"),
        (lambda: reason_for(fix(), "protected_paths: [app.py]"), "is protected", "`protected_paths`"),
        (lambda: reason_for(fix(".github/evo.yml")), "The gate refused", "Fix it by hand."),
        (lambda: reason_for(fix(), tried=(fix().change.digest,)), "has been tried", TEACH),
        (
            lambda: reason_for(fix(), veto=lambda _: Rejection(patch="0" * 64, case="c").reason),
            "closed",
            TEACH,
        ),
        (lambda: reason_for(Mutation(Change(), "tool", "", "")), "changed nothing", TEACH),
        (lambda: reason_for(TOOL), "was not run", "Evo's step"),
        (lambda: admit(Request(), Activity(paused="for now"), Limits(), NOW).reason, "paused", "/evo resume"),
    ],
)
def test_each_reason_has_its_next_step(reason, why, step):
    advice = unfixed(reason())
    assert why in advice.why and step in advice.next_step


@pytest.mark.parametrize(
    ("clause", "step"),
    [
        ("gene a1 does not apply: the gate refused.py is not there", "learns this form"),
        ("no manifest here can hold paused below 2", TEACH),
        ("Evo is paused here: the last fix has been tried twice, and the limit is one", "/evo resume"),
        ("a written gene is invalid: tidy was not run: x", TEACH),
    ],
)
def test_words_from_a_name_or_a_quotation_choose_no_step(clause, step):
    assert step in unfixed(f"no gene answers this failure; {clause}").next_step
