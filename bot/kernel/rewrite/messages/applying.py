"""Makes the edit that a rule gives for each report of a failure."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.kernel.change import Change, FileChange, Tree, is_safe_path, lines_of
from bot.kernel.rewrite.messages.rule import ANY, MessageRule, Parts, Place, filled, place_of, reports_of
from bot.kernel.rewrite.places import is_ours
from bot.kernel.signals.failure import Failure
from bot.kernel.syntax import Import, parse, still_parses, without_import
from bot.kernel.syntax.lines import BOM, bare, indent_of, spliced, with_lines
from bot.kernel.syntax.lists import removal

_LONGEST_LINE = 2000


@dataclass(frozen=True)
class Followed:
    change: Change
    causes: frozenset[str]
    """The fingerprints of the signals that it answers."""
    rules: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.change)


def follow(rules: Sequence[MessageRule], failure: Failure, tree: Tree) -> Followed:
    """Edit only where the log points. A report that no rule fits is left for the next round."""
    wanted = {signal.fingerprint for signal in failure.signals if signal.kind != "infra"}
    readable = (
        r
        for r in reports_of(failure)
        if r.cause in wanted and any(rule.read(r) is not None for rule in rules)
    )
    paths = tree.paths() if rules else ()
    placed = [(place, report) for report in readable if (place := place_of(report, paths))]
    texts: dict[str, str] = {}
    used: dict[tuple[Place, str], MessageRule] = {}
    shifted: set[tuple[str, int | None]] = set()
    # From the end, so that what comes before keeps its line and column.
    for place, report in sorted(placed, key=lambda pair: (-(pair[0].line or 0), -(pair[0].column or 0))):
        path, line = place.path, place.line
        text = texts[path] if path in texts else tree.read(path)
        is_done = (place, report.cause) in used or (line and (path, line) in shifted)
        if text is None or is_done or not (is_safe_path(path) and is_ours(path)):
            continue
        for rule in rules:
            values = rule.read(report)
            if values is not None and (result := edited(rule, values, text, place)) is not None:
                texts[path], used[place, report.cause] = result, rule
                if result.count("\n") != text.count("\n"):
                    shifted.add((path, line))
                break
    files = tuple(FileChange(path, tree.read(path), text) for path, text in sorted(texts.items()))
    return Followed(
        Change(files), frozenset(cause for _, cause in used), tuple(dict.fromkeys(map(str, used.values())))
    )


def edited(rule: MessageRule, values: Mapping[int, str], text: str, place: Place) -> str | None:
    """The file after the rule's edit, or None if the rule does not fit or would break it."""
    path, result = place.path, _result(rule, values, text, place)
    if result is None or result == text or not still_parses(path, text, result):
        return None
    if rule.retires and any(mentions(result, values[p]) for p in rule.old if isinstance(p, int) and p):
        return None
    return None if _leaves_undefined(rule, values, path, text, result, place.line) else result


def _result(rule: MessageRule, values: Mapping[int, str], text: str, place: Place) -> str | None:
    if rule.action == "remove import":
        return _without_import(filled(rule.old, values), place.path, text)
    if (found := _match(rule, values, text, place)) is None:
        return None
    at, match = found
    if rule.action == "replace":
        return _replaced(text, at, match, filled(rule.new, values))
    if rule.action == "remove item":
        return _without_item(text, at, match)
    if rule.action == "remove line":
        return _without_line(text, at)
    return _with_lines_at(text, at + (rule.action == "add below"), match.string, filled(rule.new, values))


def mentions(text: str, name: str) -> bool:
    return bool(re.search(bounded(name), text))


def bounded(text: str) -> str:
    """A pattern for this text, where it is not part of a longer word."""
    left, right = (bool(re.match(r"\w", mark)) for mark in (text[:1], text[-1:]))
    return r"(?<!\w)" * left + re.escape(text) + r"(?!\w)" * right


def _match(
    rule: MessageRule, values: Mapping[int, str], text: str, place: Place
) -> tuple[int, re.Match[str]] | None:
    """The one match at this place, with the index of its line. The column decides between several."""
    lines, pattern = bare(text), _pattern(rule.old, values)
    if place.line is None and not any(isinstance(part, int) and part for part in rule.old):
        return None
    numbers = range(len(lines)) if place.line is None else range(len(lines))[place.line - 1 : place.line]
    found = [(at, m) for at in numbers if len(lines[at]) < _LONGEST_LINE for m in pattern.finditer(lines[at])]
    # A tool that knows no column says 1.
    if len(found) > 1 and place.column and place.column > 1:
        found = [(at, match) for at, match in found if match.start() < place.column <= match.end()]
    return found[0] if len(found) == 1 else None


