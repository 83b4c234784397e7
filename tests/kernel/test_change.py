import difflib
import random
import subprocess

import pytest

from bot.kernel.change import Change, FileChange
from bot.kernel.diffing import SMALL, unified
from bot.kernel.lockfiles import is_lock_file

TWO = "def a():\n    pass\n\n\ndef b():\n    pass\n"


def guarded(name):
    return Change((FileChange("m.py", TWO, TWO.replace(f"{name}():\n", f"{name}():\n    allow()\n")),))


def edited(size, kinds, seed):
    dice = random.Random(seed)
    old = [f"line {dice.randrange(kinds)}\n" for _ in range(size)]
    return old, [each for line in old for each in dice.choices([[line], [], [line, "new\n"]], [30, 1, 1])[0]]


def test_one_line_in_two_places_is_one_patch_but_two_exact_diffs():
    assert guarded("a").digest == guarded("b").digest
    assert guarded("a").exact_digest != guarded("b").exact_digest


def test_the_exact_digest_does_not_depend_on_the_order_of_files():
    files = (FileChange("a", "1\n", "2\n"), FileChange("b", None, "3\n"))
    assert Change(files).exact_digest == Change(files[::-1]).exact_digest


@pytest.mark.parametrize("size", [0, 1, 40, 600])
def test_an_ordinary_file_gets_the_diff_that_stored_digests_were_made_from(size):
    old, new = edited(size, 30, size)
    assert list(unified(old, [*new, "end\n"])) == list(difflib.unified_diff(old, [*new, "end\n"]))[2:]


@pytest.mark.parametrize("kinds", [5, 2000, 10**9])
def test_git_applies_the_diff_of_a_long_file(kinds, tmp_path):
    old, new = map("".join, edited(2 * SMALL, kinds, 1))
    change = Change((FileChange("long", old, new),))
    (tmp_path / "long").write_text(old)
    subprocess.run(["git", "apply", "-"], cwd=tmp_path, input=change.diff, text=True, check=True)
    assert (tmp_path / "long").read_text() == new
    assert kinds == 5 or change.lines < SMALL / 4


def test_lock_files_are_known_by_name_in_any_folder():
    assert all(map(is_lock_file, ["uv.lock", "web/pnpm-lock.yaml", "api/go.sum", "npm-shrinkwrap.json"]))
    assert not any(map(is_lock_file, ["package.json", "src/lock.py", "a.lock/notes.txt", "clock.json"]))
