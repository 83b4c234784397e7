"""Which tool a log calls for, where it runs, and what Evo's own ruff makes of it."""

import json

import pytest

from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.memory.assets import Rejection
from bot.kernel.memory.events import Rejected
from bot.kernel.repair import Mutation, Problem, RunTool, Skipped
from bot.kernel.signals import read_log
from bot.sources import fixer, tools
from tests.kernel.memory.fixes import clock, store_in

PRETTIER = "Checking formatting...\n[warn] src/a.js\n[warn] Code style issues found in the above file.\n"
STALE = "npm error code EUSAGE\nnpm error\nnpm error Missing: tax@1.0.0 from lock file\n"
UNUSED = "a.py:1:8: F401 [*] `os` imported but unused\n"
HOOK = "{0}.....Failed\n- hook id: {0}\n- files were modified by this hook\n"
PACKAGES = {f"{part}/{path}": "" for part in ("api", "web") for path in ("src/a.js", "package-lock.json")}


@pytest.fixture
def offers(tmp_path):
    def of(log, files, kind=RunTool, was=None, source=tools, config=None):
        """`was` holds the files under review, as they are on the base."""
        reviewed = Change(tuple(FileChange(path, text, files[path]) for path, text in (was or {}).items()))
        memory = store_in(tmp_path).read()
        problem = Problem((read_log(log),), Files(files), memory, config or Config(), clock(), "", reviewed)
        return [offer for offer in source.offers(problem) if isinstance(offer, kind)]

    return of


def step(command, output=""):
    return f"##[group]Run {command}\n##[endgroup]\n{output}##[error]Process completed with exit code 1.\n"


def test_in_a_monorepo_the_package_under_review_is_meant(offers):
    [run] = offers(PRETTIER, PACKAGES, was={"web/src/a.js": "a"})
    assert (run.folder, run.files, run.arguments) == ("web", ("web/src/a.js",), ("./src/a.js",))


def test_the_package_that_the_log_mentions_goes_first(offers):
    assert [run.folder for run in offers(step("npm --prefix web run lint", PRETTIER), PACKAGES)] == [
        "web",
        "api",
    ]


def test_the_lock_above_the_edited_manifest_goes_first(offers):
    files = PACKAGES | {"package-lock.json": "", "web/cart/package.json": "{}"}
    assert offers(STALE, files, was={"web/cart/package.json": ""})[0].folder == "web"


def test_eslint_runs_where_its_settings_are(offers):
    log = "/home/runner/work/s/s/web/src/a.js\n  1:5  error  'a' is never reassigned  prefer-const\n"
    [run] = offers(log, PACKAGES | {"web/eslint.config.js": ""})
    assert (run.name, run.folder, run.arguments) == ("eslint", "web", ("./src/a.js",))


@pytest.mark.parametrize(
    "settings",
    [
        {"Makefile": "# black -l 70 .\nlint:\r\n\tpython -m black --check \\\r\n\t\t-l 100 $(SOURCES)\r\n"},
        {"tox.ini": "[testenv]\ndeps = black\ncommands = black -l 100 --check {posargs}\n"},
        {"package.json": "\ufeff" + json.dumps({"scripts": {"lint": 'black -l "100" . && isort -l 3 .'}})},
        {".github/workflows/ci.yml": "- name: black -l 1\n  run: black -l=100 --config $X .\n"},
        {".pre-commit-config.yaml": "repos: [{repo: x, hooks: [{id: black, args: [-l, 100]}]}]"},
    ],
)
def test_the_projects_own_options_are_kept(settings, offers):
    [run] = offers("would reformat a.py\n", settings | {"a.py": ""})
    assert run.arguments == ("-l", "100", "./a.py")


@pytest.mark.parametrize(
    "broken", ["[", "repos: 3", "repos: [{repo: [], hooks: [{id: {}}]}]", '{"scripts": 1}']
)
def test_broken_settings_give_no_options(broken, offers):
    files = {".pre-commit-config.yaml": broken, "package.json": broken, "a.py": ""}
    assert offers("would reformat a.py\n", files)[0].arguments == ("./a.py",)


