import pytest

from bot.kernel.change import Files
from bot.kernel.rewrite import learn, propose
from bot.kernel.rewrite.messages import follow
from bot.kernel.signals import read_log
from tests.kernel.rewrite.support import applied, assert_replays, fix, proposals, raised, reason, trees

WARN = "DeprecationWarning: The 'shout' method is deprecated, use 'announce' instead"
SHOUT = fix(raised(WARN), {"app.py": "-|horn.shout('hi')\n+|horn.announce('hi')\n"})


def rust(message, line=1):
    return f"error: {message}\n --> src/lib.rs:{line}:5\n"


def eslint(message, rule, *lines):
    found = "".join(f"  {line}:1  error  {message}  {rule}\n" for line in lines)
    return f"/home/runner/work/app/app/a.js\n{found}\n✖ 1 problem (1 error, 0 warnings)\n"


def test_rules_read_as_what_they_do():
    assert learn([SHOUT]).describe() == [
        "$x.shout($a) becomes $x.announce($a)",
        """where the log says "The '$1' method is deprecated, use '$2' instead", "$1" becomes "$2\"""",
    ]


def test_a_method_changes_only_on_receivers_that_are_provably_like_the_one_that_failed():
    target = """
        import bells, crowd
        loud, other = bells.make(), 1
        made = bells.make(2)
        class Tower:
            def __init__(self):
                self._bell = bells.make(1)
        -|        self._bell.shout(1)
        +|        self._bell.announce(1)
        -|made.shout(2, 3), bells.make().shout()
        +|made.announce(2, 3), bells.make().announce()
        -|def ring(bell, typed: bells.make): return bell.shout(), typed.shout()
        +|def ring(bell, typed: bells.make): return bell.shout(), typed.announce()
        crowd.shout(4), other.shout(5)
    """
    assert_replays([SHOUT], raised(WARN, line=7), {"app.py": target})


@pytest.mark.parametrize(
    ("message", "teacher", "target", "bystander"),
    [
        (
            "TypeError: JSONDecoder.__init__() got an unexpected keyword argument 'encoding'",
            "-|json.loads(a, encoding='x')\n+|json.loads(a)\n",
            "-|json.loads(open(p, encoding='y').read(), encoding='x')\n"
            "+|json.loads(open(p, encoding='y').read())\n",
            "pickle.loads(b, encoding='z'), open(p, encoding='z')\n",
        ),
        (
            "KeyError: 'user_id'",
            "-|row['user_id']\n+|row.get('user_id')\n",
            "-|order['user_id']\n+|order.get('user_id')\n",
            "order['user_id'] == doc['user_id']\n",
        ),
        (
            "KeyError: 'full_name'",
            "-|row['full_name']\n+|row['title']\n",
            "-|book['full_name']\n+|book['title']\n",
            "user['full_name']\n",
        ),
        (
            "AttributeError: 'dict' object has no attribute 'iteritems'",
            "-|d.iteritems()\n+|d.items()\n",
            "-|conf.iteritems()\n+|conf.items()\n",
            "def walk(conf):\n    return conf.iteritems()\n",
        ),
    ],
)
def test_code_that_only_looks_like_the_failing_line_stays(message, teacher, target, bystander):
    log, head = raised(message, line=2), "import json, pickle\n"
    before, after = trees({"app.py": head + target + bystander, "other.py": head + bystander})
    found = proposals([fix(log, {"app.py": head + teacher})], log, before)
    assert [applied(before, each) for each in found.candidates] == [after]


def test_an_inherited_method_changes_in_every_class_unless_the_repository_defines_one_of_that_name():
    log = raised("AttributeError: 'T' object has no attribute 'assertSame'")
    site = "-|self.assertSame(1)\n+|self.assertEqual(1)\n"
    teacher, own = fix(log, {"app.py": site}), "class Base:\n    def assertSame(self): pass\n"
    assert_replays([teacher], log, {"app.py": site, "b.py": site})
    assert_replays([teacher], log, {"app.py": site, "b.py": "self.assertSame(1)\n", "base.py": own})


