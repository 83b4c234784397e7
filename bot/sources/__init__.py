"""The sources of fixes, one to a file, in the order in which the engine asks them."""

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

KNOWN: tuple[FixSource, ...] = (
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
