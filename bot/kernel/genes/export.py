"""Writes a learned gene in the form that people write, for them to correct."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import yaml

from bot.kernel.change import Change, FileChange, Files, lines_of
from bot.kernel.errors import EvoError
from bot.kernel.genes.editing import change_of
from bot.kernel.genes.format import Definition
from bot.kernel.genes.lookup import text_of
from bot.kernel.genes.matching import answered, wording
from bot.kernel.genes.reading import GeneFile
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.memory import Memory
from bot.kernel.rewrite import Example, isolate
from bot.kernel.rewrite.declared import Unsure
from bot.kernel.rewrite.pattern import Pattern
from bot.kernel.rewrite.rules import Rewrite
from bot.kernel.signals.failure import Signal
from bot.kernel.syntax.languages import PROGRAMS
from bot.kernel.syntax.lines import bare, differences
from bot.kernel.tools import TOOLS

LANGUAGES = get_args(Definition.model_fields["language"].annotation)
LONGEST_EXAMPLE = 60
"""In lines. Of a longer file, only the log is shown."""


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


_Dumper.add_representer(str, _Dumper.represent_str)


def as_yaml(gene: Gene, memory: Memory, written: Sequence[GeneFile] = ()) -> str:
    """Rules for code stay rules. The rest of the newest fix becomes text to replace."""
    if text := text_of(gene.id, written):
        return text
    if tool := next((tool for tool in TOOLS.values() if tool.gene == gene.id), None):
        return _dump({"summary": tool.title, "signals": [tool.reports], "tool": tool.name})
    if not gene.capsules:
        raise EvoError(f"the file of gene {gene.id} is not here")
    if draft := next(filter(None, (memory.drafts.get(c.patch) for c in reversed(gene.capsules))), None):
        return draft.text
    evidence = memory.evidence((gene.teachers or gene.capsules)[-1].evidence)
    fix = isolate(evidence.change, evidence.failure)
    teacher = Example(fix.change or evidence.change, evidence.failure)
    signals = fix.signals or evidence.failure.signals
    fields: dict[str, Any] = {
        "summary": gene.summary[:100],
        "reason": gene.strategy,
        "signals": list(dict.fromkeys(map(_pattern, signals))),
    }
    if gene.fixer:
        fields["tool"] = gene.fixer
    else:
        fields |= _code_rules([each.rule for each in memory.lesson(gene).rules])
        covered = _result(fields, teacher).paths
        fields["rules"] += [rule for f in teacher.change if f.path not in covered for rule in _text_rules(f)]
    fields["limits"] = gene.constraints.model_dump(mode="json", exclude_defaults=True)
    fields["examples"] = [_example(fields, teacher)]
    return _dump(fields)


def _dump(fields: dict[str, Any]) -> str:
    return yaml.dump(_present(fields), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def _code_rules(learned: Sequence[object]) -> dict[str, Any]:
    rewrites = [r for r in learned if isinstance(r, Rewrite) and r.zone == "code" and r.language in LANGUAGES]
    if not rewrites:
        return {"rules": []}
    language = PROGRAMS[rewrites[0].language]
    rules: list[dict[str, Any]] = []
    imports: list[str] = []
    for rule in (each for each in rewrites if each.language == language.name):
        if rule.move and all(rule.move):
            rules.append({"rename": {language.dot.join(rule.move[0]): language.dot.join(rule.move[1])}})
        elif language.grammar:
            receiver = "$receiver" if rule.pattern[0].value in (".", "::") else ""
            rules.append({"replace": receiver + _code(rule.pattern), "to": receiver + _code(rule.template)})
            roots = [part.value for part in (*rule.pattern, *rule.template) if part.kind == "root"]
            imports += [f"import {root}" for root in roots if language.name == "python"]
            imports += [language.grammar.write_import(each, "") for each in rule.imports]
    return {"language": language.name, "rules": rules, "imports": sorted(set(imports))}


def _code(pattern: Pattern) -> str:
    marks = {"hole": "$", "arguments": "$$$"}
    texts = (
        part.gap + (f"{marks[part.kind]}x{part.value}" if part.is_hole else part.text) for part in pattern
    )
    return " ".join("".join(texts).split())


def _text_rules(file: FileChange) -> Iterator[dict[str, Any]]:
    """Added lines hang on the line above them."""
    if file.before is None or file.after is None:
        return
    old, new = bare(file.before), bare(file.after)
    for start, end, new_start, new_end in differences(old, new):
        if start == end or new_start == new_end:
            above, below = (1, 0) if start else (0, 1)
            start, new_start, end, new_end = start - above, new_start - above, end + below, new_end + below
        pattern = r"\r?\n".join(map(_escaped, old[start:end]))
        if pattern.strip():
            replacement = "\n".join(new[new_start:new_end]).replace("\\", "\\\\")
            yield {"text": f"(?m)^{pattern}(\\r?)$", "to": f"{replacement}\\1", "files": [f"/{file.path}"]}


def _result(fields: dict[str, Any], teacher: Example) -> Change:
    """What the gene, as far as it is written, does to its teacher's files."""
    tree = Files({file.path: file.before for file in teacher.change if file.before is not None})
    try:
        definition = Definition.model_validate(_present(fields))
        return change_of(definition, answered(definition, teacher.failure), tree)
    except (ValueError, Unsure):
        return Change()


def _example(fields: dict[str, Any], teacher: Example) -> dict[str, str]:
    log = {"log": teacher.failure.evidence}
    for file in teacher.change:
        alone = Example(Change((file,)), teacher.failure)
        if file.before and len(lines_of(file.before)) <= LONGEST_EXAMPLE and (made := _result(fields, alone)):
            return log | {"file": file.path, "before": file.before, "after": made.files[0].after or ""}
    return log


def _pattern(signal: Signal) -> str:
    """The path that Python adds to an import's error differs from one machine to the next."""
    return _escaped(
        re.sub(r" \(\S*[/\\]\S*\)|\. Did you mean.*", "", wording(signal)).partition("\n")[0][:200]
    )


def _escaped(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
