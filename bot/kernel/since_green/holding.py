"""Holds one package below the release that broke the build, and lifts such a hold again."""

import re
from collections.abc import Iterator
from posixpath import basename

from bot.kernel import manifests
from bot.kernel.change import Change, FileChange, Tree, lines_of
from bot.kernel.rewrite.places import is_ours
from bot.kernel.since_green.comparing import Difference
from bot.kernel.syntax.lines import differences

MARK = "stop-gap"


def hold(package: Difference, tree: Tree) -> Change:
    """Empty if no manifest can take the limit, or the version went down. May raise `Unsure`."""
    if _numbers(package.now) <= _numbers(package.was):
        return Change()
    edits = _in_python(package, tree) if package.part == "pypi" else _in_npm(package, tree)
    return Change(tuple(FileChange(path, tree.read(path), text) for path, text in edits))


def lifted(held: Change, tree: Tree) -> Change:
    """Take a hold's lines back. Empty if people have edited or removed any of them since."""
    files = []
    manifest_paths = {
        *manifests.python_files(tree),
        *(p for p in held.paths if basename(p) == "package.json"),
    }
    for file in (file for file in held if file.path in manifest_paths):
        before, after, lines = lines_of(file.before), lines_of(file.after), lines_of(tree.read(file.path))
        for block in reversed(differences(after, before)):
            added = after[block.start : block.end]
            places = [at for at in range(len(lines)) if lines[at : at + len(added)] == added]
            if not places:
                return Change()
            _, at = min((abs(at - block.start), at) for at in places)
            lines[at : at + len(added)] = before[block.new_start : block.new_end]
        files.append(FileChange(file.path, tree.read(file.path), "".join(lines)))
    return Change(tuple(files))


def _in_python(package: Difference, tree: Tree) -> Iterator[tuple[str, str]]:
    """The limit goes where the package is required. One that comes in through another gets a new entry."""
    limit = f"<{package.now}"
    texts = {path: tree.read(path) or "" for path in manifests.python_files(tree)}
    edits = {path: manifests.with_limit(path, text, package.name, limit) for path, text in texts.items()}
    edits = {path: text for path, text in edits.items() if text != texts[path]}
    for path in () if manifests.python_requirements(tree, package.name) else manifests.python_homes(tree):
        if not edits and (text := manifests.with_requirement(path, texts[path], package.name, limit)):
            edits[path] = text
    for path, text in edits.items():
        yield path, _labelled(path, texts[path], text, package)


def _labelled(path: str, before: str, after: str, package: Difference) -> str:
    """Say on the line itself why the limit is there. INI files take no comment after a value."""
    if path.endswith((".cfg", ".ini")):
        return after
    old, note = set(lines_of(before)), f"  # {MARK}: {package.name} {package.now} broke the build"
    return "".join(
        line
        if line in old or f"<{package.now}" not in line or re.search(r"[#\\]", line)
        else re.sub(r"(?=\r?$)", note, line, count=1)
        for line in lines_of(after)
    )


def _in_npm(package: Difference, tree: Tree) -> Iterator[tuple[str, str]]:
    allowed = f">={package.was} <{package.now}"
    paths = set(tree.paths())
    texts = {p: tree.read(p) or "" for p in sorted(paths) if basename(p) == "package.json" and is_ours(p)}
    entries = {path: manifests.npm_dependency(text, package.name) for path, text in texts.items()}
    keys: dict[str, tuple[str, ...]] = {path: (entry[0],) for path, entry in entries.items() if entry}
    if not keys and "package.json" in texts:
        is_pnpm = "pnpm" in texts["package.json"] or paths & {"pnpm-lock.yaml", "pnpm-workspace.yaml"}
        other = "resolutions" if "yarn.lock" in paths else "overrides"
        keys = {"package.json": ("pnpm", "overrides") if is_pnpm else (other,)}
    for path, table in keys.items():
        if text := manifests.with_npm_entry(texts[path], (*table, package.name), allowed):
            yield path, text


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
