"""Names that the code uses and cannot find: never imported, moved by a library, or never declared."""

from bot.kernel.names import moved, undeclared, undefined

HINTS = (*undefined.HINTS, *moved.EVERYWHERE, *undeclared.HINTS)
AT_THE_ERROR = (*undefined.HINTS, *moved.AT_THE_ERROR, *undeclared.HINTS)
"""The same, but a moved name changes only in the file that failed."""
