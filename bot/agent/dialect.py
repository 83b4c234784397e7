"""Adapts requests to the parameters that one server has refused."""

import re
from dataclasses import dataclass

from bot.agent.wire import Json


@dataclass(frozen=True)
class Adaptation:
    parameter: str
    """It applies to requests that have this."""
    objection: str
    """A pattern for the server's error."""
    description: str
    renamed: str | None = None
    add: Json | None = None

    def applied(self, request: Json) -> Json:
        if self.parameter not in request:
            return request
        if self.add:
            return request | self.add
        rest = {name: value for name, value in request.items() if name != self.parameter}
        return rest | ({self.renamed: request[self.parameter]} if self.renamed else {})


# `store: false` is not here: without it the provider would keep the repository's code.
ADAPTATIONS = (
    Adaptation(
        "messages",
        "reasoning_effort",
        "turns reasoning off, which OPENAI_API=responses would allow",
        add={"reasoning_effort": "none"},
    ),
    Adaptation("include", r"\binclude\b|[Ee]ncrypted.content", "asks for no encrypted reasoning"),
    Adaptation("tool_choice", "tool.choice", "does not require a tool call"),
    Adaptation("max_completion_tokens", "max_(completion_)?tokens", "sends max_tokens", renamed="max_tokens"),
    Adaptation("max_tokens", "max_(completion_)?tokens", "sets no limit on a reply"),
    Adaptation("max_output_tokens", "max_(output_)?tokens", "sets no limit on a reply"),
)


class Dialect:
    def __init__(self) -> None:
        self.adaptations: list[Adaptation] = []

    def applied(self, request: Json) -> Json:
        for adaptation in self.adaptations:
            request = adaptation.applied(request)
        return request

    def adapt(self, sent: Json, objection: str) -> bool:
        """Take up an adaptation that answers the objection, and say whether there was a new one."""
        for each in ADAPTATIONS:
            if (
                each not in self.adaptations
                and each.parameter in sent
                and re.search(each.objection, objection)
            ):
                self.adaptations.append(each)
                return True
        return False
