"""How a project calls a tool: in a check's command, a Makefile, tox, an npm script, a workflow or a hook."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

import yaml

from bot.kernel.change import Tree
from bot.kernel.tools.catalogue import Tool

PRE_COMMIT = ".pre-commit-config.yaml"
_SCRIPT = re.compile(
    r"(^|/)((GNU)?[Mm]akefile|[Jj]ustfile|Taskfile\.ya?ml|tox\.ini|package\.json|pyproject\.toml"
    r"|[\w.-]*(lint|format|fmt|style|check|validate)[\w-]*\.sh)$|^scripts/\w+$|^\.github/workflows/(?!evo-)"
)
_MOST_SCRIPTS = 100
_LONGEST_LINE = 2000


@dataclass(frozen=True)
class Call:
    folder: str
    """Where the file that holds it lies."""
    words: tuple[str, ...]
    """What follows the tool's name."""


@dataclass(frozen=True)
class Hook:
    id: str
    repository: str
    revision: str
    command: str


def calls(tool: Tool, tree: Tree, near: str = "", commands: Sequence[str] = ()) -> Iterator[Call]:
    """Calls in `commands`, then those in the project's scripts, the nearest to the path `near` first."""
    for command in commands:
        yield from _calls_in(command, tool, "")
    for path in scripts(tree, near):
        folder = "" if path.startswith((".github/", "scripts/")) else posixpath.dirname(path)
        yield from _calls_in(_commands_of(path, tree.read(path) or ""), tool, folder)
    for hook in hooks(tree.read(PRE_COMMIT)):
        yield from _calls_in(hook.command, tool, "")


def options(tool: Tool, call: Call, folder: str, tree: Tree) -> tuple[str, ...]:
    """The call's options that shape the tool's fixes, for a run in `folder`."""
    known, words, found = tool.options.split(), iter(call.words), []
    for word in words:
        flag, _, value = word.partition("=")
        if word in known:
            found.append(word)
        elif f"{flag}=" in known and (value := value or next(words, "")) and not re.search(r"[$`]|^-", value):
            paths = (posixpath.normpath(posixpath.join(base, value)) for base in (folder, call.folder))
            file = next((path for path in paths if tree.read(path) is not None), None)
            found += [flag, posixpath.relpath(f"/{file}", f"/{folder}") if file else value]
    return tuple(found)


def hooks(text: str | None) -> list[Hook]:
    """The hooks in pre-commit's settings. Settings that it would refuse have none."""
    with suppress(yaml.YAMLError, AttributeError, KeyError, TypeError, RecursionError):
        return [
            Hook(hook["id"], repo["repo"], repo.get("rev", ""), _hook_command(hook))
            for repo in yaml.load(text or "", yaml.BaseLoader)["repos"][:_MOST_SCRIPTS]
            for hook in repo["hooks"][:_MOST_SCRIPTS]
            if all(isinstance(word, str) for word in (hook["id"], repo["repo"], repo.get("rev", "")))
        ]
    return []


def folders_above(path: str) -> list[str]:
    """Nearest first. The root is the empty string."""
    return [str(parent) if parent.name else "" for parent in PurePosixPath(path).parents]


def _hook_command(hook: dict[str, str]) -> str:
    named = re.sub(r"^(ruff|biome)-", r"\1 ", "ruff-check" if hook["id"] == "ruff" else hook["id"])
    return " ".join([hook.get("entry", named), shlex.join(hook.get("args", ""))])


def scripts(tree: Tree, near: str) -> list[str]:
    """The files that may call a tool on the path `near`, the nearest first."""
    above = [*folders_above(near or "."), "", "scripts", ".github/workflows"]
    found = (path for path in tree.paths() if posixpath.dirname(path) in above and _SCRIPT.search(path))
    return sorted(found, key=lambda path: above.index(posixpath.dirname(path)))[:_MOST_SCRIPTS]


def _commands_of(path: str, text: str) -> str:
    if not path.endswith("package.json"):
        return text
    with suppress(ValueError, AttributeError, KeyError, TypeError, RecursionError):
        return "\n".join(json.loads(text.removeprefix("\ufeff"))["scripts"].values())
    return ""


def _calls_in(text: str, tool: Tool, folder: str) -> Iterator[Call]:
    name = re.compile(rf"(?<![\w.-]){re.escape(tool.label)}(?:-\d+)?[ \t]+([^;&|\r]*)")
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        line = line[:_LONGEST_LINE].partition(" #")[0]
        if re.match(r"\s*#|[\s-]*name:", line) or re.search(r"\b(pip3?|pipx|tool|get) install\b", line):
            continue
        for found in name.finditer(line):
            try:
                words = shlex.split(found[1])
            except ValueError:  # The call ends a quoted string, as in "$(gofmt -l .)".
                words = [word.strip("\"'),") for word in found[1].split()]
            yield Call(folder, tuple(words))
