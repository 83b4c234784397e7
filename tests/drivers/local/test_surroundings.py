"""The local commands with mistyped folders, odd homes, closed pipes and unusual checks."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from bot.drivers.local import checkout, sandbox
from tests.kernel.memory.fixes import log_of, source


def test_an_empty_store_name_does_not_mean_this_folder(evo, store, log):
    teacher = store.parent / "teacher"
    done = evo(teacher, "learn", "HEAD", "--log", log, "--store", "")
    assert (done.code, "needs a folder" in done.err, (teacher / "events.jsonl").exists()) == (2, True, False)


def test_a_tilde_that_the_shell_left_means_home(evo, store, broken, log, monkeypatch):
    monkeypatch.setenv("HOME", str(store.parent))
    assert evo(broken, "replay", "--log", log, "--store=~/store").code == 0


def test_a_mistyped_store_is_named_and_not_made(evo, broken, log):
    done = evo(broken, "replay", "--log", log, "--store", "typo")
    assert (done.code, "no store at typo" in done.err) == (1, True)
    assert (evo(broken, "store", "purge", "--store", "typo").code, (broken.path / "typo").exists()) == (
        2,
        False,
    )


@pytest.mark.parametrize(("name", "text"), [("README.md", "My notes"), ("store.json", '{"format": 99}')])
def test_a_purge_leaves_a_stranger_s_folder_and_a_newer_store_alone(evo, tmp_path, name, text):
    (folder := tmp_path / "folder").mkdir()
    (folder / name).write_text(text)
    assert evo(tmp_path, "store", "purge", "--store", folder).code == 2
    assert {path.name: path.read_text() for path in folder.iterdir()} == {name: text}


def test_a_home_that_cannot_be_written_stops_nothing(evo, store, broken, log, monkeypatch):
    monkeypatch.setenv("EVO_HOME", str(log))
    assert evo(broken, "replay", "--log", log, "--store", store, "--check", "true").code == 0


def test_a_failed_check_says_why(evo, store, broken, log):
    for where, *command in ((broken, "replay"), (store.parent / "teacher", "learn", "HEAD")):
        done = evo(where, *command, "--log", log, "--store", store, "--check", "pyhton -m unittest")
        assert done.code == 1
        assert "pyhton: not found" in "".join(done.err.splitlines()[:2])


def test_a_check_ends_before_the_daemon_that_it_starts(tmp_path):
    daemon = "(timeout 20 sh -c 'until [ -e stop ]; do sleep 0.1; done'; touch ended) &"
    assert sandbox.run(f"{daemon} echo up", tmp_path, None) == sandbox.Ran(passed=True, output="up\n")
    assert not (tmp_path / "ended").exists()
    (tmp_path / "stop").touch()


def test_a_piped_dry_run_applies_byte_for_byte(store, broken, log):
    (broken.path / "app.py").write_bytes(source("old").encode() + b"\x0c# caf\xe9\n")
    diff = run(
        broken.path, "replay", "--log", log, "--store", store, "--dry-run", stdout=subprocess.PIPE
    ).stdout
    subprocess.run(["git", "apply"], input=diff, cwd=broken.path, check=True)
    assert (broken.path / "app.py").read_bytes() == source("renamed").encode() + b"\x0c# caf\xe9\n"


def test_a_closed_pipe_does_not_disown_an_applied_fix(store, broken, log):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(broken.path, "replay", "--log", log, "--store", store, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr, (broken.path / "app.py").read_text()) == (0, b"", source("renamed"))


def test_an_unforeseen_fault_is_one_line_and_exit_2(evo, tmp_path, monkeypatch):
    monkeypatch.setattr(checkout, "open_store", lambda folder: {}["lost"])
    done = evo(tmp_path, "genes")
    assert (done.code, "KeyError" in done.err, done.err.count("\n")) == (2, True, 1)


def test_signals_masks_the_secrets_in_evo_s_environment(evo, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBHOOK_SECRET", "plain-words-here")
    (tmp_path / "red.log").write_text(log_of("old") + "error: refused plain-words-here\n")
    done = evo(tmp_path, "signals", "red.log", "--json")
    assert ("refused [redacted]" in done.out, "plain-words-here" in done.out) == (True, False)


def run(folder, *arguments, stdout):
    command = [sys.executable, "-c", "from bot.cli import main; main()", *arguments]
    return subprocess.run(command, cwd=folder, stdout=stdout, stderr=subprocess.PIPE, check=False)


@pytest.mark.parametrize("switch", ["EVO_PAUSED", "enabled: false"])
@pytest.mark.parametrize("command", ["replay --log {log}", "fix --check false", "learn HEAD --log {log}"])
def test_switched_off_it_says_so_and_changes_nothing(evo, store, broken, log, monkeypatch, switch, command):
    if switch == "EVO_PAUSED":
        monkeypatch.setenv(switch, "1")
    else:
        broken.commit({".github/evo.yml": switch})
    done = evo(broken, *command.format(log=log).split(), "--store", store)
    assert (done.code, switch in done.err, broken.git("status", "--porcelain")) == (2, True, "")


def test_a_token_too_weak_for_the_server_stops_no_local_command(evo, store, broken, log, monkeypatch):
    monkeypatch.setenv("EVO_ADMIN_TOKEN", "a")
    assert evo(broken, "replay", "--log", log, "--store", store).code == 0


def test_the_version_is_the_package_s(evo, tmp_path):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert evo(tmp_path, "--version") == (0, f"evo {project['version']}\n", "")
