from datetime import timedelta

import pytest

from bot.kernel.memory.tally import Tally, count
from tests.web.stores import NOW, case, failure, shown


def outcomes(failures, cases=()):
    return sorted(each.outcome for each in count(failures, cases))


@pytest.mark.parametrize(
    ("ending", "results", "outcome"),
    [
        (None, [], "open"),
        ("fixed", [], "people"),
        ("closed", [], "closed"),
        ("flaked", [], "unfixable"),
        (None, ["ready"], "waiting"),
        (None, ["rejected"], "open"),
        ("fixed", ["rejected"], "people"),
        ("fixed", ["superseded"], "people"),
        ("fixed", ["merged"], "evo"),
        ("fixed", ["superseded", "applied"], "evo"),
        ("fixed", ["merged", "withdrawn"], "evo"),
        ("fixed", ["reverted"], "reverted"),
    ],
)
def test_a_failure_has_one_outcome_however_many_cases_it_had(ending, results, outcome):
    cases = [case(1, result, id=f"fix-1-{number}") for number, result in enumerate(results)]
    assert outcomes([failure(1, ending)], cases) == [outcome]


def test_a_fix_that_was_merged_untested_counts_only_if_the_failure_goes():
    assert outcomes([failure(1)], [case(1, green=None)]) == ["open"]
    assert outcomes([failure(1, "fixed")], [case(1, green=None)]) == ["evo"]


def test_an_applied_fix_that_ci_never_passed_gets_no_credit_for_a_persons():
    assert outcomes([failure(1, "fixed")], [case(1, "applied", green=None)]) == ["people"]


def test_a_fix_of_one_check_is_no_fix_of_another_on_the_same_commit():
    lint = failure(1, error="E501", id="fix-1 2", checks=["ci / lint"])
    assert outcomes([failure(1, "fixed"), lint], [case(1)]) == ["evo", "open"]


def test_a_case_on_a_later_commit_serves_the_failure_that_has_its_error():
    red = failure(1)
    assert outcomes([red], [case(1, "ready", base="later", signals=red.signals)]) == ["waiting"]


def test_the_bases_failure_is_fixed_once():
    failures = [failure(1, "fixed"), failure(2, "fixed", base="fix-1"), failure(3, days_ago=-1, base="fix-1")]
    assert outcomes(failures, [case(1)]) == ["evo", "inherited", "open"]


def test_in_an_older_store_the_cases_of_one_commit_stand_for_one_failure():
    cases = [case(1, "superseded", id="fix-1-a"), case(1), shown(2), case(3, subject="issue-3")]
    assert outcomes([], cases) == ["evo", "waiting"]


def test_time_to_green_starts_when_ci_failed_and_not_when_the_pull_request_opened():
    [counted] = count([failure(1, seconds=32)], [case(1, "ready", opened=NOW - timedelta(seconds=4))])
    assert counted.wait == 32


@pytest.mark.parametrize(("part", "seen", "percent"), [(7, 8, 88), (0, 9, 0), (1, 999, 1), (998, 999, 99)])
def test_a_share_is_rounded_but_never_to_none_or_all(part, seen, percent):
    tally = Tally()
    tally.outcomes["open"] = seen
    assert tally.percent(part) == percent
