"""What the capsules of one gene teach."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from bot.kernel.change import Change
from bot.kernel.errors import EvoError
from bot.kernel.rewrite.messages.rule import MessageRule
from bot.kernel.rewrite.pattern import dotted
from bot.kernel.rewrite.rules import Rewrite, Rule
from bot.kernel.signals.failure import Failure
from bot.kernel.syntax.imports import Import, Path

Reach = Literal["named", "alike", "anywhere"]
"""Where a rule applies. Each takes in those before it: lines that the log names, sites whose owner is one
that was seen, and every site that is provably the same thing."""


@dataclass(frozen=True)
class Example:
    change: Change
    failure: Failure
    minimal: bool = False
    """Runs of the check showed that every hunk is needed."""
    by_evo: bool = False
    """Evo made the change for this failure alone, so no other work is in it."""


@dataclass(frozen=True)
class LearnedRule:
    """A rule, and what its teachers showed about where it holds."""

    rule: Annotated[Rule, Field(discriminator="kind")]
    teachers: tuple[int, ...]
    rank: int = 0
    """Of two rules that fit one place, the higher ranked wins. Only written rules are ranked."""
    reach: Reach = "anywhere"
    owners: tuple[str, ...] = ()
    owners_only: bool = False
    """Even on a line that the log names, it holds only for `owners`."""
    shapes: tuple[str, ...] = ()
    signatures: tuple[str, ...] = ()
    """If the fault lies in a call's arguments, those of the calls that were fixed. Others are healthy."""
    follows: bool = False
    """It holds only in a function whose head another rule changes, as `await` goes with `async`."""
    ambiguous: bool = False
    """The message offers several replacements, so the choice must depend on the arguments."""
    advised: bool = False
    """The message itself suggests what the rule brings in."""
    at_site: bool = False
    """The fix was in a file that the log named."""
    in_dependency: bool = False
    removed_symbol: str = ""
    """A module or a value of which the fix left nothing."""
    needs: tuple[str, ...] = ()
    """Names that the teacher's own code defined."""
    private: tuple[Import, ...] = ()
    """Imports that other repositories may not have."""

    @property
    def full_names(self) -> set[Path]:
        """The imported names by which its sites are recognised."""
        pattern = self.rule.pattern if isinstance(self.rule, Rewrite) else ()
        names = {dotted(pattern[at:]) for at, part in enumerate(pattern) if part.kind == "root"}
        return names | {tuple(owner.split(".")) for owner in self.owners if "." in owner[1:]}

    def __str__(self) -> str:
        return f"{self.rule}" + (" where the log points" if self.reach == "named" else "")


@dataclass(frozen=True)
class Lesson:
    rules: tuple[LearnedRule, ...] = ()
    """Those with the most teachers first."""
    reproduced: tuple[str, ...] = ()
    """The digests of the patches that their rules give again, so that the rules lose nothing of them."""
    messages: tuple[MessageRule, ...] = ()
    """The edits that follow from a message, whatever it names."""

    def describe(self) -> list[str]:
        return list(dict.fromkeys(map(str, (*self.rules, *self.messages))))

    def to_json(self) -> str:
        return json.dumps(_adapter().dump_python(self))

    @staticmethod
    def from_json(text: str) -> "Lesson":
        try:
            return _adapter().validate_python(json.loads(text))
        except ValueError as error:
            raise EvoError("the cached rules cannot be read") from error


@cache
def _adapter() -> TypeAdapter[Lesson]:
    return TypeAdapter(Lesson)
