"""Adding to and removing from a comma-separated list, in the layout that it has."""

import re
from collections.abc import Sequence

from bot.kernel.syntax.lines import Splice, indent_of, line_around
from bot.kernel.syntax.tree import Span

_COMMA_AFTER = re.compile(r"[ \t]*,[ \t]*")
_SPACE = re.compile(r"[ \t]*")
_REST_OF_LINE = re.compile(r"[ \t]*[,;]?[ \t]*(?:(?:#|//)[^\n]*)?\s*")


def stands_alone(text: str, start: int, end: int) -> bool:
    first, last = line_around(text, start, end)
    return not text[first:start].strip() and bool(_REST_OF_LINE.fullmatch(text, end, last))


def removal(text: str, start: int, end: int, *, trailing_commas: bool = True) -> Splice:
    """Takes `start:end` out with the comma, space or line that it would leave behind."""
    comma, last = _COMMA_AFTER.match(text, end), _without_space(text, start, " \t\r\n")
    after_comma = text.endswith(",", 0, last)
    if stands_alone(text, start, end) and (comma or trailing_commas or not after_comma):
        return Splice(*line_around(text, start, end), "")
    if comma:
        ends_line = text.startswith(("\r", "\n"), comma.end())
        return Splice(_without_space(text, start, " \t") if ends_line else start, comma.end(), "")
    if after_comma:
        return Splice(last - 1, end, "")
    if text[last:start].strip(" \t") or text.endswith(("(", "[", '"', "'"), 0, last):
        following = _SPACE.match(text, end)
        return Splice(start, following.end() if following else end, "")
    return Splice(last, end, "")


def _without_space(text: str, end: int, space: str) -> int:
    """Where the text before `end` stops once such space is taken off it."""
    while end and text[end - 1] in space:
        end -= 1
    return end


def insertion(text: str, items: Sequence[Span], index: int, item: str) -> Splice:
    """Puts `item` at `index` among `items`, of which there is at least one."""
    start, end = items[min(index, len(items) - 1)]
    first, last = line_around(text, start, end)
    alone, indent = stands_alone(text, start, end), indent_of(text[first:last])
    if index < len(items):
        return Splice(first, first, f"{indent}{item},\n") if alone else Splice(start, start, f"{item}, ")
    if alone and _COMMA_AFTER.match(text, end):
        return Splice(last, last, f"{indent}{item},\n")
    return Splice(end, end, f",\n{indent}{item}" if alone else f", {item}")


def sorted_place(names: Sequence[str], name: str) -> int:
    """Where `name` goes if the names follow one of the usual orders, else last."""
    for order in (_by_kind, str.lower, str):
        keys = [order(each) for each in names]
        if keys == sorted(keys):
            return sum(key <= order(name) for key in keys)
    return len(names)


def _by_kind(name: str) -> str:
    """Constants, then classes, then the rest."""
    return f"{0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2}{name.lower()}"
