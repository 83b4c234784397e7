from datetime import UTC, datetime

import pytest

from bot.git import ConflictError, GitError, Identity, Repository, TooLargeError
from bot.kernel.change import EXECUTABLE, REGULAR, Change, FileChange

BOT = Identity("evo[bot]", "bot@example.com")
ODD_NAMES = ["-rf", "with space.txt", 'quo"te', "naïve/файл.py", ":(glob)*", "a:b"]


@pytest.fixture
def repository(person):
    with Repository.find(person.path) as repository:
        yield repository


def test_a_change_between_commits_can_be_committed_again_byte_for_byte(person, repository):
    first = person.commit({"crlf": b"a\r\nb\r\n", "latin": b"caf\xe9\n", "gone": "x", "run": "", "stop": ""})
    (person.path / "run").chmod(0o755)
    second = person.commit(
        {"crlf": b"a\r\nc", "latin": b"th\xe9\n", "gone": None} | dict.fromkeys(ODD_NAMES, "")
    )

    again = repository.commit(first, repository.change(first, second), "Again", BOT)

    assert repository.show(again).tree == repository.show(second).tree
    assert repository.show(again).parents == (first,)
    assert person.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert person.git("status", "--short") == ""


def test_an_edit_keeps_a_file_executable(person, repository):
    person.write({"run": "old"})
    (person.path / "run").chmod(0o755)
    first = person.commit({})
    edited = repository.commit(first, Change((FileChange("run", "old", "new"),)), "Edit", BOT)
    assert person.git("ls-tree", edited).startswith(EXECUTABLE)
    plain = repository.commit(edited, Change((FileChange("run", "new", "new", REGULAR),)), "Mode", BOT)
    assert [file.mode for file in repository.change(first, edited)] == [None]
    assert [file.mode for file in repository.change(edited, plain)] == [REGULAR]


def test_links_submodules_and_binaries_show_in_a_change_but_links_not_in_a_tree(person, repository):
    first = person.commit({"text": "needle"})
    (person.path / "link").symlink_to("needle")
    person.commit({"image": b"needle\0"})
    person.git("update-index", "--add", "--cacheinfo", f"160000,{first},module")
    person.git("commit", "-m", "Add a submodule")

    for change in (repository.change(first, "HEAD"), repository.change("HEAD", first)):
        assert {file.path: file.mode for file in change} == {
            "image": None,
            "link": "120000",
            "module": "160000",
        }
    tree = repository.tree("HEAD")
    assert (tree.paths(), tree.read("link"), tree.read("module")) == (["image", "text"], None, None)
    assert tree.containing(["needle"]) == ["text"]


def test_search_is_literal_and_ignores_attributes(person, repository):
    person.commit(
        {"a:b": "--all a.c\n", "lock": "one\ntwo\n", "c": "abc two\n", ".gitattributes": "lock -diff"}
    )
    tree = repository.tree("main")
    assert tree.containing(["a.c"]) == tree.containing(["--all", "absent"]) == ["a:b"]
    assert tree.containing(["one\ntwo"]) == ["lock"]
    assert tree.containing([]) == tree.containing([""]) == []


@pytest.mark.parametrize(
    "file",
    [
        FileChange("a", "stale", "new"),
        FileChange("a", None, "new"),
        FileChange("a/b", None, "new"),
        FileChange("folder", None, "new"),
        FileChange("../out", None, "new"),
        FileChange(".git/config", None, "new"),
        FileChange("link", None, "a", "120000"),
    ],
)
def test_a_change_that_does_not_fit_is_not_committed(person, repository, file):
    head = person.commit({"a": "present", "folder/b": ""})
    with pytest.raises(ConflictError):
        repository.commit(head, Change((file,)), "No", BOT)


def test_commits_carry_their_author_time_and_trailers(person, repository):
    first = person.commit({"a": "1"}, "Note: not a trailer")
    when = datetime(2030, 1, 2, tzinfo=UTC)
    message = "Fix\n\ndone\nreset refs/heads/main\n\nEvo-Case: pr-1\nEvo-Gene: abc"
    sha = repository.commit(first, Change((FileChange("a", "1", "2"),)), message, BOT, when)

    newest, oldest = repository.log(sha)
    assert (newest.author, newest.time, newest.subject) == (BOT, when, "Fix")
    assert (newest.trailers, oldest.trailers) == ({"Evo-Case": "pr-1", "Evo-Gene": "abc"}, {})
    assert repository.log(sha, since="main") == [newest]
    assert repository.is_ancestor(first, sha)
    assert not repository.is_ancestor(sha, first)
    assert not repository.is_ancestor("f" * 40, sha)


@pytest.mark.parametrize(
    "revision", ["nope", "", "--all", "^HEAD", "HEAD\nHEAD", "HEAD:a", "HEAD~9", "0" * 40]
)
def test_a_bad_revision_is_named(person, repository, revision):
    person.commit({"a": ""})
    with pytest.raises(GitError, match="is not a commit of this repository"):
        repository.resolve(revision)


def test_a_span_is_a_commit_or_a_range(person, repository):
    first, second, third = (person.commit({"a": text}) for text in "123")
    person.git("tag", "-a", "v1", "-m", "Release", second)
    assert repository.span(" v1 ") == (first, second)
    assert repository.span("HEAD~2..") == (first, third)
    with pytest.raises(GitError, match="first commit"):
        repository.span(first)


def test_a_patch_is_read_as_a_change_without_touching_any_file(person, repository):
    head = person.commit({"a": "1\n"})
    change = Change((FileChange("a", "1\n", "2\n"), FileChange("run", None, "x\n", EXECUTABLE)))
    assert repository.patched(head, change.diff.encode()) == change
    with pytest.raises(ConflictError, match="does not apply"):
        repository.patched(head, change.reversed().diff.encode())
    assert person.git("status", "--short") == ""


def test_a_ref_that_moves_and_a_commit_that_arrives_are_seen_at_once(person, repository):
    first = person.commit({"a": "1\n"})
    assert repository.read("refs/heads/main", "a") == "1\n"
    second = person.commit({"a": "2\n"})
    assert repository.lookup("refs/heads/main") == second
    assert [repository.read(sha, "a") for sha in (first, second)] == ["1\n", "2\n"]


def test_outside_a_repository_says_so(tmp_path):
    with pytest.raises(GitError, match="is not in a git repository"):
        Repository.find(tmp_path)


def test_an_oversized_file_is_refused_by_name(person, repository):
    first, second = person.commit({}), person.commit({"big": "x" * 5_000_001, "small": "x"})
    with pytest.raises(TooLargeError, match="'big' is larger"):
        repository.change(first, second)
    assert repository.change(first, second, only=["small"]).paths == ["small"]
    assert repository.read(second, "big") is None
