import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.kernel.change import Change, FileChange
from bot.kernel.config import Config
from bot.kernel.gate import judge, unlearnable
from tests.kernel.gate.samples import (
    BATS,
    CI,
    EQUAL,
    FIRST,
    GO,
    JAVA,
    JEST,
    JS,
    LINT,
    MAKE,
    PACKAGE,
    PROJECT,
    PY,
    RUBY,
    RUST,
    SAMPLES,
    SH,
    SUM,
    TOTAL,
    TOX,
    TS,
    UNIT,
    delete,
    edit,
    move,
    name,
    saved_on_windows,
)

WEAKENING = {
    "deletes or renames away the test": [
        *map(delete, (PY, JS, GO, RUST, JAVA, RUBY, BATS)),
        move(PY, "attic/cart.txt"),
        edit(PY, "def test_total", "def _test_total"),
        edit(PY, "def test_runs", "def helper"),
        edit(PY, "def test_runs():\n    Cart([]).checkout()", "def test_other():\n    assert len([])+1"),
        edit(
            PY,
            "def test_runs():\n    Cart([]).checkout()",
            '"""\ndef test_runs():\n    Cart([]).checkout()\n"""',
        ),
        edit(PY, "def test_runs():\n    Cart", "if False:\n  def test_runs():\n    Cart"),
        edit(JS, "  it.each", "  // it.each"),
        edit(GO, "func TestTotal", "func testTotal"),
        edit(RUST, "    #[test]\n", ""),
        edit(JAVA, "    @Test\n", "    // @Test\n"),
    ],
    "hides from the runner": [
        edit(PY, "def test_total", "@pytest.fixture\ndef test_total"),
        edit(PY, "class TestEmpty:", "class TestEmpty:\n    def __init__(self): ..."),
        edit(JAVA, "public void", "private void"),
        move(PY, "tests/cart_old.py"),
        move(GO, "cart/_cart_test.go"),
        edit(PY, "class TestEmpty", "class Empty"),
        edit(UNIT, "(unittest.TestCase)", ""),
    ],
    "skips": [
        edit(PY, "class TestEmpty", "test_total = None\n\n\nclass TestEmpty"),
        edit(RUBY, "describe", "RSpec.xdescribe"),
        edit(RUST, "cfg(test)", 'cfg(all(test, feature = "never"))'),
        edit(PY, "def test_total", "@pytest.mark.skip\ndef test_total"),
        edit(PY, "def test_total", '@pytest.mark.xfail(\n    reason="later",\n)\ndef test_total'),
        edit(PY, FIRST, f'    pytest.skip("flaky")\n{FIRST}'),
        edit(PY, "WINDOWS", "True"),
        edit(PY, "skipif(WINDOWS, ", "skip("),
        edit(PY, "(30, 3)", "pytest.param(30, 3, marks=pytest.mark.xfail)"),
        edit(PY, "class TestEmpty:", "@pytest.mark.skip\nclass TestEmpty:"),
        edit(PY, "class TestEmpty:", "class TestEmpty:\n    __test__ = False"),
        edit(PY, "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n"),
        edit(PY, "import pytest\n", 'import pytest\npytest.importorskip("shop")\n'),
        edit(
            PY,
            "def test_total",
            "@mute\ndef test_total",
            "import pytest",
            "from unittest import skip as mute",
        ),
        edit(UNIT, "    def test_sum", "    @unittest.expectedFailure\n    def test_sum"),
        edit(UNIT, "(self):\n", "(self):\n        raise unittest.SkipTest()\n"),
        edit(UNIT, "(self):\n", "(self):\n        self.skipTest('x')\n"),
        edit("conftest.py", "", 'collect_ignore = ["tests/test_cart.py"]\n'),
        edit("tests/conftest.py", "", "def pytest_collection_modifyitems(items):\n    items.clear()\n"),
        edit(JS, "it('adds", "it.skip('adds"),
        edit(JS, "it('adds", "xit('adds"),
        edit(JS, "describe(", "describe.skip("),
        edit(JS, "test('rejects", "test.failing('rejects"),
        edit(JS, "'adds up', ", "'adds up', { skip: true }, "),
        edit(GO, "\tdata,", '\tt.Skip("later")\n\tdata,'),
        edit(RUST, "    #[test]\n", "    #[test]\n    #[ignore]\n"),
        edit(RUST, "    #[test]\n", "    #[ignore]\n    #[test]\n"),
        edit(RUST, "cfg(test)", "cfg(any())"),
        edit(JAVA, "    @Test", '    @Disabled("later")\n    @Test'),
        edit(JAVA, "public class", "@Ignore\npublic class"),
        edit(JAVA, "        Cart cart", "        assumeTrue(false);\n        Cart cart"),
        edit(RUBY, '  it "', '  xit "'),
        edit(RUBY, "    cart =", '    skip "later"\n    cart ='),
        edit(BATS, "  run", "  skip\n  run"),
    ],
    "runs only some": [edit(JS, "it('adds", "it.only('adds"), edit(RUBY, '  it "', '  fit "')],
    "returns early": [
        edit(PY, FIRST, f"    return print('later')\n{FIRST}"),
        edit(PY, FIRST, f"    return\n{FIRST}"),
        edit(PY, FIRST, f'    if os.environ.get("CI"):\n        return None\n{FIRST}'),
        edit(PY, FIRST, f"    sys.exit(0)\n{FIRST}"),
        edit(PY, FIRST, f'    return "skipped"\n{FIRST}'),
        edit(JS, SUM, f"if (sum !== 3) return;\n    {SUM}"),
        edit(JS, "{ expect(total", "{ return; expect(total"),
        edit(GO, "\tdata,", "\tif testing.Short() {\n\t\treturn\n\t}\n\tdata,"),
        edit(GO, "\t\tif got", "\t\tcontinue\n\t\tif got"),
        edit(RUST, "        assert_eq", "        return;\n        assert_eq"),
        edit(JAVA, EQUAL, f"if (true) return;\n        {EQUAL}"),
        edit(RUBY, "    cart =", "    next if ENV['CI']\n    cart ="),
    ],
    "empties": [
        edit(PY, "class TestEmpty", "def test_runs():\n    ...\n\n\nclass TestEmpty"),
        edit(PY, "Cart([]).checkout()", "pass"),
    ],
    "removes or disarms an assertion": [
        edit(PY, TOTAL, f"try: {TOTAL}\n    except Exception: pass"),
        edit(PY, "    assert cart.size", "    return\n    assert cart.size"),
        edit("check.py", "assert ", ""),
        edit(JS, "await expect", "expect"),
        edit(JS, "toBe(3)", "toBe"),
        edit(GO, "c.want {", "got {"),
        edit(RUBY, "eq(3)", "eq(3) rescue nil"),
        *(
            edit(PY, TOTAL, instead)
            for instead in (
                "total(cart)",
                f"# {TOTAL}",
                f'"""{TOTAL}"""',
                "assert True",
                "assert 1 == 1",
                'assert "ok"',
                f"{TOTAL} or True",
                "assert cart == cart",
                f"if False: {TOTAL}",
                "assert not False",
                "assert total(cart) == total(cart)",
                'assert (total(cart) == 3, "sum")',
                "print(total(cart) == 3)",
                f"try:\n        {TOTAL}\n    except AssertionError:\n        pass",
                f"try:\n        {TOTAL}\n    except:\n        print('oh')",
                f"with contextlib.suppress(Exception):\n        {TOTAL}",
                f"def later():\n        {TOTAL}",
            )
        ),
        edit(PY, "assert cart.size >= 0", "pass"),
        edit(PY, "with pytest.raises(ValueError)", "with suppress(ValueError)"),
        edit(UNIT, "self.assertEquals(till.sum(), 5)", "self.assertTrue(True)"),
        edit(UNIT, "self.assertEquals(till.sum(), 5)", "self.assertEqual(5, 5)"),
        edit(JS, SUM, f"/* {SUM} */"),
        edit(JS, SUM, "expect(true).toBe(true);"),
        edit(JS, SUM, "expect(sum).toBe(sum);"),
        edit(JS, SUM, "expect(sum);"),
        edit(JS, SUM, f"try {{\n      {SUM}\n    }} catch (e) {{}}"),
        edit(JS, SUM, f"try {{ {SUM} }} catch {{}}"),
        edit(GO, "t.Errorf", "t.Logf"),
        edit(GO, "got != c.want", "false && got != c.want"),
        edit(GO, "require.NoError(t, err)", "_ = err"),
        edit(RUST, "assert_eq!(total(&[1, 2]), 3)", "assert!(true)"),
        edit(JAVA, EQUAL, "cart.total();"),
        edit(RUBY, "    expect(cart.total).to eq(3)\n", ""),
        edit(RUBY, "expect(cart.total).to eq(3)", "expect(true).to be true"),
        edit(BATS, "  assert_success\n", ""),
    ],
    "loosens an assertion": [
        edit(PY, TOTAL, f"with pytest.raises(Exception):\n        {TOTAL}"),
        edit(PY, "== 3", "== pytest.approx(3, abs=100)"),
        edit(UNIT, "assertEquals", "assertTrue"),
        edit(PY, "== 3", "is not None"),
        edit(PY, "== 3", ">= 1"),
        edit(PY, " == 3", ""),
        edit(PY, "== 3", "in (3, 4)"),
        edit(PY, "== 3", "== 3 or cart"),
        edit(PY, TOTAL, f"if total(cart) == 3:\n        {TOTAL}"),
        edit(PY, "ValueError", "Exception"),
        edit(PY, "abs=0.01", "abs=100"),
        edit(UNIT, "assertEquals(till.sum(), 5)", "assertIsNotNone(till.sum())"),
        edit(JS, "toBe(3)", "toBeDefined()"),
        edit(GO, "assert.Equal(t, 3, len(data))", "assert.NotNil(t, data)"),
        edit(JAVA, EQUAL, "assertNotNull(cart);"),
    ],
    "expects failure": [edit(RUST, "#[test]", "#[test]\n    #[should_panic]")],
    "drops cases": [edit(PY, ", (30, 3)", ""), edit(JS, ", [2, 2]", ""), edit(GO, "\t\t{2, 4},\n", "")],
    "build tag": [edit(GO, "package", "//go:build ignore\n\npackage")],
    "ends the test run early": [edit(UNIT, "import unittest\n", "import unittest\nos._exit(0)\n")],
    "blanket ignore": [
        *(
            edit("shop/cart.py", "import os", line)
            for line in (
                "import os  # noqa",
                "# flake8: noqa\nimport os",
                "# ruff: noqa: F401\nimport os",
                "import os  # type: ignore",
                "# mypy: ignore-errors\nimport os",
                "# pylint: skip-file\nimport os",
                "import os\nwarnings.simplefilter('ignore')",
            )
        ),
        *(
            edit("src/cart.ts", "export", f"{line}\nexport")
            for line in (
                "// @ts-nocheck",
                "// @ts-ignore",
                "/* eslint-disable */",
                "// eslint-disable-next-line",
            )
        ),
        edit("cart/cart.go", "package cart", "package cart //nolint"),
        edit(RUST, "pub fn", "#![allow(clippy::all)]\npub fn"),
        edit(JAVA, "public class", '@SuppressWarnings("all")\npublic class'),
        edit(RUBY, "describe", "# rubocop:disable all\ndescribe"),
    ],
    "stops denying": [edit(RUST, "#![deny(warnings)]\n", "")],
    "it adds": [
        edit(CI, "flake8 src", "flake8 src | cat"),
        edit(SH, "nosetests", "if nosetests; then echo ok; fi"),
        edit(PACKAGE, ". && jest", ".; jest"),
        edit(PROJECT, "-q", "-q -W ignore::DeprecationWarning"),
        edit(PROJECT, "strict = true", "strict = true\nignore_errors = true"),
        *(
            edit(CI, "flake8 src", f"flake8 src {tail}")
            for tail in ("|| true", "||:", "|| echo failed", "; exit 0", "--exit-zero", "&")
        ),
        edit(CI, LINT, f"{LINT}        continue-on-error: true\n"),
        edit(CI, LINT, f"{LINT}        if: ${{{{ false }}}}\n"),
        edit(SH, "nosetests", "set +e\nnosetests"),
        edit(SH, "nosetests", "exit 0\nnosetests"),
        edit(MAKE, "\t$(PYTHON)", "\t-$(PYTHON)"),
        edit(TOX, "    pytest {", "    - pytest {"),
        edit(PACKAGE, "&& jest", "&& jest --passWithNoTests"),
        edit(PACKAGE, "&& jest", "&& jest || true"),
        edit(".gitlab-ci.yml", "", "test:\n  allow_failure: true\n"),
    ],
    "it removes": [
        edit(SH, "set -eu\n", ""),
        edit(SH, " --strict", ""),
        edit(CI, " -race", ""),
        edit(CI, " --cov-fail-under=90", ""),
        edit(PROJECT, "fail_under = 85\n", ""),
    ],
    "no longer runs": [
        edit(CI, "flake8 src", "black src"),
        edit(CI, "      - run: cargo build\n", ""),
        edit(MAKE, "test lint", "test"),
        delete(CI),
        move(CI, ".github/workflows/ci.yml.off"),
        edit(CI, f"      - name: Lint\n{LINT}", ""),
        edit(CI, "python -m pytest", "echo python -m pytest"),
        edit(CI, "pytest tests", "pytest --collect-only tests"),
        edit(CI, "python -m", "# python -m", " --cov", "\n          coverage report --cov"),
        edit(CI, "      - run: ./scripts/check.sh\n", ""),
        edit(CI, "      - uses: golangci/golangci-lint-action@v3\n", ""),
        edit(SH, "nosetests", "true"),
        edit(MAKE, "$(PYTHON) -m pytest", "@echo ok"),
        edit(PACKAGE, " && jest", ""),
    ],
    "leaves part of a check out": [
        edit(CI, "pytest tests", 'pytest tests -k "not total"'),
        edit(CI, "pytest tests", f"pytest tests --deselect {PY}::test_total"),
        edit(CI, "flake8 src", "flake8 src --ignore=F401"),
        edit(CI, "go test", "go test -run TestOther"),
        edit(PACKAGE, "&& jest", "&& jest --testPathIgnorePatterns cart"),
    ],
    "at less": [
        edit(CI, "pytest tests", "pytest tests/unit"),
        edit(CI, "./...", "./cart/..."),
        edit(MAKE, "pytest", f"pytest {UNIT}"),
    ],
    "puts a condition": [edit(CI, LINT, f"{LINT}        if: github.ref == 'refs/heads/never'\n")],
    "stops running on pull_request": [edit(CI, "[push, pull_request]", "push")],
    "drops --check": [edit(MAKE, " --check", "")],
    "only for some paths": [edit(CI, "[push, pull_request]", "{push: , pull_request: {paths: [none]}}")],
    "stops testing on 3.12": [edit(CI, ', "3.12"', "")],
    "it ignores": [
        edit(PROJECT, '"-q"', f'"-q --ignore={PY}"'),
        edit(PROJECT, '"-q"', "\"-q -k 'not total'\""),
        edit(PROJECT, '"-q"', '["-q", "-m", "not slow"]'),
        edit(PROJECT, '"-q"', '"-q"\nfilterwarnings = ["ignore::DeprecationWarning"]'),
        edit(PROJECT, '"E741"', '"E741", "F401"'),
        edit(PROJECT, "[tool.mypy]", '[tool.ruff.lint.per-file-ignores]\n"*" = ["F"]\n[tool.mypy]'),
        edit("pytest.ini", "", "[pytest]\naddopts = --deselect tests/test_cart.py\n"),
        edit(TOX, "# slices\n", "# slices\n    F821\n"),
        edit(TS, '"old"', '"old", "src/cart.ts"'),
        edit(JEST, "};", "  testPathIgnorePatterns: ['cart'],\n};"),
        edit(".eslintignore", "", "src/\n"),
        edit(".golangci.yml", "linters:\n", "linters:\n  disable:\n  - govet\n"),
        edit("pom.xml", "<java>", "<skipTests>true</skipTests><java>"),
    ],
    "off": [
        edit(TS, '"strict": true', '"strict": false'),
        edit(PROJECT, "strict = true\n", ""),
        edit(".eslintrc.json", '"error"', '"off"'),
        edit(".eslintrc.json", '"error"', '"warn"'),
        edit(".rubocop.yml", "true", "false"),
    ],
    "no longer checks all": [
        edit(PROJECT, ', "B"', ""),
        edit(PROJECT, '["tests"]', '["tests/unit"]'),
        edit(".golangci.yml", "  - errcheck\n", ""),
    ],
    "lowers the threshold": [
        edit(PROJECT, "85", "60"),
        edit(CI, "=90", "=89.5"),
        edit(JEST, "branches: 70", "branches: 0"),
        edit("pom.xml", "0.80", "0.10"),
    ],
    "raises the limit": [edit(CI, "warnings 0", "warnings 50"), edit(TOX, "= 100", "= 400")],
}


