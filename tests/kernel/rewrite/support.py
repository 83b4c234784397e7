"""Teaches a fix and replays it, from logs as tools print them."""

from textwrap import dedent

from bot.kernel.change import Change, FileChange, Files
from bot.kernel.rewrite import Example, Lesson, learn, propose
from bot.kernel.signals import read_log


def text(lines):
    return dedent(lines).removeprefix("\n").rstrip(" ")


def sides(marked):
    """Before and after, from text whose removed lines start with `-|` and whose added ones with `+|`."""
    lines = text(marked).splitlines(keepends=True)
    return tuple(
        "".join(line.removeprefix(ours) for line in lines if not line.startswith(theirs))
        for ours, theirs in (("-|", "+|"), ("+|", "-|"))
    )


def trees(files):
    pairs = {path: sides(marked) for path, marked in files.items()}
    return {path: pair[0] for path, pair in pairs.items()}, {path: pair[1] for path, pair in pairs.items()}


def change(before, after):
    paths = sorted({*before, *after})
    files = (FileChange(path, before.get(path), after.get(path)) for path in paths)
    return Change(tuple(file for file in files if file.before != file.after))


def fix(log, files):
    return Example(change(*trees(files)), read_log(log))


def raised(message, path="app.py", line=1):
    return f"{path}:{line}: in test_it\nE   {message}\n"


def proposals(examples, log, files):
    lesson = Lesson.from_json(learn(examples).to_json())
    return propose(lesson, examples, read_log(log), Files(files))


def applied(files, candidate):
    result = files | {file.path: file.after for file in candidate.change}
    return {path: content for path, content in result.items() if content is not None}


def assert_replays(examples, log, files):
    """The best candidate makes just the marked changes, and a second replay makes none."""
    before, after = trees(files)
    found = proposals(examples, log, before)
    assert found.candidates, found.reason
    result = applied(before, found.candidates[0])
    assert result == after, result
    assert proposals(examples, log, after).candidates == ()


def reason(examples, log, files):
    found = proposals(examples, log, trees(files)[0])
    assert found.candidates == ()
    return found.reason
