"""The project's own formatters, linters and lock refreshes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from bot.kernel.errors import EvoError
from bot.kernel.memory.assets import Gene
from bot.kernel.repair import Mutation, Offer, Problem, RunTool, Skipped
from bot.kernel.tools import TOOLS, Job, Tool, jobs, jobs_on
from bot.kernel.tools.calls import PRE_COMMIT, scripts
from bot.tools import python_style

NAME = "tool"
STAND_IN = "builtin.tool.ruff-for-black"


def offers(problem: Problem) -> Iterator[Offer]:
    tools = [tool for tool in TOOLS.values() if not problem.only or problem.only.id == tool.gene]
    called_for = [job for tool in tools for job in jobs(tool, problem)]
    for job in called_for:
        gene = problem.memory.record_of(job.tool.gene, problem.now)
        yield from _revoked(gene) or ways(job, gene, problem)
    used = {job.tool for job in called_for}
    yield from _not_called_for([tool for tool in tools if tool not in used], problem)


def for_gene(name: str, gene: Gene, aims: frozenset[str], problem: Problem) -> Iterator[Offer]:
    """The offers of a gene that names a tool or a declared fixer."""
    if name in problem.config.fixers:
        yield RunTool(name, NAME, f"Run {name}", f"Gene {gene.id} names the fixer {name}.", aims, gene=gene)
    elif name in TOOLS:
        signals = [signal for signal in problem.failure.signals if signal.fingerprint in aims]
        for job in jobs_on(TOOLS[name], problem, signals):
            yield from ways(job, gene, problem)


def ways(job: Job, gene: Gene | None, problem: Problem) -> Iterator[Offer]:
    """The project's own copy goes first, unless it would need a workflow and Evo has the same tool."""
    tool = job.tool
    how = "upgrades only what the manifest asks for" if tool.kind == "lock" else "made only safe fixes"
    explanation = f"The project's own {tool.label} made this change. It {how}."
    run = RunTool(
        tool.name,
        NAME,
        tool.title_for(job.files),
        explanation,
        job.aims,
        job.files,
        gene,
        job.folder,
        job.arguments,
    )
    # A declared fixer of the same name is the fixer source's to offer.
    theirs = [] if tool.name in problem.config.fixers else [run]
    ours = _with_own_ruff(job, run, problem)
    is_ours_first = tool.program == "ruff" and not problem.check
    for offer in chain(ours, theirs) if is_ours_first else chain(theirs, ours):
        yield offer
        # Once people have turned a fix down, its variations go too.
        if isinstance(offer, Mutation) and offer.change.digest in problem.memory.rejections:
            return


def _with_own_ruff(job: Job, run: RunTool, problem: Problem) -> Iterator[Offer]:
    if job.tool.name not in python_style.SERVED:
        return
    run = replace(run, explanation="Evo ran its own ruff on the files, with the repository's settings.")
    if job.tool.name == "black":
        # It has a record of its own, so that its failures never revoke black.
        gene = problem.memory.record_of(STAND_IN, problem.now)
        run = replace(run, gene=gene, explanation="Evo ran its own ruff in black's place, with its settings.")
        if skipped := _revoked(gene):
            yield from skipped
            return
    try:
        yield from map(run.mutation, python_style.changes(job, problem))
    except EvoError as error:
        yield Skipped(f"Evo's own ruff gave no fix: {error}")


def _revoked(gene: Gene | None) -> list[Skipped]:
    if gene and gene.state == "revoked":
        return [Skipped(f"gene {gene.id} is revoked ({gene.history[-1].reason})")]
    return []


def _not_called_for(tools: Sequence[Tool], problem: Problem) -> Iterator[Skipped]:
    named = [tool for tool in tools if any(map(tool.reported, problem.failure.signals))]
    for tool in named:
        yield Skipped(f"{tool.name} was not run: the log names no file of this repository for it")
    said = "\n".join(problem.tree.read(path) or "" for path in (*scripts(problem.tree, ""), PRE_COMMIT))
    used = [tool.name for tool in tools if tool not in named and tool.label in said]
    if tools and not problem.only:
        others = "any other tool" if used or len(tools) - len(named) < len(TOOLS) else "a tool"
        listed = f"{', '.join(used)} or " if used else ""
        yield Skipped(f"the log shows no error for {listed}{others} that Evo knows")
