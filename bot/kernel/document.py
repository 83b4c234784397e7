"""Bounded YAML that remembers the line of every key, and says what is wrong in a user's words."""

import re
from typing import Any

import yaml

from bot.kernel.errors import EvoError

MAX_CHARACTERS = 64_000
MAX_VALUES = 5_000
MAX_DEPTH = 12

# Text pasted from a page or a document, which YAML would take in silence as part of a key or a pattern.
PASTED = (
    (r" *(?:-|[\w-]+:)? *\xa0", "YAML does not allow a non-breaking space here; use plain spaces"),
    (r" *(?:- |[\w-]+: )+[ \[]*[\u201c\u201d\u2018\u2019]", "use straight quotes"),
    (r"```", "remove the Markdown fence around the settings"),
)

Place = tuple[str | int, ...]


class ConfigError(EvoError):
    """A configuration file that cannot be used. The message names the file and the line."""


class Document:
    """Scalars stay text, for the schema to interpret: YAML alone would read the label `no` as false."""

    def __init__(self, name: str, text: str) -> None:
        self._name = name
        self._lines: dict[Place, int] = {}
        self._values = 0
        root = self._compose(text)
        data = None if root is None else self._read(root, (), 0)
        if root is not None and data is not None and not isinstance(data, dict):
            raise self.error(_line(root), "expected `key: value` lines, with a space after each colon")
        self.data: dict[str, Any] = data or {}

    def line(self, place: Place) -> int:
        """The line of a value, or of the nearest one that holds it."""
        return self._lines.get(place) or (self.line(place[:-1]) if place else 1)

    def error(self, line: int, problem: str) -> ConfigError:
        return ConfigError(f"{self._name}, line {line}: {' '.join(problem.split())}")

    def _compose(self, text: str) -> yaml.Node | None:
        if len(text) > MAX_CHARACTERS:
            raise ConfigError(f"{self._name} is longer than {MAX_CHARACTERS:,} characters")
        lines = [line.rstrip(" \t") for line in text.removeprefix("\ufeff").splitlines()]
        for number, line in enumerate(lines, 1):
            if problem := next((problem for form, problem in PASTED if re.match(form, line)), None):
                raise self.error(number, problem)
        source = "".join(f"{line}\n" for line in lines)
        try:
            root: yaml.Node | None = yaml.compose(source, yaml.SafeLoader)
        except yaml.reader.ReaderError as error:
            number = source.count("\n", 0, error.position) + 1
            raise self.error(number, "this is not plain text; save the file as UTF-8") from None
        except yaml.MarkedYAMLError as error:
            raise self.error(*_syntax(error, lines)) from None
        except (RecursionError, ValueError, OverflowError):
            raise ConfigError(f"{self._name} is nested too deeply or holds an invalid escape") from None
        return root

    def _read(self, node: yaml.Node, place: Place, depth: int) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise self.error(_line(node), f"more than {MAX_VALUES:,} values, counting each use of an alias")
        if depth > MAX_DEPTH:
            raise self.error(_line(node), f"nested more than {MAX_DEPTH} levels deep")
        if not node.tag.startswith("tag:yaml.org,2002:") or "python/" in node.tag:
            raise self.error(_line(node), "put quotes around a value that starts with !")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place, depth)
        if isinstance(node, yaml.SequenceNode):
            items = [item for item in node.value if not item.tag.endswith(":null")]
            self._lines |= {(*place, index): _line(item) for index, item in enumerate(items)}
            return [self._read(item, (*place, index), depth + 1) for index, item in enumerate(items)]
        return None if node.tag.endswith(":null") else node.value

    def _mapping(self, node: yaml.MappingNode, place: Place, depth: int) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(_line(key), "a key should be plain text")
            inner = (*place, key.value)
            if key.value in data:
                first = self._lines[inner]
                raise self.error(_line(key), f"duplicate key {key.value[:80]!r}, first set on line {first}")
            self._lines[inner] = _line(key)
            data[key.value] = self._read(value, inner, depth + 1)
        if isinstance(data.get("<<"), dict):
            data = data.pop("<<") | data
        # A key whose entries are all commented out counts as absent.
        return {key: value for key, value in data.items() if value is not None}


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _syntax(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[int, str]:
    context = error.context or ""
    # An open quote or bracket, or a missing colon, is only noticed further down.
    opened = any(word in context for word in ("quoted", "flow", "simple key"))
    mark = (error.context_mark if opened else None) or error.problem_mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    if "\t" in lines[index]:
        return index + 1, "YAML does not allow a tab here; use spaces"
    if "alias" in f"{context} {error.problem}":
        return index + 1, "put quotes around a value that starts with *"
    return index + 1, f"invalid YAML: {context}{', ' if context else ''}{error.problem}"[:200]
