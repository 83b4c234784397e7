"""Python lint and format fixes made with Evo's own ruff, whose version may not be the project's."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from bot.kernel.change import Change, Edited, FileChange, Tree, lines_of
from bot.kernel.diffing import LinearMatcher
from bot.kernel.repair import Problem
from bot.kernel.signals.causes import MAX_CAUSES
from bot.kernel.tools import TOOLS, Job
from bot.kernel.tools.calls import calls, options
from bot.tools import ruff, ruff_settings

FORMAT = TOOLS["ruff-format"]
SERVED = ("ruff-check", "ruff-format", "black")
_AS_BLACK = ".evo-black.toml"


def changes(job: Job, problem: Problem) -> Iterator[Change]:
    """What the job's tool would do, the smallest change first. Raises `EvoError` if ruff cannot say."""
    tree = problem.tree
    if job.tool.name == "ruff-check":
        yield _linted(job, problem)
        return
    if job.tool.name == "black" and job.files:
        settings = ruff_settings.like_black(tree, job.files[0], job.options)
        tree = Edited(tree, Change((FileChange(posixpath.join(job.folder, _AS_BLACK), None, settings),)))
        job = replace(job, options=("--config", _AS_BLACK))
    whole = ruff.format(tree, job)
    reviewed = problem.under_review.then(problem.kept)
    if (narrow := _formatted_since(reviewed, whole, tree, job)) and narrow != whole:
        yield narrow
    yield whole


def _linted(job: Job, problem: Problem) -> Change:
    """A project that formats with ruff gets its fixes formatted, which saves a run of the checks."""
    said = " ".join(
        f"{signal.code} {signal.message}" if signal.tool == "log" else str(signal.code)
        for signal in job.signals
    )
    rules = sorted(set(re.findall(r"\b[A-Z]+\d{3,4}\b", said)))
    is_complete = bool(rules) and len(problem.failure.signals) < MAX_CAUSES
    fixed = ruff.lint(problem.tree, job, rules, only=is_complete)
    call = next(calls(FORMAT, problem.tree, job.files[0], [problem.check]), None)
    if not (fixed and call):
        return fixed
    tree = Edited(problem.tree, fixed)
    job = replace(job, files=tuple(fixed.paths), options=options(FORMAT, call, job.folder, tree))
    reviewed = problem.under_review.then(problem.kept).then(fixed)
    return fixed.then(_formatted_since(reviewed, ruff.format(tree, job), tree, job))


def _formatted_since(edits: Change, formatted: Change, tree: Tree, job: Job) -> Change:
    """`formatted`, less what ruff would also change in the files as they were before `edits`.

    Those most likely passed the project's formatter, so such a change is only a difference between versions.
    """
    earlier = Change(tuple(file for file in edits if file.path in formatted.paths and file.before))
    if not earlier:
        return formatted
    try:
        drift = ruff.format(Edited(tree, earlier.reversed()), replace(job, files=tuple(earlier.paths)))
    except ruff.RuffFailed:  # They did not even parse.
        return formatted
    passed = [file for file in drift if not any(_is_plainly_wrong(*edit) for edit in _blocks(file))]
    known = {(file.path, *edit) for file in passed for edit in _blocks(file)}
    narrow = []
    for file in formatted:
        text = "".join(old if (file.path, old, new) in known else new for old, new in _blocks(file))
        narrow += [replace(file, after=text)] if text != file.before else []
    # Part of a diff could unbalance brackets. It is sound if formatting it gives the same as before.
    try:
        rest = ruff.format(Edited(tree, Change(tuple(narrow))), job)
    except ruff.RuffFailed:
        return formatted
    is_sound = set(Change(tuple(narrow)).then(rest)) == set(formatted)
    return Change(tuple(narrow)) if is_sound else formatted


def _is_plainly_wrong(old: str, new: str) -> bool:
    """Whether every version would make this edit, so that the file cannot have passed.

    Versions differ in parentheses, blank lines, f-strings, docstrings and `...`, but not in plain spacing.
    """
    bare_old, bare_new = (re.sub(r"[\s,]", "", text).replace("'", '"') for text in (old, new))
    return old != new and bare_old == bare_new != "" and not re.search(r'f"|"""|\.\.\.', bare_old)


def _blocks(file: FileChange) -> list[tuple[str, str]]:
    old, new = lines_of(file.before), lines_of(file.after)
    return [("".join(old[a:b]), "".join(new[c:d])) for _, a, b, c, d in LinearMatcher(old, new).get_opcodes()]
