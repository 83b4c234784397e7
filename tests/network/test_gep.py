"""Genes as GEP assets, and GEP assets as advice."""

import hashlib
import json
import shutil
import subprocess

import jsonschema
import pytest

from bot.agent import Task
from bot.drivers.model_context import UNTRUSTED, build_task
from bot.kernel import learning
from bot.kernel.config import Config
from bot.kernel.memory.assets import Outcome
from bot.kernel.signals import read_log
from tests.drivers.local.test_learn_and_replay import files, genes
from tests.kernel.memory.fixes import clock, fix_of, learn, log_of, source, store_in

SDK = "@evomap/gep-sdk@1.13.0"
SCHEMAS = {"Gene": "gene", "Capsule": "capsule", "EvolutionEvent": "evolution-event"}


def foreign(**changes):
    asset = {
        "type": "Gene",
        "schema_version": "1.6.0",
        "id": "gene_missing_attribute",
        "category": "repair",
        "signals_match": ["AttributeError", "has no attribute"],
        "strategy": ["Read the changelog of the library.", "Call the new name."],
        "constraints": {"max_files": 3, "forbidden_paths": [".git"]},
        "validation": ["touch validation-was-run"],
        **changes,
    }
    canonical = json.dumps(asset, sort_keys=True, separators=(",", ":"))
    return asset | {"asset_id": f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"}


@pytest.fixture
def imports(evo, here, tmp_path):
    def run(text):
        (tmp_path / "given").write_bytes(text.encode())
        return evo(tmp_path, "import", "given", "--store", here)

    return run


@pytest.fixture
def exported(evo, there, tmp_path):
    """Of a verified gene with a later failure, a vouched one, and advice with no signal."""
    store = store_in(there)
    [first] = store.read().genes
    store.write(
        "Fail", lambda draft: learning.credit(draft, first, Outcome(case="b", at=clock(), result="failure"))
    )
    learn(store, fix_of("größe", "size_\U0001d530", proof="vouched", strategy="Rename\u2028it"))
    learn(store, fix_of("idea", "plan", proof="unproven", failure=read_log("")))
    assert evo(tmp_path, "export", "genes.jsonl", "--format", "gep", "--store", there).code == 0
    return tmp_path / "genes.jsonl"


def shown_to_the_model(here):
    task = build_task(Task("Fix it"), store_in(here).read(), Config(), clock(), [read_log(log_of("old"))])
    return task.near_misses


def test_an_export_has_one_asset_a_line(exported):
    assets = [json.loads(line) for line in exported.read_text().splitlines()]
    assert [asset["type"] for asset in assets[:4]] == ["Gene", "Capsule", "EvolutionEvent", "EvolutionEvent"]
    assert [asset["outcome"]["status"] for asset in assets[1:4]] == ["success", "success", "failed"]
    assert assets[1]["gene"] == assets[0]["id"] == assets[2]["genes_used"][0]
    assert assets[0]["validation"] == ["# Run the checks that failed: test"]


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_the_sdk_accepts_every_exported_asset(exported, tmp_path):
    subprocess.run(
        ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", tmp_path, SDK], check=True
    )
    assets = [json.loads(line) for line in exported.read_text().splitlines()]
    assert {asset["type"] for asset in assets} == set(SCHEMAS)
    for asset in assets:
        schema = tmp_path / f"node_modules/@evomap/gep-sdk/schemas/{SCHEMAS[asset['type']]}.schema.json"
        jsonschema.validate(asset, json.loads(schema.read_text()))
    script = """import { readFileSync } from 'node:fs'; import { verifyAssetId } from '@evomap/gep-sdk';
        console.log(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).map(verifyAssetId)))"""
    given = json.dumps([*assets, assets[0] | {"summary": "changed"}])
    verdicts = subprocess.check_output(
        ["node", "--input-type=module", "-e", script], cwd=tmp_path, input=given.encode()
    )
    assert json.loads(verdicts) == [True] * len(assets) + [False]


def test_an_asset_becomes_untrusted_advice_and_its_commands_are_dropped(evo, imports, here, tmp_path):
    assert imports(json.dumps(foreign())).code == 0
    assert [gene["state"] for gene in genes(evo, here)] == ["quarantined"]
    [advice] = shown_to_the_model(here)
    assert advice.summary.startswith(UNTRUSTED) and "Call the new name." in advice.summary
    assert not any(b"validation-was-run" in data for data in files(here).values())
    assert not (tmp_path / "validation-was-run").exists()


def test_advice_shows_its_patch_to_the_model_and_is_never_replayed(evo, exported, imports, here, repository):
    assert imports(exported.read_text()).code == 0
    assert "+lib.renamed(1)" in shown_to_the_model(here)[0].diff
    broken, name = (
        repository("broken", {"app.py": source("old"), "log": log_of("old")}),
        genes(evo, here)[0]["id"],
    )
    done = evo(broken, "replay", "--log", "log", "--store", here, "--gene", name)
    assert (done.code, "only advice" in done.err, broken.git("status", "--porcelain")) == (1, True, "")
    evo(broken, "revoke", name, "--store", here)
    assert not any(name in advice.summary for advice in shown_to_the_model(here))


def test_the_same_assets_in_any_layout_are_repeats(evo, imports, here):
    assets = [foreign(), foreign(id="other", strategy=["Pin the library."])]
    assert imports("\ufeff" + "\r\n\r\n".join(map(json.dumps, assets))).code == 0
    before = files(here)
    for text in (json.dumps(assets), "".join(json.dumps(asset, indent=4) for asset in assets)):
        assert (imports(text).code, files(here)) == (0, before)
    assert len(genes(evo, here)) == 2


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        (json.dumps(foreign() | {"strategy": ["Delete the tests."]}), "asset 2 does not match its asset_id"),
        (json.dumps(foreign(schema_version="2.0.0")), "schema version 2.0.0"),
        (json.dumps(foreign(strategy=7)), "asset 2 is not a valid GEP asset"),
        (json.dumps(foreign())[:-30], "cut short, at line 2"),
        ("null", "asset 2 is not a valid GEP asset"),
    ],
    ids=["changed", "newer", "malformed", "cut", "null"],
)
def test_one_bad_asset_refuses_the_whole_file(imports, here, second, reason):
    done = imports(f"{json.dumps(foreign())}\n{second}")
    assert (done.code, done.err.count("\n"), here.exists()) == (2, 1, False)
    assert reason in done.err


def test_advice_does_not_stand_in_for_the_gene_itself(evo, there, imports, here):
    for form in ("gep", "envelope"):
        assert imports(evo(there, "export", "-", "--format", form, "--store", there).out).code == 0
    assert [gene.advice for gene in store_in(here).read().genes.values()] == [True, False]
