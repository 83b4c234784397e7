import re

import pytest

from bot.kernel.change import Files
from bot.kernel.config import Config
from bot.kernel.genes.builtin import builtin_genes
from bot.kernel.genes.editing import change_of
from bot.kernel.genes.reading import read_gene
from bot.kernel.rewrite.declared import Unsure
from bot.kernel.signals.failure import Signal


def gene(rules):
    return read_gene("a.yml", f"summary: a\nsignals: [a]\nrules:\n{rules}", Config()).definition


def built_in(name):
    return next(each.definition for each in builtin_genes() if each.id == f"builtin.{name}")


def edited(definition, files, message="a", sites=(("app.py", 1),)):
    signal = Signal("python", "Error", message, *sites[0], sites=sites)
    return {file.path: file.after for file in change_of(definition, [signal], Files(files))}


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("", {"app.py": "a.new\nb.new\nc.old\n"}),
        ("where: line", {"app.py": "a.new\nb.old\nc.old\n"}),
        ("where: file", {"app.py": "a.new\nb.new\nc.new\n"}),
        ("where: repository", {"app.py": "a.new\nb.new\nc.new\n", "other.py": "d.new  # d.old\n"}),
    ],
)
def test_where_says_how_far_an_attribute_changes(where, expected):
    files = {"app.py": "a.old\nb.old\nc.old\n", "other.py": "d.old  # d.old\n", "vendor/lib.py": "e.old\n"}
    rule = gene(f"- attributes: {{old: new}}\n  {where}")
    assert edited(rule, files, sites=(("app.py", 1), ("app.py", 2))) == expected


def test_the_line_that_raised_is_the_nearest_one_in_the_repository():
    rule, sites = gene("- attributes: {old: new}\n  where: line"), (("lib/core.pyx", 1), ("app.py", 2))
    assert edited(rule, {"app.py": "a.old\nb.old\n"}, sites=sites) == {"app.py": "a.old\nb.new\n"}


def test_a_method_that_the_repository_defines_changes_only_where_the_log_points():
    files = {"app.py": "a.old()\nb.old()\n", "own.py": "class B:\n    def old(self): ...\n"}
    assert edited(gene("- attributes: {old: new}\n  where: repository"), files) == {
        "app.py": "a.new()\nb.old()\n"
    }


def test_logged_lines_follow_the_edits_of_earlier_rules():
    rules = '- text: "# head"\n  to: "# one\\n# two"\n  files: ["*.py"]\n- attributes: {old: new}'
    after = edited(gene(rules), {"app.py": "# head\na.old\nb.old\n"}, sites=(("app.py", 3),))
    assert after == {"app.py": "# one\n# two\na.old\nb.new\n"}


def test_text_keeps_line_ends_and_bytes_that_are_not_utf_8():
    rule = gene("- text: v(\\d) (\\S+)\n  to: w\\1 \\2\n  files: [notes]")
    assert edited(rule, {"notes": "caf\udce9 v1 \udce9\r\n\xe9 v2 b\r\n"}) == {
        "notes": "caf\udce9 w1 \udce9\r\n\xe9 w2 b\r\n"
    }


def test_a_rule_that_would_write_without_end_gets_no_fix():
    with pytest.raises(Unsure, match="more than 100,000 characters"):
        edited(gene(f"- text: a\n  to: {'a' * 10_000}\n  files: ['*']"), {"app.py": "a" * 1_000_000})


def test_unless_leaves_a_file_alone():
    rule = gene("- text: old\n  to: new\n  files: ['*']\n  unless: (?i)windows")
    assert edited(rule, {"a": "old", "b": "old on Windows"}) == {"a": "new"}


def test_a_module_that_would_still_be_imported_gets_no_fix():
    files = {"app.py": "import cgi\n\ncgi.escape(a)\ncgi.FieldStorage()\n"}
    with pytest.raises(Unsure, match="uses cgi in a way that the rules do not cover"):
        edited(built_in("python.cgi"), files, "No module named 'cgi'")


def test_an_unused_import_of_the_missing_module_goes_unless_another_file_takes_it():
    files = {"app.py": "import cgi\nimport os\n"}
    assert edited(built_in("python.cgi"), files, "No module named 'cgi'") == {"app.py": "import os\n"}
    with pytest.raises(Unsure):
        edited(built_in("python.cgi"), files | {"b.py": "from app import cgi\n"}, "No module named 'cgi'")


def test_an_error_in_a_dependency_gets_no_fix():
    files = {"app.py": "import library\n", "other.py": "import collections\n\ncollections.Mapping\n"}
    with pytest.raises(Unsure, match="a dependency may"):
        edited(built_in("python.collections-abc"), files, "module 'collections' has no attribute 'Mapping'")


def test_a_function_is_added_below_the_imports_and_above_the_comments_of_what_follows():
    before = '"""Sums."""\nfrom fractions import gcd\nimport os\n\n'
    before += "# Reduces.\ndef f(a):\n    return gcd(a, os.sep)\n"
    after = edited(built_in("python.gcd"), {"app.py": before})["app.py"]
    assert after.startswith('"""Sums."""\nimport os\n\n\ndef _gcd(a, b):\n')
    assert after.endswith(" else a\n\n\n# Reduces.\ndef f(a):\n    return _gcd(a, os.sep)\n")


APPEND = ("pandas.append", "'DataFrame' object has no attribute 'append'")


