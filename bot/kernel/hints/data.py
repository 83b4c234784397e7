"""Checks of whole files: commas in JSON, indentation with tabs, and licence headers."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from posixpath import splitext

from bot.kernel.change import Tree
from bot.kernel.hints.hint import Hint, Place, Remedy, Site, reported_place
from bot.kernel.rewrite.places import is_ours, resolve
from bot.kernel.signals.failure import Report
from bot.kernel.signals.paths import PATH
from bot.kernel.syntax import language_of, literals
from bot.kernel.syntax.lines import Splice, bare, indent_of

_MOST_FILES = 200
_NEIGHBOURS = 20


def _named_file(report: Report, said: re.Match[str], tree: Tree) -> Iterator[Place]:
    """A test that checks other files fails in its own code, and names the file and line in its message."""
    if not (line := re.search(r"\bline (\d{1,9})", report.message)):
        yield from reported_place(report, said, tree)
        return
    named = (resolve(name, tree.paths()) for name in dict.fromkeys(re.findall(PATH, report.text)))
    yield from ((path, int(line[1])) for path in named if path and not language_of(path).code)


def _json_files(report: Report, said: re.Match[str], tree: Tree) -> Iterator[Place]:
    """Parsers seldom name the file. The one that fails at that very line and column is it."""
    yield from _named_file(report, said, tree)
    files = (path for path in tree.paths() if path.endswith(".json"))
    yield from ((path, int(said["line"])) for path in islice(files, _MOST_FILES))


def _comma(site: Site) -> Remedy | None:
    error = _json_error(site.text) if site.path.endswith(".json") else None
    if not error:
        return None
    # Python 3.13 points at a trailing comma, and earlier versions at the bracket after it.
    at = error.pos + site.text.startswith(",", error.pos)
    end = len(site.text[:at].rstrip())
    following = len(site.text) - len(site.text[at:].lstrip())
    if site.offset(int(site.said["column"]) - 1) not in (end - 1, following):
        return None
    if site.text[end - 1] == ",":
        title, splice = "Remove a trailing comma", Splice(end - 1, end, "")
    else:
        title, splice = "Add a missing comma", Splice(end, end, ",")
    left = _json_error(site.text[: splice.start] + splice.text + site.text[splice.end :])
    # A parser stops at its first error, so the file may hold another further down.
    is_mended = not left or (left.lineno > site.number + 1 and "\n" in site.text[end:following])
    return Remedy(f"{title} in {site.path}", (splice,)) if is_mended else None


def _json_error(text: str) -> json.JSONDecodeError | None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return error
    except (RecursionError, ValueError):
        return None
    return None


def _tabs(site: Site) -> Remedy | None:
    """Indent the run of lines that has spaces as deep as its brackets say, going by the line above it."""
    title, lines = "Indent with tabs", site.lines
    if not site.line.strip():
        return site.replace_lines("Remove a line that holds only indentation", site.number, 1)
    above = next((line for line in reversed(lines[: site.number - 1]) if line.strip()), "")
    if not site.path.endswith(".json") or " " in indent_of(above):
        return None
    splices: list[Splice] = []
    for number, line in enumerate(lines[site.number - 1 :], site.number):
        if " " not in indent_of(line):
            break
        depth = (
            len(indent_of(above)) + above.rstrip().endswith(("{", "[")) - line.lstrip().startswith(("}", "]"))
        )
        splices += site.replace(title, (0, len(indent_of(line))), "\t" * depth, number).splices
        above = "\t" * depth + line.lstrip()
    return Remedy(title, tuple(splices)) if splices else None


def _header(site: Site) -> Remedy | None:
    """Copy the notice that most of the nearest files of this type start with."""
    if _notice(site.path, site.text) or site.text.startswith(("#!", "<?")):
        return None
    alike = [p for p in site.tree.paths() if splitext(p)[1] == splitext(site.path)[1] and is_ours(p)]
    nearest = site.nearest(alike)[:_NEIGHBOURS]
    notices = Counter(filter(None, (_notice(path, site.tree.read(path) or "") for path in nearest)))
    for notice, count in notices.most_common(1):
        if 2 * count > notices.total():
            return site.replace_lines("Add the licence header", 1, 0, notice)
    return None


def _notice(path: str, text: str) -> tuple[str, ...]:
    """The comments that open a file, with any blank line after them, if they state its licence."""
    end = 0
    for kind, start, stop in literals(path, text):
        if kind != "comment" or text[end:start].strip() or text[end:start].count("\n") > 1:
            break
        end = stop
    if not re.search(r"(?i)copyright|licen[cs]e", text[:end]):
        return ()
    lines, count = bare(text), len(bare(text[:end]))
    return tuple(lines[: count + (lines[count : count + 1] == [""])])


HINTS = (
    Hint(
        r"(?:Expect(?:ing|ed) |trailing comma|Unexpected )"
        r".*\bline (?P<line>\d{1,9}),? column (?P<column>\d{1,9})",
        _comma,
        _json_files,
    ),
    Hint(r"(?i)\bindent\w* (?:must|should) (?:be|use) tabs|spaces instead of tabs", _tabs, _named_file),
    Hint(
        r"(?i)(?:expected|missing) (?:a )?(?:licen[cs]e|copyright) (?:header|notice)|Missing a header",
        _header,
    ),
)
