"""Messages of the form "X is deprecated, use Y"."""

import builtins
import re
from difflib import get_close_matches

from bot.kernel.hints.hint import Hint, Remedy, Site, word
from bot.kernel.rewrite.declared import Move, apply
from bot.kernel.syntax import parse

_NAME = r"[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*"
_OLD = re.compile(
    rf"(?P<name>{_NAME})(?:\(\))?[`'\"]*(?: (?:function|method|class|attribute|property|alias|module))?"
    r" (?:is|was|has been) (?:an? )?(?:deprecated|removed|renamed|moved)"
    rf"|(?:has no attribute|[Cc]all to deprecated \w+) [`'\"]?(?P<other>{_NAME})"
)
_NEW = re.compile(
    r"(?:\b[Uu]se(?: the)?|superseded by|replaced (?:by|with)|(?:renamed|moved) to|in favou?r of"
    r"|deprecated alias for(?: the builtin)?) "
    rf"(?P<quote>[`'\"]*)(?P<name>{_NAME})(?P<call>\(\))?(?P=quote)(?: (?:function|method|class))?"
    r"(?P<end> instead(?! (?:for|if|when|with)\b)|[.;]?$|\. )",
    re.MULTILINE,
)
"""Only a bare name counts. Advice with arguments, a choice or a condition needs thought."""


def _use_instead(site: Site) -> Remedy | None:
    advice = site.report.message
    if site.report.code == "AttributeError":
        # A library may explain a removed name on the lines that follow.
        advice += "\n" + site.report.text.partition(advice)[2].partition("\n\n")[0]
    new = _NEW.search(advice)
    if not new or not (
        new["quote"] or new["call"] or "instead" in new["end"] or re.search(r"[._]|.[A-Z]", new["name"])
    ):
        return None
    old = _old_name(site, advice, new["name"])
    found = old and site.find(rf"(?:[\w$]+\.)*{word(old.rpartition('.')[2])}")
    if not found or not old or site.literal_at(found.start()):
        return None
    title = f"Replace {old} with {new['name']}"
    if move := _move(site, found[0], old, new["name"]):
        return site.rewrite(title, lambda text: apply([move], site.path, text, tree=site.tree))
    owner, _, name = new["name"].rpartition(".")
    is_member = site.line[: found.end() - len(old.rpartition(".")[2])].endswith(".")
    if not is_member or owner not in ("", old.rpartition(".")[0], found[0].rpartition(".")[0]):
        return None
    return site.replace(title, (site.line.rindex(".", 0, found.end()) + 1, found.end()), name)


def _old_name(site: Site, advice: str, new: str) -> str | None:
    """As the message gives it, or else the one member on the line that looks like the new name."""
    if named := _OLD.search(advice):
        return named["name"] or named["other"]
    alike = get_close_matches(new, set(re.findall(r"\.(\w+)", site.line)) - {new}, cutoff=0.75)
    return alike[0] if len(alike) == 1 else None


def _move(site: Site, written: str, old: str, new: str) -> Move | None:
    """The rename in full names, if the old one is a name in a Python module that the file imports."""
    imports = (
        {each.head: each for each in parse(site.path, site.text).imports} if site.language == "python" else {}
    )
    head, *rest = written.split(".")
    if head not in imports or imports[head].path[0].startswith("."):
        return None
    path = [*imports[head].head_path, *rest]
    first, *others = new.split(".")
    if not others:
        is_builtin = hasattr(builtins, new) and (
            new.lower() == path[-1].lower() or "builtin" in site.report.text
        )
        target = [new] if is_builtin else [*path[:-1], new]
    elif new.rpartition(".")[0] in (old.rpartition(".")[0], *path[-2:-1]):
        target = [*path[:-1], others[-1]]
    else:
        target = [*(imports[first].head_path if first in imports and first != path[0] else [first]), *others]
    return Move("python", ".".join(path), ".".join(target)) if target != path and len(path) > 1 else None


HINTS = (
    Hint(
        r"(?i)deprecat|FutureWarning|RemovedIn|(?:was|been) (?:removed|renamed)|AttributeError", _use_instead
    ),
)
