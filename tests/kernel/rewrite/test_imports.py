import pytest

from tests.kernel.rewrite.support import assert_replays, fix, raised, reason

GONE = raised("ImportError: cannot import name 'Crate' from 'depot'")
MOVED = fix(GONE, {"app.py": "-|from depot import Crate\n+|from depot.boxes import Crate\nCrate()\n"})
RENAMED = fix(GONE, {"app.py": "-|from depot import Crate\n-|Crate()\n+|from depot import Box\n+|Box()\n"})


@pytest.mark.parametrize(
    "target",
    [
        "-|from depot import Crate as C  # noqa\n+|from depot.boxes import Crate as C  # noqa\nC()\n",
        "-|from depot import Crate\n+|from depot.boxes import Crate\n__all__ = ['Crate']\n",
        "from depot import (\n    Axle,\n-|    Crate,\n    Van,\n)\n+|from depot.boxes import Crate\n",
        "-|from depot import Crate\n-|from depot.boxes import Bag, Tin\n"
        "+|from depot.boxes import Bag, Crate, Tin\n",
        "-|import depot\n-|depot.Crate()\n+|import depot.boxes\n+|depot.boxes.Crate()\n",
        "import depot\n+|import depot.boxes\n-|depot.Crate(depot.Van)\n+|depot.boxes.Crate(depot.Van)\n",
        "def f():\n-|    from depot import Crate, Van\n+|    from depot import Van\n"
        "+|    from depot.boxes import Crate\n    return Crate(Van)\n",
        "\ufeff" + "import os\r\n-|from depot import Crate\r\n+|from depot.boxes import Crate\r\nCrate(os)",
    ],
)
def test_a_moved_name_is_found_however_it_is_imported(target):
    assert_replays([MOVED], GONE, {"app.py": target})


@pytest.mark.parametrize(
    "target",
    [
        "-|from depot import Crate as _\n+|from depot import Box as _\n_('a')\n",
        "-|from depot import Axle, Crate\n-|x = Crate(y.Crate)\n"
        "+|from depot import Axle, Box\n+|x = Box(y.Crate)\n",
        "import depot as d\n-|d.Crate()\n+|d.Box()\nother.Crate()\n",
        "-|from depot import Box, Crate\n-|Crate(Box)\n+|from depot import Box\n+|Box(Box)\n",
    ],
)
def test_a_renamed_name_takes_its_uses_along(target):
    assert_replays([RENAMED], GONE, {"app.py": target})


def test_a_new_name_that_the_file_already_uses_is_imported_under_the_old_one():
    target = "-|from depot import Crate\n+|from depot import Box as Crate\nBox = 1\nCrate(Box)\n"
    assert_replays([RENAMED], GONE, {"app.py": target})


def test_a_fallback_for_old_versions_stays():
    guarded = "try:\n    from depot.boxes import Crate\nexcept ImportError:\n    from depot import Crate\n"
    target = "-|from depot import Crate\n+|from depot.boxes import Crate\n"
    assert_replays([MOVED], GONE, {"app.py": target, "compat.py": guarded})


def test_a_module_that_moved_takes_all_its_members():
    log = raised("ModuleNotFoundError: No module named 'fake'")
    teacher = fix(log, {"app.py": "-|import fake\n+|from unittest import fake\nfake.Thing()\n"})
    files = {
        "app.py": "-|from fake import call, patch\n+|from unittest.fake import call, patch\npatch(call)\n",
        "b.py": "import os\n-|import fake\n+|from unittest import fake\nfake.patch(os)\n",
    }
    assert_replays([teacher], log, files)


def test_a_module_that_moved_within_its_package_takes_members_that_the_teacher_did_not_show():
    log = raised("ModuleNotFoundError: No module named 'web.core.routes'")
    teacher = fix(
        log, {"app.py": "-|from web.core.routes import link\n+|from web.urls import link\nlink()\n"}
    )
    target = (
        "-|from web.core.routes import Missing, find\n+|from web.urls import Missing, find\nfind(Missing)\n"
    )
    assert_replays([teacher], log, {"app.py": target})


