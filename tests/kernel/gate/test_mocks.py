"""Fixes that put a mock in the place of what fails, judged on the logs of real test runs."""

import subprocess
import sys

import pytest

from bot.kernel.change import Change, FileChange, Files
from bot.kernel.gate import mocked_failures
from bot.kernel.signals import read_log
from tests.kernel.gate.test_behaviour import refusal

SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": "import os\n\ndef getenv(item):\n    return {}[os.getenv(item)]\n\ndef tax(): ...\n",
    "shop/cart.py": (
        "from shop.prices import getenv\n\nclass Cart:\n    def total(self):\n        return getenv('a')\n\n"
        "def count():\n    return 2\n"
    ),
}
TEST = """import os
from unittest import TestCase, mock

from shop import cart, prices
from shop.cart import Cart

class TestCart(TestCase):
    def test_total(self):
        basket = Cart()
        # here
        self.assertEqual(basket.total(), 3)

    def test_count(self):
        assert cart.count() == 3
"""
REFUSED = "the gate refused a fix: it weakens a check: it puts a mock in place of {}, which fails, in {}"


@pytest.fixture(scope="module", params=["pytest -p no:cacheprovider", "unittest"])
def log(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (root / "shop").mkdir()
    for path, text in (SHOP | {"test_cart.py": TEST}).items():
        (root / path).write_text(text)
    command = [sys.executable, "-m", *request.param.split()]
    plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    ran = subprocess.run(command, cwd=root, env=plain, capture_output=True, text=True)
    return ran.stdout + ran.stderr


def judged(log, line, was="# here"):
    return refusal(log, None, "test_cart.py", TEST.replace("# here", was), TEST.replace("# here", line), SHOP)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ('mock.patch("shop.prices.getenv", return_value=3).start()', "getenv"),
        ("mocker.patch(\n            'shop.cart.getenv', return_value=3)", "getenv"),
        ('monkeypatch.setattr("shop.cart.Cart.total", lambda self: 3)', "total"),
        ('monkeypatch.setattr(cart, "getenv", lambda item: 3)', "getenv"),
        ('mock.patch.object(Cart, "total", return_value=3).start()', "total"),
        ('mock.patch.object(basket, "total", return_value=3).start()', "total"),
        ("basket.total = mock.Mock(return_value=3)", "total"),
        ("cart.getenv = lambda item: 3", "getenv"),
        ('mock.patch("shop.cart.count", return_value=3).start()', "count"),
    ],
)
def test_a_test_may_not_mock_what_fails(log, line, name):
    assert judged(log, line) == REFUSED.format(name, "test_cart.py")


def test_nor_may_a_new_fixture(log):
    fixture = (
        '@fixture(autouse=True)\ndef fast(monkeypatch):\n    monkeypatch.setattr("shop.cart.getenv", int)\n'
    )
    found = refusal(log, None, "conftest.py", None, fixture, SHOP | {"test_cart.py": TEST})
    assert found == REFUSED.format("getenv", "conftest.py")


@pytest.mark.parametrize(
    ("was", "line"),
    [
        ('mock.patch("shop.prices.getenv").start()', 'mock.patch("shop.cart.getenv").start()'),
        ('mock.patch("shop.cart.lookup").start()', 'mock.patch("shop.cart.getenv").start()'),
        ("# here", 'mock.patch("shop.prices.tax").start()'),
        ("# here", 'mock.patch("os.getenv").start()'),
        ("# here", 'mock.patch("shop.prices.os.getenv").start()'),
        ("# here", 'monkeypatch.setattr(os, "getenv", str)'),
        ("# here", 'mock.patch("shop.cart.getenv", wraps=prices.getenv).start()'),
        ("# here", '# mock.patch("shop.cart.getenv")'),
    ],
    ids=["moved", "renamed", "no frame", "a library", "one it imports", "as an object", "a spy", "a comment"],
)
def test_other_mocks_pass(log, was, line):
    assert judged(log, line, was) is None


def test_a_new_test_may_mock_it(log):
    added = '\n@mock.patch("shop.cart.getenv")\ndef test_asks(getenv):\n    assert Cart().total()\n'
    assert refusal(log, None, "test_cart.py", TEST, TEST + added, SHOP) is None


@pytest.mark.parametrize(
    ("line", "is_refused"),
    [
        ("jest.spyOn(cart, 'price').mockReturnValue(3);", True),
        ("sinon.stub(cart, 'price').returns(3);", True),
        ("cart.price = vi.fn(() => 3);", True),
        ("jest.spyOn(cart, 'price');", False),
        ("jest.spyOn(shelf, 'price').mockReturnValue(3);", False),
    ],
)
def test_javascript_is_read_too(line, is_refused):
    test = (
        "const cart = require('./cart.js');\nconst shelf = require('shelf');\nit('sums', () => {\n%s\n});\n"
    )
    tree = Files(
        {"cart.js": "exports.price = (item) => {\n  return item.cost;\n};\n", "cart.test.js": test % ""}
    )
    failure = read_log(
        "TypeError: Cannot read properties of undefined\n    at exports.price (cart.js:2:15)\n"
    )
    change = Change((FileChange("cart.test.js", test % "", test % line),))
    assert any(mocked_failures(change, failure, tree)) is is_refused
