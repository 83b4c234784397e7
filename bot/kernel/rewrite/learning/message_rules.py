"""Finds the rule by which a fix follows from its message, if there is one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import dedent

from bot.kernel.change import Change
from bot.kernel.rewrite.learning.attribution import isolate, supporting
from bot.kernel.rewrite.learning.hunks import Hunk, assemble
from bot.kernel.rewrite.learning.relevance import ABSENT
from bot.kernel.rewrite.messages.applying import bounded, edited, mentions
from bot.kernel.rewrite.messages.rule import (
    ANY,
    NAME,
    Action,
    MessageRule,
    Parts,
    Place,
    Token,
    place_of,
    reports_of,
    tokens_of,
)
from bot.kernel.signals.failure import Failure, Report

MOST_REPORTS, MOST_LINES, LONGEST_LINE = 20, 3, 500
REACH = 4
"""An edit is tied to a name that stands no more than this many tokens from it."""

_GUESS = re.compile(r"(?i)did you mean|perhaps|maybe|similar")
_RETIRED = re.compile(r"(?i)deprecat|removed|obsolete|outdated|no longer")
_RAISED = re.compile(r"(?:Error|Exception|Failure)$")

Draft = tuple[Action, Sequence[str | int], Sequence[str | int]]
"""An action with its old and new parts, in which the message's names are still text."""


def derive(change: Change, failure: Failure) -> tuple[MessageRule, ...]:
    """The rules that give this fix's edits again from nothing but its reports."""
    hunks = isolate(change, failure).hunks
    found = (
        _rule(report, place, change, hunks)
        for report in reports_of(failure)[:MOST_REPORTS]
        if hunks
        if (place := place_of(report, change.paths))
    )
    return tuple(dict.fromkeys(filter(None, found)))


def _rule(report: Report, place: Place, change: Change, hunks: frozenset[Hunk]) -> MessageRule | None:
    near = [h for h in hunks if h.path == place.path and (place.line is None or h.touches(place.line))]
    near = [hunk for hunk in near if hunk.old] or near
    # An edit that needs an import or a definition as well is more than the message tells.
    if len(near) != 1 or any(supporting(near, hunks - {*near})):
        return None
    hunk, (file,) = near[0], assemble(change, near)
    # The teacher rewrote the same words in another way too, so the message did not decide.
    if any(other.gone == hunk.gone and other.come != hunk.come for other in hunks if hunk.gone):
        return None
    lines = (*hunk.old, *hunk.new)
    if not (file.before and file.after) or any(len(line) > LONGEST_LINE for line in lines):
        return None
    messages = (tokens_of(report, with_advice=with_advice) for with_advice in (False, True))
    sure = (each for each in messages if not _GUESS.search("".join(token.text for token in each)))
    for message, draft in ((each, one) for each in sure for one in _drafts(hunk, place, each)):
        rule, values = _with_holes(draft, report, message, place)
        result = edited(rule, values, file.before, place)
        if result and _is_alike(result, file.after, rule) and _is_general(rule, report, place):
            is_removal = rule.action in ("remove item", "remove line") and bool(values)
            return replace(rule, retires=is_removal and not any(mentions(result, v) for v in values.values()))
    return None


def _is_alike(ours: str, theirs: str, rule: MessageRule) -> bool:
    """People often take a blank line away with what they remove."""
    return ours.split() == theirs.split() if rule.action.startswith("remove") else ours == theirs


def _drafts(hunk: Hunk, place: Place, message: list[Token]) -> Iterator[Draft]:
    old, new = ([line.rstrip("\r\n") for line in lines] for lines in (hunk.old, hunk.new))
    names = _names(message)
    for name in names if old else ():
        if hunk.withdraws:
            yield "remove import", [name], []
        yield "remove item", [name], []
    if len(old) == len(new) == 1:
        yield _replacement(_cut(old[0], names), _cut(new[0], names), message)
    elif not new and len(written := [line for line in old if line.strip()]) == 1:
        line = _cut(written[0].strip(), names)
        yield "remove line", ["\n", *line[: _head(line, message)], ANY, "\n"], []
        yield "remove line", ["\n", *line, "\n"], []
    elif not old and len(new) <= MOST_LINES and place.line:
        action: Action = "add above" if hunk.block.start < place.line else "add below"
        yield action, [], _cut(dedent("\n".join(new)), names)


def _names(message: list[Token]) -> list[str]:
    """What may be a hole: the quoted parts first, and then any name."""
    ranked = sorted(message, key=lambda token: not token.is_quoted)
    return list(dict.fromkeys(t.text for t in ranked if t.is_quoted or re.fullmatch(NAME, t.text)))


