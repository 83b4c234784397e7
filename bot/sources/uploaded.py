"""The fix that Evo's step in a failed job uploaded. Nothing that it says of itself is believed."""

from collections.abc import Iterator

from bot.kernel import gate, inert
from bot.kernel.gate.suite import is_test
from bot.kernel.repair import Mutation, Offer, Problem, Skipped
from bot.kernel.upload import Upload

NAME = "action"


def offers(problem: Problem) -> Iterator[Offer]:
    for upload in () if problem.only else problem.uploads():
        if isinstance(upload, str):
            yield Skipped(upload)
        elif objection := _objection(upload, problem):
            yield Skipped(f"the fix that {upload.check} uploaded is refused: {objection}")
        else:
            title = inert.title(upload.title, 72) or "Apply the fix that the failed job found"
            explanation = f"Evo's step in {upload.check} uploaded it, after running the project's own tools."
            yield Mutation(upload.change, NAME, title, explanation)


def _objection(upload: Upload, problem: Problem) -> str | None:
    """Stricter than the gate, which comes next: an upload may never edit CI, and a test only for a linter."""
    linted = (signal for failure in problem.failures if not failure.tests_run for signal in failure.signals)
    named = {f"/{file}" for signal in linted for file, _ in signal.sites}
    for path in upload.change.paths:
        if f"/{path.lower()}/".startswith(tuple(f"{folder}/" for folder in gate.WORKFLOWS)):
            return f"it edits the workflow {path}"
        if is_test(path) and not f"/{path}".endswith(tuple(named)):
            return f"it edits the test {path}, which no linter or compiler named"
    return None
