"""A scripted model behind an OpenAI-compatible server, for the demo and the tests. It does no reasoning."""

import json
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from bot.playground.model_servers import Json, Refusal, Server, check_protocol

INPUT_TOKENS, OUTPUT_TOKENS = 100, 20
"""What each reply reports that it cost."""


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: str


@dataclass(frozen=True)
class Raw:
    """An HTTP answer exactly as given."""

    status: int
    body: str
    content_type: str = "application/json"
    retry_after: int | None = None


Reply = str | Call | list[Call] | Raw
Step = Reply | Callable[[Json], Reply]


def call(tool: str, /, **arguments: object) -> Call:
    return Call(tool, json.dumps(arguments))


def error(status: int, message: str, code: str | None = None, retry_after: int | None = None) -> Raw:
    body = {"error": {"message": message, "type": code, "code": code}}
    return Raw(status, json.dumps(body), retry_after=retry_after)


class ScriptedModel:
    """Answers each request with the next step of its script, and then with `otherwise`.

    A request that the server it is `like` would refuse takes no step, and goes to `refused`.
    """

    def __init__(self, *steps: Step, otherwise: Step | None = None, like: Server | None = None) -> None:
        self.requests: list[Json] = []
        self.refused: list[Json] = []
        self.like = like or Server()
        self.otherwise = otherwise or call("give_up", reason="The script has ended.")
        self._steps = deque(steps)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), lambda *request: _Handler(self, *request))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def environment(self) -> dict[str, str]:
        return {"OPENAI_BASE_URL": self.url, "OPENAI_MODEL": "scripted", "OPENAI_API_KEY": "scripted-key"}

    def script(self, *steps: Step) -> None:
        self._steps.extend(steps)

    def heard(self, index: int = -1) -> str:
        """What one request told the model: its prompts and the results of its calls."""
        request = self.requests[index]
        items = request.get("messages") or request["input"]
        texts = (
            item.get("content") or item.get("output") for item in items if item.get("role") != "assistant"
        )
        return "\n".join(filter(None, texts))

    def answer(self, path: str, request: Json) -> Raw:
        shape = {"/v1/chat/completions": _completion, "/v1/responses": _response}.get(path)
        if not shape:
            return error(404, f"Unknown path {path}")
        try:
            check_protocol(request)
            self.like.check(request)
        except Refusal as refusal:
            self.refused.append(request)
            return Raw(refusal.status, json.dumps(refusal.body))
        self.requests.append(request)
        step = self._steps.popleft() if self._steps else self.otherwise
        reply = step(request) if callable(step) else step
        if isinstance(reply, Raw):
            return reply
        text, calls = (reply, []) if isinstance(reply, str) else ("", reply)
        listed = calls if isinstance(calls, list) else [calls]
        named = {f"call_{len(self.requests)}_{number}": each for number, each in enumerate(listed)}
        body = {"id": "scripted", "model": request["model"], **shape(text, named)}
        self.like.amend(request, body)
        return Raw(200, json.dumps(body))


def _completion(text: str, calls: dict[str, Call]) -> Json:
    tool_calls = [
        {"id": name, "type": "function", "function": {"name": each.tool, "arguments": each.arguments}}
        for name, each in calls.items()
    ]
    message = {"role": "assistant", "content": text or None, **({"tool_calls": tool_calls} if calls else {})}
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    }


def _response(text: str, calls: dict[str, Call]) -> Json:
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    output: list[Json] = [
        {"type": "function_call", "call_id": name, "name": each.tool, "arguments": each.arguments}
        for name, each in calls.items()
    ]
    return {
        "object": "response",
        "status": "completed",
        "output": output or [message],
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, model: ScriptedModel, *request: Any) -> None:
        self._model = model
        super().__init__(*request)

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self._model.answer(self.path, request)
        body = answer.body.encode()
        self.send_response(answer.status)
        self.send_header("Content-Type", answer.content_type)
        self.send_header("Content-Length", str(len(body)))
        if answer.retry_after is not None:
            self.send_header("Retry-After", str(answer.retry_after))
        with suppress(ConnectionError):  # The client gave up waiting.
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        """Quiet: `requests` is the record."""
