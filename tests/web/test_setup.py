import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from fakeredis import FakeRedis
from githubkit.webhooks import sign

from bot.github import App, manifest
from bot.jobs.webhook_jobs import READERS
from bot.settings import CREDENTIALS, Settings
from bot.web import setup
from bot.web.app import create_app

FORM = {"token": "once", "name": "Evo test", "webhook": "https://evo.example.com", "organisation": ""}


def visitor(home, api_url, **more):
    settings = Settings(evo_home=home, github_api_url=api_url, **more)
    return create_app(settings, FakeRedis(), lambda *_: [], [setup.blueprint(settings, "once")]).test_client()


def posted(page):
    """Where the page's form goes, and its manifest."""
    action, document = re.search(r'action="(.*?)".*?name="manifest" value="(.*?)"', page, re.DOTALL).groups()
    return html.unescape(action), html.unescape(document)


def register(page):
    """Presses the button, and returns the address that GitHub sends the browser back to."""
    action, document = posted(page)
    return httpx.post(action, data={"manifest": document}, trust_env=False).headers["location"]


def callback(client, code):
    return f"/setup/done?code={code}&{urlsplit(posted(client.post('/setup', data=FORM).text)[0]).query}"


@pytest.fixture
def client(github, tmp_path):
    return visitor(tmp_path, github.hub.api_url)


@pytest.mark.parametrize(
    ("organisation", "owner", "options"), [("", "maintainer", []), (" @acme ", "acme", ["workflows"])]
)
def test_setup_registers_an_app_saves_its_key_privately_and_closes(
    github, client, tmp_path, organisation, owner, options
):
    assert "workflows: write" in client.get("/setup?token=once").text
    form = FORM | {
        "name": f"Evo <{owner}>",
        "organisation": organisation,
        "options": [*options, "administration"],
    }
    back = register(client.post("/setup", data=form).text)
    done = client.get(back).text
    assert "/installations/new" in done and "PRIVATE KEY" not in done and "once" not in back

    assert (tmp_path / CREDENTIALS).stat().st_mode & 0o777 == 0o600
    saved = Settings(**json.loads((tmp_path / CREDENTIALS).read_text()))
    registered = next(app for app in github.hub.apps if app.id == saved.app_id)
    assert (registered.owner.login, registered.secret) == (owner, saved.webhook_secret)
    assert registered.hook_url == "https://evo.example.com/webhook"
    permissions = App(saved.app_id, saved.private_key, github.hub.api_url).registration().permissions
    assert permissions == manifest.template()["default_permissions"] | dict.fromkeys(options, "write")
    closed = [client.get("/setup?token=once"), client.post("/setup", data=FORM), client.get(back)]
    assert [answer.status_code for answer in closed] == [404] * 3


def test_the_manifest_is_private_and_asks_to_write_only_what_evo_writes():
    template = manifest.template()
    writes = [name for name, level in template["default_permissions"].items() if level != "read"]
    assert (template["public"], writes) == (False, ["contents", "issues", "pull_requests"])


def test_the_app_subscribes_to_the_events_that_evo_reads():
    assert manifest.template()["default_events"] == sorted(READERS)


def test_the_manual_explains_every_permission_and_event():
    page, template = (
        Path(__file__).parents[2].joinpath("docs/permissions.md").read_text(),
        manifest.template(),
    )
    asked = [*template["default_permissions"].items(), *((o.permission, "write") for o in manifest.OPTIONS)]
    assert re.findall(r"^\| `(\w+)` \| (read|write) \|", page, re.MULTILINE) == asked
    events = re.findall(r"^\| (`.*?`) \|", page.split("## Events")[1].split("##")[0], re.MULTILINE)
    assert sorted(re.findall(r"\w+", " ".join(events))) == template["default_events"]


@pytest.mark.parametrize("token", ["", "wrong", "é"])
def test_setup_is_closed_without_its_link(client, token):
    answers = [
        client.get(f"/setup?token={token}"),
        client.post("/setup", data=FORM | {"token": token}),
        client.get(f"/setup/done?code=abc&state={token}"),
    ]
    assert [answer.status_code for answer in answers] == [403] * 3


