"""A node's record here decides whose gene goes first, and whether it is heard at all."""

from datetime import timedelta

from bot.kernel import learning
from bot.kernel.change import Files
from bot.kernel.config import Config
from bot.kernel.memory.assets import Outcome
from bot.kernel.repair import Mutation, Problem
from bot.kernel.signals import read_log
from bot.network import reputation
from bot.network.packing import unpack
from bot.sources import replay
from tests.kernel.memory.fixes import clock, fix_of, log_of, source, store_in
from tests.network.nodes import OTHER, THEM, sent_gene


def take(store, node, fix, result=None):
    def decide(draft):
        gene = unpack(sent_gene(fix), node.key, draft.now).keep(draft, ())
        if result:
            learning.credit(draft, gene.id, Outcome(case="tried", at=draft.now, result=result))

    store.write("Take", decide)


def search(store, days_later=0):
    memory, now = store.read(), clock() + timedelta(days=days_later)
    weight = reputation.weigher(lambda: reputation.reputations(memory.genes.values(), now))
    tree = Files({"app.py": source("old")})
    return list(
        replay.offers(Problem((read_log(log_of("old")),), tree, memory, Config(), now, "case", weight=weight))
    )


def senders(found):
    return [mutation.genes[0].copied_from.node for mutation in found if isinstance(mutation, Mutation)]


def test_the_gene_of_the_node_with_the_better_record_goes_first(here):
    store = store_in(here)
    take(store, THEM, fix_of("old", "theirs"))
    take(store, OTHER, fix_of("old", "others"))
    take(store, THEM, fix_of("first"), "success")
    assert senders(search(store)) == [THEM.key, OTHER.key]
    take(store, THEM, fix_of("second"), "failure")
    take(store, THEM, fix_of("third"), "rejected")
    assert senders(search(store)) == [OTHER.key, THEM.key]


def test_three_failures_mute_a_node_for_a_season(here):
    store = store_in(here)
    take(store, THEM, fix_of("old"))
    for name in ("first", "second", "third"):
        assert senders(search(store)) == [THEM.key]
        take(store, THEM, fix_of(name), "failure")
    assert (senders(search(store)), "muted" in search(store)[0].reason) == ([], True)
    assert senders(search(store, days_later=91)) == [THEM.key]
