import pytest

from bot.kernel.change import Files
from bot.kernel.rewrite import attribute, learn, propose
from bot.kernel.signals import read_log
from tests.kernel.rewrite.support import applied, assert_replays, fix, proposals, raised, reason, trees

GONE = raised("ImportError: cannot import name 'Crate' from 'depot' (/lib/depot/__init__.py)", line=2)
NO_ATTRIBUTE = raised("AttributeError: module 'depot' has no attribute 'Crate'", line=2)
OLD, USES = (
    "import sys\n-|from depot import Crate\n",
    "first = Crate(1)\nsecond = Crate(2)\nprint(sys.argv)\n",
)

TEACHERS = {
    "try": {"app.py": f"{OLD}+|try:\n+|    from depot.boxes import Box as Crate\n"
            f"+|except ImportError:\n+|    from depot import Crate\n{USES}"},
    "try, the old way first": {"app.py": f"{OLD}+|try:\n+|    from depot import Crate\n"
                               f"+|except ImportError:\n+|    from depot.boxes import Box as Crate\n{USES}"},
    "version test": {"app.py": f"{OLD}+|if sys.version_info < (3, 9):\n+|    from depot import Crate\n"
                     f"+|else:\n+|    from depot.boxes import Box as Crate\n{USES}"},
    "alias": {"app.py": f"{OLD}+|from depot.boxes import Box as Crate\n{USES}"},
    "module of its own": {
        "app.py": f"{OLD}+|from compat import Crate\n{USES}",
        "compat.py": "import sys\nif sys.version_info < (3,):\n    text = unicode\n"
        "+|    from depot import Crate\n"
        "else:\n    text = str\n+|    from depot.boxes import Box as Crate\n",
    },
}  # fmt: skip


@pytest.mark.parametrize("wrapping", TEACHERS)
def test_the_rename_is_learned_and_not_what_it_was_wrapped_in(wrapping):
    teacher = fix(GONE, TEACHERS[wrapping])
    target = "import os\n-|from depot import Crate\n-|Crate(os)\n+|from depot.boxes import Box\n+|Box(os)\n"
    assert_replays([teacher], GONE, {"app.py": target})
    assert attribute(teacher.change, teacher.failure) == teacher.change


def test_a_constant_of_the_teachers_own_gives_way_to_what_it_stands_for():
    teacher = """
        import depot
        +|try:
        +|    Crate = depot.Kinds.BOX
        +|except AttributeError:
        +|    Crate = depot.Crate
        -|ship(depot.Crate)
        +|ship(Crate)
    """
    target = "import depot as d\n-|x = d.Crate\n+|x = d.Kinds.BOX\n"
    assert_replays([fix(NO_ATTRIBUTE, {"app.py": teacher})], NO_ATTRIBUTE, {"app.py": target})


def test_a_method_that_is_chosen_by_version_is_learned_as_the_new_one():
    log = raised("AttributeError: 'Parser' object has no attribute 'read_old'", line=2)
    teacher = """
        import sys
        -|parser.read_old(f)
        +|read = parser.read_new if sys.version_info >= (3, 2) else parser.read_old
        +|read(f)
    """
    assert learn([fix(log, {"app.py": teacher})]).describe() == ["$x.read_old becomes $x.read_new"]


def test_the_failure_says_what_a_teachers_own_import_stands_for():
    teacher = fix(NO_ATTRIBUTE, {"app.py": "from .lib import depot\n-|depot.Crate\n+|depot.Box\n"})
    target = "import depot\n-|a = depot.Crate\n+|a = depot.Box\n-|b = depot.Crate\n+|b = depot.Box\n"
    assert_replays([teacher], NO_ATTRIBUTE, {"app.py": target})


def test_the_failure_says_what_a_targets_own_expression_stands_for():
    teacher = fix(NO_ATTRIBUTE, {"app.py": "import depot\n-|depot.Crate\n+|depot.Kinds.BOX\n"})
    target = "x = 1\n-|a = lazily().Crate\n+|a = lazily().Kinds.BOX\nb = other.Crate\n"
    assert_replays([teacher], NO_ATTRIBUTE, {"app.py": target})
    before, after = trees({"app.py": "import depot\n-|depot.Crate, a.Crate\n+|depot.Kinds.BOX, a.Crate\n"})
    assert applied(before, proposals([teacher], NO_ATTRIBUTE, before).candidates[0]) == after


def test_a_name_that_only_the_teacher_defines_is_never_written():
    teacher = fix(NO_ATTRIBUTE, {"app.py": "import depot\n-|f(depot.Crate)\n+|f(Crate)\nCrate = 3\n"})
    assert "Crate, which is not defined" in reason(
        [teacher], NO_ATTRIBUTE, {"app.py": "import depot\ndepot.Crate\n"}
    )


def test_a_package_that_the_repository_imports_or_has_installed_is_not_missing():
    log = raised("AttributeError: 'Table' object has no attribute 'append'", line=2)
    teacher = fix(log, {"app.py": "import grids\n-|t = t.append(r)\n+|t = grids.join([t, r])\n"})
    target = "+|import grids\n+|\nx = 1\n-|u = v.append(w)\n+|u = grids.join([v, w])\n"
    assert_replays([teacher], log, {"app.py": target, "other.py": "import grids\n"})
    assert "does not have" in reason([teacher], log, {"app.py": target})
    files, installed = Files(trees({"app.py": target})[0]), Files({"grids/__init__.py": ""})
    assert propose(learn([teacher]), (), read_log(log), files, installed).candidates


def test_the_syntax_inside_a_function_follows_its_head():
    log = raised("AttributeError: module 'tasks' has no attribute 'coroutine'", line=2)
    teacher = """
        import tasks
        -|@tasks.coroutine
        -|def run(lock):
        +|async def run(lock):
            print(tasks.now())
        -|    yield from tasks.sleep(1)
        +|    await tasks.sleep(1)
    """
    target = """
        -|import tasks
        -|@tasks.coroutine
        -|def fetch():
        +|async def fetch():
            def rows():
                yield from table
        -|    return (yield from get(rows))
        +|    return (await get(rows))
        def plain():
            yield from table
    """
    assert_replays([fix(log, {"app.py": teacher})], log, {"app.py": target})


def test_a_name_that_one_teacher_chose_for_its_own_code_needs_the_agreement_of_others():
    log = "app.py:3:1: E722 do not use bare 'except'\n"

    def caught(name, call):
        return f"try:\n    {call}()\n-|except:\n+|except {name}:\n    {call}.undo()\n"

    one, other, rival = (
        fix(log, {"app.py": caught(*each)})
        for each in (("Exception", "a"), ("Exception", "b"), ("KeyError", "c"))
    )
    target = {"app.py": "try:\n    go(1)\n-|except:\n+|except Exception:\n    pass\n" + "x = 1\n"}
    assert not learn([one]).describe()
    assert not learn([one, other, rival]).describe()
    assert_replays([one, other], log, target)


def test_a_rename_whose_arguments_had_to_change_is_not_passed_on_alone():
    teacher = """
        import sys
        -|from depot import Crate
        +|from depot import Box
        -|a = Crate("^a$")
        +|a = Box("a")
        x = 1
        -|b = Crate("b")
        +|b = Box("b")
    """
    assert "depot.Crate becomes depot.Box" not in learn([fix(GONE, {"app.py": teacher})]).describe()
