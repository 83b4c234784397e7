"""The ways in which a call to the model fails, and what each error from its server means."""

import re
from collections.abc import Callable

_TOO_LONG = re.compile(
    r"context.(?:length|size|window)|maximum (?:model|prompt) length|too many input tokens"
    r"|(?:prompt|input) is too long|input token count|request too large",
    re.IGNORECASE,
)


class ModelFault(Exception):
    """The model did not keep to the protocol."""


class ServerFault(ModelFault):
    """The server gave no reply, which says nothing about the task. A `passing` fault may end by itself."""

    def __init__(self, message: str, *, passing: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.passing, self.retry_after = passing, retry_after


class Unpaid(ServerFault):
    """The provider wants money."""


class TimedOut(ServerFault):
    """The server took the request, and may charge for it."""


class Refused(ServerFault):
    """The server objects to something in the request. `objection` is its whole error, not for display."""

    def __init__(self, message: str, objection: str) -> None:
        super().__init__(message)
        self.objection = objection


class TooLong(Refused):
    """The request does not fit the model's context."""


def fault_of(status: int, error: object, retry_after: str, clean: Callable[[str], str]) -> ServerFault:
    """`error` is the body's error object, or the whole body. `clean` redacts the server's words."""
    fields = _fields(error)
    said = fields.get("message") or fields.get("detail")
    detail = f"HTTP {status}" + (f": {' '.join(clean(str(said)).split())[:200]}" if said else "")
    if status == 402 or re.search("quota|billing", f"{fields.get('code')} {fields.get('type')}"):
        return Unpaid(f"The model's provider reports a billing problem ({detail}).")
    if status in (401, 403):  # Its message may quote part of the key.
        return ServerFault(f"The model's server refused the key (HTTP {status}). Check OPENAI_API_KEY.")
    if status == 404:
        advice = "Check OPENAI_MODEL, OPENAI_BASE_URL and OPENAI_API."
        return ServerFault(f"The model was not found ({detail}). {advice}")
    if status == 413 or _TOO_LONG.search(str(error)):
        return TooLong(f"The model's context is too small for this task ({detail}).", str(error))
    wait = float(retry_after) if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after) else 0
    if status == 429:
        limited = f"The model's server is rate limiting requests ({detail})."
        return ServerFault(limited, passing=True, retry_after=wait)
    if status in (408, 409) or status >= 500:
        return ServerFault(f"The model's server failed ({detail}).", passing=True, retry_after=wait)
    return Refused(f"The model's server refused the request ({detail}).", str(error))


def _fields(error: object) -> dict[str, object]:
    if isinstance(error, list) and error:  # Gemini sends a list of one.
        return _fields(error[0])
    if isinstance(error, dict):
        return _fields(error["error"]) if error.get("error") else error
    return {"message": error} if isinstance(error, str) and not error.lstrip().startswith("<") else {}
