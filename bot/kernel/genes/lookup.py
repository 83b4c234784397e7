"""Finds a gene by its id, be it learned, written or built in."""

from collections.abc import Sequence
from datetime import datetime

from bot.kernel.genes.builtin import builtin_genes
from bot.kernel.genes.reading import GeneFile
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.memory import Memory
from bot.kernel.tools import TOOLS


def built_in(memory: Memory | None, now: datetime) -> list[Gene]:
    """The migrations and the tools, each with its record in `memory`, if any."""
    tools = [_recorded(tool.gene, tool.title, memory, now) for tool in TOOLS.values()]
    return [*with_records(builtin_genes(), memory, now), *tools]


def with_records(files: Sequence[GeneFile], memory: Memory | None, now: datetime) -> list[Gene]:
    return [_recorded(file.id, file.definition.summary, memory, now) for file in files]


def find(name: str, memory: Memory, now: datetime, written: Sequence[GeneFile] = ()) -> Gene:
    """As `Memory.find`, but a written or built-in gene need not have a record yet."""
    wanted = name.strip().strip("`").lower()
    declared = (*with_records(written, memory, now), *built_in(memory, now)) if "." in wanted else ()
    return next((gene for gene in declared if gene.id == wanted), None) or memory.find(name)


def text_of(name: str, written: Sequence[GeneFile] = ()) -> str | None:
    """The file of a written or built-in gene."""
    files = (*written, *builtin_genes()) if "." in name else ()
    return next((file.text for file in files if file.id == name), None)


def _recorded(name: str, summary: str, memory: Memory | None, now: datetime) -> Gene:
    record = (memory and memory.gene(name)) or Gene.declared(name, now)
    return record.model_copy(update={"summary": summary})
