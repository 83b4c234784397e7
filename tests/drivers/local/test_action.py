"""The real `action.yml`, on the playground's runner, with no App."""

import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from bot.playground import samples
from bot.playground.seed import seed, vouched
from tests.drivers.local.test_repair import HOOK, PASSED_ON
from tests.tools.projects import require

ROOT = Path(__file__).parents[3]
INSTALLED = {"run": f'ln -s {sys.prefix} "$RUNNER_TEMP/evo"'}
"""Spares a test the action's own install."""
UNTOUCHED = {"if": "always()", "run": "git status --porcelain | sed 's/^/left: /'"}

LINT = "npm run --silent lint"
UGLY, TIDY = (
    "let total = [1,2].length\nexport default total\n",
    "const total = [1, 2].length;\nexport default total;\n",
)
SITE = {
    "package.json": json.dumps({"type": "module", "scripts": {"lint": "prettier --check src && eslint src"}}),
    "eslint.config.js": 'export default [{ rules: { "prefer-const": "error" } }];\n',
    "src/index.js": "export {};\n",
}


def workflow(check, *before):
    steps = [{"uses": "actions/checkout@v5"}, *before, {"run": check}]
    steps += [{"if": "failure()", "uses": "acme/evo@v1", "with": {"check": check}}, UNTOUCHED]
    on = {"push": {"branches": ["main"]}, "pull_request": {}}
    jobs = {"check": {"runs-on": "ubuntu-latest", "steps": steps}}
    return {".github/workflows/ci.yml": json.dumps({"name": "CI", "on": on, "jobs": jobs})}


def red_job(github, project, files):
    project.commit(files, "Add totals", branch="topic")
    project.open_pull("topic", "Add totals")
    github.settle(timeout=300)
    [job] = project.checks("topic")
    assert (job.conclusion, job.log.count("##[error]"), "##[warning]" in job.log) == ("failure", 1, False), (
        job.log
    )
    return job


def patched(repository, summary, files):
    """The files once the summary's diff has been applied to them."""
    clone = repository("clone", files)
    diff = re.search(r"```diff\n(.*?)```", summary, re.DOTALL)[1]
    subprocess.run(["git", "apply"], input=diff, text=True, cwd=clone.path, check=True)
    return {name: (clone.path / name).read_text() for name in files}


@pytest.mark.full
def test_it_installs_itself_and_the_summary_holds_the_patch_of_two_tools(github, repository):
    require("prettier", "eslint")
    project = github.project(SITE | workflow(LINT), install=False)
    job = red_job(github, project, {"src/total.js": UGLY})
    assert patched(repository, job.summary, {"src/total.js": UGLY}) == {"src/total.js": TIDY}
    [artifact] = project.repo.runs[-1].artifacts
    assert f"--name {artifact.name} " in job.summary
    assert zipfile.ZipFile(io.BytesIO(artifact.archive)).read("evo.patch").decode() in job.summary
    assert " left: " not in job.log


@pytest.mark.full
def test_the_genes_of_the_evolution_branch_reach_a_shallow_checkout(github, repository):
    files = samples.PROJECT | workflow("python -B -m unittest", INSTALLED)
    project = github.project(files, install=False)
    seed(project, [vouched(samples.BROKEN, samples.FIX)])
    job = red_job(github, project, samples.BROKEN)
    assert patched(repository, job.summary, samples.BROKEN) == samples.BROKEN | samples.FIX


@pytest.fixture
def act(evo, monkeypatch, tmp_path):
    def run(project, check):
        for name in ("STEP_SUMMARY", "OUTPUT", "ENV", "PATH", "REPOSITORY", "RUN_ID"):
            monkeypatch.setenv(f"GITHUB_{name}", str(tmp_path / name))
        monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
        return evo(project, "action", "--check", check).code, (tmp_path / "STEP_SUMMARY").read_text()

    return run


def test_what_a_failed_check_has_mended_itself_is_the_fix(act, repository):
    project = repository("project", {"app.py": "x = 1 \n", "version": "dev\n"})
    project.write({"app.py": "x = 1\n", "version": "1.2\n"})
    code, summary = act(project, "! grep -q ' $' app.py || ! sed -i 's/ $//' app.py")
    assert (code, "+x = 1\n" in summary, "version" in summary) == (0, True, False)
    assert project.git("diff", "--name-only").split() == ["app.py", "version"]


def test_an_import_that_the_check_removed_and_the_program_needs_is_no_fix(act, repository):
    project = repository("project", PASSED_ON)
    code, summary = act(project, HOOK)
    assert (code, "another file takes it" in summary, project.git("status", "--porcelain")) == (1, True, "")


def test_what_the_job_s_set_up_changed_stays_and_is_no_fix(act, repository):
    project = repository("project", {"version": "dev\n"})
    project.write({"version": "1.2\n"})
    code, summary = act(project, 'echo "<b>mine</b>" >>"$GITHUB_STEP_SUMMARY"\ngrep -q 1.2 version\ntrue')
    assert (code, "passes when it is run again" in summary, summary.count("mine")) == (1, True, 1)
    assert (project.path / "version").read_text() == "1.2\n"


def test_outside_a_job_it_names_the_command_to_use(evo, broken, monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    done = evo(broken, "action", "--check", "false")
    assert (done.code, "evo replay" in done.err) == (2, True)


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_passes_every_shipped_workflow(repository):
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/action.md").read_text(), re.DOTALL)[1]
    shipped = [*ROOT.glob(".github/workflows/*.yml"), *ROOT.glob("docs/**/*.yml")]
    texts = {file.name: text for file in shipped if "\njobs:" in (text := file.read_text())}
    texts["example.yml"] = re.sub(r"uses: \S+/evo@\S+", "uses: ./", example)
    files = {f".github/workflows/{name}": text for name, text in texts.items()}
    project = repository("project", files | {"action.yml": (ROOT / "action.yml").read_text()})
    linted = subprocess.run(["actionlint"], cwd=project.path, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
