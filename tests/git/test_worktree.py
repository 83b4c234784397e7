import pytest

from bot.git import ConflictError, GitError, WorkTree
from bot.kernel.change import EXECUTABLE, Change, FileChange

EDIT = Change(
    (
        FileChange("src/a.py", "old\r\n", "new\r\n"),
        FileChange("new/deep/run", None, "#!/bin/sh\n", EXECUTABLE),
        FileChange("lone/b", "b", None),
    )
)


@pytest.fixture
def tree(person):
    person.commit({"src/a.py": "old\r\n", "lone/b": "b", ".gitignore": ".env\nnode_modules/\n"})
    person.write({".env": "old secret", "notes": "old notes"})
    (person.path / "src/a.py").chmod(0o750)
    return WorkTree(person.path / "src")


def state(root):
    paths = (path for path in root.rglob("*") if ".git" not in path.parts or path.name == "index")
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def test_the_tree_is_the_tracked_and_unignored_files(person, tree):
    (person.path / "link").symlink_to("notes")
    person.write({"lone/b": None})
    assert tree.paths() == [".gitignore", "notes", "src/a.py"]
    assert tree.containing(["old"]) == ["notes", "src/a.py"]
    assert [tree.read(path) for path in (".env", "link", "../project/notes", ".git/HEAD")] == [None] * 4


def test_applying_keeps_bytes_and_modes(person, tree):
    tree.apply(EDIT)
    assert (person.path / "src/a.py").read_bytes() == b"new\r\n"
    assert (person.path / "src/a.py").stat().st_mode & 0o777 == 0o750
    assert (person.path / "new/deep/run").stat().st_mode & 0o100
    assert not (person.path / "lone").exists()
    assert tree.read("new/deep/run") == "#!/bin/sh\n"


@pytest.mark.parametrize("path", ["../out", ".git/hooks/x", "away/x", "dangling", ".env", "notes/x", "lone"])
def test_nothing_is_written_when_one_file_is_out_of_bounds(tmp_path, person, tree, path):
    (person.path / "away").symlink_to(tmp_path)
    (person.path / "dangling").symlink_to(tmp_path / "x")
    before = state(person.path)
    with pytest.raises(ConflictError):
        tree.apply(Change((*EDIT, FileChange(path, None, "x"))))
    assert state(person.path) == before
    assert [entry.name for entry in tmp_path.iterdir()] == ["project"]


def test_an_export_leaves_the_tree_and_the_index_alone(person, tree, monkeypatch):
    person.commit({"src/a.py": "newer"})
    person.write({"src/a.py": "staged", "node_modules/x": ""})
    person.git("add", "src")
    monkeypatch.setenv("GIT_INDEX_FILE", str(person.path / ".git/index"))
    before = state(person.path)
    with tree.export("HEAD~") as copy:
        assert (copy / "src/a.py").read_bytes() == b"old\r\n"
        assert (copy / "node_modules/x").exists()
    assert not copy.exists()
    assert state(person.path) == before


def test_outside_a_repository_says_so(tmp_path):
    with pytest.raises(GitError, match="is not in a git repository"):
        WorkTree(tmp_path)


def test_line_ends_that_git_converts_are_no_change(person):
    head = person.commit({".gitattributes": "* text eol=crlf\n", "run.bat": "a\n", "b": "b\n"})
    person.write({"run.bat": "a\r\n", "b": "c\n"})
    assert list(WorkTree(person.path).since(head)) == [FileChange("b", "b\n", "c\n")]