def test_a_check_that_only_lists_files_is_known_by_the_projects_call(offers):
    files, makefile = {"a.go": "", "b.go": ""}, {"Makefile": "lint:\n\t@! gofmt -s -l . | grep .\n"}
    log = step("make lint", "a.go\nmake: *** [Makefile:2: lint] Error 1\n")
    assert [run.arguments for run in offers(log, files | makefile)] == [("-s", "./a.go")]
    assert offers(log, files) == offers(step("make test", "a.go:3:1: undefined: x\n"), files | makefile) == []


def test_hooks_run_on_the_files_under_review_unless_the_hooks_have_changed(offers):
    files, log = {"a.txt": "", ".pre-commit-config.yaml": ""}, HOOK.format("trim")
    assert offers(log, files, was={"a.txt": "a"})[0].arguments == ("--files", "./a.txt")
    assert offers(log, files, was=dict.fromkeys(files, "a"))[0].arguments == ("--all-files",)


def test_a_declared_fixer_is_offered_for_a_tool_that_only_the_catalogue_recognises(offers):
    config = Config(fixers={"spelling": "codespell -w docs", "other": "black ."})
    runs = offers("a.md:1: teh ==> the\n", {"a.md": ""}, source=fixer, config=config)
    assert [run.name for run in runs] == ["spelling"]


def test_each_tool_that_is_not_run_has_its_reason(offers):
    skipped = offers(PRETTIER, {"Makefile": "lint:\n\teslint .\n\tprettier -c .\n"}, Skipped)
    assert [each.reason for each in skipped] == [
        "prettier was not run: the log names no file of this repository for it",
        "the log shows no error for eslint or any other tool that Evo knows",
    ]


def test_without_a_checkout_evos_own_ruff_goes_first(offers):
    first, second = offers(UNUSED, {"a.py": "import os\nx=1\n"}, Mutation | RunTool)
    assert (first.change.files[0].after, first.genes[0].id) == ("x=1\n", "builtin.tool.ruff-check")
    assert isinstance(second, RunTool)


def test_a_lint_fix_is_formatted_where_the_project_formats(offers):
    [fix] = offers(UNUSED, {"a.py": "import os\nx=1\n", "Makefile": "a:\n\truff format --check\n"}, Mutation)
    assert fix.change.files[0].after == "x = 1\n"


def test_ruffs_hook_is_answered_on_the_files_under_review(offers):
    [fix] = offers(HOOK.format("ruff-format"), {"a.py": "x=1\n", "b.py": "x=1\n"}, Mutation, {"a.py": ""})
    assert fix.change.paths == ["a.py"]
    assert offers(HOOK.format("black"), {"a.py": "x=1\n"})[1:] == []


def test_what_passed_the_projects_version_of_the_formatter_is_left_at_first(offers):
    old = 'print(f"{1+2}")\nprint(3)\n'
    fixes = offers("Would reformat: a.py\n", {"a.py": f"{old}x=1\n"}, Mutation, {"a.py": old})
    assert [fix.change.files[0].after for fix in fixes] == [
        f"{old}x = 1\n",
        f"{old.replace('+', ' + ')}x = 1\n",
    ]


def test_once_the_smaller_fix_is_rejected_no_variation_of_it_is_offered(offers, tmp_path):
    old = 'print(f"{1+2}")\nprint(3)\n'
    case = ("Would reformat: a.py\n", {"a.py": f"{old}x=1\n"}, Mutation | RunTool, {"a.py": old})
    closed = offers(*case)[0].change
    store_in(tmp_path).record("Reject", Rejected(rejection=Rejection(patch=closed.digest, case="a")))
    assert [offer.change for offer in offers(*case)] == [closed]


def test_a_file_that_did_not_parse_on_the_base_is_formatted_whole(offers):
    [fix] = offers("Would reformat: a.py\n", {"a.py": "x=(1)\n"}, Mutation, {"a.py": "x=(\n"})
    assert fix.change.files[0].after == "x = 1\n"


def test_ruff_stands_in_for_black_last_and_with_blacks_settings(offers):
    settings = (
        "[tool.black]\nline_length = 12\nskip-string-normalization = true\n[tool.ruff]\nline-length = 99\n"
    )
    files = {"a.py": "x=['aaaa', 'b']\n", "pyproject.toml": settings}
    run, fix = offers("would reformat a.py\n", files, Mutation | RunTool)
    assert (run.name, fix.change.files[0].after) == ("black", "x = [\n    'aaaa',\n    'b',\n]\n")
