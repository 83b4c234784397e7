"""The two OpenAI-compatible APIs, reduced to what a tool loop needs.

The client library does not validate replies, and compatible servers differ, so each is checked here.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import BaseModel, Field, JsonValue, NonNegativeInt
from pydantic_core import from_json

Json = dict[str, Any]
REASONING = ("reasoning", "reasoning_content", "reasoning_details", "thinking_blocks", "extra_content")
"""Where servers put a reply's reasoning or its signature. They refuse a history that lacks it."""


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: JsonValue
    """JSON text by the specification; some servers send the object itself."""


@dataclass(frozen=True)
class Tokens:
    input: int
    output: int
    cached: int = 0
    """Part of `input` by the specification, though some gateways count it apart."""


@dataclass(frozen=True)
class Reply:
    text: str
    calls: Sequence[Call]
    items: Sequence[Json]
    """What the history takes from this reply."""
    tokens: Tokens | None


class Api(Protocol):
    output_limit: str
    web_search: Json

    def request(self, history: Sequence[Json], tools: Sequence[Json]) -> Json: ...

    def reply(self, body: bytes) -> Reply: ...

    def result(self, call: Call, text: str) -> Json: ...


class _Function(BaseModel):
    name: str
    arguments: JsonValue = "{}"


class _ToolCall(BaseModel):
    id: str = ""
    type: str = "function"
    function: _Function
    extra_content: JsonValue = None
    """Signatures of reasoning that some servers need back."""


class _Part(BaseModel, extra="allow"):
    text: str = ""


class _Message(BaseModel, extra="allow"):
    content: str | list[_Part] | None = None
    tool_calls: list[_ToolCall] | None = None


class _Details(BaseModel):
    cached_tokens: NonNegativeInt | None = None


class _Choice(BaseModel):
    message: _Message


class _ChatUsage(BaseModel):
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _Details | None = None

    @property
    def tokens(self) -> Tokens:
        """Gemini counts its thinking only in the total."""
        output = max(self.completion_tokens, (self.total_tokens or 0) - self.prompt_tokens)
        return Tokens(
            self.prompt_tokens, output, (self.prompt_tokens_details or _Details()).cached_tokens or 0
        )


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _ChatUsage | None = None


class Chat:
    output_limit = "max_completion_tokens"

    def __init__(self) -> None:
        self.web_search: Json = {"web_search_options": {}}

    def request(self, history: Sequence[Json], tools: Sequence[Json]) -> Json:
        functions = [{"type": "function", "function": tool} for tool in tools]
        return {"messages": history, **({"tools": functions} if tools else {})}

    def reply(self, body: bytes) -> Reply:
        completion = _Completion.model_validate_json(body)
        message, usage = completion.choices[0].message, completion.usage
        content, calls = message.content or "", message.tool_calls or []
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        passed_back = message.model_dump(include={"content", *REASONING}, exclude_unset=True)
        item: Json = {name: value for name, value in passed_back.items() if value is not None}
        # Servers refuse a message that has neither text nor calls.
        item |= {"role": "assistant", "content": item.get("content") or ("" if calls else "(no reply)")}
        if calls:
            item["tool_calls"] = [_echo(call) for call in calls]
        return Reply(
            text,
            [Call(call.id, call.function.name, call.function.arguments) for call in calls],
            [item],
            usage.tokens if usage else None,
        )

    def result(self, call: Call, text: str) -> Json:
        return {"role": "tool", "tool_call_id": call.id, "content": text}


def _echo(call: _ToolCall) -> Json:
    function = {"name": call.function.name, "arguments": _well_formed(call.function.arguments)}
    return call.model_dump(exclude_none=True) | {"function": function}


def _well_formed(arguments: JsonValue) -> str:
    """Some servers parse the history's calls again, and would refuse every request after a broken one."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    try:
        return text if isinstance(from_json(text), dict) else "{}"
    except ValueError:
        return "{}"


class _Item(BaseModel, extra="allow"):
    type: str
    call_id: str = ""
    name: str = ""
    arguments: JsonValue = "{}"
    content: list[_Part] | None = None


class _ResponseUsage(BaseModel):
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    input_tokens_details: _Details | None = None

    @property
    def tokens(self) -> Tokens:
        cached = (self.input_tokens_details or _Details()).cached_tokens
        return Tokens(self.input_tokens, self.output_tokens, cached or 0)


class _Response(BaseModel):
    output: list[_Item]
    usage: _ResponseUsage | None = None


class Responses:
    output_limit = "max_output_tokens"

    def __init__(self) -> None:
        self.web_search: Json = {"tools": [{"type": "web_search"}]}

    def request(self, history: Sequence[Json], tools: Sequence[Json]) -> Json:
        # The provider stores nothing, so each request carries the whole history, its reasoning included.
        functions = [{"type": "function", "strict": False, **tool} for tool in tools]
        return {
            "input": history,
            "store": False,
            "include": ["reasoning.encrypted_content"],
            **({"tools": functions} if tools else {}),
        }

    def reply(self, body: bytes) -> Reply:
        response = _Response.model_validate_json(body)
        items, usage = response.output, response.usage
        return Reply(
            "".join(part.text for item in items if item.type == "message" for part in item.content or ()),
            [Call(item.call_id, item.name, item.arguments) for item in items if item.type == "function_call"],
            [
                item.model_dump(exclude_unset=True)
                | ({"arguments": _well_formed(item.arguments)} if item.type == "function_call" else {})
                for item in items
            ],
            usage.tokens if usage else None,
        )

    def result(self, call: Call, text: str) -> Json:
        return {"type": "function_call_output", "call_id": call.id, "output": text}


APIS: dict[str, Api] = {"chat": Chat(), "responses": Responses()}
