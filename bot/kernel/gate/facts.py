"""Reads a settings file as facts: each value with the keys that lead to it.

It goes by the look of the text, because a file that does not parse is often the very thing being fixed.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from bot.kernel.gate.source import Source

Fact = tuple[tuple[str, ...], str]

TOKEN = re.compile(
    r"""(?P<word>"(?:\\.|[^"\\\n])*+"|'[^'\n]*+'|[^\s,;:=(){}\[\]"']++)(?P<key>[ ]*+(?::|=(?!>)|(?=[{(])))?
    | (?P<mark>[(){}\[\],;\n])""",
    re.VERBOSE,
)
ENTRY = re.compile(
    r"""^\[+(?P<section>[^\]\n]+)\]+\ *$
    | ^(?P<indent>\ *+)(?P<key>[^\s=:\[\]][^=:\n]*?|"[^"\n]*")\ *[=:]
      (?P<value>.*(?:\n(?:(?P=indent)\ .*|[\]}"'](?!.*=).*|\ *$))*)""",
    re.MULTILINE | re.VERBOSE,
)
TAG = re.compile(r"<(/?)([\w.:-]+)([^<>]*?)(/?)>([^<]*)")
MODULE_SYNTAX = re.compile(
    r"(?m)^ *+import\b.*|^.*\brequire\(.*\);? *$|module\.exports *=|export default|\bdefineConfig\b"
    r"|\b(?:const|let)\b"
)
MOST_YAML_VALUES = 100_000


def facts(source: Source) -> list[Fact]:
    name = source.name
    if name.endswith("ignore") or name == ".rspec":
        key = "addopts" if name == ".rspec" else "ignore"
        return [((key,), line.strip()) for line in source.bare.splitlines() if line.strip()]
    if name.endswith((".yml", ".yaml", ".neon", ".yamllint")):
        return list(flattened(load_yaml(source)))
    if ".xml" in name:
        return list(_elements(source.bare))
    if source.language != "text" or source.bare.lstrip().startswith("{"):
        return list(_nested(MODULE_SYNTAX.sub("", source.bare), ()))
    return list(_sections(source))


def load_yaml(source: Source) -> Any:
    """Every scalar stays text. `None` if it does not parse, or if its aliases make it huge."""
    with suppress(yaml.YAMLError, RecursionError, ValueError):
        data = yaml.load(source.text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        if all(count < MOST_YAML_VALUES for count, _ in enumerate(flattened(data))):
            return data
    return None


def flattened(data: Any, keys: tuple[str, ...] = ()) -> Iterator[Fact]:
    if isinstance(data, dict) and data:
        for key, value in data.items():
            yield from flattened(value, (*keys, key))
    elif isinstance(data, list) and data:
        for value in data:
            yield from flattened(value, keys)
    elif data is not None:
        yield keys, data or ""


def _sections(source: Source) -> Iterator[Fact]:
    """TOML and INI."""
    section: tuple[str, ...] = ()
    for entry in ENTRY.finditer(source.bare):
        if entry["section"]:
            section = tuple(re.split(r"[.:]", entry["section"].replace('"', "")))
            continue
        key, value = entry["key"], entry["value"].strip()
        keys = (*section, *([key.strip('"')] if key[0] == '"' else key.split(".")))
        if source.name.endswith(".toml") and not value.startswith(('"""', "'''")):
            yield from _nested(value, keys)
        else:
            lines = re.sub(r"\\\n|\"{3}|'{3}", " ", value).splitlines()
            whole = re.search(r"commands|addopts|filterwarnings", key)
            items = (item for line in lines for item in ([line] if whole else line.split(",")))
            yield from ((keys, item.strip()) for item in items if item.strip())


def _nested(text: str, root: tuple[str, ...]) -> Iterator[Fact]:
    """JSON, JavaScript, Gradle, and the values of TOML."""
    stack, pending = [root], list[str]()
    for token in TOKEN.finditer(text):
        word, mark = token["word"], token["mark"]
        if word:
            word = word[1:-1].replace('\\"', '"') if word[0] in "\"'" else word
            if token["key"] is not None:
                pending.append(word)
            else:
                yield (*stack[-1], *pending), word
        elif mark in "([{":
            stack.append((*stack[-1], *pending)[:20])
            pending = []
        elif mark != "\n" or not text[max(token.start() - 80, 0) : token.start()].rstrip().endswith(
            (":", "=")
        ):
            pending = []
            if mark in ")]}" and len(stack) > 1:
                stack.pop()


def _elements(text: str) -> Iterator[Fact]:
    """XML. A Maven plugin goes by its name."""
    stack: list[str] = []
    for closes, name, attributes, empty, content in TAG.findall(text):
        if closes:
            del stack[-1:]
            continue
        if name == "artifactId" and stack[-1:] == ["plugin"]:
            stack[-1] = content.strip()
        keys = (*stack[-20:], name)
        yield from (((*keys, key), value) for key, value in re.findall(r'([\w:]+)="([^"]*)"', attributes))
        if not empty:
            stack.append(name)
        if content.strip():
            yield keys, content.strip()
