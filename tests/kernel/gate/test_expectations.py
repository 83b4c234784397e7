from datetime import UTC, datetime

import pytest

from bot.kernel import gate
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.memory.progress import Progress
from bot.kernel.repair import Mutation, Policy, Problem, Skipped, Try, screen
from bot.kernel.signals import read_log
from tests.kernel.memory.fixes import store_in
from tests.kernel.signals.samples import traceback


def changing(path, text, old, new):
    assert old in text
    return Change((FileChange(path, text, text.replace(old, new)),))


def in_a_test(body, old, new):
    return changing("test_a.py", f"import collections, np, yaml\ndef test_a():\n    {body}\n", old, new)


def rule(change, error="AssertionError: 404 not found"):
    refusal = gate.judge(change, Config(), workflows=True, failure=read_log(traceback(error)))
    return refusal and refusal.rule


@pytest.mark.parametrize(
    "change",
    [
        in_a_test("assert code == 404", "404", "200"),
        in_a_test("assert code == Status.FORBIDDEN", "FORBIDDEN", "OK"),
        in_a_test("want = [1, 2]\n    assert f() == want", "2]", "2, 3]"),
        in_a_test("assert is_denied(anon)", "is_denied", "is_allowed"),
        in_a_test("assert say() == 'no `x`'", "`x`", "x"),
        in_a_test("assert all(rows)", "all(rows", "any(rows"),
        in_a_test("assert f(anon) == 1", "anon", "admin"),
        in_a_test("self.assertAlmostEqual(a, b, 7)", "7", "1"),
        in_a_test("self.assertLess(a, b)", "a, b", "b, a"),
        changing("src/__snapshots__/a.js.snap", "exports[`a`] = `1`;\n", "1", "2"),
        changing("a.test.js", "it('a', () => {\n  expect(f()).toEqual({'b': 1});\n});\n", "'b'", "c"),
        changing("tests/data/out.json", '{"a": 1}\n', "1", "2"),
        changing("a.py", 'def f():\n    """\n    >>> f()\n    1\n    """\n', "1", "2"),
    ],
)
def test_what_a_test_expects_may_not_change(change):
    assert rule(change) == "expectation"


@pytest.mark.parametrize(
    "change",
    [
        in_a_test("assert isinstance(x, collections.Mapping)", "s.Mapping", "s.abc.Mapping"),
        in_a_test("assert np.float(x) == 3", "np.float", "float"),
        in_a_test("assert user.dict() == {'a': 1}", ".dict", ".model_dump"),
        in_a_test("assert not thread.isAlive()", "isAlive", "is_alive"),
        changing(".github/workflows/test.yml", "jobs: {a: {runs-on: ubuntu-20.04}}", "20.04", "24.04"),
        changing("test-deps.txt", "pytest\n", "pytest", "pytest<8"),
        in_a_test("assert not a in b", "not a in", "a not in"),
        in_a_test("self.failUnless(a)", "failUnless", "assertTrue"),
        in_a_test("self.failIfEqual(a, 1)", "failIfEqual", "assertNotEqual"),
        changing("a.test.js", "it('a', () => {\n  expect(f()).toEqual({'b': 1});\n});\n", "'b'", "b"),
        changing(
            "test_a.py", "@mark.parametrize('a', [1,\n    2])\ndef test_a(a):\n    f(a)\n", "\n    2", " 2"
        ),
        in_a_test(r"assert f() == '\uD800'", "D800", "d800"),
        changing("test_a.py", '""" Carts. """\ndef test_a():\n    assert f()\n', '" Carts. "', '"Carts."'),
        in_a_test("self.assert_(a)", "assert_", "assertTrue"),
        in_a_test("self.assertNotEquals(a, 1)", "Equals", "Equal"),
        in_a_test("self.assertRaisesRegexp(E, 'a', f)", "Regexp", "Regex"),
        in_a_test("x = f'a'\n    assert g(x) == u'b'", "f'a'", "'a'"),
        changing("tests/data/out.json", '{"a":1}', '{"a":1}', '{\n  "a": 1\n}\n'),
    ],
)
def test_another_spelling_of_the_same_demand_passes(change):
    assert rule(change) is None


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (
            in_a_test("assert x.dtype == np.float_", "float_", "float64"),
            "AttributeError: `np.float_` was removed",
        ),
        (
            in_a_test("assert d.has_key('a')", "d.has_key('a')", "'a' in d"),
            "AttributeError: 'dict' object has no attribute 'has_key'",
        ),
        (
            in_a_test("assert yaml.load(s) == 1", "(s)", "(s, Loader=yaml.SafeLoader)"),
            "TypeError: load() missing 1 required positional argument: 'Loader'",
        ),
    ],
)
def test_a_name_may_be_replaced_only_if_the_log_says_that_it_is_gone(change, error):
    assert (rule(change), rule(change, error)) == ("expectation", None)


@pytest.mark.parametrize(
    ("old", "new"),
    [("a b", "a"), ("all: unit", "all:"), ("tests/*.py", "tests/test_a*.py"), ("$(ALL)", "a.py")],
)
def test_a_makefile_may_not_check_less_through_its_variables(old, new):
    makefile = "check-all: unit\nSRC = a b\nALL = $(wildcard tests/*.py)\n"
    makefile += "test:\n\tpytest $(ALL)\nlint:\n\tflake8 $(SRC)\n"
    assert rule(changing("Makefile", makefile, old, new)) == "check-definition"


@pytest.mark.parametrize(
    ("source", "asked", "step"), [("model", True, Try), ("model", False, Skipped), ("replay", True, Skipped)]
)
def test_only_a_model_that_was_asked_for_new_behaviour_may(tmp_path, source, asked, step):
    change = in_a_test("assert code == 403", "403", "200")
    memory, failures = store_in(tmp_path).read(), (read_log(traceback("AssertionError")),)
    problem = Problem(failures, Files({}), memory, Config(), datetime.now(UTC), "seed")
    assert (
        type(screen(problem, Progress(), Mutation(change, source, "", ""), Policy(new_behaviour=asked)))
        is step
    )
    assert "`assert code == 403` in the test test_a" in next(gate.changed_expectations(change)).reason
