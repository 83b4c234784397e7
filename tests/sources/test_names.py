import json
from datetime import UTC, datetime

import pytest

from bot.kernel.change import Files
from bot.kernel.config import Config
from bot.kernel.repair import Mutation, Problem, Skipped
from bot.kernel.signals import read_log
from bot.sources import names
from tests.kernel.signals.samples import traceback

PACKAGES = Files(
    {
        "boxes/__init__.py": "from boxes.core import Box\n",
        "boxes/core.py": "from tape import Seal\n\nclass Box: ...\ndef lid(): ...\ndef side(): ...\n",
        "boxes/shapes/__init__.py": "from ._solid import *\nfrom ._flat import Disc as Disc\n",
        "boxes/shapes/_flat.py": "class Disc: ...\n",
        "boxes/shapes/_solid.py": "class Cube: ...\nclass Cone: ...\ndef fold(): ...\n",
        "boxes/old.py": "class Twin: ...\n",
        "boxes/new.py": "class Twin: ...\n",
        "boxes/tests/test_all.py": "class Crate: ...\n",
        "boxes/masked.py": "def lid(): ...\ndef side(): ...\nclass Box: ...\ndef size_of(): ...\n",
        "boxes/v1/__init__.py": "from .all import *\n__all__ = ['Box', 'lid', 'side', 'Tray']\n",
        "boxes/v1/all.py": "from ..masked import Box, lid, side\nfrom ._tray import Tray\n",
        "boxes/v1/_tray.py": "class Tray: ...\n",
        "tape/__init__.py": "class Seal: ...\ndef stick(): ...\n",
    }
)


def offered(log, files, packages=PACKAGES):
    problem = Problem(
        (read_log(log),), Files(files), None, Config(), datetime.now(UTC), "", packages=packages
    )
    return list(names.offers(problem))


def fixed(log, files):
    mutation = next((offer for offer in offered(log, files) if isinstance(offer, Mutation)), None)
    return {file.path: file.after for file in mutation.change} if mutation else {}


def raised(error, path="shop/cart.py"):
    return traceback(error, path).replace("line 7", "line 1")


def lacks(module, name):
    return raised(f"ImportError: cannot import name '{name}' from '{module}'")


@pytest.mark.parametrize(
    ("path", "text", "log", "other", "line"),
    [
        (
            "shop/cart.py",
            "np.zeros(1)\n",
            "shop/cart.py:1:1: F821 Undefined name `np`",
            {"shop/a.py": "import numpy as np\n"},
            "import numpy as np",
        ),
        (
            "shop/web/cart.py",
            "Tax()\n",
            raised("NameError: name 'Tax' is not defined", "shop/web/cart.py"),
            {"shop/a.py": "from .tax import Tax\n", "shop/tax.py": "class Tax: ...\n"},
            "from ..tax import Tax",
        ),
        (
            "cart.py",
            "from tax import FEE\nprint(RATE)\n",
            "cart.py:2:7: F821 undefined name 'RATE'",
            {"tax.py": "FEE = RATE = 1\n"},
            "from tax import FEE, RATE",
        ),
        ("cart.py", "os.getcwd()\n", "cart.py:1:1: F821 undefined name 'os'", {}, "import os"),
        ("cart.py", "a: Any = 1\n", "cart.py:1:4: F821 undefined name 'Any'", {}, "from typing import Any"),
        (
            "src/web/cart.ts",
            "sum(1);\n",
            "src/web/cart.ts(1,1): error TS2304: Cannot find name 'sum'.",
            {"src/a.ts": "import { sum } from './sums';\n"},
            "../sums",
        ),
        (
            "Cart.java",
            "class Cart { List a; }\n",
            "Cart.java:1: error: cannot find symbol\n  symbol:   class List",
            {"A.java": "import java.util.List;\nclass A {}\n"},
            "import java.util.List;",
        ),
        (
            "cart.go",
            "package shop; var a = os.Args\n",
            "./cart.go:1:23: undefined: os",
            {"a.go": 'package shop\n\nimport "os"\n'},
            'import "os"',
        ),
    ],
)
def test_an_undefined_name_is_imported_as_the_repository_does(path, text, log, other, line):
    assert line in fixed(log, {path: text, **other})[path]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.py": "from x import Tax\n", "b.py": "from y import Tax\n"}, "more than one way"),
        ({}, "nowhere"),
        ({"cart.py": "Tax()\ndef f(Tax): ...\n", "a.py": "from x import Tax\n"}, "is a variable"),
        ({"a.py": "from tax import Tax\n", "tax.py": "import cart\nclass Tax: ...\n"}, "circle"),
    ],
)
def test_an_import_that_is_in_doubt_is_not_added(files, reason):
    (offer,) = offered("cart.py:1:1: F821 undefined name 'Tax'", {"cart.py": "Tax()\n", **files})
    assert reason in offer.reason