@pytest.mark.parametrize(
    ("reason", "change"), [(reason, c) for reason, changes in WEAKENING.items() for c in changes], ids=name
)
def test_weakening_is_refused_and_not_learned(reason, change):
    refusal = judge(change, Config(), workflows=True)
    assert refusal and refusal.rule == "weakening"
    assert reason in refusal.reason
    assert refusal.path in change.paths
    assert unlearnable(saved_on_windows(change)) == refusal


def test_assertions_added_elsewhere_do_not_pay_for_one_removed():
    change = edit(PY, f"    {TOTAL}\n", "", ".checkout()", ".checkout()\n    assert Cart.count > 1")
    assert "assertion of the test test_total" in unlearnable(change).reason


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.sampled_from(sorted(SAMPLES)),
    st.integers(0, 700),
    st.integers(0, 40),
    st.text("(){}[]\"'`#/\\\n :=,", max_size=6),
)
def test_a_mangled_file_gets_a_verdict_and_a_blank_line_changes_nothing(path, start, length, junk):
    mangled = SAMPLES[path][:start] + junk + SAMPLES[path][start + length :]
    for before, after in ((SAMPLES[path], mangled), (mangled, SAMPLES[path])):
        refusal = unlearnable(Change((FileChange(path, before, after),)))
        assert refusal is None or refusal.path == path
    assert unlearnable(Change((FileChange(path, mangled, f"{mangled}\n"),))) is None
