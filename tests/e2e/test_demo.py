"""`evo demo` and `evo playground`, as their user runs them."""

import json
import os
import subprocess
import sys
import time

import httpx
import pytest

from bot.playground import samples
from bot.playground.model import ScriptedModel, error
from tests.e2e.story import AGAIN

EVO = [sys.executable, "-m", "bot"]


@pytest.fixture
def environment(tmp_path):
    (tmp_path / "temporary").mkdir()
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "EVO_"))}
    return kept | {"EVO_HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "temporary")}


@pytest.mark.full
def test_the_demo_tells_the_whole_story_and_leaves_nothing_behind(tmp_path, environment):
    done = subprocess.run([*EVO, "demo"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "imported but unused" in done.stdout.partition("\n2. ")[0]
    for words in (samples.ERROR, "evolution branch", "no model call", "SCRIPTED", "Every step happened"):
        assert words in done.stdout
    assert [path.name for path in tmp_path.rglob("*")] == ["temporary"]


@pytest.mark.full
def test_the_demo_uses_the_configured_model_and_fails_when_a_step_does(tmp_path, environment):
    with ScriptedModel(otherwise=error(401, "Incorrect API key")) as model:
        configured = environment | model.environment
        done = subprocess.run([*EVO, "demo"], cwd=tmp_path, env=configured, capture_output=True, text=True)
    assert model.requests and "SCRIPTED" not in done.stdout
    assert done.returncode == 2
    assert done.stderr.startswith("evo: the demo stopped") and done.stderr.count("\n") == 1


@pytest.mark.full
def test_a_maintainer_drives_the_playground_with_git_and_rest(tmp_path, environment):
    def git(*arguments):
        identity = ["-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com"]
        quiet = environment | {"GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run(["git", *identity, *arguments], cwd=clone, env=quiet, check=True, capture_output=True)

    def push(files, conclusion):
        for path, text in files.items():
            (clone / path).parent.mkdir(parents=True, exist_ok=True)
            (clone / path).write_text(text)
        git("add", "--all")
        git("commit", "--message", "Edit")
        git("push", "origin", "HEAD:refs/heads/work")
        until(
            "commits/work/check-runs",
            lambda got: [run["conclusion"] for run in got["check_runs"]] == [conclusion],
        )

    def until(path, holds):
        deadline = time.monotonic() + 60
        while not ((answer := api.get(path)).is_success and holds(answer.json())):
            assert time.monotonic() < deadline, answer.text
            time.sleep(0.1)
        return answer.json()

    (clone := tmp_path / "clone").mkdir()
    command = [*EVO, "playground", "--json"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            access = json.loads(process.stdout.readline())
            admin = {"Authorization": f"Bearer {access['admin_token']}"}
            assert "Overview" in httpx.get(access["dashboard_url"], headers=admin, trust_env=False).text
            assert list(access) == ["api_url", "repo", "clone_url", "token", "dashboard_url", "admin_token"]
            headers = {"Authorization": f"token {access['token']}"}
            with httpx.Client(
                base_url=f"{access['api_url']}/repos/{access['repo']}/", headers=headers
            ) as api:
                git("clone", access["clone_url"], ".")
                push(samples.BROKEN | samples.workflow("push"), "failure")
                api.post("pulls", json={"head": "work", "base": "main", "title": "Add settings"})
                push(samples.FIX, "success")
                assert api.put("pulls/1/merge").json()["merged"]
                until("contents/genes.json?ref=evolution", bool)
                git("pull", "origin", "main")
                push(AGAIN, "failure")
                [pull] = until("pulls", lambda pulls: pulls and not pulls[0]["draft"])
                assert (pull["user"]["login"], pull["base"]["ref"]) == ("evo[bot]", "work")
        finally:
            process.terminate()
        assert (process.stdout.read(), process.wait()) == ("", 0)
    assert list((tmp_path / "temporary").iterdir()) == []
