"""A message with holes, and the edit to make with what fills them."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal, NamedTuple

from bot.kernel.rewrite.places import resolve
from bot.kernel.signals.failure import Failure, Report, Signal

Parts = tuple[str | int, ...]
"""Text, and holes numbered from 1. `ANY` is a hole whose value is not used."""
ANY = 0
ADVICE = " - "
"""In a wording, what parts the message from the advice that the tool prints beneath it."""

Action = Literal["replace", "remove import", "remove item", "remove line", "add above", "add below"]

NAME = r"\w+(?:(?:[./@-]|::)\w+)*"
QUOTES = "`'\"\u2018\u2019\u201c\u201d"
_TOKEN = re.compile(
    rf"(?<!\w)(?P<open>[{QUOTES}])(?P<quoted>[^{QUOTES}]{{1,120}}?)(?P<call>\(\))?(?P<close>[{QUOTES}])(?!\w)"
    rf"|{NAME}|\s+|."
)
_FILE_AND_LINE = re.compile(
    r"(?P<file>[\w./-]+\.\w+)['\"`]?(?:(?:[:(]|,? (?:at |on )?line )(?P<line>\d{1,7}))?"
)
_ADVICE = re.compile(r"(?im)\n\W*((?:help|hint|note|suggestion|fix): \S.{0,300}?)\s*$")
_LINE = re.compile(r"\bline (\d{1,7})\b")


class Token(NamedTuple):
    text: str
    is_quoted: bool = False


class Place(NamedTuple):
    path: str
    line: int | None
    column: int | None = None
    is_from_message: bool = False


@dataclass(frozen=True)
class MessageRule:
    code: str | None
    wording: Parts
    action: Action
    old: Parts = ()
    """What must stand on the line. A line break at either end stands for that end of the line."""
    new: Parts = ()
    retires: bool = False
    """The teacher's file no longer held the removed name, so this one may not either."""

    def __str__(self) -> str:
        old, new = (" ".join(shown(parts).strip("\n").split("\n")) for parts in (self.old, self.new))
        edit = {
            "replace": f'"{old}" becomes "{new}"' if old else f'"{new}" is added',
            "remove import": f"the import of {old} is removed",
            "remove item": f"{old} is removed from its list",
            "remove line": f'the line "{old}" is removed',
            "add above": f'the line "{new}" is added above',
            "add below": f'the line "{new}" is added below',
        }[self.action]
        return f'where the log says "{shown(self.wording)}", {edit}'

    @property
    def key(self) -> str:
        """One of the `search_keys` of every message that it reads."""
        words = [
            part
            for part in takewhile(lambda part: part != ADVICE, self.wording)
            if isinstance(part, str) and part.isalpha()
        ]
        return f"{self.code or ''} {max(words, key=len, default='')}"

    def read(self, report: Report) -> dict[int, str] | None:
        """What fills each hole, or None if this is another message."""
        found = tokens_of(report, with_advice=ADVICE in self.wording)
        if report.code != self.code or len(found) != len(self.wording):
            return None
        values: dict[int, str] = {}
        for part, token in zip(self.wording, found, strict=True):
            if part != ANY and token.text != (
                part if isinstance(part, str) else values.setdefault(part, token.text)
            ):
                return None
        return values


def search_keys(signals: Iterable[Signal]) -> set[str]:
    """The keys under which to look for rules that read these signals."""
    return {
        f"{signal.code or ''} {word}"
        for signal in signals
        for word in ("", *(token.text for token in tokens(signal.message) if token.text.isalpha()))
    }


def reports_of(failure: Failure) -> list[Report]:
    """The reports. The output of a script with no reader comes as one, and is taken line by line."""
    found = []
    for report in failure.reports:
        lines = [] if report.file else report.text.split("\n")
        placed = [
            line.strip() for line in lines if any(m["line"] for m in _FILE_AND_LINE.finditer(line[:500]))
        ]
        found += [replace(report, message=line, text="") for line in placed] or [report]
    return found


def tokens_of(report: Report, *, with_advice: bool) -> list[Token]:
    advice = _ADVICE.search(report.text) if with_advice else None
    return tokens(report.message) + ([Token(ADVICE), *tokens(advice[1])] if advice else [])


def tokens(message: str) -> list[Token]:
    """Names, marks and spaces. What stands between quotation marks is one token."""
    found = []
    for match in _TOKEN.finditer(message):
        if match["quoted"]:
            found += [Token("'"), Token(match["quoted"], is_quoted=True), Token(f"{match['call'] or ''}'")]
        else:
            found.append(Token(" " if match[0].isspace() else match[0]))
    return found


def shown(parts: Parts) -> str:
    return "".join(part if isinstance(part, str) else f"${part}" if part else "..." for part in parts)


def filled(parts: Parts, values: Mapping[int, str]) -> str:
    return "".join(part if isinstance(part, str) else values[part] for part in parts)


def place_of(report: Report, paths: Collection[str]) -> Place | None:
    """Where a report points. A script that Evo has no reader for gives its place in the message."""
    for match in _FILE_AND_LINE.finditer(report.message):
        line = match["line"] or next(iter(_LINE.findall(report.message)), None)
        if (line or not report.file) and (path := resolve(match["file"], paths)):
            return Place(path, int(line) if line else None, is_from_message=True)
    path = resolve(report.file, paths) if report.file else None
    return Place(path, report.line, report.column) if path else None
