"""`evo serve`, `evo web` and `evo worker` as real processes. GitHub is a local port that refuses."""

import hmac
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.queue import Jobs, connect
from bot.settings import Settings, save_credentials
from tests.redis_process import eventually

SECRET = "webhook-secret-3f9a"
KEY = (
    rsa.generate_private_key(65537, 2048)
    .private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    .decode()
)
APP = {"APP_ID": "1", "PRIVATE_KEY": KEY, "WEBHOOK_SECRET": SECRET}
COMMAND = {
    "action": "created",
    "installation": {"id": 1},
    "repository": {"id": 2, "default_branch": "main"},
    "sender": {"login": "maintainer", "type": "User"},
    "issue": {"number": 3, "title": "A question", "body": None},
    "comment": {"id": 4, "body": "/evo status", "user": {"login": "maintainer", "type": "User"}},
}


class Evo:
    def __init__(self, command, folder, log, variables):
        inherited = {k: v for k, v in os.environ.items() if k.lower() not in Settings.model_fields}
        self.home, self.log, self.out = folder / "home", log, log.with_suffix(".out")
        with log.open("w") as errors, self.out.open("w") as out:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "bot", command],
                env={**inherited, "EVO_HOME": str(self.home), "PORT": "0", "EVO_WORKERS": "1", **variables},
                cwd=folder,
                stdout=out,
                stderr=errors,
            )

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    @property
    def url(self):
        return eventually(lambda: [line["url"] for line in self.lines() if line["message"] == "listening"])[0]

    def get(self, path):
        return httpx.get(self.url + path, timeout=30, verify=False)

    def deliver(self, body=None, chunked=False):
        body = body or json.dumps(COMMAND).encode()
        headers = {
            "X-GitHub-Event": "issue_comment",
            "X-GitHub-Delivery": "d-1",
            "X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest(),
        }
        content = iter([body]) if chunked else body
        url = f"{self.url}/webhook"
        return httpx.post(url, content=content, headers=headers, timeout=30, verify=False).status_code

    def family(self):
        parents, found = processes(), {self.process.pid}
        while more := {pid for pid, parent in parents.items() if parent in found} - found:
            found |= more
        return found

    def stop(self):
        self.process.terminate()
        self.process.wait(30)


def processes():
    rows = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True).splitlines()
    return {int(pid): int(parent) for pid, parent, state in map(str.split, rows) if state[0] != "Z"}


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        github = stack.enter_context(socket.socket())
        github.bind(("127.0.0.1", 0))

        def start(command, **variables):
            log = tmp_path / f"{len(list(tmp_path.glob('*.log')))}.log"
            address = f"http://127.0.0.1:{github.getsockname()[1]}"
            evo = Evo(command, tmp_path, log, {"GITHUB_API_URL": address, **variables})
            stack.callback(evo.stop)
            return evo

        yield start


def refusal(evo):
    assert evo.process.wait(30) == 2
    [line] = evo.log.read_text().splitlines()
    return line


@pytest.mark.parametrize(
    ("command", "variables", "reason"),
    [
        ("serve", {**APP, "WEBHOOK_SECRET": ""}, "WEBHOOK_SECRET"),
        ("serve", {**APP, "PRIVATE_KEY": ""}, "PRIVATE_KEY"),
        ("web", APP, "REDIS_URL"),
        ("worker", APP, "REDIS_URL"),
    ],
)
def test_what_cannot_work_is_refused_in_one_line(start, command, variables, reason):
    assert reason in refusal(start(command, **variables))


def test_a_port_in_use_is_named(start):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on 127.0.0.1:{port}" in refusal(start("serve", PORT=str(port)))


@pytest.mark.full
def test_serve_takes_a_delivery_to_a_worker_without_redis_installed_and_stops_cleanly(start, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    evo = start("serve", **APP, PATH=str(tmp_path))
    assert evo.get("/healthz").json() == {"status": "ok", "redis": True}
    assert evo.deliver() == 202
    eventually(lambda: [line for line in evo.lines() if line.get("delivery") == "d-1" and "job" in line])
    large = b"{}".ljust(25 * 2**20 + 1)
    assert [evo.deliver(large), evo.deliver(large, chunked=True)] == [413, 413]
    assert evo.deliver(large[:-1], chunked=True) == 200
    family = evo.family()
    evo.process.send_signal(signal.SIGINT)
    assert evo.process.wait(30) == 0
    assert not family & processes().keys()
    assert "the queue is in memory" in evo.lines()[0]["message"]
    assert not re.search(f"{SECRET}|was killed|BEGIN", evo.log.read_text())


@pytest.mark.skipif(
    not shutil.which("redis-server") or sys.platform != "linux", reason="needs Redis on Linux"
)
@pytest.mark.full
def test_a_killed_serve_leaves_no_process_and_the_next_one_has_its_queue(start):
    first = start("serve", WEBHOOK_SECRET=SECRET)
    assert first.deliver() == 202
    assert "another `evo serve` uses" in refusal(start("serve"))
    family = first.family()
    first.process.kill()
    eventually(lambda: not family & processes().keys())
    second = start("serve")
    assert second.get("/healthz").is_success
    assert Jobs(connect((second.home / "redis/url").read_text())).counts().ready == 1


@pytest.mark.full
def test_serve_offers_setup_and_takes_up_the_credentials_that_it_saves(start, redis, redis_process):
    evo = start("serve", REDIS_URL=redis_process.url)
    link = eventually(lambda: re.search(r"http\S+(/setup\?token=(\S+))", evo.out.read_text()))
    assert [evo.get("/setup").status_code, evo.get(link[1]).status_code, evo.deliver()] == [403, 200, 401]
    save_credentials(evo.home, 1, KEY, SECRET)
    eventually(lambda: Jobs(redis).counts().workers)
    assert [evo.get(link[1]).status_code, evo.deliver()] == [404, 202]
    assert link[2] not in evo.log.read_text()


@pytest.mark.full
def test_web_and_worker_meet_in_redis(start, redis, redis_process, tmp_path):
    web = start("web", REDIS_URL=redis_process.url, APP_ID="1", WEBHOOK_SECRET=SECRET)
    assert web.deliver() == 202
    worker = start("worker", REDIS_URL=redis_process.url, EVO_HOME=str(tmp_path / "elsewhere"), **APP)
    eventually(lambda: [line for line in worker.lines() if line.get("delivery") == "d-1"])
    assert not web.home.exists()
