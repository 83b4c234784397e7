"""The sources of fixes, one to a file, in the order in which the engine asks them."""

from bot.kernel.repair import FixSource
from bot.sources import fixer, hints, hold, model, names, printed, replay, tools, uploaded

KNOWN: tuple[FixSource, ...] = (replay, uploaded, printed, fixer, tools, names, hints, hold)
"""Those that need no model."""
ALL: tuple[FixSource, ...] = (*KNOWN, model)
