"""The fixer workflow, which runs a tool on the repository's own runners. Evo gives it no command."""

import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

import yaml

from bot.kernel.change import Tree
from bot.kernel.repair import RunTool
from bot.kernel.tools import TOOLS
from bot.kernel.tools.versions import pinned

FILE = "evo-fixer.yml"
PATH = f".github/workflows/{FILE}"
ARTIFACT, PATCH = "evo-fixer", "fixer.patch"
MOST_CHARACTERS = 60_000
"""GitHub takes 65,535 for all of a dispatch's inputs."""


def template(repository_url: str) -> str:
    """The workflow, as the repository's host can run it. A wheel holds it beside this module."""
    here = Path(__file__).parent
    text = (here / FILE if (here / FILE).exists() else here.parent.parent / "docs" / FILE).read_text()
    is_hosted = re.fullmatch(r"github\.com|.*\.ghe\.com", urlsplit(repository_url).hostname or "")
    return text if is_hosted else text.replace("upload-artifact@v4", "upload-artifact@v3")


def link(repository_url: str, branch: str) -> str:
    """The address of GitHub's editor, with the workflow in it and ready to commit."""
    query = urlencode({"filename": PATH, "value": template(repository_url)}, safe="/:,$@")
    return f"{repository_url}/new/{quote(branch)}?{query}"


def gap(text: str | None) -> str | None:
    """Why a repository's workflow cannot run the built-in tools. That of 0.1.0 runs only its own fixers."""
    if text is None:
        return "the fixer workflow is missing"
    with suppress(yaml.YAMLError, KeyError, TypeError, RecursionError):
        if "arguments" in yaml.load(text, yaml.BaseLoader)["on"]["workflow_dispatch"]["inputs"]:
            return None
    return "the fixer workflow is an older one"


def inputs(tool: RunTool, tree: Tree) -> dict[str, str]:
    """What the workflow needs for a built-in tool, beyond its name."""
    version = pinned(TOOLS[tool.name], tree, tool.files[0] if tool.files else f"{tool.folder}/_".lstrip("/"))
    return {"folder": tool.folder, "arguments": json.dumps(tool.arguments), "version": version}
