"""ruff, flake8, pylint, mypy, pyright, black, isort and pre-commit."""

import re
from itertools import takewhile

from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import PATH, SPACED, frame
from bot.kernel.signals.rule import Finding, Rank, Rule, first, paragraph

_PLACE = rf"(?P<file>{SPACED}(?:[A-Za-z]:)?[^\s:]+\.(?:py[ix]?|ipynb)):(?:cell \d+:)?(?P<line>\d+)(?::\d+)*:?"
_WRAPPED = r" ?(?!\S+:\d+:|Found \d+ error|\S+: (?:error|note):)\S"
_FIXABLE = r"(?P<code>[a-z][a-z\d-]+): \[\*\] (?P<message>.+)"
_CHANGED_FILE = rf"(?:Fixing |reformatted |diff --git a/\S+ b/)({PATH})$"


def _lint(finding: Finding, log: Log) -> Finding:
    """Lengths and line numbers in the message vary from site to site."""
    words = re.sub(r"(?<![\w.'`])\d+(?![\w.'`])| characters", "", finding.message)
    words = re.sub(r"[\s()>]+", " ", words).lower()
    names = " ".join(re.findall(r"[`']([^`']+)[`']", finding.message))
    by_ruff = "`" in finding.message or "[*]" in log[finding.at] or finding.message[0].isupper()
    tool = "ruff" if by_ruff and finding.tool == "flake8" else finding.tool
    return finding.using(tool=tool, identity=f"{finding.code} {words} {names}")


def _pointed(finding: Finding, log: Log) -> Finding | None:
    """Since 0.12, ruff gives the place on the next line."""
    if not (place := first(log.after(finding.at, 1), r"--> (.+?\.(?:pyi?|ipynb|toml)):(?:cell \d+:)?(\d+)")):
        return None
    finding = finding.using([place[0]], frames=(frame(*place[1].groups()),))
    if finding.code == "unformatted":
        return finding.using(code="format", identity="format ruff")
    return _lint(finding, log)


def _mypy(finding: Finding, log: Log) -> Finding | None:
    """With `pretty`, mypy wraps its message, and then quotes the source with a mark beneath."""
    if finding.code:
        return finding
    rest = paragraph(takewhile(lambda item: re.match(_WRAPPED, item[1]), log.after(finding.at, 12)))
    is_bare = log[finding.at].endswith("error:")
    words = [] if is_bare else [finding.message]
    for count, text in enumerate(rest.values(), 1):
        if coded := re.fullmatch(r"(.*?) *\[([a-z-]+)\]", text):
            message = " ".join([*words, coded[1]]).strip()
            return finding.extended(list(rest)[:count], message=message, code=coded[2])
        words.append(text)
    if rest and (mark := first(log.after(max(rest), 2), r"\^~*(?:\.\.\.)?$")):
        return finding.extended([*rest, mark[0]], message=" ".join(words))
    return None if is_bare else finding


def _hook(finding: Finding, log: Log) -> Finding:
    """A hook's own diagnostics are read by other rules. This is for hooks that only change files."""
    said = paragraph(log.after(finding.at, 6), until=r".*\.{3}.*(?:Passed|Failed|Skipped)$")
    name = finding.symbols[0]
    changed = first(said.items(), "- files were modified by this hook")
    if not changed:
        return finding.using(rank=Rank.HINT, code=name, message=f"hook {name} failed")
    named = [(index, re.match(_CHANGED_FILE, text)) for index, text in log.after(finding.at, 2000)]
    files = dict([(index, frame(found[1])) for index, found in named if found][:20])
    message = f"hook {name} modified files"
    return finding.using([changed[0], *files], code=name, message=message, frames=tuple(files.values()))


def _format(tool: str, pattern: str) -> Rule:
    return Rule(tool, pattern, code="format", identity=f"format {tool}")


RULES = (
    Rule("pylint", rf"{_PLACE} (?P<code>[CRWEF]\d{{4}}): (?P<message>.+)", read=_lint),
    Rule("flake8", rf"{_PLACE} (?:error: )?(?P<code>[A-Z]+\d+) (?:\[\*\] )?(?P<message>.+)", read=_lint),
    Rule(
        "ruff",
        r"(?P<code>[A-Z]+\d{3,4}|invalid-syntax|unformatted):? (?:\[\*\] )?(?P<message>.+)",
        read=_pointed,
    ),
    # In preview, ruff gives a rule's name and not its code.
    Rule("ruff", rf"{_PLACE} {_FIXABLE}", read=_lint),
    Rule("ruff", _FIXABLE, read=_pointed),
    Rule("mypy", rf"{_PLACE} error:(?: (?P<message>.+?)(?: +\[(?P<code>[a-z-]+)\])?)?$", read=_mypy),
    Rule(
        "pyright", rf"{_PLACE} - (?P<severity>error|warning): (?P<message>.+?)(?: \((?P<code>report\w+)\))?$"
    ),
    _format("ruff", r"Would reformat: (?P<file>.+)"),
    _format("ruff", rf"{_PLACE} unformatted: (?P<message>.+)"),
    _format("black", r"would reformat (?P<file>.+)"),
    _format("isort", r"ERROR: (?P<file>.+) Imports are incorrectly sorted"),
    Rule("black", r"error: cannot format (?P<file>.+?): (?P<message>.+)"),
    Rule("pre-commit", r"- hook id: (?P<symbol>\S+)", read=_hook),
    Rule("pre-commit", r".*\.{3}Failed$|- exit code: \d|pre-commit hook\(s\) made changes", Rank.EXIT),
)
