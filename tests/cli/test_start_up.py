"""A command imports nothing slow that it has no use for."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("command", "code", "unused"),
    [
        ("signals - --json", 0, {"pydantic", "yaml", "ast_grep_py"}),
        ("replay --log -", 1, {"bot.agent", "httpx", "jinja2"}),
    ],
)
def test_what_a_command_leaves_unloaded(repository, command, code, unused):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bot", *command.split()],
        cwd=repository("shop", {"app.py": ""}).path,
        input="ValueError: the cart is empty\n",
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "bot.kernel.signals" in loaded, loaded & unused) == (code, True, set())
