import subprocess
import sys

import pytest

from bot.git import BranchBackend, Clone, RefusedError, Repository

pytestmark = pytest.mark.full

WRITER = """
import sys
from pathlib import Path
from bot.git import BranchBackend, Clone, Repository
name, place, url = sys.argv[1:]
shelf = BranchBackend(Clone(Path(place), url) if url else Repository.find(Path(place)))
print(flush=True)
sys.stdin.read()
for number in range(4):
    line = f"{name}{number}\\n".encode()
    while not shelf.commit({"events.jsonl": (shelf.snapshot().read("events.jsonl") or b"") + line}, "Add"):
        pass
"""


def write(backend, files, **options):
    backend.snapshot()
    assert backend.commit(files, "Record", **options)


@pytest.mark.parametrize("where", ["one repository", "one clone", "separate clones"])
def test_concurrent_writers_lose_nothing(tmp_path, person, remote, where):
    local = where == "one repository"
    places = {n: person.path if local else tmp_path / ("x" if where == "one clone" else n) for n in "abc"}
    commands = (
        [sys.executable, "-c", WRITER, n, places[n], "" if local else str(remote.path)] for n in places
    )
    writers = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for command in commands
    ]
    for writer in writers:
        with writer.stdout:
            writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()

    assert [writer.wait() for writer in writers] == [0, 0, 0]
    lines = (person if local else remote).git("show", "evolution:events.jsonl").split()
    assert sorted(lines) == [f"{name}{number}" for name in "abc" for number in range(4)]


def test_the_loser_of_a_race_is_told_and_then_sees_the_winners_files(tmp_path, remote, clone):
    loser = BranchBackend(clone)
    assert loser.snapshot().paths() == ()
    with Clone(tmp_path / "other", remote.path.as_uri()) as other:
        write(BranchBackend(other), {"events.jsonl": b"won"})
    assert not loser.commit({"events.jsonl": b"lost"}, "Record")
    assert loser.snapshot().read("events.jsonl") == b"won"


def test_the_branch_is_an_orphan_that_starts_no_ci_and_can_start_afresh(person):
    person.commit({"code": ""})
    backend = BranchBackend(Repository.find(person.path))
    write(backend, {"events.jsonl": b"1", "evidence/ab/c": b"secret"})
    write(backend, {"events.jsonl": b"2"})
    assert backend.snapshot().paths() == ["events.jsonl", "evidence/ab/c"]
    assert person.git("log", "--format=%b", "evolution").split("\n\n") == ["[skip ci]"] * 2

    write(backend, {"events.jsonl": b"3"}, afresh=True)
    assert backend.snapshot().paths() == ["events.jsonl"]
    assert person.git("rev-list", "--count", "evolution") == "1"
    assert person.git("status", "--short") == ""


def test_a_local_store_continues_from_the_fetched_one(person, clone):
    theirs, ours = BranchBackend(clone), BranchBackend(Repository.find(person.path))
    write(theirs, {"events.jsonl": b"1"})
    person.git("fetch")
    assert ours.snapshot().read("events.jsonl") == b"1"
    write(ours, {"events.jsonl": b"2"})
    person.git("push", "origin", "evolution")
    clone.sync()
    write(theirs, {"events.jsonl": b"3"})
    person.git("fetch")
    assert ours.snapshot().read("events.jsonl") == b"3"


@pytest.mark.parametrize(
    ("branch", "reason"), [("evolution", "not an Evo store"), ("evolution/x", "beside evolution/x")]
)
def test_someone_elses_branch_is_left_alone(person, remote, clone, branch, reason):
    sha = person.commit({"code": ""})
    person.git("branch", branch)
    person.git("push", "origin", branch)
    clone.sync()
    for repository in (clone, Repository.find(person.path)):
        with pytest.raises(RefusedError, match=reason):
            write(BranchBackend(repository), {"events.jsonl": b""})
    assert person.git("rev-parse", branch) == remote.git("rev-parse", branch) == sha


def test_a_checked_out_store_is_not_moved_under_its_user(person):
    backend = BranchBackend(Repository.find(person.path))
    write(backend, {"events.jsonl": b"1"})
    person.git("switch", "evolution")
    with pytest.raises(RefusedError, match="checked out"):
        write(backend, {"events.jsonl": b"2"})
