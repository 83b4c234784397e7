"""`evo fix` with each real tool, in a project that has configured nothing for Evo."""

import json
import os
import re
import subprocess
from zipfile import ZipFile

import pytest
from pre_commit.store import Store

from bot.drivers.local.checkout import open_store
from bot.kernel import learning
from bot.kernel.memory.assets import Outcome
from bot.kernel.tools import TOOLS
from tests.tools.projects import ESLINT, OFFLINE, OTHERS, PATH, PYPROJECT, PYTHON, hook, package, require

full = pytest.mark.full
UNUSED = "import os\n\nx = 1\n"


@pytest.fixture(autouse=True)
def _surroundings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    homes = {"PRE_COMMIT_HOME": str(tmp_path / "hooks"), "POETRY_CACHE_DIR": str(tmp_path / "poetry")}
    for name, value in (OFFLINE | homes | {"PATH": PATH}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def fix(evo, tmp_path):
    def run(project, check, folder=""):
        done = evo(project.path / folder, "fix", "--check", check, "--store", tmp_path / "store", "--json")
        assert done.code == 0, done.out + done.err
        return json.loads(done.out)

    return run


def changed(project):
    return {
        path: (project.path / path).read_text() for path in project.git("diff", "--name-only").splitlines()
    }


def install(project, path, script):
    (file := project.path / path).parent.mkdir(parents=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)


def test_every_tool_has_a_project():
    assert set(PYTHON | OTHERS) == set(TOOLS)


@pytest.mark.parametrize("name", [n if "ruff" in n else pytest.param(n, marks=full) for n in PYTHON | OTHERS])
def test_a_tool_fixes_what_its_check_reports_and_nothing_else(name, repository, fix):
    case = (PYTHON | OTHERS)[name]
    require(TOOLS[name].program, *{"clippy": ["cargo-clippy"], "rustfmt": ["rustfmt"]}.get(name, []))
    project = repository("shop", case.files)
    if case.lock:
        subprocess.run(case.lock, shell=True, cwd=project.path, check=True, capture_output=True)
        project.commit(case.later)
    result = fix(project, case.check)
    assert changed(project).keys() == case.fixed.keys()
    assert all(text in changed(project)[path] for path, text in case.fixed.items())
    # rustfmt prints its diff, which is quicker to apply than to make again.
    assert result["genes"] == [TOOLS[name].gene] or (name, result["sources"]) == ("rustfmt", ["printed"])


def test_lint_and_then_format_behind_make(repository, fix):
    makefile = "lint:\n\t@ruff check -q --select F .\n\t@ruff format --check --line-length 20 .\n"
    project = repository("shop", {"Makefile": makefile, "a.py": "import os\nx = [1000000, 2000000]\n"})
    assert fix(project, "make lint")["genes"] == ["builtin.tool.ruff-check", "builtin.tool.ruff-format"]
    assert changed(project) == {"a.py": "x = [\n    1000000,\n    2000000,\n]\n"}


@pytest.mark.parametrize(("place", "check"), [(".venv/bin", "sh lint"), (".tox/lint/bin", "sh lint tox")])
def test_the_projects_own_copy_is_used(place, check, repository, fix):
    lint = "grep -q theirs a.py || { echo would reformat a.py; exit 1; }\n"
    project = repository("shop", {"lint": lint, "a.py": "x=1\n", ".gitignore": ".venv\n.tox\n"})
    install(project, f"{place}/black", 'echo "x = 1  # theirs" > "$1"')
    fix(project, check)
    assert changed(project) == {"a.py": "x = 1  # theirs\n"}


def test_a_tool_that_only_pre_commit_has_installed_is_found(repository, fix, tmp_path):
    settings = "repos: [{repo: hooks/black, rev: '24.1', hooks: [{id: black}]}]"
    lint = "grep -q 24.1 a.py || { echo would reformat a.py; exit 1; }\n"
    project = repository("shop", {"lint": lint, "a.py": "x=1\n", ".pre-commit-config.yaml": settings})
    with Store(str(tmp_path / "hooks")).connect() as index:
        for version in ("23.1", "24.1"):
            index.execute(
                "INSERT INTO repos VALUES ('hooks/black', ?, ?)", (version, str(tmp_path / version))
            )
            install(project, tmp_path / version / "py_env-python3/bin/black", f'echo "x = {version}" > "$1"')
    fix(project, "sh lint pre-commit")
    assert changed(project) == {"a.py": "x = 24.1\n"}


@full
@pytest.mark.parametrize(
    "options", ["--preview", "--preview --output-format concise", "--output-format github"]
)
def test_ruffs_other_layouts_are_recognised(options, repository, fix):
    project = repository("shop", {"a.py": UNUSED})
    assert fix(project, f"ruff check --select F {options}")["genes"] == ["builtin.tool.ruff-check"]


def test_a_declared_fixer_wins(repository, fix):
    settings = "fixers:\n  lint: ruff check --fix . && echo 'y = 2' >> a.py\n"
    project = repository("shop", {".github/evo.yml": settings, "a.py": UNUSED})
    assert fix(project, "ruff check")["sources"] == ["fixer"]
    assert "y = 2" in changed(project)["a.py"]


def test_an_unsafe_fix_is_not_made_even_if_the_settings_allow_it(repository, evo):
    source = "def f(a):\n    return a.b(c=1) is not None and type(a) == int or dict(a=1)\n"
    project = repository(
        "shop", {"ruff.toml": "unsafe-fixes = true\nlint.select = ['C408']\n", "a.py": source}
    )
    assert evo(project, "fix", "--check", "ruff check").code == 1
    assert changed(project) == {}


def test_a_file_whose_name_looks_like_shell_or_an_option_is_only_a_file(repository, fix):
    project = repository("shop", {"-$(touch${IFS}made);.py": "x=1\n"})
    fix(project, "ruff format --check --output-format full")
    assert project.git("status", "--porcelain").count("\n") == 0
    assert list(changed(project).values()) == ["x = 1\n"]


@full
def test_a_hook_that_only_checks_is_answered_by_its_tool(repository, fix):
    settings = {".pre-commit-config.yaml": hook("black", "black -S --check", types=["python"])}
    project = repository("shop", settings | {"a.py": "x='a'\n"})
    assert fix(project, "pre-commit run -a")["genes"] == ["builtin.tool.black"]
    assert changed(project) == {"a.py": "x = 'a'\n"}


@full
def test_a_tool_behind_tox(repository, fix):
    require("tox")
    settings = (
        "[testenv:lint]\nskip_install = true\nallowlist_externals = isort\ncommands = isort --sl -c a.py\n"
    )
    project = repository(
        "shop", {"tox.ini": settings, ".gitignore": ".tox\n", "a.py": "from os import b, a\n"}
    )
    fix(project, "tox -e lint")
    assert changed(project) == {"a.py": "from os import a\nfrom os import b\n"}


@full
def test_prettier_then_eslint_behind_the_npm_script_of_one_package(repository, fix):
    require("prettier", "eslint")
    scripts = {"lint": "prettier --no-semi --check src && eslint src"}
    web = ESLINT | {"package.json": package("web", scripts=scripts), "src/a.js": "let  a=1;\nf(a);\n"}
    project = repository(
        "shop", {f"{part}/{path}": text for part in ("api", "web") for path, text in web.items()}
    )
    assert fix(project, "npm run lint", "web")["genes"] == ["builtin.tool.prettier", "builtin.tool.eslint"]
    assert changed(project) == {"web/src/a.js": "const a = 1\nf(a)\n"}


@full
def test_a_lock_refresh_upgrades_nothing(repository, fix, tmp_path):
    def publish(name, version):
        with ZipFile(wheels / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            wheel.writestr(f"{name}-{version}.dist-info/METADATA", about)

    (wheels := tmp_path / "wheels").mkdir()
    settings = f"{PYPROJECT}dependencies = ['tax']\n[tool.uv]\nno-index = true\nfind-links = ['{wheels}']\n"
    publish("tax", "1.0")
    project = repository("shop", {"pyproject.toml": settings})
    subprocess.run(["uv", "lock"], cwd=project.path, check=True, capture_output=True)
    publish("tax", "2.0")
    publish("post", "3.0")
    project.commit({"pyproject.toml": settings.replace("'tax'", "'tax', 'post'")})
    fix(project, "uv lock --check")
    assert re.findall(r"(\w+-[\d.]+)-py3", changed(project)["uv.lock"]) == ["post-3.0", "tax-1.0"]


@pytest.mark.parametrize(
    ("check", "fixed", "learned"),
    [
        ("ruff check --select F", "\nx = 1\n", "builtin.tool.ruff-check"),
        ("ruff check --select F", "import os\n\nx = os.sep\n", "a patch"),
    ],
)
def test_a_fix_that_a_tool_gives_teaches_the_tool(check, fixed, learned, repository, evo, tmp_path):
    project, store = repository("shop", {"a.py": UNUSED, ".gitignore": ".ruff_cache\n"}), tmp_path / "store"
    red = subprocess.run(check, shell=True, cwd=project.path, capture_output=True, text=True)
    (log := tmp_path / "red.log").write_text(red.stdout)
    project.commit({"a.py": fixed})
    assert evo(project, "learn", "HEAD", "--log", log, "--check", check, "--store", store).code == 0
    [gene] = json.loads(evo(project, "genes", "--json", "--store", store).out)
    assert (gene["id"] if "." in gene["id"] else "a patch", gene["successes"]) == (learned, 1)


def test_a_revoked_tool_is_not_run_until_a_person_teaches_it_again(repository, evo, tmp_path):
    def fail_twice(draft):
        for case in "ab":
            learning.credit(
                draft, "builtin.tool.ruff-format", Outcome(case=case, at=draft.now, result="failure")
            )

    project, where = repository("shop", {"a.py": "x=1\n"}), ("--store", tmp_path / "store")
    (log := tmp_path / "red.log").write_text("Would reformat: a.py\n")
    open_store(tmp_path / "store").write("Fail", fail_twice)
    assert "builtin.tool.ruff-format is revoked" in evo(project, "replay", "--log", log, *where).err
    project.commit({"a.py": "x = 1\n"})
    assert evo(project, "learn", "HEAD", "--log", log, *where).code == 0
    project.commit({"a.py": "y=2\n"})
    assert evo(project, "replay", "--check", "ruff format --check", *where).code == 0
    assert [gene["state"] for gene in json.loads(evo(project, "genes", "--json", *where).out)] == [
        "candidate"
    ]


def test_evos_own_ruff_follows_no_symbolic_link(repository, evo, tmp_path):
    (tmp_path / "elsewhere.toml").write_text("format.quote-style = 'single'\n")
    (tmp_path / "elsewhere.py").write_text("y=1\n")
    project = repository("shop", {"a.py": 'x="a"\n'})
    (project.path / "ruff.toml").symlink_to(tmp_path / "elsewhere.toml")
    (project.path / "b.py").symlink_to(tmp_path / "elsewhere.py")
    project.commit({})
    (log := tmp_path / "red.log").write_text("Would reformat: a.py\nWould reformat: b.py\n")
    assert evo(project, "replay", "--log", log).code == 0
    assert (changed(project), (tmp_path / "elsewhere.py").read_text()) == ({"a.py": 'x = "a"\n'}, "y=1\n")
