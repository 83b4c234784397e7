"""A token that a compiler expected, and the fix-its of gcc and Clang."""

import re

from bot.kernel.hints.hint import Hint, Remedy, Site
from bot.kernel.syntax import parses

_MARKED = re.compile(
    r"(?m)^(?: *\d+ \| )?(?P<source>.*)\n(?: *\| )?(?P<lead>[ \t~]*)\^[ ~]*$(?:\n(?: *\| )?(?P<fix>.*))?"
)


def _expected(site: Site) -> Remedy | None:
    """Compilers point at the end of the last good token, or at the start of the next."""
    token, number, column = site.said["token"], site.number, _caret(site)
    if column is None or site.splits_a_word(column):
        return None
    column = len(site.line[:column].rstrip())
    while not column and number > 1:
        number -= 1
        column = _end_of_code(site, number)
    if not column or site.lines[number - 1][column - 1] in ";,{":
        return None
    at = site.offset(column, number)
    ends_line = token == ";" and column == _end_of_code(site, number)
    # Compilers also say this of code that is broken in another way.
    if not ends_line and (
        site.report.tool == "gcc" or not parses(site.path, site.text[:at] + token + site.text[at:])
    ):
        return None
    return site.replace(f"Add a missing '{token}'", (column, column), token, number)


def _end_of_code(site: Site, number: int) -> int:
    line = site.lines[number - 1]
    comment = re.search(r"(?:^|\s)/[/*][^\"']*$", line)
    return len(line[: comment.start() if comment else None].rstrip())


def _caret(site: Site) -> int | None:
    """The column under the caret, or else the reported one. Tools differ in how they count a tab."""
    if marked := _MARKED.search(site.report.text):
        return _column(site, marked, len(marked["lead"]))
    if site.column is None:
        return None
    if site.report.tool != "javac":
        return site.column if site.column <= len(site.line) else None
    columns = range(len(site.line) + 1)
    return next((at for at in columns if len(site.line[:at].expandtabs()) == site.column), None)


def _column(site: Site, marked: re.Match[str], shown: int) -> int | None:
    """From a column of the quoted line to that of the file's own, unless the line has changed since."""
    if marked["source"].strip() != site.line.strip():
        return None
    shift = len(marked["source"].rstrip()) - len(site.line.rstrip())
    is_expanded = "\t" in marked["source"] and site.report.tool == "javac" and shown > len(site.line)
    return min(shown - shift, len(site.line)) if not is_expanded else len(site.line)


def _fix_it(site: Site) -> Remedy | None:
    """The replacement stands under the text that it replaces."""
    marked = _MARKED.search(site.report.text)
    if not marked or not (new := re.fullmatch(r"( *)(->|\.|%[\w.#+-]+)", marked["fix"] or "")):
        return None
    column = _column(site, marked, len(new[1]))
    old = re.compile(r"->|\.|%[-+#\d.]*[hlzjtL]*[a-zA-Z]").match(site.line, column) if column else None
    return old and site.replace(f"Replace {old[0]} with {new[2]}", old.span(), new[2])


def _header(site: Site) -> Remedy | None:
    named = re.search(r"note: .*include (?:the header )?\W?(<[\w./]+>)", site.report.text)
    if not named or named[1] in site.text:
        return None
    depth = after = 0
    # The new line follows the last include that no condition guards, but for the file's own guard.
    for number, line in enumerate(site.lines[: site.number], 1):
        depth += bool(re.match(r"#\s*if(?!ndef \w+_H)", line)) - bool(re.match(r"#\s*endif", line))
        after = number if not depth and re.match(r"#\s*(?:include|pragma once|define \w+_H)", line) else after
    return site.replace_lines(f"Include {named[1]}", after + 1, 0, [f"#include {named[1]}"])


HINTS = (
    Hint(r"^(?:javac|tsc|dotnet) \w*: '?(?P<token>[;,)\]])'? expected\.?$", _expected),
    Hint(r"^gcc .*: expected (?:\W,\W or )?\W(?P<token>;)\W (?:before|after|at end)", _expected),
    Hint(r"^gcc .*(?:pointer|format)", _fix_it),
    Hint(
        r"^gcc .*(?:implicit declaration|undeclared|unknown type name|not a member of|not declared)", _header
    ),
)
