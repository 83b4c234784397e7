"""Runs a gene's examples."""

from collections.abc import Sequence
from dataclasses import replace

from bot.kernel.change import Edited, FileChange, Files
from bot.kernel.genes.editing import change_of
from bot.kernel.genes.format import Definition, Example
from bot.kernel.genes.matching import answered, is_quoted, wording
from bot.kernel.rewrite.declared import Unsure
from bot.kernel.signals import read_log
from bot.kernel.signals.failure import Signal
from bot.kernel.signals.matcher import Matcher

FILES = {"python": "app.py", "javascript": "app.js", "go": "main.go", "rust": "main.rs", "java": "App.java"}


def fault_of(gene: Definition, example: Example, matchers: Sequence[Matcher] = ()) -> str | None:
    """Why the example fails, or None if it passes. After the first line may come a diff."""
    failure = read_log(example.log, matchers=matchers)
    signals = answered(gene, failure)
    if not signals and not is_quoted(gene, replace(failure, excerpt=example.log)):
        read = "; ".join(map(wording, failure.signals)) or "no error"
        return f"the gene does not answer this log, which Evo reads as: {read}"
    if example.before is None or gene.tool:
        return None
    path = path_of(gene, example)
    before, expected = _whole(example.before), _whole(example.after or example.before)
    tree = Files({path: before})
    try:
        actual = Edited(tree, change_of(gene, _placed(signals, path, before), tree)).read(path)
    except Unsure as doubt:
        return None if expected == before else f"the file was not changed: {doubt}"
    if actual == expected:
        return None
    return "the result differs from `after`\n" + "".join(FileChange(path, expected, actual).hunks)


def path_of(gene: Definition, example: Example) -> str:
    return example.file or FILES[gene.language]


def _placed(signals: Sequence[Signal], path: str, text: str) -> list[Signal]:
    """A log that names no place stands for every line of the example."""
    if any(signal.sites for signal in signals):
        return list(signals)
    lines = range(1, text.count("\n") + 1)
    return [replace(s, file=path, line=line) for s in signals or [Signal("log", None, "")] for line in lines]


def _whole(text: str) -> str:
    return text.rstrip("\n") + "\n"
