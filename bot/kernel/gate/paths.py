"""What a file is for, going by its path."""

import re

CODE = re.compile(
    r"(?<!\bsetup)\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|php|swift|c|h|cc|cpp|hpp|rb)$"
)


def is_code(path: str) -> bool:
    """Whether a file is a program's source, as opposed to settings, a list of dependencies or prose."""
    return bool(CODE.search(path))
