"""Reads genes from their files. A fault is reported with its line, and spoils no other gene."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from bot.kernel import validation
from bot.kernel.change import Tree, is_safe_path
from bot.kernel.config import Config
from bot.kernel.document import ConfigError, Document, Place
from bot.kernel.errors import EvoError
from bot.kernel.genes import python, rules
from bot.kernel.genes.examples import fault_of
from bot.kernel.genes.format import FOLDER, Definition
from bot.kernel.genes.matching import implies_signals
from bot.kernel.memory.assets import WRITTEN
from bot.kernel.rewrite import declared
from bot.kernel.signals.matcher import Matcher
from bot.kernel.tools import TOOLS

SUFFIXES = (".yml", ".yaml")
MAX_GENES = 200


@dataclass(frozen=True)
class GeneFile:
    id: str
    name: str
    """The file, as messages name it."""
    text: str
    definition: Definition

    def failing_examples(self, matchers: Sequence[Matcher] = ()) -> Iterator[str]:
        for index, example in enumerate(self.definition.examples):
            if fault := fault_of(self.definition, example, matchers):
                line = Document(self.name, self.text).line(("examples", index))
                yield f"{self.name}, line {line}: example {index + 1} fails: {fault}"


@dataclass(frozen=True)
class Written:
    genes: list[GeneFile]
    faults: list[str]
    """One message for each file that cannot be used."""


def gene_files(repository: Tree | None, organisation: Tree | None = None) -> dict[str, str]:
    """The text of each gene's file, by name. The repository's takes the place of a namesake."""
    own = _texts(repository)
    taken = set(map(_stem, own))
    shared = {path: text for path, text in _texts(organisation).items() if _stem(path) not in taken}
    return own | {f"the organisation's {path}": text for path, text in shared.items()}


def read_genes(files: Mapping[str, str], config: Config) -> Written:
    genes: dict[str, GeneFile] = {}
    faults = []
    for name, text in islice(files.items(), MAX_GENES):
        try:
            gene = read_gene(name, text, config)
        except ConfigError as error:
            faults.append(str(error))
            continue
        if (first := genes.setdefault(gene.id, gene)) is not gene:
            faults.append(f"{name} has the same name as {first.name}")
    if len(files) > MAX_GENES:
        faults.append(f"only the first {MAX_GENES} of {len(files)} genes are read")
    return Written(list(genes.values()), faults)


def is_gene_file(path: str) -> bool:
    return path.startswith(f"{FOLDER}/") and path.lower().endswith(SUFFIXES)


def read_gene(name: str, text: str, config: Config) -> GeneFile:
    """Raises `ConfigError`. The gene's id comes from the last part of the file's name."""
    stem = _stem(name)
    if not re.fullmatch(r"[a-z0-9_.-]{1,80}", stem):
        raise ConfigError(f"{name}: name the file with at most 80 letters, digits, dots and hyphens")
    document = Document(name, text)
    definition = validation.validate(document, Definition)
    for place, fault in _faults(definition, config.fixers):
        raise document.error(document.line(place), fault)
    return GeneFile(f"{WRITTEN}{stem}", name, text, definition)


def _texts(tree: Tree | None) -> dict[str, str]:
    return {path: tree.read(path) or "" for path in filter(is_gene_file, tree.paths())} if tree else {}


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.lower()


def _faults(gene: Definition, fixers: Collection[str]) -> Iterator[tuple[Place, str]]:
    """What the schema alone cannot tell."""
    if gene.tool and gene.tool not in (*TOOLS, *fixers):
        known = ", ".join((*fixers, *TOOLS))
        yield ("tool",), f"tool should be the name of a tool or a fixer, never a command: {known}"
    if not gene.signals and not any(map(implies_signals, gene.rules)):
        yield (), "signals is missing"
    for index, rule in enumerate(gene.rules):
        if gene.language != "python" and (rule.decorator or rule.add):
            yield ("rules", index), "only Python has this kind of rule"
        try:
            declared.learned(rules.patterns(gene, rule))
        except EvoError as error:
            yield ("rules", index), f"this rule is invalid: {error}"
    for index, source in enumerate(gene.define):
        if gene.language != "python" or not python.defined_name(source):
            yield ("define", index), "define takes one Python function or class, after its imports"
    for index, example in enumerate(gene.examples):
        if example.file and not is_safe_path(example.file):
            yield ("examples", index, "file"), "file should be a path inside the repository"
        if example.after is not None and example.before is None:
            yield ("examples", index), "an example with `after` needs `before`"
