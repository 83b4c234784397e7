from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from bot.kernel import cycle
from bot.kernel.change import Change, FileChange
from bot.kernel.memory.events import Journaled
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.growth import Decision, JournalEntry
from bot.kernel.memory.store import Store

NOW = datetime(2030, 1, 1, tzinfo=UTC)
RETRY = "Raise the retry limit of uploads to 3"
numbers = count()


def entry(change, *files, outcome="started", mode="implement", objective=""):
    decision = Decision(diagnosis="", chosen_change=change, mode=mode, target_files=files)
    return JournalEntry(
        id=f"cycle-{next(numbers)}", at=NOW, decision=decision, outcome=outcome, objective=objective
    )


@pytest.fixture
def after(tmp_path):
    def memory(*entries):
        store = Store(FolderBackend(tmp_path), lambda: NOW)
        store.record("Journal", *(Journaled(entry=each) for each in entries))
        return store.read()

    return memory


@pytest.mark.parametrize(
    ("change", "refused"),
    [("Raise the upload retry limit to 5", True), ("Log the cause when uploads time out", False)],
)
def test_a_variation_is_refused_and_other_work_on_the_same_file_is_not(after, change, refused):
    memory = after(entry(RETRY, "up.py", outcome="merged"))
    assert bool(cycle.repeated_idea(memory, entry(change, "up.py"))) is refused


@pytest.mark.parametrize(("outcome", "refused"), [("rejected", True), ("reverted", True), ("merged", False)])
def test_only_a_rejection_never_ages(after, outcome, refused):
    memory = after(
        entry(RETRY, outcome=outcome), *(entry("", outcome="nothing") for _ in range(cycle.RECENT))
    )
    assert bool(cycle.repeated_idea(memory, entry(RETRY))) is refused


def test_a_person_may_ask_again_for_what_was_withdrawn(after):
    memory = after(entry(RETRY, outcome="withdrawn"))
    assert cycle.repeated_idea(memory, entry(RETRY))
    assert not cycle.repeated_idea(memory, entry(RETRY, objective="Try again"))


def test_a_fourth_cycle_in_a_row_must_leave_the_same_file_alone(after):
    memory = after(*(entry(word, "README.md", outcome="merged") for word in ("Badges", "Typos", "Links")))
    assert "all about README.md" in cycle.repeated_idea(memory, entry("Emoji", "README.md"))
    assert not cycle.repeated_idea(memory, entry("Emoji", "cart.py"))


def test_a_patch_that_differs_only_in_its_numbers_is_a_repeat(after):
    def patch(old, new):
        return Change((FileChange("up.py", old, new),))

    memory = after(cycle.with_patch(entry(RETRY, outcome="merged"), patch("LIMIT = 2\n", "LIMIT = 3\n")))
    assert cycle.repeated_patch(memory, patch("LIMIT = 3\n", "LIMIT = 40\n"), entry("Be robust"))
    assert not cycle.repeated_patch(
        memory, patch("LIMIT = 3\n", "LIMIT = read('limit')\n"), entry("Configure")
    )


def test_the_next_cycle_is_due_a_whole_period_after_the_last(after):
    memory, period = after(entry("", outcome="nothing")), timedelta(hours=8)
    assert not cycle.is_due(memory, period, NOW + timedelta(hours=7))
    assert cycle.is_due(memory, period, NOW + period)
