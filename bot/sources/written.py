"""The genes that a repository or its organisation wrote in `.github/evo/genes`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.kernel.change import Change
from bot.kernel.gate import is_test
from bot.kernel.genes.editing import change_of
from bot.kernel.genes.format import Definition
from bot.kernel.genes.matching import answered, is_quoted
from bot.kernel.genes.reading import read_genes
from bot.kernel.memory.assets import Constraints, Gene
from bot.kernel.repair import Mutation, Offer, Problem, RunTool, Share, Skipped
from bot.kernel.rewrite.declared import Unsure
from bot.kernel.rewrite.places import named_lines
from bot.kernel.signals.failure import Signal
from bot.sources import tools

NAME = "written"


def offers(problem: Problem) -> Iterator[Offer]:
    written = read_genes(problem.gene_files, problem.config)
    yield from (Skipped(f"a written gene is invalid: {fault}") for fault in written.faults)
    matchers = (*problem.config.matchers, *problem.memory.genome.matchers)
    for file in written.genes:
        signals = answered(file.definition, problem.failure)
        if not signals and not is_quoted(file.definition, problem.failure):
            continue
        if fault := next(file.failing_examples(matchers), None):
            yield Skipped(f"gene {file.id} is passed over: {fault.splitlines()[0]}")
            continue
        origin = f"It comes from gene {file.id}, in {file.name}."
        record = record_of(file.id, problem)
        yield from offers_of(
            file.definition, record, signals or problem.failure.signals, problem, NAME, origin
        )


def record_of(name: str, problem: Problem) -> Gene:
    return problem.memory.gene(name) or Gene.declared(name, problem.now)


def offers_of(
    definition: Definition,
    record: Gene,
    signals: Sequence[Signal],
    problem: Problem,
    source: str,
    origin: str,
) -> Iterator[Offer]:
    """What a gene in YAML offers for the signals that it answers. `record` is credited with the outcome."""
    if problem.only and problem.only.id != record.id:
        return
    if record.state == "revoked":
        yield Skipped(f"gene {record.id} is passed over (revoked: {record.history[-1].reason})")
        return
    limits = record.constraints if record.learned else Constraints(**dict(definition.limits))
    gene = record.model_copy(update={"summary": definition.summary, "constraints": limits})
    aims = problem.causes & {signal.fingerprint for signal in signals}
    explanation = " ".join(filter(None, [definition.reason, origin]))
    if definition.tool:
        for offer in tools.for_gene(definition.tool, gene, aims, problem):
            if isinstance(offer, Mutation | RunTool):
                offer = replace(offer, source=source, title=gene.summary, explanation=explanation)
            yield offer
        return
    try:
        change = change_of(definition, signals, problem.tree)
    except Unsure as doubt:
        yield Skipped(f"gene {gene.id} does not apply: {doubt}")
        return
    for each in filter(None, dict.fromkeys([change, _smaller(change, signals, problem)])):
        yield Mutation(each, source, gene.summary, explanation, aims, (Share(gene, each, aims, "rules"),))


def _smaller(change: Change, signals: Sequence[Signal], problem: Problem) -> Change:
    """The part to fall back on if the gate refuses the whole, for its size or for what it does to tests."""
    limits, logged = problem.config.limits, named_lines(signals, change.paths)
    if len(change.files) > limits.files or change.lines > limits.lines:
        return Change(tuple(file for file in change if file.path in logged))
    return Change(tuple(file for file in change if file.path in logged or not is_test(file.path)))
