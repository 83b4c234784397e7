"""What the model is told of the problem: its errors, the change under review, and the versions in use."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from bot.agent import Attempt, Task
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.gate.paths import is_code
from bot.kernel.lockfiles import is_lock_file
from bot.kernel.memory.evidence import redacted
from bot.kernel.memory.memory import label
from bot.kernel.repair import Problem
from bot.kernel.rewrite.places import PROSE
from bot.kernel.signals.failure import Failure, Signal
from bot.kernel.since_green import GreenRun, compare

MOST_EXCERPTS, MOST_ERRORS, MOST_PLACES, MOST_NAMES, MOST_VERSIONS = 5, 20, 10, 12, 40
DIFF_CHARACTERS = 12_000
_INSTRUCTIONS = re.compile(r"(?:^|/)(?:AGENTS\.md$|\.agents/)")
"""Only the default branch may put these into a prompt."""
_VARYING = re.compile(r"(?:line |:)\d+|\d+\.\d+s\b")
"""Line numbers and timings, which differ between two runs of one failure."""


def brief(task: Task, problem: Problem, failures: Mapping[str, Failure]) -> Task:
    """`failures` are by the name of their check, which may be empty."""
    errors = errors_of(failures)
    return replace(
        task,
        failures=errors,
        under_review=shown_diff(problem.under_review, problem.failure, task.secrets, DIFF_CHARACTERS),
        versions=_versions(problem),
        since_green=str(problem.since_green or ""),
        attempts=list(_without_repeats(task.attempts, errors)),
    )


def errors_of(failures: Mapping[str, Failure]) -> list[str]:
    """Each error once, however many jobs report it: excerpts first, then the errors that those leave out."""
    fixable = {name: each for name, each in failures.items() if not each.unfixable} or failures
    signals: dict[str, list[Signal]] = {}
    excerpts: dict[str, list[str]] = {}
    excerpt_of: dict[str, str] = {}
    for name, failure in fixable.items():
        cause = failure.signals[0].fingerprint if failure.signals else failure.fingerprint or failure.excerpt
        excerpt = excerpt_of.get(cause, failure.excerpt)
        excerpts.setdefault(excerpt, []).append(name)
        excerpt_of.setdefault(cause, excerpt)
        for signal in failure.signals:
            signals.setdefault(signal.fingerprint, []).append(signal)
            if _quotes(excerpt, signal):
                excerpt_of.setdefault(signal.fingerprint, excerpt)
    shown = [
        f"Failing: {_listed(names, MOST_NAMES)}\n{excerpt}" if any(names) else excerpt
        for excerpt, names in list(excerpts.items())[:MOST_EXCERPTS]
    ]
    rest = list(filter(None, (_left_out(same, "\n".join(shown)) for same in signals.values())))
    return [*shown, _listed(rest, MOST_ERRORS, "\n")] if rest else shown


def shown_diff(change: Change, failure: Failure, secrets: Sequence[str], limit: int) -> str:
    """A diff of about `limit` characters at most, with the files nearest to the failure first.

    Whole files are redacted before they are compared, since a hunk may hold only the middle of a secret.
    """
    named = [path for signal in failure.signals for path, _ in signal.sites]

    def distance(file: FileChange) -> tuple[bool, bool, bool]:
        is_named = any(f"/{path}".endswith(f"/{file.path}") for path in named)
        return not is_named, bool(PROSE.search(file.path)), is_code(file.path)

    text, left_out = "", []
    for file in sorted(change, key=distance):
        room = min(limit - len(text), limit // 2 if len(change.paths) > 1 else limit)
        if file.after is None:
            left_out.append(f"{file.path} (deleted)")
        elif is_lock_file(file.path) or _INSTRUCTIONS.search(file.path) or room < 200:
            left_out.append(file.path)
        else:
            diff = redacted(file, secrets).diff
            text += diff if len(diff) <= room else diff[:room].rpartition("\n")[0] + "\n[Cut short.]\n"
    return text + (f"Also changed: {_listed(left_out, MOST_NAMES)}" if left_out else "")


def _quotes(text: str, signal: Signal) -> bool:
    return " ".join(signal.message.partition("\n")[0].split())[:80] in " ".join(text.split())


def _left_out(same: Sequence[Signal], shown: str) -> str:
    """What the excerpts do not say of one error: the whole of it, or further places."""
    sites = dict.fromkeys(site for signal in same for site in signal.sites)
    places = [
        f"{path}:{line}" if line else path
        for path, line in sites
        if not re.search(rf"{re.escape(path)}\D{{0,9}}{line or ''}\b", shown)
    ]
    where = _listed(places, MOST_PLACES)
    if not _quotes(shown, same[0]):
        return f"{label(same[0])} (at {where})" if places else label(same[0])
    about = ", ".join(filter(None, (same[0].code, *same[0].symbols[:3]))) or same[0].tool
    return f"The error above ({about}) is also at {where}" if places else ""


def _without_repeats(attempts: Sequence[Attempt], errors: Sequence[str]) -> Iterator[Attempt]:
    said = _VARYING.sub("", "\n".join(errors))
    for attempt in attempts:
        failure = _VARYING.sub("", attempt.failure)
        if failure and all(line in said for line in failure.splitlines()):
            yield replace(attempt, failure="The same as above.")
        else:
            yield attempt


def _versions(problem: Problem) -> str:
    """Where the checks ran, what the change does to lock files, and what was installed."""
    failure, locks = problem.failure, [file for file in problem.under_review if is_lock_file(file.path)]
    before = GreenRun("", Files({file.path: file.before or "" for file in locks}), ())
    after = Files({file.path: file.after or "" for file in locks})
    moved = compare(replace(failure, versions=()), after, before, [file.path for file in locks]).differences
    installed = dict.fromkeys(each for f in problem.failures for each in f.versions if each.part != "image")
    log = failure.evidence.lower()
    named_first = sorted(installed, key=lambda each: each.name.lower() not in log)
    lines = {
        "Ran on": _listed({str(each.environment): None for each in problem.failures}, MOST_NAMES, "; "),
        "In the lock files": _listed([str(each) for each in moved], MOST_VERSIONS, "; "),
        "Installed": _listed([f"{each.name} {each.version}" for each in named_first], MOST_VERSIONS),
    }
    return "\n".join(f"{heading}: {text}" for heading, text in lines.items() if text)


def _listed(items: Collection[str], most: int, separator: str = ", ") -> str:
    texts = list(filter(None, items))
    return separator.join([*texts[:most], *([f"and {len(texts) - most} more"] if texts[most:] else [])])
