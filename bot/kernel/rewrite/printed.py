"""The diff that a formatter printed in its log, as a change."""

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from bot.kernel.change import Change, FileChange, Files, Tree, is_safe_path
from bot.kernel.rewrite.places import resolve
from bot.kernel.rewrite.stored import merged
from bot.kernel.signals.failure import Failure
from bot.kernel.syntax.lines import bare, newline_of, with_lines

NO_NEWLINE = "\\"


def printed(failure: Failure, tree: Tree) -> Change:
    """Empty unless every hunk applies: half a formatting fix leaves the check red."""
    try:
        patches = PatchSet(failure.printed_diff or "")
    except UnidiffParseError:
        return Change()
    files: dict[str, str] = {}
    seen: set[tuple[str, str]] = set()
    for patch in filter(len, patches):
        path = resolve(patch.target_file, tree.paths()) or resolve(patch.source_file, tree.paths())
        if not path or not is_safe_path(path) or (before := tree.read(path)) is None:
            return Change()
        # A formatter that runs twice prints its diff twice.
        if (key := (path, "".join(map(str, patch)))) in seen:
            continue
        seen.add(key)
        if (after := _on_top(FileChange(path, before, files.get(path, before)), patch)) is None:
            return Change()
        files[path] = after
    changed = (FileChange(path, tree.read(path), after) for path, after in files.items())
    return Change(tuple(file for file in changed if file.before != file.after))


def _on_top(earlier: FileChange, patch: PatchedFile) -> str | None:
    """The file after one more diff, which a second tool made from the original or from the first's result.

    Where two tools rewrite the same lines, the first stands, and the next round shows what is left.
    """
    path, before, current = earlier.path, earlier.before or "", earlier.after or ""
    if (alone := _patched(before, patch)) is None:
        return _patched(current, patch)
    both = merged(Change((FileChange(path, before, alone),)), Files({path: current}))
    return both.files[0].after if both else current


def _patched(text: str, patch: PatchedFile) -> str | None:
    lines, edits, reached = bare(text), [], 0
    for hunk in patch:
        if (start := _place(hunk, lines)) is None or start < reached:
            return None
        reached = start
        for line in hunk:
            if line.is_added:
                edits.append((reached, reached, [line.value.rstrip("\r\n")]))
            elif line.is_removed:
                edits.append((reached, reached + 1, []))
            reached += line.is_removed or line.is_context
    newline = newline_of(text)
    result = with_lines(text if text.endswith("\n") or not text else text + newline, edits)
    kinds = "".join(line.line_type for line in patch[-1])
    ended = not kinds.endswith(("+" + NO_NEWLINE, " " + NO_NEWLINE)) and (
        text.endswith("\n") or NO_NEWLINE in kinds or not text
    )
    return result if ended else result.removesuffix(newline)


def _place(hunk: Hunk, lines: list[str]) -> int | None:
    """The nearest place where the hunk's old lines stand. Logs lose the spaces that end a line."""
    old = [line.value.rstrip() for line in hunk.source_lines()]
    new = [line.value.rstrip() for line in hunk.target_lines()]
    trimmed = [line.rstrip() for line in lines]
    said = hunk.source_start - bool(old)
    places = [at for at in range(len(lines) + 1) if trimmed[at : at + len(old)] == old]
    at = min(places, key=lambda at: abs(at - said), default=None)
    done = at is not None and len(new) > len(old) and trimmed[at : at + len(new)] == new
    return None if done else at