def test_a_method_that_a_linter_only_prefers_takes_no_more_arguments_than_the_teacher_showed():
    said = "Prefer `String#slice()` over `String#substr()`", "unicorn/prefer-string-slice"
    teacher = fix(eslint(*said, 1), {"a.js": "-|name.substr(1);\n+|name.slice(1);\n"})
    target = "text.substr(2, 3);\n-|text.substr(5);\n+|text.slice(5);\n"
    assert_replays([teacher], eslint(*said, 1, 2), {"a.js": target})


def test_code_inside_an_interpolation_changes_but_the_text_around_it_does_not():
    target = """
        -|print(f"horn.shout() gives {horn.shout()}")  # horn.shout()
        +|print(f"horn.shout() gives {horn.announce()}")  # horn.shout()
    """
    assert_replays([SHOUT], raised(WARN), {"app.py": target})


def test_a_string_changes_when_the_teacher_changed_one():
    log = raised("AttributeError: module 'lamp' has no attribute 'switch_on'", line=2)
    teacher = """
        import lamp
        -|lamp.switch_on()
        -|patch("lamp.switch_on")
        +|lamp.light()
        +|patch("lamp.light")
    """
    target = """
        import lamp
        -|x = lamp.switch_on(3)
        -|with patch('lamp.switch_on', fake): pass  # lamp.switch_on
        +|x = lamp.light(3)
        +|with patch('lamp.light', fake): pass  # lamp.switch_on
    """
    assert_replays([fix(log, {"app.py": teacher})], log, {"app.py": target})


@pytest.mark.parametrize(
    ("message", "teacher", "target"),
    [
        pytest.param(
            "TypeError: bake() got an unexpected keyword argument 'heat'",
            "-|bake(loaf, heat=200)\n+|bake(loaf, degrees=200)\n",
            "-|oven.bake(heat=f(1), tray=t)\n+|oven.bake(degrees=f(1), tray=t)\nheat = boil(heat=1)\n",
            id="keyword renamed",
        ),
        pytest.param(
            "TypeError: nap() got an unexpected keyword argument 'loop'",
            "-|nap(1, loop=loop)\n+|nap(1)\n",
            "-|nap(loop=self.loop, t=2)\n+|nap(t=2)\nnap(\n    3,\n-|    loop=get(),\n)\nrun(loop=loop)\n",
            id="keyword removed",
        ),
        pytest.param(
            "TypeError: load() missing 1 required positional argument: 'Reader'",
            "-|x = cfg.load(f)\n+|x = cfg.load(f, Reader=None)\n",
            "-|y = cfg.load(open(a, 'r'))\n+|y = cfg.load(open(a, 'r'), Reader=None)\ncfg.load(g, Reader=R)\n"
            "cfg.load(\n    h,\n+|    Reader=None,\n)\n",
            id="keyword added",
        ),
        pytest.param(
            "AttributeError: 'Node' object has no attribute 'getchildren'",
            "-|kids = node.getchildren()\n+|kids = list(node)\n",
            "-|n = len(self.doc.find('a')[0].getchildren())\n+|n = len(list(self.doc.find('a')[0]))\n",
            id="receiver becomes an argument",
        ),
        pytest.param(
            "AttributeError: 'dict' object has no attribute 'has_key'",
            "-|ok = table.has_key(name)\n+|ok = name in table\n",
            "-|ok = self.rows.has_key(a or b)\n+|ok = (a or b) in self.rows\n",
            id="method becomes an operator",
        ),
        pytest.param(
            "AttributeError: 'Pot' object has no attribute 'pour_from'",
            "-|pot.pour_from(jug, cup)\n+|pot.pour_into(cup, jug)\n",
            "-|p.pour_from(f(a, b), [c])\n+|p.pour_into([c], f(a, b))\n",
            id="arguments swapped",
        ),
        pytest.param(
            "AttributeError: 'Clock' object has no attribute 'from_stamp'",
            "-|t = clock.from_stamp(s)\n+|t = clock.at(s, 'utc')\n",
            "-|u = c.from_stamp(row['t'] / 1000).day\n+|u = c.at(row['t'] / 1000, 'utc').day\n",
            id="renamed with a further argument",
        ),
        pytest.param(
            "NameError: name 'xrange' is not defined",
            "-|for i in xrange(3): pass\n+|for i in range(3): pass\n",
            "-|a = [xrange(n), six.xrange(n), f(xrange=1)]\n+|a = [range(n), six.xrange(n), f(xrange=1)]\n",
            id="a bare name",
        ),
        pytest.param(
            "TypeError: 'bool' object is not callable",
            "-|ok = user.is_known()\n+|ok = user.is_known\n",
            "-|x = ready() and request.user.is_known()\n+|x = ready() and request.user.is_known\n",
            id="a call becomes a property, and the log names no symbol",
        ),
    ],
)
def test_python_calls(message, teacher, target):
    log = raised(message)
    assert_replays([fix(log, {"app.py": teacher})], log, {"app.py": target})


