"""Works out from a failure where a tool has to run, on which files, and with which options."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from bot.kernel.repair import Problem
from bot.kernel.signals.failure import Signal
from bot.kernel.tools.calls import PRE_COMMIT, calls, folders_above, options
from bot.kernel.tools.catalogue import Tool

MOST_GUESSES = 3
"""How many folders are tried in turn, when the log could mean any of them."""
_UNREAD = ("log", "make", "actions", "npm")
"""The tools of signals that only say that some command failed."""


@dataclass(frozen=True)
class Job:
    """One run of a tool."""

    tool: Tool
    folder: str
    files: tuple[str, ...]
    """The only files that it may change, from the repository's root. With none, it chooses."""
    signals: tuple[Signal, ...]
    options: tuple[str, ...] = ()

    @property
    def aims(self) -> frozenset[str]:
        return frozenset(signal.fingerprint for signal in self.signals)

    @property
    def arguments(self) -> tuple[str, ...]:
        """The command's `"$@"`. No file name can be read as an option."""
        files = [f"./{posixpath.relpath(f'/{file}', f'/{self.folder}')}" for file in self.files]
        if self.tool.kind == "hooks":
            return ("--files", *files) if files else ("--all-files",)
        return (*self.options, *(files or ["."])) if '"$@"' in self.tool.command else ()


def jobs(tool: Tool, problem: Problem) -> list[Job]:
    """The runs of `tool` that the failure calls for, the likeliest first."""
    if signals := [signal for signal in problem.failure.signals if tool.reported(signal)]:
        # On a whole folder, it would also change files that the check leaves out.
        return [job for job in jobs_on(tool, problem, signals) if job.files or tool.kind == "hooks"]
    if tool.lists_files and (listed := _listed_by(tool, problem)) is not None:
        signals = [signal for signal in problem.failure.signals if signal.tool in _UNREAD]
        return _on_files(tool, problem, signals, listed)
    return []


def jobs_on(tool: Tool, problem: Problem, signals: Sequence[Signal]) -> list[Job]:
    """The runs of `tool` on the places of these signals, whatever reported them."""
    if tool.kind == "lock":
        return [Job(tool, folder, files, tuple(signals)) for folder, files in _locks(tool, problem, signals)]
    named = [path for signal in signals for path, _ in signal.sites]
    if tool.kind == "hooks":
        return [Job(tool, "", _hooked(problem, named), tuple(signals))]
    return _on_files(tool, problem, signals, named)


def _on_files(tool: Tool, problem: Problem, signals: Sequence[Signal], named: Sequence[str]) -> list[Job]:
    """One job for each folder that the tool ran in. A log that names no file means those under review."""
    folders: dict[str, dict[str, None]] = {}
    paths = problem.tree.paths()
    settings = {posixpath.dirname(path) for path in paths if _is_settings(tool, path)}
    for ran_in, path in _located(named, problem) if named else _reviewed(problem):
        if tool.takes(path):
            folder = ran_in or next((above for above in folders_above(path) if above in settings), "")
            folders.setdefault(folder, {})[path] = None
    if not named and not folders:
        folders[""] = {}
    found = [Job(tool, folder, tuple(files), tuple(signals)) for folder, files in folders.items()]
    return [replace(job, options=_options(job, problem)) for job in found]


def _located(named: Iterable[str], problem: Problem) -> Iterator[tuple[str, str]]:
    """The folder that each name was given from, and its path from the root.

    In a monorepo, `src/index.js` may be any package's. Those that the log or the change points at win.
    """
    by_name: dict[str, list[str]] = {}
    for path in problem.tree.paths():
        by_name.setdefault(posixpath.basename(path), []).append(path)
    under_review = set(problem.under_review.paths)
    for name in dict.fromkeys(named):
        alike = by_name.get(posixpath.basename(name), [])
        below = [(path[: -len(name)].rstrip("/"), path) for path in alike if f"/{path}".endswith(f"/{name}")]
        reviewed = [place for place in below if place[1] in under_review]
        yield from _likeliest(reviewed or below, problem)
        if not below and name.startswith("/"):
            yield from [("", path) for path in sorted(alike, key=len) if name.endswith(f"/{path}")][-1:]


def _likeliest(places: Sequence[tuple[str, str]], problem: Problem) -> list[tuple[str, str]]:
    ordered = sorted(places, key=lambda place: (not _mentioned(place[0], problem), len(place[0])))
    return ordered[:MOST_GUESSES]


def _mentioned(folder: str, problem: Problem) -> bool:
    said = "\n".join([problem.check, *(failure.excerpt for failure in problem.failures)])
    return bool(folder) and bool(re.search(rf"(?<![\w.-]){re.escape(folder)}(?![\w.-])", said))


def _reviewed(problem: Problem) -> list[tuple[str, str]]:
    return [("", file.path) for file in problem.under_review.then(problem.kept) if file.after is not None]


def _hooked(problem: Problem, named: Sequence[str]) -> tuple[str, ...]:
    """Many hooks name no file. New settings may fault any file, which is why they give none here."""
    files = [path for _, path in (*_located(named, problem), *_reviewed(problem))]
    return () if PRE_COMMIT in files else tuple(dict.fromkeys(files))


def _locks(tool: Tool, problem: Problem, signals: Sequence[Signal]) -> list[tuple[str, tuple[str, ...]]]:
    """Each lock's folder and files. A lock whose manifest is under review, or in the log, goes first."""
    names = tool.files.split()
    folders = {posixpath.dirname(path) for path in problem.tree.paths() if posixpath.basename(path) in names}
    edited = [path for _, path in _reviewed(problem) if _is_settings(tool, path)]
    edited += [path for _, path in _located((path for s in signals for path, _ in s.sites), problem)]
    suspects = {next((above for above in folders_above(path) if above in folders), None) for path in edited}
    ordered = sorted(folders, key=lambda f: (f not in suspects, not _mentioned(f, problem), len(f), f))
    return [(f, tuple(posixpath.join(f, name) for name in names)) for f in ordered[:MOST_GUESSES]]


def _is_settings(tool: Tool, path: str) -> bool:
    return posixpath.basename(path).startswith(tuple(tool.settings.split()))


def _listed_by(tool: Tool, problem: Problem) -> list[str] | None:
    """The files that a check such as `gofmt -l` printed, or `None` if nothing says that it is this tool's."""
    unread = [f for f in problem.failures if all(signal.tool in _UNREAD for signal in f.signals)]
    said = "\n".join([problem.check, *(failure.excerpt for failure in unread)])
    words = [line.strip().removeprefix("./") for line in said.splitlines()[1:]]
    names = [word for word in words if tool.takes(word) and re.fullmatch(r"[^:]+\.\w+", word)]
    paths = [path for _, path in _located(names, problem)] if names else []
    listed = [name for name in names if any(f"/{path}".endswith(f"/{name}") for path in paths)]
    if not unread or not (listed or re.search(rf"\b({tool.program}|fmt|format|lint)\b", said)):
        return None
    found = calls(tool, problem.tree, paths[0] if paths else "", [said])
    return listed if any({"-l", "--list-different"} & set(call.words) for call in found) else None


def _options(job: Job, problem: Problem) -> tuple[str, ...]:
    """Those of the nearest call that has any, unless the check's own command calls the tool."""
    if not job.tool.options:
        return ()
    near = job.files[0] if job.files else ""
    found = calls(job.tool, problem.tree, near, [problem.check, problem.failure.excerpt])
    taken = (options(job.tool, call, job.folder, problem.tree) for call in found)
    return next(taken if re.search(rf"\b{job.tool.label} ", problem.check) else filter(None, taken), ())
