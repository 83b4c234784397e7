from bot.kernel.change import Files
from bot.kernel.config import Config
from bot.kernel.memory.events import Drafted, Forgot
from bot.kernel.repair import Problem
from bot.kernel.signals import read_log
from bot.sources import drafted
from tests.kernel.memory.fixes import clock, fix_of, learn, log_of, source, store_in

GENE = "summary: Rename it\nrules:\n  - rename: {lib.old: lib.renamed}\n"


def test_a_models_rules_count_only_while_their_fix_is_learned(tmp_path):
    store, fix = store_in(tmp_path), fix_of("old")

    def offers():
        tree, failure = Files({"other.py": source("old")}), read_log(log_of("old", "other.py"))
        return list(drafted.offers(Problem((failure,), tree, store.read(), Config(), clock(), "seed")))

    store.record("Draft", Drafted(patch=fix.change.digest, text=GENE))
    assert offers() == []
    gene = learn(store, fix)
    [mutation] = offers()
    assert ([each.id for each in mutation.genes], mutation.change.files[0].after) == (
        [gene.id],
        source("renamed"),
    )
    store.record("Forget", Forgot(gene=gene.id, capsule=gene.capsules[0].id))
    assert offers() == []