def _replaced(text: str, at: int, match: re.Match[str], new: str) -> str:
    line = match.string
    if len(new) > len(match[0]) and new.strip() and _holds(line, new, match):
        return text
    return with_lines(text, [(at, at + 1, [line[: match.start()] + new + line[match.end() :]])])


def _without_item(text: str, at: int, match: re.Match[str]) -> str:
    line, start = match.string, sum(map(len, lines_of(text)[:at])) or int(text.startswith(BOM))
    left, right = line[: match.start()].rstrip()[-1:], line[match.end() :].lstrip()[:1]
    if "," not in line or left not in ",([{" or right not in ",)]}":
        return text
    return spliced(text, [removal(text, start + match.start(), start + match.end(), trailing_commas=False)])


def _without_line(text: str, at: int) -> str:
    """Only a line that stands alone goes: not one with a body, nor the body of an `if` with no braces."""
    lines = bare(text)
    line, depth = lines[at], len(indent_of(lines[at]))
    above, below = (next(filter(str.strip, side), "") for side in (lines[:at][::-1], lines[at + 1 :]))
    is_whole = all(line.count(a) == line.count(b) for a, b in ("()", "[]", "{}"))
    is_body = len(indent_of(above)) < depth and above.rstrip().endswith((")", "else"))
    stands_alone = is_whole and not is_body and len(indent_of(below)) <= depth
    return with_lines(text, [(at, at + 1, [])]) if stands_alone else text


def _with_lines_at(text: str, at: int, beside: str, new: str) -> str:
    lines = bare(text)
    indent = max(indent_of(beside), indent_of(next(filter(str.strip, lines[at:]), "")), key=len)
    added = [indent + each if each else "" for each in new.split("\n")]
    is_done = new.strip() and added in (lines[at : at + len(added)], lines[at - len(added) : at])
    return text if is_done else with_lines(text, [(at, at, added)])


def _holds(line: str, new: str, match: re.Match[str]) -> bool:
    """Whether the new text already stands around the match, as it does after an edit that only adds."""
    starts = range(max(match.end() - len(new), 0), match.start() + 1)
    return any(line.startswith(new, start) for start in starts)


_WITHOUT_EFFECT = (
    r"""(?:"[^"{]*+"|'[^'{]*+'|\b(?:len|str|repr|type)\(|(?![\w)\]]\(|\+\+|--|:=|\bawait\b).)*+"""
)


def _pattern(parts: Parts, values: Mapping[int, str]) -> re.Pattern[str]:
    def piece(index: int, part: str | int) -> str:
        if part == ANY:
            # What is removed must not hold a call, which may have an effect of its own.
            return "[^()]*" if any(isinstance(each, int) and each for each in parts) else _WITHOUT_EFFECT
        if part == "\n":
            return "$" if index else r"^\s*+"
        return bounded(part if isinstance(part, str) else values[part])

    return re.compile("".join(piece(*each) for each in enumerate(parts)) or "$")


def _without_import(name: str, path: str, text: str) -> str | None:
    module = parse(path, text)
    unused = [each for each in module.imports if name in _spellings(each) and not module.uses(each)]
    # A package's `__init__` imports names for other files to use.
    is_exporter = path.endswith("__init__.py")
    return without_import(module, unused[0]) if len(unused) == 1 and not is_exporter else None


def _spellings(imported: Import) -> set[str]:
    whole = {mark.join(imported.path) for mark in (".", "::")}
    return {imported.local, imported.path[-1], *whole, *(f"{each} as {imported.local}" for each in whole)}


def _leaves_undefined(
    rule: MessageRule, values: Mapping[int, str], path: str, before: str, after: str, line: int | None
) -> bool:
    """Whether a name that the file defined or imported gives way to one that it does not have."""
    if rule.action != "replace":
        return False
    old, new = (
        [values[p].partition(".")[0] for p in parts if isinstance(p, int) and p]
        for parts in (rule.old, rule.new)
    )
    was, now = parse(path, before), parse(path, after)
    if was.root is None or not any(name in was.variables and was.is_defined(name, line) for name in old):
        return False
    return any(name in now.variables and not now.is_defined(name, line) for name in {*old, *new})
