"""Small files of each kind that the gate reads."""

from bot.kernel.change import Change, FileChange

PY, UNIT, JS, GO = "tests/test_cart.py", "tests/test_till.py", "src/cart.test.ts", "cart/cart_test.go"
RUST, JAVA, RUBY, BATS = "src/lib.rs", "src/test/java/CartTest.java", "spec/cart_spec.rb", "test/cli.bats"
CI, SH, MAKE, TOX = ".github/workflows/ci.yml", "scripts/check.sh", "Makefile", "tox.ini"
PROJECT, PACKAGE, TS, JEST = "pyproject.toml", "package.json", "tsconfig.json", "jest.config.js"

TOTAL, FIRST = "assert total(cart) == 3", "    cart = Cart([1, 2])\n"
SUM, EQUAL = "expect(sum).toBe(3);", "Assert.assertEquals(3, cart.total());"
LINT = "        run: flake8 src\n"

SAMPLES = {
    PY: """import pytest
from shop import Cart, total


def check_sane(cart):
    assert cart.size >= 0


def test_total():
    cart = Cart([1, 2])
    assert total(cart) == 3
    assert cart.open == True


def test_runs():
    Cart([]).checkout()


@pytest.mark.skipif(WINDOWS, reason="no fork")
@pytest.mark.parametrize(
    "price, tax",
    [(10, 1), (20, 2), (30, 3)],
)
def test_tax(price, tax):
    assert Cart([price]).tax == pytest.approx(tax, abs=0.01)


class TestEmpty:
    def test_refuses(self):
        with pytest.raises(ValueError):
            Cart(None)
""",
    UNIT: """import unittest
from nose.tools import assert_equal, raises


class TillTest(unittest.TestCase):
    def test_sum(self):
        self.assertEquals(till.sum(), 5)
        self.assertEqual(till.error, None)
        self.assertRegexpMatches(till.name, "a|b")


def test_change():
    assert_equal(till.change(10), 5)


@raises(KeyError)
def test_missing():
    till.item("x")
""",
    JS: """import { total } from './cart';

describe('cart', () => {
  it('adds up', () => {
    const sum = total([1, 2]);
    expect(sum).toBe(3);
    expect(log).toBeCalledWith('sum');
  });

  test('rejects junk', async () => {
    await expect(load("it's")).rejects.toThrow(/isn't/);
  });

  it.each([[1, 1], [2, 2]])('keeps %i', (a, b) => { expect(total([a])).toEqual(b) });
});
""",
    GO: """package cart

func TestTotal(t *testing.T) {
	data, err := ioutil.ReadFile("a")
	require.NoError(t, err)
	cases := []struct{ in, want int }{
		{1, 1},
		{2, 4},
	}
	for _, c := range cases {
		if got := Total(c.in); got != c.want {
			t.Errorf("got %d", got)
		}
	}
	assert.Equal(t, 3, len(data))
}
""",
    RUST: """#![deny(warnings)]
pub fn total<'a>(items: &'a [u8]) -> u8 {
    assert!(items.len() < 9);
    items.iter().sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds_up() {
        assert_eq!(total(&[1, 2]), 3);
    }
}
""",
    JAVA: """import org.junit.Test;

public class CartTest {
    @Test
    public void addsUp() throws Exception {
        Cart cart = new Cart(1, 2);
        Assert.assertEquals(3, cart.total());
    }
}
""",
    RUBY: """describe Cart do
  it "adds up" do
    cart = Cart.new(1, 2)
    expect(cart.total).to eq(3)
    cart.size.should == 2
  end
end
""",
    BATS: """@test "prints" {
  run shop --total
  assert_output "3"
  assert_success
}
""",
    CI: """on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-20.04
    strategy:
      matrix:
        python-version: ["3.7", "3.11", "3.12"]
    steps:
      - uses: actions/checkout@v3
      - run: pip install pytest flake8 nose
      - name: Lint
        run: flake8 src
      - name: Test
        run: |
          python -m pytest tests --cov-fail-under=90
          go test -race ./...
      - run: npm run lint -- --max-warnings 0
      - run: ./scripts/check.sh
      - run: cargo build
      - uses: golangci/golangci-lint-action@v3
      - uses: actions/upload-artifact@v3
""",
    SH: "#!/bin/sh\nset -eu\ndocker-compose up -d\nnosetests\nmypy --strict shop\n",
    MAKE: "test:\n\t$(PYTHON) -m pytest\n\ncheck: test lint\n\tblack --check .\n\nclean:\n\trm -r build\n",
    TOX: "[testenv]\ndeps =\n    flake8\n    pytest\ncommands =\n    pytest {posargs}\n\n"
    "[flake8]\nignore =\n    E203  # slices\nmax-line-length = 100\n",
    PROJECT: """[project]
dependencies = ["numpy"]

[tool.setuptools.packages.find]
where = ["."]

[tool.pytest.ini_options]
testpaths = ["tests"]
addopts = "-q"

[tool.coverage.report]
fail_under = 85

[tool.ruff]
select = ["E", "F", "B"]
ignore = ["E741"]

[tool.mypy]
strict = true
""",
    PACKAGE: '{\n  "scripts": {\n    "build": "webpack",\n    "test": "eslint . && jest"\n  },\n'
    '  "devDependencies": {"jest": "^27", "tslint": "^6"}\n}\n',
    TS: '{\n  // base\n  "compilerOptions": {"strict": true, "target": "es5"},\n  "exclude": ["old"]\n}\n',
    JEST: "module.exports = {\n  coverageThreshold: { global: { lines: 80, branches: 70 } },\n};\n",
    ".eslintrc.json": '{"rules": {"no-undef": "error"}}\n',
    ".golangci.yml": "linters:\n  enable:\n  - errcheck\n  - golint\n",
    ".rubocop.yml": "Lint/Void:\n  Enabled: true\n",
    "pom.xml": "<project><properties><java>8</java></properties><minimum>0.80</minimum></project>\n",
    "shop/cart.py": "import os\n\n\ndef test_connection():\n    assert os.name\n",
    "src/cart.ts": "export const total = (items) => items.length;\n",
    "check.py": "import shop\n\nassert shop.total([]) == 0\n",
    "cart/cart.go": "package cart\n",
}


def edit(path, old, new, *more):
    """A sample with `old` replaced by `new`, and so on. A path that is no sample is a new file."""
    after = SAMPLES.get(path, "")
    for was, now in zip((old, *more[::2]), (new, *more[1::2]), strict=True):
        assert was in after
        after = after.replace(was, now, 1)
    return Change((FileChange(path, SAMPLES.get(path), after),))


def move(path, to):
    return Change((FileChange(path, SAMPLES[path], None), FileChange(to, None, SAMPLES[path])))


def delete(path):
    return Change((FileChange(path, SAMPLES[path], None),))


def name(value):
    if isinstance(value, Change):
        return f"{value.paths[-1]} {''.join(value.files[-1].added or value.files[-1].removed).strip()[:50]}"
    return value


def saved_on_windows(change):
    def saved(text):
        return text and "\ufeff" + text.replace("\n", "\r\n")

    return Change(tuple(FileChange(file.path, saved(file.before), saved(file.after)) for file in change))
