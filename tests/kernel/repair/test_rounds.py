"""The engine's decisions, with a check that is a function of the files."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pytest

from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import load_config
from bot.kernel.memory.assets import Gene, Rejection, Transition
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.progress import Judgement, Progress
from bot.kernel.memory.tables import connect
from bot.kernel.repair import (
    Ask,
    Mutation,
    NeedsApproval,
    Policy,
    Problem,
    Run,
    RunTool,
    Share,
    Skipped,
    Stop,
    Try,
    judge,
    next_step,
    screen,
    survey,
)
from bot.kernel.repair.places import predates
from bot.kernel.signals import read_log
from bot.kernel.signals.failure import Failure, Signal
from bot.sources import model

NOW = datetime(2026, 1, 1, tzinfo=UTC)
SILENT = Failure("code", "silent", "", (), "")


def error(name, path="app.py", line=1):
    sites = ((path, line),) if path else ()
    signal = Signal("python", None, f"no {name}", path, line, fingerprint=name, symbols=(name,), sites=sites)
    return Failure("code", name, "", (signal,), "")


def check(tree):
    """One job for each file. Like Python, it stops at the first bad name."""
    failures = []
    for path in tree.paths():
        bad = [(word, n) for n, word in enumerate(tree.read(path).split(), 1) if word.startswith("bad_")]
        failures += [error(word, path, line) for word, line in bad[:1]]
    return failures


@dataclass
class Rename:
    """A source with one gene, which renames a word in the files that the log names."""

    old: str
    new: str
    state: str = "candidate"

    def offers(self, problem):
        paths = [path for s in problem.failure.signals if s.fingerprint == self.old for path, _ in s.sites]
        texts = {path: problem.tree.read(path) for path in paths}
        change = Change(tuple(FileChange(p, t, t.replace(self.old, self.new)) for p, t in texts.items()))
        gene = Gene(id=self.new, summary="", history=(Transition(state=self.state, reason="", at=NOW),))
        aims = frozenset([self.old])
        shares = (Share(gene, change, aims),)
        yield Mutation(change, "replay", self.new, "", aims, shares) if change else Skipped(f"no {self.old}")


class Formatter:
    def offers(self, problem):
        yield RunTool("tidy", "tool", "Run tidy", "")


def problem_of(files, config=""):
    tree = Files(files)
    return Problem(tuple(check(tree)), tree, Memory(connect(), None), load_config(config), NOW, "seed")


def repair(files, *sources, config=""):
    """The last step and its progress, or `None` for the step once the check is green."""
    problem, progress = problem_of(files, config), Progress()
    while isinstance(step := next_step(problem, progress, sources, Policy()), Try):
        change = step.mutation.change
        after = check(step.problem.after(change, ()).tree)
        judged = judge(step.progress, change, step.problem.failures, after)
        if not after:
            return None, judged.progress
        problem, progress = (
            step.problem.after(change, after) if judged.kept else step.problem,
            judged.progress,
        )
    return step, step.progress


def judged_as(after, **options):
    problem = problem_of({"app.py": "bad_a\nfine\n"})
    step = next_step(problem, Progress(), [Rename("bad_a", "good_a")], Policy())
    return judge(step.progress, step.mutation.change, problem.failures, after, **options)


def test_an_error_behind_another_is_fixed_on_top_and_both_genes_succeed():
    step, progress = repair({"app.py": "bad_a\nbad_b\n"}, Rename("bad_b", "b"), Rename("bad_a", "a"))
    assert (step, [each.title for each in progress.kept]) == (None, ["a", "b"])
    assert progress.outcomes(green=True) == {"a": "success", "b": "success"}


def test_a_hidden_error_that_nothing_fixes_leaves_the_progress_and_no_outcome():
    step, progress = repair({"app.py": "bad_a\nbad_b\n"}, Rename("bad_a", "a"))
    assert (type(step), len(progress.kept), progress.outcomes(green=False)) == (Stop, 1, {})


def test_two_jobs_with_one_cause_are_fixed_in_one_round():
    step, progress = repair({"a/app.py": "bad_a\n", "b/app.py": "bad_a\n"}, Rename("bad_a", "a"))
    assert (step, len(progress.kept)) == (None, 1)


def test_a_gene_that_writes_a_new_error_is_taken_back_and_blamed():
    step, progress = repair({"app.py": "bad_a\n"}, Rename("bad_a", "bad_new"), Rename("bad_a", "a"))
    assert (step, progress.outcomes(green=True)) == (None, {"bad_new": "failure", "a": "success"})


def test_an_error_that_a_gene_wrote_may_be_mended_by_the_next_round():
    step, progress = repair({"app.py": "bad_a\n"}, Rename("bad_a", "bad_style"), Rename("bad_style", "a"))
    assert (step, progress.outcomes(green=True)) == (None, {"bad_style": "success", "a": "success"})


def test_two_genes_that_undo_each_other_end():
    step, progress = repair({"app.py": "bad_a\n"}, Rename("bad_a", "bad_b"), Rename("bad_b", "bad_a"))
    assert (type(step), progress.kept) == (Stop, ())


def test_rounds_are_bounded():
    genes = [Rename(f"bad_{n}", f"good_{n}") for n in range(4)]
    step, progress = repair(
        {"app.py": "bad_0\nbad_1\nbad_2\nbad_3\n"}, *genes, config="limits: {rounds_per_case: 2}"
    )
    assert (len(progress.kept), step.reason) == (2, "the checks are still red after 2 rounds of fixes")


def test_a_gene_whose_own_error_remains_is_blamed():
    judged = judged_as([error("bad_a")])
    assert (judged.judgement, judged.kept, judged.progress.blamed) == (Judgement.STAGNANT, False, ("good_a",))


@pytest.mark.parametrize(
    ("after", "options"),
    [
        ([SILENT], {}),
        ([error("other", line=2)], {}),
        ([error("title", None)], {"broken": [error("title", None)]}),
        ([error("base", "b.py")], {"broken": [error("base", "b.py")], "elsewhere": [error("base", "b.py")]}),
    ],
    ids=["a silent step", "a hidden error", "a check that names no code", "a base that broke"],
)
def test_what_is_not_the_genes_doing_keeps_its_round(after, options):
    progress = judged_as(after, **options).progress
    assert ([each.provisional for each in progress.kept], progress.blamed) == ([False], ())


@pytest.mark.parametrize(
    ("before", "after", "judgement"),
    [
        (["app.py", "vendor/a.py"], ["vendor/a.py"], Judgement.PROGRESS),
        (["node_modules/a/a.py", "app.py"], ["node_modules/a/a.py"], Judgement.PROGRESS),
        (["app.py", "vendor/a.py"], ["app.py", "vendor/a.py"], Judgement.STAGNANT),
        (["vendor/a.py"], ["vendor/b.py"], Judgement.STAGNANT),
    ],
)
def test_the_same_error_in_a_dependency_is_not_the_one_that_was_fixed(before, after, judgement):
    was, left = (
        read_log("".join(f"{path}:1:8: F401 `os` imported but unused\n" for path in paths))
        for paths in (before, after)
    )
    problem = replace(problem_of({"app.py": "import os\n"}), failures=(was,))
    change, aims = Change((FileChange("app.py", "import os\n", "x = 1\n"),)), frozenset(problem.causes)
    step = screen(problem, Progress(), Mutation(change, "log", "Remove os", "", aims), Policy())
    assert judge(step.progress, change, [was], [left]).judgement is judgement


def test_turning_a_green_check_red_in_code_puts_the_round_in_doubt():
    broken = [error("other", "elsewhere.py")]
    assert judged_as(broken, broken=broken).progress.kept[0].provisional


@pytest.mark.parametrize(
    ("after", "options", "judgement"),
    [
        ([replace(SILENT, kind="infra")], {}, Judgement.BLOCKED),
        ([replace(SILENT, obstacle="the check is about the title")], {}, Judgement.BLOCKED),
        ([], {"lost_tests": True}, Judgement.STAGNANT),
    ],
)
def test_checks_that_prove_nothing_keep_nothing_and_blame_nobody(after, options, judgement):
    judged = judged_as(after, **options)
    assert (judged.judgement, judged.kept, judged.progress.blamed) == (judgement, False, ())


def test_a_tool_goes_before_approval_approval_before_the_model_and_a_tool_runs_once():
    problem, policy = problem_of({"app.py": "bad_a\n"}), Policy(cannot_run=lambda tool: None)
    sources = [Rename("bad_a", "a", "quarantined"), Formatter(), model]
    first = next_step(problem, Progress(), sources, policy)
    second = next_step(problem, first.progress, sources, policy)
    third = next_step(problem, second.progress, sources, policy)
    assert [type(step) for step in (first, second, third)] == [Run, NeedsApproval, Ask]


@pytest.mark.parametrize(
    ("undone", "asked", "kind"), [(False, True, Stop), (True, False, Stop), (True, True, Try)]
)
def test_only_a_person_brings_back_an_undone_fix_and_nobody_a_closed_one(undone, asked, kind):
    problem, sources = replace(problem_of({"app.py": "bad_a\n"}), asked=asked), [Rename("bad_a", "a")]
    patch = next_step(problem, Progress(), sources, Policy()).mutation.change.digest
    problem.memory.rejections[patch] = Rejection(patch=patch, case="case", undone=undone)
    assert type(next_step(problem, Progress(), sources, Policy())) is kind


def test_a_survey_goes_on_past_the_first_fix():
    sources = [Rename("bad_a", "a"), Rename("bad_b", "b"), Formatter()]
    assert survey(problem_of({"app.py": "bad_a\n"}), Progress(), sources, Policy()) == [
        "replay has a fix: a",
        "no bad_b",
        "tidy was not run: no tool can be run here",
    ]


@pytest.mark.parametrize(
    ("edit", "is_older"),
    [
        (FileChange("README.md", "", "More on bad_a\n"), True),
        (FileChange("app.py", "x = bad_a\n", "x = bad_a\ny = 2\n"), True),
        (FileChange("app.py", "x = 1\n", "x = other\n"), False),
        (FileChange("lib.py", "def bad_a(): ...\n", ""), False),
        (FileChange("bad_a.py", "x = 1\n", None), False),
        (FileChange("requirements.txt", "lib<3\n", "lib<4\n"), False),
    ],
)
def test_an_error_predates_a_change_that_has_no_part_in_it(edit, is_older):
    assert predates(error("bad_a"), Change((edit,))) is is_older
