"""Follows names from one file of a repository to another."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from posixpath import basename, dirname, join

from bot.kernel.change import Tree
from bot.kernel.syntax.imports import STAR, Import, Path
from bot.kernel.syntax.languages import language_of
from bot.kernel.syntax.module import Module, parse

MOST_STEPS = 8
"""How many re-exports in a row are followed."""
MOST_READERS = 200
"""If more files than this hold a name, some of them are taken to define it."""
MOST_PARSED = 1000
"""If more files than this look as if they import a name, some of them are taken to."""

_ALIAS = re.compile(r"[\w$]+\s*=\s*(?=[\w$]+(?:\.[\w$]+)*;?[ \t]*(?:#.*|//.*)?\r?$)", re.MULTILINE)


class Project:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._tree.paths():
            by_name.setdefault(basename(path), []).append(path)
        return by_name

    def _has(self, path: str) -> bool:
        return path in self._by_name.get(basename(path), ())

    def file_of(self, importer: str, imported: Import) -> str | None:
        """The repository's own file that an import reads, if it is one."""
        return self.module_file(importer, imported.path) or self.module_file(importer, imported.module)

    def module_file(self, importer: str, module: Path) -> str | None:
        grammar = language_of(importer).grammar
        for wanted in grammar.files(importer, module) if grammar and module else ():
            if not wanted.startswith("/"):
                if self._has(wanted):
                    return wanted
                continue
            for path in sorted(self._by_name.get(basename(wanted), ()), key=len):
                # A folder that is itself a package is not where absolute imports start.
                above = f"/{path}".removesuffix(wanted)
                if above != f"/{path}" and not (above and self._has(join(above[1:], "__init__.py"))):
                    return path
        return None

    def origin(self, importer: str, imported: Import) -> Path:
        """The full name of what is imported, followed through the repository's re-exports."""
        return self.followed(importer, imported.path)

    def followed(self, importer: str, name: Path, avoiding: Collection[Path] = ()) -> Path:
        """What a full name comes to outside the repository. One that the repository defines stays.

        Of the meanings that a name has for different versions, it takes the first that is not to be avoided.
        """
        path, file = name, importer
        for _ in range(MOST_STEPS):
            homes = ((depth, self.module_file(file, path[:depth])) for depth in range(len(path), 0, -1))
            depth, home = next((each for each in homes if each[1]), (0, None))
            if home is None:
                return name if path[0].startswith(".") else path
            module = parse(home, self._tree.read(home) or "")
            meant = (
                [each for each in _meanings(module, path[depth]) if each not in avoiding]
                if path[depth:]
                else []
            )
            if not meant:
                return name
            path, file = meant[0] + path[depth + 1 :], home
        return name

    def defines(self, name: str) -> bool:
        """Whether any file may define a function or a method of this name."""
        word = re.escape(name)
        definition = re.compile(
            rf"\b(def|fn|function) +{word}\b|\b{word}\b *(=[^=]|\([^()]*\)[^;(){{}}\n]*\{{)"
        )
        holders = self._tree.containing([name])
        texts = (self._tree.read(path) or "" for path in holders)
        return len(holders) > MOST_READERS or any(map(definition.search, texts))

    def is_imported(self, path: str, name: str) -> bool:
        """Whether another file may take `name` from the file at `path`."""
        language = language_of(path).name
        stem = basename(path).partition(".")[0]
        package = basename(dirname(path)) if stem in ("__init__", "index", "mod", "lib") else None
        # Only a file with the name after a dot, in a list of imports or beside a wildcard is worth parsing.
        word = rf"{re.escape(name)}(?![\w$])"
        in_python = rf"\.{word}|\bfrom \S+ import\s+(?:\*|(?:\([^)]*|(?:.*\\\r?\n)*.*)\b{word})"
        mention = re.compile(in_python if language == "python" else word)
        texts = (
            (each, self._tree.read(each) or "")
            for each in self._tree.containing([name])
            if each != path and language_of(each).name == language
        )
        readers = [
            (each, text)
            for each, text in texts
            if ((package or stem) in text or (package and each.startswith(dirname(path))))
            and mention.search(text)
        ]
        is_common = len(readers) > MOST_PARSED
        return is_common or any(self._takes(*reader, path, package or stem, name) for reader in readers)

    def _takes(self, reader: str, text: str, path: str, stem: str, name: str) -> bool:
        if re.search(rf"""["'](\w+\.)*{re.escape(stem)}\.{re.escape(name)}["'.]""", text):
            return True  # As when a test patches it.
        imports = parse(reader, text).imports
        wanted = (name,) if any(each.head == name for each in imports) else (name, STAR)
        for imported in imports:
            if imported.path[-1] in wanted and self.module_file(reader, imported.module) == path:
                return True
            if f"{imported.local}.{name}" in text and self.module_file(reader, imported.path) == path:
                return True
        return False


def _meanings(module: Module, name: str) -> Iterator[Path]:
    """The full names that a file gives `name`: by importing it, or by `name = some.imported.thing`."""
    exports = (item.imported for each in module.statements if each.exports for item in each.items)
    yield from (each.path for each in exports if each.local == name)
    for declaration in sorted(module.lookup(name, len(module.text)), key=lambda each: each.at):
        if declaration.imported:
            yield declaration.imported.head_path
        elif alias := _ALIAS.match(module.text, declaration.at):
            head, *rest = module.dotted_at(alias.end())
            if imported := module.resolve(head, alias.end()):
                yield (*imported.head_path, *rest)
