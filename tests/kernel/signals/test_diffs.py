import subprocess

import pytest

from bot.kernel.signals import read_log
from tests.kernel.signals.samples import actions_job, sample

PYTHON = (
    "shop/cart.py",
    "import os\ndef total( prices ) -> int:\n\n    return str(prices)\n",
    "def total(prices) -> int:",
)
CASES = {
    "black": PYTHON,
    "ruff-format": PYTHON,
    "pre-commit": PYTHON,
    "gofmt": (
        "cart.go",
        "package shop\n\nfunc Total() int {\n  return len(os.Args)\n}\n",
        "\treturn len(os.Args)",
    ),
    "rustfmt": (
        "src/lib.rs",
        "pub fn name(text: &str) -> &str {\n  text.trim_left()\n}\n",
        "    text.trim_left()",
    ),
}


@pytest.mark.parametrize("tool", CASES)
def test_git_applies_the_diff_that_a_formatter_printed(tool, tmp_path):
    path, before, formatted = CASES[tool]
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text(before)
    diff = read_log(actions_job(sample(tool))).printed_diff
    subprocess.run(["git", "apply"], input=diff, text=True, cwd=tmp_path, check=True)
    assert formatted in (tmp_path / path).read_text().splitlines()


@pytest.mark.parametrize(
    "output",
    [
        "--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n-x=1\n+x = 1\nthe log was cut here",
        "--- expected\n+++ actual\n@@ -1 +1 @@\n-1\n+2",
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x=1\n+x = 'ghp_" + "a1" * 18 + "'",
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x=1\n+x = [" + "1, " * 600 + "]",
    ],
    ids=["half a hunk", "a test's comparison", "a secret", "a line too long to keep"],
)
def test_a_diff_that_would_do_harm_is_not_offered(output):
    assert read_log(output).printed_diff is None
