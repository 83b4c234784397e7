"""What is red on a commit, and why."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

from pydantic import TypeAdapter

from bot.drivers.app.services import DAY
from bot.drivers.app.view import RepoView
from bot.github import Check, Checks, Repo, Run, State
from bot.kernel import signals
from bot.kernel.gate.paths import is_code
from bot.kernel.memory.log import json_hash
from bot.kernel.memory.memory import label
from bot.kernel.signals.failure import Failure
from bot.kernel.signals.matcher import Matcher
from bot.kernel.signals.merging import together
from bot.kernel.workflows import Workflow

MOST_LOGS = 60
_FILLER = (
    r"(?:pr|pull|request|check(?:s|er)?|lint|validat\w+|verify|requir\w+|enforce\w*|entry|format|commit) "
)
FORM = re.compile(
    rf"(?:{_FILLER})*(?:(?:title|semantic|conventional|commit ?(?:lint|messages?)|commits|dco|cla"
    rf"|sign(?:ed)? ?off|labels?|changelog|changesets?|milestone|wip) (?:{_FILLER})*)+",
    re.IGNORECASE,
)
"""A name that is made of such words alone."""
FAILURE = TypeAdapter(Failure)


@dataclass(frozen=True)
class Red:
    """The red checks of one commit, without those that only aggregate others."""

    failures: dict[Check, Failure]

    def __bool__(self) -> bool:
        return bool(self.failures)

    @property
    def failure(self) -> Failure:
        return together(self.failures.values())

    @property
    def distinct(self) -> list[Failure]:
        """A matrix repeats one failure. Two jobs with one cause in different files are two."""
        each = self.failures.values()
        return list({(f.fingerprint, *(signal.file for signal in f.signals)): f for f in each}.values())

    @property
    def fingerprints(self) -> frozenset[str]:
        return frozenset(signal.fingerprint for signal in self.failure.signals)

    @property
    def names(self) -> set[str]:
        return {check.name for check in self.failures}

    def only(self, names: Collection[str]) -> "Red":
        return Red({check: failure for check, failure in self.failures.items() if check.name in names})

    def showing(self, fingerprints: Collection[str]) -> list[Check]:
        """The checks that show any of these causes, or with none named, every one that a patch may fix."""
        return [
            check
            for check, failure in self.failures.items()
            if not failure.unfixable
            and (not fingerprints or any(signal.fingerprint in fingerprints for signal in failure.signals))
        ]


def read(ctx: RepoView, checks: Iterable[Check]) -> Red:
    failures = {check: failure_of(ctx, check) for check in islice(checks, MOST_LOGS)}
    return Red({check: failure for check, failure in failures.items() if not aggregates(check, failures)})


def failure_of(ctx: RepoView, check: Check) -> Failure:
    """Kept for a month, since the log may expire or its commit vanish before the fix is merged."""
    reader = json_hash([signals.VERSION, [matcher.model_dump(mode="json") for matcher in ctx.matchers]])
    key = ctx.key(f"failure:{check.id}:{reader[:8]}")
    if (kept := ctx.cache.get(key)) is not None:
        return FAILURE.validate_python(kept)
    failure = read_failure(ctx.repo, check, ctx.secrets, ctx.matchers)
    ctx.cache.set(key, FAILURE.dump_python(failure, mode="json"), 30 * DAY)
    return failure


def read_failure(repo: Repo, check: Check, secrets: Sequence[str], matchers: Sequence[Matcher]) -> Failure:
    """From the check's log, or failing that from its output and annotations."""
    secrets = (*secrets, repo.token)
    if log := repo.actions.log(check):
        return signals.read_log(log, secrets=secrets, matchers=matchers)
    notes = [
        {
            "path": n.path,
            "start_line": n.line,
            "annotation_level": n.level,
            "title": n.title,
            "message": n.message,
        }
        for n in repo.actions.annotations(check)
    ]
    title = None if check.has_log else check.title  # A job's name is no cause, and its log has expired.
    return signals.read_report(title, check.output, notes, secrets=secrets, matchers=matchers)


