"""Tools that Evo has no reader for, taught with one name and shown another."""

import pytest

from bot.kernel.change import Files
from bot.kernel.rewrite import Lesson, learn
from bot.kernel.rewrite.messages import follow
from bot.kernel.signals import read_log
from tests.kernel.rewrite.support import applied, fix, raised, trees


def followed(teacher, log, files):
    lesson = Lesson.from_json(learn([teacher]).to_json())
    return applied(files, follow(lesson.messages, read_log(log), Files(files)))


def said(message, path="a.py", line=1):
    return f"{path}:{line}:1: error: {message}\n"


OUTDATED, IDLE = "'{}' is outdated since {}, prefer '{}'", "nothing needs module {}"

GENERAL = {
    "a replacement": (
        said(OUTDATED.format("fetch", 2.1, "load")),
        "-|x = db.fetch(1)\n+|x = db.load(1)\n",
        said(OUTDATED.format("put", 3.4, "store"), "b.py", 2),
        "a.put()\n-|cache.put(k, output)\n+|cache.store(k, output)\n",
    ),
    "a replacement with no quotes": (
        said("spell colour as color"),
        "-|# the colour\n+|# the color\n",
        said("spell grey as gray", "b.py"),
        "-|x = 1  # as grey as\r\n+|x = 1  # as gray as\r\ny = 2\r\n",
    ),
    "a place inside the message": (
        "lint: a.py line 2: banned word colour (write color)\n##[error]Process completed with exit code 1.\n",
        "x = 1\n-|# colour\n+|# color\n",
        "lint: b.py line 1: banned word grey (write gray)\n##[error]Process completed with exit code 1.\n",
        "-|# grey\n+|# gray\n# grey\n",
    ),
    "several lines of a script": (
        "[style] a.py line 1: replace utcnow with now\n##[error]Process completed with exit code 1.\n",
        "-|t.utcnow()\n+|t.now()\n",
        "[style] b.py line 1: replace warn with warning\n[style] b.py line 2: replace xx with yy\n"
        "##[error]Process completed with exit code 1.\n",
        "-|log.warn(1)\n-|a.xx\n+|log.warning(1)\n+|a.yy\n",
    ),
    "advice beneath the message": (
        "error: old api `foo`\n --> a.py:1:3\n  = help: use `bar` instead\n",
        "-|a.foo()\n+|a.bar()\n",
        "error: old api `p`\n --> b.py:1:7\n  = help: use `q` instead\n",
        "-|p = x.p()\n+|p = x.q()\n",
    ),
    "an import": (
        said(IDLE.format("os")),
        "-|import os\nimport sys\n\nsys.exit()\n",
        said(IDLE.format("loads"), "b.py"),
        "-|from json import dumps, loads\n+|from json import dumps\n\ndumps(1)\n",
    ),
    "a variable": (
        said("'spare' is never read", line=2),
        "def f():\n-|    spare = 1\n    return 2\n",
        said("'extra' is never read", "b.py", 3),
        "class A:\n    def g(self):\n-|        extra = 'x'\n        return 3\n",
    ),
    "a list item": (
        said("flag 'old' is retired"),
        "-|FLAGS = [old, fast]\n+|FLAGS = [fast]\n",
        said("flag 'slow' is retired", "b.py"),
        "-|run(quick, slow)\n+|run(quick)\n",
    ),
    "a call around the name": (
        said("'path' must be text"),
        "-|run(path)\n+|run(str(path))\n",
        said("'folder' must be text", "b.py"),
        "-|go(1, folder)\n+|go(1, str(folder))\n",
    ),
    "a mark at the end": (
        said("the line must end with ';'"),
        "-|x = 1\n+|x = 1;\n",
        said("the line must end with ','", "b.py", 2),
        "a = 1\n-|y = f(2)\n+|y = f(2),\n",
    ),
    "a line above": (
        said("mark it with 'public'"),
        "+|@public\ndef f(): ...\n",
        said("mark it with 'internal'", "b.py", 2),
        "class A:\n+|    @internal\n    def g(self): ...\n",
    ),
    "the line itself": (
        said("stray debugging call", line=2),
        "x = 1\n-|dump(x)\n",
        said("stray debugging call", "b.py", 2),
        "def f(y):\n-|    dump(y, depth=len(y))\n    dump(y)\n",
    ),
    "spacing": (
        said("two spaces go before a comment"),
        "-|x = 1 # one\n+|x = 1  # one\n",
        said("two spaces go before a comment", "b.py"),
        "-|f(a, b) # two\n+|f(a, b)  # two\n",
    ),
    "several reports": (
        said(IDLE.format("os")),
        "-|import os\nx = 1\n",
        said(IDLE.format("re"), "b.py") + said(IDLE.format("csv"), "b.py", 3),
        "-|import re\nimport sys\n-|import csv\n\nsys.exit()\n",
    ),
}


