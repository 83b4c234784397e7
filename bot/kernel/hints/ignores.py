"""Comments that silence a check which no longer complains."""

import re
from collections.abc import Callable

from bot.kernel.hints.hint import Hint, Remedy, Site

_TITLE = "Remove an unused ignore comment"


def _trim(pattern: str) -> Callable[[Site], Remedy | None]:
    """`pattern` finds the comment, with the list of what it silences as `codes`."""

    def remedy(site: Site) -> Remedy | None:
        if not (found := site.find(pattern)) or _in_string(site, found.start()):
            return None
        unused = set(re.findall(r"[\w@/-]+", site.said["codes"] or ""))
        codes = re.findall(r"[\w@/-]+", found["codes"] or "")
        if unused and (kept := [code for code in codes if code not in unused]):
            comma = ", " if ", " in found["codes"] else ","
            return site.replace(_TITLE, found.span("codes"), comma.join(kept)) if kept != codes else None
        before, after = site.line[: found.start()], site.line[found.end() :]
        if not (before.strip() or after.strip()):
            return site.replace_lines(_TITLE, site.number, 1)
        if not after.strip():
            return site.replace(_TITLE, (len(before.rstrip()), len(site.line)), "")
        # Words that follow in the same comment stay a comment.
        lead = "# " if found[0].startswith("#") and not after.lstrip().startswith("#") else ""
        return site.replace(_TITLE, (found.start(), len(site.line) - len(after.lstrip(" -"))), lead)

    return remedy


def _in_string(site: Site, column: int) -> bool:
    literal = site.literal_at(column)
    return literal is not None and literal[0] == "string"


_LIST = r"(?P<codes>[\w@][\w@/-]*(?:, *[\w@][\w@/-]*)*)"

HINTS = (
    Hint(
        r"""[Uu]nused ["']type: ignore(?:\[(?P<codes>[^\]]+)\])?["'] comment(?!, use narrower)""",
        _trim(rf"# *type: *ignore(?:\[{_LIST}\])?"),
    ),
    Hint(
        r"RUF100: Unused (?:blanket )?`noqa` directive(?: \((?:unused|non-enabled): (?P<codes>[^);]+))?",
        _trim(r"(?i)# *noqa(?:: *(?P<codes>[A-Z]+\d+(?:[, ]+[A-Z]+\d+)*))?"),
    ),
    Hint(r"Useless suppression of '(?P<codes>[\w-]+)'", _trim(rf"# *pylint: *disable(?:-next)? *= *{_LIST}")),
    Hint(
        r"Unused eslint-disable directive \(no problems were reported(?: from (?P<codes>.+))?\)",
        _trim(rf"/[/*] *eslint-disable-(?:next-)?line(?: +{_LIST})?(?: +--[^*]*)?(?: *\*/)?"),
    ),
    Hint(r"TS2578: Unused '@ts-expect-error'(?P<codes>)", _trim(r"// *@ts-expect-error(?P<codes>).*")),
)
