"""What a gene's file may hold."""

from functools import cache
from typing import Annotated, Any, Literal, Self

import re2
from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, model_validator

from bot.kernel import validation
from bot.kernel.config import Gitignore, Positive, Section, Text
from bot.kernel.signals.scan import options

FOLDER = ".github/evo/genes"
MAX_INSTRUCTIONS = 1000

KINDS = {
    "rename": ((), ()),
    "attributes": ((), ("of", "where")),
    "replace": (("to",), ("where",)),
    "argument": (("of",), ("to", "add", "position", "where")),
    "decorator": (("to",), ()),
    "text": (("to", "files"), ("where",)),
}
"""The key that names each kind of rule, with the keys that it needs and those that it may have."""


@cache
def regex(pattern: str) -> Any:
    """RE2 takes linear time, whatever a repository writes."""
    return re2.compile(pattern, options(megabytes=1))


def _regex(pattern: str) -> str:
    try:
        compiled = regex(pattern)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").partition(":")[0]
        raise ValueError(f"it is not an RE2 pattern ({reason}); write \\( for a plain bracket") from None
    if compiled.programsize > MAX_INSTRUCTIONS or r"\C" in pattern:
        raise ValueError(r"the pattern is too complex: use fewer counted repeats, and no \C")
    if compiled.search(""):
        raise ValueError("the pattern matches any text")
    return pattern


Regex = Annotated[str, StringConstraints(min_length=1, max_length=500), AfterValidator(_regex)]
Code = Annotated[str, StringConstraints(max_length=20_000)]


class Rule(Section):
    """One kind of edit: rename, attributes, replace, argument, decorator or text."""

    model_config = ConfigDict(json_schema_extra={"oneOf": [{"required": [kind]} for kind in KINDS]})

    rename: dict[Text, Text] = Field({}, description="Full names or modules, and what each is called now.")
    attributes: dict[Text, Text] = Field({}, description="Attributes or methods, and their new names.")
    replace: Text | None = Field(None, description="Code, with $x for an expression and $$$xs for several.")
    argument: Text | None = Field(None, description="A keyword argument to rename, remove or add.")
    decorator: Text | None = Field(None, description="The full name of a Python decorator to remove.")
    text: Regex | None = Field(None, description="An RE2 pattern, for files of any kind.")

    to: Code | None = Field(None, description='What it becomes. "" removes it.')
    of: tuple[Text, ...] = Field((), description="The functions of an argument, or the owners of attributes.")
    add: Text | None = Field(None, description="The value for calls that lack the argument.")
    position: Positive | None = Field(None, description="The argument's place, if it can be passed unnamed.")
    files: tuple[Gitignore, ...] = Field((), description="Gitignore patterns for the files of a text rule.")
    unless: Regex | None = Field(None, description="An RE2 pattern. A file that holds it is left alone.")
    where: Literal["line", "file", "repository"] | None = Field(
        None, description="Only the line that raised the error, the files that the log names, or every file."
    )

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if kind in self.model_fields_set)

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = self.model_fields_set
        if len(given & KINDS.keys()) != 1:
            raise ValueError(f"a rule needs exactly one of {', '.join(KINDS)}")
        needed, allowed = KINDS[self.kind]
        if missing := [key for key in needed if key not in given]:
            raise ValueError(f"`{self.kind}` needs `{missing[0]}`")
        if extra := given - {self.kind, "unless", *needed, *allowed}:
            raise ValueError(f"`{self.kind}` takes no `{min(extra)}`")
        if self.argument and (self.to is None) == (self.add is None):
            raise ValueError("`argument` needs either `to` or `add`")
        if self.decorator and self.to not in ("", "async def"):
            raise ValueError('a decorator can become "" or async def')
        if self.text:
            _check_groups(self.to or "", regex(self.text).groups)
        return self


def _check_groups(template: str, groups: int) -> None:
    for escape in regex(r"(?s)\\(.?)").findall(template):
        if escape.isdigit() and int(escape) > groups:
            raise ValueError(f"`to` uses \\{escape}, and the pattern has no such group")
        if not escape.isdigit() and escape != "\\":
            raise ValueError(r"in `to`, \1 to \9 stand for groups and \\ for a backslash")


class Limits(Section):
    files: Positive | None = Field(None, description="Files that one fix may touch.")
    lines: Positive | None = Field(None, description="Lines that one fix may add and remove.")
    forbidden_paths: tuple[Gitignore, ...] = Field((), description="Files that the gene never changes.")


class Example(Section):
    log: Code = Field(description="The lines of a log that the gene must answer.")
    file: Text | None = Field(None, description="The path of the file. By default, app.py or its like.")
    before: Code | None = Field(None, description="The file as it fails.")
    after: Code | None = Field(None, description="The file once fixed. Without it, it must not change.")


class Definition(Section):
    """A gene: the errors that it answers, and what to do about them."""

    summary: Annotated[Text, Field(max_length=100)] = Field(description="The title of its fixes.")
    reason: Text | None = Field(None, description="Why the fix is right, for its reviewer.")
    signals: tuple[Regex, ...] = Field(
        (), description="RE2 patterns for errors. By default, those that say that a rule's name is missing."
    )
    language: Literal["python", "javascript", "go", "rust", "java"] = Field(
        "python", description="The language of the rules. javascript includes TypeScript."
    )
    rules: tuple[Rule, ...] = Field((), max_length=100, description="The edits, in order.")
    imports: tuple[Text, ...] = Field((), description="Import statements for the names in the rules.")
    define: tuple[Code, ...] = Field(
        (), description="Python functions to add to files that come to use them."
    )
    tool: Text | None = Field(None, description="In place of rules: a tool or a declared fixer to run.")
    limits: Limits = Limits()
    examples: tuple[Example, ...] = Field((), max_length=20, description="What `evo genes test` runs.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.rules) == bool(self.tool):
            raise ValueError("a gene needs either `rules` or `tool`")
        return self


def schema() -> dict[str, Any]:
    """The JSON Schema that editors check a gene's file with."""
    return validation.schema(Definition, f"{FOLDER}/*.yml")
