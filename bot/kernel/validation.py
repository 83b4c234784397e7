"""Checks a YAML document against a model, and explains the first fault with its line."""

import difflib
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.kernel.document import Document, Place

Model = TypeVar("Model", bound=BaseModel)

EXPECTED = {
    "bool": "true or false",
    "int": "a whole number",
    "string_type": "text",
    "tuple": "a list, such as [a, b]",
    "list": "a list, such as [a, b]",
    "dict": "indented `key: value` lines",
    "model": "indented `key: value` lines",
}


def validate(document: Document, model: type[Model]) -> Model:
    """Return the document as a `model`, or raise a `ConfigError` that names the line."""
    try:
        return model.model_validate(document.data, by_name=False, by_alias=True)
    except ValidationError as invalid:
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        error = min(invalid.errors(), key=lambda e: (e["type"] == "missing", document.line(e["loc"])))
        raise document.error(document.line(error["loc"]), _explain(error, model)) from None


def schema(model: type[BaseModel], title: str) -> dict[str, Any]:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **model.model_json_schema(), "title": title}


def keys(model: type[BaseModel]) -> dict[str, Mapping[str, Any]]:
    """Every key in dotted form, with its JSON Schema."""
    whole = model.model_json_schema()
    found: dict[str, Mapping[str, Any]] = {}
    pending = [("", whole)]
    for prefix, section in pending:
        for name, field in section.get("properties", {}).items():
            found[prefix + name] = field
            if reference := field.get("items", field).get("$ref"):
                pending.append((f"{prefix}{name}.", whole["$defs"][reference.rpartition("/")[2]]))
    return found


def _explain(error: ErrorDetails, model: type[BaseModel]) -> str:
    key, kind = _dotted(error["loc"]), error["type"]
    if kind == "extra_forbidden":
        return f"unknown key {key[:80]!r}{_likely_key(error['loc'], model)}"
    if kind == "missing":
        return f"{key} is missing"
    given = f", not {error['input'][:40]!r}" if isinstance(error["input"], str) else ""
    if kind == "literal_error":
        return f"{key} should be {error['ctx']['expected']}{given}"
    if expected := next((text for start, text in EXPECTED.items() if kind.startswith(start)), None):
        return f"{key} should be {expected}{given}"
    if kind == "value_error":
        return f"{key} is invalid: {error['ctx']['error']}" if key else str(error["ctx"]["error"])
    return f"{key} {error['msg'].partition(' ')[2]}"


def _dotted(place: Place) -> str:
    return ".".join(part for part in place if isinstance(part, str))


def _likely_key(place: Place, model: type[BaseModel]) -> str:
    """The nearest key in the same section, or else one that was put in the wrong section."""
    section, _, name = _dotted(place).lower().rpartition(".")
    known = [key.rpartition(".") for key in keys(model)]
    beside = {leaf: parent + dot + leaf for parent, dot, leaf in known if parent == section}
    anywhere = {leaf: parent + dot + leaf for parent, dot, leaf in reversed(known)}
    for choices, cutoff in ((beside, 0.8), (anywhere, 0.8), (beside, 0.55)):
        if close := difflib.get_close_matches(name, choices, n=1, cutoff=cutoff):
            return f"; did you mean {choices[close[0]]!r}?"
    return f"; the keys here are {', '.join(beside)}"
