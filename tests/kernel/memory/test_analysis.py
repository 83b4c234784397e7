from bot.kernel.memory import memory
from tests.kernel.memory.fixes import fix_of, learn, store_in


def test_a_store_is_analysed_again_only_by_another_version(tmp_path, monkeypatch):
    gene, studied = learn(store_in(tmp_path), fix_of("old")), []
    isolate = memory.isolate
    monkeypatch.setattr(memory, "isolate", lambda *fix: studied.append(fix) or isolate(*fix))
    assert (store_in(tmp_path).read().gene(gene.id), len(studied)) == (gene, 0)
    monkeypatch.setattr(memory, "ANALYSIS", "later")
    assert (store_in(tmp_path).read().gene(gene.id), len(studied)) == (gene, 1)
