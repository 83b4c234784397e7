"""Evo's own ruff honours a repository's settings, and they lead it nowhere outside its copy."""

import tempfile

import pytest

from bot.kernel.change import Files
from bot.kernel.errors import EvoError
from bot.kernel.tools import TOOLS, Job
from bot.tools import ruff

IMPORTS = "import zzz\nimport aaa\n"
TOGETHER, APART = "import aaa\nimport zzz\n", "import zzz\n\nimport aaa\n"
"""The imports when `aaa` is a dependency, and when it is the project's own."""


def job(path, *options):
    return Job(TOOLS["ruff-check"], "", (path,), (), options)


def linted(files, path="a.py", *options, rules=("I001",)):
    tree = Files({path: IMPORTS} | files)
    return "".join(file.after for file in ruff.lint(tree, job(path, *options), rules, only=True))


@pytest.fixture
def outside(tmp_path, monkeypatch):
    """A folder that holds the copies, and also a module and settings that would show if they were read."""
    (tmp_path / "aaa.py").touch()
    (tmp_path / "ruff.toml").write_text("lint.isort.known-first-party = ['aaa']\n")
    (tmp_path / "options").write_text("80\n")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("ELSEWHERE", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"aaa.py": "x"}, "a.py"),
        ({"src/aaa/__init__.py": "x"}, "a.py"),
        ({"ruff.toml": "src = ['libs/*']", "libs/one/aaa/b.py": "x"}, "a.py"),
        ({"web/ruff.toml": "src = ['../lib']", "lib/aaa.py": "x"}, "web/a.py"),
        ({"pyproject.toml": "\ufeff[tool.ruff.isort]\r\nknown-first-party = ['aaa']\r\n"}, "a.py"),
        (
            {"b/.ruff.toml": "extend = '../c.toml'", "c.toml": "lint.isort.known-first-party = ['aaa']"},
            "b/a.py",
        ),
        ({"ruff.toml": "isort.known-first-party = ['aaa']", "b/pyproject.toml": "[project]"}, "b/a.py"),
    ],
)
def test_the_projects_own_modules_are_told_from_its_dependencies(files, path):
    assert linted(files, path) == APART


@pytest.mark.parametrize(
    "folder", ["{}", "../..", "$ELSEWHERE", "~/..", ".*/.*", "**/../../..", "x/../../.."]
)
def test_source_folders_outside_the_copy_are_not_looked_at(folder, outside):
    assert linted({"ruff.toml": f"src = ['{folder.format(outside)}']"}) == TOGETHER


def test_settings_above_the_copy_are_not_found(outside):
    assert linted({}) == linted({"pyproject.toml": "[project]"}) == TOGETHER


@pytest.mark.parametrize(
    "target", ["{}/ruff.toml", "../../ruff.toml", "$ELSEWHERE/ruff.toml", "~/x.toml", "link.toml"]
)
def test_settings_extend_only_files_of_the_repository(target, outside):
    files = {"ruff.toml": f"extend = '{target.format(outside)}'", "$ELSEWHERE/ruff.toml": "", "~/x.toml": ""}
    with pytest.raises(EvoError, match="not a file in the repository"):
        linted(files)


def test_options_read_no_file_outside_the_copy(outside):
    for settings in (f"{outside}/ruff.toml", "../../ruff.toml", f"extend = '{outside}/ruff.toml'"):
        assert linted({}, "a.py", "--config", settings) == TOGETHER
    with pytest.raises(EvoError):
        linted({}, "a.py", "--line-length", f"@{outside}/options")


def test_nothing_is_written_outside_the_copy_or_left_behind(outside):
    before = set(outside.iterdir())
    assert linted({"ruff.toml": f"cache-dir = '{outside}/cache'"}) == TOGETHER
    with pytest.raises(EvoError, match="not a path in the repository"):
        linted({}, "../../a.py")
    assert set(outside.iterdir()) == before


def test_settings_of_an_older_ruff_still_serve():
    old = "required-version = '0.1'\ntab-size = 4\nselect = ['I', 'ANN101', 'ZZ9']\nisort.gone = 1\n"
    assert linted({"ruff.toml": old}) == TOGETHER


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[lint", "not valid TOML"),
        ("extend = 'ruff.toml'", "in a circle"),
        ("line-length = 'x'", "invalid type"),
    ],
)
def test_settings_that_cannot_serve_say_why(settings, cause):
    with pytest.raises(EvoError, match=cause):
        linted({"ruff.toml": settings})


def test_only_the_rules_that_failed_are_fixed_and_only_if_the_project_allows():
    files = {"a.py": 'import os\nprint(f"a")\n'}
    assert linted(files, rules=["F541"]) == 'import os\nprint("a")\n'
    assert linted(files | {"ruff.toml": "lint.unfixable = ['F541']"}, rules=["F541"]) == ""


def test_time_and_size_are_bounded(monkeypatch):
    with pytest.raises(EvoError, match="characters"):
        linted({"a.py": "x" * (ruff.MOST_CHARACTERS + 1)})
    monkeypatch.setattr(ruff, "SECONDS", 0)
    with pytest.raises(EvoError, match="seconds"):
        linted({})
