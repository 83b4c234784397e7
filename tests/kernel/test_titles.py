import pytest

from bot.kernel.change import Change, FileChange
from bot.kernel.titles import joined, title_of


@pytest.mark.parametrize(
    ("before", "after", "title"),
    [
        ("f( 'a',1 )\n", 'f(\n    "a",\n    1,\n)\n', "Reformat a.py"),
        ("x = np.float(1)\ny = np.float(2)\n", "x = float(1)\ny = float(2)\n", "Replace np.float with float"),
        ("import a\n\nf(a.B)\n", "import a.c\n\nf(a.c.B)\n", "Replace a.B with a.c.B"),
        ("from a import B\n", "from a.c import B\n", "Replace a with a.c"),
        ("f(a)\ng(b)\n", "f(c)\ng(d)\n", None),
        ("f(a)\n", "f(a, b)\n", None),
        ("a\n", "b\nc\n", None),
        (None, "", None),
    ],
)
def test_a_title_says_what_changes_or_is_not_given(before, after, title):
    assert title_of(Change((FileChange("a.py", before, after),))) == title


def test_several_fixes_are_named_while_they_fit():
    assert joined("Sort imports", ["Format with ruff"]) == "Sort imports, and format with ruff"
    assert joined("Sort imports", ["x" * 40, "y" * 40]) == "Sort imports, and 2 more fixes"
