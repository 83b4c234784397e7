"""When a person's fix is what a tool gives, the tool's gene gets the credit, and no patch is kept."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from bot.kernel import learning
from bot.kernel.change import Change, FileChange
from bot.kernel.memory.assets import Gene, Outcome
from bot.kernel.memory.events import Moved
from bot.kernel.memory.store import Draft
from bot.kernel.repair import Mutation, Problem, RunTool
from bot.kernel.tools import TOOLS, jobs
from bot.sources import tools


def maker(problem: Problem, fix: Change, run: Callable[[RunTool], Change] | None = None) -> Gene | None:
    """The gene of the tool that gives `fix`, and answers the whole failure. `run` runs a project's tool."""
    called_for = (job for tool in TOOLS.values() for job in jobs(tool, problem))
    record = partial(problem.memory.record_of, now=problem.now)
    for offer in (offer for job in called_for for offer in tools.ways(job, record(job.tool.gene), problem)):
        if not isinstance(offer, Mutation | RunTool) or not problem.causes <= offer.aims:
            continue
        if isinstance(offer, Mutation):
            if _is_part(offer.change, fix):
                return offer.genes[0]
        elif _looks_made_by(offer, fix) or (run and _is_part(offer.mutation(run(offer)).change, fix)):
            return offer.gene
    return None


def credit(draft: Draft, gene: Gene, fix: learning.Fix) -> Gene:
    """Count a verified fix as the tool's success. A person's word also brings a revoked tool back."""
    if fix.vouched and gene.state == "revoked":
        draft.record(Moved(gene=gene.id, state="candidate", reason="a person taught it again"))
    if fix.proof == "verified":
        outcome = Outcome(case=fix.case, at=draft.now, result="success", pull=fix.origin.pull)
        learning.credit(draft, gene.id, outcome)
    return draft.memory.gene(gene.id) or gene


def _is_part(made: Change, fix: Change) -> bool:
    return bool(made) and {(f.path, f.after) for f in made} <= {(f.path, f.after) for f in fix}


def _looks_made_by(tool: RunTool, fix: Change) -> bool:
    """A formatter is known by an edit of layout alone, and a lock refresh by its files."""
    kind = TOOLS[tool.name].kind
    if kind == "lock":
        return bool(fix) and set(fix.paths) <= set(tool.files)
    own = [file for file in fix if file.path in tool.files or not tool.files]
    return kind in ("formatter", "hooks") and bool(own) and all(map(_keeps_every_word, own))


def _keeps_every_word(file: FileChange) -> bool:
    before, after = (Counter(re.findall(r"\w+", text or "")) for text in (file.before, file.after))
    return None not in (file.before, file.after) and before == after
