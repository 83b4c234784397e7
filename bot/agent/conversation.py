"""A conversation with the model. All text is redacted on its way in, and each call is metered."""

import re
from collections.abc import Sequence

from bot.agent.budget import Meter, Spent, Usage
from bot.agent.faults import TimedOut, TooLong
from bot.agent.history import History, Message, Step, size_of
from bot.agent.model import Model
from bot.agent.wire import APIS, Call, Json, Reply
from bot.kernel.change import encode
from bot.kernel.redact import redact

CHARACTERS_PER_TOKEN = 4
DENSEST, SPARSEST = 3, 8
"""Characters in a token, at the two extremes of code and prose."""
SMALLEST_CONTEXT = 4096
SHORTEST_REPLY_TOKENS, LONG_REPLY_TOKENS = 16, 16_000
PAUSES, PATIENT_PAUSES = (1, 4), (1, 4, 15, 30, 60)
"""Seconds before each retry. Once there is paid work to lose, Evo waits longer."""


class Conversation:
    def __init__(self, model: Model, meter: Meter, secrets: Sequence[str], system: str, user: str) -> None:
        self._model, self._meter, self._api = model, meter, APIS[model.api]
        self._secrets = secrets
        self._history = History(self._api, self._clean(system), self._clean(user))
        self.room: int | None = None
        """The characters of history that the model takes, once it has been found to take no more."""
        self._counted = self._most_counted = 0

    def say(self, text: str) -> None:
        self._history.steps[-1].answers.append(Message(self._clean(text)))
        self._counted = 0  # A server may now leave out the reasoning so far.

    def answer(self, call: Call, text: str) -> None:
        self._history.steps[-1].answers.append(Message(self._clean(text), call))

    def reply(
        self, tools: Sequence[Json] = (), *, insist: bool = False, web_search: bool = False, longest: int = 0
    ) -> Reply:
        """`longest` is a limit in tokens, below that of the budget."""
        options: Json = {"tool_choice": "required"} if insist else {}
        options |= self._api.web_search if web_search else {}
        options |= {self._api.output_limit: longest} if longest else {}
        if self.room:
            self._trim(self.room)
        while True:
            try:
                reply = self._ask(self._api.request(self._history.items, tools) | options)
            except TooLong:
                if not self._trim(self._history.size * 2 // 3):
                    raise
                continue
            room = max(self._most_counted, SMALLEST_CONTEXT) * DENSEST - size_of(tools)
            if self._was_cut(reply) and self._trim(room):
                continue  # The model answered without having seen its task.
            self._counted = reply.tokens.input if reply.tokens else 0
            self._most_counted = max(self._most_counted, self._counted)
            self._history.steps.append(Step(reply.items))
            return reply

    def _trim(self, room: int) -> bool:
        if trimmed := self._history.trim(room):
            self.room, self._counted = room, 0
        return trimmed

    def _was_cut(self, reply: Reply) -> bool:
        """Ollama drops what does not fit, and the only sign is that it counts too few tokens."""
        if not reply.tokens or reply.tokens.input < SMALLEST_CONTEXT / 4:
            return False
        new = self._history.steps[-1].answers if self._counted else self._history.messages
        characters = sum(len(re.sub(r"(?s)(.)\1+", r"\1", message.text)) for message in new)
        return reply.tokens.input + reply.tokens.cached < self._counted + characters / SPARSEST

    def _ask(self, request: Json) -> Reply:
        estimate = size_of(request) // CHARACTERS_PER_TOKEN
        left, has_begun = self._meter.admit(estimate), self._meter.usage.steps > 0
        if left.tokens < LONG_REPLY_TOKENS:  # Not always: a server refuses a limit above its model's own.
            longest = min(left.tokens, request.get(self._api.output_limit, left.tokens))
            request[self._api.output_limit] = max(longest, SHORTEST_REPLY_TOKENS)
        pauses = PATIENT_PAUSES if has_begun else PAUSES
        try:
            reply = self._model.send(request, left.minutes * 60, pauses, self._clean)
        except TimedOut as error:
            self._meter.record(Usage(estimate, estimated=True))
            if has_begun and self._meter.left.minutes <= 0:
                raise Spent("time") from error
            raise
        if reply.tokens and (reply.tokens.input or reply.tokens.output):
            self._meter.record(Usage(reply.tokens.input, reply.tokens.output, steps=1))
        else:
            written = size_of(reply.items) // CHARACTERS_PER_TOKEN
            self._meter.record(Usage(estimate, written, steps=1, estimated=True))
        return reply

    def _clean(self, text: str) -> str:
        return redact(encode(text).decode(errors="replace"), self._secrets)
