from datetime import timedelta

import pytest

from bot.kernel.config import Limits
from bot.kernel.governor import HOUR, Activity, Request, admit, pace
from bot.kernel.memory.cases import CaseRecord
from tests.kernel.sample_genes import NOW, days, gene


def ago(minutes):
    return NOW - timedelta(minutes=minutes)


def cases(*results, at=NOW):
    """Oldest first, a second apart."""
    times = (at - timedelta(seconds=n) for n in reversed(range(len(results))))
    return tuple(
        CaseRecord(id="case", subject="cycle", result=result, opened=when, at=when)
        for result, when in zip(results, times, strict=True)
    )


def held(request=None, limits=None, now=NOW, **activity):
    return admit(request or Request(), Activity(**activity), limits or Limits(), now)


def test_the_hourly_limit_ends_when_a_push_leaves_the_window():
    pushes, limits = (ago(90), ago(50), ago(10)), Limits(mutations_per_hour=2)
    hold = held(limits=limits, mutations=pushes)
    assert (hold.rule, hold.retry, hold.queued) == ("mutations_per_hour", ago(-10), True)
    assert held(limits=limits, mutations=pushes, now=hold.retry) is None


def test_open_pull_requests_hold_back_a_new_one_but_not_another_attempt():
    assert held(open_pulls=4) is None
    assert "5 of 5 pull requests" in held(open_pulls=5).reason
    assert held(Request(opens_pull=False), open_pulls=5) is None


def test_the_last_place_goes_to_more_urgent_work():
    assert "more urgent" in held(Request(ahead=1), open_pulls=4).reason
    assert held(Request(ahead=1), mutations=(ago(1),) * 9).retry > NOW
    assert held(Request(ahead=1), open_pulls=3) is None


@pytest.mark.parametrize(
    ("request_", "limits", "rule"),
    [
        (Request(attempts=3), Limits(), "attempts_per_case"),
        (Request(bot_commits=5, asked=True), Limits(), "consecutive_bot_commits"),
        (Request(), Limits(mutations_per_hour=0), "mutations_per_hour"),
        (Request(), Limits(open_pull_requests=0), "open_pull_requests"),
        (Request(genes=(gene("--"),)), Limits(), "gene"),
    ],
)
def test_a_hold_that_waiting_cannot_lift_has_no_retry(request_, limits, rule):
    hold = held(request_, limits)
    assert (hold.rule, hold.retry, hold.queued) == (rule, None, False)


def test_cooling_delays_new_mutations_and_never_replays():
    assert held(Request(replay=False), promoted=ago(10)).retry == ago(-20)
    assert held(Request(replay=False), promoted=ago(30)) is None
    assert held(Request(replay=True), promoted=NOW) is None


def test_a_pause_holds_even_a_command():
    assert "release week" in held(Request(asked=True), paused="release week").reason


@pytest.mark.parametrize(("failures", "rest"), [(5, HOUR), (6, 2 * HOUR), (50, days(1))])
def test_a_run_of_failures_brings_a_rest_that_grows(failures, rest):
    hold = held(cases=cases("merged", *["withdrawn"] * failures))
    assert (hold.rule, hold.retry) == ("failures_before_pause", NOW + rest)


def test_a_success_a_resume_or_a_command_ends_the_rest():
    run = cases(*["withdrawn"] * 5, at=ago(5))
    assert held(cases=run + cases("unverified"))
    assert held(cases=run + cases("ready")) is None
    assert held(cases=run, resumed=ago(1)) is None
    assert held(Request(asked=True), cases=run) is None


def test_an_unproven_gene_waits_for_the_fixes_it_has_in_ci():
    assert held(Request(genes=(gene(),)), validating={"gene": 1}) is None
    assert held(Request(genes=(gene(),)), validating={"gene": 2}).retry > NOW
    assert held(Request(genes=(gene("+++"),)), validating={"gene": 40}) is None


def test_each_sign_of_trouble_halves_the_pace_until_it_ages():
    trouble = cases("withdrawn", "withdrawn", "withdrawn", "rejected", "reverted", "merged")
    slowed = pace(trouble, NOW, spent=0.9)
    assert slowed.factor == 8
    assert slowed.reason == (
        "3 of 4 fixes failed in the last day; 2 fixes were closed or reverted in the last week; "
        "90% of today's token budget is spent"
    )
    assert [pace(trouble, NOW + days(n)).factor for n in (0, 2, 8)] == [4, 2, 1]


def test_spending_slows_the_model_and_not_replays():
    busy = {"mutations": (ago(1),) * 5, "spent": 0.9}
    assert "slowed down: 90%" in held(Request(replay=False), **busy).reason
    assert held(Request(replay=True), **busy) is None
