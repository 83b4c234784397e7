"""Spaces, blank lines and the end of a file."""

import re
from collections.abc import Callable

from bot.kernel.gate import is_test
from bot.kernel.hints.hint import Hint, Remedy, Site
from bot.kernel.rewrite.places import PROSE
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.syntax import language_of
from bot.kernel.syntax.lines import Splice, indent_of, newline_of

_INVISIBLE = str.maketrans("·↹⏎␍", " \t\n\r")
_OPERATOR = r"[ \t]*(\*\*=?|//=?|<<=?|>>=?|->|[-+*/%&|^@<>=!:]=|[-+*/%&|^@<>=])[ \t]*"


def _trailing_space(site: Site) -> Remedy | None:
    end = len(site.line.rstrip(" \t"))
    if end == len(site.line) or site.line[:end].endswith("\\"):
        return None
    _leave_data_alone(site)
    literal = (
        site.literal_at(end) if site.language in ("python", "javascript", "go", "rust", "java") else None
    )
    is_text = literal and literal[0] == "string" and not _is_docstring(site.text, literal[1])
    if is_text or _is_in_yaml_block(site) or (site.path.endswith(".md") and end and site.line[end:] == "  "):
        raise Unsure(f"the space at the end of {site.path}:{site.number} has a meaning there")
    return site.replace("Remove trailing whitespace", (end, len(site.line)), "")


def _leave_data_alone(site: Site) -> None:
    is_fixture = is_test(site.path) and not language_of(site.path).code and not PROSE.search(site.path)
    if is_fixture or site.path.endswith((".patch", ".diff", ".snap", ".tsv")):
        raise Unsure(f"{site.path} is data, in which white space has a meaning")


def _is_in_yaml_block(site: Site) -> bool:
    """Whether the line is part of a value that `|` or `>` opens. A script there needs no such space."""
    if not site.path.endswith((".yml", ".yaml")):
        return False
    depth = len(indent_of(site.line))
    for line in reversed(site.lines[: site.number - 1]):
        if line.strip() and len(indent_of(line)) < depth:
            if re.search(r"[:-] +[|>][-+\d]* *(?:#.*)?$", line):
                return not re.match(r"[ -]*(?:run|script):", line)
            depth = len(indent_of(line))
    return False


def _is_docstring(text: str, start: int) -> bool:
    before = text[:start].rstrip("rR").rstrip(" \t")
    above = before.rstrip().rpartition("\n")[2].strip()
    return before[-1:] in ("", "\n") and (not above or above.endswith(":") or above.startswith("#"))


def _final_newline(site: Site) -> Remedy:
    _leave_data_alone(site)
    return site.rewrite(
        "End the file with a newline", lambda text: text if text.endswith("\n") else text + newline_of(text)
    )


def _blank_end(site: Site) -> Remedy:
    _leave_data_alone(site)

    def trim(text: str) -> str:
        return text[: text.find("\n", len(text.rstrip())) + 1] or text

    return site.rewrite("Remove blank lines at the end of the file", trim)


def _blank_lines(site: Site) -> Remedy | None:
    """Blank lines go above the comments that lead up to a definition."""
    first = site.number
    wanted = int(site.said.groupdict().get("wanted") or (1 if site.line.startswith((" ", "\t")) else 2))
    while (
        site.said.groupdict().get("wanted") and first > 1 and site.lines[first - 2].lstrip().startswith("#")
    ):
        first -= 1
    found = 0
    while first - found > 1 and not site.lines[first - found - 2].strip():
        found += 1
    if found != int(site.said["found"]) or found == wanted:
        return None
    return site.replace_lines("Correct the number of blank lines", first - found, found, [""] * wanted)


def _space(pattern: str, new: str) -> Callable[[Site], Remedy | None]:
    """Replace the match of `pattern` at the reported column."""

    def remedy(site: Site) -> Remedy | None:
        if (column := site.column) is None:
            return None
        matches = [each for each in re.finditer(pattern, site.line) if each.start() <= column <= each.end()]
        found = next((each for each in matches if column < each.end()), next(iter(matches), None))
        if not found or (not site.line[: found.start()].strip() and "#" not in found[0]):
            return None
        text = found.expand(new)
        text = text.rstrip() if found.end() == len(site.line) else text
        return site.replace("Correct the spacing", found.span(), text)

    return remedy


def _prettier(site: Site) -> Remedy | None:
    """ESLint's Prettier plugin prints each edit in full, with symbols for what cannot be seen."""
    old, new = (site.said.groupdict("").get(part, "").translate(_INVISIBLE) for part in ("old", "new"))
    start = site.offset(site.column or 0)
    if site.column is None or site.column > len(site.line) or (not old and site.splits_a_word(site.column)):
        return None
    found = re.compile(re.escape(old).replace("\\\n", "\r?\n")).match(site.text, start)
    return found and Remedy("Format as Prettier asks", (Splice(*found.span(), new),))


HINTS = (
    Hint(r"prettier/prettier: Replace `(?P<old>[^`]*)` with `(?P<new>[^`]*)`$", _prettier),
    Hint(r"prettier/prettier: (?:Insert `(?P<new>[^`]*)`|Delete `(?P<old>[^`]*)`)$", _prettier),
    Hint(
        r"(?i)\bW29[13]:|: trailing (?:white ?)?spaces?|line has trailing spaces|no-trailing-spaces"
        r"|illegal pattern '(?:\\s|\[ \\t\]| )\+?\$'",
        _trailing_space,
    ),
    Hint(
        r"(?i)no new ?line (?:character )?at (?:the )?end of file|final newline missing"
        r"|newline required at end|(?:not|should) end with a (?:single )?newline|no final newline",
        _final_newline,
    ),
    Hint(r"\b(?:W391|C0305):|new blank line at EOF", _blank_end),
    Hint(r"E30[1256]: [Ee]xpected (?P<wanted>\d) blank lines?\b.*found \(?(?P<found>\d+)", _blank_lines),
    Hint(r"E303: [Tt]oo many blank lines \((?P<found>\d+)\)", _blank_lines),
    Hint(r"\bE201:", _space(r"(?<=[(\[{])[ \t]+", "")),
    Hint(r"\bE20[23]:", _space(r"[ \t]+(?=[)\]},;:])", "")),
    Hint(r"\bE211:", _space(r"[ \t]+(?=[(\[])", "")),
    Hint(r"\bE2(?:2[1-4]|4[12]|7[1-4]):", _space(r"[ \t]{2,}|\t", " ")),
    Hint(r"\bE2(?:2[5-8]|52):", _space(_OPERATOR, r" \1 ")),
    Hint(r"\bE231:", _space(r"[,;:](?=\S)", r"\g<0> ")),
    Hint(r"\bE251:", _space(r"[ \t]*=[ \t]*", "=")),
    Hint(r"\bE261:", _space(r"(?<=\S) ?(?=#)", "  ")),
    Hint(r"\bE26[25]:", _space(r"#(?![#!:]) *(?=\S)", "# ")),
)
