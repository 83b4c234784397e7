import pytest

from bot.kernel.change import Change, FileChange
from bot.kernel.config import Config, load_config
from bot.kernel.gate import is_test, judge, unlearnable
from bot.kernel.memory.assets import Constraints

TOKEN = "ghp_" + "a1B2c3" * 6


def writing(*paths, text="x = 1\n", before=None, mode=None):
    return Change(tuple(FileChange(path, before, text, mode) for path in paths))


def rule(change, config="", workflows=True, **options):
    refusal = judge(change, load_config(config), workflows=workflows, **options)
    return refusal and refusal.rule


@pytest.mark.parametrize(
    "path", ["../x", "/etc/x", "a/../../x", ".git/config", "a/.GIT/x", "a\\b", "a\nb", ""]
)
def test_a_path_outside_the_work_tree_is_refused(path):
    assert rule(writing(path)) == unlearnable(writing(path)).rule == "unsafe-path"


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (writing("link", mode="120000"), "symbolic link"),
        (writing("lib", mode="160000"), "submodule"),
        (writing(".gitmodules"), "submodules"),
        (writing("logo.png", text="\0PNG"), "binary"),
        (writing("logo.png", text=None, before="\0PNG"), "binary"),
    ],
)
def test_only_text_files_may_change(change, kind):
    assert kind in judge(change, Config(), workflows=True).reason
    assert kind in unlearnable(change).reason


@pytest.mark.parametrize(
    "path",
    [
        ".github/evo.yml",
        ".GitHub/Evo.YAML",
        "CODEOWNERS",
        "docs/codeowners.",
        ".github/workflows/evo-fixer.yml",
    ],
)
def test_evos_configuration_and_code_owners_cannot_be_unprotected(path):
    assert rule(writing(path), "protected_paths: ['!*']\nallow_workflow_edits: true") == "protected-path"
    assert unlearnable(writing(path))


@pytest.mark.parametrize(
    ("path", "protected"),
    [
        ("db/Migrations/0001.py", True),
        ("deploy/key.PEM", True),
        ("infra/main.tf", True),
        ("infra/README.md", False),
        ("src/infra/main.tf", False),
    ],
)
def test_protected_paths_are_gitignore_patterns_in_any_case(path, protected):
    config = "protected_paths: [migrations/, '*.pem', /Infra/*, '!/infra/README.md']"
    assert rule(writing(path), config) == ("protected-path" if protected else None)
    assert rule(writing(path, text=None, before="x\n"), config) == rule(writing(path), config)


def test_a_workflow_edit_is_refused_last_and_says_what_is_missing():
    edit = writing(".github/workflows/ci.yml", text="name: CI\n")
    assert rule(edit) is None
    assert "allow_workflow_edits is off" in judge(edit, Config(), workflows=False).reason
    assert "permission" in judge(edit, Config(allow_workflow_edits=True), workflows=False).reason
    assert (
        rule(writing(".github/workflows/ci.yml", text="run: x || true\n", before="run: x\n"), workflows=False)
        == "check-definition"
    )


def test_the_blast_radius_counts_files_and_lines_but_not_a_lock_files_lines():
    limits = "limits: {files: 2, lines: 10}"
    assert rule(writing("a", "b", text="x\n" * 5), limits) is None
    assert (
        rule(writing("a", "b", "c"), limits) == rule(writing("a", text="x\n" * 11), limits) == "blast-radius"
    )
    assert rule(writing("web/package-lock.json", "uv.lock", text="x\n" * 500), limits) is None


@pytest.mark.parametrize(
    "constraints", [{"files": 1}, {"lines": 1}, {"forbidden_paths": ("b",)}, {"forbidden_paths": ("!",)}]
)
def test_a_gene_keeps_to_its_own_constraints(constraints):
    assert rule(writing("a", "b"), constraints=Constraints(**constraints)) == "constraint"


def test_a_secret_is_refused_without_being_repeated():
    for change in (writing("a.py", text=f"token = '{TOKEN}'\n"), writing(f"{TOKEN}.txt")):
        refusal = judge(change, Config(), workflows=True)
        assert refusal.rule == "secret"
        assert TOKEN not in repr(refusal)
    assert rule(writing("a.py", text="x = 'correct horse'\n"), secrets=["correct horse"]) == "secret"


def test_a_secret_may_be_removed_but_that_patch_is_not_kept():
    removal = writing("a.py", before=f"token = '{TOKEN}'\n")
    assert rule(removal) is None
    assert unlearnable(removal).rule == "secret"


def test_tests_are_known_by_their_paths():
    assert all(
        map(is_test, ["tests/data.json", "a/test_b.py", "a.spec.ts", "a_test.go", "src/CartTest.java"])
    )
    assert not any(map(is_test, ["src/latest.py", "contest/a.py", "src/inspect.js", "src/testimony.py"]))


@pytest.mark.parametrize(
    "typed",
    [
        "./db/migrations/",
        "./db",
        "db\\migrations\\",
        ".\\db\\*",
        "db//migrations",
        "db/./migrations/.",
        "db/*",
        ".",
    ],
)
def test_a_protected_path_is_read_as_it_was_meant(typed):
    assert rule(writing("db/migrations/old/1.py"), f"protected_paths: ['{typed}']") == "protected-path"


def test_a_redaction_mark_is_never_written():
    assert rule(writing("a.py", text="password = '[redacted]'\n", before="password = 'x'\n")) == "secret"
