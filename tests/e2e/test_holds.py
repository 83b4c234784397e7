"""A real release breaks a nightly run: itsdangerous 2.1 no longer has `json`."""

import shutil
import subprocess
import sys

import pytest

from bot.playground import samples
from tests.e2e.story import answer, finish

pytestmark = pytest.mark.full

CODE = "from itsdangerous import json\n\n\ndef pack(cart):\n    return json.dumps(cart)\n"
TEST = """\
import unittest

from shop import pack


class Shop(unittest.TestCase):
    def test_pack(self):
        self.assertEqual(pack([1]), "[1]")
"""
GENE = """\
summary: Import json from the standard library
signals: [cannot import name 'json' from 'itsdangerous']
rules:
  - rename: {itsdangerous.json: json}
"""
CULPRIT = "itsdangerous went from 2.0.1 to 2.1.2. That is the likely cause"


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for version in ("2.0.1", "2.1.2"):
        download = [sys.executable, "-m", "pip", "download", "-q", "-d", folder, f"itsdangerous=={version}"]
        subprocess.run(download, check=True)
    return sorted(folder.iterdir())


def broken_overnight(playground, wheels, index, manifest="requirements.txt"):
    """A project whose nightly run passed with the old release, and has just failed with the new."""
    install = f"python -m pip install --no-index --find-links {index} --target deps -r {manifest}"
    nightly = samples.workflow("[schedule, pull_request]", f"{install} && PYTHONPATH=deps python -m unittest")
    files = {"shop.py": CODE, "test_shop.py": TEST, manifest: "itsdangerous>=2\n"}
    shop = playground.project(files | nightly | {".github/evo.yml": "builtin_genes: false\n"})
    for wheel in wheels:
        shutil.copy(wheel, index)
        shop.run_nightly()
        playground.settle()
    return shop


def test_a_release_is_named_and_held_until_a_gene_mends_the_code(playground, wheels, tmp_path):
    shop = broken_overnight(playground, wheels, tmp_path)
    [held] = shop.bot_pulls
    assert (held.title, held.draft) == ("Stop-gap: hold itsdangerous below 2.1.2", False)
    assert shop.read("requirements.txt", held.head).startswith("itsdangerous>=2,<2.1.2  # stop-gap")
    assert CULPRIT in held.body
    assert CULPRIT in answer(playground, shop, held, "/evo why")

    shop.merge(held)
    shop.run_nightly()
    playground.settle()
    playground.evo.sweep()
    playground.settle()
    assert (shop.genes, len(shop.bot_pulls)) == ([], 1)

    shop.commit({".github/evo/genes/json.yml": GENE})
    playground.settle()
    playground.evo.sweep()
    playground.settle()
    _, mended = shop.bot_pulls
    assert (mended.draft, shop.conclusions(mended.head)) == (False, {"success"})
    assert shop.read("requirements.txt", mended.head) == "itsdangerous>=2\n"
    assert shop.read("shop.py", mended.head).startswith("import json\n")

    shop.close(mended)
    playground.evo.sweep()
    playground.settle()
    assert len(shop.bot_pulls) == 2


def test_the_model_is_told_the_culprit_where_nothing_can_hold_it(playground, model, wheels, tmp_path):
    model.script(finish())
    broken_overnight(playground, wheels, tmp_path, manifest="needs.list")
    assert CULPRIT in model.heard(0)
