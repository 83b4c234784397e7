"""The files that install Evo agree with the code."""

import ast
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from redis import ConnectionError

from bot.queue import connect
from bot.settings import Settings
from tests.redis_process import RedisProcess

ROOT = Path(__file__).parents[1]
ONLY_CAPPED = {"hishel"}


def imported_modules():
    for path in ROOT.glob("bot/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_declared_dependencies_are_those_that_are_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    modules, providers = set(imported_modules()) - {"bot", *sys.stdlib_module_names}, packages_distributions()
    assert {canonicalize_name(providers[module][0]) for module in modules} == declared - ONLY_CAPPED


def test_compose_and_heroku_set_only_variables_that_evo_or_git_reads():
    compose = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["evo"]["environment"]
    heroku = json.loads((ROOT / "app.json").read_text())["env"]
    assert {name.lower() for name in (*compose, *heroku)} - set(Settings.model_fields) == {"git_exec_path"}


@pytest.mark.parametrize("line", (ROOT / "Procfile").read_text().splitlines())
def test_the_procfile_needs_no_evo_command(line, tmp_path):
    (tmp_path / "python").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    (tmp_path / "python").chmod(0o755)
    command = f"{line.partition(': ')[2]} --help"
    done = subprocess.run(command, shell=True, cwd=ROOT, env={"PATH": str(tmp_path)}, capture_output=True)
    assert b"REDIS_URL" in done.stdout


@pytest.mark.full
@pytest.mark.skipif(not (shutil.which("redis-server") and shutil.which("openssl")), reason="it needs both")
def test_a_self_signed_redis_is_refused_until_verification_is_turned_off(tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=redis"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--bind", "127.0.0.1", "--tls-port", str(port), "--tls-auth-clients", "no"]
    with RedisProcess(True, *options, "--tls-key-file", key, "--tls-cert-file", certificate):
        url = f"rediss://127.0.0.1:{port}"
        with pytest.raises(ConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
            connect(Settings(redis_url=url).redis_address).ping()
        assert connect(Settings(redis_url=url, evo_redis_verify=False).redis_address).ping()


@pytest.mark.full
def test_the_dockerfiles_install_gives_a_working_evo_without_the_test_tools(tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    [install] = re.findall(r"^RUN (pip .*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    variables = os.environ | {"PATH": f"{environment}/bin:{os.environ['PATH']}", "PYTHONPATH": ""}

    def run(command):
        return subprocess.run(
            command, shell=True, cwd=tmp_path, env=variables, capture_output=True, text=True
        )

    installed = run(install.replace("/usr/src/evo", shlex.quote(str(source))))
    assert installed.returncode == 0, installed.stderr
    shutil.rmtree(source)
    assert not re.search(r"^(pytest|mypy|selenium)=", run("pip freeze").stdout, re.MULTILINE)
    serve = "from bot.playground import harness\nwith harness.playground() as it: it.project(); it.settle()"
    served = run(f"python -c {shlex.quote(serve)} && evo --version")
    assert served.stdout.startswith("evo "), served.stderr
