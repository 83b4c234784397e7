import pytest

from bot.kernel.signals import read_log
from tests.kernel.signals.samples import actions_job, sample, step

BEFORE, CAUSE, AFTER = "error: no cache to restore", "the widget is askew", "error: nothing to upload"
JOBS = {
    "GitLab": f'{BEFORE}\nsection_start:1:step_script\r\x1b[0KExecuting "step_script" stage\n'
    f"$ ./check\n{CAUSE}\nRunning after_script\n{AFTER}\nERROR: Job failed: exit code 1\n",
    "Travis": f"{BEFORE}\ntravis_time:start:1\r\x1b[0K$ ./check\n{CAUSE}\n"
    f'travis_time:end:1:duration=4\x1b[0KThe command "./check" exited with 1.\n{AFTER}\n',
    "Azure": f"##[section]Starting: Cache\n{BEFORE}\n##[section]Starting: Check\necho error: wrong\n"
    f"=========== Starting Command Output ===========\n{CAUSE}\n##[error]Bash exited with code '1'.\n"
    f"##[section]Finishing: Check\n{AFTER}\n",
    "Jenkins": f"[2025-03-04T10:11:12.123Z] + ./check\n[2025-03-04T10:11:13.123Z] {CAUSE}\n"
    f"Build step 'Execute shell' marked build as failure\n{AFTER}\nFinished: FAILURE\n",
    "CircleCI": f"{BEFORE}\n#!/bin/bash -eo pipefail\n{CAUSE}\nExited with code exit status 1\n{AFTER}\n",
    "Buildkite": f"{BEFORE}\n~~~ Running commands\n$ ./check\n\x1b_bk;t=1700000000000\x07{CAUSE}\n"
    f"🚨 Error: The command exited with status 1\n{AFTER}\n",
    "Actions": actions_job(CAUSE),
}


@pytest.mark.parametrize("system", JOBS)
def test_only_the_failing_step_is_read(system):
    assert [signal.message for signal in read_log(JOBS[system]).signals] == [CAUSE]


def test_a_silent_step_passes_on_an_earlier_diagnostic():
    log = step("flake8 || true", sample("flake8")) + step(
        "exit 1", "##[error]Process completed with exit code 1."
    )
    assert [signal.code for signal in read_log(log).signals] == ["F401"]


def test_a_green_log_has_no_signals():
    log = "test_error_is_raised PASSED\nTests run: 4, Failures: 0, Errors: 0\n"
    log += "10 passed, 0 failed\nFound 0 errors"
    assert read_log(log).signals == ()


def test_warnings_are_the_cause_only_where_they_are_fatal():
    warning = "a.js\n  3:1  warning  Unexpected console statement  no-console\n\n"
    fatal = read_log(actions_job(warning + "ESLint found too many warnings (maximum: 0)."))
    assert [signal.code for signal in fatal.signals] == ["no-console"]
    assert [signal.message for signal in read_log(actions_job(warning + CAUSE)).signals] == [CAUSE]


def test_the_environment_is_described_and_kept_in_the_evidence():
    failure = read_log(actions_job(sample("flake8")))
    assert str(failure.environment) == "linux, ubuntu-24.04, python 3.12"
    assert read_log(failure.evidence).environment == failure.environment


@pytest.mark.parametrize(
    ("heading", "folder"),
    [
        ("", "/home/runner/work/shop/shop/"),
        ("", "D:\\a\\shop\\shop\\"),
        ("", "/home/travis/build/acme/shop/"),
        ("", "/home/vsts/work/1/s/"),
        ("", "./"),
        ("Initialized empty Git repository in /builds/acme/team/shop/.git/", "/builds/acme/team/shop/"),
        ("Running on agent-1 in /data/jobs/shop", "/data/jobs/shop/"),
    ],
)
def test_paths_are_relative_to_the_repository(heading, folder):
    log = f"{heading}\n{folder}app/cart.py:1:1: F401 'os' imported but unused"
    assert read_log(log).signals[0].file == "app/cart.py"
