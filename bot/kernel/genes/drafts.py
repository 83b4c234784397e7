"""A gene that a model hands in with its fix."""

from collections.abc import Iterator, Sequence

from bot.kernel.change import Change, Tree
from bot.kernel.config import Config
from bot.kernel.errors import EvoError
from bot.kernel.genes import python
from bot.kernel.genes.editing import change_of
from bot.kernel.genes.format import Definition, Rule
from bot.kernel.genes.matching import answered
from bot.kernel.genes.reading import read_gene
from bot.kernel.memory.events import Drafted
from bot.kernel.redact import holds_secret
from bot.kernel.repair import Problem
from bot.kernel.rewrite.declared import Unsure
from bot.kernel.signals.failure import Failure

LONGEST = 4000


def read_draft(text: str) -> Definition:
    return read_gene("gene.yml", text, Config()).definition


def drafted(text: str, problem: Problem, fix: Change, secrets: Sequence[str] = ()) -> list[Drafted]:
    """The event that keeps a model's gene, if it may be kept. It has no effect until `fix` is learned."""
    fits = 0 < len(text) <= LONGEST and not holds_secret(text, secrets)
    kept = fits and _reproduces(text, problem.failure, problem.tree, fix)
    return [Drafted(patch=fix.digest, text=text)] if kept else []


def _reproduces(text: str, failure: Failure, tree: Tree, fix: Change) -> bool:
    """Whether the gene makes exactly this fix, and holds nothing that the fix does not put to the test."""
    try:
        gene = read_draft(text)
        signals = answered(gene, failure)
        if not signals or set(change_of(gene, signals, tree)) != set(fix):
            return False
    except (EvoError, Unsure):
        return False

    def is_needed(index: int) -> bool:
        others = gene.model_copy(update={"rules": (*single[:index], *single[index + 1 :])})
        try:
            return set(change_of(others, signals, tree)) != set(fix)
        except Unsure:
            return True

    single = [each for rule in gene.rules for each in _one_by_one(rule)]
    added = "".join(line for file in fix for line in file.added)
    all_defined = all(f" {python.defined_name(source)}" in added for source in gene.define)
    return all_defined and all(map(is_needed, range(len(single))))


def _one_by_one(rule: Rule) -> Iterator[Rule]:
    names = rule.rename or rule.attributes
    yield from (rule.model_copy(update={rule.kind: {old: new}}) for old, new in names.items())
    if not names:
        yield rule
