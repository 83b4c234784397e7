from datetime import UTC, datetime
from functools import partial

import pytest

from bot.kernel import copies, learning
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.learning import Fix, NotLearned
from bot.kernel.memory.assets import Origin, Outcome
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.events import Settled
from bot.kernel.memory.evidence import Evidence
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.store import Store
from bot.kernel.repair import Mutation, Problem
from bot.kernel.signals import read_log
from bot.sources import replay

LOG = """Traceback (most recent call last):
  File "shop/cart.py", line 1, in <module>
    from collections import Mapping
ImportError: cannot import name 'Mapping' from 'collections'
"""
SOURCE = Origin(repository="acme/source", repository_id=7)
NOW = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def there(tmp_path):
    return Store(FolderBackend(tmp_path / "there"), lambda: NOW)


@pytest.fixture
def here(tmp_path):
    return Store(FolderBackend(tmp_path / "here"), lambda: NOW)


def teach(store, after="from collections.abc import Mapping\n", case="one"):
    change = Change((FileChange("shop/cart.py", "from collections import Mapping\n", after),))
    return store.write("Learn", lambda d: learning.learn(d, Fix(change, read_log(LOG), case, "verified")))


def take(here, there, gene, secrets=()):
    return here.write("Copy", lambda draft: copies.copy(draft, gene, there.read().evidence, SOURCE, secrets))


def test_a_copy_is_quarantined_without_the_record_that_it_had_elsewhere(here, there):
    gene = [teach(there, case=case) for case in "abc"][-1]
    copy = take(here, there, gene)
    assert (gene.state, copy.state, copy.outcomes) == ("promoted", "quarantined", ())
    assert (copy.id, copy.copied_from.gene, copy.causes) == (gene.id, gene.id, gene.causes)
    assert take(here, there, gene) is None


def test_later_capsules_go_through_quarantine_again(here, there):
    first = take(here, there, teach(there))
    here.write("Pass", lambda d: learning.credit(d, first.id, Outcome(case="ci", at=NOW, result="success")))
    second = take(here, there, teach(there, "from typing import Mapping\n", "two"))
    released = here.read().genes[first.id]
    assert (released.state, released.capsules) == ("candidate", first.capsules)
    assert (second.state, len(second.capsules)) == ("quarantined", 1)


def test_an_id_that_is_taken_alters_nothing(here, there):
    own = teach(here)
    copy = take(here, there, teach(there, "from typing import Mapping\n").model_copy(update={"id": own.id}))
    assert copy.id != own.id
    assert here.read().genes[own.id] == own


def test_a_fix_made_here_does_not_release_a_copy_with_its_id(here, there):
    copy = take(here, there, teach(there))
    assert teach(here).id != copy.id
    assert here.read().genes[copy.id].state == "quarantined"


def test_a_patch_with_one_of_our_secrets_is_refused(here, there):
    gene = teach(there, "from typing import Mapping  # correct-horse-battery\n")
    with pytest.raises(NotLearned, match="secret"):
        take(here, there, gene, ["correct-horse-battery"])
    assert not here.read().genes


def test_only_its_source_revokes_a_copy_and_no_other_gene(here, there):
    copy, own = take(here, there, teach(there)), teach(here)
    stranger = copy.copied_from.model_copy(update={"repository_id": 8})
    assert not here.write("Revoke", lambda draft: copies.revoke(draft, stranger, "no"))
    here.write("Revoke", lambda draft: copies.revoke(draft, copy.copied_from, "it was reverted"))
    memory = here.read()
    assert (memory.genes[copy.id].state, memory.genes[own.id].state) == ("revoked", "candidate")
    assert not memory.revocations


@pytest.mark.parametrize(("source", "state"), [("replay", "revoked"), ("person", "candidate")])
def test_a_revocation_reaches_a_gene_that_only_a_merged_replay_founded(here, there, source, state):
    old, new = "from collections import {}\n", "from collections.abc import {}\n"
    cart = FileChange("shop/cart.py", old.format("Mapping"), new.format("Mapping"))
    tags = FileChange("shop/tags.py", old.format("Iterable"), new.format("Iterable"))
    both = read_log(LOG + LOG.replace("cart", "tags").replace("Mapping", "Iterable"))
    gene = there.write("Learn", partial(learning.learn, fix=Fix(Change((cart, tags)), both, "a", "verified")))
    copy = take(here, there, gene)
    case = CaseRecord(id="b", subject="fix-main", result="merged", opened=NOW, at=NOW, genes=(copy.id,))

    def merge(draft):
        draft.record(Settled(case=case))
        learning.credit(draft, copy.id, Outcome(case=case.id, at=NOW, result="success"))
        return learning.learn(draft, Fix(Change((cart,)), read_log(LOG), case.id, "verified", source=source))

    founded = here.write("Merge", merge)
    assert founded.copied_from is None
    here.write("Revoke", lambda draft: copies.revoke(draft, copy.copied_from, "it was reverted"))
    assert here.read().genes[founded.id].state == state


def test_an_archived_copy_still_needs_approval(here, there):
    copy = take(here, there, teach(there))
    here.write("Archive", lambda draft: learning.move(draft, copy, "archived", "unused"))
    tree = Files({"shop/cart.py": "from collections import Mapping\n"})
    best = next(
        replay.offers(Problem((read_log(LOG),), tree, here.read(), Config(), NOW, "case", asked=True))
    )
    assert [gene.id for gene in best.quarantined] == [copy.id]
    assert teach(here, "from typing import Mapping\n").id != copy.id


def test_a_source_cannot_bar_a_fix_by_sending_it_and_revoking_it(here, there):
    gene = teach(there)
    copy = take(here, there, gene)
    here.write("Revoke", lambda draft: copies.revoke(draft, copy.copied_from, "out of spite"))
    assert take(here, there, gene) is None
    honest = Origin(repository="acme/honest", repository_id=8)
    assert here.write("Copy", lambda draft: copies.copy(draft, gene, there.read().evidence, honest))
    assert teach(here).state == "candidate"


def test_an_approved_copy_replays_nothing_that_the_writer_did_not_see(here, there):
    old, new = "from collections import Mapping\n", "from collections.abc import Mapping\n"
    shown = FileChange("shop/cart.py", old, new)
    hidden = FileChange("shop/later.py", old, "from elsewhere import Mapping\n")
    for file in (shown, hidden):
        fix = Fix(Change((file,)), read_log(LOG.replace("shop/cart.py", file.path)), "case", "verified")
        gene = there.write("Learn", partial(learning.learn, fix=fix))
    copy = take(here, there, gene)

    def offers():
        failure = read_log(LOG.replace("shop/cart.py", hidden.path))
        problem = Problem((failure,), Files({hidden.path: old}), here.read(), Config(), NOW, "case")
        mutations = [offer for offer in replay.offers(problem) if isinstance(offer, Mutation)]
        return {file.after for mutation in mutations for file in mutation.change}

    assert hidden.after in offers()
    evidence = Evidence.of(Change((shown,)), read_log(LOG))
    here.write("Approve", lambda draft: copies.narrow(draft, copy, "approved", evidence))
    assert offers() == {new}
