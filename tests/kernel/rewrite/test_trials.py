from bot.kernel.rewrite import needed
from bot.kernel.rewrite.learning.trials import MOST_RUNS
from tests.kernel.rewrite.support import fix, raised

WRONG = raised("assert 5 == 6", "test_it.py")


def settings(count):
    return {"limits.py": "".join(f"-|a{n} = 0\n+|a{n} = 1\n\n" for n in range(count))}


def shrunk(log, files, *wanted):
    """What is left when the check needs just the `wanted` lines, and how often it ran."""
    example, runs = fix(log, files), []

    def passes(part):
        runs.append(part)
        return {*wanted} <= {line.strip() for file in part for line in file.added}

    found = needed(example.change, example.failure, passes)
    return [line.strip() for file in found.change for line in file.added], found.minimal, len(runs)


def test_the_hunks_that_a_check_needs_are_found_with_no_help_from_the_log():
    assert shrunk(WRONG, settings(12), "a2 = 1", "a9 = 1")[:2] == (["a2 = 1", "a9 = 1"], True)


def test_a_fix_of_one_hunk_costs_no_run():
    assert shrunk(WRONG, settings(1), "a0 = 1") == (["a0 = 1"], True, 0)


def test_the_hunk_that_the_log_points_at_is_tried_first():
    assert shrunk(raised("assert 5 == 6", "limits.py", 7), settings(40), "a3 = 1") == (["a3 = 1"], True, 1)


def test_the_check_overrules_the_log():
    assert shrunk(raised("assert 5 == 6", "limits.py", 7), settings(5), "a1 = 1")[0] == ["a1 = 1"]


def test_the_runs_are_limited_and_what_is_left_still_passes():
    wanted = [f"a{n} = 1" for n in range(0, 60, 2)]
    lines, minimal, runs = shrunk(WRONG, settings(60), *wanted)
    assert ({*wanted} <= {*lines}, minimal, runs) == (True, False, MOST_RUNS)


def test_the_same_edit_where_the_check_does_not_look_stays_in_the_fix():
    files = {"app.py": "-|a.old(1)\n+|a.new(1)\n\n-|b.old(2)\n+|b.new(2)\n\n-|TRIES = 1\n+|TRIES = 2\n"}
    log = raised("AttributeError: 'Cart' object has no attribute 'old'")
    assert shrunk(log, files, "a.new(1)")[0] == ["a.new(1)", "b.new(2)"]
