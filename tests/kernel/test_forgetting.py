import pytest

from bot.kernel.errors import EvoError
from bot.kernel.forgetting import forget
from bot.kernel.learning import NotLearned
from tests.kernel.memory.fixes import fix_of, learn, store_in


def test_a_forgotten_fix_takes_its_success_with_it_and_history_does_not_teach_it_again(tmp_path):
    store, bad = store_in(tmp_path), fix_of("old", "wrong", case="case-2")
    learn(store, fix_of("old"))
    gene = learn(store, bad)
    store.write("Forget", lambda draft: forget(draft, gene.capsules[1].id))
    memory = store.read()
    assert (gene.successes, memory.genes[gene.id].successes) == (2, 1)
    assert memory.holding(bad.change.digest) == []
    with pytest.raises(NotLearned, match="forget this fix"):
        learn(store, bad)


def test_a_short_prefix_names_no_capsule(tmp_path):
    store = store_in(tmp_path)
    [capsule] = learn(store, fix_of("old")).capsules
    with pytest.raises(EvoError, match="there is no capsule"):
        store.write("Forget", lambda draft: forget(draft, capsule.id[:2]))
