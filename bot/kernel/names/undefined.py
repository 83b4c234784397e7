"""An undefined name, imported as the rest of the repository imports it."""

import posixpath
import re
import typing
from dataclasses import replace

from bot.kernel.hints.hint import Hint, Remedy, Site, word
from bot.kernel.names.standard import is_surely_the_module, standard_imports, suits
from bot.kernel.rewrite.places import Packages, is_ours
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.syntax import Import, Project, language_of, parse, with_import

_MOST_FILES = 200


def _import(site: Site) -> Remedy | None:
    name = site.said["name"]
    module = parse(site.path, site.text)
    if not re.search(word(name), site.line) or any(each.head == name for each in module.imports):
        return None
    is_python = site.language == "python"
    is_declared = module.scopes and name in module.scopes.declared
    if is_declared and not (is_python and is_surely_the_module(module, name)):
        raise Unsure(f"{name} is a variable elsewhere in {site.path}, so an import would hide the fault")
    shown = _ways(site, name)
    ways = [each for each in shown if not is_python or suits(module, each)]
    ways = ways or _standard(site, name) or _from_a_module_in_use(site, name)
    if shown and not ways:
        raise Unsure(f"{site.path} does not use {name} as what other files import under that name")
    if len(ways) != 1:
        how = "in more than one way" if ways else "nowhere"
        raise Unsure(f"{name} is undefined, and the repository imports it {how}")
    (imported,) = ways
    if _is_circular(site, imported):
        raise Unsure(f"importing {name} in {site.path} would make a circle of imports")
    return site.rewrite(f"Import {name}", lambda text: with_import(parse(site.path, text), imported))


def _ways(site: Site, name: str) -> list[Import]:
    """Each thing that the package's other files import under this name, as this file would import it."""
    packages, project = Packages(site.tree.paths()), Project(site.tree)
    paths = [
        path
        for path in site.tree.containing([name])
        if language_of(path).name == site.language
        and is_ours(path)
        and packages.of(path) == packages.of(site.path)
    ]
    ways: dict[object, Import] = {}
    for path in site.nearest(paths)[:_MOST_FILES]:
        for imported in parse(path, site.tree.read(path) or "").imports:
            if imported.head == name and ("." not in imported.local or imported.local in site.text):
                here = _from(site.path, path, imported)
                ways.setdefault(project.origin(site.path, here), here)
    return list(ways.values())


def _from(here: str, there: str, imported: Import) -> Import:
    """A relative import in the file `there`, as the file `here` must spell it."""
    first = imported.path[0]
    folder = posixpath.dirname(here) or "."
    if not first.startswith("."):
        return imported
    if not here.endswith(".py"):
        target = posixpath.relpath(posixpath.join("/", posixpath.dirname(there), first), f"/{folder}")
        return replace(
            imported, path=(target if target.startswith(".") else f"./{target}", *imported.path[1:])
        )
    dots = len(first) - len(first.lstrip("."))
    parts = [*there.split("/")[:-dots], *filter(None, [first[dots:], *imported.path[1:-1]])]
    steps = posixpath.relpath("/" + "/".join(parts), f"/{folder}").split("/")
    head, *rest = [step for step in steps if step.strip(".")] or [""]
    return replace(imported, path=("." * (steps.count("..") + 1) + head, *rest, imported.path[-1]))


def _standard(site: Site, name: str) -> list[Import]:
    """Python's own modules, and the types of `typing`, need no example."""
    if site.language != "python":
        return []
    if ways := standard_imports(parse(site.path, site.text), name):
        return ways
    is_annotation = re.search(rf"(?::|->).*{word(name)}(?![(.])", site.line)
    return [Import(("typing", name), name, "member")] if name in typing.__all__ and is_annotation else []


def _from_a_module_in_use(site: Site, name: str) -> list[Import]:
    """The repository's own modules that define the name, among those that the file takes other names from."""
    project, ways = Project(site.tree), {}
    for imported in parse(site.path, site.text).imports if site.language == "python" else ():
        if imported.form == "member" and (path := project.module_file(site.path, imported.module)):
            theirs = parse(path, site.tree.read(path) or "")
            if name in theirs.top_names and all(each.head != name for each in theirs.imports):
                ways[path] = Import((*imported.module, name), name, "member")
    return list(ways.values())


def _is_circular(site: Site, imported: Import) -> bool:
    project = Project(site.tree)
    if not (target := project.file_of(site.path, imported)) or site.language != "python":
        return False
    theirs = parse(target, site.tree.read(target) or "").imports
    return target == site.path or any(project.file_of(target, each) == site.path for each in theirs)


HINTS = tuple(
    Hint(pattern, _import)
    for pattern in (
        r"""(?:NameError|name-defined): (?:global )?[Nn]ame ['"](?P<name>\w+)['"] is not defined""",
        r"(?:F821|E0602): [Uu]ndefined (?:name|variable) [`'](?P<name>\w+)[`']",
        r"""(?:ReferenceError|no-undef|reportUndefinedVariable): ['"]?(?P<name>[\w$]+)['"]? is not defined""",
        r"TS2(?:304|552): Cannot find name '(?P<name>[\w$]+)'",
        r"cannot find symbol: (?:class|variable) (?P<name>[A-Z]\w*)",
        r"^go.*: (?:undefined|undeclared name): (?P<name>\w+)$",
    )
)
