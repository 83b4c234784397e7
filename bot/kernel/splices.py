"""A change kept as the lines that it writes and their places, with nothing else of the files."""

import json

from bot.kernel.change import Change, FileChange, Tree, lines_of
from bot.kernel.diffing import LinearMatcher


def dumps(change: Change) -> str:
    return json.dumps([[f.path, f.mode, None if f.after is None else _splices(f)] for f in change])


def loads(text: str, tree: Tree) -> Change:
    """The same change, given the tree that it was made against."""
    files = []
    for path, mode, splices in json.loads(text):
        lines = lines_of(before := tree.read(path))
        for start, end, written in reversed(splices or ()):
            lines[start:end] = written
        files.append(FileChange(path, before, None if splices is None else "".join(lines), mode))
    return Change(tuple(files))


def _splices(file: FileChange) -> list[tuple[int, int, list[str]]]:
    after = lines_of(file.after)
    opcodes = LinearMatcher(lines_of(file.before), after).get_opcodes()
    return [(start, end, after[first:last]) for tag, start, end, first, last in opcodes if tag != "equal"]
