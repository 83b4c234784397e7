from bot.kernel.rewrite import answered, attribute
from tests.kernel.rewrite.support import fix, raised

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
