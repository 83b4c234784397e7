"""Runs the tool that the engine names."""

from collections.abc import Callable
from pathlib import Path

from bot.drivers.local.sandbox import Ran
from bot.kernel.config import Config
from bot.kernel.repair import RunTool


def obstacle(tool: RunTool, config: Config, root: Path) -> str | None:
    """Why the tool cannot run in the checkout at `root`, if it cannot."""
    return None if tool.name in config.fixers else "this repository declares no such fixer"


def run(tool: RunTool, config: Config, root: Path, shell: Callable[[str, Path], Ran]) -> None:
    """Let the tool edit the files under `root`. Its exit code is ignored: many fail after a fix."""
    shell(config.fixers[tool.name], root)
