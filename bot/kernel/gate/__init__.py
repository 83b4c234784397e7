"""The one policy that every mutation passes before it is applied or pushed, whatever its source."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from pathspec import GitIgnoreSpec

from bot.kernel.change import EXECUTABLE, REGULAR, Change, FileChange, Tree, is_safe_path
from bot.kernel.config import Config
from bot.kernel.gate.definitions import edited_checks
from bot.kernel.gate.imports import needed_imports
from bot.kernel.gate.mocks import mocked_failures
from bot.kernel.gate.refusal import Refusal, Rule
from bot.kernel.gate.reported import gone
from bot.kernel.gate.source import Source
from bot.kernel.gate.spelling import MISSPELT, respelt_names
from bot.kernel.gate.suite import is_test
from bot.kernel.gate.suppressions import suppressions
from bot.kernel.gate.tests import weakened_tests
from bot.kernel.gate.undoing import DEAD_CODE, undoing
from bot.kernel.lockfiles import is_lock_file
from bot.kernel.memory.assets import Constraints
from bot.kernel.redact import MARK, holds_secret
from bot.kernel.rewrite import isolate
from bot.kernel.signals.failure import Failure

__all__ = [
    "DEAD_CODE",
    "MISSPELT",
    "Refusal",
    "beyond_limits",
    "changed_expectations",
    "harm",
    "is_test",
    "judge",
    "mocked_failures",
    "needed_imports",
    "respelt_names",
    "undoing",
    "unlearnable",
]

ALWAYS_PROTECTED = ("/.github/evo.y*ml", "/.github/evo/", "/.github/workflows/evo-*.y*ml", "CODEOWNERS")
WORKFLOWS = ("/.github/workflows", "/.github/actions")


def judge(
    change: Change,
    config: Config,
    *,
    workflows: bool,
    secrets: Sequence[str] = (),
    constraints: Constraints | None = None,
    failure: Failure | None = None,
    new_behaviour: bool = False,
) -> Refusal | None:
    """The first rule that the change breaks. `workflows` says whether it may edit them.

    That rule comes last, so a change that is refused only for it is fit to be shown in a comment.
    With `new_behaviour`, it may change what tests expect.
    """
    refusals = chain(
        _unfit(change),
        _touching(change, ALWAYS_PROTECTED, "protected-path", "is always protected"),
        _touching(change, config.protected_paths, "protected-path", "is protected by protected_paths"),
        _too_large(change, config.limits.files, config.limits.lines, "blast-radius", "the limit"),
        beyond_limits(change, constraints or Constraints()),
        _secrets(change, secrets, removed=False),
        _marks(change),
        (each for each in _weakening(change, failure) if not (new_behaviour and each.rule == "expectation")),
        () if workflows else _touching(change, WORKFLOWS, "workflow", _no_workflows(config)),
    )
    return next(refusals, None)


def unlearnable(
    change: Change, secrets: Sequence[str] = (), failure: Failure | None = None
) -> Refusal | None:
    """Why a fix must not become a gene. A store keeps the patch, so a secret that it removes counts too."""
    refusals = chain(
        _unfit(change),
        _touching(change, ALWAYS_PROTECTED, "protected-path", "is always protected"),
        _secrets(change, secrets, removed=True),
        _unproven(change, failure),
    )
    return next(refusals, None)


def harm(change: Change, tree: Tree) -> Refusal | None:
    """How an edit that is not Evo's own breaks the program, or stops a test. `tree` has it applied."""
    refusals = chain(needed_imports(change, tree), _weakening(change, None))
    return next((each for each in refusals if each.rule in ("behaviour", "weakening")), None)


def _unfit(change: Change) -> Iterator[Refusal]:
    for file in change:
        if not is_safe_path(file.path):
            yield Refusal("unsafe-path", f"{file.path[:200]!a} is not a path in the repository", file.path)
        elif kind := _special(file):
            yield Refusal("file-kind", f"{file.path} is {kind}", file.path)