@pytest.mark.parametrize(
    "target",
    [
        "import datetime as dt\n-|x = dt.datetime.utcnow()\n+|x = dt.datetime.now(dt.timezone.utc)\n",
        "-|from datetime import datetime as D\n-|D.utcnow()\n+|from datetime import datetime as D, timezone\n"
        "+|D.now(timezone.utc)\n",
    ],
)
def test_new_names_are_spelled_in_the_targets_style(target):
    log = raised("DeprecationWarning: datetime.datetime.utcnow() is deprecated", line=2)
    teacher = """
        -|from datetime import datetime
        -|datetime.utcnow()
        +|from datetime import datetime, timezone
        +|datetime.now(timezone.utc)
    """
    assert_replays([fix(log, {"app.py": teacher})], log, {"app.py": target})


def test_a_missing_import_is_added_below_the_docstring():
    log = raised("NameError: name 'json' is not defined", line=2)
    teacher = fix(log, {"app.py": "+|import json\nimport os\njson.dumps(os.name)\n"})
    assert_replays([teacher], log, {"app.py": '"""Doc."""\n+|\n+|import json\n\nx = json.loads("1")\n'})


def test_an_unused_import_is_removed_and_no_other():
    log = "app.py:1:1: F401 'os' imported but unused\n"
    teacher = fix(log, {"app.py": "-|import os\nimport sys\nsys.exit()\n"})
    assert_replays([teacher], log, {"app.py": "-|import os, re\n+|import re\nx = 1\n", "b.py": "import os\n"})


@pytest.mark.parametrize(
    "target",
    [
        '-|import { act, spy } from "kit/test";\n+|import { spy } from "kit/test";\n'
        '+|import { act } from "kit";\n'
        "act(spy);\n",
        "-|import Kit, { use } from 'kit'\n-|import { act } from 'kit/test'\n"
        "+|import Kit, { act, use } from 'kit'\n"
        "act(Kit, use)\n",
        "-|const { act: run } = require('kit/test')\n+|const { act: run } = require('kit')\nrun()\n",
    ],
)
def test_javascript_imports(target):
    log = "src/a.ts(1,10): error TS2305: Module '\"kit/test\"' has no exported member 'act'.\n"
    teacher = fix(log, {"src/a.ts": "-|import { act } from 'kit/test'\n+|import { act } from 'kit'\nact()\n"})
    assert_replays([teacher], log, {"src/a.ts": target})


def test_rust_paths_with_and_without_use():
    log = "error: use of deprecated function `std::mem::blank`\n --> src/lib.rs:2:5\n"
    teacher = fix(log, {"src/lib.rs": "use std::mem;\n-|let a = mem::blank();\n+|let a = mem::zeroed();\n"})
    files = {
        "src/lib.rs": "fn f() {\n-|    std::mem::blank()\n+|    std::mem::zeroed()\n}\n",
        "src/b.rs": "-|use std::mem::{blank, swap};\n-|swap(blank());\n+|use std::mem::{zeroed, swap};\n"
        "+|swap(zeroed());\n",
    }
    assert_replays([teacher], log, files)


OLD_GO = 'a.go:4:2: SA1019: "io/oldio" has been deprecated since Go 1.19 (staticcheck)\n'


def go(imports, body):
    return {"a.go": f"package a\n\nimport (\n{imports})\n\nfunc f() {{\n{body}}}\n"}


def go_fix(module, old, new):
    return fix(
        OLD_GO, go(f'-|\t"io/oldio"\n+|\t"{module}"\n', f"-|\toldio.{old}(x)\n+|\t{module}.{new}(x)\n")
    )