@pytest.mark.parametrize(
    ("name", "message", "imports", "use", "expected"),
    [
        (*APPEND, "import pandas as pd", "a = pd.DataFrame().append(b)", "return pd.concat("),
        (
            "flask.safe-join",
            "module 'flask' has no attribute 'safe_join'",
            "import flask\nfrom werkzeug import exceptions, utils as tools",
            "flask.safe_join(flask.g.a, tools, exceptions)",
            "raise exceptions.NotFound",
        ),
    ],
)
def test_an_added_function_uses_the_imports_that_the_file_has(name, message, imports, use, expected):
    before = f"{imports}\n\n{use}\n"
    after = edited(built_in(name), {"app.py": before}, message, (("app.py", before.count("\n")),))["app.py"]
    assert (re.findall(r"(?m)^.*import .*", after), expected in after) == (imports.split("\n"), True)


@pytest.mark.parametrize(
    "before",
    [
        "import pandas as parts\n\na = a.append(b)\n",
        "import pandas as pd\n\npd = pd.append(b)\n",
        "def f():\n    import pandas as pd\na = a.append(b)\n",
        "a = 1\n\na = a.append(b)\nimport pandas as pd\n",
    ],
    ids=["the function's own name", "a name that is assigned", "in a function", "too late"],
)
def test_an_added_function_does_not_use_an_import_that_it_cannot_rely_on(before):
    after = edited(built_in(APPEND[0]), {"app.py": before}, APPEND[1], (("app.py", 3),))["app.py"]
    assert ("import pandas\n" in after, "return pandas.concat(" in after) == (True, True)


def test_a_function_that_was_added_under_the_files_imports_is_not_added_again():
    before = "import pandas as pd\n\na = pd.DataFrame().append(b)\n"
    once = edited(built_in(APPEND[0]), {"app.py": before}, APPEND[1], (("app.py", 3),))["app.py"]
    more = f"{once}c = a.append(b)\n"
    twice = edited(built_in(APPEND[0]), {"app.py": more}, APPEND[1], (("app.py", more.count("\n")),))
    assert twice == {"app.py": f"{once}c = _appended(a, b)\n"}


def test_an_added_function_is_not_rewritten_to_call_itself():
    loop = built_in("python.asyncio-event-loop")
    once = edited(loop, {"app.py": "import asyncio\n\nasyncio.get_event_loop()\n"})
    with pytest.raises(Unsure, match="nothing to change"):
        edited(loop, once)


def test_an_added_function_takes_another_name_if_the_file_uses_its_own():
    before = "from fractions import gcd\n\n\ndef _gcd(numbers):\n    return gcd(*numbers)\n"
    names = {}
    exec(edited(built_in("python.gcd"), {"app.py": before})["app.py"], names)
    assert names["_gcd"]([12, 18]) == 6


def test_a_module_that_passes_the_removed_function_on_defines_it():
    files = {"app.py": "from fractions import gcd\n", "user.py": "from app import gcd\n"}
    names = {}
    exec(edited(built_in("python.gcd"), files, "cannot import name 'gcd' from 'fractions'")["app.py"], names)
    assert names["gcd"](12, 18) == 6


def test_a_use_under_a_version_test_changes_if_its_import_fails_for_every_version():
    before = "from django.utils import six\n\nif six.PY3:\n    text = six.text_type\n"
    after = edited(built_in("django.six"), {"app.py": before}, "cannot import name 'six' from 'django.utils'")
    assert after == {"app.py": "if True:\n    text = str\n"}


def test_coroutines_keep_their_meaning():
    before = """from asyncio import coroutine

class Lock:
    @coroutine
    def acquire(self):
        def numbers():
            yield from range(2)
        return (yield from self.a or self.b)

    def __await__(self):
        yield from self.acquire()
"""
    after = edited(built_in("python.asyncio-coroutine"), {"app.py": before})["app.py"]
    assert "import" not in after
    assert "    async def acquire(self):\n        def numbers():\n            yield from range(2)\n" in after
    assert "return (await (self.a or self.b))" in after
    assert "    def __await__(self):\n        yield from self.acquire().__await__()" in after


@pytest.mark.parametrize("body", ["yield", "return loop.run_in_executor(None, g)"])
def test_a_function_that_async_def_would_change_keeps_a_decorator(body):
    before = f"import asyncio\n\n@asyncio.coroutine\ndef f():\n    {body}\n"
    after = edited(built_in("python.asyncio-coroutine"), {"app.py": before})["app.py"]
    assert after.endswith(f"@_coroutine\ndef f():\n    {body}\n")


def test_a_plain_generator_that_yields_from_a_coroutine_gets_no_fix():
    before = "import asyncio\n@asyncio.coroutine\ndef f():\n    pass\ndef g():\n    yield from f()\n"
    with pytest.raises(Unsure, match="g is a plain generator"):
        edited(built_in("python.asyncio-coroutine"), {"app.py": before})


def test_an_argument_is_added_only_where_it_is_surely_absent():
    calls = ["(A)", "(A, m.PROTECT)", "(A, on_delete=m.PROTECT)", "(A, **more)", "(\n    A,\n)"]
    before = "from django.db import models as m\n" + "".join(f"m.ForeignKey{call}\n" for call in calls)
    after = before.replace("(A)", "(A, on_delete=m.CASCADE)").replace(
        "A,\n", "A,\n    on_delete=m.CASCADE,\n"
    )
    assert edited(built_in("django.on-delete"), {"app.py": before}) == {"app.py": after}
