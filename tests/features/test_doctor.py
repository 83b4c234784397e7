import json
import shutil
import sys

import pytest

from bot.cli import main
from bot.features import doctor
from bot.playground import model_servers, samples
from bot.playground.model import ScriptedModel, call, error
from bot.settings import Settings
from bot.tools import workflow
from tests.redis_process import RedisProcess


@pytest.fixture(scope="session")
def patient(_github):
    return _github.deploy("Evo patient")


@pytest.fixture
def app(github, patient, script):
    """The App as registered, installed nowhere, with a webhook that answers."""
    app = patient.app
    permissions, events = dict(app.permissions), list(app.events)
    app.permissions["actions"] = "read"
    del app.permissions["workflows"]
    app.hook_url = f"{script.url}/webhook"
    script.answers += [(200, b"", {})] * 100
    yield app
    github.settle()
    app.permissions, app.events, app.hook_url = permissions, events, ""
    for installation in [found for found in github.hub.installations.values() if found.app is app]:
        del github.hub.installations[installation.id]


@pytest.fixture
def shop(github, patient, app):
    shop = github.project(samples.CODE, install=False)
    github.install(shop, evo=patient)
    github.settle()
    return shop


@pytest.fixture
def evo(patient, app, monkeypatch, capsys, tmp_path):
    def run(*arguments, **environment):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["evo", "doctor", *arguments])
        for name in map(str.upper, Settings.model_fields):
            monkeypatch.setenv(name, patient.environment.get(name, ""))
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        with pytest.raises(SystemExit) as end:
            main()
        said = capsys.readouterr()
        return end.value.code, said.out or said.err

    return run


@pytest.fixture
def faults(evo):
    def run(*arguments, **environment):
        code, output = evo("--json", *arguments, **environment)
        found = [finding for finding in json.loads(output) if finding["status"] == "fault"]
        assert code == bool(found)
        return [f"{finding['check']}: {finding['detail']} -> {finding['mend']}" for finding in found]

    return run


def test_a_sound_installation_passes_and_nothing_is_written(evo, shop):
    code, output = evo()
    assert code == 0
    for check in ("git", "key", "permissions", "events", "deliveries", shop.repo.full_name):
        assert f"ok       {check}: " in output
    assert "without workflows: write" in output
    assert {request.method for request in shop.bot_requests} == {"GET"}


def test_a_repository_without_the_fixer_workflow_gets_a_link_that_adds_it(evo, shop):
    link = f"/{shop.repo.full_name}/new/main?filename={workflow.PATH}&value="
    assert link in evo()[1]
    shop.commit({workflow.PATH: workflow.template("https://github.com/acme/shop")})
    assert link not in evo()[1]


def test_an_empty_repository_is_no_fault(github, patient, faults):
    github.install(github.project({}, install=False), evo=patient)
    assert faults() == []


def test_without_an_app_it_points_to_setup(faults):
    [fault] = faults(APP_ID="")
    assert "evo serve" in fault


def test_a_wrong_or_damaged_key_is_named(faults, private_key):
    damaged = "\n".join(private_key.splitlines()[:3] + private_key.splitlines()[-1:])
    for key, reason in [(private_key, "401"), (damaged, "RSA key"), ("", "no private key")]:
        [fault] = faults(PRIVATE_KEY=key)
        assert reason in fault and "Generate a private key" in fault


def test_an_outage_at_github_is_not_blamed_on_the_key(github, faults):
    github.hub.faults.once("GET .*/app$", 502)
    [fault] = faults()
    assert "502" in fault and "Generate" not in fault


def test_an_app_that_is_installed_nowhere_gets_the_link(faults):
    assert any("/installations/new" in fault for fault in faults())


def test_missing_permissions_and_events_are_listed(faults, app, shop):
    app.permissions["contents"] = "read"
    app.events.remove("status")
    permissions, events = faults()
    assert "missing contents: write ->" in permissions and "not subscribed to status ->" in events


def test_only_an_unaccepted_permission_that_is_required_is_a_fault(github, evo, faults, app, shop):
    app.permissions["workflows"] = "write"
    assert (faults(), "not accepted new permissions: workflows" in evo()[1]) == ([], True)
    github.installation(shop).permissions["issues"] = "read"
    [fault] = faults()
    assert "issues, workflows -> Accept them" in fault


def test_refused_deliveries_point_to_the_secret(github, faults, script, shop):
    script.answers[:] = [(401, b"", {})]
    shop.open_issue("Hello")
    github.settle()
    [fault] = faults()
    assert "WEBHOOK_SECRET" in fault


def test_rulesets_that_block_evo_are_found_and_harmless_ones_are_not(faults, shop):
    shop.add_ruleset("main", "pull_request")
    shop.add_ruleset("evo/*", "required_signatures")
    shop.add_ruleset("evolution", "deletion", "non_fast_forward")
    assert faults() == []
    shop.add_ruleset("evolution", "pull_request", "required_signatures")
    shop.add_ruleset("evo/*", "deletion")
    store, fixes = faults(shop.repo.full_name)
    assert (
        "blocks evolution: pull_request" in store
        and "signatures" not in store
        and "blocks evo/*: deletion" in fixes
    )