def test_a_lint_fix_applies_on_the_lines_that_the_linter_names():
    def log(*lines):
        return "".join(f"app.py:{n}:6: E711 comparison to None should be 'if cond is None:'\n" for n in lines)

    teacher = fix(log(1), {"app.py": "-|if a == None: pass\n+|if a is None: pass\n"})
    target = """
        -|x = row.size == None
        +|x = row.size is None
        query = table.c.size == None  # noqa
    """
    assert_replays([teacher], log(1), {"app.py": target})


def test_javascript_operator_on_named_lines():
    message = "Expected '===' and instead saw '=='"
    teacher = fix(eslint(message, "eqeqeq", 1), {"a.js": "-|if (a == b) go()\n+|if (a === b) go()\n"})
    target = (
        "-|const s = f(x) == 'y' || /a==b/.test(z)\n+|const s = f(x) === 'y' || /a==b/.test(z)\nq == null\n"
    )
    assert_replays([teacher], eslint(message, "eqeqeq", 1), {"a.js": target})


def test_a_lint_fix_does_not_depend_on_the_teachers_variable():
    def log(name):
        return eslint(f"'{name}' is never reassigned. Use 'const' instead", "prefer-const", 1)

    teacher = fix(log("total"), {"a.js": "-|let total = 1\n+|const total = 1\n"})
    assert_replays([teacher], log("rows"), {"a.js": "-|let rows = []\n+|const rows = []\nlet n = 0\n"})


def test_nested_matches_and_operators_keep_their_meaning():
    log = rust("use of deprecated `must` macro")
    teacher = fix(log, {"src/lib.rs": "-|let v = must!(t.parse());\n+|let v = t.parse()?;\n"})
    target = """
        -|fn f<'a>(s: &'a str) { must!(g(must!(h(')')))); must!(a + b); }
        +|fn f<'a>(s: &'a str) { g(h(')')?)?; (a + b)?; }
    """
    assert_replays([teacher], log, {"src/lib.rs": target})


def test_a_statement_is_removed_with_the_imports_that_only_it_used():
    log = "main.go:9:2: SA1019: dice.Seed has been deprecated since Go 1.20 (staticcheck)\n"
    head = 'package main\n\nimport (\n\t"math/dice"\n-|\t"time"\n)\n\nfunc main() {\n\tstart()\n'
    teacher = head + "-|\tdice.Seed(time.Now().Unix())\n\tdice.Roll()\n}\n"
    target = head + "-|\tdice.Seed(time.Now().UnixNano() + 1)\n\tprintln(dice.Pick(2))\n}\n"
    assert_replays([fix(log, {"main.go": teacher})], log, {"main.go": target})


