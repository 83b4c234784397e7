"""The `/evo` commands in a comment."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass

MAX_COMMANDS = 10
MAX_ARGUMENT = 2000


@dataclass(frozen=True)
class Usage:
    argument: str
    help: str


COMMANDS = {
    "replay": Usage(
        "[gene or diff]", "Try the known fixes on this failure, or approve the diff that is shown."
    ),
    "fix": Usage("[hint]", "Replay a known fix, or else ask the model for one."),
    "apply": Usage("", "Put the validated fix on this pull request's branch."),
    "retry": Usage("", "Start this case again."),
    "learn": Usage("", "Learn this merged pull request as a fix, on your word."),
    "why": Usage("", "Show the signals, the genes considered and the rule that decided."),
    "status": Usage("", "Show open cases, limits, spending and any pause."),
    "genes": Usage("", "List this repository's genes."),
    "revoke": Usage("<gene>", "Never use this gene again."),
    "pause": Usage("", "Stop proposing fixes in this repository."),
    "resume": Usage("", "End a pause."),
    "spread": Usage("<gene>", "Offer this gene to the installation's other repositories."),
    "backfill": Usage("", "Learn from the fixes in this repository's history."),
    "cycle": Usage("[objective]", "Run one improvement cycle now."),
    "help": Usage("", "List the commands."),
}

COMMAND = re.compile(r"/evo:?(?:\s+(\S+)\s*(.*))?", re.IGNORECASE)
FENCE = re.compile(r"(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})")
HTML_OPENING = re.compile(r"<!--|<(pre|code|blockquote)\b", re.IGNORECASE)
INLINE_CODE = re.compile(r"`[^`]*`")


@dataclass(frozen=True)
class Command:
    name: str
    argument: str = ""

    @property
    def known(self) -> bool:
        return self.name in COMMANDS

    @property
    def suggestion(self) -> str | None:
        """The command that an unknown one probably meant."""
        close = difflib.get_close_matches(self.name, COMMANDS, n=1)
        return close[0] if close and not self.known else None

    @property
    def incomplete(self) -> bool:
        """Whether it lacks an argument that it needs."""
        return self.known and COMMANDS[self.name].argument.startswith("<") and not self.argument


def parse(comment: str) -> list[Command]:
    """Each distinct command that starts a line, outside quotes, fences and HTML comments."""
    matches = (COMMAND.fullmatch(line) for line in _spoken(comment))
    commands = (_command(match[1] or "help", match[2] or "") for match in matches if match)
    return list(dict.fromkeys(commands))[:MAX_COMMANDS]


def _command(word: str, argument: str) -> Command:
    name = word.lower().strip("-.,:;!?")[:40] or "help"
    if name in COMMANDS and "gene" in COMMANDS[name].argument and argument:
        argument = argument.split()[0].strip("`'\"<>[].,!").lower()
    return Command(name, argument[:MAX_ARGUMENT])


def _spoken(comment: str) -> Iterator[str]:
    """Yield the lines outside code blocks and HTML comments.

    A quoted line keeps its `>`, so is no command.
    """
    fence, closing, margin = "", "", 0
    for raw in re.split(r"\r\n?|\n", comment.removeprefix("\ufeff")):
        line = raw.strip()
        indent = len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip())
        if fence:
            if line.startswith(fence) and not line.strip(fence[0]) and indent < margin + 4:
                fence = ""
        elif closing:
            closing = "" if closing in line.lower() else closing
        elif opened := FENCE.match(line):
            fence, margin = opened[1], indent + opened.start(1)
        else:
            closing = _left_open(line)
            yield line


def _left_open(line: str) -> str:
    """The end of the HTML comment or quotation that this line starts and does not finish."""
    text = "" if line.startswith(">") else INLINE_CODE.sub("", line).lower()
    for tag in HTML_OPENING.finditer(text):
        closing = f"</{tag[1]}>" if tag[1] else "-->"
        if text.find(closing, tag.end()) < 0:
            return closing
    return ""
