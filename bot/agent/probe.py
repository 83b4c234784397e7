"""Tries a model as an attempt would: it must call a tool, and then take a page of text as the result."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.agent.budget import Budget, Meter
from bot.agent.conversation import Conversation
from bot.agent.faults import ModelFault
from bot.agent.loop import Malformed, parse
from bot.agent.model import Model
from bot.agent.tools import ReadFile
from bot.agent.workspace import PAGE_CHARACTERS

BUDGET = Budget(steps=5, minutes=5, tokens=40_000)
SHORT_REPLY_TOKENS = 300
"""A weak model may repeat the page, or talk until its context is full when it is made to call a tool."""
PAGE = "".join(f"The shelf in aisle {n} holds the boxes that go out first.\n" for n in range(400))


@dataclass(frozen=True)
class Probe:
    has_room: bool
    """Whether one page of a file fits its context."""
    adaptations: Sequence[str]


def probe(model: Model, secrets: Sequence[str]) -> Probe:
    """Raises `ModelFault` or `Spent` if the model cannot do Evo's work."""
    tools, system = [ReadFile.spec()], "Work only by calling tools."
    task = "Call read_file with the path notes.txt. Once you have its text, say only: done."
    conversation = Conversation(model, Meter(BUDGET), secrets, system, task)
    if not (calls := conversation.reply(tools).calls):
        conversation.say("Call read_file now.")
        calls = conversation.reply(tools, insist=True, longest=SHORT_REPLY_TOKENS).calls
    if not calls:
        raise ModelFault("The model calls no tool. It may be too small, or its template may drop tools.")
    try:
        parse(calls[0], {tools[0]["name"]: ReadFile})
    except Malformed as error:
        raise ModelFault(f"The model's tool call is unusable: {error}.") from error
    for call in calls:
        conversation.answer(call, PAGE[:PAGE_CHARACTERS] if call is calls[0] else "See above.")
    conversation.reply(tools, longest=SHORT_REPLY_TOKENS)
    return Probe(conversation.room is None, [each.description for each in model.dialect.adaptations])
