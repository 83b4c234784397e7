"""What `evo learn` keeps of a commit."""

import json

import pytest

from bot.kernel.learning import LONGEST_LOCK_DIFF

RED = {"limits.py": "SIZE = 0\n", "users.py": "ADMINS = ['root']\n"}
GREEN = {"limits.py": "SIZE = 5\n", "users.py": "ADMINS = ['root', 'guest']\n", "feature.py": "X = 1\n"}


@pytest.fixture
def teach(evo, repository, tmp_path):
    """Learns a commit, and replays it on its parent."""

    def run(red, green, log, *options):
        (tmp_path / "red.log").write_text(log)
        project, common = (
            repository("shop", red),
            ("--log", tmp_path / "red.log", "--store", tmp_path / "kept"),
        )
        project.commit(green)
        gene = json.loads(evo(project, "learn", "HEAD", "--json", *common, *options).out)
        project.git("checkout", "-q", "HEAD~")
        return gene, evo(project, "replay", *common), project.git("status", "--porcelain").split()

    return run


def test_a_commit_whose_fix_the_log_does_not_show_is_advice(teach):
    gene, replayed, status = teach(RED, GREEN, "test_it.py:3: in test_it\nE   assert 0 == 5\n")
    assert (gene["advice"], replayed.code, status) == (True, 1, [])
    assert "only advice" in replayed.err


def test_the_check_finds_the_fix_and_the_rest_is_not_stored(teach, tmp_path):
    log = "test_it.py:3: in test_it\nE   assert 0 == 5\n"
    gene, _, status = teach(RED, GREEN, log, "--check", "grep -q 5 limits.py")
    assert (gene["advice"], status) == (False, ["M", "limits.py"])
    assert not any(b"guest" in path.read_bytes() for path in (tmp_path / "kept").rglob("*") if path.is_file())


def test_a_bump_is_learned_without_its_long_lock_file(teach):
    red, green = (
        {
            "package.json": f'{{"dependencies": {{"pad": "^{major}.0.0"}}}}\n',
            "yarn.lock": "".join(f"p{n}@{major}\n" for n in range(LONGEST_LOCK_DIFF)),
        }
        for major in (1, 2)
    )
    assert teach(red, green, "Error: Cannot find module 'pad'\n")[2] == ["M", "package.json"]


def test_one_example_teaches_a_tool_that_evo_has_never_seen(evo, repository, tmp_path):
    log, store = tmp_path / "red.log", tmp_path / "kept"
    complaint = "{}:{}: error: house style writes '{}' as '{}'\n"
    teacher = repository("teacher", {"a.txt": "the colour red\n"})
    teacher.commit({"a.txt": "the color red\n"})
    log.write_text(complaint.format("a.txt", 1, "colour", "color"))
    evo(teacher, "learn", "HEAD", "--log", log, "--store", store)

    target = repository("target", {"guide.md": "grey\ngrey skies\nthe centre\n"})
    log.write_text(
        complaint.format("guide.md", 2, "grey", "gray") + complaint.format("guide.md", 3, "centre", "center")
    )
    assert evo(target, "replay", "--log", log, "--store", store).code == 0
    assert (target.path / "guide.md").read_text() == "grey\ngray skies\nthe center\n"


def test_advice_is_replayed_once_a_check_has_found_its_fix_beside_a_link(evo, repository, tmp_path):
    (log := tmp_path / "red.log").write_text("test_it.py:3: in test_it\nE   assert 0 == 5\n")
    project, common = repository("shop", RED), ("--log", log, "--store", tmp_path / "kept")
    project.commit(GREEN)
    assert "only advice" in evo(project, "learn", "HEAD", *common).out
    (project.path / "a-link").symlink_to("users.py")
    project.git("add", "a-link")
    project.git("commit", "-q", "--amend", "--no-edit")
    assert evo(project, "learn", "HEAD", *common, "--check", "grep -q 5 limits.py").code == 0
    project.git("checkout", "-q", "HEAD~")
    assert evo(project, "replay", *common).code == 0
    assert project.git("status", "--porcelain").split() == ["M", "limits.py"]
