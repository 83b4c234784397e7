"""A missing package, declared only under a name that the repository itself already gives it.

An import does not say which distribution provides it, and a guess could install a stranger's package.
"""

import re
from collections.abc import Iterator
from functools import partial
from posixpath import basename, join

from packaging.utils import canonicalize_name

from bot.kernel import manifests
from bot.kernel.change import Tree
from bot.kernel.hints.hint import Hint, Remedy, Site
from bot.kernel.rewrite.places import Packages, is_ours
from bot.kernel.rewrite.rules.site import Unsure

_TEST = re.compile(r"(?:^|/)(?:tests?/|__tests__/|test_|conftest\.py)|[._](?:test|spec)\.")
_FOR_TESTS = re.compile(r"(?:test|dev)[^/]*\.(?:txt|in)$")


def _python(site: Site) -> Remedy | None:
    module, tree = site.said["name"], site.tree
    if any(f"/{path}".endswith((f"/{module}.py", f"/{module}/__init__.py")) for path in tree.paths()):
        return None
    name = canonicalize_name(module)
    if not (shown := manifests.python_requirements(tree, name)):
        raise Unsure(f"{module} is not installed, and no file of the repository names its distribution")
    folder = Packages(tree.paths()).of(site.path)
    homes = manifests.python_homes(tree, folder)
    if _TEST.search(site.path):
        lists = (
            path
            for path in manifests.python_files(tree)
            if "requirements" in path and _FOR_TESTS.search(path)
        )
        homes = [path for path in lists if path.startswith(folder)][:1] or homes
    for path in homes:
        if path in shown:
            break
        if manifests.with_requirement(path, tree.read(path) or "", name):
            example, spec = next(iter(shown.items()))
            edit = partial(manifests.with_requirement, path, name=name, spec=spec)
            return site.rewrite(f"Declare {name} in {path}, as {example} does", edit, path)
    return None


def _javascript(site: Site) -> Remedy | None:
    name, tree = site.said["name"], site.tree
    path = join(Packages(tree.paths()).of(site.path), "package.json")
    shown = dict(_npm_ranges(tree, name))
    if not shown:
        raise Unsure(f"{name} is not installed, and no package.json of the repository names it")
    if path in shown or len(set(shown.values())) > 1:
        return None
    section = "devDependencies" if _TEST.search(site.path) else "dependencies"
    example, versions = next(iter(shown.items()))
    edit = partial(manifests.with_npm_entry, keys=(section, name), value=versions)
    return site.rewrite(f"Declare {name} in {path}, as {example} does", edit, path)


def _npm_ranges(tree: Tree, name: str) -> Iterator[tuple[str, str]]:
    for path in tree.containing([f'"{name}"']):
        is_manifest = basename(path) == "package.json" and is_ours(path)
        if is_manifest and (entry := manifests.npm_dependency(tree.read(path) or "", name)):
            yield path, entry[1]


HINTS = (
    Hint(r"Error: No module named '?(?P<name>\w+)'?$", _python),
    Hint(
        r"(?:Cannot find (?:module|package)|Can't resolve) '(?P<name>(?:@[\w.-]+/)?\w[\w.-]*)[/']",
        _javascript,
    ),
)
