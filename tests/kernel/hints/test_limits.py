"""What no installed tool can show: other tools' wordings, and the edits that must not be made."""

import pytest

from bot.kernel.change import Files
from bot.kernel.hints import HINTS, follow
from bot.kernel.signals import read_log
from tests.kernel.signals.samples import traceback

UNUSED = "{}:{}:1: F401 '{}' imported but unused"
NOTICE = "/*\n * Copyright Shop\n */\n\n"


def raised(error):
    return traceback(error, "a.py").replace("line 7", "line 2")


def followed(log, files):
    return follow(HINTS, read_log(log).reports, Files(files))


@pytest.mark.parametrize(
    ("log", "before", "after"),
    [
        (
            raised(
                "AttributeError: module 'numpy' has no attribute 'float'.\n`np.float` was a deprecated alias "
                "for the builtin `float`. To avoid this error in existing code, use `float` by itself."
            ),
            "import numpy as np\nnp.zeros(1, np.float)\n",
            "import numpy as np\nnp.zeros(1, float)\n",
        ),
        (
            raised("AttributeError: `np.Inf` was removed in the NumPy 2.0 release. Use `np.inf` instead."),
            "import numpy\nprint(numpy.Inf)\n",
            "import numpy\nprint(numpy.inf)\n",
        ),
        (
            raised("DeprecationWarning: shop.text.force() is deprecated in favor of shop.text.coerce()."),
            "from shop.text import force\nforce(1)\n",
            "from shop.text import coerce\ncoerce(1)\n",
        ),
        (
            raised("DeprecationWarning: isSet() is deprecated, use is_set() instead"),
            "done = make()\ndone.isSet()\n",
            "done = make()\ndone.is_set()\n",
        ),
        (
            "a.py:1:1: UP035 `typing.List` is deprecated, use `list` instead",
            "from typing import List\n\na: List[int]\n",
            "a: list[int]\n",
        ),
    ],
)
def test_a_deprecated_name_is_replaced_as_the_message_says(log, before, after):
    assert [file.after.lstrip() for file in followed(log, {"a.py": before}).change] == [after]


@pytest.mark.parametrize(
    "advice",
    [
        "use now(UTC) instead",
        "use `wait` or `poll` instead",
        "use with care",
        "use `wait` instead for threads",
    ],
)
def test_advice_that_needs_thought_is_not_followed(advice):
    log = raised(f"DeprecationWarning: utcnow() is deprecated, {advice}")
    assert not followed(log, {"a.py": "a = make()\na.utcnow()\n"}).change


@pytest.mark.parametrize(
    ("log", "files", "doubt"),
    [
        (UNUSED.format("s/__init__.py", 1, "b.C"), {"s/__init__.py": "from b import C\n"}, "for others"),
        (
            "a.jsx\n  1:8  error  'Box' is defined but never used  no-unused-vars\n",
            {"a.jsx": "import Box from 'box'\nexport default <Box />\n"},
            "uses that name",
        ),
        *(
            (
                raised(f"NameError: name '{wrong}' is not defined. Did you mean: '{right}'?"),
                {"a.py": f"{right} = 1\nprint({wrong})\n"},
                "slip",
            )
            for wrong, right in [
                ("min_y", "min_x"),
                ("y_max", "x_max"),
                ("posY", "posX"),
                ("set_id", "get_id"),
                ("header", "reader"),
            ]
        ),
        (UNUSED.format("a.py", 2, "lxml"), {"a.py": "try:\n    import lxml\nexcept: ...\n"}, "is installed"),
        (
            UNUSED.format("a.py", 1, "os.sep"),
            {"a.py": "from os import sep\n", "b.py": "from a import sep"},
            "takes",
        ),
        (
            UNUSED.format("a.py", 1, "b"),
            {"a.py": "import b\n", "b.py": "@app.route\ndef f(): ..."},
            "effects",
        ),
        ("a.py:1:9: W291 trailing whitespace", {"a.py": 'a = """b \nc"""\n'}, "has a meaning"),
        ("a.yml:3: trailing whitespace.", {"a.yml": "a: |\n  b\n    c \n"}, "has a meaning"),
        ("a.patch:2: trailing whitespace.", {"a.patch": "@@ -1 +1 @@\n \n"}, "is data"),
        ("tests/out.txt:1: trailing whitespace.", {"tests/out.txt": "a \n"}, "is data"),
        ("a.md:1: trailing whitespace.", {"a.md": "one  \ntwo\n"}, "has a meaning"),
        (
            raised("NameError: name 'long' is not defined. Did you mean: 'log'?"),
            {"a.py": "log = 1\nlong(2)\n"},
            "typo",
        ),
        (
            raised("NameError: name 'item' is not defined. Did you mean: 'items'?"),
            {"a.py": "items = 1\nprint(item)\n"},
            "slip",
        ),
        (
            raised("AttributeError: module 'text' has no attribute 'ugettext'. Did you mean: 'gettext'?"),
            {"a.py": "import text\ntext.ugettext(1)\n", "b.py": "def gettext(): ..."},
            "does not bear that out",
        ),
    ],
)
def test_an_edit_that_could_do_harm_is_declined_with_the_reason(log, files, doubt):
    result = followed(log, files)
    assert not result.change
    assert doubt in result.doubts[0]


@pytest.mark.parametrize("wrong", ["totsl", "totel", "toatl", "totl", "totall", "Total"])
def test_a_slip_of_the_hand_is_corrected(wrong):
    log = raised(f"NameError: name '{wrong}' is not defined. Did you mean: 'total'?")
    (file,) = followed(log, {"a.py": f"total = 1\nprint({wrong})\n"}).change
    assert file.after == "total = 1\nprint(total)\n"


def test_a_comparison_inside_a_call_may_be_a_query():
    log = "a.py:1:18: E711 comparison to None should be 'if cond is None:'"
    assert not followed(log, {"a.py": "if q.filter(A.id == None): ...\n"}).change


def test_a_test_that_checks_a_data_file_leads_to_that_file():
    log = "FAIL: test_indent('./a.json') (t.T)\n" + raised("AssertionError: Indent must be tabs in line 3")
    (file,) = followed(log, {"a.py": "\n\n\n", "a.json": '{\n\t"a": [\n    1\n  ]\n}\n'}).change
    assert file.after == '{\n\t"a": [\n\t\t1\n\t]\n}\n'


def test_a_missing_licence_header_is_copied_from_the_neighbours():
    log = (
        "[WARNING] Missing header in: src/A.java\n[ERROR] Failed to execute goal a:b:3:check on project "
        "shop: Some files do not have the expected license header"
    )
    files = {"src/A.java": "class A {}\n"}
    assert not followed(log, files).change
    (file,) = followed(log, {**files, "src/B.java": NOTICE + "class B {}\n"}).change
    assert file.after == NOTICE + "class A {}\n"


def test_checkstyle_names_an_unused_import():
    log = "[ERROR] A.java:1:8: Unused import - java.util.List. [UnusedImports]"
    (file,) = followed(log, {"A.java": "import java.util.List;\nclass A {}\n"}).change
    assert file.after == "class A {}\n"