def test_teachers_that_each_show_part_of_a_migration_add_up():
    teachers = [go_fix("os", "Slurp", "Slurp"), go_fix("io", "Drain", "ReadAll")]
    target = go(
        '\t"fmt"\n-|\told "io/oldio"\n+|\t"io"\n+|\t"os"\n\n\t"example.com/z"\n',
        "-|\tfmt.Print(old.Drain(old.Slurp(z.A)))\n+|\tfmt.Print(io.ReadAll(os.Slurp(z.A)))\n",
    )
    assert_replays(teachers, OLD_GO, target)
    assert "no fix has shown" in reason(teachers[:1], OLD_GO, target)


def test_a_module_of_the_teachers_own_must_exist_in_the_target():
    log = raised("ImportError: cannot import name 'Crate' from 'depot'", "shop/a.py")
    teacher = fix(
        log, {"shop/a.py": "-|from depot import Crate\n+|from shop.compat import Crate\nCrate(1)\n"}
    )
    target = {"shop/a.py": "-|from depot import Crate\n+|from shop.compat import Crate\nx = [Crate]\ny = 2\n"}
    assert "shop.compat" in reason([teacher], log, {"shop/a.py": "import os\nfrom depot import Crate\n"})
    assert_replays([teacher], log, target | {"shop/compat.py": "class Crate: ...\n"})


def test_a_parameter_that_hides_an_import_keeps_its_name():
    target = """
        -|from depot import Crate
        +|from depot import Box
        def pack(
            size, Crate
        ):
            return Crate(size)
        -|def ship(kind=wrap(1, Crate)):
        -|    return Crate()
        +|def ship(kind=wrap(1, Box)):
        +|    return Box()
    """
    assert_replays([RENAMED], GONE, {"app.py": target})


@pytest.mark.parametrize(
    "target",
    [
        "-|from web.core.routes import find\nfrom web.forms import Form\n+|from web.urls import find\n"
        "find(Form)\n",
        "from web.views import View\n-|from web.core.routes import find\n+|from web.urls import find\n"
        "from web.forms import Form\nfind(Form, View)\n",
        "-|from web.core.routes import (\n+|from web.urls import (\n    link,\n    find,\n)\nfind(link)\n",
    ],
    ids=["sorted imports stay sorted", "others stay in place", "a list keeps its layout"],
)
def test_where_a_moved_import_stands(target):
    log = raised("ModuleNotFoundError: No module named 'web.core.routes'")
    teacher = fix(log, {"app.py": "-|from web.core.routes import url\n+|from web.urls import url\nurl()\n"})
    assert_replays([teacher], log, {"app.py": target})


def test_one_member_shows_that_a_missing_module_moved_into_a_package():
    log = raised("ModuleNotFoundError: No module named 'fake'")
    teacher = fix(log, {"app.py": "-|from fake import call\n+|from unittest.fake import call\ncall()\n"})
    assert_replays([teacher], log, {"app.py": "-|import fake\n+|from unittest import fake\nfake.Thing()\n"})


def test_a_rule_holds_whether_or_not_its_name_comes_through_a_shim():
    log = "a.js:2:1: error: 'Blob' is deprecated as a constructor\n"
    shimmed = {"a.js": "import { Blob } from 'shim'\n-|a = new Blob('x')\n+|a = Blob.of('x')\n"}
    plain = {"a.js": "size = 1\n-|b = [new Blob('y')]\n+|b = [Blob.of('y')]\n"}
    assert_replays([fix(log, shimmed)], log, plain)
    assert_replays([fix(log, plain)], log, shimmed)


def test_a_fix_that_would_leave_the_failing_import_is_declined():
    teacher = "-|from depot import Crate\n-|Crate('^a', x)\n+|from depot import Box\n+|Box('a', x)\n"
    target = "from depot import Crate\nCrate('^a', y)\nCrate('^b', y)\n"
    assert "no fix has shown" in reason([fix(GONE, {"app.py": teacher})], GONE, {"app.py": target})
