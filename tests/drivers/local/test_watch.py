"""`evo run`, by hand and in hooks."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agent.shop import BROKEN, FILES, FIXED

ROOT = Path(__file__).parents[3]
CHECK = (sys.executable, "-SB", "test_cart.py")
EVO = (sys.executable, "-m", "bot")


@pytest.fixture
def shop(repository):
    return repository("shop", FILES)


@pytest.fixture
def run(evo, shop):
    return lambda *options: evo(shop, "run", *options, "--", *CHECK)


@pytest.fixture
def taught(run, shop, monkeypatch):
    run()
    shop.write({"cart.py": FIXED})
    run()
    shop.write({"cart.py": BROKEN})
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def learned(evo, shop):
    genes = json.loads(evo(shop, "genes", "--json").out)
    return "".join(json.loads(evo(shop, "show", gene["id"], "--json").out)["patch"] for gene in genes)


@pytest.mark.parametrize(("ending", "code"), [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)])
@pytest.mark.parametrize("inside", [True, False])
def test_output_and_exit_code_pass_through(evo, shop, tmp_path, ending, code, inside):
    done = evo(shop if inside else tmp_path, "run", "sh", "-c", f"printf out; printf err >&2; {ending}")
    assert done == (code, "out", "err")


def test_a_missing_program_exits_as_in_a_shell(evo, shop):
    assert evo(shop, "run", "--", "no-such-tool").code == 127


def test_it_does_not_wait_for_a_daemon(evo, shop):
    daemon = "(timeout 20 sh -c 'until [ -e stop ]; do sleep 0.1; done'; touch ended) &"
    assert evo(shop, "run", "sh", "-c", f"{daemon} echo up") == (0, "up\n", "")
    assert not (shop.path / "ended").exists()
    (shop.path / "stop").touch()


def test_a_request_to_terminate_reaches_the_check(shop):
    command = [*EVO, "run", "sh", "-c", "echo up; exec sleep 20"]
    with subprocess.Popen(command, cwd=shop.path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 143


def test_a_green_check_loads_none_of_the_engine(shop):
    command = [sys.executable, "-X", "importtime", "-m", "bot", "run", "true"]
    loaded = subprocess.run(command, cwd=shop.path, capture_output=True, text=True, check=True).stderr
    assert ("typer" in loaded, "pydantic" in loaded) == (True, False)


@pytest.mark.usefixtures("taught")
def test_the_next_red_is_named_and_then_fixed_from_memory(run, shop):
    named = run()
    assert (named.code, "a fix is known: gene" in named.err, shop.git("status", "--porcelain")) == (
        1,
        True,
        "",
    )
    assert (run("--fix").code, (shop.path / "cart.py").read_text()) == (1, FIXED)
    assert run() == (0, "", "")


def test_a_detour_is_no_part_of_the_first_failure_s_lesson(evo, run, shop):
    for text in (BROKEN, BROKEN.replace("sum", "prod"), FIXED):
        shop.commit({"cart.py": text, "notes": text})
        run()
    shop.commit({"cart.py": BROKEN})
    run("--fix")
    assert (shop.path / "cart.py").read_text() == FIXED


def test_only_tracked_or_staged_files_are_learned(evo, run, shop):
    shop.write({"before.txt": "private 1", "added_later.txt": "private 2"})
    run()
    shop.write({"cart.py": FIXED, "before.txt": "private 3", "after.txt": "private 4"})
    shop.git("add", "added_later.txt")
    run()
    assert "+    return math.fsum" in learned(evo, shop)
    assert "private" not in shop.git("log", "--patch", "evolution")


@pytest.mark.parametrize("added", [True, False])
def test_the_fix_of_a_new_file_is_learned_once_that_is_staged(evo, run, shop, added):
    shop.git("rm", "--quiet", "--cached", "cart.py")
    run()
    shop.write({"cart.py": FIXED})
    if added:
        shop.git("add", "cart.py")
    assert ("has not been added" in run().err) is not added
    assert ("-    return math.sum" in learned(evo, shop)) is added


def test_a_fix_that_a_tool_gives_is_credited_to_the_tool(evo, shop):
    for text in ("x=1\n", "x = 1\n"):
        shop.commit({"a.py": text})
        evo(shop, "run", sys.executable, "-m", "ruff", "format", "--no-cache", "--check", "a.py")
    [gene] = json.loads(evo(shop, "genes", "--json").out)
    assert ("ruff-format" in gene["id"], gene["successes"]) == (True, 1)


def test_a_weakened_test_is_not_learned(evo, run, shop):
    run()
    shop.write({"test_cart.py": FILES["test_cart.py"].replace("assert total([1, 2]) == 3", "pass")})
    done = run()
    assert (done.code, "not learned" in done.err, learned(evo, shop)) == (0, True, "")


@pytest.mark.parametrize("way", ["stash --quiet", "switch --quiet --force good", "reset --quiet --hard good"])
def test_green_by_leaving_the_work_teaches_nothing(evo, run, shop, way):
    shop.commit({"cart.py": FIXED})
    shop.git("branch", "good")
    shop.commit({"notes": "later"})
    shop.write({"cart.py": BROKEN})
    run()
    shop.git(*way.split())
    assert (run(), learned(evo, shop)) == ((0, "", ""), "")


@pytest.mark.parametrize("settings", ["enabled: false", "enabeld: ["])
def test_evo_s_own_trouble_leaves_the_exit_code_alone(evo, shop, settings):
    shop.commit({".github/evo.yml": settings})
    done = evo(shop, "run", "--fix", "sh", "-c", "exit 3")
    assert (done.code, "evo.yml" in done.err) == (3, True)


def git(shop, *arguments):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
    return subprocess.run(command, cwd=shop.path, capture_output=True, text=True).returncode


@pytest.mark.full
@pytest.mark.usefixtures("taught")
def test_the_pre_push_hook_stops_a_red_push_and_lets_a_green_one_through(shop, tmp_path):
    shop.commit({"Makefile": f"check:\n\t{' '.join(CHECK)}\n"})
    (shop.path / ".git/hooks").mkdir(exist_ok=True)
    shutil.copy(ROOT / "docs/hooks/pre-push", shop.path / ".git/hooks")
    git(shop, "init", "--bare", remote := tmp_path / "remote")
    assert (git(shop, "push", remote, "main"), (shop.path / "cart.py").read_text()) == (1, FIXED)
    assert git(shop, "push", remote, "main") == 1, "the fix is not committed yet"
    shop.commit({})
    assert git(shop, "push", remote, "main") == 0


@pytest.mark.full
@pytest.mark.usefixtures("taught")
def test_pre_commit_runs_the_shipped_hook(shop, repository, tmp_path, monkeypatch):
    hooks = repository("hooks", {".pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_text()})
    hook = {"id": "evo-fix", "args": CHECK, "language": "system"}
    source = {"repo": str(hooks.path), "rev": hooks.git("rev-parse", "HEAD"), "hooks": [hook]}
    shop.commit({".pre-commit-config.yaml": json.dumps({"repos": [source]})})
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=shop.path, check=True)
    shop.write({"test_cart.py": f"# Totals.\n{FILES['test_cart.py']}"})
    assert (git(shop, "commit", "-am", "Red"), (shop.path / "cart.py").read_text()) == (1, FIXED)
    assert (git(shop, "commit", "-am", "Green"), shop.git("status", "--porcelain")) == (0, "")
