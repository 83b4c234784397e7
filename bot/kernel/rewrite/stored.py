"""A remembered patch, applied exactly or by a three-way merge."""

from collections.abc import Callable, Collection
from posixpath import basename, splitext

from bot.kernel.change import Change, FileChange, Tree, is_safe_path
from bot.kernel.syntax.lines import Block, bare, differences, with_lines

CONTEXT = 3
RELATED = 0.5
"""The share of its lines that a file must still have to be merged into."""

Locate = Callable[[list[str], list[str], list[Block]], list[int] | None]
"""Given the old lines and the target's, where each changed block starts in the target."""


def exactly(change: Change, tree: Tree, named: Collection[str] = ()) -> Change:
    """The patch on `tree` if every hunk finds its context. A moved file may be among `named`."""
    return _replay(change, tree, named, _by_context)


def merged(change: Change, tree: Tree, named: Collection[str] = ()) -> Change:
    """The patch on `tree` if no line that it changes was changed there too, else nothing."""
    return _replay(change, tree, named, _by_ancestry)


def homes(path: str, tree: Tree, named: Collection[str]) -> list[str]:
    """Where a remembered file may be now: in its place, else in a file that is named, or under its name."""
    if tree.read(path) is not None:
        return [path]
    namesakes = [other for other in tree.paths() if other.endswith(f"/{basename(path)}")]
    alike = [other for other in named if splitext(other)[1] == splitext(path)[1]]
    return alike + (namesakes if len(namesakes) == 1 else [])


def _replay(change: Change, tree: Tree, named: Collection[str], locate: Locate) -> Change:
    files: dict[str, FileChange] = {}
    for file in change:
        paths = homes(file.path, tree, named) if file.before and file.after else [file.path]
        results = (_onto(file, path, tree.read(path), locate) for path in paths if path not in files)
        if (result := next(filter(None, results), None)) is None or not is_safe_path(result.path):
            return Change()
        files[result.path] = result
    return Change(tuple(f for f in files.values() if f.before != f.after or (f.mode and f.after)))


def _onto(file: FileChange, path: str, text: str | None, locate: Locate) -> FileChange | None:
    if text in (file.before, file.after) or (text is not None and file.before == file.after):
        return FileChange(path, text, text if file.before == file.after else file.after, file.mode)
    if text is None or file.before is None or file.after is None:
        return None
    old, new, target = bare(file.before), bare(file.after), bare(text)
    blocks = differences(old, new)
    starts = locate(old, target, blocks)
    if starts is None or starts != sorted(starts) or _has_it(old, new, target, blocks):
        return None
    edits = [
        (at, at + block.end - block.start, new[block.new_start : block.new_end])
        for at, block in zip(starts, blocks, strict=True)
    ]
    return FileChange(path, text, with_lines(text, edits), file.mode)


def _has_it(old: list[str], new: list[str], target: list[str], blocks: list[Block]) -> bool:
    """Whether the target already holds lines that the patch only adds."""
    added = [new[block.new_start : block.new_end] for block in blocks if block.start == block.end]
    return any(
        len(_finds(lines, target)) > len(_finds(lines, old)) for lines in added if "".join(lines).strip()
    )


def _finds(lines: list[str], target: list[str]) -> list[int]:
    return [
        at for at, line in enumerate(target) if line == lines[0] and target[at : at + len(lines)] == lines
    ]


def _by_context(old: list[str], target: list[str], blocks: list[Block]) -> list[int] | None:
    starts = []
    for block in blocks:
        first = max(block.start - CONTEXT, 0)
        hunk = old[first : block.end + CONTEXT]
        if not hunk or len(ours := _finds(hunk, old)) != len(theirs := _finds(hunk, target)):
            return None
        starts.append(theirs[ours.index(first)] + block.start - first)
    return starts


def _by_ancestry(old: list[str], target: list[str], blocks: list[Block]) -> list[int] | None:
    kept: dict[int, int] = {}
    ours = theirs = 0
    for drift in [*differences(old, target), Block(len(old), 0, len(target), 0)]:
        kept.update(zip(range(ours, drift.start), range(theirs, drift.new_start), strict=True))
        ours, theirs = drift.end, drift.new_end
    written = [at for at, line in enumerate(old) if line.strip()]
    if not written or sum(at in kept for at in written) < RELATED * len(written):
        return None
    kept |= {-1: -1, len(old): len(target)}
    starts = []
    for start, end, _, _ in blocks:
        # An insertion changes no line, so it needs both of its neighbours to be neighbours still.
        needed = range(start, end) if end > start else range(start - 1, start + 1)
        shifts = {kept[at] - at if at in kept else None for at in needed}
        if len(shifts) > 1 or (shift := shifts.pop()) is None:
            return None
        starts.append(start + shift)
    return starts
