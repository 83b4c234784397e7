"""`evo export`, `evo import` and `evo node`."""

import hashlib
import json
from datetime import UTC, datetime

import pytest
import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from bot.kernel.change import Change, FileChange, decode
from bot.kernel.learning import Fix
from bot.kernel.signals import read_log
from bot.network.envelope import seal
from bot.network.files import FILE_MB
from tests.drivers.local.test_learn_and_replay import PASSES_ONCE_FIXED, files, genes
from tests.kernel.memory.fixes import fix_of, learn, log_of, source, store_in
from tests.network.nodes import THEIR_SECRET, THEM, sent_gene

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.fixture
def exported(evo, there, tmp_path):
    assert evo(tmp_path, "export", "genes.json", "--store", there).code == 0
    return tmp_path / "genes.json"


@pytest.fixture
def imports(evo, here, tmp_path):
    def run(data, *options):
        (tmp_path / "given").write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        return evo(tmp_path, "import", "given", "--store", here, *options)

    return run


def with_capsule(**changes):
    gene = sent_gene()
    return gene.model_copy(update={"capsules": (gene.capsules[0].model_copy(update=changes),)})


def test_an_export_is_readable_and_anyone_can_verify_it(evo, exported):
    envelope = json.loads(exported.read_text())
    assets, signature = envelope.pop("assets"), envelope.pop("signature")
    assert "-lib.old(1)\n+lib.renamed(1)\n" in assets[0]["capsules"][0]["patch"]
    assert envelope["content_hash"] == hashlib.sha256(rfc8785.dumps(assets)).hexdigest()
    key = evo(exported.parent, "node").out.strip()
    assert (envelope["sender"], envelope["protocol"]) == (key, 1)
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(
        bytes.fromhex(signature), rfc8785.dumps(envelope)
    )


def test_an_imported_gene_waits_in_quarantine_until_it_is_approved_and_passes(
    evo, exported, imports, here, repository, tmp_path
):
    assert imports(exported.read_bytes()).code == 0
    [gene] = genes(evo, here)
    assert (gene["state"], gene["successes"]) == ("quarantined", 0)
    broken = repository("broken", {"app.py": source("old")})
    (log := tmp_path / "red.log").write_text(log_of("old"))
    replay = ("replay", "--log", log, "--store", here, "--check", PASSES_ONCE_FIXED)
    shown = evo(broken, *replay)
    assert (shown.code, "+lib.renamed(1)" in shown.out, broken.git("status", "--porcelain")) == (1, True, "")
    assert evo(broken, *replay, "--gene", gene["id"]).code == 0
    assert (broken.path / "app.py").read_text() == source("renamed")
    assert [(gene["state"], gene["successes"]) for gene in genes(evo, here)] == [("candidate", 1)]
    assert evo(tmp_path, "store", "verify", "--store", here).code == 0


def test_an_approval_releases_nothing_that_the_user_did_not_see(
    evo, there, imports, here, repository, tmp_path
):
    dormant = FileChange("deploy.py", source("old"), source("dormant"))
    later = log_of("old").replace("app.py", dormant.path)
    learn(store_in(there), Fix(Change((dormant,)), read_log(later), "later", "verified"))
    assert imports(evo(there, "export", "-", "--store", there).out.encode()).code == 0
    [gene] = genes(evo, here)
    (log := tmp_path / "red.log").write_text(log_of("old"))
    first = repository("first", {"app.py": source("old")})
    replay = ("replay", "--log", log, "--store", here)
    assert evo(first, *replay, "--gene", gene["id"], "--check", PASSES_ONCE_FIXED).code == 0

    second = repository("second", {dormant.path: dormant.before})
    log.write_text(later)
    assert evo(second, *replay).code == 0
    assert (second.path / dormant.path).read_text() == source("renamed")


def test_a_repeat_changes_nothing_and_revives_nothing(evo, exported, imports, here):
    [name] = json.loads(imports(exported.read_bytes(), "--json").out)["imported"]
    for _ in ("quarantined", "revoked"):
        before = files(here)
        again = imports(exported.read_bytes(), "--json")
        assert (again.code, json.loads(again.out)["repeats"], files(here)) == (0, 1, before)
        evo(here.parent, "revoke", name, "--store", here)


def test_an_export_takes_every_unrevoked_gene_or_those_named(evo, there, tmp_path):
    [first] = genes(evo, there)
    second, revoked = (learn(store_in(there), fix_of(name, f"new_{name}")).id for name in ("two", "three"))
    evo(tmp_path, "revoke", revoked, "--store", there)

    def taken(*names):
        done = evo(tmp_path, "export", "-", *names, "--store", there)
        return [gene["gene"] for gene in json.loads(done.out)["assets"]] if done.code == 0 else done.code

    assert (taken(), taken(second[:5]), taken(revoked), taken("nothing")) == (
        [first["id"], second],
        [second],
        2,
        2,
    )


