"""Seeded misbehaviour: failed requests, rate limits, and deliveries that are lost, doubled or late."""

import random
import re
from dataclasses import dataclass, field

from bot.playground.state import Refused


@dataclass(frozen=True)
class Fault:
    status: int
    after_write: bool = False
    message: str = ""

    def response(self) -> Refused:
        if self.message:
            return Refused(self.status, self.message)
        if self.status in (403, 429):
            message = "You have exceeded a secondary rate limit. Please wait before you try again."
            return Refused(self.status, message, headers={"Retry-After": "1"})
        if self.status == 422:
            return Refused(
                422, "Validation Failed", {"code": "custom", "message": "was submitted too quickly"}
            )
        return Refused(self.status, "Server Error")


@dataclass
class Faults:
    """Each rate is a probability. Only an App's requests fail, so that a test's own always work."""

    seed: int = 0
    errors: float = 0
    rate_limits: float = 0
    after_write: float = 0.5  # the share of faults that strike once the request has been carried out
    refusals: float = 0  # of new pull requests, with a 422 that passes
    token_lag: float = 0  # the seconds for which a new token for some repositories is refused
    listing_lag: float = 0  # the seconds for which an App's listings lack a new pull request or run
    round_trip: float = 0  # the seconds that every request takes longer, a test's own too
    dropped: float = 0
    doubled: float = 0
    shuffled: float = 0
    _planned: list[tuple[str, Fault]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._requests, self._deliveries = random.Random(self.seed), random.Random(self.seed + 1)

    def once(self, pattern: str, status: int = 502, *, after_write: bool = False, message: str = "") -> None:
        """Fail the next request whose "METHOD /path" matches."""
        self._planned.append((pattern, Fault(status, after_write, message)))

    def strike(self, request: str) -> Fault | None:
        for plan in self._planned:
            if re.search(plan[0], request):
                self._planned.remove(plan)
                return plan[1]
        if (
            self.refusals
            and re.fullmatch("POST .*/pulls", request)
            and self._requests.random() < self.refusals
        ):
            return Fault(422)
        roll = self._requests.random()
        if roll >= self.errors + self.rate_limits:
            return None
        status = self._requests.choice((500, 502, 503) if roll < self.errors else (403, 429))
        return Fault(status, self._requests.random() < self.after_write)

    def delays(self) -> list[float]:
        """How late each copy of the next delivery is, in seconds."""
        chance = self._deliveries.random
        copies = 0 if chance() < self.dropped else 2 if chance() < self.doubled else 1
        return [chance() if chance() < self.shuffled else 0 for _ in range(copies)]
