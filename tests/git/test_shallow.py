import random
import subprocess

import pytest

from bot.git import BranchBackend, Clone, GitError, Identity, ShallowClone, shallow
from bot.kernel.change import Change, FileChange
from bot.kernel.memory.log import LOG


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    monkeypatch.setattr(shallow, "DEPTH", 4)


@pytest.fixture
def lean(tmp_path, remote):
    with ShallowClone(tmp_path / "lean", remote.path.as_uri()) as clone:
        yield clone


def grow(remote, parents, **branches):
    """Commit n has the parents `parents[n]`. Returns each one's sha."""
    stream = ""
    for n, above in enumerate(parents):
        links = "".join(f"{'merge' if i else 'from'} :{parent + 1}\n" for i, parent in enumerate(above))
        stream += (
            f"reset refs/x\ncommit refs/x\nmark :{n + 1}\ncommitter A <a@example.com> {10**9 + n} +0000\n"
        )
        stream += f"data 0\n{links}M 644 inline f{n}\ndata 1\nx\n\nget-mark :{n + 1}\n"
    stream += "".join(f"reset refs/heads/{name}\nfrom :{n + 1}\n\n" for name, n in branches.items())
    command = ["git", "-C", remote.path, "fast-import", "--quiet", "--force"]
    return subprocess.run(command, input=stream, text=True, capture_output=True, check=True).stdout.split()


def line(length):
    return [[n - 1] if n else [] for n in range(length)]


def held(clone):
    return set(clone.git.run("rev-list", "--all").decode().split())


def test_a_long_history_and_other_branches_stay_behind(remote, lean):
    shas = grow(remote, [*line(200), [197], [20]], main=199, topic=200, old=201)
    assert lean.sync() == {"main": shas[199], "topic": shas[200], "old": shas[201]}
    assert held(lean) == set(shas[196:200])
    assert lean.merge_base(shas[200], shas[199]) == shas[197]
    assert held(lean) <= set(shas[190:201])
    assert (lean.read(shas[201], "f20"), lean.lookup("1" * 40)) == ("x", None)


def test_a_short_history_is_fetched_whole(remote, lean):
    assert lean.sync() == {}
    shas = grow(remote, [*line(2), [1]], main=1, topic=2)
    lean.sync()
    assert held(lean) == set(shas)


def test_the_merge_of_an_old_branch_brings_no_history(remote, lean):
    grow(remote, line(200), main=199)
    lean.sync()
    shas = grow(remote, [*line(200), [100], [199, 200]], main=201)
    assert lean.show(lean.sync()["main"]).parents == (shas[199], shas[200])
    assert len(held(lean)) < 12


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.full) for seed in (2, 3, 4))])
def test_it_answers_as_a_whole_clone_does(tmp_path, remote, lean, seed):
    dice, parents = random.Random(seed), [[]]
    for n in range(1, 80):
        first, other = max(0, n - dice.choice([1, 1, 1, 2, 9])), dice.randrange(n)
        parents.append([first, other] if other != first and dice.random() < 0.15 else [first])
    shas = grow(remote, parents, main=79, **{f"b{n}": n for n in range(79)})
    with Clone(tmp_path / "whole", remote.path.as_uri()) as whole:
        assert lean.sync() == whole.sync()
        for _ in range(4):
            one, other = dice.sample(shas, 2)
            for ask in dice.sample(QUESTIONS, len(QUESTIONS)):
                assert ask(lean, one, other) == ask(whole, one, other)


QUESTIONS = [
    lambda clone, one, other: clone.is_ancestor(one, other),
    lambda clone, one, other: clone.merge_base(one, other),
    lambda clone, one, other: clone.merge(one, other),
    lambda clone, one, other: {commit.sha for commit in clone.log(one, since=other)},
    lambda clone, one, other: clone.log(one, first_parent=True, limit=10),
]


def test_a_fix_and_the_store_are_pushed_from_it(tmp_path, remote, lean):
    shas = grow(remote, line(20), main=19)
    with Clone(tmp_path / "whole", remote.path.as_uri()) as whole:
        for text in (b"1", b"2", b"3"):
            whole.sync()
            (theirs := BranchBackend(whole)).snapshot()
            assert theirs.commit({LOG: text}, "Write")
    lean.sync()
    store = BranchBackend(lean)
    assert store.snapshot().read(LOG) == b"3"
    assert store.commit({LOG: b"4"}, "Write")
    assert (store.snapshot().read(LOG), remote.git("rev-list", "--count", "evolution")) == (b"4", "4")
    fix = lean.commit(
        shas[19], Change((FileChange("f1", "x", "y"),)), "Fix", Identity("Evo", "e@example.com")
    )
    lean.push("evo/x", fix, None)
    assert remote.git("rev-list", "--count", "evo/x") == "21"


def test_a_deleted_branch_makes_room_for_one_below_its_name(remote, lean):
    shas = grow(remote, [*line(20), [19], [19]], main=19, topic=20)
    lean.show(lean.sync()["topic"])
    remote.git("update-ref", "-d", "refs/heads/topic")
    remote.git("update-ref", "refs/heads/topic/one", shas[21])
    lean.show(lean.sync()["topic/one"])
    assert lean.branches() == {"topic/one": shas[21]}


def test_a_fetch_that_was_killed_before_it_noted_the_cut_is_mended_by_the_next_user(remote, lean):
    shas = grow(remote, line(20), main=19)
    lean.sync()
    (lean.git.directory / "shallow").unlink()
    with pytest.raises(GitError), lean:
        lean.log(shas[19])
    with ShallowClone(lean.git.directory, remote.path.as_uri()) as again:
        assert len(again.log(again.sync()["main"])) == 20
