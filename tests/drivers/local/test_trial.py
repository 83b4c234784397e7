import json
import signal
import subprocess
import sys

import pytest

from bot.drivers.local.trial import JOURNAL, exclusive
from bot.git import WorkTree
from bot.kernel.change import EXECUTABLE, Change, FileChange
from tests.git.test_worktree import state

TEXT = "one\r\ntwo\r\nthree\r\nfour\r\n"
EDIT = Change(
    (
        FileChange("a.py", TEXT, TEXT.replace("one", "ONE")),
        FileChange("new/deep/run", None, "#!/bin/sh\n", EXECUTABLE),
        FileChange("lone/b", "b", None),
    )
)


@pytest.fixture
def project(repository):
    made = repository("project", {"a.py": TEXT, "lone/b": "b"})
    (made.path / "lone/b").chmod(0o750)
    return made


def on_trial(project, meanwhile):
    said = []
    with exclusive(WorkTree(project.path), said.append) as trial:
        trial.apply(EDIT)
        meanwhile()
    return " ".join(said)


def test_a_change_that_is_not_kept_leaves_nothing(project):
    before = state(project.path)
    assert on_trial(project, lambda: None) == ""
    assert state(project.path) == before


@pytest.mark.parametrize(
    ("path", "saved", "left", "message"),
    [
        ("a.py", TEXT.replace("one", "ONE") + "mine", TEXT + "mine", "kept the rest"),
        ("a.py", TEXT + "mine", TEXT + "mine", "kept the rest"),
        ("a.py", TEXT.replace("one", "mine"), TEXT.replace("one", "mine"), "so it stays"),
        ("new/deep/run", "mine", "mine", "so it stays"),
        ("lone/b", "mine", "mine", "so it stays"),
        ("unrelated", "mine", "mine", ""),
    ],
)
def test_what_a_person_saves_meanwhile_stays(project, path, saved, left, message):
    assert message in on_trial(project, lambda: project.write({path: saved}))
    assert (project.path / path).read_bytes() == left.encode()


def test_a_file_that_a_person_deletes_meanwhile_stays_deleted(project):
    on_trial(project, (project.path / "a.py").unlink)
    assert not (project.path / "a.py").exists()


def test_an_edit_that_a_person_has_committed_is_theirs(project):
    assert "was staged" in on_trial(project, lambda: project.commit({}))
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_ended_run_is_taken_back_at_once_or_by_the_next(project, ending):
    before = state(project.path)
    code = f"""
import signal, time
from bot.drivers.local.trial import exclusive
from bot.git import WorkTree
from bot.kernel.change import Change, FileChange
signal.signal(signal.SIGINT, signal.default_int_handler)
with exclusive(WorkTree(), print) as trial:
    trial.apply({EDIT!r})
    print("applied", flush=True)
    time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=project.path, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"applied\n"
        process.send_signal(ending)
    assert (state(project.path) == before) is (ending != signal.SIGKILL)
    with exclusive(WorkTree(project.path), print):
        assert state(project.path) == before


def test_the_journal_of_an_earlier_version_is_taken_back(project):
    project.write({"a.py": "tried"})
    (project.path / ".git" / JOURNAL).write_text(json.dumps([["a.py", TEXT, "tried", None]]) + "\n")
    with exclusive(WorkTree(project.path), print):
        assert (project.path / "a.py").read_bytes() == TEXT.encode()
