"""The change that a gene makes to a repository, for the errors that it answers."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from bot.kernel.change import Change, FileChange, Tree
from bot.kernel.genes import python, rules
from bot.kernel.genes.format import Definition, Rule
from bot.kernel.genes.matching import is_within, missing_name, old_names
from bot.kernel.genes.rules import File
from bot.kernel.rewrite.declared import Unsure
from bot.kernel.rewrite.places import is_ours, named_lines, resolve
from bot.kernel.signals.failure import Signal
from bot.kernel.syntax import Import, Project, language_of, parse, still_parses, without_import


def change_of(gene: Definition, signals: Sequence[Signal], tree: Tree) -> Change:
    """Raises `Unsure`, with the reason, if the edit would be unsafe or would leave the error."""
    paths = tree.paths()
    logged = named_lines(signals, paths)
    origins = set(filter(None, (_origin(signal, paths) for signal in signals)))
    known = [name for rule in gene.rules for name in old_names(rule)]
    lost = {name for name in map(missing_name, signals) if name and any(is_within(k, name) for k in known)}
    usable = [_narrowed(rule, tree) for rule in gene.rules]
    files = []
    for path in sorted({*logged, *filter(is_ours, _candidates(gene, usable, lost, tree))}):
        if (text := tree.read(path)) is None or "\0" in text:
            continue
        raised = frozenset(line for file, line in origins if file == path)
        file = File(path, text, frozenset(logged[path]) if path in logged else None, raised)
        try:
            files.append(FileChange(path, text, _fixed(gene, usable, file, lost, tree)))
        except Unsure:
            if path in logged:
                raise
    change = Change(tuple(file for file in files if file.before != file.after))
    if not change:
        raise Unsure("its rules find nothing to change")
    if lost and logged and logged.keys().isdisjoint(change.paths):
        raise Unsure(f"the files that the log names do not use {min(lost)}, so a dependency may")
    return change


def _origin(signal: Signal, paths: Sequence[str]) -> tuple[str, int] | None:
    """The nearest line of the repository's own. A compiled library's frames look like its files too."""
    for file, line in ((signal.file, signal.line), *signal.sites):
        if file and line and (path := resolve(file, paths)):
            return path, line
    return None


def _narrowed(rule: Rule, tree: Tree) -> Rule:
    """A method that the repository defines too is not the library's wherever it stands."""
    by_spelling = rule.attributes or (rule.replace or "").startswith("$")
    if by_spelling and rule.where in ("file", "repository"):
        defining = tree.containing([f"def {word}(" for word in rules.words(rule)])
        if any(map(is_ours, defining)):
            return rule.model_copy(update={"where": None})
    return rule


def _candidates(gene: Definition, usable: Sequence[Rule], lost: Collection[str], tree: Tree) -> list[str]:
    wide = [rule for rule in usable if rule.where in (None, "repository")]
    words = {word for rule in wide for word in rules.words(rule)} | {n.rpartition(".")[2] for n in lost}
    code = [path for path in (tree.containing(words) if words else ()) if _speaks(gene, path)]
    return code + [path for rule in wide if rule.text for path in rules.in_files(rule, tree.paths())]


def _speaks(gene: Definition, path: str) -> bool:
    return language_of(path).name == gene.language


def _fixed(gene: Definition, usable: Sequence[Rule], file: File, lost: Collection[str], tree: Tree) -> str:
    if doomed := _imports_of(lost, file.path, file.text):
        # A use under a version test is no fallback when the import itself fails.
        module = parse(file.path, file.text)
        uses = {module.line_of(at) for each in doomed for at in module.variables.get(each.head, ())}
        file = replace(file, logged=frozenset(uses).union(file.logged or ()))
    text = rules.apply(gene, usable, file, tree)
    for imported in _imports_of(lost, file.path, text) if _speaks(gene, file.path) else ():
        module = parse(file.path, text)
        is_needed = module.uses(imported) or _is_passed_on(imported, file.path, tree)
        text = without_import(module, imported)
        if is_needed:
            text = python.with_function(file.path, text, _stand_in(gene, imported, file.path))
    if text != file.text and not still_parses(file.path, file.text, text):
        raise Unsure(f"{file.path} would no longer parse")
    return text


def _stand_in(gene: Definition, imported: Import, path: str) -> str:
    """The gene's function that replaces an import, under the name by which other files know it."""
    old = ".".join(imported.path)
    new = next((rule.rename[old] for rule in gene.rules if old in rule.rename), None)
    for source in gene.define:
        if imported.form == "member" and python.defined_name(source) == new:
            return re.sub(rf"\b{new}\b", imported.local, source)
    raise Unsure(f"{path} uses {old} in a way that the rules do not cover")


def _imports_of(lost: Collection[str], path: str, text: str) -> list[Import]:
    """The imports that are still bound to fail."""
    if not any(name.rpartition(".")[2] in text for name in lost):
        return []
    statements = [each for each in parse(path, text).statements if not each.guarded]
    imports = (item.imported for each in statements for item in each.items)
    return [each for each in imports if any(is_within(".".join(each.path), name) for name in lost)]


def _is_passed_on(imported: Import, path: str, tree: Tree) -> bool:
    project = Project(tree)
    return any(
        theirs.path[-1] == imported.local and project.file_of(other, theirs) == path
        for other in tree.containing([imported.local])
        for theirs in parse(other, tree.read(other) or "").imports
    )