def test_a_definition_is_renamed():
    log = raised(
        "DeprecationWarning: Support for `prepare` is deprecated, rename it to `prepare_method`", line=2
    )
    teacher = "class A:\n-|    def prepare(self):\n+|    def prepare_method(self):\n        pass\n"
    target = "class B:\n-|  def prepare(self, x):\n+|  def prepare_method(self, x):\n    prepare(x)\n"
    assert_replays([fix(log, {"app.py": teacher})], log, {"app.py": target})


def test_a_language_without_a_reader_of_imports_is_edited_by_tokens():
    log = "lib/a.rb:1:in `run': undefined method `exists_at' for File:Class (NoMethodError)\n"
    teacher = fix(log, {"lib/a.rb": "-|File.exists_at(path)\n+|File.exist_at(path)\n"})
    target = "-|puts 1 if File.exists_at 'x' # exists_at\n+|puts 1 if File.exist_at 'x' # exists_at\n"
    assert_replays([teacher], log, {"lib/a.rb": target})


def test_the_same_change_to_a_sibling_travels_and_another_change_to_that_library_does_not():
    log = raised("AttributeError: module 'grid' has no attribute 'float'", line=2)
    teacher = """
        import grid
        -|a = grid.float
        -|b = grid.int
        -|c = grid.zeros(1)
        +|a = float
        +|b = int
        +|c = grid.ones(1)
    """
    target = "import grid\n-|x = grid.zeros(grid.int, grid.float)\n+|x = grid.zeros(int, float)\n"
    assert_replays([fix(log, {"app.py": teacher})], log, {"app.py": target})


def test_agreement_ranks_a_rule_first_and_its_rival_second():
    log = raised("AttributeError: 'Pen' object has no attribute 'old_ink'")
    teachers = [
        fix(log, {"app.py": f"-|{name}.old_ink\n+|{name}.{new}\n"})
        for name, new in (("a", "dye"), ("b", "new_ink"), ("c", "new_ink"))
    ]
    files = {"app.py": "pen.old_ink\n"}
    found = proposals(teachers, log, files).candidates
    assert [applied(files, each)["app.py"] for each in found] == ["pen.new_ink\n", "pen.dye\n"]


def test_arguments_decide_between_two_rewrites_or_nothing_does():
    log = raised("DeprecationWarning: Blob() is deprecated")
    teacher = fix(
        log, {"app.py": "-|a = Blob(8)\n-|b = Blob('x')\n+|a = Blob.sized(8)\n+|b = Blob.of('x')\n"}
    )
    assert_replays([teacher], log, {"app.py": "-|f(Blob('y'), Blob(2))\n+|f(Blob.of('y'), Blob.sized(2))\n"})
    assert "two ways" in reason([teacher], log, {"app.py": "Blob(n)\n"})


def test_a_fix_that_leans_on_the_teachers_own_name_is_declined():
    log = raised("AttributeError: 'Pen' object has no attribute 'old_ink'", line=2)
    teacher = fix(log, {"app.py": "BLUE = 1\n-|pen.old_ink()\n+|pen.fill(BLUE)\n"})
    assert "BLUE" in reason([teacher], log, {"app.py": "x = 1\nq.old_ink()\n"})


def test_only_the_failing_package_of_a_monorepo_changes():
    site, left = "import horn\n-|horn.shout(1)\n+|horn.announce(1)\n", "import horn\nhorn.shout(1)\n"
    files = {
        "a/pyproject.toml": "",
        "a/one.py": site,
        "a/deep/two.py": site,
        "a/vendor/three.py": left,
        "a/made.py": f"# Code generated by a tool. DO NOT EDIT.\n{left}",
        "b/pyproject.toml": "",
        "b/one.py": left,
    }
    assert_replays([SHOUT], raised(WARN, "a/one.py", 2), files)


def test_other_files_are_not_changed_when_the_failing_one_has_no_site():
    teacher = fix(raised(WARN, line=2), {"app.py": "import horn\n-|horn.shout()\n+|horn.announce()\n"})
    files = {"app.py": "horn.announce(1)\n", "other.py": "import horn\nhorn.shout(1)\n"}
    assert "app.py, where the failure is" in reason([teacher], raised(WARN), files)


