import pytest

from bot.kernel.change import Change, FileChange
from bot.kernel.gate import undoing

NEEDS, CODE = "requirements.txt", "shop.py"
OTHER_WORK = FileChange("feature.py", None, "def feature():\n    return 1\n")


def verdict(path, base, head, fixed, others=(OTHER_WORK,), **options):
    review = Change((FileChange(path, base, head), *others))
    return next(undoing(Change((FileChange(path, head, fixed),)), review, **options), None)


@pytest.mark.parametrize(
    "versions",
    [
        (NEEDS, "werkzeug<3\n", "werkzeug<4\n", "werkzeug<3\n"),
        (NEEDS, "werkzeug<3\n", "werkzeug<4\n", "werkzeug<3.1\n"),
        (NEEDS, "werkzeug<3\n", "werkzeug<4\n", "Werkzeug==2.3.8\n"),
        (NEEDS, "werkzeug<3\n", "werkzeug<4\n", "werkzeug<4\nwerkzeug<2.9\n"),
        (NEEDS, "werkzeug>=2,<3\n", "werkzeug>=2\n", "werkzeug>=2,<2.9\n"),
        (NEEDS, "numpy==1.26\n", "numpy==2.1\n", "numpy==2.0\n"),
        (NEEDS, "numpy>=2\n", "numpy>=1.20\n", "numpy>=1.26\n"),
        (NEEDS, "a\nsix\n", "a\n", "a\nsix>=1.16\n"),
        (NEEDS, "a\n", "a\nb\nc\n", "a\nb\n"),
        ("package.json", '"react": "^17.0.2",\n', '"react": "^19.0.0",\n', '"react": "^18.2.0",\n'),
        ("pom.xml", "<version>4.1</version>\n", "<version>5.2</version>\n", "<version>4.9</version>\n"),
        ("go.mod", "require x.io/y v1.2.0\n", "require x.io/y v1.9.0\n", "require x.io/y v1.3.0\n"),
        ("Dockerfile", "FROM python:3.9\n", "FROM python:3.13\n", "FROM python:3.11\n"),
        ("uv.lock", 'version = "1.0"\n', 'version = "2.0"\n', 'version = "1.0"\n'),
        (CODE, "LIMIT = 10\n", "LIMIT = 50\n", "LIMIT = 20\n"),
        (CODE, "x = old(a)\n", "x = new(a, b)\n", "x = old(a, b)\n"),
        (CODE, "get(url)\n", "get(url, verify=True)\n", "get(url)\n"),
        (CODE, "a()\nlegacy()\nb()\n", "a()\nb()\n", "a()\nlegacy()\nb()\n"),
        (CODE, "a()\n", "a()\ncheck(user)\nb()\n", "a()\nb()\n"),
        (CODE, "a()\n", "a()\ncheck(user)\n", "a()\n# check(user)\n"),
        (CODE, "import simplejson as json\n", "import ujson as json\n", "import simplejson as json\n"),
        (CODE, None, "x = 1\n", None),
        (CODE, "x = 1\n", None, "x = 1\n"),
    ],
)
def test_a_fix_may_not_take_the_change_back(versions):
    assert verdict(*versions).rule == "undoing"


@pytest.mark.parametrize(
    "versions",
    [
        (CODE, "x = f(1)\n", "x = f( 1,'a' )\n", 'x = f(\n    1,\n    "a",\n)\n'),
        (CODE, "x = 1\n", "import os\nx = 1\n", "x = 1\n"),
        (CODE, "from a import b\n", "from a import (\n    b,\n    c,\n)\n", "from a import b\n"),
        (CODE, "import os\nos.x()\n", "os.x()\n", "import os\nos.x()\n"),
        (CODE, "", "x = collections.Mapping\n", "x = collections.abc.Mapping\n"),
        (CODE, "x = f(a)\n", "x = f(a, lenght)\n", "x = f(a, length)\n"),
        ("A.java", "f(a);\n", "f(a, b)\n", "f(a, b);\n"),
        (NEEDS, "flask<2\nwerkzeug<3\n", "flask<2\nwerkzeug<4\n", "flask<4\nwerkzeug<4\n"),
        (NEEDS, "numpy==1.26\n", "numpy==2.0\n", "numpy==2.0.1\n"),
        (NEEDS, "a\n", "a\nflask\n", "a\nflask\nwerkzeug<3\n"),
    ],
)
def test_a_fix_may_tidy_or_complete_the_change(versions):
    assert verdict(*versions) is None


def test_a_raised_bound_may_not_come_back_in_another_file_but_its_lock_file_may_follow():
    review = Change((FileChange("pyproject.toml", 'needs = ["werkzeug<3"]\n', 'needs = ["werkzeug<4"]\n'),))
    held = Change((FileChange("constraints.txt", None, "werkzeug<3\n"),))
    assert "holds werkzeug back" in next(undoing(held, review)).reason
    assert not list(undoing(Change((FileChange("a.lock", "werkzeug==2\n", "werkzeug==3\n"),)), review))


def test_dead_code_may_go_unless_nothing_else_is_under_review():
    versions = (CODE, "a()\n", "a()\nunused = 1\n", "a()\n")
    assert verdict(*versions, dead_code=True) is None
    assert "the whole change" in verdict(*versions, others=(), dead_code=True).reason
