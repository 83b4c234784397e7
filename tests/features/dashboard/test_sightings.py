from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from bot.drivers.app.subject import Subject
from bot.features.dashboard.sightings import follow
from bot.github import Check, Checks, State
from bot.kernel.signals import read_log
from bot.queue import Priority

START = datetime(2026, 1, 1, tzinfo=UTC)
PRICE, NAME = "KeyError: 'price'", "NameError: name 'cart' is not defined"
DISK = "OSError: [Errno 28] No space left on device"


class Branch:
    def __init__(self):
        self.records, self.logs, self.ids = {}, {}, count(1)

    def job(self, error=None, name="test", state=State.GREEN):
        """It takes a minute, after the one before."""
        end = START + timedelta(minutes=(number := next(self.ids)))
        start, state = end - timedelta(minutes=1), State.RED if error else state
        check = Check(f"ci / {name}", state, id=number, started_at=start, completed_at=end)
        if error:
            self.logs[check] = read_log(
                f'Traceback (most recent call last):\n  File "a.py", line 1\n{error}\n'
            )
        return check

    def look(self, sha, *current, earlier=()):
        """Twice, since any job may run twice."""
        subject = Subject("fix-work", sha, "work", "main", Priority.BACKGROUND)
        red = {check: self.logs[check] for check in (*current, *earlier) if check in self.logs}
        for _ in range(2):
            found = follow(
                list(self.records.values()), subject, Checks(sha, current, (), earlier), red, START
            )
            self.records |= {each.id: each for each in found}
        return [(each.error, each.ending, each.seconds_lost) for each in self.records.values()]


@pytest.fixture
def branch():
    return Branch()


def test_a_matrix_and_further_pushes_are_one_failure_until_every_job_passes(branch):
    branch.look("a", branch.job(PRICE, "3.11"), branch.job(PRICE, "3.12"))
    assert branch.look("b", branch.job(None, "3.11"), branch.job(PRICE, "3.12")) == [(PRICE, None, 180)]
    assert branch.look("c", branch.job(None, "3.11"), branch.job(None, "3.12")) == [(PRICE, "fixed", 180)]


def test_an_error_that_gives_way_to_another_is_over_and_one_that_returns_is_new(branch):
    for sha, error in zip("abc", (PRICE, NAME, PRICE), strict=True):
        seen = branch.look(sha, branch.job(error))
    assert seen == [(PRICE, "fixed", 60), (NAME, "fixed", 60), (PRICE, None, 60)]


@pytest.mark.parametrize("state", [State.PENDING, State.SKIPPED, State.CANCELLED])
def test_a_check_that_says_nothing_fixes_nothing(branch, state):
    branch.look("a", branch.job(PRICE))
    assert branch.look("b", branch.job(state=state), branch.job(name="lint")) == [(PRICE, None, 60)]


def test_a_failure_of_infrastructure_hides_an_error_and_does_not_fix_it(branch):
    branch.look("a", branch.job(PRICE))
    assert [ending for _, ending, _ in branch.look("b", branch.job(DISK))] == [None, None]
    assert [bool(each.unfixable) for each in branch.records.values()] == [False, True]


@pytest.mark.parametrize("was_seen_red", [True, False])
def test_a_flake_counts_once_whether_or_not_it_was_seen_red(branch, was_seen_red):
    red = branch.job(PRICE)
    if was_seen_red:
        branch.look("a", red)
    assert branch.look("a", branch.job(), earlier=(red,)) == [(PRICE, "flaked", 60)]


def test_a_long_failure_keeps_its_time_but_not_every_commit(branch):
    for sha in range(40):
        seen = branch.look(str(sha), branch.job(PRICE))
    assert (seen, len(branch.records["fix-work 1"].commits)) == ([(PRICE, None, 2400)], 30)
