import subprocess

import pytest

from bot.git import WorkTree
from bot.git.scratch import scratch
from bot.kernel.change import EXECUTABLE, Change, FileChange
from tests.git.test_worktree import state


@pytest.fixture
def tree(person):
    person.commit({"src/a.py": "old\r\n", "lone/b": "b", ".gitignore": ".env\nnode_modules/\n"})
    person.write({".env": "secret", "notes": "old notes", "node_modules/tool/run": "echo 1"})
    return WorkTree(person.path)


def changes(tree, command, first=()):
    with scratch(tree, Change(first)) as copy:
        subprocess.run(command, shell=True, cwd=copy.root, check=True)
        return list(copy.changes())


def test_a_command_changes_only_the_copy(person, tree):
    before = state(person.path)
    command = "printf 'new\\r\\n' >src/a.py; rm -r lone; mkdir made; echo 1 >made/c; chmod +x notes"
    assert changes(tree, f"{command}; :>.gitignore") == [
        FileChange(".gitignore", ".env\nnode_modules/\n", ""),
        FileChange("lone/b", "b", None),
        FileChange("made/c", None, "1\n"),
        FileChange("notes", "old notes", "old notes", EXECUTABLE),
        FileChange("src/a.py", "old\r\n", "new\r\n"),
    ]
    assert state(person.path) == before


def test_the_copy_has_the_earlier_rounds_the_index_and_the_installed_packages(tree):
    command = "sh node_modules/tool/run >>lone/b; git ls-files lone >>lone/b"
    assert changes(tree, command, (FileChange("lone/b", "b", "c"),)) == [
        FileChange("lone/b", "c", "c1\nlone/b\n")
    ]


def test_what_the_user_ignores_privately_is_no_change(person, tree):
    (person.path / ".git/info").mkdir(exist_ok=True)
    (person.path / ".git/info/exclude").write_text("*.cache\n")
    assert changes(tree, "touch tool.cache") == []
