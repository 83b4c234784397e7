"""Python itself is the judge: a program does the same before and after a rule."""

from types import SimpleNamespace
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.kernel.rewrite import learn
from bot.kernel.rewrite.declared import Move, Replace, apply
from bot.kernel.syntax import parses
from tests.kernel.rewrite.support import applied, fix, proposals, raised

seeded = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def built(forms, *parts):
    return st.builds(str.format, st.sampled_from(forms), *parts)


def run(program, **library):
    seen = []
    with patch.dict("sys.modules", depot=SimpleNamespace(**library)):
        exec(program, {"see": seen.append, "box": SimpleNamespace(old="attribute"), "new": "global"})
    return seen


NAMES = st.recursive(
    st.sampled_from(["old", "new", "depot.old", "box.old", "'old'", "dict(old=1)"]),
    lambda inner: built(
        [
            "({}, {})",
            "(lambda old={}: {})()",
            "(lambda new={}: {})()",
            "(lambda depot=box: ({}, {}))()",
            "[{1} for old in [{0}]]",
            "[{1} for new in [{0}]]",
        ],
        inner,
        inner,
    ),
    max_leaves=4,
)
STATEMENTS = built(
    [
        "see({})",
        "def f(old='parameter'):\n    return {}\nsee(f())",
        "def f():\n    old = 'local'\n    return {}\nsee(f())",
        "def f():\n    from depot import old\n    return {}\nsee(f())",
        "class A:\n    old = {0}\n    both = old, {0}\n    def f(self): return {0}\nsee((A.both, A().f()))",
    ],
    NAMES,
)
GONE = raised("ImportError: cannot import name 'old' from 'depot' (/lib/depot.py)")
TEACHER = fix(GONE, {"app.py": "-|from depot import old\n-|f(old)\n+|from depot import new\n+|f(new)\n"})


@seeded
@given(st.lists(STATEMENTS, min_size=1, max_size=3))
def test_a_rename_changes_every_use_and_no_name_that_means_something_else(statements):
    before = "\n".join(["from depot import old", "import depot", *statements, ""])
    written = apply([Move("python", "depot.old", "depot.new")], "app.py", before)
    learned = applied({}, proposals([TEACHER], GONE, {"app.py": before}).candidates[0])["app.py"]
    assert learn([TEACHER]).rules
    assert run(written, new="library") == run(learned, new="library") == run(before, old="library")


OPERATIONS = [
    "{} + {}",
    "{} - {}",
    "{} * {}",
    "{} < {}",
    "{} or {}",
    "{} and {}",
    "{} if 0 else {}",
    "-{} | {}",
]
CALLS = ["depot.minus({}, {})", "depot.same({}, {})", "depot.same({}, {}).real", "(not depot.minus({}, {}))"]
NUMBERS = st.recursive(
    st.sampled_from(["0", "1", "2", "7"]), lambda inner: built(OPERATIONS + CALLS, inner, inner), max_leaves=6
)
OPERATORS = {"minus": "$a - $b", "same": "$a == $b"}


@seeded
@given(NUMBERS)
def test_a_call_that_becomes_an_operator_keeps_its_value_in_any_expression(expression):
    before = f"import depot\nsee({expression})\n"
    rules = [
        Replace("python", f"depot.{name}($a, $b)", new, ("import depot",)) for name, new in OPERATORS.items()
    ]
    after = apply(rules, "app.py", before)
    assert "depot." not in after
    assert run(after) == run(before, minus=lambda a, b: a - b, same=lambda a, b: a == b)


PROGRAMS = {
    "a.js": (
        "javascript",
        "depot.old",
        "import {{ old }} from 'depot'\nfunction f(x) {{ {} }}\n",
        "let old = x;",
    ),
    "a.go": ("go", "old.Get", 'package p\n\nimport "old"\n\nfunc f() {{ {} }}\n', "old := x;"),
    "a.rs": ("rust", "depot::old", "use depot::old;\nfn f() {{ {} }}\n", "let old = x;"),
    "A.java": (
        "java",
        "depot.A.old",
        "import static depot.A.old;\nclass B {{ void f() {{ {} }} }}\n",
        "T old = x;",
    ),
}
BLOCKS = st.recursive(
    st.sampled_from(["g(USE);", "g(x.old);", 'g("old");', "{ HIDE g(HIDDEN); };"]),
    lambda inner: built(["{} {}", "{{ {} }}; {}"], inner, inner),
    max_leaves=5,
)


@seeded
@given(st.sampled_from(list(PROGRAMS)), BLOCKS)
def test_in_every_language_a_hidden_name_stays_and_the_result_parses(path, block):
    language, old, frame, hide = PROGRAMS[path]
    use = "old.Get" if language == "go" else "old"
    code = frame.format(block.replace("HIDDEN", use).replace("HIDE", hide) + " g(USE);")
    after = apply([Move(language, old, old.replace("old", "fresh"))], path, code.replace("USE", use))
    assert parses(path, after)
    assert after == code.replace("old", "fresh", 1).replace("USE", use.replace("old", "fresh"))
