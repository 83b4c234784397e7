"""What has been said in a conversation, and how it is shortened to fit the model's context."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.agent.wire import Api, Call, Json

SHORTEST = 400
"""Text of this many characters is never cut."""
FORGOTTEN = "[Left out to fit your context. Ask again if you need it.]"
DROPPED = "\n\n[Your first steps are left out to fit your context. Your edits are still in the files.]"
_FRAME = re.compile(r"(<data>\n|\n</data>)")


@dataclass
class Message:
    """Text from Evo: a prompt, or the result of a call."""

    text: str
    call: Call | None = None


@dataclass
class Step:
    """One reply, with what Evo answered. A server refuses either without the other."""

    items: Sequence[Json]
    answers: list[Message] = field(default_factory=list)


class History:
    def __init__(self, api: Api, system: str, prompt: str) -> None:
        self._api, self._system, self._prompt = api, Message(system), Message(prompt)
        self.steps: list[Step] = []
        self._has_dropped = False

    @property
    def messages(self) -> list[Message]:
        return [self._system, self._prompt, *(answer for step in self.steps for answer in step.answers)]

    @property
    def items(self) -> list[Json]:
        items: list[Json] = [
            {"role": "system", "content": self._system.text},
            {"role": "user", "content": self._prompt.text + DROPPED * self._has_dropped},
        ]
        for step in self.steps:
            items += [*step.items, *map(self._item, step.answers)]
        return items

    @property
    def size(self) -> int:
        return size_of(self.items)

    def trim(self, room: int) -> bool:
        """Shorten it to `room` characters, as far as it can be. Say whether anything went.

        Old results go first, then old steps, and last the middle of whatever is longest.
        """
        before = self.size
        for answer in (answer for step in self.steps[:-1] for answer in step.answers):
            if len(answer.text) > SHORTEST and self.size > room:
                answer.text = FORGOTTEN
        # A few short steps stay: they say what the model has done, and dropping them would gain little.
        while self.size > room and size_of([step.items for step in self.steps[:-1]]) > max(
            room / 4, SHORTEST
        ):
            del self.steps[0]
            self._has_dropped = True
        while self.size > room and self._cut_longest():
            pass
        return self.size < before

    def _cut_longest(self) -> bool:
        """A cut stays on one side of a <data> tag, so that foreign text never loses its frame."""
        pieces = [(message, piece) for message in self.messages for piece in _FRAME.split(message.text)]
        message, longest = max(pieces, key=lambda pair: len(pair[1]))
        if len(longest) <= 3 * SHORTEST:
            return False
        kept = len(longest) // 3
        shortened = f"{longest[:kept]}\n[Cut to fit your context.]\n{longest[-kept:]}"
        message.text = message.text.replace(longest, shortened, 1)
        return True

    def _item(self, message: Message) -> Json:
        if message.call:
            return self._api.result(message.call, message.text)
        return {"role": "user", "content": message.text}


def size_of(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))
