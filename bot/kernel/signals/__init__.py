"""Reads a log, and says what went wrong in a form that is the same wherever it happens again."""

from bot.kernel.signals.reading import count_tests, read_log, read_report, read_versions, read_warnings

VERSION = 2
"""Raised when fingerprints change, so that whatever was derived from them is derived again."""

__all__ = ["VERSION", "count_tests", "read_log", "read_report", "read_versions", "read_warnings"]
