"""The operator's model, and how one request to its server is seen through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from time import monotonic, sleep
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from pydantic import ValidationError
from pydantic_core import from_json

from bot.agent.dialect import Dialect
from bot.agent.faults import Refused, ServerFault, TimedOut, fault_of
from bot.agent.wire import APIS, Json, Reply
from bot.settings import Settings

if TYPE_CHECKING:
    import openai

OPENAI_URL = "https://api.openai.com/v1"
LONGEST_CALL_SECONDS, LONGEST_CONNECT_SECONDS = 300, 15
LONGEST_PAUSE_SECONDS = 60


@dataclass(frozen=True)
class Model:
    name: str
    base_url: str = OPENAI_URL
    api_key: str = field(default="", repr=False)
    api: Literal["chat", "responses"] = "chat"
    web_search: bool = False
    fetch_allow: Sequence[str] = ()
    dialect: Dialect = field(default_factory=Dialect, compare=False, repr=False)

    @classmethod
    def configured(cls, settings: Settings) -> "Model | None":
        if not settings.has_model:
            return None
        url = settings.openai_base_url or OPENAI_URL
        # OpenAI's reasoning models take tools only on Responses, which few other servers have.
        is_openai = f".{urlsplit(url).hostname}".endswith(".api.openai.com")
        return cls(
            settings.model_name,
            url,
            settings.openai_api_key,
            settings.openai_api or ("responses" if is_openai else "chat"),
            settings.evo_web_search,
            settings.evo_fetch_allow,
        )

    @cached_property
    def client(self) -> "openai.OpenAI":
        import openai  # Takes most of a second, and replay never needs it.

        # The library's own retries would repeat a call that timed out, past the budget and paid for.
        return openai.OpenAI(base_url=self.base_url, api_key=self.api_key or "none", max_retries=0)

    def send(
        self, request: Json, seconds: float, pauses: Sequence[int], clean: Callable[[str], str]
    ) -> Reply:
        """Adapt to a refused parameter, and try again after each of `pauses` while a fault may pass."""
        deadline, waits = monotonic() + seconds, list(pauses)
        while True:
            sent = self.dialect.applied({"model": self.name, **request})
            try:
                return self._post(sent, min(max(deadline - monotonic(), 1), LONGEST_CALL_SECONDS), clean)
            except Refused as refusal:
                if not self.dialect.adapt(sent, refusal.objection):
                    raise
            except ServerFault as fault:
                if isinstance(fault, TimedOut) or not (fault.passing and waits):
                    raise
                wait = max(waits.pop(0), fault.retry_after)
                if wait > min(LONGEST_PAUSE_SECONDS, deadline - monotonic() - 1):
                    raise
                sleep(wait)

    def _post(self, request: Json, seconds: float, clean: Callable[[str], str]) -> Reply:
        import openai

        endpoint = self.client.responses if self.api == "responses" else self.client.chat.completions
        timeout = openai.Timeout(seconds, connect=min(seconds, LONGEST_CONNECT_SECONDS))
        try:
            body = endpoint.with_raw_response.create(**request, timeout=timeout).content
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ == "ReadTimeout":  # A class of the library's own HTTP client.
                late = f"The model's server did not answer within {seconds:.0f} seconds."
                raise TimedOut(late, passing=True) from error
            unreachable = "The model's server cannot be reached. Check OPENAI_BASE_URL."
            raise ServerFault(unreachable, passing=True) from error
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("retry-after", "")
            raise fault_of(error.status_code, error.body, retry_after, clean) from error
        return self._read(body, clean)

    def _read(self, body: bytes, clean: Callable[[str], str]) -> Reply:
        try:
            answer = from_json(body)
        except ValueError as error:
            foreign = "The model's server answered with something other than JSON. Check OPENAI_BASE_URL."
            raise ServerFault(foreign) from error
        # A gateway that has already sent its 200 puts the provider's error in the body.
        if isinstance(answer, dict) and isinstance(failed := answer.get("error"), dict):
            raise fault_of(code if isinstance(code := failed.get("code"), int) else 502, failed, "", clean)
        try:
            return APIS[self.api].reply(body)
        except ValidationError as error:
            raise ServerFault("The model's server answered with no reply. Check OPENAI_BASE_URL.") from error
