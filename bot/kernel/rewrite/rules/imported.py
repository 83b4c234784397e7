"""Rules for a name that was used without its import, or imported without a use."""

from dataclasses import dataclass
from typing import Literal

from bot.kernel.syntax.imports import Import
from bot.kernel.syntax.languages import PROGRAMS


@dataclass(frozen=True)
class Provide:
    language: str
    imported: Import
    kind: Literal["provide"] = "provide"

    def __str__(self) -> str:
        grammar = PROGRAMS[self.language].grammar
        return f"{grammar.write_import(self.imported, '') if grammar else self.word} is added"

    @property
    def word(self) -> str:
        return self.imported.head


@dataclass(frozen=True)
class Prune:
    language: str
    kind: Literal["prune"] = "prune"

    def __str__(self) -> str:
        return "the unused import that the failure names is removed"

    @property
    def word(self) -> str:
        return ""
