import pytest

from bot.features.history import fix
from bot.git import Repository
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.learning import NotLearned
from bot.kernel.signals import read_log
from tests.git.sandbox import Sandbox

FAILURE = read_log("app.py:1:1: F821 Undefined name `os`\n")
BEFORE = "one\ntwo\nbad\nthree\nfour\nfive\nsix\n"
REPLACED, REMOVED = BEFORE.replace("bad", "good"), BEFORE.replace("bad\n", "")


@pytest.mark.parametrize(
    ("after", "merged", "survives"),
    [
        (REPLACED, REPLACED, True),
        (REPLACED, "zero\n" + REPLACED.replace("three", "3"), True),
        (REPLACED, REPLACED + "bad\n", True),
        (REPLACED, BEFORE, False),
        (REPLACED, BEFORE.replace("bad", "better"), False),
        (REPLACED, None, False),
        (REMOVED, REMOVED + "seven\n", True),
        (REMOVED, BEFORE + "seven\n", False),
        (None, None, True),
        (None, BEFORE, False),
    ],
)
def test_survival_is_judged_by_content(after, merged, survives):
    tree = Files({} if merged is None else {"file": merged})
    assert fix.survives(Change((FileChange("file", BEFORE, after),)), tree) is survives


def test_work_beside_the_fix_may_change_before_the_merge():
    answer = FileChange("app.py", "os.sep\n", "import os\nos.sep\n")
    change = Change((answer, FileChange("notes.md", None, "Draft\n")))
    assert list(fix.surviving(change, FAILURE, Files({"app.py": answer.after, "notes.md": "Final\n"}))) == [
        answer
    ]


@pytest.mark.parametrize("contested", ["NEWS", "app.py"])
def test_a_conflict_with_the_base_is_left_out_and_spoils_a_fix_in_the_same_file(tmp_path, contested):
    person = Sandbox(tmp_path)
    person.commit({"NEWS": "", "app.py": "", "other": ""})
    person.git("switch", "-c", "feature")
    red = person.commit({"NEWS": "Mine\n", "app.py": "os.sep\n"})
    person.git("switch", "main")
    base = person.commit({contested: "Theirs\n", "other": "Moved on\n"})
    green = person.commit({"NEWS": "Theirs\nMine\n", "app.py": "import os\nos.sep\n"})

    with Repository.find(tmp_path) as repository:
        if contested == "NEWS":
            assert fix.step(repository, red, green, base, FAILURE).paths == ["app.py"]
        else:
            with pytest.raises(NotLearned, match=r"conflict with the base in app\.py"):
                fix.step(repository, red, green, base, FAILURE)
