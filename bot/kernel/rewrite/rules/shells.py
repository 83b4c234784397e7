"""Which shell reads a line of a workflow."""

import re

from bot.kernel.rewrite.rules.outline import Entry, Outline

_VARIABLE = re.compile(r"\$\{?([A-Z_][A-Z\d_]+)\b")


def shell_doubt(outline: Outline, line: int, old: str, new: str) -> str:
    """Why `new` may not work on this line: PowerShell takes `$NAME` as empty, and reports no error."""
    brought = sorted(set(_VARIABLE.findall(new)) - set(_VARIABLE.findall(old)))
    entry = outline.at.get(line - 1)
    if not (brought and entry and _may_run_in_powershell(outline, entry)):
        return ""
    return f"the fix reads ${brought[0]} from the environment, which PowerShell on Windows would not do"


def _may_run_in_powershell(outline: Outline, entry: Entry) -> bool:
    """A step that names no shell gets PowerShell on Windows."""
    match entry.lineage:
        case [Entry(label="jobs"), job, Entry(label="steps"), step, Entry(label="run"), *_]:
            defaults = [*_under(outline.top, "defaults"), *_under(job, "defaults")]
            if _under(step, "shell") or any(_says(outline, each, "shell:") for each in defaults):
                return False
            return any(_says(outline, each, "windows") for each in _under(job, "runs-on", "strategy"))
    return False


def _under(parent: Entry, *labels: str) -> list[Entry]:
    return [each for each in parent.children if each.label in labels]


def _says(outline: Outline, entry: Entry, word: str) -> bool:
    return any(word in line.partition("#")[0].lower() for line in outline.lines[entry.start : entry.end])
