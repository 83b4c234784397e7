"""The only code that calls a model. It reads a tree and returns a change, without git or GitHub."""

from bot.agent.attempt import solve
from bot.agent.budget import Budget, Usage
from bot.agent.faults import Refused, ServerFault
from bot.agent.model import Model
from bot.agent.task import Attempt, NearMiss, Outcome, Result, Task

__all__ = [
    "Attempt",
    "Budget",
    "Model",
    "NearMiss",
    "Outcome",
    "Refused",
    "Result",
    "ServerFault",
    "Task",
    "Usage",
    "solve",
]
