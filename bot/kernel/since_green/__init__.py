"""What changed between the last green run of a check and its red one, and how to hold a package back."""

from bot.kernel.since_green.comparing import Difference, GreenRun, SinceGreen, compare

__all__ = ["Difference", "GreenRun", "SinceGreen", "compare"]
