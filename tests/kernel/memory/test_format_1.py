"""Stores and exports of format 1 open whole. The first release's App and CLI wrote those in `format1`."""

import json
import shutil
from pathlib import Path

import pytest

from bot.kernel.memory import upkeep
from bot.kernel.memory.projections import gene_json
from bot.kernel.memory.store import FORMAT
from tests.kernel.memory.fixes import fix_of, learn, store_in

RELEASED = Path(__file__).parent / "format1"
ARGSPEC, REVOKED, BORROWED = "0182d48e37", "99210316e8", "38b1d2c1dc"


@pytest.fixture
def app(tmp_path):
    return shutil.copytree(RELEASED / "app", tmp_path / "app")


@pytest.mark.parametrize("writer", ["app", "cli"])
def test_every_gene_keeps_its_id_state_and_record_through_a_write(writer, tmp_path):
    folder = shutil.copytree(RELEASED / writer, tmp_path / writer)
    then, log = (
        json.loads((folder / "genes.json").read_text())["genes"],
        (folder / "events.jsonl").read_text(),
    )
    store = store_in(folder)
    assert upkeep.verify(store) == []

    learn(store, fix_of("old"))

    genes = store_in(folder).read().genes
    assert [gene_json(genes[gene["id"]]) | {"signals": gene["signals"]} for gene in then] == then
    assert (folder / "events.jsonl").read_text().startswith(log)
    assert json.loads((folder / "store.json").read_text()) == {"format": FORMAT}
    assert upkeep.verify(store) == []


def test_cases_rejections_revocations_and_spending_are_all_there(app):
    memory = store_in(app).read()
    assert [(case.subject, case.result, case.pull, case.genes) for case in memory.cases.values()] == [
        ("fix-settings", "merged", 4, (BORROWED,)),
        ("fix-signature", "rejected", 6, (ARGSPEC,)),
        ("fix-clock", "ready", 8, ()),
        ("fix-parameters", "ready", 10, (ARGSPEC,)),
    ]
    assert [rejection.pull for rejection in memory.rejections.values()] == [6]
    assert [revocation.gene for revocation in memory.revocations.values()] == [REVOKED]
    assert memory.genes[BORROWED].copied_from.repository == "acme/library"
    assert sum(day.tokens for day in memory.spending.values()) == 240


def test_an_old_gene_still_fixes_its_failure(app, evo, repository, tmp_path):
    project = repository("project", {"tool.py": "import inspect\n\nprint(inspect.getargspec(repr))\n"})
    (log := tmp_path / "red.log").write_text(
        'Traceback (most recent call last):\n  File "tool.py", line 3, in <module>\n'
        "AttributeError: module 'inspect' has no attribute 'getargspec'\n"
    )
    done = evo(project, "replay", "--log", log, "--store", app, "--gene", ARGSPEC)
    assert done.code == 0, done.err
    assert "inspect.getfullargspec(repr)" in (project.path / "tool.py").read_text()


@pytest.mark.parametrize("name", ["export.json", "export.jsonl"])
def test_an_export_is_imported(name, evo, tmp_path):
    done = evo(tmp_path, "import", RELEASED / name, "--store", tmp_path / "store", "--json")
    assert (len(json.loads(done.out)["imported"]), json.loads(done.out)["refused"]) == (2, [])
