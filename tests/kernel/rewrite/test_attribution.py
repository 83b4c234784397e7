from dataclasses import replace

import pytest

from bot.kernel.rewrite import Example, answered, attribute
from bot.kernel.signals import read_log
from tests.kernel.rewrite.support import applied, change, fix, proposals, raised, reason, sides, trees

MISSING = raised("AttributeError: module 'depot' has no attribute 'Crate'", line=3)


def kept(example):
    return [line.strip() for file in attribute(example.change, example.failure) for line in file.added]


def causes(example):
    return [signal.message for signal in answered(example.change, example.failure)]


def test_unrelated_edits_changelogs_and_releases_stay_behind():
    files = {
        "app.py": "-|import depot\n-|TRIES = 3\n-|depot.Crate()\n+|import depot.boxes\n+|TRIES = 8\n"
        "+|depot.boxes.Crate()\n",
        "CHANGES.md": "+|Moved Crate.\n",
        "pyproject.toml": '-|version = "1.0"\n+|version = "1.1"\n',
    }
    assert kept(fix(MISSING, files)) == ["import depot.boxes", "depot.boxes.Crate()"]


def test_a_definition_that_the_fix_calls_comes_along():
    files = {
        "app.py": "import depot\n+|from boxes import crate\n\n-|depot.Crate()\n+|crate()\n",
        "boxes.py": "x = 1\n+|def crate(): ...\n",
    }
    assert kept(fix(MISSING, files)) == ["from boxes import crate", "crate()", "def crate(): ..."]


def test_with_no_tie_everything_but_the_housekeeping_is_the_fix():
    files = {
        "lib.py": "-|a = 1\n+|a = 2\n",
        "NEWS.rst": "+|Fixed.\n",
        "v.py": "-|__version__ = '1'\n+|__version__ = '2'\n",
    }
    example = fix(raised("AssertionError: 5 != 6"), files)
    assert causes(example) == []
    assert kept(example) == ["a = 2"]


def test_a_patch_answers_only_the_causes_that_it_fixes():
    log = "".join(
        raised(f"AttributeError: module 'grid' has no attribute '{name}'", line=line)
        for name, line in (("float", 2), ("int", 3))
    )
    example = fix(log, {"app.py": "import grid\n-|grid.float\n+|float\ngrid.int\n"})
    assert causes(example) == ["module 'grid' has no attribute 'float'"]


def test_a_patch_to_what_a_test_tests_answers_it():
    patch = "def add(a, b):\n-|    return a - b\n+|    return a + b\n"
    assert causes(fix(raised("assert -1 == 3", "tests/test_calc.py"), {"calc.py": patch}))
    assert not causes(fix(raised("assert -1 == 3", "tests/test_other.py"), {"calc.py": patch}))


def offered(teacher, log, files):
    """The tree after each candidate, so that no fallback carries more than the first."""
    return [applied(files, each) for each in proposals([teacher], log, files).candidates]


def marked(text, feature):
    """`!|` starts a line of feature work, which is added only if `feature` is set."""
    lines = text.splitlines(keepends=True)
    return "".join(line.replace("!|", "+|") for line in lines if feature or not line.startswith("!|"))


WRONG_TOTAL = "test_shop.py:4: in test_it\n    assert shop.total([1]) == 1\nE   assert 2 == 1\n"
TOTAL = "def total(xs):\n-|    return sum(xs) + 1\n+|    return sum(xs)\n"


@pytest.mark.parametrize(
    ("log", "path", "text"),
    [
        (WRONG_TOTAL, "shop.py", "ADMINS = [\n!|    'guest',\n]\n" + TOTAL),
        (WRONG_TOTAL, "shop.py", TOTAL + "!|\n!|@route\n!|def refund(xs):\n!|    return -total(xs)\n"),
        (WRONG_TOTAL, "shop.py", TOTAL + "!|DEBUG = True\n"),
        (WRONG_TOTAL, "shop.py", "def other(xs):\n!|    xs = xs[1:]\n    return xs\n" + TOTAL),
        (
            raised("NameError: name 'os' is not defined", line=3),
            "app.py",
            "+|import os\n!|import ftplib\nimport sys\n\nprint(os.sep)\n!|def wipe():\n!|    os.rmdir(d)\n",
        ),
        (
            "[ERROR] Cart.java:[3,16] ';' expected\n",
            "Cart.java",
            "!|import shop.Rate;\nclass Cart {\n  void fill() {\n-|    add(label)\n+|    add(label);\n  }\n"
            "!|  void empty() {\n!|    clear();\n!|  }\n}\n",
        ),
        (
            "app.py:2:1: E302 expected 2 blank lines, found 0\n",
            "app.py",
            "x = 1\n+|\n+|\ndef f():\n    a = 1\n!|    audit(a)\n    return a\n",
        ),
    ],
    ids=[
        "a setting",
        "a function",
        "the next line",
        "another function",
        "an import",
        "a semicolon",
        "spacing",
    ],
)
def test_the_same_tree_and_log_get_the_fix_and_none_of_the_feature_work(log, path, text):
    before, after = sides(marked(text, feature=True))
    teacher = Example(change({path: before}, {path: after, "feature.py": "X = 1\n"}), read_log(log))
    assert offered(teacher, log, {path: before}) == [{path: sides(marked(text, feature=False))[1]}]


def test_an_import_that_the_fix_needs_comes_along_from_a_list_of_several_lines():
    files = {"app.py": "from compat import (\n    a,\n+|    Crate,\n)\n-|depot.Crate()\n+|Crate()\n"}
    assert kept(fix(MISSING, files)) == ["Crate,", "Crate()"]


