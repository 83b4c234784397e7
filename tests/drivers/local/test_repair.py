"""Rounds on the user's work tree."""

import json
import sys

import pytest

from tests.drivers.local.test_learn_and_replay import genes
from tests.kernel.memory.fixes import log_of, source

COMMANDS = pytest.mark.parametrize("command", ["replay", "fix"])
LINT = "app.py:1:1: W291 trailing whitespace"
TRIM = "fixers: {flake8: \"sed -i 's/ *$//' *.py\"}\n"
TIDY = f"! grep -q ' $' *.py || ! echo '{LINT}'"


@pytest.fixture
def renamed(log):
    return f"(grep -q renamed app.py || ! cat {log})"


@COMMANDS
def test_a_second_error_is_fixed_on_top_of_the_first(evo, store, broken, renamed, command):
    broken.commit({"app.py": source("old") + "x = 1 \n", ".github/evo.yml": TRIM})
    done = evo(broken, command, "--check", f"{renamed} && ({TIDY})", "--store", store, "--json")
    assert (done.code, json.loads(done.out)["sources"]) == (0, ["replay", "fixer"])
    assert (broken.path / "app.py").read_text() == source("renamed") + "x = 1\n"


@COMMANDS
@pytest.mark.parametrize("rest", ["test -f dist/app", f'! echo "{log_of("other")}"'])
def test_an_error_behind_the_first_leaves_the_tree_and_blames_no_gene(
    evo, store, broken, renamed, command, rest
):
    done = evo(broken, command, "--check", f"{renamed} && {rest}", "--store", store)
    assert (done.code, broken.git("status", "--porcelain")) == (1, "")
    assert [(gene["successes"], gene["failures"]) for gene in genes(evo, store)] == [(0, 0)]


@COMMANDS
def test_a_check_that_mends_files_itself_is_run_again(evo, store, broken, command):
    check = "grep -q renamed app.py || ! sed -i s/old/renamed/ app.py"
    done = evo(broken, command, "--check", check, "--store", store, "--json")
    assert (done.code, json.loads(done.out)["sources"], json.loads(done.out)["files"]) == (
        0,
        ["check"],
        ["app.py"],
    )


RUFF = f"{sys.executable} -m ruff check -q --no-cache --isolated --select F401 --fix"
HOOK = f"{RUFF} --exit-non-zero-on-fix lib.py"
PASSED_ON = {"lib.py": "from json import loads\n\nx = 1\n", "user.py": "from lib import loads\n\nloads\n"}
STAYS = "lib.py changed while the check ran"
NEEDED = "the import of loads in lib.py looks unused, but another file takes it from there"


@COMMANDS
@pytest.mark.parametrize(
    "check", [HOOK, f"{RUFF} lib.py", f"{HOOK} && {{renamed}}", f"{{renamed}} && {HOOK}"]
)
def test_a_check_that_does_harm_proves_nothing_and_its_edit_is_left_to_the_user(
    evo, store, broken, renamed, command, check
):
    broken.commit(PASSED_ON)
    done = evo(broken, command, "--check", check.format(renamed=renamed), "--store", store)
    assert (done.code, STAYS in done.err, done.err.count(NEEDED)) == (1, True, 1)
    assert broken.git("diff", "--name-only") == "lib.py"
    assert [(gene["successes"], gene["failures"]) for gene in genes(evo, store)] == [(0, 0)]


@COMMANDS
@pytest.mark.parametrize(
    ("check", "code"), [(f"{RUFF} lib.py", 1), (f"{HOOK} && false", 1), (f"{{renamed}} && {HOOK}", 0)]
)
def test_whatever_a_check_changes_is_named_however_the_run_ends(
    evo, store, broken, renamed, command, check, code
):
    broken.commit({"lib.py": "import os\n\nx = 1\n"})
    done = evo(broken, command, "--check", check.format(renamed=renamed), "--store", store)
    assert (done.code, done.err.count(STAYS)) == (code, 1)
    assert "import os" not in (broken.path / "lib.py").read_text()


def test_what_is_saved_while_a_fixer_runs_is_neither_lost_nor_part_of_the_fix(evo, broken, tmp_path):
    saving = f"echo mine >{broken.path}/new.txt; echo mine >>{broken.path}/notes.txt; sed -i 's/ *$//' *.py"
    broken.commit(
        {"app.py": "x = 1 \n", "notes.txt": "", ".github/evo.yml": f'fixers: {{flake8: "{saving}"}}'}
    )
    done = evo(broken, "fix", "--check", TIDY, "--store", tmp_path / "new", "--json")
    assert json.loads(done.out)["files"] == ["app.py"]
    assert [(broken.path / name).read_text() for name in ("new.txt", "notes.txt")] == ["mine\n"] * 2


def test_a_file_that_was_never_added_is_fixed_and_not_remembered(evo, broken):
    broken.commit({".github/evo.yml": TRIM})
    broken.write({"private.py": "draft = 1 \n"})
    done = evo(broken, "fix", "--check", TIDY)
    assert (done.code, "private.py, which has not been added" in done.err) == (0, True)
    assert broken.git("branch") == "* main"


@pytest.mark.parametrize("options", [(), ("--dry-run",), ("--dry-run", "--check", "false")])
def test_no_fixer_runs_unless_a_check_will_prove_its_fix(evo, broken, tmp_path, options):
    broken.commit({".github/evo.yml": f"fixers: {{flake8: touch {tmp_path}/ran}}"})
    (tmp_path / "lint.log").write_text(LINT)
    assert evo(broken, "replay", "--log", tmp_path / "lint.log", *options).code == 1
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("committed", [True, False])
def test_what_a_branch_has_changed_is_not_undone(evo, store, repository, renamed, committed):
    project = repository("project", {"app.py": source("renamed")})
    project.git("switch", "--quiet", "--create", "topic")
    (project.commit if committed else project.write)({"app.py": source("old")})
    done = evo(project, "replay", "--check", renamed, "--store", store)
    assert (done.code, "undoes" in done.err, (project.path / "app.py").read_text()) == (
        1,
        True,
        source("old"),
    )


@pytest.mark.parametrize(("passed", "code"), [(2, 1), (3, 0)])
def test_a_check_that_passes_with_fewer_tests_is_not_green(evo, store, broken, log, tmp_path, passed, code):
    (from_ci := tmp_path / "ci.log").write_text(f"{log.read_text()}1 failed, 90 passed in 9.00s\n")
    red = f"cat {log}; echo '1 failed, 2 passed in 0.10s'; false"
    check = f"if grep -q renamed app.py; then echo '{passed} passed in 0.10s'; else {red}; fi"
    done = evo(broken, "replay", "--log", from_ci, "--check", check, "--store", store)
    assert (done.code, "only 2 of 3 tests" in done.err) == (code, bool(code))
    assert bool(broken.git("status", "--porcelain")) is not bool(code)