@pytest.mark.parametrize("branch", ["evo", "evolution", "evolution/plan"])
def test_a_branch_in_the_way_is_named(faults, shop, branch):
    shop.push(branch, "main")
    shop.push("evolve", "main")
    [fault] = faults()
    assert f"the branch {branch} is in the way" in fault


def test_an_invalid_configuration_is_quoted(faults, shop):
    shop.commit({".github/evo.yml": "enabeld: true\n"})
    [fault] = faults()
    assert "enabeld" in fault


def test_a_repository_can_be_named(github, evo, faults, shop):
    [fault] = faults(github.project(samples.CODE, install=False).repo.full_name)
    assert "not installed there" in fault
    code, output = evo("shop")
    assert (code, output.count("\n"), "OWNER/NAME" in output) == (2, 1, True)


def test_faults_on_this_machine_are_all_reported(faults, shop, tmp_path):
    git = tmp_path / "git"
    git.write_text("#!/bin/sh\necho git version 2.37.9\n")
    git.chmod(0o755)
    redis = f"unix://:hunter2@{tmp_path}/absent"
    found = faults(PATH=str(tmp_path), EVO_HOME=str(tmp_path / "git"), REDIS_URL=redis, WEBHOOK_SECRET="")
    assert [fault.split(":")[0] for fault in found] == ["git", "home", "redis", "secret"]
    assert "hunter2" not in str(found)


def test_a_git_that_cannot_find_its_https_helper_is_a_fault(faults, shop, tmp_path):
    [fault] = faults(GIT_EXEC_PATH=str(tmp_path))
    assert "git-remote-https" in fault


@pytest.mark.skipif(not shutil.which("redis-server"), reason="it needs the real server's options")
@pytest.mark.parametrize(
    ("options", "said"), [(("--maxmemory", "1"), "refuses"), (("--cluster-enabled", "yes"), "a cluster")]
)
def test_a_redis_that_answers_but_cannot_queue_is_a_fault(faults, shop, options, said):
    with RedisProcess(True, *options) as server:
        [fault] = faults(REDIS_URL=server.url)
    assert said in fault


def test_the_model_must_call_a_tool(faults, shop):
    with ScriptedModel(call("read_file", path="notes.txt"), "done", error(401, "Bad key")) as model:
        assert faults(**model.environment) == []
        [fault] = faults(**model.environment)
    assert "refused the key" in fault


@pytest.mark.parametrize(
    ("like", "calls", "status", "said"),
    [
        (model_servers.OpenRouterGemini(), True, "ok", "calls tools over the chat API"),
        (model_servers.OpenAIReasoning(), True, "ok", "OPENAI_API=responses"),
        (model_servers.Ollama(), True, "warning", "overflows its context"),
        (model_servers.LlamaServer(4096), True, "warning", "overflows its context"),
        (model_servers.Server(), False, "fault", "calls no tool"),
    ],
)
def test_says_how_a_model_server_will_do(like, calls, status, said, tmp_path):
    steps = [call("read_file", path="notes.txt")] * calls
    with ScriptedModel(*steps, otherwise="done", like=like) as model:
        findings = doctor.examine(Settings(openai_base_url=model.url, evo_home=tmp_path))
        [found] = [finding for finding in findings if finding.check == "model"]
    assert found.status == status and said in found.detail


@pytest.mark.parametrize("step", [call("read_file", name="notes.txt"), call("cat", path="notes.txt")])
def test_a_tool_call_that_evo_could_not_use_is_a_fault(step, tmp_path):
    with ScriptedModel(step, otherwise="done") as model:
        findings = doctor.examine(Settings(openai_base_url=model.url, evo_home=tmp_path))
        [found] = [finding for finding in findings if finding.check == "model"]
    assert found.status == "fault" and "unusable" in found.detail


def test_a_model_that_cannot_stop_talking_is_cut_short(tmp_path):
    """Once a call is required, llama-server lets a model end in no other way."""

    def rambles(request):
        return "On and on" if request.get("max_completion_tokens") else error(504, "Still writing")

    with ScriptedModel("read_file", otherwise=rambles) as model:
        findings = doctor.examine(Settings(openai_base_url=model.url, evo_home=tmp_path))
        [found] = [finding for finding in findings if finding.check == "model"]
    assert "calls no tool" in found.detail


def test_a_fixer_that_the_workflow_cannot_read_is_named(github, patient, evo, app):
    shared = {".github/evo.yml": "fixers: {schema: make schema, tidy: make tidy}\n"}
    settings = github.project(shared, name=".github", private=True, install=False)
    own = {".github/evo.yml": "fixers: {tidy: make tidy}\n"}
    shop = github.project(own, owner=settings.repo.owner.login, install=False)
    for project in (settings, shop):
        github.install(project, evo=patient)
    github.settle()
    [found] = [f for f in json.loads(evo("--json", shop.repo.full_name)[1]) if "private" in f["detail"]]
    assert (found["status"], "schema" in found["detail"], "tidy" in found["detail"]) == (
        "warning",
        True,
        False,
    )
