import pytest

from bot.kernel.signals import count_tests, read_log
from tests.kernel.signals.samples import actions_job, sample

RED, GREEN = "=== 1 failed, 9 passed in 0.12s ===\n", "=== 10 passed in 0.12s ===\n"


@pytest.mark.parametrize(
    ("output", "count"),
    [
        ("=== 1 failed, 7 passed, 2 skipped, 3 deselected, 1 warning in 61.02s (0:01:01) ===", 8),
        ("3 passed, 1 xfailed in 0.02s", 4),
        ("no tests ran in 0.01s", 0),
        ("1 error in 0.05s", 0),
        ("Ran 12 tests in 0.1s\n\nFAILED (failures=1, skipped=2)", 10),
        ("Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 skipped, 4 passed, 7 total", 5),
        (" Test Files  1 passed (1)\n      Tests  1 failed | 2 passed (3)", 3),
        ("  4 passing (9ms)\n  1 pending\n  2 failing", 6),
        ("# tests 5\n# pass 3\n# fail 1\n# skipped 1", 4),
        ("test result: ok. 3 passed; 0 failed; 1 ignored\ntest result: ok. 3 passed; 0 failed; 0 ignored", 6),
        (
            "[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.1 s\n"
            "[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1",
            4,
        ),
        ("9 examples, 1 failure, 2 pending", 7),
        ("OK (4 tests, 9 assertions)", 4),
        ("Failed!  - Failed:     1, Passed:     3, Skipped:     1, Total:     5, Duration: 9 ms", 4),
        ("=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- FAIL: TestB (0.00s)", 2),
        ("--- FAIL: TestB (0.00s)\nFAIL", None),
        ("a.py:1:1: F401 'os' imported but unused", None),
        (GREEN + GREEN, 20),
        (RED + RED, 10),
        (RED + "run-last-failure: rerun previous 1 failure\n=== 1 failed in 0.01s ===", 10),
    ],
)
def test_tests_that_passed_or_failed_are_counted(output, count):
    assert count_tests(output) == read_log(actions_job(output)).tests_run == count


@pytest.mark.parametrize("name", ["pytest-long", "unittest", "jest", "vitest", "mocha", "cargo-test"])
def test_the_real_runners_are_counted(name):
    assert read_log(sample(name)).tests_run >= 1


def test_a_module_that_unittest_could_not_import_is_no_test():
    log = "ERROR: test_a (unittest.loader._FailedTest.test_a)\n\nRan 3 tests in 0.001s\n\nFAILED (errors=1)\n"
    assert count_tests(log) == 2
