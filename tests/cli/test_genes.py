"""Written and built-in genes, through the commands."""

import json
import shlex
import sys

import pytest

from tests.kernel.memory.fixes import log_of, source

PATH = ".github/evo/genes/move.yml"
GENE = """\
summary: Call lib.renamed
rules:
  - rename:
      lib.old: lib.renamed
examples:
  - log: "AttributeError: module 'lib' has no attribute 'old'"
    before: |
      from lib import old
      old()
    after: |
      from lib import renamed
      renamed()
"""
CHECK = shlex.join([sys.executable, "-S", "app.py"])
MAPPING = {"app.py": "from collections import Mapping\n\nprint(Mapping)\n"}


def app(repository):
    return (repository.path / "app.py").read_text()


def test_a_written_gene_fixes_a_failure_and_is_credited(evo, repository):
    shop = repository("shop", {"app.py": source("old"), "lib.py": "renamed = print\n", PATH: GENE})
    done = evo(shop, "replay", "--check", CHECK, "--json")
    assert (json.loads(done.out)["source"], app(shop)) == ("written", source("renamed"))
    [gene] = json.loads(evo(shop, "genes", "--json").out)
    assert (gene["id"], gene["summary"], gene["successes"]) == ("written.move", "Call lib.renamed", 1)
    assert evo(shop, "show", "written.move", "--yaml").out == GENE
    assert "no gene to export" in evo(shop, "export", "-").err


def test_an_invalid_gene_is_reported_and_the_others_still_work(evo, broken, log):
    broken.write({PATH: GENE, ".github/evo/genes/bad.yml": "summary: a\nrule: []\n"})
    fault = ".github/evo/genes/bad.yml, line 2: unknown key 'rule'; did you mean 'rules'?"
    tested, replayed = evo(broken, "genes", "test"), evo(broken, "replay", "--log", log)
    assert (tested.code, tested.err) == (2, f"{fault}\n")
    assert tested.out == f"{PATH} is valid, and its example passes.\n"
    assert (replayed.code, app(broken)) == (0, source("renamed"))
    assert fault in replayed.err


def test_a_gene_whose_example_fails_is_not_used(evo, broken, log):
    broken.write({PATH: GENE.replace("      renamed()", "      other()")})
    tested = evo(broken, "genes", "test", PATH)
    assert tested.code == 1
    assert f"{PATH}, line 6: example 1 fails" in tested.err
    assert "-other()\n+renamed()" in tested.err
    assert "example 1 fails" in evo(broken, "replay", "--log", log).err
    assert app(broken) == source("old")


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({PATH: GENE + "limits:\n  forbidden_paths: [app.py]\n"}, "app.py is off limits to this gene"),
        ({PATH: GENE, ".github/evo.yml": "protected_paths: [app.py]"}, "protected by protected_paths"),
    ],
)
def test_a_written_gene_passes_the_gate(evo, broken, log, files, reason):
    broken.write(files)
    assert reason in evo(broken, "replay", "--log", log).err
    assert app(broken) == source("old")


def test_an_edit_that_is_too_large_is_made_where_the_log_points(evo, broken, log):
    broken.write({PATH: GENE, ".github/evo.yml": "limits: {files: 1}", "other.py": source("old")})
    assert json.loads(evo(broken, "replay", "--log", log, "--json").out)["files"] == ["app.py"]


def test_a_gene_can_name_a_fixer_for_a_line_that_only_it_knows(evo, repository):
    files = {
        "check.sh": "grep -q new table.txt || { echo 'tables: table.txt is stale'; exit 1; }\n",
        "table.txt": "old\n",
        ".github/evo.yml": "fixers:\n  regenerate: echo new > table.txt\n",
        PATH: "summary: Regenerate the table\nsignals: [is stale]\ntool: regenerate\n",
    }
    done = json.loads(evo(repository("shop", files), "replay", "--check", "sh check.sh", "--json").out)
    assert (done["verified"], done["genes"], done["files"]) == (True, ["written.move"], ["table.txt"])


def test_a_built_in_gene_is_listed_once_it_has_an_outcome(evo, repository, tmp_path):
    shop, name = repository("shop", MAPPING), "builtin.python.collections-abc"
    assert json.loads(evo(shop, "genes", "--json").out) == []
    assert {name, "builtin.tool.black"} < set(evo(tmp_path, "genes", "--builtin").out.split())
    assert evo(shop, "replay", "--check", CHECK).code == 0
    assert app(shop) == "from collections.abc import Mapping\n\nprint(Mapping)\n"
    assert [(gene["id"], gene["successes"]) for gene in json.loads(evo(shop, "genes", "--json").out)] == [
        (name, 1)
    ]


@pytest.mark.parametrize("switch", ["variable", "setting", "revoke"])
def test_built_in_genes_can_be_turned_off(evo, repository, monkeypatch, tmp_path, switch):
    shop = repository("shop", MAPPING | {".github/evo.yml": f"builtin_genes: {switch != 'setting'}"})
    monkeypatch.setenv("EVO_BUILTIN_GENES", "false" if switch == "variable" else "")
    if switch == "revoke":
        assert evo(shop, "revoke", "builtin.python.collections-abc").code == 0
    (log := tmp_path / "log").write_text("ImportError: cannot import name 'Mapping' from 'collections'\n")
    done = json.loads(evo(shop, "replay", "--log", log, "--dry-run", "--json").out)
    assert done["source"] != "builtin"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("app.py", source("old"), source("renamed")),
        ("app.py", source("old"), "import lib\n\nlib.renamed(value=1).old\n"),
        ("old.txt", "a\nlib.old (1.*)\nb\n", "a\nlib.new \\2\nb\n"),
    ],
)
def test_a_learned_gene_written_out_makes_the_same_fix(evo, repository, tmp_path, path, before, after):
    (log := tmp_path / "red.log").write_text(log_of("old", path))
    teacher, pupil = repository("teacher", {path: before}), repository("pupil", {path: before})
    teacher.commit({path: after})
    gene = json.loads(evo(teacher, "learn", "HEAD", "--log", log, "--json").out)
    pupil.write({PATH: evo(teacher, "show", gene["id"], "--yaml").out})
    assert evo(pupil, "genes", "test").code == 0
    assert evo(pupil, "replay", "--log", log).code == 0
    assert (pupil.path / path).read_text() == after


def test_forgetting_a_capsule_keeps_the_other_lessons(evo, repository, store, broken, log):
    misled = repository("misled", {"app.py": source("old")})
    misled.commit({"app.py": source("wrong")})
    gene = json.loads(evo(misled, "learn", "HEAD", "--log", log, "--store", store, "--json").out)
    good, bad = gene["capsules"]
    assert "keeps 1 more" in evo(broken, "forget", bad[:6], "--store", store).out
    assert "wrong" not in evo(broken, "show", gene["id"], "--store", store).out
    assert evo(broken, "replay", "--log", log, "--store", store).code == 0
    assert app(broken) == source("renamed")

    assert evo(broken, "forget", bad, "--store", store).code == 2
    assert "it is gone" in evo(broken, "forget", good, "--store", store).out
    assert json.loads(evo(broken, "genes", "--store", store, "--json").out) == []
    assert evo(broken, "store", "verify", "--store", store).code == 0
