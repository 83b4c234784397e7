import pytest

from bot.kernel.lifecycle import allowance
from tests.kernel.sample_genes import NOW, after, days, gene, reviewed


@pytest.mark.parametrize(
    ("record", "state", "reason"),
    [
        ("++", "candidate", "born so"),
        ("+++", "promoted", "3 verified successes in different cases"),
        ("+-+-+", "promoted", "3 verified successes in different cases"),
        ("--", "revoked", "2 validations failed in a row"),
        ("+++++++--", "revoked", "2 validations failed in a row"),
        ("-x-", "revoked", "2 validations failed in a row"),
        ("+x-x", "revoked", "its success rate fell to 1 of the last 4"),
        ("--+++", "revoked", "2 validations failed in a row"),
    ],
)
def test_outcomes_move_a_gene_and_give_the_reason(record, state, reason):
    last = gene(record).history[-1]
    assert (last.state, last.reason) == (state, reason)


def test_one_case_counts_once():
    assert after(after(gene("++"), "+", "case-0"), "+", "case-1").state == "candidate"


def test_vouching_does_not_count_toward_promotion():
    vouched = gene("++", proof="vouched")
    assert reviewed(vouched.model_copy(update={"capsules": vouched.capsules * 5}), NOW).state == "candidate"


@pytest.mark.parametrize("size", [{"files": 6}, {"lines": 101}])
def test_a_large_change_needs_five_successes(size):
    assert gene("++++", **size).state == "candidate"
    assert gene("+++++", **size).state == "promoted"


def test_a_rejection_takes_a_success_back():
    assert after(gene("+++"), "x", "case-1").state == "candidate"
    assert after(gene("++++"), "x", "case-1").state == "promoted"


def test_only_a_success_here_ends_quarantine_and_its_rejection_restores_it():
    copy = after(gene(state="quarantined"), "+", "far", repository="acme/other")
    assert copy.state == "quarantined"
    assert after(copy, "+", "here").state == "candidate"
    assert after(after(copy, "+", "here"), "x", "here").state == "quarantined"


def test_disuse_archives_and_new_evidence_revives():
    assert reviewed(gene("+++"), NOW + days(179)).state == "promoted"
    archived = reviewed(gene("+++"), NOW + days(180))
    assert reviewed(archived, NOW + days(999)).state == "archived"
    revived = after(archived, "+", "again", NOW + days(200))
    assert [step.state for step in revived.history[-3:]] == ["archived", "candidate", "promoted"]


def test_the_archive_is_no_way_out_of_quarantine():
    archived = reviewed(gene(state="quarantined"), NOW + days(180))
    assert after(archived, "+", "far", NOW + days(200), repository="acme/other").state == "quarantined"


@pytest.mark.parametrize(
    ("record", "allowed"), [("", 2), ("-", 1), ("--", 0), ("+", 3), ("+++", None), ("+++-", 1)]
)
def test_a_gene_earns_room_for_concurrent_fixes(record, allowed):
    assert allowance(gene(record)) == allowed
