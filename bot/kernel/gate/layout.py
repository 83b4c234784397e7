"""Tells when a Python file has only been formatted, which cannot change what its tests expect."""

import ast
import warnings

from bot.kernel.gate.source import Source


def is_only_formatted(old: Source, new: Source) -> bool:
    if old.language != "python" or not (old.raw and new.raw) or ">>>" in old.text:
        return False
    try:
        return _meaning(old.text) == _meaning(new.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _meaning(text: str) -> str:
    """The syntax tree, without the spacing of docstrings or the `u` before a string."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    for node in ast.walk(tree):
        match node:
            case ast.Expr(value=ast.Constant(value=str(words)) as docstring):
                docstring.value = " ".join(words.split())
            case ast.Constant():
                node.kind = None
    return ast.dump(tree)
