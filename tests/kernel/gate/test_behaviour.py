"""Fixes that satisfy a linter and break the program, as the engine screens them."""

from datetime import UTC, datetime

import pytest

from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.progress import Progress
from bot.kernel.memory.tables import connect
from bot.kernel.repair import Mutation, Policy, Problem, Try, screen
from bot.kernel.signals import read_log

UNUSED = "a.py:1:1: F401 'b' imported but unused"
MISSPELT = "a.py:1: recieve ==> receive"
FIXTURE = "import pytest\n\n@pytest.fixture(\n    autouse=True\n)\ndef offline():\n    yield\n"


def refusal(log, tool, path, before, after, others=None):
    tree = Files({path: before, **(others or {})})
    problem = Problem((read_log(log),), tree, Memory(connect(), None), Config(), datetime.now(UTC), "")
    mutation = Mutation(Change((FileChange(path, before, after),)), "tool", "", "", tool=tool)
    step = screen(problem, Progress(), mutation, Policy())
    return None if isinstance(step, Try) else step.reason


@pytest.mark.parametrize(
    ("path", "line", "rest", "others", "reason"),
    [
        ("a.py", "from json import loads", "", {"b.py": "from a import loads\n"}, "takes it"),
        ("a.py", "from os import sep", "", {"b.py": "import a\nprint(a.sep)\n"}, "takes it"),
        ("a.py", "import os", "", {"b.py": "from a import *\nos.sep\n"}, "takes it"),
        ("a.py", "import os", "", {"b.py": "from a import (\n    b,\n    os,\n)\n"}, "takes it"),
        ("a.py", "import b", "", {"b.py": "@register\ndef f(): ...\n"}, "effects"),
        ("a.py", "import b", "", {"b.py": "from c import KINDS\nKINDS['lru'] = 1\n"}, "effects"),
        ("a.py", "import b", "", {"b.py": "from c import KINDS\nKINDS.append(1)\n"}, "effects"),
        ("a.py", "import b", "", {"b.py": "import json\njson.dumps = repr\n"}, "effects"),
        ("a.py", "import math", '"""\n>>> math.pi > 3\nTrue\n"""', {}, "doctest"),
        ("a.py", "import readline", "", {}, "effects"),
        ("a.py", "from mpl_toolkits.mplot3d import Axes3D", "", {}, "effects"),
        ("env.py", "from models import User", "target_metadata = 1", {"models.py": ""}, "tables"),
        ("test_a.py", "from b import offline", "", {"b.py": FIXTURE}, "fixture"),
        ("test_a.py", "from b import TestB", "", {"b.py": "class TestB:\n\n    def test(s): ..."}, "tests"),
        ("conftest.py", "from plugin import client", "", {}, "for others"),
        ("a.js", "import look from './a.css'", "", {}, "effects"),
        ("a.js", "var should = require('should')", "", {}, "effects"),
        ("a.js", "import b from './b.js'", "", {"b.js": "window.b = 1\n"}, "effects"),
        ("a.jsx", "import React from 'react'", "export default <p />", {}, "JSX"),
        ("a.go", 'import "image/png"', "var read = image.Decode", {}, "effects"),
    ],
)
def test_an_import_that_is_needed_stays(path, line, rest, others, reason):
    assert reason in refusal(UNUSED, "ruff-check", path, f"{line}\n{rest}\n", f"{rest}\n", others)


@pytest.mark.parametrize(
    ("path", "line", "rest", "others"),
    [
        ("a.py", "import os", "", {"b.py": "import os\nimport a\n"}),
        ("a.py", "import os", "", {f"m{n}.py": "import os\nimport a\n" for n in range(210)}),
        ("a.py", "import os", "", {"b.py": "import os\nfrom a import *\nos.sep\n"}),
        ("a.py", "import b", "", {"b.py": "@functools.cache\ndef f(): ...\n"}),
        ("a.py", "from b import f", "", {"b.py": "@app.route\ndef f(): ...\n"}),
        (
            "test_a.py",
            "from b import make",
            "def test_a(): assert a()",
            {"b.py": f"def make(): ...\n\n{FIXTURE}"},
        ),
        ("a.py", "import b", "", {"b.py": "KINDS = {}\nSIZES: list[int] = []\n"}),
        ("a.py", "import math", '"""\n>>> import math\n>>> math.pi > 3\nTrue\n"""', {}),
        ("conftest.py", "import pytest", "", {}),
        ("s/__init__.py", "import os", "", {}),
        ("a.js", "import look from './a.css'", "import './a.css'", {}),
        ("a.js", "import look from './a.module.css'", "", {}),
        ("a.tsx", "import React from 'react'", "export default <p />", {}),
    ],
)
def test_any_other_import_goes(path, line, rest, others):
    assert refusal(UNUSED, "ruff-check", path, f"{line}\n{rest}\n", f"{rest}\n", others) is None


def test_a_hook_that_does_not_say_what_it_removed_is_held_to_the_same():
    log = "autoflake....Failed\n- hook id: autoflake\n- files were modified by this hook\n"
    assert "effects" in refusal(log, "pre-commit", "a.py", "import readline\na = 1\n", "a = 1\n")


@pytest.mark.parametrize(
    ("path", "text", "is_refused"),
    [
        ("a.py", "def recieve(): ...\n", True),
        ("a.py", "# We recieve it.\nbus.emit('order.recieve')\n", True),
        ("a.py", "a = {'recieve': 1}\n", True),
        ("a.yml", "mode: recieve\n", True),
        ("a.md", "See https://example.com/recieve\n", True),
        ("a.md", "We recieve it.\n", False),
        ("a.py", "a = 1  # recieve\n", False),
        ("a.py", '"""Send, or\nrecieve.\n"""\n', False),
        ("a.js", "throw Error('cannot recieve this')\n", False),
    ],
)
def test_spelling_is_corrected_only_in_prose(path, text, is_refused):
    reason = refusal(MISSPELT, "codespell", path, text, text.replace("recieve", "receive"))
    assert reason is None if not is_refused else "may rely on" in reason
