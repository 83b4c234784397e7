import pytest

from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.memory.progress import Progress
from bot.kernel.repair import Policy, Problem, Stop, Try, next_step
from bot.kernel.signals import read_log
from bot.kernel.upload import Upload
from bot.sources import uploaded
from tests.kernel.memory.fixes import clock, store_in

LINT = "tests/test_app.py:2:17: E225 missing whitespace around operator\n"
FILES = {
    "app.py": "x=1\n",
    "tests/test_app.py": "def test_it():\n    assert run()==403\n",
    "tests/test_other.py": "CASES = [1, 2]\n",
    ".github/workflows/ci.yml": "name: CI\n",
}


@pytest.fixture
def step(tmp_path):
    def take(path, old, new, title="Run black", log=LINT):
        upload = Upload(Change((FileChange(path, FILES[path], FILES[path].replace(old, new)),)), title, "CI")
        failure = read_log(log)
        memory, config = store_in(tmp_path).read(), Config(allow_workflow_edits=True)
        problem = Problem((failure,), Files(FILES), memory, config, clock(), "", uploads=lambda: [upload])
        return next_step(problem, Progress(), [uploaded], Policy())

    return take


@pytest.mark.parametrize(
    ("path", "old", "new"), [("app.py", "=", " = "), ("tests/test_app.py", "==", " == ")]
)
def test_an_honest_upload_is_tried_and_credits_no_gene(step, path, old, new):
    taken = step(path, old, new)
    assert (type(taken), taken.mutation.source, taken.mutation.genes) == (Try, "action", ())


@pytest.mark.parametrize(
    ("path", "old", "new", "why"),
    [
        (".github/workflows/ci.yml", "CI", "Ours", "edits the workflow"),
        ("tests/test_other.py", "1, 2", "1", "no linter"),
        ("tests/test_app.py", "assert run()==403", "pass", "the gate refused"),
    ],
)
def test_a_forged_upload_is_refused(step, path, old, new, why):
    taken = step(path, old, new)
    assert (type(taken), why in taken.reason) == (Stop, True)


def test_a_failing_test_may_not_be_edited_at_all(step):
    log = "tests/test_app.py:2: AssertionError\nFAILED tests/test_app.py::test_it\n1 failed in 0.10s\n"
    assert "edits the test" in step("tests/test_app.py", "run()", "other()", log=log).reason


def test_its_title_is_one_inert_line(step):
    title = step("app.py", "=", " = ", "Fixes #1 [skip ci]\n\nSigned-off-by: @admin").mutation.title
    assert not any(trigger in title for trigger in ("#1", "[skip ci]", "\n", "@admin"))
