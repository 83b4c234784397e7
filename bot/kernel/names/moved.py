"""A name that a library has moved, found again in the library's installed source."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from bot.kernel.change import Change, FileChange, Tree
from bot.kernel.hints.hint import Hint, Remedy, Site
from bot.kernel.names.installed import Library
from bot.kernel.rewrite.declared import Move, apply
from bot.kernel.rewrite.places import Packages, is_ours
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.syntax import parse

_LACKS = (
    r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'",
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'",
    r"No module named '(?P<module>\w+\.[\w.]+)'(?P<name>)",
)


def _moved(site: Site, *, everywhere: bool) -> Remedy | None:
    old, lost = site.said["module"], site.said["name"]
    used = list(dict.fromkeys(_names_from(site, old)))
    if not used or (lost and lost not in used) or site.language != "python":
        return None
    if site.packages is None:
        raise Unsure(f"the installed source of {old} is not at hand, to look for what it has lost")
    library = Library(site.packages, old.partition(".")[0])
    if not (home := library.home(old, lost or used[0])):
        raise Unsure(f"the installed packages show no single new home for {old}.{lost or used[0]}")
    # Python stops at the first missing name. Others that went the same way would each cost a round.
    names = [name for name in used if library.home(old, name) == home]
    moves = [Move("python", f"{old}.{name}", f"{home}.{name}") for name in names]
    change = partial(_change, site.path, moves, names if everywhere else ())
    return Remedy(f"Import {', '.join(names)} from {home}", then=change)


def _names_from(site: Site, module: str) -> Iterator[str]:
    """The names that the file takes from this module, by import or as attributes."""
    path = tuple(module.split("."))
    for imported in parse(site.path, site.text).imports:
        if imported.form == "member" and imported.module == path:
            yield imported.path[-1]
        elif imported.head_path == path[: len(imported.head_path)]:
            written = ".".join([imported.head, *path[len(imported.head_path) :]])
            yield from re.findall(rf"(?<![\w.]){re.escape(written)}\.(\w+)", site.text)


def _change(failed: str, moves: Sequence[Move], names: Sequence[str], tree: Tree) -> Change:
    """Edit the file that failed, and each file of its package that mentions one of `names`."""

    def edited(path: str) -> FileChange:
        text = tree.read(path) or ""
        return FileChange(path, text, apply(moves, path, text, tree=tree))

    files, packages = [edited(failed)], Packages(tree.paths())
    for path in tree.containing(names) if names else ():
        if (
            path != failed
            and path.endswith(".py")
            and is_ours(path)
            and packages.of(path) == packages.of(failed)
        ):
            with suppress(Unsure):
                files.append(edited(path))
    return Change().then(Change(tuple(files)))


EVERYWHERE = tuple(Hint(pattern, partial(_moved, everywhere=True)) for pattern in _LACKS)
AT_THE_ERROR = tuple(Hint(pattern, partial(_moved, everywhere=False)) for pattern in _LACKS)
