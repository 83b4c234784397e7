import pytest

from bot.kernel.change import Files
from bot.kernel.syntax import Project, literals, parse, parses, still_parses, with_import, without_import
from tests.kernel.rewrite.support import sides


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "import a.b, c as d; from ..e import (f as g,\n h)", "a.b=a.b c=d ..e.f=g ..e.h=h"),
        ("a.py", "\ufefffrom a import \\\r\n b\r\n'''\nimport c\n'''", "a.b=b"),
        ("a.ts", "import d, {a as b, type T} from 'm'; export {z} from 'k'", "m=d m.a=b m.T=T k.z=z"),
        ("a.js", "var {p, q: r} = require('m'), u = require('k').v, w = f('x')", "m.p=p m.q=r k.v=u"),
        ("a.go", 'package p\nimport (\n\ty "a/b"\n\t"c/go-d/v2"\n)\nimport "e"', "a/b=y c/go-d/v2=d e=e"),
        ("a.rs", "use a::{b as c, d::{self, e}, *};", "a.b=c a.d=d a.d.e=e a.*=*"),
        ("A.java", "import a.B; import static a.B.c; import d.*;", "a.B=B a.B.c=c d.*=*"),
    ],
)
def test_imports_are_read_in_every_form(path, text, expected):
    assert " ".join(f"{'.'.join(each.path)}={each.local}" for each in parse(path, text).imports) == expected


@pytest.mark.parametrize(
    ("path", "good", "bad"),
    [
        ("a.py", "if a:\n    b\n", "if a:\nb\n"),
        ("a.js", "f(<a b={c} />)", "f(a;"),
        ("a.ts", "let a = <T>b", "let a = = b"),
        ("a.go", "package p\nfunc f() { a(1) }\n", "package p\nfunc f() { a(1\n}\n"),
        ("a.rs", 'fn f() { g(r""); }', "fn f() { let a = 1 let b = 2; }"),
        ("A.java", "class A { int a = 1; }", "class A { int a = 1 }"),
        ("a.kt", "f(')')", "f(a"),
        ("a.toml", "a = 1", "a = "),
    ],
)
def test_whether_a_file_parses(path, good, bad):
    assert (parses(path, good), parses(path, bad)) == (True, False)
    assert (still_parses(path, good, bad), still_parses(path, bad, bad)) == (False, True)


def test_syntax_that_is_newer_than_this_python_is_judged_by_the_grammar():
    newer = "def first[T](items: list[T]) -> T: return items[0]\n"
    assert still_parses("a.py", newer, newer + "a = 1\n")
    assert not still_parses("a.py", newer, newer + "a = (1\n")


def test_bytes_that_are_not_text_keep_their_offsets():
    text = "a = '\udce9😀'  # b\nimport c\n"
    assert [text[start:end] for _, start, end in literals("a.py", text)] == ["'\udce9😀'", "# b"]
    assert parses("a.py", text)


@pytest.mark.parametrize(
    ("text", "used"),
    [("B", True), ("__all__ = ['B']", True), ("x: 'list[B]'", True), ("cast('B', x)", True), ("x.B", False)],
)
def test_what_counts_as_a_use_of_an_import(text, used):
    module = parse("a.py", f"from a import B\n{text}\n")
    assert module.uses(module.imports[0]) == used


@pytest.mark.parametrize(
    ("path", "statement", "marked"),
    [
        ("a.py", "import b", "import a\n+|import b\nimport c\n"),
        ("a.py", "from a import c", "-|from a import b, d\n+|from a import b, c, d\n"),
        ("a.py", "import b", '#!/bin/python\n"""Text."""\n+|\n+|import b\n\nb.c()\n'),
        ("a.js", "import {b} from 'b'", 'import a from "a";\n+|import { b } from "b";\n'),
        ("a.go", 'import "b"', 'package p\n\nimport (\n\t"a"\n+|\t"b"\n)\n'),
        ("a.rs", "use a::c;", "-|use a::{b, d};\n+|use a::{b, c, d};\n"),
        ("A.java", "import a.B;", "package p;\n+|\n+|import a.B;\n\nclass A {}\n"),
    ],
)
def test_an_import_is_added_where_it_belongs_and_taken_out_without_a_trace(path, statement, marked):
    before, after = sides(marked)
    [imported] = parse(path, statement + "\n").imports
    assert with_import(parse(path, before), imported) == after
    assert with_import(parse(path, after), imported) == after
    assert without_import(parse(path, after), imported) == before


def test_a_block_that_loses_its_only_statement_still_parses():
    module = parse("a.py", "if a:\n    import b\n")
    assert without_import(module, module.imports[0]) == "if a:\n    pass\n"


@pytest.mark.parametrize(
    ("importer", "statement", "origin"),
    [
        ("src/kit/a.py", "from kit import Box", ("depot", "Box")),
        ("src/kit/a.py", "from .compat import Lid", ("depot", "parts", "Lid")),
        ("src/kit/a.py", "from compat import Box", ("compat", "Box")),
        ("src/kit/a.py", "from .compat import own", (".compat", "own")),
        ("web/a.ts", "import { Box } from './lib'", ("depot", "Crate")),
        ("src/a.rs", "use crate::compat::Box;", ("depot", "Box")),
    ],
)
def test_a_name_is_followed_through_re_exports(importer, statement, origin):
    files = {
        "src/kit/__init__.py": "from .compat import Box\n",
        "src/kit/compat.py": "import depot\nfrom depot import Box\nLid = depot.parts.Lid\ndef own(): pass\n",
        "web/lib/index.ts": "export { Crate as Box } from 'depot'\n",
        "src/compat.rs": "pub use depot::Box;\n",
    }
    assert Project(Files(files)).origin(importer, parse(importer, statement).imports[0]) == origin