@pytest.mark.parametrize(("taught", "teacher", "log", "target"), GENERAL.values(), ids=GENERAL)
def test_a_fix_that_follows_from_its_message_is_made_for_another_name(taught, teacher, log, target):
    before, after = trees({"b.py": target})
    assert followed(fix(taught, {"a.py": teacher}), log, before) == after


def test_a_word_beside_the_name_changes():
    teacher = fix(said("'rate' is never changed", "a.js"), {"a.js": "-|var rate = 1\n+|const rate = 1\n"})
    log, files = said("'size' is never changed", "b.js"), {"b.js": "var size = f(2); var n\n"}
    assert followed(teacher, log, files) == {"b.js": "const size = f(2); var n\n"}


LEFT = {
    "the import is used": ("an import", said(IDLE.format("re"), "b.py"), "import re\nre.I\n"),
    "another message": ("an import", said("nothing tests module re", "b.py"), "import re\n"),
    "the value is a call": ("a variable", said("'job' is never read", "b.py"), "job = start()\n"),
    "the name is used below": ("a variable", said("'n' is never read", "b.py"), "n = 1\nprint(n)\n"),
    "the body would be empty": ("a variable", said("'n' is never read", "b.py", 2), "def f():\n    n = 1\n"),
    "twice on the line": ("a replacement", said(OUTDATED.format("a", 1, "b"), "b.py"), "x.a('a')\n"),
    "on another line": ("a replacement", said(OUTDATED.format("put", 1, "b"), "b.py"), "y = 1\nx.put()\n"),
    "the new name is not imported": (
        "a replacement",
        said(OUTDATED.format("put", 1, "store"), "b.py", 2),
        "from db import put\nput(1)\n",
    ),
    "another kind of line": ("the line itself", said("stray debugging call", "b.py"), "save(x)\n"),
    "half of a statement": ("the line itself", said("stray debugging call", "b.py"), "dump(\n    x)\n"),
    "a line with a body": ("a variable", said("'n' is never read", "b.py"), "n = 1 + \\\n    2\n"),
    "done already": ("a line above", said("mark it with 'api'", "b.py", 2), "@api\ndef f(): ...\n"),
}


@pytest.mark.parametrize(("lesson", "log", "text"), LEFT.values(), ids=LEFT)
def test_a_line_that_the_rule_does_not_fit_is_left(lesson, log, text):
    taught, teacher, *_ = GENERAL[lesson]
    assert followed(fix(taught, {"a.py": teacher}), log, {"b.py": text}) == {"b.py": text}


@pytest.mark.parametrize(
    ("log", "teacher"),
    [
        (said("'fetch' is outdated"), "-|db.fetch(1)\n+|db.load(1)\n"),
        (said("no field 'size'. Did you mean 'sizes'?"), "-|a.size\n+|a.sizes\n"),
        (said("undefined name 'audit'"), "-|audit = audit\nx = 1\n"),
        (said("undefined name 'os'"), "+|import os\nos.sep\n"),
        (raised("AttributeError: module 'np' has no attribute 'float'", "a.py"), "-|np.float\n+|float\n"),
        (raised("KeyError: 'id'", "a.py"), "-|row['id']\n+|row.get('id')\n"),
        (raised("AssertionError: assert 'new' == 'old'", "a.py"), "-|f('old')\n+|f('new')\n"),
        (said("use 'Path', not 'join'", line=2), "+|from pathlib import Path\nx = 1\n-|join(a)\n+|Path(a)\n"),
        (said("a result is needed"), "+|return_value = 0\nx = 1\n"),
    ],
    ids=[
        "unnamed",
        "a guess",
        "dropped",
        "imported",
        "moved",
        "raised",
        "compared",
        "needs more",
        "invented",
    ],
)
def test_a_fix_that_took_more_than_the_message_is_not_generalised(log, teacher):
    assert learn([fix(log, {"a.py": teacher})]).messages == ()


@pytest.mark.parametrize(
    ("message", "teacher"),
    [
        ("'Crate' is deprecated", "-|new Crate(1)\n+|Crate.sized(1)\n"),
        ("'Crate' is unsafe", "-|new Crate(1)\n-|new Crate(s)\n+|Crate.sized(1)\n+|Crate.of(s)\n"),
    ],
)
def test_a_choice_that_the_teacher_made_is_not_generalised(message, teacher):
    assert learn([fix(said(message, "a.js"), {"a.js": teacher})]).messages == ()
