"""The loop: one linear history, in which the model calls tools until it calls one that ends the work."""

import inspect
import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from bot.agent.budget import Meter
from bot.agent.conversation import Conversation
from bot.agent.faults import ModelFault
from bot.agent.model import Model
from bot.agent.task import Task
from bot.agent.wire import Call, Json
from bot.agent.workspace import Workspace
from bot.kernel.change import Tree
from bot.kernel.errors import EvoError
from bot.kernel.redact import redact

PATIENCE = 3
"""How many replies in a row may go by without a usable call."""
CALLS_PER_REPLY = 32

T = TypeVar("T")


@dataclass(frozen=True)
class Desk:
    """Everything that a tool can reach."""

    task: Task
    workspace: Workspace
    model: Model
    meter: Meter

    @classmethod
    def of(cls, task: Task, tree: Tree, model: Model) -> "Desk":
        task = replace(task, secrets=tuple(filter(None, (*task.secrets, model.api_key))))
        return cls(task, Workspace(tree, task.secrets, task.gate), model, Meter(task.budget))

    def conversation(self, system: str, user: str) -> Conversation:
        return Conversation(self.model, self.meter, self.task.secrets, system, user)

    def clipped(self, text: str, limit: int) -> str:
        """Redacted before it is cut, because half of a secret is no longer recognised."""
        text = redact(text, self.task.secrets)
        return text if len(text) <= limit else f"{text[:limit]}\n[Cut short.]"

    def line(self, text: str, limit: int) -> str:
        """The model's words, fit for a title or a summary."""
        return " ".join(redact(text, self.task.secrets).split())[:limit]


class Tool(BaseModel, Generic[T], use_attribute_docstrings=True):
    """The model sees a tool's name in snake case, its docstring and its fields.

    Text from `run` goes back to the model, as does an `EvoError`. Any other value ends the loop.
    """

    @classmethod
    def offered(cls, desk: Desk) -> bool:
        return True

    @classmethod
    @cache
    def spec(cls) -> Json:
        parameters = cls.model_json_schema()
        del parameters["title"], parameters["description"]
        for field in parameters["properties"].values():
            field.pop("title", None)
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
        return {"name": name, "description": inspect.getdoc(cls), "parameters": parameters}

    @abstractmethod
    def run(self, desk: Desk) -> T: ...


class Malformed(Exception):
    pass


def converse(desk: Desk, conversation: Conversation, tools: Sequence[type[Tool[Any]]], end: type[T]) -> T:
    """Raises `Spent` or `ModelFault` unless a tool returns an `end`."""
    specs = {tool: tool.spec() for tool in tools if tool.offered(desk)}
    named = {spec["name"]: tool for tool, spec in specs.items()}
    idle, trouble = 0, ""
    while idle < PATIENCE:
        reply = conversation.reply(list(specs.values()), insist=idle > 0)
        idle += 1
        if len(reply.calls) > CALLS_PER_REPLY:
            raise ModelFault(f"The model made more than {CALLS_PER_REPLY} tool calls in one reply.")
        if not reply.calls:
            trouble = "it talked and called no tool"
            conversation.say("Nobody reads prose here. Go on by calling a tool.")
        for call in reply.calls:
            try:
                tool = parse(call, named)
                idle = 0
                outcome = tool.run(desk)
            except Malformed as error:
                trouble, outcome = str(error), f"Error: {error}."
            except EvoError as error:
                outcome = f"Error: {error}"
            if isinstance(outcome, end):
                return outcome
            conversation.answer(call, outcome)
    raise ModelFault(f"The model gave {PATIENCE} unusable replies in a row: {trouble}.")


def parse(call: Call, tools: dict[str, type[Tool[Any]]]) -> Tool[Any]:
    if call.name not in tools:
        raise Malformed(f"there is no tool named {call.name[:40]!r}")
    try:
        if isinstance(call.arguments, str):
            return tools[call.name].model_validate_json(call.arguments or "{}")
        return tools[call.name].model_validate(call.arguments)
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{part}: " for part in fault["loc"][:1])
        raise Malformed(f"the tool arguments of {call.name} are invalid ({where}{fault['msg']})") from error
