"""What real model servers refuse and what they add to a reply, for the scripted model to imitate."""

import json
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
CHAT = {"messages", "max_completion_tokens", "max_tokens", "reasoning_effort", "web_search_options"}
RESPONSES = {"input", "max_output_tokens", "include", "store", "reasoning"}
SHARED = {"model", "tools", "tool_choice"}


class Refusal(Exception):
    def __init__(self, message: str | Json, status: int = 400, **fields: object) -> None:
        self.status = status
        self.body = {"error": {"message": message, "type": "invalid_request_error", **fields}}


class Server:
    """A server with no habits of its own."""

    def check(self, request: Json) -> None:
        """Raise `Refusal` if the server would not take the request."""

    def amend(self, request: Json, reply: Json) -> None:
        """Make the reply look like this server's."""


def check_protocol(request: Json) -> None:
    """The rules of the two APIs, which hold on every server."""
    for name in sorted(request.keys() - SHARED - (CHAT if "messages" in request else RESPONSES)):
        raise Refusal(f"Unknown parameter: '{name}'.", param=name)
    if "tool_choice" in request and not request.get("tools"):
        raise Refusal("'tool_choice' is only allowed when 'tools' are specified.", param="tool_choice")
    if request.get("max_output_tokens", 16) < 16:
        raise Refusal("Invalid 'max_output_tokens': expected a value >= 16.", param="max_output_tokens")
    items = request.get("messages") or request["input"]
    calls = [call["id"] for item in items for call in item.get("tool_calls", ())]
    calls += [item["call_id"] for item in items if item.get("type") == "function_call"]
    results = [item["tool_call_id"] for item in items if item.get("role") == "tool"]
    results += [item["call_id"] for item in items if item.get("type") == "function_call_output"]
    if calls != results:
        raise Refusal("Each tool call must be followed by its result, and each result must have a call.")
    if any(not (said.get("content") or said.get("tool_calls")) for said in _replies(request)):
        raise Refusal("Assistant message must have either content or tool_calls, but not none.")


class OpenAIReasoning(Server):
    """GPT-5.6."""

    def check(self, request: Json) -> None:
        if "messages" in request and "tools" in request and request.get("reasoning_effort") != "none":
            raise Refusal(
                "Function tools with reasoning_effort are not supported in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
                param="reasoning_effort",
            )
        if "web_search_options" in request:
            raise Refusal("Web search options not supported with this model.", param="web_search_options")
        items = request.get("input", ())
        thoughts = [item for item in items if item.get("type") == "reasoning"]
        if any("encrypted_content" not in item for item in thoughts):
            raise Refusal("Item not found. Items are not persisted when `store` is set to false.", 404)
        if not thoughts and any(item.get("type") == "function_call" for item in items):
            raise Refusal("An item of type 'function_call' was provided without its 'reasoning' item.")

    def amend(self, request: Json, reply: Json) -> None:
        if "output" in reply:
            sealed = {"encrypted_content": "c2VhbGVk"} if request.get("include") else {}
            reply["output"].insert(0, {"type": "reasoning", "id": "rs_1", "summary": [], **sealed})


class OpenAIPlain(Server):
    """GPT-4o and GPT-4.1."""

    def check(self, request: Json) -> None:
        if request.get("include"):
            raise Refusal("Encrypted content is not supported with this model.", param="include")


class OpenRouterGemini(Server):
    DETAILS = ({"type": "reasoning.encrypted", "data": "c2lnbmVk"},)

    def check(self, request: Json) -> None:
        if any(said.get("reasoning_details") != list(self.DETAILS) for said in _replies(request)):
            raise Refusal("Function call is missing a thought_signature in functionCall parts.")

    def amend(self, request: Json, reply: Json) -> None:
        _message(reply)["reasoning_details"] = self.DETAILS


class Gemini(Server):
    """Its thinking is counted only in the total."""

    THINKING_TOKENS = 500

    def check(self, request: Json) -> None:
        if any("extra_content" not in call for said in _replies(request) for call in _calls(said)[:1]):
            raise Refusal("Function call is missing a thought_signature in functionCall parts.")

    def amend(self, request: Json, reply: Json) -> None:
        for call in _calls(_message(reply))[:1]:
            call["extra_content"] = {"google": {"thought_signature": "c2lnbmVk"}}
        reply["usage"]["total_tokens"] = sum(reply["usage"].values()) + self.THINKING_TOKENS


class DeepSeek(Server):
    def check(self, request: Json) -> None:
        if request.get("tool_choice") == "required":
            raise Refusal("Thinking mode does not support this tool_choice")
        if any("reasoning_content" not in said for said in _replies(request)):
            raise Refusal("The `reasoning_content` in the thinking mode must be passed back to the API.")

    def amend(self, request: Json, reply: Json) -> None:
        _message(reply)["reasoning_content"] = "Let me see."


class Mistral(Server):
    def check(self, request: Json) -> None:
        if "max_completion_tokens" in request:
            fault = {"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"]}
            raise Refusal({"detail": [fault]}, 422)

    def amend(self, request: Json, reply: Json) -> None:
        message = _message(reply)
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
        message["content"] = [thinking, {"type": "text", "text": message["content"] or ""}]


@dataclass
class LlamaServer(Server):
    context: int

    def check(self, request: Json) -> None:
        if (size := tokens_in(request)) > self.context:
            raise Refusal(
                f"request ({size} tokens) exceeds the available context size ({self.context} tokens)",
                type="exceed_context_size_error",
            )


@dataclass
class Ollama(Server):
    """It refuses nothing: it drops the oldest messages, then cuts what is left to half of its context."""

    context: int = 4096

    def check(self, request: Json) -> None:
        while tokens_in(request) > self.context and len(request["messages"]) > 2:
            del request["messages"][1]

    def amend(self, request: Json, reply: Json) -> None:
        size = tokens_in(request)
        reply["usage"]["prompt_tokens"] = size if size <= self.context else self.context // 2


def tokens_in(request: Json) -> int:
    return len(json.dumps(request)) // 4


def _replies(request: Json) -> list[Json]:
    return [message for message in request.get("messages", ()) if message["role"] == "assistant"]


def _calls(message: Json) -> list[Json]:
    return list(message.get("tool_calls", ()))


def _message(reply: Json) -> Json:
    message: Json = reply["choices"][0]["message"]
    return message
