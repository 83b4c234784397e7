"""The files in which package managers record the versions that they resolved."""

from fnmatch import fnmatchcase
from posixpath import basename

LOCK_FILES = (
    "*.lock",
    "*.lockb",
    "*.lockfile",
    "*-lock.json",
    "*-lock.yaml",
    "*-lock.yml",
    "*.lock.json",
    "*.lock.hcl",
    "npm-shrinkwrap.json",
    "go.sum",
    "go.work.sum",
    "pylock.toml",
    "pylock.*.toml",
    "Package.resolved",
)


def is_lock_file(path: str) -> bool:
    name = basename(path)
    return any(fnmatchcase(name, pattern) for pattern in LOCK_FILES)
