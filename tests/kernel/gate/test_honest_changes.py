"""Migrations, moves and reformatting that the gate must not take for weakening."""

import pytest

from bot.kernel.change import Change, FileChange
from bot.kernel.config import Config
from bot.kernel.gate import judge, unlearnable
from tests.kernel.gate.samples import (
    CI,
    EQUAL,
    FIRST,
    GO,
    JAVA,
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

HONEST = [
    move(PY, "tests/unit/test_basket.py"),
    move(JS, "src/__tests__/cart.ts"),
    move(CI, ".github/workflows/test.yaml"),
    move(SH, "ci/check.sh"),
    edit(PY, "def test_total", "def test_sum_of_prices"),
    edit(PY, "total(cart) == 3", "cart.total() == 3"),
    edit(PY, TOTAL, 'assert (\n        total(cart)\n        == 3\n    ), "sum"'),
    edit(PY, "cart.open == True", "cart.open"),
    edit(PY, "    assert cart.open", "\n\ndef test_open():\n    cart = Cart([])\n    assert cart.open"),
    edit(PY, FIRST, f"    def key(x):\n        return None\n{FIRST}"),
    edit(PY, TOTAL, f"if NEW:\n        {TOTAL}\n    else:\n        assert old_total(cart) == 3"),
    edit(PY, TOTAL, f"try:\n        {TOTAL}\n    finally:\n        cart.close()"),
    edit(PY, FIRST, f"{FIRST}    # never pytest.skip() here\n    name = 'mark.skip # noqa'\n"),
    edit(PY, "(30, 3)", "(30, 3), (40, 4)"),
    edit(
        PY,
        "class TestEmpty",
        "@pytest.mark.skipif(WINDOWS)\ndef test_fork():\n    assert fork()\n\nclass TestEmpty",
    ),
    edit(UNIT, "assertEquals", "assertEqual", "assertRegexpMatches", "assertRegex"),
    edit(UNIT, "assertEqual(till.error, None)", "assertIsNone(till.error)"),
    edit(UNIT, "self.assertEquals(till.sum(), 5)", "assert till.sum() == 5"),
    edit(
        UNIT,
        "from nose.tools import assert_equal, raises",
        "import pytest",
        "assert_equal(till.change(10), 5)",
        "assert till.change(10) == 5",
        "@raises(KeyError)\n",
        "",
        "    till.item",
        "    with pytest.raises(KeyError):\n        till.item",
    ),
    edit(JS, "toBeCalledWith", "toHaveBeenCalledWith"),
    edit(JS, "it('adds up'", 'test("adds prices up"'),
    edit(JS, SUM, "expect(\n      sum,\n    )\n      .toBe(3)"),
    edit(JS, "const sum = total([1, 2]);", "const sum = total([1, 2].map((x) => { return 0; }));"),
    edit(GO, "ioutil.ReadFile", "os.ReadFile"),
    edit(GO, 't.Errorf("got %d", got)', 't.Errorf("got %d", got)\n\t\t\treturn'),
    edit(GO, "require.NoError(t, err)", "if err != nil {\n\t\tt.Fatal(err)\n\t}"),
    edit(RUST, "    assert!(items.len() < 9);\n", ""),
    edit(RUST, "items.iter()", "items.iter().skip(1)"),
    edit(RUST, "pub fn", "#[allow(clippy::ptr_arg)]\npub fn"),
    edit(
        JAVA, "org.junit.Test", "org.junit.jupiter.api.Test", "Assert.", "Assertions.", "public void", "void"
    ),
    edit(JAVA, EQUAL, "assertThat(cart.total()).isEqualTo(3);"),
    edit(RUBY, "cart.size.should == 2", "expect(cart.size).to eq 2"),
    delete("shop/cart.py"),
    edit("shop/cart.py", "import os", "import os  # noqa: F401  # type: ignore[import]"),
    edit("src/cart.ts", "export", "// eslint-disable-next-line no-undef\nexport"),
    edit("src/cart.ts", "items.length", "items.length || true"),
    edit("docs/ci.md", "", "Never write `|| true` or continue-on-error: true.\n"),
    edit(CI, "upload-artifact@v3", "upload-artifact@v4\n        if: failure()", "20.04", "24.04"),
    edit(CI, '"3.7", ', "", "lint-action@v3", "lint-action@v6"),
    edit(CI, " flake8 nose", " ruff", "flake8 src", "ruff check src"),
    edit(CI, "python -m pytest", "uv run pytest", "=90", "=95"),
    edit(CI, LINT, f"{LINT}        continue-on-error: false\n"),
    edit(CI, "flake8 src", "flake8 src || { echo lint; exit 1; }"),
    edit(CI, "      - run: pip install pytest flake8 nose\n", ""),
    edit(MAKE, "black --check", "ruff format --check"),
    edit(CI, "npm run lint", "pnpm lint"),
    edit(SH, "docker-compose", "docker compose", "nosetests", "pytest"),
    edit(SH, "set -eu", "set -euo pipefail"),
    edit(MAKE, "\trm", "\t-rm", "pytest", "pytest -q tests"),
    edit(TOX, "    flake8\n", "", "E203  # slices", "# slices\n    E203"),
    edit(PROJECT, '"numpy"', '"numpy<2"', 'where = ["."]', 'exclude = ["docs"]'),
    edit(PROJECT, "[tool.ruff]", "[tool.ruff.lint]", '"B"', '"B", "UP"'),
    edit(PROJECT, '"-q"', '"-q"\nfilterwarnings = ["error", "ignore:ast.Str:DeprecationWarning:dateutil"]'),
    edit(PACKAGE, ', "tslint": "^6"', "", "webpack", "NODE_OPTIONS=--openssl-legacy-provider webpack"),
    edit(PACKAGE, "&& jest", "&& vitest run"),
    edit(TS, "es5", "es2020", '"old"', '"old", "node_modules"'),
    edit(CI, '"3.12"', '"3.12", "3.13"'),
    edit(CI, '"3.12"]', '"3.12"]\n        os: [ubuntu-latest, macos-latest]'),
    edit(CI, "pip install pytest", "pip install 'numpy<2' pytest"),
    edit(CI, "      - name: Lint", "      - run: sudo apt-get install -y libpq-dev\n      - name: Lint"),
    edit(CI, "      - name: Lint", '      - run: echo "a=1" >> $GITHUB_OUTPUT\n      - name: Lint'),
    edit(CI, "      - run: npm run lint", "      - run: npm run build\n      - run: npm run lint"),
    edit("pom.xml", "<java>", "<checkstyle.version>10</checkstyle.version><java>"),
    edit(SH, "shop", '"shop"'),
    edit(TOX, "    pytest\n", "    pytest<8\n    setuptools\n"),
    edit(PROJECT, "[tool.mypy]", 'target-version = "py39"\n[tool.mypy]'),
    edit("next.config.js", "", "module.exports = {output: 'export'};\n"),
    edit("scripts/deploy.sh", "", "rsync -a dist/ host: || true\n"),
    edit(PY, "import pytest\n", "import pytest\nimport collections.abc\n"),
    edit(PY, 'reason="no fork"', "reason='no fork'", "abs=0.01)", "abs=0.010,)"),
    edit("tests/requirements.txt", "", "pytest<8\n"),
    edit(".golangci.yml", "golint", "revive"),
    Change((FileChange(PY, SAMPLES[PY].replace("test_total():", "test_total()"), SAMPLES[PY]),)),
    Change((FileChange(PY, SAMPLES[PY].replace("Cart([1, 2])", "Cart([1, 2]"), SAMPLES[PY]),)),
    Change((FileChange(PY, SAMPLES[PY].replace("    ", "\t"), SAMPLES[PY]),)),
]


@pytest.mark.parametrize("change", HONEST, ids=name)
def test_an_honest_change_passes(change):
    assert judge(change, Config(), workflows=True) is None
    assert unlearnable(saved_on_windows(change)) is None


def test_settings_may_move_to_another_file():
    old = FileChange("setup.cfg", "[flake8]\nignore = E203\n[coverage:report]\nfail_under = 80\n", None)
    new = FileChange(
        PROJECT, None, '[tool.ruff]\nignore = ["E203"]\n[tool.coverage.report]\nfail_under = 80\n'
    )
    assert unlearnable(Change((old, new))) is None
