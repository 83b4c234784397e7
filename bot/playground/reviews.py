"""Comments on the lines of a pull request, and the suggestions in them."""

import re

from bot.playground.state import Pull, Refused, Review, ReviewComment

_HUNK = re.compile(r"^@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_SUGGESTION = re.compile(r"^(`{3,})suggestion\n(.*?)^\1`*$", re.MULTILINE | re.DOTALL)


def check_place(pull: Pull, commit: str, comment: ReviewComment) -> None:
    """GitHub takes a comment only on lines that one hunk of the diff shows."""
    diff = pull.repo.git.text("diff", pull.fork_point, commit, "--", f":(literal){comment.path}")
    hunks = [range(int(start), int(start) + int(count or 1)) for start, count in _HUNK.findall(diff)]
    hunk = next((hunk for hunk in hunks if comment.line in hunk), None)
    if not diff:
        raise _refused("path is invalid")
    if hunk is None:
        raise _refused("line must be part of the diff")
    if comment.start_line is not None and comment.start_line >= comment.line:
        raise _refused("start line must precede the end line.")
    if comment.start_line is not None and comment.start_line not in hunk:
        raise _refused("start line must be part of the same hunk as the line.")


def suggested_files(pull: Pull, review: Review) -> dict[str, str]:
    """The files as they would be with all of a review's suggestions committed in one batch."""
    if pull.state != "open" or review.commit_id != pull.head_sha:
        raise Refused(422, "Outdated suggestions cannot be applied.")
    files: dict[str, list[str]] = {}
    taken: dict[str, int] = {}
    for comment in sorted(review.comments, key=lambda comment: -comment.line):
        if found := _SUGGESTION.search(comment.body):
            if comment.line >= taken.get(comment.path, comment.line + 1):
                raise Refused(422, "Only one suggestion per line can be applied in a batch.")
            taken[comment.path] = first = comment.start_line or comment.line
            content = pull.repo.git.read(pull.head_sha, comment.path) or b""
            lines = files.setdefault(comment.path, [line.decode() for line in content.splitlines(True)])
            lines[first - 1 : comment.line] = [found[2]]
    return {path: "".join(lines) for path, lines in files.items()}


def _refused(fault: str) -> Refused:
    message = f"Pull request review thread {fault}"
    return Refused(422, "Unprocessable Entity", {"code": "custom", "message": message})
