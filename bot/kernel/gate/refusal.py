from dataclasses import dataclass
from typing import Literal

Rule = Literal[
    "unsafe-path",
    "file-kind",
    "secret",
    "protected-path",
    "constraint",
    "weakening",
    "expectation",
    "check-definition",
    "undoing",
    "behaviour",
    "blast-radius",
    "workflow",
]


@dataclass(frozen=True)
class Refusal:
    rule: Rule
    reason: str
    """A clause for users, which names the file. It quotes the change, so make it inert before posting it."""
    path: str | None = None

    def __str__(self) -> str:
        return self.reason


def weakening(what: str, path: str) -> Refusal:
    return Refusal("weakening", f"it weakens a check: it {what} in {path}", path)
