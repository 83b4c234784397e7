"""The store keeps what it is given, and notices when it is changed behind its back."""

import json
import multiprocessing
from datetime import timedelta

import pytest

from bot.features.housekeeping import tidy
from bot.kernel import learning
from bot.kernel.change import Change, FileChange
from bot.kernel.errors import EvoError
from bot.kernel.learning import NotLearned
from bot.kernel.memory import events, log, projections, upkeep
from bot.kernel.memory.assets import Rejection
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.log import BrokenStore
from bot.kernel.memory.store import Store, check_format
from tests.kernel.memory.fixes import clock, fix_of, learn, source, store_in

TOKEN = "ghp_" + "a1B2c3" * 6


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


def everything(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())


def test_a_fix_is_learned_once_and_another_of_the_same_failure_joins_its_gene(folder):
    store = store_in(folder)
    first = learn(store, fix_of("old"))
    written = everything(folder)
    assert learn(store, fix_of("old")) == first
    assert everything(folder) == written
    second = learn(store, fix_of("old", "newer", case="case-2"))
    assert (second.id, len(second.capsules), second.successes) == (first.id, 2, 2)
    assert learn(store, fix_of("other")).id != first.id
    assert upkeep.verify(store) == []


def test_three_verified_cases_promote_and_vouching_never_does(folder):
    store = store_in(folder)
    for number in range(3):
        verified = learn(store, fix_of("old", case=f"case-{number}"))
        vouched = learn(store, fix_of("other", case=f"case-{number}", proof="vouched", vouched=True))
    assert (verified.state, vouched.state, vouched.successes) == ("promoted", "candidate", 0)


def test_a_revoked_patch_stays_revoked_and_a_new_fix_gets_a_new_gene(folder):
    store = store_in(folder)
    gene = learn(store, fix_of("old"))
    store.write("Revoke", lambda draft: learning.move(draft, gene, "revoked", "it was wrong"))
    assert learn(store, fix_of("old", case="case-2")).state == "revoked"
    assert learn(store, fix_of("old", "better")).state == "candidate"


def test_a_patch_with_a_secret_is_refused_and_one_beside_a_secret_is_kept_without_it(folder):
    store = store_in(folder)
    leaking = Change((FileChange("app.py", source("old"), f'{source("new")}token = "{TOKEN}"\n'),))
    with pytest.raises(NotLearned, match="secret"):
        learn(store, fix_of("old", change=leaking))
    assert not folder.exists()
    beside = Change((FileChange("app.py", *(f'token = "{TOKEN}"\n{source(n)}' for n in ("old", "new"))),))
    learn(store, fix_of("old", change=beside))
    assert TOKEN.encode() not in everything(folder)


def test_of_a_long_file_only_the_lines_around_the_edit_are_kept(folder):
    filler = "".join(f"value_{number} = {number}\n" for number in range(20_000))
    learn(
        store_in(folder),
        fix_of("old", change=Change((FileChange("app.py", filler + source("old"), filler + source("new")),))),
    )
    assert b"lib.new(1)" in everything(folder)
    assert len(everything(folder)) < 20_000


def _learn_several(folder, writer):
    for number in range(4):
        learn(store_in(folder), fix_of(f"name_{writer}_{number}"))


def test_concurrent_writers_lose_nothing(folder):
    fork = multiprocessing.get_context("fork")
    writers = [fork.Process(target=_learn_several, args=(folder, writer)) for writer in range(4)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len(store_in(folder).read().genes) == 16
    assert upkeep.verify(store_in(folder)) == []


def test_a_store_that_is_made_during_a_read_is_not_taken_for_a_damaged_one(folder):
    snapshot = FolderBackend(folder).snapshot()
    learn(store_in(folder), fix_of("old"))
    check_format(snapshot)
    assert [snapshot.read(path) for path in ("store.json", "events.jsonl", "genes.json")] == [None] * 3


def test_the_log_rotates_into_sealed_segments_and_a_cache_follows_it(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(log, "SEGMENT_BYTES", 2500)
    cached = store_in(folder, tmp_path / "cache", guarded=True)
    for number in range(8):
        learn(store_in(folder), fix_of(f"name_{number}"))
        assert len(cached.read().genes) == number + 1
    segments = list(folder.glob("segments/*.jsonl"))
    assert len(segments) > 2
    assert all(path.stat().st_size <= 2500 for path in [*segments, folder / "events.jsonl"])
    assert upkeep.verify(cached) == []


def test_a_writer_that_dies_while_rotating_leaves_a_sound_store(folder):
    learn(store_in(folder), fix_of("old"))
    (folder / "segments").mkdir()
    (folder / log.segment_path(1)).write_bytes((folder / "events.jsonl").read_bytes())
    learn(store_in(folder), fix_of("other"))
    assert len(store_in(folder).read().genes) == 2
    assert upkeep.verify(store_in(folder)) == []


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (
            lambda lines: [lines[0].replace(b'"verified"', b'"vouched"'), *lines[1:]],
            "line 1 does not match its hash",
        ),
        (lambda lines: lines[1:], "line 1 does not follow"),
        (lambda lines: [*lines, b'{"cut": '], "line 3 is not an event"),
        (lambda lines: lines[:1], "genes.json does not follow from the log"),
    ],
)
def test_verify_names_what_was_done_to_the_log(folder, damage, fault):
    learn(store_in(folder), fix_of("old"))
    path = folder / "events.jsonl"
    path.write_bytes(b"".join(damage(path.read_bytes().splitlines(keepends=True))))
    assert fault in upkeep.verify(store_in(folder))[0]


