"""Numbers and times as the pages say them."""

import re
import time
from datetime import datetime

from markupsafe import Markup

NOTHING = "\N{EN DASH}"


def amount(number: int) -> str:
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= max(10_000, size * 0.9995):
            return f"{number / size:.3g}{suffix}"
    return f"{number:,}"


def percent(share: int | None) -> str:
    return NOTHING if share is None else f"{share}%"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    for size, unit in ((86400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f}\N{NO-BREAK SPACE}{unit}"
    return f"{seconds:.0f}\N{NO-BREAK SPACE}s"


def ago(moment: datetime | float) -> str:
    seconds = time.time() - (moment.timestamp() if isinstance(moment, datetime) else moment)
    return "just now" if seconds < 10 else f"{duration(seconds)} ago"


def plural(number: int, noun: str, nouns: str = "") -> str:
    return f"{number:,} {noun if number == 1 else nouns or noun + 's'}"


def ticked(text: str) -> Markup:
    """The text, escaped, with what stands between backticks set as code."""
    return Markup("").join(
        Markup("<code>{}</code>").format(part) if index % 2 else part
        for index, part in enumerate(re.split(r"`([^`\n]+)`", text))
    )


FILTERS = {each.__name__: each for each in (amount, percent, duration, ago, plural, ticked)}
