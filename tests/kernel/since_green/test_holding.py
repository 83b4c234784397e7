import json

import pytest

from bot.kernel.change import Edited, Files
from bot.kernel.since_green import Difference
from bot.kernel.since_green.holding import hold, lifted

SIX = Difference("pypi", "six", "1.16", "2.0")
MS = Difference("npm", "ms", "2.1.2", "2.2.0")
NOTE = "  # stop-gap: six 2.0 broke the build"


def package(**tables):
    return json.dumps({"name": "shop", **tables}, indent=2) + "\n"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("requirements.txt", "flask\r\nsix>=1.1\r\n", f"flask\r\nsix>=1.1,<2.0{NOTE}\r\n"),
        ("requirements.txt", "flask\n", f"flask\nsix<2.0{NOTE}\n"),
        ("requirements.txt", "Six  # for text\n", "Six<2.0  # for text\n"),
        (
            "pyproject.toml",
            '[project]\ndependencies = [\n    "six>=1,<3",\n]\n',
            f'[project]\ndependencies = [\n    "six>=1,<2.0",{NOTE}\n]\n',
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\nsix = "*"\n',
            f'[tool.poetry.dependencies]\nsix = "<2.0"{NOTE}\n',
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\nflask = "^2"\n\n[tool.black]\n',
            f'[tool.poetry.dependencies]\nflask = "^2"\nsix = "<2.0"{NOTE}\n\n[tool.black]\n',
        ),
        (
            "setup.cfg",
            "[options]\ninstall_requires =\n    six\n",
            "[options]\ninstall_requires =\n    six<2.0\n",
        ),
        ("package.json", package(dependencies={"ms": "^2"}), package(dependencies={"ms": ">=2.1.2 <2.2.0"})),
        ("package.json", package(), package(overrides={"ms": ">=2.1.2 <2.2.0"})),
    ],
)
def test_a_hold_limits_one_package_and_can_be_lifted(path, before, after):
    tree = Files({path: before})
    held = Edited(tree, change := hold(MS if path == "package.json" else SIX, tree))
    assert held.read(path) == after
    assert Edited(held, lifted(change, held)).read(path) == before


def test_a_version_that_went_down_is_not_held():
    assert not hold(Difference("pypi", "six", "2.0", "1.16"), Files({"requirements.txt": "six\n"}))


def test_lifting_keeps_later_edits_and_leaves_a_hold_that_people_changed():
    change = hold(SIX, Files({"requirements.txt": "six\n"}))
    (file,) = lifted(change, Files({"requirements.txt": f"flask\nsix<2.0{NOTE}\nidna\n"}))
    assert file.after == "flask\nsix\nidna\n"
    assert not lifted(change, Files({"requirements.txt": "six<1.9\n"}))
