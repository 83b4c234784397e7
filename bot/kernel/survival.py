"""Whether a later tree still holds a change."""

from bot.kernel.change import Change, FileChange, Tree, lines_of
from bot.kernel.diffing import LinearMatcher


def survives(change: Change, tree: Tree) -> bool:
    """Whether the tree still holds the change. Content decides, since a squash leaves no ancestry."""
    return all(_holds(file, tree.read(file.path)) for file in change)


def _holds(file: FileChange, text: str | None) -> bool:
    if text == file.after or text is None or file.after is None:
        return text == file.after
    before, after, now = lines_of(file.before), lines_of(file.after), lines_of(text)
    since = _edits(after, now)
    for removed, added in _edits(before, after):
        gone = {before[row] for row in removed if before[row].strip()} - {after[row] for row in added}
        for lost, new in since:
            if any(row in added and after[row].strip() for row in lost):
                return False
            near = lost.start <= added.stop + 1 and added.start <= lost.stop + 1
            if near and gone & {now[row] for row in new}:
                return False
    return True


def _edits(old: list[str], new: list[str]) -> list[tuple[range, range]]:
    opcodes = LinearMatcher(old, new).get_opcodes()
    return [(range(a, b), range(c, d)) for tag, a, b, c, d in opcodes if tag != "equal"]
