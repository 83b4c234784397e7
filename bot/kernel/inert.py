"""Makes text from logs, issues and other repositories safe to show: it reads the same, and does nothing.

A pull request's title and body become a commit message when it is squashed, and other bots read raw
comments, so triggers are broken inside code too.
"""

import re

BREAK = "\u200b"

ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
TRIGGER = re.compile(
    r"""
      (?<![a-z0-9])@(?=[a-z0-9])                        # a mention
    | \#(?=\d) | (?<![a-z0-9])gh-(?=\d)                 # a reference, which a closing keyword needs
    | /(?:issues|pull|discussions)/(?=\d)               # the same as an address
    | ^[^\S\n]*/(?=[a-z])                               # a slash command
    | \[(?=\s*(?:skip|no|ci|actions|azp)[\s_-]+\w+\s*]) # [skip ci] and its kin
    | \*\*\*(?=no_ci) | skip-(?=checks)
    | <(?=!--)                                          # a hidden marker, such as Evo's own
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
AUTOLINK = re.compile(r":(?=//)|www(?=\.)|@(?=[\w.-])", re.IGNORECASE)
MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]|(?<=\d)[.)](?= |$)")
TRAILER = re.compile(r"^[\w-]+(?=\s*:)", re.MULTILINE)
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def prose(text: str, limit: int = 2000) -> str:
    """One line of Markdown, for a paragraph, a list item or a table cell."""
    line = AUTOLINK.sub(rf"\g<0>{BREAK}", title(text, limit))
    return MARKUP.sub(_escaped, line).translate(ENTITIES)


def code(text: str, limit: int = 300) -> str:
    """An inline code span, with its backticks."""
    line = title(text, limit) or " "
    ticks, pad = _ticks(line, 1), " " * ("`" in line)
    return f"{ticks}{pad}{line}{pad}{ticks}"


def cell(text: str, limit: int = 300) -> str:
    """A code span for a table, where a bare `|` would end it."""
    return code(text, limit).replace("\\|", f"\\{BREAK}|").replace("|", "\\|")


def fenced(text: str, language: str = "text", limit: int = 10_000) -> str:
    """A code block, with its fences. It must start a line."""
    return _fence(_defused(_cut(_printable(text), limit)), language)


def patch(diff: str) -> str:
    """A code block that keeps a diff exact, so that `git apply` takes it. For comments, not PR bodies."""
    return _fence(diff.encode(errors="replace").decode(), "diff")


def suggestion(lines: str) -> str:
    """A review comment that offers exactly these whole lines in place of those that it is on."""
    ticks = _ticks(lines, 3)
    return f"{ticks}suggestion\n{lines}{ticks}"


def title(text: str, limit: int = 120) -> str:
    """One line of plain text, for the title of an issue or a pull request, or a commit's subject."""
    return _defused(_cut(" ".join(_printable(text).split()), limit))


def commit(text: str, limit: int = 4000) -> str:
    """Paragraphs of a commit message, none of which git takes for trailers."""
    return TRAILER.sub(rf"\g<0>{BREAK}", _defused(_cut(_printable(text).strip(), limit)))


def _printable(text: str) -> str:
    return UNPRINTABLE.sub("", ESCAPE_SEQUENCE.sub("", re.sub(r"\r\n?", "\n", text)))


def _defused(text: str) -> str:
    return TRIGGER.sub(rf"\g<0>{BREAK}", text)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _escaped(mark: re.Match[str]) -> str:
    """Escape a Markdown character. `.` and `)` need it only after a number that starts the line."""
    plain = mark[0] in ".)" and not mark.string[: mark.start()].isdigit()
    return mark[0] if plain else f"\\{mark[0]}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _fence(text: str, language: str) -> str:
    ticks, body = _ticks(text, 3), text.removesuffix("\n")
    return f"{ticks}{language}\n{body}\n{ticks}"
