import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bot.git import (
    Clone,
    GitError,
    Identity,
    LeaseLostError,
    RefusedError,
    UnavailableError,
    clone_path,
    evict,
    forget,
)
from bot.kernel.change import Change, FileChange


@pytest.fixture
def main(person, remote):
    sha = person.commit({"a": "1\n"})
    person.git("push", "origin", "main")
    return sha


def fix(clone, parent, text="2\n"):
    return clone.commit(
        parent, Change((FileChange("a", "1\n", text),)), "Fix", Identity("Evo", "e@example.com")
    )


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_an_empty_repository_has_no_branches(clone):
    assert clone.sync() == {}


def test_sync_follows_new_rewritten_and_deleted_branches(person, clone, main):
    person.git("push", "origin", "main:topic")
    assert clone.sync() == {"main": main, "topic": main}
    amended = person.commit({"a": "2"}, "Amended", "--amend")
    person.git("push", "origin", ":topic")
    person.git("push", "origin", "+main", "main:topic/one")
    assert clone.sync() == {"main": amended, "topic/one": amended}
    assert clone.read(amended, "a") == "2"


def test_a_transfer_may_take_longer_than_a_local_command(clone, main, monkeypatch):
    monkeypatch.setattr("bot.git.process.TIMEOUT_SECONDS", 0)
    assert clone.list_heads() == {"main": main}
    with pytest.raises(UnavailableError, match="took over 0 seconds"):
        clone.branches()


def test_pull_heads_and_bare_commits_are_fetched_or_reported_gone(person, clone, main):
    head = person.commit({"a": "2"})
    person.git("push", "origin", "HEAD:refs/pull/3/head")
    orphaned = person.commit({"a": "3"})
    person.git("push", "origin", "HEAD:gone")
    person.git("push", "origin", ":gone")
    assert (clone.fetch_pull(3), clone.fetch_pull(4)) == (head, None)
    assert clone.fetch_commit(orphaned)
    assert not clone.fetch_commit("1" * 40)
    assert not clone.fetch_commit("--upload-pack=true")


def test_a_push_creates_updates_and_deletes_only_what_it_expects(remote, clone, main):
    clone.sync()
    first, second = fix(clone, main), fix(clone, main, "3\n")
    clone.push("evo/x", first, None)
    for sha, expected in [(second, None), (second, main), (None, main)]:
        with pytest.raises(LeaseLostError):
            clone.push("evo/x", sha, expected)
    assert remote.git("rev-parse", "evo/x") == first
    clone.push("evo/x", second, first)
    assert clone.heads == clone.branches() == {"main": main, "evo/x": second}
    clone.push("evo/x", None, second)
    assert clone.heads == clone.sync() == {"main": main}


@pytest.mark.parametrize(
    ("said", "error"),
    [
        ("error: GH013: Repository rule violations found for refs/heads/evo/x.", RefusedError),
        ("refusing to allow a GitHub App to create or update workflow without permission", RefusedError),
        ("Unable to determine if workflow can be created or updated due to timeout", UnavailableError),
    ],
)
def test_a_refused_push_gives_the_remotes_reason(remote, clone, main, said, error):
    script(remote.path / "hooks/pre-receive", f"echo '{said}' >&2; exit 1")
    clone.sync()
    with pytest.raises(error, match=said.removeprefix("error: ")):
        clone.push("evo/x", fix(clone, main), None)


def test_a_branch_in_the_way_is_a_refusal_and_not_a_race(person, clone, main):
    person.git("push", "origin", "main:evo")
    clone.sync()
    with pytest.raises(RefusedError, match="refs/heads/evo' exists"):
        clone.push("evo/x", fix(clone, main), None)


@pytest.mark.parametrize(
    ("status", "error"), [(503, UnavailableError), (403, RefusedError), (404, RefusedError)]
)
def test_the_token_goes_in_a_header_and_nowhere_else(tmp_path, status, error):
    seen = []

    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["Authorization"])
            self.send_response(status)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"{seen[0]} s3cret".encode())

    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a/b.git"
        with Clone(tmp_path / "clone", url, "s3cret") as clone, pytest.raises(error) as raised:
            clone.sync()

    credentials = base64.b64encode(b"x-access-token:s3cret").decode()
    assert seen == [f"Basic {credentials}"]
    written = "".join(file.read_text() for file in tmp_path.rglob("*") if file.is_file()) + str(raised.value)
    assert "s3cret" not in written
    assert credentials not in written


def test_neither_a_repository_nor_the_machines_configuration_runs_anything(
    tmp_path, person, clone, monkeypatch
):
    mark, hook = tmp_path / "ran", tmp_path / "hooks/reference-transaction"
    script(hook, f"touch {mark}")
    drivers = f'[merge "x"]\ndriver={hook}\n[diff "x"]\ntextconv={hook}\n[filter "x"]\nsmudge={hook}\n'
    (tmp_path / "config").write_text(f"[core]\nhooksPath={hook.parent}\n{drivers}")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    base = person.commit({"a": "1\n", ".gitattributes": "* merge=x diff=x filter=x\n"})
    theirs = person.commit({"a": "theirs\n"})
    person.git("push", "origin", "main")

    clone.sync()
    ours = fix(clone, base)
    assert clone.merge(ours, theirs)[1] == ["a"]
    assert clone.tree(theirs).containing(["theirs"]) == clone.change(base, theirs).paths == ["a"]
    assert clone.git.run("config", "merge.x.driver", ok=(1,)) == b""
    assert not mark.exists()


@pytest.mark.parametrize("damage", ["lock", "head", "objects", "emptied"])
def test_a_clone_mends_what_a_kill_left_behind(person, clone, main, damage):
    clone.sync()
    path = clone.git.directory
    if damage == "lock":
        (path / "refs/heads/main.lock").touch()
    elif damage == "head":
        (path / "HEAD").write_text("")
    for file in path.glob("objects/pack/*") if damage in ("objects", "emptied") else ():
        file.unlink()
        if damage == "emptied":
            file.touch()
    later = person.commit({"b": ""})
    person.git("push", "origin", "main")

    assert clone.sync() == {"main": later}
    assert clone.read(main, "a") == "1\n"


def test_a_clone_found_damaged_is_fetched_again_by_its_next_user(remote, clone, main):
    clone.sync()
    sha = fix(clone, main)
    blob = clone.objects.find(clone.tree(sha).sha, "a").sha
    (clone.git.directory / "objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(GitError, match="damaged"), clone:
        clone.read(sha, "a")

    with Clone(clone.git.directory, remote.path.as_uri()) as again:
        assert (again.lookup(sha), again.sync()) == (None, {"main": main})


def test_eviction_takes_the_least_recently_used_and_spares_those_in_use(tmp_path, remote, main):
    home = tmp_path / "home"
    paths = [clone_path(home, 1, number) for number in (1, 2, 3)]
    clones = [Clone(path, remote.path.as_uri()) for path in paths]
    for clone in clones:
        clone.sync()
    for clone in clones[1:]:
        clone.close()
    total = sum(file.lstat().st_size for path in paths for file in path.rglob("*"))

    assert evict(home, total) == []
    assert evict(home, total - 1) == [paths[1]]
    assert evict(home, 0) == [paths[2]]
    clones[0].close()
    forget(home, 1)
    assert list((home / "repositories").iterdir()) == []
