"""Clones and the App writing to one `evolution` branch."""

import json

import pytest

from bot.git import BranchBackend, Clone, Repository
from bot.kernel import cycle, learning
from bot.kernel.memory import upkeep
from bot.kernel.memory.events import Journaled
from bot.kernel.memory.growth import Decision, JournalEntry
from bot.kernel.memory.store import Store
from tests.git.sandbox import Sandbox
from tests.kernel.memory.fixes import clock, fix_of, learn


@pytest.fixture
def origin(repository):
    return repository("origin", {"README": "Hello"})


@pytest.fixture
def app(origin, tmp_path):
    with Clone(tmp_path / "cache", origin.path.as_uri()) as clone:
        yield Store(BranchBackend(clone), clock)


@pytest.fixture
def cloned(origin, tmp_path):
    def clone(name, *options):
        origin.git("clone", "--quiet", *options, origin.path.as_uri(), tmp_path / name)
        return Sandbox(tmp_path / name)

    return clone


def store_of(clone):
    return Store(BranchBackend(Repository.find(clone.path)), clock)


def names(store):
    return sorted(gene.summary.split("'")[-2] for gene in store.read().genes.values())


def test_two_clones_and_the_app_write_in_turn_and_no_gene_is_lost(evo, origin, app, cloned):
    one, two = cloned("one"), cloned("two")
    for turn in "ab":
        for name, store in {"app": app, "one": store_of(one), "two": store_of(two)}.items():
            learn(store, fix_of(f"{name}_{turn}"))
        one.git("fetch", "--quiet")
        assert {f"app_{turn}", f"one_{turn}"} <= set(names(store_of(one)))
        one.git("push", "--quiet", "origin", "evolution")
        assert evo(two, "store", "sync").code == 0
    assert names(store_of(origin)) == ["app_a", "app_b", "one_a", "one_b", "two_a", "two_b"]
    assert upkeep.verify(store_of(origin)) == []


def test_what_was_purged_on_origin_does_not_come_back(evo, origin, app, cloned):
    secret = learn(app, fix_of("secret"))
    learn(store_of(clone := cloned("clone")), fix_of("mine"))
    upkeep.purge(app, [secret.id])
    assert evo(clone, "store", "sync").code == 0
    assert names(store_of(origin)) == ["mine"]
    assert "lib.secret" not in origin.git("log", "--patch", "evolution")


def test_a_purge_here_stays_and_takes_in_what_origin_has_gained(app, cloned):
    secret = learn(app, fix_of("secret"))
    upkeep.purge(store_of(clone := cloned("clone")), [secret.id])
    learn(app, fix_of("later"))
    clone.git("fetch", "--quiet")
    assert names(store_of(clone)) == ["later"]
    assert "lib.secret" not in clone.git("log", "--patch", "evolution")


def test_a_promotion_here_does_not_revive_what_origin_revoked(app, cloned):
    gene = learn(app, fix_of("old"))
    store = store_of(clone := cloned("clone"))
    assert [learn(store, fix_of("old", case=case)).state for case in "xy"] == ["candidate", "promoted"]
    app.write("Revoke", lambda draft: learning.move(draft, gene, "revoked", "it did harm"))
    clone.git("fetch", "--quiet")
    assert store.read().find(gene.id).state == "revoked"


def test_cycles_that_took_the_same_number_are_both_kept(app, cloned):
    store = store_of(clone := cloned("clone"))
    for writer, said in ((app, "theirs"), (store, "ours")):
        decision, name = Decision(diagnosis=said), cycle.next_id(writer.read())
        writer.record(
            "Journal",
            Journaled(entry=JournalEntry(id=name, at=clock(), decision=decision, outcome="nothing")),
        )
    clone.git("fetch", "--quiet")
    assert [entry.decision.diagnosis for entry in store.read().journal.values()] == ["theirs", "ours"]


@pytest.mark.parametrize("option", ["--depth=1", "--single-branch"])
def test_a_clone_without_the_branch_says_how_to_fetch_it(evo, app, cloned, option):
    learn(app, fix_of("old"))
    clone = cloned("clone", option)
    clone.git(*evo(clone, "genes").err.partition("with: git ")[2].split())
    done = evo(clone, "genes", "--json")
    assert (len(json.loads(done.out)), done.err) == (1, "")
