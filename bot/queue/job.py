import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Self


class Priority(IntEnum):
    """Most urgent first."""

    RED_DEFAULT_BRANCH = 0
    COMMAND = 1
    RED_PULL_REQUEST = 2
    ISSUE = 3
    CYCLE = 4
    BACKGROUND = 5


@dataclass(frozen=True)
class Job:
    """A hint that something needs another look. Repository 0 stands for no repository."""

    kind: str
    installation: int
    repository: int
    args: Mapping[str, Any] = field(default_factory=dict)
    priority: Priority = Priority.BACKGROUND

    @property
    def key(self) -> str:
        """Equal for twins: jobs that differ at most in priority."""
        work = json.dumps([self.kind, dict(self.args)], sort_keys=True, separators=(",", ":"))
        return f"{self.installation:d}:{self.repository:d}:{work}"

    @property
    def digest(self) -> str:
        """A short name for `key`, which may quote a private repository."""
        return hashlib.sha256(self.key.encode()).hexdigest()[:24]

    @classmethod
    def from_key(cls, key: str, priority: Priority = Priority.BACKGROUND) -> Self:
        installation, repository, work = key.split(":", 2)
        kind, args = json.loads(work)
        return cls(kind, int(installation), int(repository), args, priority)


class Later(Exception):
    """Raised by a job that must wait. It runs again after `seconds`, and has not failed."""

    def __init__(self, seconds: float, reason: str = "") -> None:
        super().__init__(reason)
        self.seconds = seconds
        self.reason = reason
