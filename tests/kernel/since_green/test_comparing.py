import pytest

from bot.kernel.change import Files
from bot.kernel.signals import read_log, read_versions
from bot.kernel.since_green import GreenRun, compare
from tests.kernel.signals.samples import traceback

GREEN = "Python 3.11.9\nSuccessfully installed certifi-2024.1 flask-2.0.1 pillow-9.5 six-1.15\n"
VAGUE = traceback("ValueError: no total")


def compared(installed, error, before=None, after=None):
    before, after = Files(before or {}), Files(after or {})
    green = GreenRun("abc1234def", before, read_versions(GREEN))
    return compare(read_log(f"{GREEN}{installed}\n{error}"), after, green, after.paths())


@pytest.mark.parametrize(
    ("installed", "error", "culprit"),
    [
        (
            "certifi-2025.1 flask-2.3.0",
            traceback("ImportError: cannot import name 'x' from 'flask'"),
            "flask",
        ),
        (
            "pillow-10.0 six-2.0",
            traceback("AttributeError: module 'PIL.Image' has no attribute 'A'"),
            "pillow",
        ),
        ("flask-2.1 six-1.16", traceback("KeyError: 'a'", path="/e/site-packages/flask/app.py"), "flask"),
        ("six-1.16", VAGUE, "six"),
        ("six-1.16 flask-3.0", VAGUE, "flask"),
        ("six-1.16 flask-2.1", VAGUE, None),
        ("six-2.0\nPython 3.12.1", traceback("ModuleNotFoundError: No module named 'cgi'"), "python"),
    ],
)
def test_the_culprit_is_what_the_log_singles_out(installed, error, culprit):
    found = compared(f"Successfully installed {installed}", error).culprit
    assert (found and found.name) == culprit


def test_it_reads_as_a_sentence():
    since = compared("Successfully installed flask-2.3.0 six-1.16", traceback("OSError: flask is down"))
    assert str(since) == (
        "Since the last green run, at abc1234, flask went from 2.0.1 to 2.3.0. That is the likely cause: "
        "the error names it. Also changed: six went from 1.15 to 1.16."
    )


@pytest.mark.parametrize(("path", "is_suspect"), [("shop.py", False), ("README.md", True)])
def test_once_the_code_has_changed_a_release_needs_evidence_against_it(path, is_suspect):
    since = compared("Successfully installed six-1.16", VAGUE, after={path: "new"})
    assert (bool(since.culprit), since.own_change) == (is_suspect, not is_suspect)


@pytest.mark.parametrize(
    ("path", "entry"),
    [
        ("package-lock.json", '"node_modules/@shop/ms": {\n  "version": "VERSION"'),
        ("web/pnpm-lock.yaml", "packages:\n\n  '@shop/ms@VERSION':\n"),
        ("yarn.lock", '"@shop/ms@^1":\n  version "VERSION"\n'),
        ("uv.lock", '[[package]]\nname = "ms"\nversion = "VERSION"\n'),
    ],
)
def test_lock_files_give_the_versions_that_a_log_leaves_out(path, entry):
    before, after = ({path: entry.replace("VERSION", version)} for version in ("1.0.0", "2.0.0"))
    (difference,) = compared("", VAGUE, before, after).differences
    assert str(difference).endswith("ms went from 1.0.0 to 2.0.0")


def test_new_code_that_fails_inside_a_library_does_not_blame_its_minor_release():
    error = traceback("KeyError: 'a'", path="/e/site-packages/flask/app.py")
    assert compared("Successfully installed flask-2.1", error, after={"shop.py": "new"}).culprit is None
