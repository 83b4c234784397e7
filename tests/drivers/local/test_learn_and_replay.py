"""`evo learn`, `evo replay` and the commands that show a store."""

import json

import pytest

from tests.kernel.memory.fixes import log_of, source

PASSES_ONCE_FIXED = "grep -q renamed app.py"


def genes(evo, store):
    return json.loads(evo(store.parent, "genes", "--json", "--store", store).out)


def files(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts
    }


def test_a_learned_fix_is_replayed_in_another_repository(evo, store, broken, log):
    assert evo(broken, "replay", "--log", log, "--store", store).code == 0
    assert (broken.path / "app.py").read_text() == source("renamed")
    assert [(gene["state"], gene["successes"]) for gene in genes(evo, store)] == [("candidate", 0)]


def test_a_dry_run_prints_a_diff_and_changes_nothing(evo, store, broken, log):
    before = files(store) | files(broken.path)
    done = evo(broken, "replay", "--log", log, "--store", store, "--dry-run", "--check", "false")
    assert (done.code, "+lib.renamed(1)" in done.out) == (0, True)
    assert files(store) | files(broken.path) == before


def test_passing_checks_in_three_repositories_promote_the_gene(evo, store, repository, log):
    for name in "abc":
        target = repository(name, {"app.py": source("old")})
        assert evo(target, "replay", "--log", log, "--store", store, "--check", PASSES_ONCE_FIXED).code == 0
    assert [(gene["state"], gene["successes"]) for gene in genes(evo, store)] == [("promoted", 3)]


def test_a_failing_check_restores_the_tree_and_twice_revokes_the_gene(evo, store, broken, log):
    for _ in range(2):
        assert evo(broken, "replay", "--log", log, "--store", store, "--check", f"cat {log}; false").code == 1
        assert broken.git("status", "--porcelain") == ""
    assert [(gene["state"], gene["failures"]) for gene in genes(evo, store)] == [("revoked", 2)]
    assert "revoked" in evo(broken, "replay", "--log", log, "--store", store).err


def test_a_check_that_is_red_for_another_reason_does_not_count(evo, store, broken, log, tmp_path):
    (other := tmp_path / "other.log").write_text(log_of("unrelated", "other.py"))
    assert evo(broken, "replay", "--log", log, "--store", store, "--check", f"cat {other}; false").code == 1
    assert genes(evo, store)[0]["failures"] == 0


def test_two_known_causes_get_one_fix(evo, store, repository, tmp_path):
    (second := tmp_path / "second.log").write_text(log_of("gone", "job.py"))
    teacher = repository("second", {"job.py": source("gone")})
    teacher.commit({"job.py": source("back")})
    evo(teacher, "learn", "HEAD~1..HEAD", "--log", second, "--store", store)
    (both := tmp_path / "both.log").write_text(f"{log_of('old')}\n{log_of('gone', 'job.py')}")
    target = repository("both", {"app.py": source("old"), "job.py": source("gone")})
    result = json.loads(evo(target, "replay", "--log", both, "--store", store, "--json").out)
    assert (sorted(result["files"]), len(result["genes"])) == (["app.py", "job.py"], 2)


def test_a_printed_diff_needs_no_gene(evo, repository, tmp_path):
    target = repository("ugly", {"app.py": "x=1\n"})
    (log := tmp_path / "black.log").write_text(
        "--- app.py\t2026-01-01 00:00:00+00:00\n+++ app.py\t2026-01-01 00:00:01+00:00\n"
        "@@ -1 +1 @@\n-x=1\n+x = 1\nwould reformat app.py\n"
    )
    assert evo(target, "replay", "--log", log).code == 0
    assert (target.path / "app.py").read_text() == "x = 1\n"


def test_the_configuration_protects_paths_locally(evo, store, broken, log):
    broken.commit({".github/evo.yml": "\ufeffprotected_paths:\r\n  - app.py\r\n"})
    done = evo(broken, "replay", "--log", log, "--store", store)
    assert (done.code, "protected" in done.err, broken.git("status", "--porcelain")) == (1, True, "")


def test_a_fix_that_skips_a_test_is_not_learned(evo, repository, log, tmp_path):
    test = "import pytest\n\n\ndef test_it():\n    assert run()\n"
    teacher = repository("cheat", {"test_app.py": test})
    teacher.commit({"test_app.py": test.replace("def ", "@pytest.mark.skip\ndef ")})
    assert evo(teacher, "learn", "HEAD", "--log", log, "--store", tmp_path / "store").code == 1
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize(
    ("check", "code", "proofs"),
    [(PASSES_ONCE_FIXED, 0, ["verified"]), ("true", 0, ["vouched"]), ("false", 1, [])],
)
def test_a_check_verifies_a_fix_only_if_it_turns_from_red_to_green(evo, broken, log, check, code, proofs):
    broken.commit({"app.py": source("renamed")})
    assert evo(broken, "learn", "HEAD", "--log", log, "--check", check).code == code
    shown = [
        json.loads(evo(broken, "show", gene["id"][:6], "--json").out)
        for gene in json.loads(evo(broken, "genes", "--json").out)
    ]
    assert [capsule["proof"] for gene in shown for capsule in gene["capsules"]] == proofs
    assert broken.git("status", "--porcelain") == ""


def test_without_a_folder_the_store_is_the_evolution_branch(evo, broken, log):
    broken.commit({"app.py": source("renamed")})
    evo(broken, "learn", "HEAD", "--log", log)
    assert "events.jsonl" in broken.git("ls-tree", "--name-only", "evolution")
    assert "has no attribute 'old'" in evo(broken, "genes").out
    assert evo(broken, "store", "verify").code == 0


def test_verify_finds_a_stale_projection_and_rebuild_mends_it(evo, store, tmp_path):
    (store / "genes.json").write_text("{}")
    assert evo(tmp_path, "store", "verify", "--store", store).code == 1
    assert evo(tmp_path, "store", "rebuild", "--store", store).code == 0
    assert evo(tmp_path, "store", "verify", "--store", store).code == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("learn nowhere --log {log} --store {store}", "not a commit"),
        ("learn HEAD --log {log} --store {store}", "first commit"),
        ("learn HEAD --store {store}", "--log"),
        ("replay --log missing.log --store {store}", "missing.log"),
        ("replay --log {log} --store {log}", "is a file"),
        ("replay --log {log} --store {store} --gene nothing", "no gene"),
        ("replay --log {log} --colour", "--colour"),
        ("show nothing --store {store}", "no gene"),
        ("store verify --store missing", "no store"),
        ("store purge nothing --store {store}", "no gene, capsule or evidence"),
        ("repaly", "repaly"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(evo, store, broken, log, arguments, cause):
    before = files(store) | files(broken.path)
    done = evo(broken, *arguments.format(log=log, store=store).split())
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err
    assert files(store) | files(broken.path) == before


def test_a_person_teaches_a_revoked_fix_again(evo, store, broken, log):
    [old] = genes(evo, store)
    evo(broken, "revoke", old["id"], "--store", store)
    for _ in range(2):
        assert evo(store.parent / "teacher", "learn", "HEAD", "--log", log, "--store", store).code == 0
    assert {gene["id"] == old["id"]: gene["state"] for gene in genes(evo, store)} == {
        True: "revoked",
        False: "candidate",
    }
    assert evo(broken, "replay", "--log", log, "--store", store).code == 0