def _special(file: FileChange) -> str | None:
    if file.mode == "120000":
        return "a symbolic link"
    if file.mode not in (None, REGULAR, EXECUTABLE):
        return "a submodule"
    if file.path.lower() == ".gitmodules":
        return "the list of submodules"
    return "a binary file" if any("\0" in text for text in (file.before, file.after) if text) else None


def _touching(change: Change, patterns: Collection[str], rule: Rule, why: str) -> Iterator[Refusal]:
    for file in _matching(change, patterns):
        yield Refusal(rule, f"{file.path} {why}", file.path)


def _matching(change: Change, patterns: Collection[str]) -> list[FileChange]:
    """Compares as macOS and Windows do, where `CodeOwners.` names the same file as `CODEOWNERS`."""
    spec = GitIgnoreSpec.from_lines(pattern.casefold() for pattern in patterns)
    folded = ("/".join(part.rstrip(". ") for part in path.casefold().split("/")) for path in change.paths)
    return [file for file, path in zip(change, folded, strict=True) if spec.match_file(path)]


def changed_expectations(change: Change, failure: Failure | None = None) -> Iterator[Refusal]:
    """Each edit to what a test expects. A pull request that may make them says so first."""
    return (refusal for refusal in _weakening(change, failure) if refusal.rule == "expectation")


def beyond_limits(change: Change, constraints: Constraints) -> Iterator[Refusal]:
    """How a gene's edit breaks that gene's own limits."""
    try:
        yield from _touching(change, constraints.forbidden_paths, "constraint", "is off limits to this gene")
    except ValueError:
        yield Refusal("constraint", "the gene's forbidden paths are not gitignore patterns")
    yield from _too_large(change, constraints.files, constraints.lines, "constraint", "the gene's limit")


def _too_large(
    change: Change, files: int | None, lines: int | None, rule: Rule, limit: str
) -> Iterator[Refusal]:
    if files is not None and len(change.files) > files:
        yield Refusal(rule, f"it touches {len(change.files)} files, and {limit} is {files}")
    written = Change(tuple(f for f in change if not is_lock_file(f.path)))
    if lines is not None and written.lines > lines:
        yield Refusal(rule, f"it changes {written.lines} lines, and {limit} is {lines}")


def _secrets(change: Change, secrets: Sequence[str], *, removed: bool) -> Iterator[Refusal]:
    for file in change:
        if holds_secret("".join([file.path, "\n", *file.added]), secrets):
            yield Refusal("secret", f"it adds a secret to {_named(file, secrets)}")
        elif removed and holds_secret("".join(file.removed), secrets):
            yield Refusal("secret", f"the lines that it removes from {file.path} hold a secret")


def _marks(change: Change) -> Iterator[Refusal]:
    """A gene learned from redacted text must not write the mark in place of a value."""
    for file in change:
        if (file.after or "").count(MARK) > (file.before or "").count(MARK):
            yield Refusal(
                "secret", f"it would write {MARK} in place of a hidden value in {file.path}", file.path
            )


def _named(file: FileChange, secrets: Sequence[str]) -> str:
    return "a file's name" if holds_secret(file.path, secrets) else file.path


def _weakening(change: Change, failure: Failure | None) -> Iterator[Refusal]:
    versions = [(Source(file.path, file.before), Source(file.path, file.after)) for file in change]
    names = gone(failure)
    yield from weakened_tests(versions, names)
    yield from suppressions(versions)
    yield from edited_checks(versions, names)


def _unproven(change: Change, failure: Failure | None) -> Iterator[Refusal]:
    """A person's commit may also update tests and settings, so long as those edits are not the fix."""
    doubtful = False
    for refusal in _weakening(change, failure):
        if refusal.rule == "weakening" or failure is None:
            yield refusal
        doubtful = True
    if doubtful and failure:
        fix = isolate(change, failure).change
        yield from _weakening(fix or change, failure)


def _no_workflows(config: Config) -> str:
    if config.allow_workflow_edits:
        return "is part of a workflow, and the App lacks the workflows permission"
    return "is part of a workflow, and allow_workflow_edits is off"
