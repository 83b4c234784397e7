import re
import stat
from pathlib import Path

import pytest

from bot.kernel.errors import EvoError
from bot.settings import Peer, Settings, save_credentials

ROOT = Path(__file__).parents[1]
BODY = ["A" * 64, "B" * 64, "C=="]
KEY = "\n".join(["-----BEGIN RSA PRIVATE KEY-----", *BODY, "-----END RSA PRIVATE KEY-----", ""])
VARIABLES = {name.upper() for name in Settings.model_fields}


@pytest.fixture(autouse=True)
def clean_slate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("EVO_HOME", str(tmp_path / "home"))


def from_dotenv(text):
    Path(".env").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Settings.load()


def test_nothing_is_required():
    settings = Settings.load()
    assert (settings.has_app, settings.has_model, settings.secrets) == (False, False, ())


@pytest.mark.parametrize(
    "text",
    [
        "APP_ID=7\nWEBHOOK_SECRET=pa$s${HOME}#1\n",
        "\ufeffAPP_ID=7\r\n\r\nWEBHOOK_SECRET=pa$s${HOME}#1\r\n",
        "# mine\n\tAPP_ID = 7 \t\nexport WEBHOOK_SECRET='pa$s${HOME}#1'  # note\nPORT=\nOTHER=1",
    ],
)
def test_a_dotenv_file_reads_the_same_however_it_was_saved(text):
    settings = from_dotenv(text)
    assert (settings.app_id, settings.webhook_secret, settings.port) == (7, "pa$s${HOME}#1", 3000)


def test_the_environment_wins_over_the_file_unless_it_is_blank(monkeypatch):
    monkeypatch.setenv("PORT", " 81 ")
    monkeypatch.setenv("HOST", "")
    settings = from_dotenv("PORT=80\nHOST=::1")
    assert (settings.host, settings.port) == ("::1", 81)


@pytest.mark.parametrize(
    "written",
    [f'"{KEY}"', f'"{KEY}"'.replace("\n", "\r\n"), KEY.replace("\n", "\\n"), KEY.replace("\n", " ")],
)
def test_a_key_survives_what_editors_and_hosts_do_to_its_lines(written):
    assert from_dotenv(f"PRIVATE_KEY={written}").private_key == KEY


def test_a_key_can_come_from_a_file():
    Path("app.pem").write_text("\ufeff" + KEY, newline="\r\n")
    assert from_dotenv("PRIVATE_KEY_PATH=app.pem").private_key == KEY


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("PORT=eighty", "PORT should be a valid integer"),
        ("EVO_WORKERS=0", "EVO_WORKERS should be greater than or equal to 1"),
        ("EVO_SWEEP_SECONDS=nan", "EVO_SWEEP_SECONDS should be a finite number"),
        ("EVO_PAUSED=maybe", "EVO_PAUSED should be a valid boolean"),
        ("OPENAI_API=completions", "OPENAI_API should be 'chat' or 'responses'"),
        ("REDIS_URL=localhost:6379", "REDIS_URL must start with redis://"),
        ("REDIS_URL=redis://:hunter2/x@host", "REDIS_URL has no valid port"),
        ("GITHUB_API_URL=ghe.example/api/v3", "GITHUB_API_URL must be a URL"),
        ("EVO_PEERS=https://peer.example", "EVO_PEERS must give a URL and a public key"),
        ("PRIVATE_KEY=hunter2", "PRIVATE_KEY is not a whole PEM key"),
        (f"PRIVATE_KEY={KEY}", ".env line 5 is not NAME=value"),
        ("PRIVATE_KEY_PATH=absent.pem", "cannot read PRIVATE_KEY_PATH: absent.pem: No such file"),
        ("PORT=1\n\n\nWEBHOOK_SECRET: hunter2", ".env line 4 is not NAME=value"),
        ("PORT=1".encode("utf-16"), "cannot read settings: .env is not UTF-8"),
    ],
)
def test_a_bad_value_gets_one_line_that_names_it_and_does_not_repeat_it(text, message):
    with pytest.raises(EvoError) as caught:
        from_dotenv(text)
    assert str(caught.value).startswith(message)
    assert not re.search("\n|hunter2", str(caught.value))


def test_lists_are_split_on_commas_and_spaces():
    settings = from_dotenv(
        "EVO_PEERS=https://a.example/ k1=, https://b.example k2\nEVO_FETCH_ALLOW=a.org, b.org"
    )
    assert settings.evo_peers == (
        Peer(url="https://a.example", key="k1="),
        Peer(url="https://b.example", key="k2"),
    )
    assert settings.evo_fetch_allow == ("a.org", "b.org")


def test_saved_credentials_are_private_and_yield_to_another_app(tmp_path):
    path = save_credentials(tmp_path / "home", 5, KEY, "saved")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    saved, other = Settings.load(), from_dotenv("APP_ID=6")
    assert (saved.app_id, saved.private_key, saved.webhook_secret) == (5, KEY, "saved")
    assert (other.app_id, other.private_key, other.webhook_secret) == (6, "", "")


def test_damaged_credentials_say_what_to_do(tmp_path):
    save_credentials(tmp_path / "home", 5, KEY, "saved").write_text("[")
    with pytest.raises(EvoError, match="damaged: delete it"):
        Settings.load()


def test_every_secret_is_listed_and_none_is_printed():
    names = ("webhook_secret", "openai_api_key", "evo_admin_token", "evo_node_key")
    settings = Settings(private_key=KEY, redis_url="redis://:p%40ss@host", **{n: f"my-{n}" for n in names})
    assert {*(f"my-{name}" for name in names), "p@ss", "p%40ss", BODY[0]} <= set(settings.secrets)
    assert not [secret for secret in settings.secrets if secret in repr(settings)]


def test_the_example_file_names_every_variable_with_its_default():
    example = (ROOT / ".env.example").read_text()
    assert set(re.findall(r"^#? ?([A-Z_]+)=", example, re.MULTILINE)) == VARIABLES
    defaults = Settings.load()
    assert from_dotenv(re.sub(r"^# (?=[A-Z_]+=)", "", example, flags=re.MULTILINE)) == defaults


def test_the_manual_names_every_variable():
    page = (ROOT / "docs/deploy.md").read_text()
    assert set(re.findall(r"^\| `([A-Z_]+)` \|", page, re.MULTILINE)) == VARIABLES
