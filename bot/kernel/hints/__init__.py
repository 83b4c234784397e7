"""Edits that a log spells out. Each module lists its `HINTS`: messages, and the edits that they ask for."""

from bot.kernel.hints import compilers, data, deprecations, idioms, ignores, layout, rustc, spelling, unused
from bot.kernel.hints.following import Followed, follow

_FAMILIES = (unused, ignores, layout, idioms, spelling, rustc, compilers, deprecations, data)
HINTS = tuple(hint for family in _FAMILIES for hint in family.HINTS)

__all__ = ["HINTS", "Followed", "follow"]