def test_two_edits_with_no_tie_are_not_replayed():
    log, files = raised("assert 5 == 6", "test_it.py"), {"a.py": "-|a = 1\n+|a = 2\n", "b.py": "x\n+|y = 2\n"}
    assert "only advice" in reason([fix(log, files)], log, files)


def crashed(test, line=9):
    return (
        f"it(org.shop.{test})  Time elapsed: 0.1 sec  <<< ERROR!\njava.lang.NullPointerException\n"
        f"\tat org.shop.{test}.it({test}.java:{line})\n"
    )


@pytest.mark.parametrize(
    "after",
    [{"rules/R12.json": "{}\n"}, {"Extra.java": "class Extra {}\n"}, {"pom.xml": "<a>\n<b>2</b>\n</a>\n"}],
)
def test_a_generic_error_in_another_test_is_another_failure(after):
    before = {"pom.xml": "<a>\n<b>1</b>\n</a>\n"}
    teacher = Example(change(before, before | after), read_log(crashed("RuleTest")), minimal=True)
    assert offered(teacher, crashed("RuleTest"), before) == [before | after]
    assert offered(teacher, crashed("PoolTest"), before) == []


def test_a_generic_error_teaches_no_rule_for_the_line_that_it_names():
    line = "class CartTest {{\n  void it() {{\n-|    {0}.close();\n+|    {0}.shutdown();\n  }}\n}}\n"
    teacher = fix(crashed("CartTest", 3), {"CartTest.java": line.format("cart")})
    assert offered(teacher, crashed("PoolTest", 3), trees({"PoolTest.java": line.format("pool")})[0]) == []


def test_one_projects_module_is_not_copied_into_another_that_lacks_one_of_that_name():
    missing, before = "ModuleNotFoundError: No module named 'tax'", {"app.py": "import tax\n"}
    teacher = Example(change(before, before | {"tax.py": "RATE = 7\n"}), read_log(raised(missing)))
    assert offered(teacher, raised(missing), before) == [before | {"tax.py": "RATE = 7\n"}]
    assert offered(teacher, raised(missing, "bill.py"), {"bill.py": "import tax\n"}) == []


def test_the_first_part_of_a_dotted_name_ties_nothing():
    log = (
        "[ERROR] Failed to execute goal com.acme:lint-plugin:3.0:check on project shop: Some files are bad\n"
    )
    files = {"A.java": "-|import com.other.Old;\n+|import com.other.New;\n", "B.java": "b();\n+|c();\n"}
    assert causes(fix(log, files)) == []


def test_every_line_of_the_statement_that_failed_is_tied():
    call = "-|send(a,\n+|send(a or 0,\n     b,\n-|     c)\n+|     c or 0)\n-|TRIES = 1\n+|TRIES = 2\n"
    assert kept(fix(raised("assert 5 == 6"), {"app.py": call})) == ["send(a or 0,", "c or 0)"]


def test_a_new_test_and_a_comment_do_not_hide_the_one_edit():
    log, before = raised("assert 5 == 6", "check.py"), {"a.py": "a = 1\n", "b.py": "b = 1\n"}
    after = {"a.py": "a = 2\n", "b.py": "# See a.\nb = 1\n", "test_a.py": "def test_a(): ...\n"}
    assert offered(Example(change(before, after), read_log(log)), log, before) == [
        before | {"a.py": "a = 2\n"}
    ]


def test_all_of_a_fix_that_evo_made_is_tried_after_its_tied_hunks():
    files = {"shop.py": TOTAL, "rates.py": "-|TAX = 1\n+|TAX = 0\n"}
    (before, after), teacher = trees(files), replace(fix(WRONG_TOTAL, files), by_evo=True)
    assert offered(teacher, WRONG_TOTAL, before) == [after | {"rates.py": "TAX = 1\n"}, after]


def test_new_files_for_a_generic_error_are_advice():
    teacher = Example(change({}, {"rules/R12.json": "{}\n"}), read_log(crashed("RuleTest")))
    assert "only advice" in reason([teacher], crashed("RuleTest"), {"Rule.java": "class Rule {}\n"})


def test_on_a_teachers_own_file_other_teachers_do_not_outvote_it():
    files = [
        {"app.py": f"import depot\nn = {n}\n-|depot.Crate()\n+|depot.{new}()\n"}
        for n, new in enumerate("AAB")
    ]
    before, after = trees(files[2])
    found = proposals([fix(MISSING, each) for each in files], MISSING, before)
    assert applied(before, found.candidates[0]) == after


def test_a_local_variable_of_new_code_is_not_what_the_fix_uses():
    report = "def report():\n    rows = []\n    return rows\n"
    before = {"app.py": "import depot\n\ndepot.Crate()\n", "views.py": "x = 1\n"}
    after = {"app.py": "import depot\n\ndepot.Box(rows)\n", "views.py": f"x = 1\n{report}", "new.py": report}
    assert kept(Example(change(before, after), read_log(MISSING))) == ["depot.Box(rows)"]


def test_a_new_file_comes_along_when_the_fix_imports_it():
    log, user = raised("ImportError: cannot import name 'crate' from 'depot'"), "from {} import crate\n"
    after = {"app.py": user.format("shop.boxes"), "shop/boxes.py": "crate = 1\n", "shop/other.py": "y = 1\n"}
    example = Example(change({"app.py": user.format("depot")}, after), read_log(log))
    assert attribute(example.change, example.failure).paths == ["app.py", "shop/boxes.py"]
