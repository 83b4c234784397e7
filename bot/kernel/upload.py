"""The artifact in which a failed job hands its fix to the App. Anyone who can run CI can forge one."""

from dataclasses import dataclass

from bot.kernel.change import Change

PREFIX = "evo-fix-"
PATCH, TITLE = "evo.patch", "title.txt"


@dataclass(frozen=True)
class Upload:
    change: Change
    title: str
    """What the job says that its fix does."""
    check: str
    """The name of a red check in the run that uploaded it."""
