import pytest

from bot.kernel.change import Change, FileChange
from bot.kernel.quoting import quoted_diff

KEY = "-----BEGIN PRIVATE KEY-----\n" + f"{'hunter2' * 9}\n" * 9 + "-----END PRIVATE KEY-----"


def edit(before, after, path="settings.py"):
    return Change((FileChange(path, before, after),))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("PASSWORD='hunter2'", 'PASSWORD = "hunter2"\n'),
        ("PASSWORD='hunter2'\r\nA=1\r\n", "PASSWORD='hunter2'\r\nA = 1\r\n"),
        ("f(password='hunter2',token='hunter2b')\n", 'f(\n    "hunter2",\n    "hunter2b",\n)\n'),
        ("URL='redis://shop:hunter2@db'\n", 'URL = "redis://shop:hunter2@db"\n'),
        (f'PEM = """{KEY}"""\nA=1\n', f'PEM = """{KEY}"""\nA = 1\n'),
        ("PASSWORD = 'hunter2'\n", None),
    ],
)
def test_a_secret_is_masked_wherever_the_diff_shows_it(before, after):
    change = edit(before, after)
    shown = quoted_diff(change, ())
    assert "hunter2" in change.diff and "hunter2" not in shown
    assert shown.count("\n") == change.diff.count("\n")


@pytest.mark.parametrize(
    "change",
    [
        edit("PASSWORD = 'hunter2'\n" + "\n" * 9 + "A=1\n", "PASSWORD = 'hunter2'\n" + "\n" * 9 + "A = 1\n"),
        edit("set -e\n", "set -e\nTOKEN='a;b'\n", "run.sh"),
        edit('{"js-tokens": "^4.0.0"}\n', '{"js-tokens": "^5.0.0"}\n', "package-lock.json"),
    ],
)
def test_other_diffs_stay_exact(change):
    assert quoted_diff(change, ()) == change.diff
