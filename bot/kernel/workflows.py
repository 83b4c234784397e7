"""What a GitHub Actions workflow says about when it runs, and which of its jobs may fail."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import yaml

from bot.kernel.change import Tree

FOLDER = ".github/workflows/"


@dataclass(frozen=True)
class Workflow:
    """A parsed workflow file. One that is missing or invalid has no triggers and no jobs."""

    text: str

    @classmethod
    def named(cls, tree: Tree, stem: str) -> "Workflow":
        return cls(tree.read(f"{FOLDER}{stem}.yml") or tree.read(f"{FOLDER}{stem}.yaml") or "")

    @property
    def runs_on_any_push(self) -> bool:
        return "push" in self._triggers and not {"branches", "tags"} & _mapping(self._triggers["push"]).keys()

    @property
    def runs_on_a_fix(self) -> bool:
        return "pull_request" in self._triggers or self.runs_on_any_push

    @property
    def filters_the_base(self) -> bool:
        """Whether it runs only for pull requests against some branches."""
        return "branches" in _mapping(self._triggers.get("pull_request"))

    @property
    def skips_drafts(self) -> bool:
        """A run on push tests a draft all the same, unless the condition also asks for some event."""
        conditions = (str(job.get("if", "")) for job in self._jobs.values())
        return any(
            not self.runs_on_any_push or ("event_name" in each and "&&" in each)
            for each in conditions
            if "pull_request.draft" in each
        )

    def may_fail(self, check: str) -> bool:
        """Whether the job behind a check sets `continue-on-error`, outright or for its row of a matrix."""
        for key, job in self._jobs.items():
            parts = re.split(r"\$\{\{.*?\}\}", str(job.get("name", key)))
            if len(parts) <= 6 and re.fullmatch(".*".join(map(re.escape, parts)) + r"( \(.*\))?", check):
                return _continues(job, check)
        return False

    @property
    def _data(self) -> Mapping[str, Any]:
        return _parsed(self.text)

    @property
    def _triggers(self) -> Mapping[str, Any]:
        on = self._data.get("on", ())
        if isinstance(on, dict):
            return on
        return {name: None for name in ([on] if isinstance(on, str) else on) if isinstance(name, str)}

    @property
    def _jobs(self) -> dict[str, Mapping[str, Any]]:
        return {key: _mapping(job) for key, job in _mapping(self._data.get("jobs")).items()}


def texts(tree: Tree) -> list[str]:
    return [tree.read(path) or "" for path in tree.paths() if path.startswith(FOLDER)]


def _continues(job: Mapping[str, Any], check: str) -> bool:
    setting, words = str(job.get("continue-on-error", "")), set(re.split(r"[\s(),]+", check))
    if compared := re.fullmatch(r"\$\{\{ *matrix\.[\w-]+ *== *'([^']+)' *\}\}", setting):
        return compared[1] in words
    if flag := re.fullmatch(r"\$\{\{ *matrix\.([\w-]+)(?: *== *true| *\|\| *false)? *\}\}", setting):
        rows = _mapping(_mapping(job.get("strategy")).get("matrix")).get("include", ())
        flagged = (row for row in map(_mapping, rows) if row.get(flag[1]) == "true")
        values = ({str(value) for key, value in row.items() if key != flag[1]} for row in flagged)
        return any(row and row <= words for row in values)
    return setting == "true"


@lru_cache(maxsize=32)
def _parsed(text: str) -> Mapping[str, Any]:
    with suppress(yaml.YAMLError, RecursionError):
        return _mapping(yaml.load(text, yaml.BaseLoader))
    return {}


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
