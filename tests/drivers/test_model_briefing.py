"""What the model reads about a failure, as it arrives at its server."""

import pytest

from bot.agent import Attempt, Model, Task, solve
from bot.drivers.model_briefing import brief, errors_of, shown_diff
from bot.drivers.model_context import build_task
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.memory.progress import Judgement
from bot.kernel.repair import Problem
from bot.kernel.signals import read_log
from tests.kernel.memory.fixes import clock, fix_of, learn, log_of, store_in

ERROR = "has no attribute 'old'"
LOCK = '[[package]]\nname = "lib"\nversion = "{}"\nhash = "{}"\n'
BUMP = Change(
    (
        FileChange("uv.lock", LOCK.format("1.4.0", "aaaa"), LOCK.format("2.0.0", "bbbb")),
        FileChange("requirements.txt", "lib==1.4.0\n", "lib==2.0.0\n"),
    )
)


@pytest.fixture
def store(tmp_path):
    return store_in(tmp_path / "store")


@pytest.fixture
def prompt(server, store):
    def prompt(failures, under_review=BUMP, **task):
        memory, found = store.read(), tuple(failures.values())
        problem = Problem(found, Files({}), memory, Config(), clock(), "", under_review)
        briefed = build_task(
            brief(Task("Fix it", **task), problem, failures), memory, Config(), clock(), found
        )
        solve(briefed, Files({}), Model("scripted", server.url))
        return server.heard()

    return prompt


def job(number, path="app.py"):
    return read_log(f"Successfully installed lib-2.0.0 other-1.{number}\n{log_of('old', path)}")


def test_a_bump_comes_with_its_title_its_diff_its_versions_and_each_error_once(prompt):
    jobs = {f"test ({n})": job(n, "app.py" if n < 5 else "cli.py") for n in range(6)}
    heard = prompt(jobs, title="Bump lib to 2.0.0")
    assert heard.count(ERROR) == 1
    for text in ("Bump lib to 2.0.0", "+lib==2.0.0", "lib went from 1.4.0 to 2.0.0", "Installed: lib 2.0.0"):
        assert text in heard
    assert "test (5)" in heard and "cli.py:3" in heard
    assert "bbbb" not in heard


def test_errors_beyond_the_excerpts_are_still_named():
    told = "\n".join(errors_of({f"job {n}": read_log(log_of(f"name_{n}x")) for n in "abcdefgh"}))
    assert [told.count(f"no attribute 'name_{n}x'") for n in "abcdefgh"] == [1] * 8


def test_an_attempt_that_changed_nothing_does_not_repeat_the_error(prompt):
    same = Attempt("Guess", Judgement.STAGNANT, job(0).excerpt.replace("line 3", "line 4"))
    other = Attempt("Guess again", Judgement.STAGNANT, "NameError: name 'new' is not defined")
    heard = prompt({"": job(0)}, attempts=[same, other])
    assert heard.count(ERROR) == 1 and "NameError" in heard


def test_a_diff_is_redacted_as_whole_files(prompt):
    body = [f"{'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC' * 2}{n}\n" for n in range(12)]
    key = "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----\n"
    change = Change(
        (
            FileChange("id.pem", key.format("".join(body)), key.format("".join(body[:6] + body[7:]))),
            FileChange("app.env", "DEBUG=1\n", "DEBUG=0\nDB_PASSWORD=plumtree\nNOTE=held-by-evo\n"),
        )
    )
    heard = prompt({"": job(0)}, change, title="Use held-by-evo", secrets=["held-by-evo"])
    assert "+DEBUG=0" in heard
    assert not any(secret in heard for secret in ("MIIEvQ", "plumtree", "held-by-evo"))


def test_a_long_diff_starts_with_the_failing_file_and_names_the_rest():
    long = [FileChange(f"a{n}.py", "", "x = 1\n" * 900) for n in range(5)]
    shown = shown_diff(Change((*long, FileChange("app.py", "", "y = 2\n"))), job(0), (), 4000)
    assert shown.startswith("diff --git a/app.py") and shown.endswith("a4.py")
    assert len(shown) < 4200


def test_a_fix_that_is_never_replayed_reaches_the_model_as_advice(prompt, store):
    files = [FileChange(f"part{n}.py", f"size = {n}\n", f"size = {n}\nlimit = {n}0\n") for n in range(4)]
    advice = learn(store, fix_of("old", change=Change(tuple(files))))
    for n in range(3):
        learn(store, fix_of("old", f"other_{n}", case=f"case-{n + 2}"))
    assert advice.advice and not advice.unproven
    heard = prompt({"": job(0)})
    assert "+limit = 30" in heard and "somewhere in this commit" in heard
