"""The guide works as it is printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bot.kernel.config import load_config

GUIDE = (Path(__file__).parents[1] / "docs/guide.md").read_text()
LOCAL_STEPS, _, APP_STEPS = GUIDE.partition("## 3.")


def blocks(text, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.full
def test_the_local_steps_print_what_the_guide_shows(tmp_path):
    (tmp_path / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", "".join(blocks(LOCAL_STEPS, "sh"))],
        cwd=tmp_path,
        env={"HOME": str(tmp_path), "PATH": path},
        capture_output=True,
        text=True,
    )
    first_fix, replayed = blocks(LOCAL_STEPS, "text|diff")
    assert first_fix in done.stdout, done.stderr
    assert replayed in done.stdout, done.stderr


def test_the_settings_for_dependabot_are_valid():
    config = load_config(*blocks(APP_STEPS, "yaml"))
    assert (config.allow_dependabot, config.auto_apply) == (True, ())