def test_a_result_that_would_not_parse_is_declined():
    log = raised("AttributeError: 'Pen' object has no attribute 'old_ink'")
    teacher = fix(log, {"app.py": "-|x = pen.old_ink\n+|x = pen.ink()\n"})
    assert "parse" in reason([teacher], log, {"app.py": "pen.old_ink = 1\n"})


def inks(log, *names):
    return [fix(log, {"app.py": f"-|p{n}.old_ink\n+|p{n}.{name}\n"}) for n, name in enumerate(names)]


def test_teachers_who_go_three_ways_need_a_majority():
    log = raised("AttributeError: 'Pen' object has no attribute 'old_ink'")
    target = {"app.py": "-|pen.old_ink\n+|pen.dye\n"}
    assert "no majority" in reason(inks(log, "dye", "dye", "tint", "hue"), log, target)
    assert_replays(inks(log, "tint", "dye", "dye", "dye", "hue"), log, target)


def test_the_message_breaks_a_tie_among_teachers():
    log = raised("AttributeError: 'Pen' object has no attribute 'old_ink'. Did you mean: 'new_ink'?")
    assert_replays(inks(log, "dye", "new_ink", "hue"), log, {"app.py": "-|pen.old_ink\n+|pen.new_ink\n"})


@pytest.mark.parametrize(
    ("message", "old", "new"),
    [
        ("ValueError: invalid literal for int() with base 10: '1.5'", "int({})", "float({})"),
        (
            "TypeError: int() argument must be a string or a real number, not 'NoneType'",
            "int({})",
            "int({} or 0)",
        ),
        ("AttributeError: 'str' object has no attribute 'decode'", "run({}).decode()", "run({})"),
        ("OverflowError: floor() cannot convert float infinity to integer", "floor({})", "trunc({})"),
    ],
)
def test_a_fix_for_a_bad_value_stays_on_the_line_that_had_it(message, old, new):
    log, head = raised(message, line=2), "from lib import floor, run, trunc\n"
    teacher = f"{head}-|x = {old.format('a')}\n+|x = {new.format('a')}\nprint(floor, trunc)\n"
    target = f"{head}-|y = {old.format('b')}\n+|y = {new.format('b')}\nz = {old.format('c')}\n"
    assert_replays([fix(log, {"app.py": teacher})], log, {"app.py": target, "b.py": head + old.format("d")})


def test_brackets_around_the_teachers_site_are_not_part_of_the_rule():
    log = rust("use of deprecated `must` macro")
    teacher = fix(log, {"src/lib.rs": "-|Ok(must!(d.read(Kind)))\n+|Ok(d.read(Kind)?)\n"})
    assert_replays([teacher], log, {"src/lib.rs": "-|let v = must!(::a::b(c));\n+|let v = ::a::b(c)?;\n"})


@pytest.mark.parametrize(("line", "removed"), [("print(a, 'f(b)')", True), ("print(queue.pop())", False)])
def test_a_line_is_not_removed_with_a_call_in_it(line, removed):
    log = "app.py:2:1: T201 print found\n"
    lesson = learn([fix(log, {"app.py": "x = 1\n-|print(x)\ny = 2\n"})])
    failure, files = read_log(log), Files({"app.py": f"a = 1\n{line}\n"})
    assert bool(propose(lesson, (), failure, files).candidates) == removed
    assert removed or not follow(lesson.messages, failure, files)


def test_the_brackets_of_an_outer_call_are_no_part_of_a_rule():
    log = "error: use of deprecated `try` macro\n --> src/{}.rs:2:5\n"
    teacher = "fn a() -> R {\n-|    Ok(try!(d.read(Visitor)))\n+|    Ok(d.read(Visitor)?)\n}\n"
    target = "fn b() -> R {\n-|    let n = try!(parse(text));\n+|    let n = parse(text)?;\n    Ok(n)\n}\n"
    assert_replays([fix(log.format("a"), {"src/a.rs": teacher})], log.format("b"), {"src/b.rs": target})
