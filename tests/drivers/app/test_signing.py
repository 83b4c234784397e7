from contextlib import closing

import pytest

from bot.drivers.app.signing import SigningClone
from bot.git import Identity, LeaseLostError
from bot.github import App
from bot.kernel.change import EXECUTABLE

pytestmark = pytest.mark.full

EVO = Identity("Evo", "evo@example.com")


@pytest.fixture
def shop(github):
    project = github.project({"old.txt": "old\n"})
    project.repo.protected["main"] = []
    return project


@pytest.fixture
def clone(github, shop, tmp_path):
    with closing(App(github.evo.app.id, github.evo.app.pem, github.hub.api_url)) as app:
        repo = app.repo(github.installation(shop).id, shop.repo.id)
        with SigningClone(tmp_path / "clone", repo) as clone:
            clone.sync()
            yield clone


def test_a_signed_commit_has_the_same_files_as_the_one_that_it_replaces(shop, clone):
    files = {"old.txt": None, "run": (EXECUTABLE, b"true\r\n"), "é/empty": ("100644", b"")}
    for added in (files, {"run": (EXECUTABLE, "é".encode())}):
        head = clone.heads.get("evo/x")
        sha = clone.write(head or shop.head("main"), added, "Fix", EVO)
        assert clone.push_fix("evo/x", sha, head, ["main"])
        assert clone.heads["evo/x"] in shop.repo.signed
        assert clone.show(clone.heads["evo/x"]).tree == clone.show(sha).tree
    with pytest.raises(LeaseLostError):
        clone.push_fix("evo/x", sha, None, ["main"])


def test_a_refusal_that_passes_does_not_cost_the_signature(github, shop, clone):
    github.hub.faults.once("POST .*/git/trees", 422)
    sha = clone.write(shop.head("main"), {"new.txt": ("100644", b"new\n")}, "Fix", EVO)
    assert clone.push_fix("evo/x", sha, None, ["main"])
    assert shop.head("evo/x") in shop.repo.signed


def test_a_fix_that_github_will_not_sign_is_pushed_as_it_is(github, shop, clone, monkeypatch):
    monkeypatch.setattr("bot.drivers.app.signing.PAUSES", [0])
    for _ in range(2):
        github.hub.faults.once("POST .*/git/trees", 422)
    sha = clone.write(shop.head("main"), {"old.txt": None}, "Fix", EVO)
    assert not clone.push_fix("evo/x", sha, None, ["main"])
    assert shop.head("evo/x") == sha
