import pytest

from bot.kernel.change import Files
from bot.kernel.config import Config
from bot.kernel.learning import Fix
from bot.kernel.repair import Mutation, Problem, Skipped
from bot.kernel.signals import read_log
from bot.sources import KNOWN, replay, siblings
from tests.kernel.memory.fixes import clock, learn, store_in
from tests.kernel.rewrite.support import change, raised


def lacks(name, module="depot"):
    return raised(f"AttributeError: module '{module}' has no attribute '{name}'", line=2)


def offers(tmp_path, old, new, log, text, **options):
    store = store_in(tmp_path)
    before, after = (
        {"app.py": f"import {'depot' if '.' not in n else n.rpartition('.')[0]}\n{n}(depot.x)\n"}
        for n in (f"depot.{old}", new)
    )
    learn(store, Fix(change(before, after), read_log(lacks(old)), "case", "vouched", vouched=True))
    problem = Problem(
        (read_log(log),), Files({"app.py": text}), store.read(), Config(), clock(), "", **options
    )
    return list(siblings.offers(problem))


@pytest.mark.parametrize(
    ("old", "new", "missing", "expected"),
    [
        ("Crate", "depot.boxes.Crate", "Barrel", "from depot.boxes import Barrel\nBarrel()\n"),
        ("uload_lazy", "depot.load_lazy", "unload", "from depot import nload\nnload()\n"),
        ("force_text", "depot.force_str", "smart_text", "from depot import smart_str\nsmart_str()\n"),
        ("float", "float", "int", "int()\n"),
    ],
)
def test_a_missing_name_is_moved_as_its_sibling_was(tmp_path, old, new, missing, expected):
    log = raised(f"ImportError: cannot import name '{missing}' from 'depot' (/lib/depot/__init__.py)")
    [guess] = offers(tmp_path, old, new, log, f"from depot import {missing}\n{missing}()\n")
    assert isinstance(guess, Mutation)
    assert (guess.change.files[0].after, guess.genes) == (expected, ())


@pytest.mark.parametrize(
    ("old", "new", "missing", "module"),
    [
        ("Crate", "depot.boxes.Crate", "Barrel", "yard"),
        ("Crate", "depot.Box", "Barrel", "depot"),
        ("float", "float", "matrix", "depot"),
    ],
)
def test_nothing_is_guessed_without_an_analogy(tmp_path, old, new, missing, module):
    assert offers(tmp_path, old, new, lacks(missing, module), f"import {module}\n{module}.{missing}\n") == []


def test_a_guess_needs_a_check_and_comes_after_exact_matches(tmp_path):
    text = "import depot\ndepot.Barrel\n"
    [offer] = offers(tmp_path, "Crate", "depot.boxes.Crate", lacks("Barrel"), text, unchecked=True)
    assert offer == Skipped("where Barrel went can be guessed from its siblings, but only with a check")
    assert KNOWN.index(replay) < KNOWN.index(siblings)
