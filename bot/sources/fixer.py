"""The commands that a repository declares under `fixers`."""

import re
from collections.abc import Iterator

from bot.kernel.repair import Offer, Problem, RunTool
from bot.kernel.tools import TOOLS, jobs

NAME = "fixer"
LAUNCHER = re.compile(r"(python[\d.]*( -m)?|node|npx|uvx|(npm|pnpm|yarn|uv|pipx|poetry) (run|exec)) ")
"""Only starts another program. A Python error is no reason to run `python -m black`."""


def offers(problem: Problem) -> Iterator[Offer]:
    """Offer the fixers that a matching gene names, then those that run a tool which failed."""
    declared = {} if problem.only else problem.config.fixers
    if not declared:
        return
    tools = {signal.tool.lower() for signal in problem.failure.signals}
    tools |= {name for tool in TOOLS.values() if jobs(tool, problem) for name in (tool.name, tool.program)}
    genes = problem.memory.answering(problem.causes)
    named = [gene.fixer for gene in genes if gene.fixer and gene.state in ("candidate", "promoted")]
    alike = [name for name, command in declared.items() if tools & {name.lower(), *_programs(command)}]
    for name in dict.fromkeys(named + alike):
        if name in declared:
            yield run(name, problem)


def run(name: str, problem: Problem) -> RunTool:
    explanation = f"It is what this repository's fixer {name} changed."
    return RunTool(name, NAME, f"Run {name}", explanation, problem.causes)


def _programs(command: str) -> list[str]:
    launcher = LAUNCHER.match(command)
    return command[launcher.end() if launcher else 0 :].split()[:3]
