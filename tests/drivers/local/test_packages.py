import sys

from bot.drivers.local.packages import Installed
from bot.kernel.names.installed import Library


def test_the_check_s_own_environment_is_read_and_never_imported(tmp_path):
    library = tmp_path / "env/lib/python3.12/site-packages"
    (library / "boxes").mkdir(parents=True)
    (library / "boxes/__init__.py").write_text("raise SystemExit\n")
    (library / "boxes/shapes.py").write_text("class Cube: ...\n")
    installed = Installed(tmp_path, "make test", f'File "{library}/boxes/__init__.py", line 1')
    assert Library(installed, "boxes").home("boxes", "Cube") == "boxes.shapes"


def test_the_standard_library_of_the_check_s_python_is_among_the_packages(tmp_path):
    installed = Installed(tmp_path, f"CI=1 {sys.executable} -m pytest", "")
    assert Library(installed, "collections").home("collections", "Mapping") == "collections.abc"