def test_setup_is_closed_where_an_app_is_configured(github, tmp_path):
    assert visitor(tmp_path, github.hub.api_url, app_id=1).get("/setup?token=once").status_code == 404


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("name", "x" * 35, "at most 34"),
        ("organisation", "acme/../x", "login"),
        ("webhook", "evo.example.com", "whole address"),
        ("webhook", "http://[", "whole address"),
        ("webhook", "http://localhost:3000/webhook", "cannot reach"),
        ("webhook", "http://127.0.0.1:3000", "cannot reach"),
    ],
)
def test_a_mistake_is_explained_and_the_form_keeps_what_was_typed(tmp_path, field, value, reason):
    answer = visitor(tmp_path, "https://github.invalid/api/v3").post("/setup", data=FORM | {field: value})
    assert (answer.status_code, reason in answer.text, value in answer.text) == (400, True, True)


def test_behind_a_proxy_github_sends_the_browser_back_over_https(client):
    page = client.post("/setup", data=FORM, base_url="http://evo.example.com").text
    assert json.loads(posted(page)[1])["redirect_url"] == "https://evo.example.com/setup/done"


def test_the_review_leads_back_to_the_form_as_it_was_filled(client):
    review = client.post("/setup", data=FORM | {"organisation": "acme", "options": "actions"}).text
    fields = dict(re.findall(r'name="(\w+)" value="(.*?)"', review.rpartition("<form")[2]))
    form = client.post("/setup", data=fields | {"back": ""}).text
    assert 'value="Evo test"' in form and 'value="acme"' in form and 'value="actions" checked' in form


def test_a_restart_during_setup_loses_neither_the_link_nor_the_key(github, tmp_path):
    def started():
        settings = Settings(evo_home=tmp_path, github_api_url=github.hub.api_url)
        token = setup.link_token(tmp_path)
        app = create_app(settings, FakeRedis(), lambda *_: [], [setup.blueprint(settings, token)])
        return app.test_client(), token

    before, token = started()
    assert (tmp_path / setup.TOKEN_FILE).stat().st_mode & 0o777 == 0o600
    assert "setup link" in before.get("/", follow_redirects=True).text
    back = register(before.post("/setup", data=FORM | {"token": token, "name": "Evo restarted"}).text)
    done = started()[0].get(back).text
    assert "is registered" in done and "the dashboard" in done
    assert [path.name for path in tmp_path.iterdir()] == [CREDENTIALS]


def test_a_start_replaces_a_link_that_is_a_day_old(tmp_path):
    token = setup.link_token(tmp_path)
    os.utime(tmp_path / setup.TOKEN_FILE, (0, 0))
    assert setup.link_token(tmp_path) != token


def test_an_unwritable_home_is_found_before_the_app_is_made(github, tmp_path):
    (tmp_path / "file").touch()
    assert "EVO_HOME" in visitor(tmp_path / "file/evo", github.hub.api_url).post("/setup", data=FORM).text


def test_a_stale_code_leaves_setup_open(client):
    assert "over an hour old" in client.get(callback(client, "stale")).text
    assert client.get("/setup?token=once").status_code == 200


def test_an_app_that_comes_without_a_secret_is_given_one(script, tmp_path, private_key):
    script.says(
        {"id": 5, "name": "Evo", "html_url": "", "pem": private_key, "webhook_secret": None}, 201
    ).says({})
    client = visitor(tmp_path, script.url)
    client.get(callback(client, "abc"))
    secret = json.loads((tmp_path / CREDENTIALS).read_text())["webhook_secret"]
    assert (len(secret), script.heard[1].body) == (64, {"secret": secret})


@pytest.mark.full
def test_a_running_server_takes_deliveries_once_it_is_set_up(github, tmp_path):
    environment = github.evo.environment | {"APP_ID": "", "PRIVATE_KEY": "", "WEBHOOK_SECRET": ""}
    environment["EVO_HOME"] = str(tmp_path)
    command = [sys.executable, "-m", "bot", "serve"]
    with (
        subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as server,
        httpx.Client(trust_env=False, timeout=60, headers={"Connection": "close"}) as browser,
    ):
        try:
            base, token = re.search(r"(\S+)/setup\?token=(\S+)", server.stdout.readline()).groups()
            form = FORM | {"token": token, "name": "Evo served", "webhook": base}
            assert (
                "is registered" in browser.get(register(browser.post(f"{base}/setup", data=form).text)).text
            )
            secret = json.loads((tmp_path / CREDENTIALS).read_text())["webhook_secret"]
            headers = {
                "X-GitHub-Event": "ping",
                "X-GitHub-Delivery": "1",
                "X-Hub-Signature-256": sign(secret, b"{}"),
            }
            github.wait(lambda: browser.post(f"{base}/webhook", content=b"{}", headers=headers).is_success)
            assert browser.get(f"{base}/setup?token={token}").status_code == 404
        finally:
            server.terminate()
