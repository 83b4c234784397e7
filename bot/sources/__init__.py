"""The sources of fixes, one to a file, in the order in which the engine asks them."""

from bot.kernel.repair import FixSource
from bot.sources import fixer, hold, model, printed, replay, tools, uploaded

KNOWN: tuple[FixSource, ...] = (replay, uploaded, printed, fixer, tools, hold)
"""Those that need no model."""
ALL: tuple[FixSource, ...] = (*KNOWN, model)