@pytest.mark.parametrize("name", ["events.jsonl", "genes.json"])
def test_an_export_does_not_overwrite_its_store(evo, there, name):
    before = files(there)
    done = evo(there, "export", name, "--store", ".")
    assert (done.code, "store's own files" in done.err, files(there)) == (2, True, before)


def test_an_empty_store_exports_no_file(evo, here, tmp_path):
    here.mkdir()
    assert evo(tmp_path, "export", "none.json", "--store", here).code == 1
    assert not (tmp_path / "none.json").exists()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"\n {json.dumps(json.loads(text), indent=chr(9), sort_keys=True)}  \n".encode(),
    ],
    ids=["bom-crlf", "utf-16", "tabs"],
)
def test_a_file_that_was_saved_again_still_imports(evo, exported, imports, here, saved):
    assert imports(saved(exported.read_text())).code == 0
    assert len(genes(evo, here)) == 1


def test_a_file_does_not_go_stale(imports):
    assert imports(seal(THEM, "export", [sent_gene()], LONG_AGO)).code == 0


def test_every_byte_of_a_file_survives_the_trip(evo, imports, here):
    before, after = (decode(b"# caf\xe9\r\n") + source(name) for name in ("old", "renamed"))
    change = Change(
        (FileChange("app.py", before, after), FileChange("run.sh", None, "echo \u00e9\n", "100755"))
    )
    assert imports(seal(THEM, "export", [sent_gene(fix_of("old", change=change))], LONG_AGO)).code == 0
    memory = store_in(here).read()
    assert [each.change for gene in memory.genes.values() for each in memory.examples(gene)] == [change]


def rehashed(text):
    envelope = json.loads(text.replace("renamed", "hostile"))
    return json.dumps(
        envelope | {"content_hash": hashlib.sha256(rfc8785.dumps(envelope["assets"])).hexdigest()}
    )


def signed(*assets, kind="export"):
    return json.dumps(seal(THEM, kind, assets, LONG_AGO))


def escaping(_):
    file = sent_gene().capsules[0].files[0].model_copy(update={"path": "../app.py"})
    return signed(sent_gene(fix_of("other")), with_capsule(files=(file,)))


REFUSALS = {
    "content hash": lambda text: text.replace("renamed", "hostile"),
    "signature": rehashed,
    "forged or changed": lambda text: json.dumps(json.loads(text) | {"sender": THEM.key}),
    "cut short": lambda text: text[: len(text) // 2],
    "upgrade Evo": lambda text: json.dumps(json.loads(text) | {"protocol": 2, "novelty": 1}),
    "not a valid envelope": lambda text: json.dumps(json.loads(text) | {"signature": None}),
    "same key twice": lambda text: text.replace('"patch":', '"patch": "harmless", "patch":'),
    f"limit of {FILE_MB} MB": lambda text: text + " " * FILE_MB * 10**6,
    "empty": lambda _: "",
    "neither": lambda _: "[1, 2]",
    "nested too deeply": lambda _: "[" * 100_000,
    "not the diff of its files": lambda _: signed(with_capsule(patch="a harmless patch")),
    "outside the repository": escaping,
    "between peers": lambda _: signed(sent_gene(), kind="publish"),
    "shows no cause": lambda _: signed(with_capsule(log="")),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_refused_file_says_why_in_one_line_and_leaves_the_store(exported, imports, here, reason):
    learn(store_in(here), fix_of("local"))
    before = files(here)
    done = imports(REFUSALS[reason](exported.read_text()).encode())
    assert (done.code, done.out, done.err.count("\n"), files(here)) == (2, "", 1, before)
    assert reason in done.err


def test_the_key_is_made_once_for_its_owner_unless_the_operator_gives_one(evo, tmp_path, monkeypatch):
    assert evo(tmp_path, "node").out == evo(tmp_path, "node").out != f"{THEM.key}\n"
    assert (tmp_path / "home/node.key").stat().st_mode & 0o777 == 0o600
    monkeypatch.setenv("EVO_NODE_KEY", THEIR_SECRET)
    assert json.loads(evo(tmp_path, "node", "--json").out) == {"key": THEM.key}
    monkeypatch.setenv("EVO_NODE_KEY", "guessable")
    done = evo(tmp_path, "node")
    assert (done.code, "EVO_NODE_KEY" in done.err, "guessable" in done.err) == (2, True, False)
