"""Makes the edit that a rule gives for each report of a failure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.kernel.change import Change, FileChange, Tree, is_safe_path, lines_of
from bot.kernel.rewrite.messages.rule import ANY, MessageRule, Parts, filled, place_of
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
        r for r in failure.reports if r.cause in wanted and any(rule.read(r) is not None for rule in rules)
    )
    paths = tree.paths() if rules else ()
    placed = [(place, report) for report in readable if (place := place_of(report, paths))]
    texts: dict[str, str] = {}
    used: dict[tuple[str, int | None, str], MessageRule] = {}
    shifted: set[tuple[str, int | None]] = set()
    # From the bottom up, so that the lines above keep their numbers.
    for (path, line, _), report in sorted(placed, key=lambda pair: -(pair[0].line or 0)):
        text = texts[path] if path in texts else tree.read(path)
        is_done = (path, line, report.cause) in used or (line and (path, line) in shifted)
        if text is None or is_done or not (is_safe_path(path) and is_ours(path)):
            continue
        for rule in rules:
            values = rule.read(report)
            if values is not None and (result := edited(rule, values, path, text, line)) is not None:
                texts[path], used[path, line, report.cause] = result, rule
                if result.count("\n") != text.count("\n"):
                    shifted.add((path, line))
                break
    files = tuple(FileChange(path, tree.read(path), text) for path, text in sorted(texts.items()))
    return Followed(
        Change(files), frozenset(cause for *_, cause in used), tuple(dict.fromkeys(map(str, used.values())))
    )


def edited(
    rule: MessageRule, values: Mapping[int, str], path: str, text: str, line: int | None
) -> str | None:
    """The file after the rule's edit on that line, or with no line, at the one place where it fits."""
    if rule.action == "remove import":
        result = _without_import(filled(rule.old, values), path, text)
    else:
        found = list(_results(rule, values, text, line))
        result = found[0] if len(found) == 1 else None
    if result is None or result == text or not still_parses(path, text, result):
        return None
    if rule.retires and any(mentions(result, values[p]) for p in rule.old if isinstance(p, int) and p):
        return None
    return None if _leaves_undefined(rule, values, path, text, result, line) else result


def mentions(text: str, name: str) -> bool:
    return bool(re.search(bounded(name), text))


def bounded(text: str) -> str:
    """A pattern for this text, where it is not part of a longer word."""
    left, right = (bool(re.match(r"\w", mark)) for mark in (text[:1], text[-1:]))
    return r"(?<!\w)" * left + re.escape(text) + r"(?!\w)" * right


def _results(rule: MessageRule, values: Mapping[int, str], text: str, line: int | None) -> Iterator[str]:
    """One result for each match, but no more than the two that show a choice."""
    lines, pattern = bare(text), _pattern(rule.old, values)
    if line is None and not any(isinstance(part, int) and part for part in rule.old):
        return
    numbers = range(len(lines)) if line is None else range(len(lines))[line - 1 : line]
    matches = (
        (at, m) for at in numbers if len(lines[at]) < _LONGEST_LINE for m in pattern.finditer(lines[at])
    )
    for (at, match), _ in zip(matches, range(2), strict=False):
        yield _result(rule, filled(rule.new, values), text, at, match)


def _result(rule: MessageRule, new: str, text: str, at: int, match: re.Match[str]) -> str:
    line = match.string
    if rule.action == "replace":
        is_done = len(new) > len(match[0]) and new.strip() and _holds(line, new, match)
        return (
            text
            if is_done
            else with_lines(text, [(at, at + 1, [line[: match.start()] + new + line[match.end() :]])])
        )
    if rule.action == "remove item":
        start = sum(map(len, lines_of(text)[:at])) or int(text.startswith(BOM))
        is_item = re.search(r"(?:^|[,(\[{])\s*$", line[: match.start()]) and re.match(
            r"\s*(?:[,)\]}]|$)", line[match.end() :]
        )
        cut = removal(text, start + match.start(), start + match.end(), trailing_commas=False)
        return spliced(text, [cut]) if is_item and "," in line else text
    if rule.action == "remove line":
        is_whole = all(line.count(a) == line.count(b) for a, b in ("()", "[]", "{}"))
        return with_lines(text, [(at, at + 1, [])]) if is_whole else text
    at += rule.action == "add below"
    beneath = next((each for each in bare(text)[at:] if each.strip()), line)
    indent = max(indent_of(line), indent_of(beneath), key=len)
    added = [indent + each if each else "" for each in new.split("\n")]
    is_done = new.strip() and added in (bare(text)[at : at + len(added)], bare(text)[at - len(added) : at])
    return text if is_done else with_lines(text, [(at, at, added)])


def _holds(line: str, new: str, match: re.Match[str]) -> bool:
    """Whether the new text already stands around the match, as it does after an edit that only adds."""
    starts = range(max(match.end() - len(new), 0), match.start() + 1)
    return any(line.startswith(new, start) for start in starts)


def _pattern(parts: Parts, values: Mapping[int, str]) -> re.Pattern[str]:
    def piece(index: int, part: str | int) -> str:
        if part == ANY:
            # What is removed with a name must not be a call, which may have an effect of its own.
            return "[^()]*" if any(isinstance(each, int) and each for each in parts) else ".*"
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
