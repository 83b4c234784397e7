"""The only code that runs git."""

from bot.git.cache import clone_path, evict, forget
from bot.git.clone import Clone
from bot.git.errors import (
    ConflictError,
    GitError,
    LeaseLostError,
    RefusedError,
    TooLargeError,
    UnavailableError,
)
from bot.git.objects import Commit, Identity
from bot.git.repository import Repository
from bot.git.shallow import ShallowClone
from bot.git.store_backend import BranchBackend
from bot.git.worktree import WorkTree

__all__ = [
    "BranchBackend",
    "Clone",
    "Commit",
    "ConflictError",
    "GitError",
    "Identity",
    "LeaseLostError",
    "RefusedError",
    "Repository",
    "ShallowClone",
    "TooLargeError",
    "UnavailableError",
    "WorkTree",
    "clone_path",
    "evict",
    "forget",
]
