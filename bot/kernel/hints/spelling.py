"""Misspelt words, and misspelt names for which a tool asks "Did you mean"."""

import math
import re
import sys
from itertools import takewhile

from bot.kernel.gate.spelling import is_prose, relied_on
from bot.kernel.hints.hint import Hint, Remedy, Site, word
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.syntax import language_of
from bot.kernel.syntax.lines import Splice

_QUOTED = r"""[`'"\u2018]([\w$]+)[`'"\u2019]"""
_MEANT = re.compile(rf"(?:[Dd]id you mean:?|; maybe) {_QUOTED}\?")
_DEFINES = (
    r"\b(?:def|class|fn|func|function|let|const|var|type|struct|enum|interface|for|as|define) +NAME"
    r"|NAME *(?:=(?!=)|:)|\b(?:def|fn|func|function)\b.*NAME"
    r"|(?:^|[{;(,])\s*(?!return)\w+[ *&]+NAME *[;(,)\[]"  # after its type, as in C
)
_LONE_LETTER = re.compile(r"(?<![^_])[A-Za-z](?![^_A-Z])|(?<=[a-z])[A-Z](?![a-z])")
_SOUND_ALIKE = ("aeiouy", "csz", "ck")
_KEYS = {
    letter: (row, column + row / 2)
    for row, letters in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, letter in enumerate(letters)
}
_FORMER_BUILTINS = {"long", "file", "unicode", "unichr", "xrange", "reduce", "buffer", "apply", "reload"}


def _misspelling(site: Site) -> Remedy | None:
    wrong, right = site.said["wrong"], site.said["right"]
    spans = [(site.offset(m.start()), site.offset(m.end())) for m in re.finditer(word(wrong), site.line)]
    if not all(is_prose(site.path, site.text, *span) for span in spans):
        raise Unsure(relied_on(wrong, site.path))
    splices = tuple(Splice(*span, right) for span in spans)
    return Remedy(f"Correct the spelling of {right}", splices) if splices else None


def _did_you_mean(site: Site) -> Remedy | None:
    if not (meant := _MEANT.search(site.report.text) or _MEANT.search(site.report.message)):
        return None
    names = re.findall(_QUOTED, _MEANT.sub("", site.report.message))
    wrong = next((name for name in names if _is_slip(name, meant[1])), None)
    if wrong is None:
        raise Unsure(f"the log's guess, {meant[1]}, is more than a slip of the hand away")
    return typo(site, wrong, meant[1])


def typo(site: Site, wrong: str, right: str) -> Remedy | None:
    """A tool's guess counts only for a slip in a name that the repository defines."""
    if not (found := site.find(word(wrong))):
        return None
    if not _is_slip(wrong, right) or wrong in _FORMER_BUILTINS or wrong in sys.stdlib_module_names:
        raise Unsure(f"{wrong} does not look like a typo for {right}")
    if not _is_defined(site, right) or _is_defined(site, wrong) or _is_foreign(site):
        raise Unsure(f"the log guesses {right} for {wrong}, and the repository does not bear that out")
    return site.replace(f"Correct {wrong} to {right}", found.span(), right)


def _is_slip(wrong: str, right: str) -> bool:
    """One letter added, dropped, changed or swapped.

    Plurals, numbers and a letter that stands alone, as in `min_x` and `min_y`, tell real names apart.
    """
    if min(len(wrong), len(right)) < 3 or len(wrong) < 4 or wrong.rstrip("s") == right.rstrip("s"):
        return False
    if _LONE_LETTER.sub("", wrong) == _LONE_LETTER.sub("", right):
        return False
    at = shared_length(wrong, right)
    a, b = wrong[at:], right[at:]
    is_swap = a[:2] == b[1::-1] and a[2:] == b[2:]
    is_changed = a[1:] == b[1:] and _are_mistaken(a[:1].lower(), b[:1].lower())
    return not (a[:1].isdigit() or b[:1].isdigit()) and (is_swap or is_changed or a[1:] == b or a == b[1:])


def _are_mistaken(one: str, other: str) -> bool:
    """Whether two letters sound alike or are neighbours on a keyboard. Others make `set` of `get`."""
    if one == other or any(one in group and other in group for group in _SOUND_ALIKE):
        return True
    here, there = _KEYS.get(one), _KEYS.get(other)
    return bool(here and there and math.dist(here, there) < 1.2)


def shared_length(one: str, other: str) -> int:
    """How many characters at the start are the same in both."""
    same = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    return len(list(same))


def _is_defined(site: Site, name: str) -> bool:
    definition = re.compile(_DEFINES.replace("NAME", word(name)))
    paths = (path for path in site.tree.containing([name]) if language_of(path).name == site.language)
    lines = (line for path in paths for line in (site.tree.read(path) or "").split("\n") if name in line)
    return any(
        len(line) < 500 and line.rstrip("\r") != site.line and definition.search(line) for line in lines
    )


def _is_foreign(site: Site) -> bool:
    """Whether the message is about a module that is not the repository's."""
    named = re.search(r"""(?:[Mm]odule|from) ['"]([\w.]+)['"]""", site.report.message)
    if not named or site.language != "python":
        return False
    path = named[1].replace(".", "/")
    return not any(f"/{each}".endswith((f"/{path}.py", f"/{path}/__init__.py")) for each in site.tree.paths())


HINTS = (
    Hint(r": (?P<wrong>[\w'-]+) ==> (?P<right>[\w'-]+(?: \w+)?)$", _misspelling),
    Hint(r": `(?P<wrong>\w+)` (?:should be|->|is a misspelling of) `(?P<right>\w+)`$", _misspelling),
    Hint(r'"(?P<wrong>\w+)" is a misspelling of "(?P<right>\w+)"$', _misspelling),
    Hint(
        r"[Dd]id you mean:? \W[\w$]+\W\?|; maybe |^gcc .*(?:undeclared|no member|not declared)", _did_you_mean
    ),
)
