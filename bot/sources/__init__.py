"""The sources of fixes, one to a file, in the order in which the engine asks them."""

from collections.abc import Collection
from typing import Protocol

from bot.kernel.repair import FixSource
from bot.sources import (
    builtin,
    drafted,
    fixer,
    hints,
    hold,
    model,
    names,
    printed,
    replay,
    siblings,
    tools,
    uploaded,
    written,
)


class NamedSource(FixSource, Protocol):
    NAME: str


KNOWN: tuple[NamedSource, ...] = (
    written,
    replay,
    drafted,
    uploaded,
    printed,
    fixer,
    tools,
    builtin,
    names,
    hints,
    siblings,
    hold,
)
"""Those that need no model."""
ALL: tuple[FixSource, ...] = (*KNOWN, model)


def preferring(names: Collection[str]) -> list[NamedSource]:
    """Return the known sources, with those of these names first."""
    return sorted(KNOWN, key=lambda source: source.NAME not in names)
