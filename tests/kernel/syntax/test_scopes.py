import re

import pytest

from bot.kernel.syntax import parse

# `+name` marks a use that stands for the import, and `-name` one that does not.
SAMPLES = {
    "a.py": [
        "import m\ndef f(-m=+m, *, k: +m = +m) -> +m:\n    return -m\n+m",
        "import m\ndef f():\n    print(-m)\n    for -m in x: pass",
        "import m\ndef f():\n    global +m\n    return +m",
        "import m\nclass A(+m):\n    a = +m\n    -m = +m\n    b = -m\n    def f(self, c=-m): return +m",
        "import m\n[-m for -m in +m if -m], {+m: k for k in +m}, lambda -m: -m, lambda: +m",
        "import m\ndef f():\n    [(-m := x) for x in y]\n    return -m",
        "import m\ndef f():\n    with a as (b, -m): -m\ndef g():\n    try: pass\n    except E as -m: -m",
        "import m\ndef f(x):\n    match x:\n        case [-m, *_]: -m",
        "import m\ndef g(x):\n    match x:\n        case +m.A: pass",
        "import m\ndef f(x):\n    match x:\n        case A() as -m: -m",
        "import m\nf(-m=+m, k=x.-m), f'{+m!r} -m', '-m'\na: 'list[+m.T]'\nb: Literal['-m']",
        "import m\ndef f[-m](a: int): return -m\n+m",
        "def f():\n    import m\n    return +m\n-m",
        "import m\ndef -m(): pass\n-m()",
        "try:\n    import m\nexcept ImportError:\n    -m = None\n+m",
    ],
    "a.tsx": [
        "import m from 'm'\nfunction f({a: -m}, [b] = []) { -m }\nconst g = -m => -m, h = () => +m",
        "import m from 'm'\nfunction f() { -m; { var -m } }\nfunction g() { +m; { let -m; -m } }",
        "import * as m from 'm'\nlet a: +m.T = <+m.A -m={+m}>-m</+m.A>, o = {-m: +m, +m}, s = `-m ${+m}`",
        "const m = require('m')\nfor (const -m of x) -m\ntry { +m } catch (-m) { -m }",
        "const m = require('m')\nclass A { -m() { +m } }",
    ],
    "a.go": [
        'package p\nimport "x/m"\nfunc f(-m +m.T) { -m.A() }\nfunc g() { +m.A(); -m := +m.B(); -m.A() }',
        'package p\nimport "x/m"\nfunc (r T) -m() { for _, -m := range +m.All { -m.A() }; _ = T{-m: +m.B} }',
    ],
    "a.rs": [
        "use x::m;\nfn f(-m: u8) { +m::a(-m); }\nfn g() { +m(); let -m = +m(); -m(); s.-m; }",
        "use x::m;\nfn f() { if let Some(-m) = +m() { -m } let c = |-m| -m; }",
        "use x::m;\nfn f() { match x { A { -m } => -m, _ => +m } }",
        "use x::M;\nfn f() { match x { +M => 1, +M(a) => 2 }; let +M(b) = +M(1); }",
    ],
    "A.java": [
        "import x.M;\nclass A { +M f(+M a) { return new +M(+M.b); } <-M> void g(-M a) {} }",
        "import static x.B.m;\nclass A { void f(int -m) { +m(-m); } void g() { h(-m -> -m, +m); } }",
    ],
}


@pytest.mark.parametrize(("path", "marked"), [(path, each) for path in SAMPLES for each in SAMPLES[path]])
def test_a_name_stands_for_its_import_unless_something_nearer_hides_it(path, marked):
    marks = list(re.finditer(r"[-+](?=[mM]\b)", marked))
    module = parse(path, re.sub(r"[-+](?=[mM]\b)", "", marked) + "\n")
    name = module.imports[0].head
    found = {at for at in module.variables[name] if module.resolve(name, at)}
    assert not module.tree.errors
    assert found == {mark.start() - count for count, mark in enumerate(marks) if mark[0] == "+"}


def test_whether_a_name_is_defined_depends_on_the_line():
    module = parse("a.py", "import os\ndef f(a):\n    return a + b\nprint(a)\n")
    assert [module.is_defined(name, 3) for name in ("a", "b", "os", "len")] == [True, False, True, True]
    assert not module.is_defined("a", 4)
    assert parse("a.py", "from x import *\n").is_defined("anything")
