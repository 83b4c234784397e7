"""First-day fixes: real tools fail in CI, and nothing has been learned or configured."""

import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from bot.playground import samples
from bot.tools import workflow
from tests.e2e.story import answer
from tests.tools.projects import ESLINT, PATH, PYPROJECT, package, require

full = pytest.mark.full
FIXER = {workflow.PATH: workflow.template("https://github.com/acme/shop")}
FIRST_FIXER = {workflow.PATH: (Path(__file__).parent / "evo-fixer-0.1.0.yml").read_text()}
UNSORTED, SORTED = {"cart.py": "import sys\nimport os\n"}, {"cart.py": "import os\nimport sys\n"}
TYPO = {"README.md": "# Shop\n\nWe recieve orders.\n"}


def ci(command):
    return {"README.md": "# Shop\n"} | samples.workflow(on="pull_request", run=command)


def red_pull(playground, shop, files):
    shop.commit(files, "Add a cart", branch="cart")
    red = shop.open_pull("cart", "Add a cart")
    playground.settle()
    assert shop.conclusions("cart") == {"failure"}
    return red


def fixed(playground, shop, files):
    """The files that Evo's one pull request changes, once it is green and ready."""
    red_pull(playground, shop, files)
    [pull] = shop.bot_pulls
    assert (pull.state, pull.draft, shop.conclusions(pull.head_sha)) == ("open", False, {"success"})
    paths = shop.repo.git.text("diff", "--name-only", "cart", pull.head_sha).splitlines()
    return {path: shop.read(path, pull.head) for path in paths}


def dispatched(shop):
    return [run.context["inputs"]["fixer"] for run in shop.repo.runs if run.event == "workflow_dispatch"]


def test_lint_and_format_need_no_configuration_and_no_workflow(playground):
    makefile = "lint:\n\truff check .\n\truff format --check .\n"
    shop = playground.project(ci("make lint") | {"Makefile": makefile})
    files = {"cart.py": "import os\n\nTAX = 1\n", "post.py": "FEE=2\n"}
    assert fixed(playground, shop, files) == {"cart.py": "TAX = 1\n", "post.py": "FEE = 2\n"}
    assert {gene["id"] for gene in shop.genes} == {"builtin.tool.ruff-check", "builtin.tool.ruff-format"}


@full
def test_a_merged_fix_of_several_rounds_credits_each_tool_once_and_keeps_no_patch(playground):
    shop = playground.project(ci("ruff check . && ruff format --check ."))
    fixed(playground, shop, {"cart.py": "import os\n\nTAX = 1\n", "post.py": "FEE=2\n"})
    for pull in sorted(shop.repo.pulls, key=lambda pull: -pull.number):
        shop.merge(pull)
        playground.settle()
    assert ([gene["successes"] for gene in shop.genes], shop.capsules) == ([1, 1], [])


@full
def test_each_package_of_a_monorepo_has_its_own_settings(playground):
    settings = {"api/ruff.toml": "", "web/pyproject.toml": "[tool.ruff.format]\nquote-style = 'single'\n"}
    shop = playground.project(ci("cd web && ruff format --check") | settings | {"api/src/cart.py": "x=1\n"})
    assert fixed(playground, shop, {"web/src/cart.py": 'x="a"\n'}) == {"web/src/cart.py": "x = 'a'\n"}


@full
def test_prettier_then_eslint_run_in_the_workflow_from_the_projects_packages(playground, tmp_path):
    require("npm", "prettier", "eslint")
    installed = {
        name: Path(shutil.which(name, path=PATH)).resolve().parents[1] for name in ("prettier", "eslint")
    }
    scripts = {"lint": "prettier --check src && eslint src"}
    manifest = package("web", scripts=scripts, devDependencies={n: f"file:{p}" for n, p in installed.items()})
    web = {f"web/{path}": text for path, text in (ESLINT | {"package.json": manifest}).items()}
    check = "cd web && npm install --offline --ignore-scripts && npm run lint"
    shop = playground.project(ci(check) | FIXER | web, grant=["actions"])
    assert fixed(playground, shop, {"web/src/a.js": "let  a=1\nf(a)\n"}) == {
        "web/src/a.js": "const a = 1;\nf(a);\n"
    }
    assert dispatched(shop) == ["prettier", "eslint"]


@full
def test_a_stale_lock_is_refreshed_in_the_workflow(playground, tmp_path):
    (tmp_path / "pyproject.toml").write_text(PYPROJECT)
    subprocess.run([shutil.which("uv", path=PATH), "lock", "--offline"], cwd=tmp_path, check=True)
    locked = {"pyproject.toml": PYPROJECT, "uv.lock": (tmp_path / "uv.lock").read_text()}
    shop = playground.project(ci("uv lock --check") | FIXER | locked, grant=["actions"])
    change = fixed(playground, shop, {"pyproject.toml": PYPROJECT.replace('"1"', '"2"')})
    assert change == {"uv.lock": locked["uv.lock"].replace('version = "1"', 'version = "2"')}


@full
def test_the_link_in_an_answer_gives_a_workflow_that_works(playground):
    shop = playground.project(ci("isort --check ."), grant=["actions"])
    red = red_pull(playground, shop, UNSORTED)
    assert shop.bot_comments(red) == []
    [link] = {
        re.search(r"<(http\S+/new/main\S+)>", answer(playground, shop, red, f"/evo {word}"))[1]
        for word in ("why", "status")
    }
    given = parse_qs(urlsplit(link).query)
    shop.commit({given["filename"][0]: given["value"][0]}, "Add the fixer")
    answer(playground, shop, red, "/evo fix")
    assert shop.read("cart.py", shop.bot_pulls[0].head) == SORTED["cart.py"]
    assert "/new/main" not in answer(playground, shop, red, "/evo status")


@full
def test_the_first_workflow_still_runs_declared_fixers_and_is_sent_no_other_tool(playground):
    settings = {".github/evo.yml": "fixers: {codespell: codespell -w README.md}\n"}
    declaring = playground.project(ci("codespell README.md") | FIRST_FIXER | settings, grant=["actions"])
    assert "We receive" in fixed(playground, declaring, TYPO)["README.md"]

    plain = playground.project(ci("codespell README.md") | FIRST_FIXER, grant=["actions"])
    assert "older" in answer(playground, plain, red_pull(playground, plain, TYPO), "/evo why")
    assert dispatched(plain) == []


@full
@pytest.mark.parametrize("private", [False, True])
def test_an_organisations_fixer_runs_only_if_the_workflow_can_read_it(private, playground):
    settings = {".github/evo.yml": "fixers: {codespell: sed -i s/rec..ve/take/ README.md}\n"}
    owner = playground.project(settings, name=".github", private=private, grant=["actions"]).repo.owner.login
    shop = playground.project(ci("codespell README.md") | FIXER, owner=owner, private=True, grant=["actions"])
    if private:
        assert "private" in answer(playground, shop, red_pull(playground, shop, TYPO), "/evo why")
        assert dispatched(shop) == []
    else:
        assert "We take" in fixed(playground, shop, TYPO)["README.md"]


@full
def test_a_persons_formatting_teaches_the_tool_and_no_patch(playground):
    shop = playground.project(ci("isort --check ."))
    red = red_pull(playground, shop, UNSORTED)
    shop.commit(SORTED, "Sort the imports", branch="cart")
    playground.settle()
    shop.merge(red)
    playground.settle()
    assert [(gene["id"], gene["successes"]) for gene in shop.genes] == [("builtin.tool.isort", 1)]
    assert shop.capsules == []
