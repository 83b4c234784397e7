"""A log as plain lines, without what terminals and CI systems wrap around them."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.kernel.redact import mask_held

MAX_LINES = 1_000_000
"""Of a longer log, the last so many are read."""
MAX_WIDTH = 1000
CUT = " […]"
GAP = "[…]"
"""Stands for lines left out. No reader looks across it."""

_PIECE = 1 << 18
_LONGEST_KEY = 10_000
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-9;:?]{0,40}[A-Za-z]|[\]_][^\x07\x1b\n]{0,999}(?:\x07|\x1b\\)|\(B)?"
    r"|\^\[\[[0-9;?]{0,40}[A-Za-z]|\u241b\[[0-9;?]{0,40}[A-Za-z]"
    # Copying a log often loses the escape character. Source code spells it out, and stays.
    r"|\[(?<!\\033\[)(?<!1[bB]\[)(?<!\\e\[)(?:0K|(?:[01]|[239]\d)(?:;\d{1,3}){0,4}m)(?!\])"
)
_UNPRINTABLE = re.compile(r"[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ufeff\ud800-\udfff]")
_SECTION = re.compile(r"((?:travis_(?:time|fold)|section_(?:start|end)):[^\n\x1b]{1,200})\x1b\[0K")
_CONSOLE_NOTE = re.compile(r"ha:////[\w+/=]{20,}")
_JOB_AND_STEP = re.compile(r"\n[^\t\n]{1,300}\t[^\t\n]{1,300}\t")
_CARRIER = re.compile(
    r"""\n(?:
      (?:[^\t\n]{1,300}+\t[^\t\n]{1,300}+\t)?\d{4}-\d\d-\d\dT[\d:.]{8,20}Z(?:\ \d\d[OE][+ ]|\ )?
    | \[(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.]{0,10}Z?\]\ ?
    | \d\d:\d\d:\d\d(?:\.\d{1,9})?\ (?![AP]M:)      # Jenkins
    | \#\d{1,4}\ \d{1,5}\.\d{1,3}(?:\ |(?=\n))      # Docker, as it builds
    | (?:\d\.\d{3}|\d\d\.\d\d)\ (?!\d)              # and as it repeats the end of a failed step
    | \d{2,5}\.\d\ (?=Traceback|\ \ |\w{1,60}(?:Error|Exception):|(?i:error|npm\ err))
    | \[\d{1,7}\]\(https?://[^\s)]{1,300}\#[^\s)]{1,40}\)  # a line's number, copied as a link
    | [@a-z][\w.-]{0,60}+(?:
        \ (?<=[_-]\d\ )\ {0,29}\|                   # Compose
      | (?::|/[\w/.-]{1,60}+[:\ ])(?:build|test|lint|typecheck|check)[\w:-]{0,20}:  # Turborepo, pnpm
      )\ ?
    | \ {1,9}\[(?:junit|junitlauncher|testng|javac?|exec)\]\ ?  # Ant
    | \[[^\]/\n]{1,60}+/[^\]\n]{1,80}+\]\ {1,60}+\|\ ?  # act
    | Step\ \#\d{1,3}(?:\ -\ "[^"\n]{1,80}")?:\ ?   # Cloud Build
    | \d\d?:\d\d:\d\d\ [AP]M:\ ?                    # Netlify
    | [iWE:\t\ ][:\t\ ]{0,9}+\[Step\ \d+/\d+\]\ ?   # TeamCity, after its time
    ){1,4}""",
    re.VERBOSE,
)
# GitHub's web page shows the mark as a word.
_COPIED_MARK = re.compile(r"\nError: (?=[^\s:]{1,300}\.\w{1,9}[:(]\d)")
# Docker's summary of a failed step gives each line its time, with fewer decimals as the seconds grow.
_SECONDS = re.compile(r"\n\d{1,5}\.\d(?: |(?=\n))")
_QUOTED = re.compile(r"\n>[^\n]*+(?:\n>[^\n]*+)*+")
_INDENTED = re.compile(r"\n>(?:  | ?\t| ?(?![^\n]))")
_REPORT = re.compile(r"\n> ?(?:[\w.]{0,99}(?:Error|Exception)\b[^\n]{0,30}: |[^\s:]{1,300}\.\w{1,9}[:(]\d)")
_MARK = re.compile(r"##\[(?:error|warning)\]")


@dataclass(frozen=True)
class Log:
    lines: Sequence[str]

    def __getitem__(self, index: int) -> str:
        """The line as its tool printed it."""
        return _MARK.sub("", self.lines[index], 1).rstrip()

    @cached_property
    def gaps(self) -> list[int]:
        return [index for index, line in enumerate(self.lines) if line == GAP]

    def after(self, index: int, limit: int) -> Iterator[tuple[int, str]]:
        return self._walk(range(index + 1, min(index + 1 + limit, len(self.lines))))

    def before(self, index: int, limit: int) -> Iterator[tuple[int, str]]:
        """Nearest first."""
        return self._walk(range(index - 1, max(index - 1 - limit, -1), -1))

    def _walk(self, indexes: range) -> Iterator[tuple[int, str]]:
        for index in indexes:
            if self.lines[index] == GAP:
                return
            yield index, self[index]


def clean(text: str | Iterable[str], secrets: Sequence[str] = ()) -> list[str]:
    """Plain lines of bounded width, with the given secrets masked."""
    lines: deque[str] = deque(maxlen=MAX_LINES)
    labelled = None
    for block in map(_without_escapes, _blocks(text)):
        if labelled is None:
            labelled = _has_job_and_step(block)
        block = _QUOTED.sub(_unquoted, block)
        block = _CARRIER.sub("\n", _JOB_AND_STEP.sub("\n", block) if labelled else block)
        block = _SECONDS.sub("\n", block) if "------\n > [" in block else block
        block = mask_held(_COPIED_MARK.sub("\n##[error]", block), secrets)
        lines.extend([line if len(line) <= MAX_WIDTH else _cut(line) for line in block.split("\n")[1:]])
    return list(lines)


def _blocks(text: str | Iterable[str]) -> Iterator[str]:
    """Runs of whole lines, each line led by a newline."""
    pieces = (text[at : at + _PIECE] for at in range(0, len(text), _PIECE)) if isinstance(text, str) else text
    rest = ""
    for piece in pieces:
        joined = rest + piece
        # The next piece may hold the other half of a CRLF, or the rest of a private key.
        key = joined.find("-----BEGIN", max(0, len(joined) - _LONGEST_KEY))
        settled = joined.rstrip("\r") if key < 0 else joined[:key]
        end = max(settled.rfind("\n"), settled.rfind("\r")) + 1
        rest = joined[end : end + _PIECE]
        if end:
            yield "\n" + _newlines(joined[:end])[:-1]
    if rest:
        yield "\n" + _newlines(rest).removesuffix("\n")


def _without_escapes(block: str) -> str:
    if "\x1b[0K" in block:
        block = _SECTION.sub("\\1\n", block)
    return _CONSOLE_NOTE.sub("", _UNPRINTABLE.sub("", _ESCAPE.sub("", block))).replace("\xa0", " ")


def _unquoted(run: re.Match[str]) -> str:
    """Undo Markdown's quotation. Tools start lines with ">" too, but those are commands, or stand alone."""
    text = run[0]
    quoted = _REPORT.search(text) or (text.count("\n") > 1 and _INDENTED.search(text))
    return re.sub(r"\n> ?", "\n", text) if quoted else text


def _newlines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _has_job_and_step(block: str) -> bool:
    """`gh run view --log` starts every line with both."""
    labels = [_JOB_AND_STEP.match("\n" + line) for line in block.split("\n", 4)[1:4]]
    return all(labels) and len({label[0].split("\t")[0] for label in labels if label}) == 1 < len(labels)


def _cut(line: str) -> str:
    """Cut between words, since half a token is no longer recognised as one."""
    head = line[: MAX_WIDTH - len(CUT)]
    return head[: max(0, *map(head.rfind, ' \t,"'))] + CUT
