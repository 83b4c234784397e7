"""What the model may spend, and what it has spent."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    steps: int = 0
    seconds: float = 0
    estimated: bool = False
    """The server left out its counts at least once, so they were taken from the length of the text."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.steps + other.steps,
            self.seconds + other.seconds,
            self.estimated or other.estimated,
        )


@dataclass(frozen=True)
class Budget:
    """What is left to spend."""

    steps: int = 40
    minutes: float = 15
    tokens: int = 400_000

    def less(self, usage: Usage) -> "Budget":
        return Budget(self.steps - usage.steps, self.minutes - usage.seconds / 60, self.tokens - usage.tokens)


class Spent(Exception):
    def __init__(self, what: str) -> None:
        super().__init__(f"The model's budget of {what} is spent. A person can raise it in .github/evo.yml.")


class Meter:
    """One budget, shared by a conversation and the sub-questions that it asks."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._calls = Usage()
        self._start = time.monotonic()

    @property
    def usage(self) -> Usage:
        return self._calls + Usage(seconds=time.monotonic() - self._start)

    @property
    def left(self) -> Budget:
        return self._budget.less(self.usage)

    def admit(self, prompt_tokens: int) -> Budget:
        """Return what the reply to such a prompt may take, or raise `Spent`."""
        left = self.left.less(Usage(input_tokens=prompt_tokens))
        for what, amount in (("steps", left.steps), ("time", left.minutes), ("tokens", left.tokens)):
            if amount <= 0:
                raise Spent(what)
        return left

    def record(self, usage: Usage) -> None:
        self._calls += usage
