from dataclasses import replace

import pytest

from bot.kernel.change import Files
from bot.kernel.errors import EvoError
from bot.kernel.rewrite import Example, Lesson, printed
from bot.kernel.signals import read_log
from tests.kernel.rewrite.support import (
    applied,
    assert_replays,
    change,
    fix,
    proposals,
    raised,
    reason,
    trees,
)

WRONG = raised("AssertionError: 5 != 6", "test_it.py")
BODY = "a = 1\nb = 2\nc = 3\n-|total = a - b\n+|total = a + b\nd = 4\ne = 5\nf = 6\n"
UNTIED = fix(WRONG, {"sums.py": BODY})


@pytest.mark.parametrize(
    ("files", "how"),
    [
        ({"sums.py": BODY}, "exact"),
        ({"sums.py": "import os\n\n" + BODY.replace("\n", "\r\n") + "g = 7"}, "exact"),
        ({"src/sums.py": BODY}, "exact"),
        ({"sums.py": BODY.replace("c = 3", "c = 30\nz = 0")}, "three-way"),
    ],
)
def test_a_fix_with_no_tie_replays_as_a_patch(files, how):
    assert_replays([UNTIED], WRONG, files)
    assert proposals([UNTIED], WRONG, trees(files)[0]).candidates[0].how == how


@pytest.mark.parametrize("content", ["a = 1\nb = 2\nc = 3\ntotal = a * b\nd = 4\n", "total = a - b\n"])
def test_a_conflict_or_an_unrelated_file_is_declined(content):
    assert "does not fit" in reason([UNTIED], WRONG, {"sums.py": content})


def test_a_patch_creates_and_deletes_files_but_overwrites_none():
    example = Example(change({"old.cfg": "x\n"}, {"new.cfg": "y\n"}), read_log(WRONG), minimal=True)
    (candidate,) = proposals([example], WRONG, {"old.cfg": "x\n"}).candidates
    assert applied({"old.cfg": "x\n"}, candidate) == {"new.cfg": "y\n"}
    assert reason([example], WRONG, {"old.cfg": "x\n", "new.cfg": "mine\n"})


def test_a_patch_that_applies_is_completed_by_the_rules():
    log = raised("ImportError: cannot import name 'Crate' from 'depot'")
    guarded = (
        "-|from depot import Crate\n+|try:\n+|    from depot.boxes import Crate\n+|except ImportError:\n"
    )
    guarded += "+|    from depot import Crate\nCrate()\n"
    further = "-|from depot import Crate\n+|from depot.boxes import Crate\nx = Crate\n"
    assert_replays([fix(log, {"app.py": guarded})], log, {"app.py": guarded, "b.py": further})


def test_a_damaged_cache_is_an_error_with_a_message():
    with pytest.raises(EvoError, match="cached rules"):
        Lesson.from_json('{"rules": [{"rule": 1}]}')


def formatted(diff, files):
    return {
        file.path: file.after for file in printed(replace(read_log(WRONG), printed_diff=diff), Files(files))
    }


HEADER = "--- /home/runner/work/a/a/src/x.py\t2025-01-01\n+++ /home/runner/work/a/a/src/x.py\t2025-01-01\n"


def test_a_printed_diff_applies_where_its_lines_now_stand():
    diff = HEADER + "@@ -1,3 +1,3 @@\n a = 1\n\n-b=2\n+b = 2\n"
    assert formatted(diff, {"src/x.py": "import os\r\na = 1\r\n\r\nb=2\r\n"}) == {
        "src/x.py": "import os\r\na = 1\r\n\r\nb = 2\r\n"
    }


def test_a_printed_diff_may_only_end_the_last_line_or_trim_spaces():
    ending = HEADER + "@@ -1 +1 @@\n-a = 1\n\\ No newline at end of file\n+a = 1\n"
    assert formatted(ending, {"src/x.py": "a = 1"}) == {"src/x.py": "a = 1\n"}
    assert formatted(HEADER + "@@ -1 +1 @@\n-a = 1\n+a = 1\n", {"src/x.py": "a = 1  \n"}) == {
        "src/x.py": "a = 1\n"
    }


@pytest.mark.parametrize(
    "diff",
    [
        HEADER + "@@ -1 +1 @@\n-b=2\n+b = 2\n@@ -5 +5 @@\n-gone\n+here\n",
        HEADER + "@@ -1,9 +1,9 @@\n-b=2\n",
        "--- a/../x.py\n+++ b/../x.py\n@@ -1 +1 @@\n-b=2\n+b = 2\n",
        None,
    ],
)
def test_a_printed_diff_that_does_not_apply_whole_gives_nothing(diff):
    assert formatted(diff, {"src/x.py": "b=2\n"}) == {}


@pytest.mark.parametrize(
    ("second", "after"),
    [
        ("@@ -1,3 +1,3 @@\n import b, a\n \n-x=1\n+x = 1\n", "import a, b\n\nx = 1\n"),
        ("@@ -1,3 +1,3 @@\n import a, b\n \n-x=1\n+x = 1\n", "import a, b\n\nx = 1\n"),
        ("@@ -1,2 +1,2 @@\n-import b, a\n+import a, b\n \n", "import a, b\n\nx=1\n"),
        ("@@ -1,2 +1,2 @@\n-import b, a\n+import b,  a\n \n", "import a, b\n\nx=1\n"),
    ],
    ids=["from the original", "from the first's result", "the same again", "a conflict"],
)
def test_two_formatters_diffs_for_one_file_both_apply(second, after):
    head = "--- a/m.py\n+++ b/m.py\n"
    diff = f"{head}@@ -1,2 +1,2 @@\n-import b, a\n+import a, b\n \n{head}{second}"
    change = printed(replace(read_log(WRONG), printed_diff=diff), Files({"m.py": "import b, a\n\nx=1\n"}))
    assert [file.after for file in change] == [after]