def _singled_out(message: list[Token]) -> set[str]:
    """The quoted parts. A message that quotes nothing could mean any of its words."""
    return {token.text for token in message if token.is_quoted} or set(_names(message))


def _cut(line: str, names: Sequence[str]) -> list[str]:
    """The tokens of a line, in which each name of the message is one."""
    known = "".join(f"{bounded(name)}|" for name in sorted(names, key=len, reverse=True))
    return re.findall(rf"{known}\w+|[ \t]+|.|\n", line)


def _head(line: list[str], message: list[Token]) -> int:
    """How many tokens say what kind of line it is: up to the name, the call or the first word."""
    named = _singled_out(message)
    last = max((at for at, token in enumerate(line) if token in named), default=None)
    if last is None and "(" in line:
        return line.index("(") + 1
    return 1 + (
        last if last is not None else next((at for at, t in enumerate(line) if t.isalnum()), len(line))
    )


def _replacement(old: list[str], new: list[str], message: list[Token]) -> Draft:
    """The tokens that differ, and enough of their neighbours to find the place in another line."""
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[-1 - i] != new[-1 - i]), most - head)
    end = len(old) - tail
    if not set(old[head:end]) & set(_names(message)):
        nearby = [*range(end, min(end + REACH, len(old))), *range(max(head - REACH, 0), head)]
        anchors = [at for at in nearby if old[at] in _singled_out(message) and re.search(r"\w", old[at])]
        if anchors:
            head, tail = min(head, anchors[0]), min(tail, len(old) - anchors[0] - 1)
        elif not tail:
            return "replace", [*old[head:], "\n"] if old[head:] else [], new[head:]
        elif not "".join(old[head:end]).strip():
            # Spacing belongs to the mark beside it, whatever words stand around.
            if not re.match(r"\w", old[end]):
                tail -= 1
            elif head:
                head -= 1
    return "replace", old[head : len(old) - tail], new[head : len(new) - tail]


def _with_holes(
    draft: Draft, report: Report, message: list[Token], place: Place
) -> tuple[MessageRule, dict[int, str]]:
    action, old, new = draft
    changed = {*old} ^ {*new} if action == "replace" else set()
    names = [n for n in _names(message) if n in {*old, *new} and (n in _singled_out(message) or n in changed)]
    if action == "remove line" and not any(token.is_quoted for token in message):
        names = [part for part in old if isinstance(part, str) and part in names][-1:]
    holes = {name: number for number, name in enumerate(names, 1)}

    def holed(parts: Sequence[str | int]) -> Parts:
        return tuple(holes.get(part, part) if isinstance(part, str) else part for part in parts)

    # Words that the edit writes of its own accord may suit only the types or versions in this message.
    is_pure = bool(holes) and not _own_words(holed(new))

    def varies(token: Token) -> bool:
        is_place = token.text == str(place.line) or f"/{place.path}".endswith(f"/{token.text}")
        return is_place or (is_pure and (token.is_quoted or bool(re.match(r"v?\d", token.text))))

    wording = tuple(holes.get(token.text, ANY if varies(token) else token.text) for token in message)
    rule = MessageRule(report.code, wording, action, holed(old), holed(new))
    return rule, {number: name for name, number in holes.items()}


def _own_words(parts: Parts) -> set[str]:
    return {part.lower() for part in parts if isinstance(part, str) and re.search(r"\w", part)}


def _is_general(rule: MessageRule, report: Report, place: Place) -> bool:
    """Whether the same edit is right for any other name, and not only for the teacher's."""
    old, new = ({part for part in parts if isinstance(part, int) and part} for parts in (rule.old, rule.new))
    invented = _own_words(rule.new) - _own_words(rule.old) - _own_words(rule.wording)
    if not (rule.code or len("".join(p for p in rule.wording if isinstance(p, str)).replace(" ", "")) > 2):
        return False
    if old - new and new - old and not invented:
        # The message gives the old name and the new. In a failed comparison, those are only two values.
        return place.is_from_message or not re.search(r"(?i)assert|comparison", report.code or "")
    # Removing or working around what is absent, or what raised, hides the fault more often than it mends it.
    if ABSENT.search(report.message) or (_RAISED.search(report.code or "") and not place.is_from_message):
        return False
    if rule.action == "replace" and not (old or new):
        return not _own_words(rule.old) and not _own_words(rule.new)
    # What takes the place of a retired name is particular to that name.
    return not invented or bool(new and old <= new and not _RETIRED.search(report.message))