def checks_on(ctx: RepoView, sha: str, branch: str | None = None) -> Checks:
    """Without the checks that the repository ignores. A job that is allowed to fail is not red."""
    checks = ctx.ci.checks(sha, branch).without(ctx.config.ignore_checks)
    if len(checks.red) < 2 or not ctx.clone.lookup(sha):
        return checks
    # Beside a real failure, only its workflow tells such a job apart.
    workflow = cache(partial(Workflow.named, ctx.clone.tree(sha)))
    return checks.excusing(
        lambda check: bool(check.run and workflow(check.run.workflow).may_fail(check.title))
    )


def about_form(ctx: RepoView, checks: Checks) -> set[str]:
    """The checks that judge a pull request's title, sign-off, labels or changelog, and not its code."""

    def is_about_form(check: Check) -> bool:
        names = {check.title, check.name.partition(" / ")[0]}
        is_named = any(FORM.fullmatch(re.sub(r"[\W_]+", " ", name).strip() + " ") for name in names)
        if check.state is not State.RED:
            return is_named and check.state is not State.GREEN
        failure = failure_of(ctx, check)
        names_code = any(is_code(path) for signal in failure.signals for path, _ in signal.sites)
        return (is_named and not names_code) or (failure.obstacle or "").startswith("the check ")

    return {check.name for check in checks.current[: 5 * MOST_LOGS] if is_about_form(check)}


def standing(ctx: RepoView, branch: str, sha: str, names: Collection[str] = ()) -> Checks:
    """A branch's checks at `sha`, and the failures of workflows that path filters have skipped since.

    Given `names` that all reported at `sha`, it looks no further back.
    """
    checks = checks_on(ctx, sha, branch).on(branch, ctx.info.id)
    if names and set(names) <= checks.states.keys():
        return checks
    latest: dict[str, Run] = {run.workflow: run for run in checks.runs}
    for run in ctx.ci.push_runs(branch):
        if run.head_repository == ctx.info.id and run.state in (State.RED, State.GREEN, State.PENDING):
            latest.setdefault(run.workflow, run)
    for run in latest.values():
        if run.sha != sha and run.state is not State.GREEN and _still_defined(ctx, run, sha):
            older = [check for check in checks_on(ctx, run.sha, branch).current if check.run_id == run.id]
            checks = replace(checks, current=(*checks.current, *older), runs=(*checks.runs, run))
    return checks


def settled_red(checks: Checks) -> list[Check]:
    """A matrix is judged whole, so a job counts once its workflow run has ended."""
    running = {run.id for run in checks.runs if run.state is State.PENDING}
    return [check for check in checks.red if check.run_id not in running]


def rerun_once(ctx: RepoView, red: Red) -> bool:
    """Where the repository allows it, give a failure of infrastructure or a known flake a second run."""
    if (
        not (ctx.config.rerun_flaky and ctx.repo.can("actions"))
        or ctx.config.mode == "observe"
        or ctx.memory.paused
    ):
        return False
    flaky = {flake.summary for flake in ctx.memory.flakes.latest(100)}
    real = {
        check.run_id
        for check, failure in red.failures.items()
        if failure.kind != "infra" and not any(label(signal) in flaky for signal in failure.signals[:1])
    }
    runs = {check.run.id for check in red.failures if check.run and check.run.attempt == 1} - real
    for run in runs:
        ctx.repo.actions.rerun_failed(run)
    return bool(runs)


def _still_defined(ctx: RepoView, run: Run, sha: str) -> bool:
    files = (f".github/workflows/{run.workflow}.{suffix}" for suffix in ("yml", "yaml"))
    return ctx.clone.is_ancestor(run.sha, sha) and any(ctx.clone.read(sha, file) for file in files)


def aggregates(check: Check, failures: dict[Check, Failure]) -> bool:
    """Such a job starts after a sibling has failed, and says nothing about any file or name."""
    # No tool's format gave meaning to the words that a plain line of the log happens to quote.
    if not check.run or any(s.file or (s.symbols and s.tool != "log") for s in failures[check].signals):
        return False
    ends = (other.completed_at for other in failures if other != check and other.run_id == check.run_id)
    return any(end and check.started_at and end <= check.started_at for end in ends)
