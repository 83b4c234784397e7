"""Small rewrites that a linter names, and that keep what the code does."""

import re
from collections.abc import Callable

from bot.kernel.hints.hint import Hint, Remedy, Site, word

_CONDITION = r"\s*(?:if|elif|while) [^(\[{]*"
"""Outside any call. Inside one, `== None` may build a database query."""


def _swap(title: str, pattern: str, new: str) -> Callable[[Site], Remedy | None]:
    """`NAME` in the pattern stands for the name that the message gives."""

    def remedy(site: Site) -> Remedy | None:
        name = site.said.groupdict().get("name") or ""
        found = site.find(pattern.replace("NAME", word(name)))
        if not found or site.literal_at(found.start()):
            return None
        return site.replace(title.format(name=name), found.span(), found.expand(new))

    return remedy


def _plain_string(site: Site) -> Remedy | None:
    # Doubled braces would change their meaning, so a string with any is left alone.
    found = site.find(r"""(?<![\w'"])(r?)[fF](r?)(?=("{3}|'{3}|["'])(?:(?!\3)[^{}])*\3)""")
    return found and site.replace(
        "Remove an f prefix that formats nothing", found.span(), found[1] + found[2]
    )


def _is_none(site: Site) -> Remedy | None:
    found = site.find(r" *([=!])= *None\b")
    if not found or not re.fullmatch(_CONDITION, site.line[: found.start()]):
        return None
    return site.replace(
        "Compare to None with is", found.span(), " is None" if found[1] == "=" else " is not None"
    )


def _semicolon(site: Site) -> Remedy | None:
    if site.column is None or not 0 < site.column <= len(site.line) or site.line[site.column - 1] == ";":
        return None
    if site.splits_a_word(site.column):
        return None
    return site.replace("Add a missing semicolon", (site.column, site.column), ";")


HINTS = (
    Hint(r"\b(?:F541|W1309):", _plain_string),
    Hint(
        r"F841: [Ll]ocal variable [`'](?P<name>\w+)[`'] is assigned to but never used",
        _swap("Remove the unused name {name}", r" as NAME(?=:|, )", ""),
    ),
    Hint(r"\bE711:", _is_none),
    Hint(
        r"\bE713:", _swap("Test membership with not in", r"""\bnot ([\w.]+|"\w*"|'\w*') in\b""", r"\1 not in")
    ),
    Hint(r"\bE714:", _swap("Test identity with is not", r"\bnot ([\w.]+) is\b(?! not)", r"\1 is not")),
    Hint(r"\bE703:", _swap("Remove a needless semicolon", r" *;(?= *(?:#|$))", "")),
    Hint(r"\bsemi: Missing semicolon", _semicolon),
    Hint(
        r"prefer-const: '(?P<name>[\w$]+)' is never reassigned",
        _swap("Declare {name} with const", r"\blet( NAME)(?= *=[^,]*$)", r"const\1"),
    ),
)