def test_verify_names_evidence_that_was_changed(folder):
    learn(store_in(folder), fix_of("old"))
    patch = next(path for path in folder.glob("evidence/*/*") if path.read_text().startswith("diff"))
    patch.write_text("something else")
    assert patch.name in upkeep.verify(store_in(folder))[0]


def test_projections_are_rebuilt_byte_for_byte(folder):
    store = store_in(folder)
    learn(store, fix_of("old"))
    written = everything(folder)
    (folder / "genes.json").write_text("[]")
    (folder / "README.md").unlink()
    assert upkeep.rebuild(store) == ["genes.json", "README.md"]
    assert everything(folder) == written


def test_a_listing_ends_before_it_is_too_large_to_read_back(folder, monkeypatch):
    monkeypatch.setattr(projections, "LISTING_BYTES", 700)
    store = store_in(folder)
    genes = [learn(store, fix_of(name, case=name)).id for name in ("one", "two", "three", "four")]
    for name in ("genes", "capsules"):
        data = (folder / f"{name}.json").read_bytes()
        listing = json.loads(data)
        listed = [item.get("gene", item["id"]) for item in listing[name]]
        assert len(data) < 800
        assert 0 < len(listed) == 4 - listing["omitted"]
        assert listed == genes[: len(listed)]
    assert all(gene in (folder / "README.md").read_text() for gene in genes)
    assert upkeep.verify(store) == []
    assert upkeep.purge(store, []).in_doubt == genes


def test_a_newer_format_and_a_folder_of_other_files_are_refused(folder, tmp_path):
    learn(store_in(folder), fix_of("old"))
    (folder / "store.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(EvoError, match="upgrade Evo"):
        store_in(folder).read()
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(EvoError, match="overwrite its README"):
        learn(store_in(tmp_path), fix_of("old"))


def test_a_guarded_store_refuses_a_rewritten_history_until_it_is_purged(folder, tmp_path):
    guarded = store_in(folder, tmp_path / "cache", guarded=True)
    learn(guarded, fix_of("old"))
    earlier = (folder / "events.jsonl").read_bytes()
    learn(guarded, fix_of("other"))
    guarded.read()
    (folder / "events.jsonl").write_bytes(earlier)
    with pytest.raises(BrokenStore, match="rewritten"):
        guarded.read()
    upkeep.purge(store_in(folder), [])
    assert len(guarded.read().genes) == 1


def test_a_purge_drops_the_evidence_and_keeps_rejections_and_revocations(folder):
    store = store_in(folder)
    leaked, kept = learn(store, fix_of("leaked_word")), learn(store, fix_of("old"))
    store.write("Revoke", lambda draft: learning.move(draft, leaked, "revoked", "it leaks"))
    store.record("Reject", events.Rejected(rejection=Rejection(patch="0" * 64, case="case-9")))
    with pytest.raises(EvoError, match="no gene, capsule or evidence 'typo'"):
        upkeep.purge(store, ["typo"])
    upkeep.purge(store, [leaked.id])
    memory = store.read()
    assert (list(memory.genes), list(memory.rejections)) == ([kept.id], ["0" * 64])
    assert b"leaked_word" not in everything(folder)
    assert upkeep.verify(store) == []
    with pytest.raises(NotLearned, match="revoked"):
        learn(store, fix_of("leaked_word"))


@pytest.mark.parametrize("listed", [True, False])
def test_a_purge_restores_a_damaged_revocation_or_names_the_genes_in_doubt(folder, listed):
    store = store_in(folder)
    gene = learn(store, fix_of("old"))
    store.write("Revoke", lambda draft: learning.move(draft, gene, "revoked", "it is wrong"))
    (folder / "events.jsonl").write_bytes((folder / "events.jsonl").read_bytes()[:-20])
    if not listed:
        (folder / "genes.json").unlink()
    purged = upkeep.purge(store_in(folder), [])
    assert (purged.revoked_again, purged.in_doubt) == (([gene.id], []) if listed else ([], [gene.id]))
    assert (store_in(folder).read().genes[gene.id].state == "revoked") == listed


def test_housekeeping_joins_genes_that_answer_the_same_and_archives_the_unused(folder):
    store = store_in(folder)
    first = learn(store, fix_of("old"))
    twin = first.capsules[0].model_copy(update={"id": "twin", "case": "case-2"})
    store.record("Twin", events.Learned(gene="second", capsule=twin, summary="The same"))
    Store(FolderBackend(folder), lambda: clock() + timedelta(days=200)).write("Tidy", tidy)
    [gene] = store.read().genes.values()
    assert (gene.id, len(gene.capsules), gene.state) == (first.id, 2, "archived")
    assert store.read().find("second") == gene