@pytest.mark.parametrize(
    ("code", "elsewhere", "line"),
    [
        ("email.lower()", "", None),
        ("token.user_id", "import token", None),
        ("email.message_from_string(a)", "", "import email"),
        ("email.utils.quote(a)", "", "import email.utils"),
        ("urllib.parse.quote(a)", "", "import urllib.parse"),
        ("xml.etree.ElementTree.parse(a)", "", "import xml.etree.ElementTree"),
        ("os.path.join(a)", "", "import os"),
        ("datetime.now()", "import datetime", "from datetime import datetime"),
        ("datetime.timedelta(1)", "from datetime import datetime", "import datetime"),
        ("time.sleep(1)", "from datetime import time", "import time"),
        ("copy(a)", "import copy", None),
        ("time.monotonic()\ndef expire(time): return time + 1", "", "import time"),
    ],
)
def test_a_name_of_the_standard_library_is_imported_only_as_its_use_allows(code, elsewhere, line):
    name = code.replace("(", ".").partition(".")[0]
    change = fixed(f"cart.py:1:1: F821 undefined name '{name}'", {"cart.py": f"{code}\n", "a.py": elsewhere})
    assert [text.partition("\n")[0] for text in change.values()] == ([line] if line else [])


@pytest.mark.parametrize(
    ("module", "name", "home"),
    [
        ("boxes", "Cube", "boxes.shapes"),
        ("boxes", "Disc", "boxes.shapes"),
        ("boxes", "Seal", "tape"),
        ("boxes", "stick", "tape"),
        ("boxes", "Twin", None),
        ("boxes", "Crate", None),
        ("boxes", "Box", None),
        ("boxes.core", "Tray", None),
        ("boxes.core", "fold", None),
        ("boxes.core", "size_of", None),
    ],
)
def test_a_removed_name_is_looked_up_in_the_installed_source(module, name, home):
    change = fixed(lacks(module, name), {"shop/cart.py": f"from {module} import {name}\n\n{name}()\n"})
    assert change == ({"shop/cart.py": f"from {home} import {name}\n\n{name}()\n"} if home else {})


def test_names_that_moved_together_change_together_and_the_smaller_edit_follows():
    files = {"shop/cart.py": "from boxes import Cone, Cube\n", "shop/a.py": "from boxes import Cube\n"}
    whole, small = offered(lacks("boxes", "Cone"), files)
    assert whole.title == "Import Cone, Cube from boxes.shapes"
    assert (whole.change.paths, small.change.paths) == (["shop/cart.py", "shop/a.py"], ["shop/cart.py"])


def test_without_the_installed_source_it_says_so():
    (offer,) = offered(lacks("boxes", "Cube"), {"shop/cart.py": "from boxes import Cube\n"}, packages=None)
    assert isinstance(offer, Skipped)
    assert "not at hand" in offer.reason


def test_a_package_is_declared_only_under_a_name_that_the_repository_shows():
    log = raised("ModuleNotFoundError: No module named 'text_tools'")
    files = {"shop/cart.py": "import text_tools\n", "requirements.txt": "flask\n"}
    assert fixed(log, files) == {}
    files["docs/requirements.txt"] = "Text-Tools>=2\n"
    assert fixed(log, files) == {"requirements.txt": "flask\ntext-tools>=2\n"}


def test_a_workspace_declares_a_package_as_its_sibling_does():
    def package(**needs):
        return json.dumps({"dependencies": needs}, indent=2)

    log = "web/a.ts(1,1): error TS2307: Cannot find module 'ms' or its corresponding type declarations."
    files = {
        "web/a.ts": "import 'ms';\n",
        "web/package.json": package(z="1"),
        "api/package.json": package(ms="^2"),
    }
    assert fixed(log, files) == {"web/package.json": package(ms="^2", z="1")}
