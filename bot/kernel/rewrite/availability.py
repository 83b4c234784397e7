"""Whether a repository has what a rule would import."""

import re
from itertools import islice

from bot.kernel.change import Tree
from bot.kernel.rewrite.places import is_ours
from bot.kernel.rewrite.rules.dependencies import is_manifest
from bot.kernel.syntax import Import, Project, language_of, parse
from bot.kernel.syntax.imports import starts_with

MOST_IMPORTERS = 20
_INTERNAL = re.compile(r"\.|[@~#]/|(crate|self|super)$")


def is_available(imported: Import, user: str, tree: Tree, installed: Tree | None) -> bool:
    """Whether the repository defines it, has it installed, imports it already or declares it."""
    project, root = Project(tree), imported.path[0]
    if project.module_file(user, imported.path):
        return True
    if home := project.module_file(user, imported.module):
        return imported.path[-1] in (tree.read(home) or "")
    if _INTERNAL.match(root) or project.module_file(user, (root,)):
        return False
    return (
        _is_installed(imported, installed) or _is_imported(imported, user, tree) or _is_declared(root, tree)
    )


def _is_installed(imported: Import, installed: Tree | None) -> bool:
    name = "/".join(imported.module)
    return installed is not None and any(
        installed.read(name + end) is not None for end in (".py", "/__init__.py")
    )


def _is_imported(imported: Import, user: str, tree: Tree) -> bool:
    """A package that the repository imports with no fallback is one that it has."""
    language = language_of(user).name
    package = imported.module[:3] if language == "java" else imported.path[:1]
    holders = (path for path in tree.containing([".".join(package)]) if language_of(path).name == language)
    for path in [user, *islice(filter(is_ours, holders), MOST_IMPORTERS)]:
        firm = (each for each in parse(path, tree.read(path) or "").statements if not each.guarded)
        if any(starts_with(item.imported.path, package) for each in firm for item in each.items):
            return True
    return False


def _is_declared(root: str, tree: Tree) -> bool:
    manifests = filter(is_manifest, tree.paths())
    mention = re.compile(rf"(?i)(?<![\w./-]){re.escape(root).replace('_', '[-_]')}(?![\w-])")
    go_modules = re.findall(r"(?m)^\s*(?:module |require )?(\S+/\S+)", tree.read("go.mod") or "")
    in_go_module = any(root.startswith(f"{each}/") for each in go_modules)
    return in_go_module or any(mention.search(tree.read(path) or "") for path in manifests)
