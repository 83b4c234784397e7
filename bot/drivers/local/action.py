"""The step in a failed GitHub Actions job. It finds a fix, and leaves the files as it found them."""

import os
import secrets
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bot.drivers.local.repair import Repair
from bot.drivers.local.replay import Replayed
from bot.drivers.local.workspace import LocalWorkspace
from bot.kernel import upload
from bot.kernel.change import Change, encode
from bot.kernel.errors import EvoError
from bot.kernel.memory.progress import Progress
from bot.kernel.repair import Mutation, Skipped, screen
from bot.kernel.text import Templates
from bot.kernel.titles import joined

LONGEST_SHOWN = 200_000
"""In characters of the diff. GitHub drops a step's summary of over 1 MiB."""

_TEMPLATES = Templates("bot.drivers.local")


@dataclass(frozen=True)
class Job:
    """The runner's files and names for the present step."""

    summary: Path
    outputs: Path
    temp: Path
    repository: str
    run: str

    @classmethod
    def take(cls) -> "Job":
        """Read them from the environment. Further runs of the check must not write to the runner's files."""
        given = dict(os.environ)
        if not given.get("GITHUB_STEP_SUMMARY"):
            raise EvoError("this command is for a GitHub Actions job: elsewhere, use evo replay --check CMD")
        for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH"):
            os.environ[name] = os.devnull
        summary, outputs = Path(given["GITHUB_STEP_SUMMARY"]), Path(given["GITHUB_OUTPUT"])
        temp = Path(given["RUNNER_TEMP"])
        return cls(summary, outputs, temp, given["GITHUB_REPOSITORY"], given["GITHUB_RUN_ID"])


def find_fix(check: str, say: Callable[[str], None]) -> Replayed:
    """Go through the rounds with `check`, which runs as a `run` step would. Nothing is recorded."""

    def workspace() -> LocalWorkspace:
        return LocalWorkspace(None, f"bash -ec {shlex.quote(check)}", say, with_model=False)

    first = workspace()
    with first.lock():
        edited = first.local.uncommitted()
        # Either the failed check made these edits, as pre-commit does, or the job's set-up did.
        with _restoring(first, edited):
            first.local.tree.apply(edited.reversed())
            first.first_failure()
            if first.edited_by_check or not edited:
                return _repaired(first)
    second = workspace()
    with second.lock(), _restoring(second, edited):
        return _repaired(second)


def publish(job: Job, check: str, found: Replayed) -> None:
    """Write the job summary and, if there is a fix, the files to upload and the step's outputs."""
    name, diff = f"{upload.PREFIX}{secrets.token_hex(4)}", found.change.diff
    if found.change:
        (folder := job.temp / name).mkdir()
        (folder / upload.PATCH).write_bytes(encode(diff))
        (folder / upload.TITLE).write_bytes(encode(_title(found.mutations)))
        _append(job.outputs, f"artifact={name}\nfolder={folder}\npatch={folder / upload.PATCH}\n")
    download = f"gh run download {job.run} --repo {job.repository} --name {name}"
    command = f'd=$(mktemp -d) && {download} --dir "$d" && git -C "$(git rev-parse --show-toplevel)" apply'
    shown = diff if len(diff) <= LONGEST_SHOWN else ""
    values = {"found": found, "check": check, "diff": shown, "command": f'{command} "$d/{upload.PATCH}"'}
    _append(job.summary, _TEMPLATES.render("summary.md", **values))


def _repaired(workspace: LocalWorkspace) -> Replayed:
    local, failure = workspace.local, workspace.first_failure()
    case = local.case(failure)
    problem = local.problem(failure, case, workspace.check)
    repair = Repair(workspace, problem, case)
    repair.start()
    if workspace.harm:
        return Replayed([workspace.harm])
    if not repair.passed:
        reasons = repair.reasons if failure else ["the check passes when it is run again"]
        return Replayed(list(dict.fromkeys(reasons)))
    if workspace.edited_by_check:  # No round has put these through the gate.
        before = replace(problem, under_review=Change())
        screened = screen(before, Progress(), repair.mutations[0], workspace.policy)
        if isinstance(screened, Skipped):
            return Replayed([screened.reason])
    return Replayed([], repair.mutations, repair.whole, verified=True)


@contextmanager
def _restoring(workspace: LocalWorkspace, edited: Change) -> Iterator[None]:
    """Leave the tracked files as the job's later steps expect them. No person works in a job's checkout."""
    try:
        yield
    finally:
        workspace.trial.take_back()
        workspace.local.tree.apply(workspace.local.uncommitted().reversed().then(edited))


def _title(mutations: list[Mutation]) -> str:
    first, *others = dict.fromkeys(mutation.title for mutation in mutations)
    return joined(first, others)


def _append(file: Path, text: str) -> None:
    with file.open("a", encoding="utf-8", errors="replace") as stream:
        stream.write(text)
